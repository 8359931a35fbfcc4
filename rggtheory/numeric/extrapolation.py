"""The limit of a trace whose terms fall only like a power of the degree, as a rough kernel's do at low d.

Each break at an angle theta adds to lambda_k a wave cos(k theta + phase), times a series in 1/k. So the partial sums of
N_k lambda_k^m are their limit, plus waves, plus known powers of 1/k from the waves that resonate. They are fitted by
those powers in least squares, under a bell-shaped weight that waves all but cancel against.

The error is estimated by how far fits over lower degrees differ. That would miss a feature too fine for these degrees
to resolve. So tr kappa^2, whose limit is known, is fitted in the same way, and any shortfall in its estimate counts.
"""

from __future__ import annotations

import math
from itertools import accumulate, pairwise
from operator import mul
from typing import NamedTuple

from flint import arb, arb_mat, ctx, fmpq

from ..kernels.balls import magnitude
from .projection import Projection, Request, trace_terms

LEAST_DEGREE = 100
_ENDS = (1, 0.85, 0.7)  # of the ranges of degrees, as shares of the last
_MARGIN = 5  # bits


class Roughness(NamedTuple):
    """Where a kernel is not analytic, and the order of the roots that its formula takes."""

    inside: bool
    at_ends: bool
    root: int = 1

    @property
    def is_mixed(self) -> bool:
        return self.inside and self.at_ends

    @property
    def order(self) -> int:
        """In the angle, where sqrt(1 - t) is no root."""
        return self.root if self.inside else math.lcm(self.root, 2) // 2

    def exponents(self, m: int, d: fmpq, length: int) -> list[fmpq]:
        """The lowest powers of 1/k in the tail. A factor from an end has (d - 2)/2 more than one from a jump."""
        ends = range(m + 1) if self.is_mixed else [m * self.at_ends]
        # A steep step, as of logistic(beta t), is a jump times a series in (k/beta)^2.
        lowest = m - 1 - 2 * (m > 2 and m % 2 == 0 and not self.inside and not self.at_ends)
        return sorted({lowest + (m - 2 + r) * (d - 2) / 2 + fmpq(j, self.order) for r in ends for j in range(length)})[
            :length
        ]


def extrapolate(projection: Projection, m: int, roughness: Roughness, request: Request, bits: int) -> tuple[arb, float]:
    """The sum of N_k values[k]^m over all degrees, with its rounding; and log2 of the estimate of its error."""
    (values, rest), sphere = projection, request.sphere
    sums, energies = (list(accumulate(trace_terms(values, power, sphere))) for power in (m, 2))
    length = (2 + bits // (len(values).bit_length() - 4)) * min(3, roughness.order * (1 + roughness.is_mixed))
    sharpness = min(0.45 * len(values), 0.7 * bits + 2.5 * length)  # each power magnifies what is left of the waves
    request.afford(len(values) * (1500 + 5 * length**2), ctx.prec + 16 * length)
    windows = [_window(int(share * (len(values) - 1)), sharpness) for share in _ENDS]
    rise, doubt = _fit(sums, windows, roughness.exponents(m, sphere.exact, length))
    energy, energy_doubt = _fit(energies, windows, roughness.exponents(2, sphere.exact, length))
    hidden = rest - energy
    shortfall = max(0, magnitude(hidden.abs_lower()) - energy_doubt)
    # Energy that hides in a narrow bump weighs more in higher powers than energy that a steep step lacks.
    return sums[-1] + rise, doubt + shortfall * (m / 2 if hidden > 0 else 1) + _MARGIN


def _window(last: int, sharpness: float) -> dict[int, arb]:
    """Degree -> weight, after Kaiser. It cuts a fast enough wave by exp(-sharpness)."""
    first = last // 8
    places = (arb(fmpq(4 * (k - first) * (last - k), (last - first) ** 2)) for k in range(first, last + 1))
    return {k: (sharpness * x.sqrt()).exp().mid() for k, x in enumerate(places, first)}


def _fit(sums: list[arb], windows: list[dict[int, arb]], exponents: list[fmpq]) -> tuple[arb, float]:
    """How far the limit lies beyond the last sum, and log2 of how far the windows disagree: for the best few powers."""
    with ctx.extraprec(16 * len(exponents)):
        start = min(windows[-1])
        rows = _powers(range(start, len(sums)), exponents)
        rows.append([(x.mid() - sums[-1].mid()).mid() for x in sums[start:]])
        limits = []
        for window in windows:
            part = [row[min(window) - start : max(window) + 1 - start] for row in rows]
            weighted = arb_mat([list(map(mul, row, window.values())) for row in part[:-1]])
            limits.append(_constants((weighted * arb_mat(part).transpose()).tolist()))
        fits = [(x, max(magnitude(x - y) for y in others)) for x, *others in zip(*limits, strict=True)]
    # Two fits may agree by chance, but not those with one power more as well.
    return min(((x, max(a, b, magnitude(x - y))) for (x, a), (y, b) in pairwise(fits)), key=lambda fit: fit[1])


def _powers(degrees: range, exponents: list[fmpq]) -> list[list[arb]]:
    """1, and each power of the last degree over k."""
    ratios = [arb(fmpq(degrees[-1], k)).mid() for k in degrees]
    rows = {fmpq(0): [arb(1)] * len(ratios)}
    for e in exponents:
        rows[e] = list(map(mul, rows[e - 1], ratios)) if e - 1 in rows else [x ** arb(e) for x in ratios]
    return list(rows.values())


def _constants(system: list[list[arb]]) -> list[arb]:
    """The constant term of the fit by the first 1, 2, ... functions. Eliminating in order makes them orthogonal."""
    rows = [[x.mid() for x in row] + [arb(i == 0)] for i, row in enumerate(system)]
    for i, pivot in enumerate(rows):
        for row in rows[i + 1 :]:
            factor = row[i] / pivot[i]
            row[i:] = [(x - factor * y).mid() for x, y in zip(row[i:], pivot[i:], strict=True)]
    return [x.mid() for x in accumulate(row[-2] * row[-1] / row[i] for i, row in enumerate(rows))]
