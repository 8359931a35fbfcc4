"""The cube with one or two points held still.

The coordinates fall into classes: one, or those where the two points agree and those where they differ. A sector has
a degree m for each class, under its permutations. In it, the sum over a class of size N is spread like one of N - 2m
signs. Every formula is rational in N, so a Gauss rule may ask for sizes that are not whole.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import accumulate, islice, product
from typing import NamedTuple

from flint import arb, arb_poly, fmpq

from ...arithmetic.balls import ZERO
from ...formulas.power_series import series_of
from ..common.apexes import Degrees, Frame, Orthogonal, Sector, gauss_rule, monic
from .basis import binomials

_X = arb_poly([0, 1])


class _ClassSector(NamedTuple):
    count: arb
    polynomials: list[tuple[arb_poly, arb]]
    moments: list[arb]


def frames(d: int, apexes: int, reach: Degrees) -> Iterator[Frame]:
    if apexes == 1:
        parts = enumerate(_of_class(arb(d), d, _X, reach))
        sectors = [
            Sector(x.count, {k: Orthogonal(*p, m + k) for k, p in enumerate(x.polynomials)}, x.moments, reach)
            for m, x in parts
        ]
        yield Frame(arb(1), arb(1), [_X], sectors)
        return
    y = _X**reach.stride
    for differing, chance in _distances(d, reach.between):
        classes = (enumerate(_of_class(size, d, x, reach)) for size, x in ((d - differing, _X), (differing, y)))
        sectors = [_joined(a, b, i + j, reach) for (i, a), (j, b) in product(*classes) if i + j <= reach.edge]
        yield Frame(chance, 1 - 2 * differing / d, [_X + y, _X - y], sectors)


def _distances(d: int, degree: int) -> list[tuple[arb, arb]]:
    """A rule for the number of coordinates that differ. An even number of nodes avoids the whole number d/2."""
    if d <= degree + 4:
        return [(arb(j), arb((math.comb(d, j), -d))) for j in range(d + 1)]
    rule = gauss_rule([fmpq(k * (d - k + 1), d * d) for k in range(1, (degree // 2 | 1) + 1)])
    return [((1 - t) * d / 2, chance) for t, chance in rule]


def _of_class(size: arb, d: int, x: arb_poly, reach: Degrees) -> list[_ClassSector]:
    found, before, scale = [], ZERO, 1 / arb(d * d)
    for m, choices in enumerate(islice(binomials(size), reach.edge * reach.has_cycle + 1)):
        if (signs := size - 2 * m).is_integer() and signs < 0:
            break
        betas = (k * (signs - (k - 1)) * scale for k in range(1, reach.edge - m + 1))
        found.append(_ClassSector(choices - before, monic(betas, x), _moments(signs, d, reach.moment - 2 * m)))
        before = choices
    return found


def _moments(signs: arb, d: int, highest: int) -> list[arb]:
    """Of a sum of so many signs, over d: the derivatives of cosh(x/d)^signs."""
    with series_of(highest + 1) as x:
        series = (((x.exp() + (-x).exp()) / 2).log() * signs).exp().coeffs()
    scales = accumulate(range(1, highest + 1), lambda scale, j: scale * j / d, initial=arb(1))
    return [ZERO if j % 2 else c * scale for j, (c, scale) in enumerate(zip(series, scales, strict=False))]


def _joined(a: _ClassSector, b: _ClassSector, m: int, reach: Degrees) -> Sector:
    pairs = product(enumerate(a.polynomials), enumerate(b.polynomials))
    polynomials = {
        k + j * reach.stride: Orthogonal(p * q, x * y, m + k + j)
        for (k, (p, x)), (j, (q, y)) in pairs
        if m + k + j <= reach.edge
    }
    top, moments = reach.moment - 2 * m, [ZERO] * (reach.stride * (reach.moment - 2 * m + 1))
    for j in range(0, min(top + 1, len(b.moments)), 2):
        row = [x * b.moments[j] for x in a.moments[: top - j + 1]]
        moments[j * reach.stride : j * reach.stride + len(row)] = row
    return Sector(a.count * b.count, polynomials, moments, reach)
