"""E f(T) Q_k(T) for any formula on any range of j, with a bounded error.

Ranges are taken heaviest first. One that is too light to matter is only bounded, and a short one is listed. On a long
one, f and the binomial weight are proved analytic on a disc four times as wide. There their product is a Taylor
polynomial, with a tail that Cauchy's estimate bounds, and its sum over whole numbers is known in closed form.
"""

from __future__ import annotations

import heapq
import math
from itertools import islice, repeat
from operator import add, mul, sub
from typing import NamedTuple

from flint import arb, arb_poly, arb_series, ctx

from ...arithmetic.algebras import box_around
from ...arithmetic.balls import EXACT, ZERO, magnitude, power_of_two
from ...arithmetic.intervals import hull
from ...arithmetic.power_sums import power_sums
from ...formulas.evaluation import Values
from ...formulas.power_series import Summand, series_of
from ..common.projection import Request
from .basis import KRAWTCHOUK, CubeBasis
from .lattice import Run

_WIDTH = 4  # of the disc, over that of the range


class Sums(NamedTuple):
    """Each lists E f Q_k up to some degree, and then E f^2. The `mirrored` ones have the factor (-1)^j."""

    plain: list[arb]
    mirrored: list[arb]

    def plus(self, other: Sums) -> Sums:
        return Sums(list(map(add, self.plain, other.plain)), list(map(add, self.mirrored, other.mirrored)))


class Summation:
    """To `bits` bits of E|f|, for degrees up to `last`."""

    def __init__(self, basis: CubeBasis, last: int, bits: int, request: Request) -> None:
        self.basis, self.last, self.bits, self.request = basis, last, bits, request
        self.heap: list[tuple[float, int, int, float, Summand]] = []
        self.top, self.work = EXACT, 0.0  # top: log2 of the heaviest part yet

    def over(self, runs: list[Run], values: Values) -> Sums:
        total = self._blur(ZERO, ZERO)
        with ctx.workprec(self.bits + 2 * self.last + 2 * self.basis.bits + 16):
            for run in runs:
                if run.formula != 0:
                    self._push(run.first, run.last, Summand(run.formula, values))
            while self.heap:
                lightness, first, last, size, formula = heapq.heappop(self.heap)
                if (found := self._settle(-lightness, first, last, size, formula)) is not None:
                    total = total.plus(found)
        return total

    def _push(self, first: int, last: int, formula: Summand) -> None:
        basis = self.basis
        self._spend(600)
        size = formula.on_axis(hull(basis.point(first), basis.point(last))).magnitude()
        with ctx.workprec(32):
            peak = magnitude(basis.chance(min(max(basis.size // 2, first), last)))
        weight = peak + min((last - first + 1).bit_length(), basis.bits // 2 + 2) + size
        heapq.heappush(self.heap, (-weight, first, last, size, formula))

    def _settle(self, weight: float, first: int, last: int, size: float, formula: Summand) -> Sums | None:
        """None if the range was halved."""
        bits = self.bits - max(0, self.top - weight) if weight > EXACT else 0
        if bits <= 0:
            return self._blur(power_of_two(weight), power_of_two(weight + size))
        if last - first < 64 + bits:
            return self._listed(first, last, formula)
        if (found := self._by_series(first, last, formula, size, int(bits))) is None:
            self._push(first, (first + last) // 2, formula)
            self._push((first + last) // 2 + 1, last, formula)
        return found

    def _blur(self, error: arb, of_square: arb) -> Sums:
        balls = [arb(0, error)] * (self.last + 1) + [arb(0, of_square)]
        return Sums(balls, balls)

    def _listed(self, first: int, last: int, formula: Summand) -> Sums:
        """Rows hold (d)_k Q_k, whose recurrence has whole coefficients."""
        d, steps = self.basis.size, range(first, last + 1)
        self._spend(len(steps) * (80 + 8 * self.last))
        values, spans = [formula.at_point(self.basis.point(j)) for j in steps], [arb(d - 2 * j) for j in steps]
        previous = row = list(map(mul, self.basis.chances(first, last), values))
        self.top = max(self.top, *map(magnitude, map(arb.abs_lower, row)))
        found, squares, scale = [], list(map(mul, row, values)), arb(1)
        for k in range(self.last + 1):
            found.append([sum(row[i::2], ZERO) / scale for i in (0, 1)])
            behind = map(mul, previous, repeat(arb(k * (d - k + 1))))
            previous, row, scale = row, list(map(sub, map(mul, spans, row), behind)), scale * (d - k)
        found.append([sum(squares[i::2], ZERO) for i in (0, 1)])
        return Sums([x + y for x, y in found], [(x - y) * (-1) ** (first % 2) for x, y in found])

    def _by_series(self, first: int, last: int, formula: Summand, size: float, bits: int) -> Sums | None:
        d, count = self.basis.size, last - first + 1
        centre, half, reach = arb(first + last) / 2, arb(count) / 2, arb(_WIDTH * count) / 2
        if not reach + 1 < centre < d - reach - 1:
            return None
        slope = abs((d - centre + 1).digamma() - (centre + 1).digamma())
        growth = (
            reach * slope + reach**2 * (1 / (centre - reach) + 1 / (d - centre - reach)) / 2
        )  # of log w on the disc
        t, radius = self.basis.point(centre), 2 * reach / d
        if not growth < 12 + bits / 3:
            return None
        bound = abs(formula.off_axis(box_around(t, radius))).upper()
        if not (excess := max(0, magnitude(bound) - size)) < 16 + bits / 4:
            return None
        length, chance = math.ceil((bits + 2 * excess + 1.45 * float(growth)) / 2) + 2, self.basis.chance(centre)
        self._spend(2000 + 12 * length**1.5 + length * self.last + 3 * self.last**2)
        with series_of(length) as x:
            logs = (centre + 1 + half * x).lgamma() + (d - centre + 1 - half * x).lgamma()
            weight, f = (
                arb_series([0, *(-logs).coeffs()[1:]], prec=length).exp() * chance,
                formula.as_series(t - x * count / d),
            )
            weighted, square = (weight * f).coeffs(), (weight * f * f).coeffs()
        self.top = max(self.top, magnitude(chance * formula.at_point(t).abs_lower() * count))
        rows = [
            x.coeffs() for x in islice(KRAWTCHOUK.polynomials(arb_poly([t, -arb(count) / d]), arb(d)), self.last + 1)
        ]
        found = []
        for powers, side in zip(
            power_sums(count, (length + self.last) | 15, ctx.prec), (1, (-1) ** (first % 2)), strict=True
        ):
            moments = [sum(map(mul, weighted, powers[i:]), ZERO) for i in range(self.last + 1)]
            found.append(
                [side * sum(map(mul, *pair), ZERO) for pair in (*zip(rows, repeat(moments)), (square, powers))]
            )
        error = 2 * count * chance * growth.exp() * bound / arb(_WIDTH) ** length
        return Sums(*found).plus(self._blur(error, error * bound))

    def _spend(self, operations: float) -> None:
        self.request.afford(operations, ctx.prec, self.work)
        self.work += operations
