"""Orthogonal polynomials with P_k(1) = 1, from (k + g) t P_k = g P_(k+1) + k P_(k-1), where g depends on k and d.

Only field operations are used, so they serve rational functions of d, series, arrays and balls alike.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from .combinatorics import FieldElement, Number


@dataclass(frozen=True)
class Recurrence:
    """g = d + slope k + shift."""

    slope: int
    shift: int

    def polynomials(self, t: Number, d: FieldElement) -> Iterator[Number]:
        """P_0(t), P_1(t), ..."""
        previous, current = t * 0 + 1, t
        yield previous
        for k in count(1):
            yield current
            step = t * current
            previous, current = current, step + (step - previous) * ((d + (self.slope * k + self.shift)) ** -1 * k)

    def times_polynomial(self, coefficients: Sequence[Number], means: Sequence[Number], d: Number) -> list[Number]:
        """From E f P_k to E Q f P_k, by Horner's rule. The list gets shorter by the degree of Q."""
        result, slope = [coefficients[-1] * x for x in means], self.slope + 1
        for coefficient in coefficients[-2::-1]:
            # t P_k is a weighted mean of P_{k+1} and P_{k-1}, so rounding errors do not grow.
            pairs = enumerate(zip(result, result[2:], strict=False), 1)
            shifted = [result[1], *[y + (x - y) * k / (d + (slope * k + self.shift)) for k, (x, y) in pairs]]
            result = [x + coefficient * y for x, y in zip(shifted, means, strict=False)]
        return result


GEGENBAUER = Recurrence(1, -2)
