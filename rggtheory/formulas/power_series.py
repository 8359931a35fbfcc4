"""Formulas over Arb's power series, and their Taylor coefficients as balls."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import sympy as sp
from flint import arb, arb_series, ctx, fmpq

from ..arithmetic.algebras import COMPLEX, REAL, RealBalls
from ..arithmetic.intervals import INTERVALS
from ..arithmetic.precision import HEADROOM, raise_precision
from ..errors import Exhausted
from ..isolation import series_length
from .evaluation import Values, as_function
from .identities import BY_IDENTITY, SLOPES


class _Series(RealBalls):
    """Constants stay balls."""

    def power(self, x: Any, p: int, q: int) -> Any:
        if isinstance(x, arb):
            return super().power(x, p, q)
        return x ** arb(fmpq(p, q)) if q > 1 else super().power(x if p > 0 else x.inv(), abs(p), 1)

    def apply(self, name: str, x: Any) -> Any:
        if isinstance(x, arb) or hasattr(x, name) or name == "probit":
            return super().apply(name, x)
        if name in BY_IDENTITY:
            return BY_IDENTITY[name](self, x)
        return (SLOPES[name](self, x) * x.derivative()).integral() + super().apply(name, x[0])

    def special(self, function: Any, *arguments: Any) -> Any:
        *others, x = arguments
        if isinstance(x, arb):
            return super().special(function, *arguments)
        (name,), start = function.args, x[0]
        if name == "gamma":
            return x.gamma()
        if name not in ("besseli", "besselj"):
            raise Exhausted
        # Each derivative is half the difference, or the sum, of those of the neighbouring orders.
        row = [RealBalls.special(self, function, others[0] + j, start) for j in range(-ctx.cap, ctx.cap + 1)]
        coefficients = []
        for j in range(ctx.cap):
            coefficients.append(row[len(row) // 2])
            row = [(a + b if name == "besseli" else a - b) / (2 * j + 2) for a, b in zip(row, row[2:], strict=False)]
        return arb_series(coefficients)(arb_series([0, *x.coeffs()[1:]]))


SERIES = _Series()


@contextmanager
def series_of(length: int) -> Iterator[arb_series]:
    """Gives the variable."""
    with series_length(length):
        yield arb_series([0, 1], prec=length)


def taylor_series(formula: sp.Expr, values: Values, length: int) -> list[arb]:
    """The coefficients of t^j for j < length, at the current precision; or at more, if that gives no finite ball."""
    with series_of(length + 1) as t:
        found = raise_precision(
            lambda _: _coefficients(formula, values, t, length),
            lambda found: 0 if all(map(arb.is_finite, found)) else 8 * ctx.prec,
            ctx.prec,
            ctx.prec + HEADROOM,
        )
    if not all(map(arb.is_finite, found)):
        raise Exhausted
    return found


def _coefficients(formula: sp.Expr, values: Values, t: arb_series, length: int) -> list[arb]:
    try:
        series = as_function(formula, SERIES, values)(t)
    except (ValueError, ZeroDivisionError):  # a divisor that this precision cannot tell from zero
        return [arb.nan()]
    known = [series] if isinstance(series, arb) else series.coeffs()[:length]
    return known + [arb(0)] * (length - len(known))


class Summand:
    """A formula in each of the forms that summing it by its Taylor polynomials needs."""

    def __init__(self, formula: sp.Expr, values: Values) -> None:
        self.formula, self.values = formula, values
        self.at_point, self.on_axis, self.off_axis, self.as_series = (
            as_function(formula, algebra, values) for algebra in (REAL, INTERVALS, COMPLEX, SERIES)
        )
