"""The density of T on the sphere, and its harmonics."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from operator import mul, truediv

import sympy as sp
from flint import arb, ctx, fmpq

from ....arithmetic.balls import ZERO
from ...common.basis import Basis
from ..exact.gegenbauer import multiplicities
from .products import rounding, times_series


class SphereBasis(Basis):
    """In a real dimension d >= 2."""

    def __init__(self, d: sp.Rational | fmpq) -> None:
        super().__init__(d)
        self._binomials = [0.0, 0.0]

    def _multiplicities(self) -> Iterator[arb]:
        return multiplicities(self.d)

    def _moment_ratios(self, powers: range) -> list[float]:
        return [(j + 1) / (self.approximate + j) for j in powers]

    def log_multiplicity(self, k: int) -> float:
        for j in range(len(self._binomials) - 1, k):
            self._binomials.append(self._binomials[j] + math.log2((self.approximate + j - 2) / (j + 1)))
        return math.log2(self.approximate + 2 * k - 2) + self._binomials[k] if k else 0.0

    def peak_density(self) -> arb:
        """w(0), where w(t) = w(0) (1 - t^2)^((d - 3)/2)."""
        with ctx.extraprec(self.bits + 16):
            return arb(self.exact / 2).gamma() / (arb.const_sqrt_pi() * arb((self.exact - 1) / 2).gamma())

    def of_polynomial(self, derivatives: list[arb], degrees: list[int]) -> list[arb]:
        """The sum over m of f^(k+2m)(0)/(2^m m!) / (d (d+2) ... (d+2k+2m-2))."""
        d, length = self.d, len(derivatives)
        steps, pairings = range(0, length + min(degrees[-1], length), 2), _pairings(length | 7, ctx.prec | 63)
        inverses = list(accumulate([d + j for j in steps], truediv, initial=arb(1)))
        return [sum(map(mul, map(mul, derivatives[k::2], pairings), inverses[k:]), ZERO) for k in degrees]

    def product(self, a: list[arb], b: list[arb]) -> tuple[list[arb], arb]:
        counts = self.multiplicities(len(a) + len(b))
        values = list(map(truediv, b, counts))
        found = list(map(mul, times_series(a, values, self.d), counts))
        return found, rounding(values, len(a)) * sum(map(abs, a), ZERO) * sum(counts[: len(found)], ZERO).sqrt()


@lru_cache(maxsize=16)
def _pairings(length: int, bits: int) -> list[arb]:
    """1/(2^m m!)."""
    with ctx.workprec(bits):
        return list(accumulate(range(2, length, 2), truediv, initial=arb(1)))
