"""A result's numbers as intervals."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import sympy as sp
from gmpy2 import mpz
from mpmath.libmp import dps_to_prec, from_str, prec_to_dps

from .formulas.numbers import decimal_of
from .results import FrozenMap, Result


def enclosures(result: Result) -> FrozenMap:
    """For each number's dotted key: its `low`, `high` and `kind`. A decimal is right to one unit in its last place."""
    found = {}
    for key, value in _numbers(result, ""):
        shown = value if value.is_Float or value.is_Rational else decimal_of(value, getattr(result, "digits", 15) + 2)
        low, high = _ends(shown) if shown.is_Float else (shown, shown)
        kind = result.kind_of(key, low, high) or ("estimated" if value.has(sp.Float) else "exact")
        found[key] = FrozenMap({"low": low, "high": high, "kind": kind})
    return FrozenMap(found)


def _numbers(value: Any, path: str) -> Iterator[tuple[str, sp.Expr]]:
    if isinstance(value, sp.Expr):
        yield from [(path[1:], value)] if value.is_number and value.is_finite else []
    elif isinstance(value, Result):
        yield from _numbers({key: getattr(value, key) for key in value._keys()}, path)
    elif isinstance(value, (Mapping, tuple)):
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _numbers(item, f"{path}.{key}")


def _ends(value: sp.Float) -> tuple[sp.Float, sp.Float]:
    mantissa, _, exponent = str(value).partition("e")
    whole, _, places = mantissa.partition(".")
    units, digits = int(mpz(whole + places)), prec_to_dps(value._prec) + 1
    low, high = (
        from_str(f"{units + x}e{int(exponent or 0) - len(places)}", dps_to_prec(digits), y)
        for x, y in ((-1, "f"), (1, "c"))
    )
    return sp.Float._new(low, dps_to_prec(digits)), sp.Float._new(high, dps_to_prec(digits))
