"""What depends on the space and the dimension alone: the law of T, and the eigenspaces."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import accumulate, islice

import sympy as sp
from flint import arb, ctx, fmpq


class Basis:
    """Eigenspaces are listed by multiplicity. Logarithms are to base 2, and serve for planning and bounds."""

    def __init__(self, d: sp.Rational | fmpq) -> None:
        p, q = int(d.p), int(d.q)
        self.exact, self.approximate, self.bits = fmpq(p, q), p / q, (p // q).bit_length()
        self._norms = [0.0]
        self._counts: tuple[int, list[arb]] = (0, [])  # with their precision

    @property
    def d(self) -> arb:
        return arb(self.exact)

    def place(self, k: int) -> int:
        """Of degree k in the list."""
        return k

    def degree(self, place: int) -> int:
        return place

    def multiplicities(self, length: int) -> list[arb]:
        """For at least this many places."""
        if self._counts[0] < ctx.prec or len(self._counts[1]) < length:
            self._counts = ctx.prec, list(islice(self._multiplicities(), length))
        return self._counts[1]

    def log_norms(self, length: int) -> list[float]:
        """A bound on log sqrt(E T^(2j)) for at least each j < length."""
        if length > len(self._norms):
            steps = range(2 * len(self._norms) - 2, 2 * length - 2, 2)
            self._norms += accumulate([math.log2(x) / 2 for x in self._moment_ratios(steps)], initial=self._norms.pop())
        return self._norms

    def _multiplicities(self) -> Iterator[arb]:
        raise NotImplementedError

    def _moment_ratios(self, powers: range) -> list[float]:
        """For each j: of the bound on E T^(j + 2) to that on E T^j."""
        raise NotImplementedError

    def log_multiplicity(self, place: int) -> float:
        raise NotImplementedError

    def peak_density(self) -> arb:
        """Of T, at 0."""
        raise NotImplementedError

    def of_polynomial(self, derivatives: list[arb], degrees: list[int]) -> list[arb]:
        """E f P_k for these degrees, from the derivatives of f at 0."""
        raise NotImplementedError

    def product(self, a: list[arb], b: list[arb]) -> tuple[list[arb], arb]:
        """The coefficients N_k lambda_k of a product from its factors', and the root mean square of its rounding."""
        raise NotImplementedError
