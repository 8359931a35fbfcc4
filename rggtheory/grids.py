"""The points that a sweep runs over, and those of a figure's curves."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Callable, Iterable
from typing import Any

import sympy as sp

from . import limits
from .errors import InputError
from .formulas.quantities import read_constant, read_integer
from .formulas.tokens import split_list
from .isolation import mp
from .parallel import with_progress

_GEOMETRIC = ("n", "d")
_WHOLE = ("n", "k", "degree", "digits", "trials", "draws", "seed", "series", "vertices")
_HOLD_COMMAS = ("alpha", "graph", "covariance", "data", "columns")
_RANGE_DIGITS = 12
_FINEST, _BEND = 32, 0.1  # steps of a curve; and the second difference of its logarithm that the eye may see
Values = dict[str, sp.Expr | None]


class Choices(tuple):
    """The values of an option that was repeated on the command line."""


def values_of(name: str, given: Any) -> list[Any]:
    """
    >>> values_of("n", "1e2:1e3:3"), values_of("b", "-1:1:3,5")
    ([100, 316, 1000], [-1, 0, 1, '5'])
    """
    if name in _HOLD_COMMAS:
        return list(given) if isinstance(given, Choices) or _is_list_of_sources(name, given) else [given]
    if isinstance(given, str):
        return [
            x for part in split_list(given) for x in (_range(name, part) if _is_range(name, part) else [part.strip()])
        ]
    if isinstance(given, Iterable) and not isinstance(given, sp.Basic) and getattr(given, "ndim", None) != 0:
        items = [
            x for item, _ in zip(given, range(limits.SWEEP_POINTS + 1), strict=False) for x in values_of(name, item)
        ]
        return [round(x) if name == "n" and isinstance(x, float) else x for x in items]
    return [given]


def _is_list_of_sources(name: str, given: Any) -> bool:
    """As against one list of variances, edges or rows."""

    def is_source(item: Any) -> bool:
        is_text = isinstance(item, str) and (name != "alpha" or bool(re.search(r"\bi\b|,|\.[a-z]{3}", item)))
        return (
            is_text
            or isinstance(item, os.PathLike)
            or hasattr(item, "nodes")
            or getattr(item, "ndim", 0) > (name != "alpha")
        )

    return isinstance(given, (list, tuple)) and bool(given) and any(map(is_source, given))


def _is_range(name: str, text: str) -> bool:
    return name != "kernel" and ":" in text


def _range(name: str, text: str) -> list[sp.Expr]:
    parts = [part.strip() for part in text.split(":")]
    scale = parts.pop().lower() if parts[-1].lower() in ("log", "lin") else "log" if name in _GEOMETRIC else "lin"
    if len(parts) != 3:
        raise InputError(f"a range is FIRST:LAST:COUNT, as in 1e2:1e8:13, with :log or :lin if wanted; not {text!r}")
    first, last = (read_constant(x, f"an end of the range of {name}") for x in parts[:2])
    count = read_integer(parts[2], "the count of a range", 2, limits.SWEEP_POINTS)
    if not (first.is_Rational and last.is_Rational) or scale == "log" and min(first, last) <= 0:
        raise InputError(f"the ends of the range of {name} must be decimals or fractions, and positive on a log scale")
    is_whole = name in _WHOLE or name == "d" and first.is_Integer and last.is_Integer
    if scale == "lin":
        points = [first + (last - first) * sp.Rational(i, count - 1) for i in range(count)]
    else:
        with mp.workprec(120):
            start, ratio = mp.mpf(first.p) / first.q, mp.mpf(last.p * first.q) / (last.q * first.p)
            inner = (mp.nstr(start * ratio ** (mp.mpf(i) / (count - 1)), _RANGE_DIGITS) for i in range(1, count - 1))
            points = [first, *map(sp.Rational, inner), last]
    return list(dict.fromkeys(sp.Integer((2 * x.p + x.q) // (2 * x.q)) if is_whole else x for x in points))


def traced(values: Callable[[int], Values], low: int, high: int) -> list[tuple[int, Values]]:
    """Curves on log scales, at five points; and at more, where straight lines between those would not do."""
    place = [min(high, round(low * (high / low) ** (i / _FINEST))) for i in range(_FINEST + 1)]
    step, found = _FINEST // 4, dict[int, Values]()
    pending = list(range(0, _FINEST + 1, step))
    while pending:
        found |= {i: values(place[i]) for i in with_progress(pending, "point")}
        bent = [i for i in pending if 0 < i < _FINEST and _is_bent(found[i - step], found[i], found[i + step])]
        step //= 2
        pending = sorted({i + side * step for i in bent for side in (-1, 1)}) if step else []
    return [(place[i], found[i]) for i in sorted(found)]


def _is_bent(*points: Values) -> bool:
    """Or whether a curve begins or ends among these three."""
    for key in set().union(*points):
        logs = [math.log(x) for point in points if (x := point.get(key)) and x.is_finite]
        if 0 < len(logs) < 3 or logs and abs(logs[0] - 2 * logs[1] + logs[2]) > _BEND:
            return True
    return False
