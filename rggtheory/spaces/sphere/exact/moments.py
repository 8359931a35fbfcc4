"""The numbers behind the moments of a uniform point: E T^(2s) = (2s - 1)!!/(d (d + 2) ... (d + 2s - 2))."""

from __future__ import annotations

from collections.abc import Sequence
from math import factorial, prod

from ....arithmetic.combinatorics import Number


def rising(d: Number, count: int) -> Number:
    """d (d + 2) ... (d + 2 count - 2), which is E|g|^(2 count) for a standard Gaussian g."""
    return prod((d + 2 * i for i in range(count)), start=d * 0 + 1)


def vertex_series(b: Sequence[Number], j: int) -> list[Number]:
    """b_{j+2m} (j+2m)!/(2^m m!) for each m: the pairings of a power that leave j copies unpaired."""
    found, weight = [], factorial(j)
    for m, i in enumerate(range(j, len(b), 2)):
        found.append(b[i] * weight)
        weight = weight * (i + 1) * (i + 2) // (2 * m + 2)
    return found


def over_the_sphere(terms: Sequence[Number], start: int, d: Number) -> tuple[Number, Number]:
    """The sum of terms[M]/(d (d + 2) ... (d + 2 start + 2M - 2)), as a numerator and a denominator."""
    total = d * 0
    for m, term in enumerate(terms):
        total = total * (d + 2 * (start + m - 1)) + term
    return total, rising(d, start + len(terms) - 1)
