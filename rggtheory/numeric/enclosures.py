"""Every inexact number is one of Arb's balls. Sizes and errors are logarithms to base 2."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress

import sympy as sp
from flint import arb, ctx

from ..errors import Exhausted
from ..kernels.balls import as_fraction, ball, magnitude
from ..kernels.evaluation import Values

EXACT = -math.inf
ZERO, UNKNOWN = arb(0), arb.nan()
_MOST_BITS = 500_000


def error(x: arb) -> float:
    return magnitude(x.rad()) if x.is_finite() else math.inf


def accuracy(x: arb) -> float:
    """The number of right bits. If it is positive, the sign is certain."""
    return -math.inf if not x.is_finite() else math.inf if x.is_exact() else x.rel_accuracy_bits()


def log_size(x: arb) -> float:
    """Of the midpoint, as a float."""
    mantissa, exponent = x.mid().man_exp()
    return math.log2(abs(int(mantissa))) + int(exponent) if mantissa else -math.inf


def tighter(x: arb, y: arb) -> arb:
    return x if error(x) <= error(y) else y


def power_of_two(exponent: float) -> arb:
    """At least 2^exponent."""
    return ZERO if exponent == EXACT else arb.pos_inf() if exponent == math.inf else arb((1, math.ceil(exponent)))


def widened(centre: arb, radius: arb) -> arb:
    return centre + arb(0, radius)


def raised(x: arb, m: int) -> arb:
    """x^m. Arb's own power is not finite for a ball around 0."""
    return x * x if m == 2 else y if (y := x**m).is_finite() else arb(0, x.abs_upper() ** m)


def ends(x: arb) -> list[sp.Rational]:
    return [as_fraction(x) + side * as_fraction(x.rad()) for side in (-1, 1)]


def tight(number: sp.Expr, values: Values) -> arb:
    """An exact number, to the current precision, however much cancels within it."""
    bits = ctx.prec
    for precision in (bits + 16, 2 * bits + 256, 2 * bits + 40_000):
        with ctx.workprec(precision):
            found = ball(number, values)
        if found.rel_accuracy_bits() > bits:
            break
    if not found.is_finite():
        raise Exhausted
    return found


def refine(enclose: Callable[[], arb], bits: int) -> arb:
    """Raise the precision until there are `bits` right bits, or until more of it stops helping."""
    best, precision = UNKNOWN, bits + 32
    with suppress(Exhausted):
        while precision < _MOST_BITS:
            with ctx.workprec(precision):
                found = enclose()
            stalled = error(found) > error(best) - 8 or not found.is_finite() and precision > 8 * bits + 4096
            best = tighter(found, best)
            if accuracy(best) >= bits or stalled:
                break
            precision += bits - int(accuracy(best)) + 24 if accuracy(best) > 0 else precision + 64
    return best
