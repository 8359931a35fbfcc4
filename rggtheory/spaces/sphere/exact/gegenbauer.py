"""Identities of the Gegenbauer polynomials P_k, with P_k(1) = 1.

They use only field operations, so they serve exact rational functions of d and balls alike.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count, islice

from ....arithmetic.combinatorics import Number


def polynomials(t: Number, d: Number) -> Iterator[Number]:
    """P_0(t), P_1(t), ... by (k + d - 2) P_{k+1} = (2k + d - 2) t P_k - k P_{k-1}.

    >>> from fractions import Fraction
    >>> [str(x) for x in islice(polynomials(Fraction(1, 2), Fraction(3)), 4)]  # Legendre
    ['1', '1/2', '-1/8', '-7/16']
    """
    previous, current = t * 0 + 1, t
    yield previous
    for k in count(1):
        yield current
        step = t * current
        previous, current = current, step + (step - previous) * ((d + (k - 2)) ** -1 * k)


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


def times_polynomial(coefficients: Sequence[Number], projections: Sequence[Number], d: Number) -> list[Number]:
    """From E f P_k to E Q f P_k, by Horner's rule. The list gets shorter by the degree of Q."""
    result = [coefficients[-1] * x for x in projections]
    for coefficient in coefficients[-2::-1]:
        # t P_k is a weighted mean of P_{k+1} and P_{k-1}, so rounding errors do not grow.
        inner = range(1, len(result) - 1)
        shifted = [result[1], *[result[k + 1] + (result[k - 1] - result[k + 1]) * k / (d + (2 * k - 2)) for k in inner]]
        result = [x + coefficient * y for x, y in zip(shifted, projections, strict=False)]
    return result
