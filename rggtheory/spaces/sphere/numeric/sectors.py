"""The sphere with one or two points held still.

A sector is a degree m of the harmonics in the directions that are left. In it, the coordinates along the apexes are
spread like those of a sphere in dimension d + 2m.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate, islice, product
from operator import truediv

from flint import arb, arb_poly, fmpq

from ....arithmetic.balls import ZERO
from ....arithmetic.combinatorics import pairings
from ....arithmetic.nodes import gauss_rule
from ...common.apexes import Degrees, Frame, Orthogonal, Sector, monic
from ...common.truncated import Truncation
from ..exact.gegenbauer import GEGENBAUER, multiplicities

_X = arb_poly([0, 1])


def frames(d: fmpq, apexes: int, reach: Degrees) -> Iterator[Frame]:
    last = reach.edge if reach.has_cycle and d > apexes else 0
    counts = enumerate(islice(multiplicities(d - apexes), last + 1))
    sectors = [(_line if apexes == 1 else _disc)(arb(count), d + 2 * m, m, reach) for m, count in counts if count]
    if apexes == 1:
        yield Frame(arb(1), arb(1), [_X], sectors)
        return
    for t, chance in gauss_rule(monic_betas(d, reach.between // 2)):
        x, y = _X * ((1 + t) / 2).sqrt(), _X**reach.stride * ((1 - t) / 2).sqrt()
        yield Frame(chance, t, [x + y, x - y], sectors)


def monic_betas(d: fmpq, count: int) -> list[fmpq]:
    """Of the monic Gegenbauer polynomials."""
    return [1 / d, *[k * (d + (k - 3)) / ((d + (2 * k - 2)) * (d + (2 * k - 4))) for k in range(2, count + 1)]][:count]


def _line(count: arb, d: fmpq, m: int, reach: Degrees) -> Sector:
    found = monic(map(arb, monic_betas(d, reach.edge - m)), _X)
    dimension, moments = arb(d), [arb(1)]
    for j in range(0, reach.moment - 2 * m + 1, 2):
        moments += [ZERO, moments[-1] * (j + 1) / (dimension + j)]
    return Sector(count, {k: Orthogonal(*x, m + k) for k, x in enumerate(found)}, moments, reach)


def _disc(count: arb, d: fmpq, m: int, reach: Degrees) -> Sector:
    """Degree j in y, on the chord of half-length sqrt(1 - x^2), times degree k in x."""
    polynomials, mass, stride = {}, arb(1), reach.stride  # the mass is E (1 - x^2)^j
    for j, (q, chord) in enumerate(monic(map(arb, monic_betas(d - 1, reach.edge - m)), _X**stride, 1 - _X * _X)):
        for k, (p, norm) in enumerate(monic(map(arb, monic_betas(d + 2 * j, reach.edge - m - j)), _X)):
            polynomials[k + j * stride] = Orthogonal(p * q, norm * chord * mass, m + j + k)
        mass *= arb((d + (2 * j - 1)) / (d + 2 * j))
    top, moments = reach.moment - 2 * m, [ZERO] * (stride * (reach.moment - 2 * m + 1))
    inverses = list(accumulate([arb(d + j) for j in range(0, top, 2)], truediv, initial=arb(1)))
    for a, b in product(range(0, top + 1, 2), repeat=2):
        if a + b <= top:
            moments[a + b * stride] = inverses[(a + b) // 2] * (pairings(a) * pairings(b))
    return Sector(count, polynomials, moments, reach)


class SphereTruncation(Truncation):
    recurrence = GEGENBAUER

    def frames(self, apexes: int, reach: Degrees) -> Iterator[Frame]:
        return frames(self.basis.exact, apexes, reach)
