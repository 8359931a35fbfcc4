"""Truncated power series in fixed point, with a bound on their rounding error.

The error is the sum of the coefficients' errors, in units of the last place. That norm is submultiplicative,
so each operation bounds its result's error from the norms of its operands.
"""

from __future__ import annotations

from itertools import zip_longest
from operator import mul

import sympy as sp
from gmpy2 import mpz

from ..isolation import mp
from ..kernels.evaluation import Values, as_function
from ..kernels.identities import BY_IDENTITY, SLOPES
from .estimate import Exhausted, fixed, floating
from .floats import FLOATS

_HEADROOM = 40_000  # bits, for what an intermediate result may grow to or lose


class _Imprecise(Exception):
    """An operand is too uncertain for the operation's error bound."""


class Series:
    __slots__ = ("coefficients", "error", "ring")

    def __init__(self, ring: Ring, coefficients: list[mpz], error: int) -> None:
        self.ring, self.coefficients, self.error = ring, coefficients, error

    def norm(self) -> int:
        """A whole number that is at least the sum of the absolute values."""
        norm = (sum(map(abs, self.coefficients)) + self.error >> self.ring.bits) + 1
        if norm.bit_length() > _HEADROOM:
            raise Exhausted
        return norm

    def __add__(self, other: Series) -> Series:
        sums = [x + y for x, y in zip_longest(self.coefficients, other.coefficients, fillvalue=0)]
        return Series(self.ring, sums, self.error + other.error)

    def __neg__(self) -> Series:
        return Series(self.ring, [-x for x in self.coefficients], self.error)

    def __mul__(self, other: Series) -> Series:
        a, b = sorted((self.coefficients, other.coefficients), key=len)
        bits, length = self.ring.bits, min(self.ring.length, len(a) + len(b) - 1)
        if len(a) == 1:
            products = [a[0] * y >> bits for y in b]
        else:
            a, b = a[::-1], [0] * (len(a) - 1) + b
            products = [sum(map(mul, a, b[j : j + len(a)])) >> bits for j in range(length)]
        return Series(self.ring, products, self.norm() * other.error + other.norm() * self.error + length)

    def inverse(self) -> Series:
        (first, *rest), bits = self.coefficients, self.ring.bits
        if abs(first) <= 2 * self.error:
            raise _Imprecise
        q = [(mpz(1) << 2 * bits) // first]
        for _ in range(self.ring.length - 1 if rest else 0):
            q.append(-sum(map(mul, rest, reversed(q))) // first)
        result = Series(self.ring, q, 0)
        residual = len(q) * self.norm() + self.error * result.norm()
        if residual.bit_length() >= bits:
            raise _Imprecise
        return Series(self.ring, q, 2 * result.norm() * residual)

    def derivative(self) -> Series:
        slopes = [j * x for j, x in enumerate(self.coefficients)][1:]
        return Series(self.ring, slopes or [mpz(0)], self.error * self.ring.length)

    def exponential(self, turning: bool) -> list[Series]:
        """[exp(f)], or [cos(f), sin(f)] if turning, where f is the series less its constant term. From g' = f' g."""
        growth = 3 * (sum(map(abs, self.coefficients[1:])) >> self.ring.bits) // 2 + 3  # bits: exp(x) < 2^(3x/2)
        if growth > _HEADROOM:
            raise Exhausted
        if self.error.bit_length() >= self.ring.bits:
            raise _Imprecise
        bits, slopes = self.ring.bits, self.derivative().coefficients
        real, imaginary = [mpz(1) << bits], [mpz(0)]
        for j in range(1, self.ring.length if len(self.coefficients) > 1 else 1):
            step = (sum(map(mul, slopes, reversed(real))) >> bits) // j
            real.append((-sum(map(mul, slopes, reversed(imaginary))) >> bits) // j if turning else step)
            imaginary.append(step)
        error = 4 * len(real) + 2 * self.error << growth
        return [Series(self.ring, part, error) for part in (real, imaginary)[: 1 + turning]]


class Ring:
    """The `Algebra` of series with `length` terms and `bits` binary places."""

    def __init__(self, length: int, bits: int) -> None:
        self.length, self.bits = length, bits

    def rational(self, p: int, q: int) -> Series:
        return Series(self, [(mpz(p) << self.bits) // q], int(q > 1))

    def pi(self) -> Series:
        with mp.workprec(self.bits + 8):
            return Series(self, [fixed(+mp.pi, self.bits)], 2)

    def power(self, x: Series, p: int, q: int) -> Series:
        if q > 1:
            return self.apply("exp", self.apply("log", x) * self.rational(p, q))
        result = base = x if p > 0 else x.inverse()
        for bit in bin(abs(p))[3:]:
            result = result * result * base if bit == "1" else result * result
        return result

    def apply(self, name: str, x: Series) -> Series:
        if name in BY_IDENTITY:
            return BY_IDENTITY[name](self, x)
        if name in SLOPES:
            slope = SLOPES[name](self, x)
            change = slope * x.derivative()
            start = self._at_start(name, x)
            later = [y // j for j, y in enumerate(change.coefficients[: self.length - 1], 1)]
            error = start.error + x.error * slope.norm() + change.error + self.length
            return Series(self, start.coefficients + later * (len(x.coefficients) > 1), error)
        if name == "exp":
            return self._at_start(name, x) * x.exponential(False)[0]
        even, odd = x.exponential(True)
        sine, cosine = self._at_start("sin", x), self._at_start("cos", x)
        return sine * even + cosine * odd if name == "sin" else cosine * even + -(sine * odd)

    def _at_start(self, name: str, x: Series) -> Series:
        """The function at the constant term, which is taken as exact."""
        start = floating(x.coefficients[0], self.bits)
        if name == "exp" and start > _HEADROOM:
            raise Exhausted
        with mp.workprec(self.bits + 32 + (max(0, int(1.5 * start)) if name == "exp" else 0)):
            value = FLOATS.apply(name, start)
        if not isinstance(value, mp.mpf):
            raise _Imprecise
        return Series(self, [fixed(value, self.bits)], 2)


def taylor_series(formula: sp.Expr, values: Values, radius: tuple[int, int], length: int, accuracy: int) -> Series:
    """The coefficients of z^j in formula(radius*z), for j < length, with errors that sum to under 2^-accuracy."""
    guard = 64
    while guard < _HEADROOM:
        ring = Ring(length, max(accuracy, 0) + guard)
        step = ring.rational(*radius)
        try:
            series = as_function(formula, ring, values)(Series(ring, [mpz(0), *step.coefficients][:length], step.error))
        except _Imprecise:
            guard = 2 * guard + 64
            continue
        lost = series.error.bit_length() + accuracy - ring.bits
        if lost <= 0:
            return series
        guard += lost + 8
    raise Exhausted
