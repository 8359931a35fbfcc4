"""Solve for the n or the d at which the test by a signed count has a given power."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import sympy as sp
from flint import arb

from .. import limits, work
from ..arithmetic.answers import Answer
from ..arithmetic.balls import UNKNOWN, ZERO, ends
from ..arithmetic.digits import bits_for
from ..arithmetic.jets import Jet, jet, largest, root_of
from ..arithmetic.normal import quantile
from ..arithmetic.search import Curve, Root, Search, Undecided
from ..formulas.numbers import ball, sign
from ..formulas.symbols import D, N
from ..kernels.kernel import Kernel
from ..spaces.protocols import Enclosure, Family, LatentSpace
from ..spaces.roots import largest_root, shown_root, spectrum_at
from ..spaces.sampled import SampledCurve
from ..subgraphs.statistics import TRIANGLES, SubgraphCount
from .moments import CountMoments, Weights, work_share
from .operating_point import OperatingPoint, bracket_bits

_SHARE = 64


def highest_dimension(n: int, deviations: float) -> int:
    """Above it the mean cannot move by a 64th of these deviations, as |tr kappa^3| <= 1/sqrt(d)."""
    return min(math.ceil(math.comb(n, 3) * (_SHARE / deviations) ** 2) + 2, 10**limits.D_EXPONENT)


class CountRatio:
    """A ratio that depends on the mean and the variance of a signed count.

    For triangles it is a `SpectralRatio`. The weights that other counts need cannot be enclosed, and are sampled.
    """

    raw, is_costly = False, True
    n: int | None = None  # if it is fixed

    def __init__(self, space: LatentSpace, families: Sequence[Family], statistic: SubgraphCount = TRIANGLES) -> None:
        self.space, self.families, self.statistic, self.edges = space, families, statistic, statistic.graph.size
        self._moments: dict[tuple[Family, sp.Rational | None], CountMoments] = {}

    @cached_property
    def curve(self) -> Curve:
        return self.families[0].curve(self) if self.statistic == TRIANGLES else SampledCurve(self)

    def ratios(self, weights: list[Weights[Jet]], low: sp.Rational, high: sp.Rational) -> list[Jet]:
        raise NotImplementedError

    def branches(self, spectra: Sequence[Enclosure], low: sp.Rational, high: sp.Rational) -> list[Jet]:
        return self.ratios(list(map(_enclosed, spectra)), low, high)

    def precisely(self, x: sp.Rational, bits: int) -> arb:
        return self.of_weights(self.weights_at(x, bits + 4), x)

    def weights_at(self, x: sp.Rational, bits: int) -> list[Weights[Jet]]:
        return [self._at(family, x).balls(bits).as_jets(self.raw) for family in self.families]

    def of_weights(self, weights: list[Weights[Jet]], x: sp.Rational) -> arb:
        return largest(self.ratios(weights, x, x))

    def _at(self, family: Family, x: sp.Rational) -> CountMoments:
        key = family, x if family.varies or family.d is None else None
        if key not in self._moments:
            share = work_share(self.statistic) * (0.3 if family.d is None else 1)
            self._moments[key] = CountMoments(spectrum_at(self.space, family, x, share), self.statistic, self.n)
        return self._moments[key]


def _enclosed(x: Enclosure) -> Weights[Jet]:
    return Weights.of(
        TRIANGLES,
        TRIANGLES.overlaps(True),
        (x.p, x.skew, x.unit),
        lambda block: x.trace(block.size) if block.is_cycle else x.diamond(),
    )


class Goal(NamedTuple):
    """A test, and the power that it should have."""

    statistic: SubgraphCount
    level: sp.Expr
    power: sp.Expr


class PowerRatio(CountRatio):
    """It tends to 0 with the geometry. The variable is n unless n is given.

    A count that is all but always 0 may have a variance by which the normal approximation gives any power under 1/2.
    So the mean must move too, by a part of what it would need alone.
    """

    def __init__(self, space: LatentSpace, family: Family, goal: Goal, n: int | None = None) -> None:
        super().__init__(space, [family], goal.statistic)
        self.level, self.target, self.n = goal.level, goal.power, n
        self._is_ambitious = sign(2 * goal.power - 1, {}) != -1  # so that more variance can only harm

    def deviations(self) -> arb:
        """By which the mean must move if the variance does not."""
        return quantile(ball(self.level, {})) + quantile(ball(1 - self.target, {}))

    def ratios(self, weights: list[Weights[Jet]], low: sp.Rational, high: sp.Rational) -> list[Jet]:
        n, root = (
            (jet(self.n), jet(arb(self.statistic.copies(self.n)).sqrt()))
            if self.n
            else _vertices(self.statistic, low, high)
        )
        spread = root_of(weights[0].variance_per_copy(n))
        if self._is_ambitious and not spread[0].is_finite():
            spread = jet(0, UNKNOWN)
        mean, allowance = weights[0].weight * root, (1 - spread) * quantile(ball(1 - self.target, {}))
        found = [(allowance + mean * side) / self.deviations() for side in (1, -1)]
        shift = mean * (_SHARE / self.deviations())
        return (
            found if self._is_ambitious else [_least(x, shift * side) for x, side in zip(found, (1, -1), strict=True)]
        )

    def largest_dimension(self, bits: int) -> Root | None:
        assert self.n is not None
        top = self.families[0].top(highest_dimension(self.n, float(self.deviations())), 3)
        if (root := largest_root(self.families[0], self.curve, top, bits, "d")[0]) is not None and root.point == top:
            raise Undecided(f"the power is still reached at d = {float(top):g}, the largest that is searched")
        if root is not None and not self._is_ambitious:
            mean = self.weights_at(root.point, 8)[0].weight[0] * arb(self.statistic.copies(self.n)).sqrt()
            if not abs(mean) * _SHARE > 1.1 * self.deviations():
                raise Undecided("it would lie where the graph is too sparse or dense for the normal approximation")
        return root


def _least(x: Jet, y: Jet) -> Jet:
    if not x[0].is_finite():
        return jet(y[0].union(ZERO), UNKNOWN) if y[0] < 1 else x
    return x if x[0] < y[0] else y if y[0] < x[0] else jet(x[0].min(y[0]), x[1].union(y[1]))


def _vertices(statistic: SubgraphCount, low: sp.Rational, high: sp.Rational) -> tuple[Jet, Jet]:
    """n, and the root of the number of copies."""
    ends, v = [ball(x, {}) for x in (low, high)], statistic.graph.order
    share = arb(statistic.copies(v)) / math.factorial(v)
    root = arb.union(*[math.prod((x - i for i in range(v)), start=share).sqrt() for x in ends])
    n, rate = arb.union(*ends), arb.union(*[sum((x / (x - i) for i in range(1, v)), arb(1)) / 2 for x in ends])
    return jet(n, n), jet(root, root * rate)


def solve_for_n(space: LatentSpace, kernel: Kernel, d: sp.Expr, goal: Goal) -> Answer:
    kernel = space.settle(kernel)[0].at(D, d)
    if N not in kernel.symbols:
        space.spectrum(kernel, d).density()  # refuses what is no kernel
    family = space.family(kernel, N, d)
    search = Search(PowerRatio(space, family, goal).curve, 112, is_whole=True)
    try:
        with work.allowance(limits.SEARCH_WORK):
            root = search.first_root(sp.Integer(goal.statistic.graph.order), sp.Integer(10**limits.N_EXPONENT))
    except Undecided as reason:
        return Answer(None, str(reason))
    if root is None:
        return Answer(None, "no n up to 10^30 gives this power")
    if root.x.is_exact():
        return Answer(root.point)
    least, sure = (sp.ceiling(x) for x in ends(root.x))
    return Answer(None, f"too few digits of the spectrum could be reached to settle it; it is from {least} to {sure}")


def solve_for_d(
    space: LatentSpace, kernel: Kernel, n: int, goal: Goal, digits: int
) -> tuple[Answer, OperatingPoint | None]:
    family = space.family(space.settle(kernel)[0])
    ratio = PowerRatio(space, family, goal, n)
    try:
        root = ratio.largest_dimension(bits_for(digits) if family.is_whole else bracket_bits(digits))
    except Undecided as reason:
        return Answer(None, str(reason)), None
    if root is None:
        return Answer(None, f"no d >= {family.least} gives this power: raise n"), None
    if root.is_edge or family.is_whole:
        point = OperatingPoint(space, kernel, n, [root.point], goal.statistic, digits, family.hint)
        return shown_root(root, family, digits), None if family.is_whole and not root.x.is_exact() else point
    point = OperatingPoint(
        space, kernel, n, [max(end, family.least) for end in ends(root.x)], goal.statistic, digits, family.hint
    )
    solution = point.settle(lambda weights: ratio.of_weights([weights.as_jets()], root.point) - 1, root.width)
    return solution, None if solution.value is None else point
