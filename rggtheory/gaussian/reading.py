"""Read the anisotropic model's variances from whichever source was given."""

from __future__ import annotations

import os
import re
from collections import Counter
from contextlib import suppress
from typing import Any, NamedTuple

import sympy as sp
from flint import ctx

from .. import limits
from ..errors import Exhausted, InputError, TooLarge
from ..files.formats import ReadAs, ReadOptions
from ..formulas.guarded import substitute
from ..formulas.quantities import Quantity, read_constant, read_integer
from ..formulas.symbols import UNDEFINED, D, N, T
from ..formulas.tokens import split_list
from ..kernels.kernel import Parameters, fixed_values
from .panels import Summed
from .ranges import I, IndexRange, not_real, ranges_of
from .variances import Listed, Variances

_MOST_EXACT = 10_000  # Python numbers that are read one by one
_MOST_WRITTEN_OUT = 100  # terms of a formula
_LARGE = 6**24  # a d at which a formula is checked, if none is given
_FILE = re.compile(r".*\.(csv|tsv|txt|dat|npy|mtx|gz)", re.IGNORECASE | re.DOTALL)


class Source(NamedTuple):
    """A formula without d has no `variances`."""

    text: str
    variances: Variances | None
    formula: sp.Expr | None = None
    holds_n: bool = False
    read_as: ReadAs | None = None


def read_source(
    alpha: Any,
    covariance: Any,
    data: Any,
    d: Quantity | None,
    n: sp.Expr | None,
    params: Parameters,
    reading: ReadOptions,
) -> Source:
    if sum(x is not None for x in (alpha, covariance, data)) != 1:
        raise InputError("give just one of alpha (a list, or a formula in i), a covariance, and data")
    size = None if d is None else read_integer(d, "d", 1, 10**limits.D_EXPONENT, f"10^{limits.D_EXPONENT}")
    if (items := _items(alpha)) is not None:
        reading.allow("a list or a formula")
    if items is not None and len(items) == 1 and not isinstance(alpha, (list, tuple)):
        return _from_formula(items[0], size, n, params)
    if params:
        raise InputError("only a formula in i has parameters to set")
    source = _from_floats(alpha, covariance, data, reading) if items is None else _from_list(items)
    assert source.variances is not None
    if size not in (None, source.variances.d):
        raise InputError(f"there are {source.variances.d} variances, but d is {size}: leave out d")
    return source


def _items(alpha: Any) -> list[Any] | None:
    """What is to be read exactly: a formula, or the members of a list."""
    if isinstance(alpha, str):
        return None if _FILE.fullmatch(alpha) else _split(alpha)
    if not isinstance(alpha, (list, tuple, range)):
        is_array = alpha is None or isinstance(alpha, os.PathLike) or getattr(alpha, "shape", ()) != ()
        is_whole = is_array and getattr(getattr(alpha, "dtype", None), "kind", "f") in "iu" and alpha.ndim == 1
        return alpha.tolist() if is_whole and 1 < len(alpha) <= _MOST_EXACT else None if is_array else [alpha]
    if len(alpha) > _MOST_EXACT or any(hasattr(x, "__len__") and not isinstance(x, str) for x in alpha):
        return None
    # Nobody types 16 digits, so these were computed.
    is_computed = any(
        isinstance(x, float) and float(f"{x:.15g}") != x or hasattr(x, "dtype") and x.dtype.kind == "f" for x in alpha
    )
    return None if is_computed else list(alpha)


def _split(text: str) -> list[str]:
    """At the commas or semicolons outside brackets; or at spaces, between plain numbers."""
    if len(text) > limits.FORMULA_LENGTH:
        raise InputError(f"alpha is too long: the limit is {limits.FORMULA_LENGTH} characters; put it in a file")
    text = re.sub(r"^\s*(alpha|α)(_?i|\(i\)|\[i\])?\s*=(?!=)", "", text).strip()
    if re.fullmatch(r"[\[({][^\[\](){}]*[\])}]", text):
        text = text[1:-1].strip()
    if re.fullmatch(r"[\d./eE\s+-]+", text) and all(re.fullmatch(r"-?[\d.].*(?<=[\d.])", x) for x in text.split()):
        return text.split() if "-" not in [x[0] for x in text.split()[1:]] else [text]
    return split_list(text.replace(",", ".") if ";" in text and "(" not in text else text)


def _from_list(items: list[Any]) -> Source:
    values = [read_constant(item, f"entry {place} of alpha") for place, item in enumerate(items, 1)]
    if not values or any(x.free_symbols for x in values):
        raise InputError("a list of variances must hold numbers, at least one: or give a single formula in i")
    text = ", ".join(map(str, values if len(values) < 9 else [*values[:5], "...", values[-1]]))
    return Source(f"alpha = {text}", Listed(Counter(values)))


def _from_floats(alpha: Any, covariance: Any, data: Any, reading: ReadOptions) -> Source:
    from ..files.tables import read_table
    from .floating import FromArray, from_covariance, from_data

    given = next(x for x in (alpha, covariance, data) if x is not None)
    values, read_as, _ = read_table(given, reading)
    name = f" in {given}" if isinstance(given, (str, os.PathLike)) else ""
    if data is not None:
        variances, text = from_data(values), f"the sample covariance of {len(values)} observations{name}"
    elif covariance is not None or values.size != max(values.shape, default=1):
        variances, text = from_covariance(values), f"the covariance{name}"
    else:
        variances, text = FromArray(values.reshape(-1)), f"the variances{name}"
    return Source(text, variances, read_as=read_as)


def _from_formula(given: Any, d: int | None, n: sp.Expr | None, params: Parameters) -> Source:
    formula = read_constant(given, "alpha")
    fixed = fixed_values(params, formula.xreplace({I: T}), "formula")
    if n is not None and fixed.setdefault(N, n) != n:
        raise InputError("n is given twice, and also as a parameter: keep one value")
    text = f"alpha_i = {' '.join(given.split()) if isinstance(given, str) else formula}"
    text += "".join(f", {x} = {value}" for x, value in fixed.items() if formula.has(x))
    holds_n = formula.has(N)
    formula = substitute(formula, fixed).replace(_alternates, lambda x: (-x.base) ** x.exp * sp.cos(sp.pi * x.exp))
    if free := sorted(x.name for x in formula.free_symbols - {I, D, UNDEFINED}):
        raise InputError(f"alpha holds {', '.join(free)}: call the index i, and set any parameter, as in {free[0]}=2")
    if d is None:
        with suppress(Exhausted), ctx.workprec(8):
            variances_of(formula, _LARGE).groups()  # refuses what is negative or not real
    return Source(text, None if d is None else variances_of(formula, d), formula, holds_n)


def _alternates(node: sp.Expr) -> bool:
    """Whether it is like (-1)^i, which is real only at whole numbers."""
    is_whole = node.is_Pow and node.exp.has(I) and node.exp.xreplace({I: sp.Dummy(integer=True)}).is_integer
    return bool(is_whole and node.base.is_negative)


def variances_of(formula: sp.Expr, d: int) -> Variances:
    values = {D: sp.Integer(d)}
    ranges = ranges_of(formula, d, values)
    if sum(part.size for part in ranges if part.formula.has(T)) <= _MOST_WRITTEN_OUT:
        with suppress(TooLarge):
            return Listed(sum((_written_out(part, values) for part in ranges), Counter()))
    return Summed(ranges, values)


def _written_out(part: IndexRange, values: dict[sp.Symbol, sp.Expr]) -> Counter[sp.Expr]:
    counts: Counter[sp.Expr] = Counter()
    for i in range(part.low, part.high + 1) if part.formula.has(T) else [part.low]:
        value = substitute(part.formula, {**values, T: sp.Integer(i)})
        if value.has(sp.nan, sp.zoo, sp.I):
            raise not_real(i)
        if not value.is_Rational and part.size > 3 and part.formula.has(T):
            raise TooLarge  # to be of use as an exact sum
        counts[value] += 1 if part.formula.has(T) else part.size
    return counts
