"""What depends on the dimension alone: the density of T, its moments, and the multiplicities."""

from __future__ import annotations

import math
from itertools import accumulate, islice

import sympy as sp
from flint import arb, ctx, fmpq

from ..exact.gegenbauer import multiplicities


class Sphere:
    """The unit sphere in a real dimension d >= 2. Logarithms are to base 2, and serve for planning and bounds."""

    def __init__(self, d: sp.Rational | fmpq) -> None:
        p, q = int(d.p), int(d.q)
        self.exact, self.approximate, self.bits = fmpq(p, q), p / q, (p // q).bit_length()
        self._norms, self._binomials = [0.0], [0.0, 0.0]
        self._counts: tuple[int, list[arb]] = (0, [])  # with their precision

    @property
    def d(self) -> arb:
        return arb(self.exact)

    def multiplicities(self, length: int) -> list[arb]:
        """N_k for at least each k < length."""
        if self._counts[0] < ctx.prec or len(self._counts[1]) < length:
            self._counts = ctx.prec, list(islice(multiplicities(self.d), length))
        return self._counts[1]

    def log_norms(self, length: int) -> list[float]:
        """log sqrt(E T^(2j)) for at least each j < length."""
        if length > len(self._norms):
            d, steps = self.approximate, range(2 * len(self._norms) - 2, 2 * length - 2, 2)
            self._norms += accumulate([math.log2((j + 1) / (d + j)) / 2 for j in steps], initial=self._norms.pop())
        return self._norms

    def log_multiplicity(self, k: int) -> float:
        for j in range(len(self._binomials) - 1, k):
            self._binomials.append(self._binomials[j] + math.log2((self.approximate + j - 2) / (j + 1)))
        return math.log2(self.approximate + 2 * k - 2) + self._binomials[k] if k else 0.0

    def peak_density(self) -> arb:
        """w(0), where w(t) = w(0) (1 - t^2)^((d - 3)/2)."""
        with ctx.extraprec(self.bits + 16):
            return arb(self.exact / 2).gamma() / (arb.const_sqrt_pi() * arb((self.exact - 1) / 2).gamma())
