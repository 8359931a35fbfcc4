"""Every inexact number is one of Arb's balls. Sizes and errors are logarithms to base 2."""

from __future__ import annotations

import math

import sympy as sp
from flint import acb, arb, fmpq

EXACT = -math.inf
ZERO, UNKNOWN = arb(0), arb.nan()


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


def as_fraction(x: arb) -> sp.Rational:
    mantissa, exponent = map(int, x.mid().man_exp())
    return sp.Rational(mantissa << max(exponent, 0), 1 << max(-exponent, 0))


def magnitude(x: arb | acb) -> float:
    """An integer e with |x| <= 2^e, or an infinity."""
    size = x.abs_upper()
    if 1e-300 < (rough := float(size)) < 1e300:  # the usual case, at a third of the cost
        return math.frexp(rough)[1]
    if not size.is_finite() or size.is_zero():
        return -math.inf if size.is_zero() else math.inf
    mantissa, exponent = size.man_exp()
    # Past 2^(2^1000) only the side matters, and floats must be able to hold the result.
    return max(-(2**1000), min(2**1000, int(exponent) + mantissa.bit_length()))


def rational(x: sp.Rational) -> arb:
    return arb(fmpq(x.p, x.q))


def floor(x: arb) -> int:
    """Of its lower end."""
    mantissa, exponent = map(int, x.lower().man_exp())
    return mantissa << exponent if exponent >= 0 else mantissa >> -exponent
