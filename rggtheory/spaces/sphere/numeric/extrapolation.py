"""The limit of a trace whose terms fall only like a power of the degree, as a rough kernel's do at low d.

Each break at an angle theta adds to lambda_k a wave cos(k theta + phase), times a series in 1/k. So the partial sums of
N_k lambda_k^m are their limit, plus waves, plus known powers of 1/k from the waves that resonate. They are fitted by
those powers in least squares, under a bell-shaped weight that waves all but cancel against.

The error is estimated by how far fits over lower degrees differ. That would miss a feature too fine for these degrees
to resolve. So tr kappa^2, whose limit is known, is fitted in the same way, and any shortfall in its estimate counts.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from operator import mul
from typing import NamedTuple

from flint import arb, arb_mat, arb_poly, ctx, fmpq

from ....arithmetic.balls import ZERO, magnitude
from ....errors import Exhausted
from ...common.basis import Basis
from ...common.projection import Projection, Request, trace_terms

Matrix = list[list[arb]]
LOW_DIMENSION = 300  # above it, even a step's eigenvalues fall fast enough
_LEAST_DEGREE = 100
_ENDS = (1, 0.85, 0.7)  # of the ranges of degrees, as shares of the last
_MARGIN = 7  # bits


class Roughness(NamedTuple):
    """Where a kernel is not analytic, and the order of the roots that its formula takes."""

    inside: bool
    at_ends: bool
    root: int = 1

    @property
    def is_rough(self) -> bool:
        return self.inside or self.at_ends

    @property
    def is_mixed(self) -> bool:
        return self.inside and self.at_ends

    @property
    def order(self) -> int:
        """In the angle, where sqrt(1 - t) is no root."""
        return self.root if self.inside else math.lcm(self.root, 2) // 2

    def exponents(self, powers: Sequence[int], d: fmpq, length: int) -> list[fmpq]:
        """The lowest powers of 1/k in the tails of these traces. Each factor from an end adds (d - 2)/2."""
        # A steep step, as of logistic(beta t), is a jump times a series in (k/beta)^2.
        is_steep = powers[0] > 2 and all(m % 2 == 0 for m in powers) and not self.is_rough
        starts = {
            m - 1 - 2 * is_steep + (m - 2 + ends) * (d - 2) / 2
            for m in powers
            for ends in (range(m + 1) if self.is_mixed else [m * self.at_ends])
        }
        return sorted({start + fmpq(j, self.order) for start in starts for j in range(length)})[:length]


def may_extrapolate(degree: int, sphere: Basis) -> bool:
    return degree >= _LEAST_DEGREE and sphere.approximate <= LOW_DIMENSION


def extrapolate(
    sums: list[arb], powers: Sequence[int], projection: Projection, roughness: Roughness, request: Request, bits: int
) -> tuple[arb, float]:
    """The limit of partial sums that settle as the traces of these powers do; and log2 of the estimate of its error."""
    if not projection.rest > 0:  # then hidden energy could not be seen
        raise Exhausted
    sphere, kinds = request.basis, min(3, roughness.order * (1 + roughness.is_mixed) * len(powers))
    length = min((2 + bits // (len(sums).bit_length() - 4)) * kinds, len(sums) // 5)
    while not request.allows(len(sums) * (2500 + 6 * length**2), ctx.prec + 16 * length):
        if (length := 3 * length // 4) < 4:
            raise Exhausted
    sharpness = min(0.45 * len(sums), 0.7 * bits + 2.5 * length)  # each power magnifies what is left of the waves
    windows = [_window(int(share * (len(sums) - 1)), sharpness) for share in _ENDS]
    rise, doubt = _fit(sums, windows, roughness.exponents(powers, sphere.exact, length))
    energies = list(accumulate(trace_terms(projection.values, 2, sphere)))
    gain, energy_doubt = _fit(energies[: len(sums)], windows, roughness.exponents([2], sphere.exact, length))
    hidden = energies[-1] + projection.rest - energies[len(sums) - 1] - gain
    shortfall = max(0, magnitude(hidden.abs_lower()) - energy_doubt)
    # Energy that hides in a bump weighs more in higher powers. In even ones, that which a steep step lacks does not.
    weight = 1 if hidden < 0 and powers[0] % 2 == 0 else max(powers) / 2
    return sums[-1] + rise, doubt + shortfall * weight + _MARGIN


def _window(last: int, sharpness: float) -> dict[int, arb]:
    """Degree -> weight, after Kaiser. It cuts a fast enough wave by exp(-sharpness)."""
    first = last // 8
    places = (arb(fmpq(4 * (k - first) * (last - k), (last - first) ** 2)) for k in range(first, last + 1))
    return {k: (sharpness * x.sqrt()).exp().mid() for k, x in enumerate(places, first)}


def _fit(sums: list[arb], windows: list[dict[int, arb]], exponents: list[fmpq]) -> tuple[arb, float]:
    """How far the limit lies beyond the last sum, and log2 of how far the windows disagree: for the best few powers."""
    with ctx.extraprec(16 * len(exponents)):
        gaps = [(x.mid() - sums[-1].mid()).mid() for x in sums]
        limits = map(_constants, _normal_equations(gaps, windows, [fmpq(0), *exponents]))
        fits = [(x, max(magnitude(x - y) for y in others)) for x, *others in zip(*limits, strict=True)]
    # Two fits may agree by chance, but not those with one power more as well.
    return min(((x, max(a, b, magnitude(x - y))) for (x, a), (y, b) in pairwise(fits)), key=lambda fit: fit[1])


def _normal_equations(data: list[arb], windows: list[dict[int, arb]], exponents: list[fmpq]) -> Iterator[Matrix]:
    """For each window, with the right side as the last column. Few of the products of two powers are distinct."""
    degrees, products = range(min(windows[-1]), len(data)), sorted({a + b for a in exponents for b in exponents})
    weights = [[window.get(k, ZERO) * x for window in windows for x in (1, data[k])] for k in degrees]
    moments = dict(zip(products, (arb_mat(_powers(degrees, products)) * arb_mat(weights)).tolist(), strict=True))
    for j in range(0, 2 * len(windows), 2):
        yield [[*[moments[a + b][j] for b in exponents], moments[a][j + 1]] for a in exponents]


def _powers(degrees: range, exponents: list[fmpq]) -> Matrix:
    """Each power of the last degree over k."""
    ratios = [arb(fmpq(degrees[-1], k)).mid() for k in degrees]
    rows: dict[fmpq, list[arb]] = {}
    for e in exponents:
        rows[e] = list(map(mul, rows[e - 1], ratios)) if e - 1 in rows else [x ** arb(e) for x in ratios]
    return list(rows.values())


def _constants(system: Matrix) -> list[arb]:
    """The constant term of the fit by the first 1, 2, ... functions. Eliminating in order makes them orthogonal."""
    rows, terms = [arb_poly([*row, int(i == 0)]) for i, row in enumerate(system)], []  # polynomials serve as vectors
    while rows:
        pivot, *rows = rows
        first, known, unit = (pivot[j].mid() for j in (0, len(rows) + 1, len(rows) + 2))
        terms.append(known * unit / first)
        rows = [(row - pivot * (row[0].mid() / first).mid()).right_shift(1) for row in rows]
    return [x.mid() for x in accumulate(terms)]
