"""What depends on the dimension alone: the density of T, its moments, and the multiplicities."""

from __future__ import annotations

import math

import sympy as sp

from ..isolation import mp
from .estimate import mpf


class Sphere:
    """The unit sphere in a real dimension d = p/q >= 2. Logarithms are to base 2, and serve for planning and bounds."""

    def __init__(self, d: sp.Rational) -> None:
        self.p, self.q = d.p, d.q
        self.approximate = d.p / d.q
        self.bits = (d.p // d.q).bit_length()
        self._norms, self._binomials = [0.0], [0.0, 0.0]

    @property
    def d(self) -> mpf:
        return mp.mpf(self.p) / self.q

    def log_norms(self, length: int) -> list[float]:
        """log sqrt(E T^(2j)) for at least each j < length."""
        for j in range(len(self._norms) - 1, length - 1):
            self._norms.append(self._norms[j] + math.log2((2 * j + 1) / (self.approximate + 2 * j)) / 2)
        return self._norms

    def log_multiplicity(self, k: int) -> float:
        for j in range(len(self._binomials) - 1, k):
            self._binomials.append(self._binomials[j] + math.log2((self.approximate + j - 2) / (j + 1)))
        return math.log2(self.approximate + 2 * k - 2) + self._binomials[k] if k else 0.0

    def peak_density(self) -> mpf:
        """w(0), where w(t) = w(0) (1 - t^2)^((d - 3)/2)."""
        with mp.extraprec(self.bits + 16):
            d = self.d
            return mp.gamma(d / 2) / (mp.sqrt(mp.pi) * mp.gamma((d - 1) / 2))
