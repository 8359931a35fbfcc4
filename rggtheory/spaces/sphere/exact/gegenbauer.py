"""The Gegenbauer polynomials P_k, with P_k(1) = 1.

>>> from fractions import Fraction
>>> [str(x) for x in islice(polynomials(Fraction(1, 2), Fraction(3)), 4)]  # Legendre
['1', '1/2', '-1/8', '-7/16']
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count, islice

from ....arithmetic.combinatorics import Number
from ....arithmetic.recurrences import GEGENBAUER

polynomials, times_polynomial = GEGENBAUER.polynomials, GEGENBAUER.times_polynomial


def multiplicities(d: Number) -> Iterator[Number]:
    """N_k = (d + 2k - 2) (d - 1)_{k-1} / k!, the dimension of the spherical harmonics of degree k."""
    binomial = d * 0 + 1
    yield binomial
    for k in count(1):
        yield (d + (2 * k - 2)) * binomial
        binomial = binomial * (d + (k - 2)) / (k + 1)


def cap_projections(mass: Number, height: Number, cutoff: Number, side: int, d: Number, length: int) -> list[Number]:
    """E 1(side*T > cutoff) P_k(T) for k < length.

    After the mass, these are height*P_{k-1}(cutoff) in dimension d + 2, where height = w(cutoff)(1 - cutoff^2)/(d - 1).
    """
    return [mass, *[height * x * side for x in islice(polynomials(cutoff * side, d + 2), length - 1)]]
