"""Rational functions, as pairs of FLINT polynomials."""

from __future__ import annotations

from flint import fmpq, fmpq_mpoly


class Ratio:
    """A quotient of two polynomials, in lowest terms."""

    __slots__ = ("denominator", "numerator")

    def __init__(self, numerator: fmpq_mpoly, denominator: fmpq_mpoly, is_reduced: bool = False) -> None:
        if not (is_reduced or denominator.is_one()):
            common = numerator.gcd(denominator) * denominator.leading_coefficient()
            numerator, denominator = numerator / common, denominator / common
        self.numerator, self.denominator = numerator, denominator

    def __add__(self, other: Ratio | int | fmpq) -> Ratio:
        if not isinstance(other, Ratio):
            return Ratio(self.numerator + self.denominator * other, self.denominator, True)
        if self.denominator == other.denominator:
            return Ratio(self.numerator + other.numerator, self.denominator)
        common = self.denominator.gcd(other.denominator)
        mine, theirs = self.denominator / common, other.denominator / common
        return Ratio(self.numerator * theirs + other.numerator * mine, self.denominator * theirs, common.is_one())

    def __mul__(self, other: Ratio | int | fmpq) -> Ratio:
        if not isinstance(other, Ratio):
            return Ratio(self.numerator * other, self.denominator, bool(other))
        if other.denominator.is_one():  # as most are
            is_reduced = other.numerator.is_constant() and bool(other)
            return Ratio(self.numerator * other.numerator, self.denominator, is_reduced)
        return Ratio(self.numerator * other.numerator, self.denominator * other.denominator)

    def __truediv__(self, other: Ratio | int | fmpq) -> Ratio:
        return self * (other**-1 if isinstance(other, Ratio) else 1 / fmpq(other))

    def __pow__(self, exponent: int) -> Ratio:
        top, bottom = (self.numerator, self.denominator)[:: 1 if exponent >= 0 else -1]
        if bottom.is_zero():
            raise ZeroDivisionError
        return Ratio(top ** abs(exponent), bottom ** abs(exponent))

    def __neg__(self) -> Ratio:
        return self * -1

    def __sub__(self, other: Ratio | int | fmpq) -> Ratio:
        return self + -other

    def __rsub__(self, other: int | fmpq) -> Ratio:
        return -self + other

    def __str__(self) -> str:
        return f"({self.numerator})/({self.denominator})"

    def __bool__(self) -> bool:
        return not self.numerator.is_zero()

    __radd__, __rmul__ = __add__, __mul__


def height(ratio: Ratio) -> int:
    """The length in bits of its longest number."""
    return max((x.height_bits() for part in (ratio.numerator, ratio.denominator) for x in part.coeffs()), default=0)
