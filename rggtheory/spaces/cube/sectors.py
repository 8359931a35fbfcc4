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

from flint import arb, arb_mat, arb_poly, fmpq

from ...arithmetic.balls import ZERO
from ...arithmetic.nodes import gauss_rule
from ...formulas.power_series import series_of
from ..common.apexes import Degrees, Frame, Orthogonal, Sector, monic
from .basis import binomials

_X = arb_poly([0, 1])


class _ClassSector(NamedTuple):
    copies: arb
    polynomials: list[tuple[arb_poly, arb]]
    moments: list[arb]


def frames(d: int, apexes: int, reach: Degrees) -> Iterator[Frame]:
    if apexes == 1:
        parts = enumerate(_of_class(arb(d), d, _X, reach))
        sectors = [
            Sector(x.copies, {k: Orthogonal(*p, m + k) for k, p in enumerate(x.polynomials)}, x.moments, reach)
            for m, x in parts
        ]
        yield Frame(arb(1), arb(1), [_X], sectors)
        return
    y = _X**reach.stride
    for differing, chance in _distances(d, reach.between):
        classes = (enumerate(_of_class(size, d, x, reach)) for size, x in ((d - differing, _X), (differing, y)))
        sectors = [_ProductSector(a, b, i + j, reach) for (i, a), (j, b) in product(*classes) if i + j <= reach.edge]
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
    return [
        ZERO if j % 2 else c * scale
        for j, (c, scale) in enumerate(zip([*series, *[ZERO] * highest], scales, strict=False))
    ]


class _ProductSector(Sector):
    """Of two classes, whose sums x and y are independent. `m` is the sum of their degrees."""

    def __init__(self, a: _ClassSector, b: _ClassSector, m: int, reach: Degrees) -> None:
        polynomials = {
            k + j * reach.stride: Orthogonal(p * q, x * y, m + k + j)
            for (k, (p, x)), (j, (q, y)) in product(enumerate(a.polynomials), enumerate(b.polynomials))
            if m + k + j <= reach.edge
        }
        super().__init__(a.copies * b.copies, polynomials, [], reach)
        self._sides, self._stride = (a.moments, b.moments), reach.stride

    def moments(self, f: arb_poly, powers: tuple[int, ...]) -> dict[int, arb]:
        stride, size, terms = self._stride, max(powers) // self._stride + 1, f.coeffs()
        size, width = max(size, *[j % stride + 1 for j in powers]), len(terms) // stride + 1
        width = max([width, *[j % stride + 1 for j, x in enumerate(terms) if not x.is_zero()]])
        terms += [ZERO] * (stride * width)
        table = arb_mat([terms[j * stride : j * stride + width] for j in range(width)])
        x, y = (arb_mat([[*side[i:], *[ZERO] * width][:width] for i in range(size)]) for side in self._sides)
        found = y * table * x.transpose()
        return {j: found[divmod(j, stride)] for j in powers}
