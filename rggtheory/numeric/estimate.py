"""A number with a bound on its error."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import sympy as sp
from flint import arb, ctx
from mpmath.libmp import MPZ, from_man_exp, from_rational, mpf_neg, to_fixed

from ..isolation import mp
from ..kernels.balls import ball, magnitude
from ..kernels.evaluation import Values

mpf = Any
EXACT = -math.inf


class Exhausted(Exception):
    """The work asked for is past the budget."""


def size(x: mpf) -> float:
    """An integer e with 2^(e-1) <= |x| < 2^e, or minus infinity for zero."""
    _, mantissa, exponent, length = x._mpf_
    return exponent + length if mantissa else EXACT


class Estimate:
    """The true number is within 2^error of the value. Errors are integers, as exponents may pass a float's 53 bits."""

    __slots__ = ("error", "value")

    def __init__(self, value: mpf, error: float) -> None:
        self.value, self.error = value, error

    def __repr__(self) -> str:
        return f"Estimate({self.value}, {self.error})"

    @property
    def accuracy(self) -> float:
        """The number of right bits: positive just when the sign is certain."""
        return math.inf if self.error == EXACT else size(self.value) - 1 - self.error

    @property
    def upper(self) -> float:
        """log2 of a bound on the absolute value."""
        return max(size(self.value), self.error) + 1

    def __neg__(self) -> Estimate:
        return Estimate(mp.make_mpf(mpf_neg(self.value._mpf_)), self.error)

    def __add__(self, other: Estimate) -> Estimate:
        value = self.value + other.value
        return Estimate(value, max(self.error, other.error, size(value) - mp.prec) + 2)

    def __sub__(self, other: Estimate) -> Estimate:
        return self + -other

    def __mul__(self, other: Estimate) -> Estimate:
        value = self.value * other.value
        return Estimate(value, max(self.error + other.upper, other.error + self.upper, size(value) - mp.prec) + 2)

    def scaled(self, factor: mpf, lost: int = 0) -> Estimate:
        """Times a number that is right but for its last `lost` bits."""
        value = self.value * factor
        return Estimate(value, max(self.error + size(factor), size(value) + lost + 1 - mp.prec) + 1)

    def power(self, p: int, q: int = 1) -> Estimate:
        """To the power p/q, with q 1 or 2."""
        accuracy = self.accuracy - abs(p).bit_length()
        if accuracy < 2:
            if p < 0:
                raise Exhausted
            return Estimate(mp.zero, -(-self.upper * p // q))
        value = (self.value if q == 1 else mp.sqrt(self.value)) ** p
        return Estimate(value, size(value) + 2 - min(accuracy, mp.prec - abs(p).bit_length()))


ZERO, ONE, UNKNOWN = Estimate(mp.zero, EXACT), Estimate(mp.one, EXACT), Estimate(mp.zero, math.inf)


def total(terms: Sequence[Estimate]) -> Estimate:
    value = mp.fsum(term.value for term in terms)
    # fsum drops a term that is far below the running sum, so its error goes with the largest term.
    error = max((max(term.error, size(term.value) - mp.prec) for term in terms), default=EXACT)
    return Estimate(value, error + (2 * len(terms) - 1).bit_length())


def from_ball(x: arb) -> Estimate:
    mantissa, exponent = x.mid().man_exp()
    return Estimate(mp.make_mpf(from_man_exp(MPZ(int(mantissa)), int(exponent))), magnitude(x.rad()))


def from_formula(number: sp.Expr, values: Values) -> Estimate:
    """An exact number, to mp's precision, however much cancels within it."""
    if number.is_Rational:
        value = mp.make_mpf(from_rational(number.p, number.q, mp.prec + 8))
        return Estimate(value, size(value) - mp.prec)
    for precision in (mp.prec + 16, 2 * mp.prec + 256, 2 * mp.prec + 40_000):
        with ctx.workprec(precision):
            enclosure = ball(number, values)
        if enclosure.rel_accuracy_bits() > mp.prec:
            break
    if not enclosure.is_finite():
        raise Exhausted
    return from_ball(enclosure)


def fixed(x: mpf, bits: int) -> Any:
    """x * 2^bits, rounded down to an integer."""
    return to_fixed(x._mpf_, bits) if size(x) > -bits else MPZ(0)


def floating(x: Any, bits: int) -> mpf:
    """x / 2^bits, exactly."""
    return mp.make_mpf(from_man_exp(MPZ(x), -bits))


def as_rational(x: mpf) -> sp.Rational:
    sign, mantissa, exponent, _ = x._mpf_
    mantissa = int(-mantissa if sign else mantissa)
    return (
        sp.Integer(mantissa << exponent) if exponent >= 0 else sp.Rational.from_coprime_ints(mantissa, 1 << -exponent)
    )


def bits_for(digits: int) -> int:
    """The accuracy that leaves a thirtieth of a unit in the last place, before rounding."""
    return math.ceil(digits * math.log2(10)) + 5


def log_size(x: mpf) -> float:
    """log2 |x| as a float."""
    _, mantissa, exponent, _ = x._mpf_
    return math.log2(int(mantissa)) + exponent if mantissa else EXACT


def right_digits(estimate: Estimate, digits: int) -> int:
    """How many of the digits asked for may be shown."""
    if estimate.value and abs(size(estimate.value)) > 2**900:
        return 0  # exponents are clipped not far beyond this
    if estimate.accuracy >= bits_for(digits):
        return digits
    return 0 if estimate.accuracy < 0 else max(0, math.floor((estimate.accuracy - 3) * math.log10(2)))


def rounded(number: sp.Expr, digits: int) -> sp.Expr:
    with mp.workprec(bits_for(digits)):
        return as_float(from_formula(number, {}), digits)


def as_float(estimate: Estimate, digits: int) -> sp.Expr:
    return sp.S.Zero if not estimate.value else sp.Float(estimate.value, digits)
