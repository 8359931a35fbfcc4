"""Solve for the n or the d at which the test by signed triangles has a given power."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import sympy as sp
from flint import arb

from .. import limits, work
from ..arithmetic.answers import Answer
from ..arithmetic.balls import UNKNOWN, ZERO, ends
from ..arithmetic.digits import bits_for
from ..arithmetic.jets import Jet, jet, largest, root_of
from ..arithmetic.normal import quantile
from ..arithmetic.search import Root, Search, Undecided
from ..formulas.numbers import ball, sign
from ..formulas.symbols import D, N
from ..kernels.kernel import Kernel
from ..spaces.protocols import Enclosure, Family, LatentSpace
from ..spaces.roots import largest_root, shown_root
from .operating_point import OperatingPoint, bracket_bits
from .triangles import Triangles, Weights

_SHARE = 64


def highest_dimension(n: int, deviations: float) -> int:
    """Above it the mean cannot move by a 64th of these deviations, as |tr kappa^3| <= 1/sqrt(d)."""
    return min(math.ceil(math.comb(n, 3) * (_SHARE / deviations) ** 2) + 2, 10**limits.D_EXPONENT)


class TriangleRatio:
    """A `SpectralRatio` that depends on the mean and the variance of the signed triangle count."""

    raw, is_costly = False, True

    def __init__(self, space: LatentSpace, families: Sequence[Family]) -> None:
        self.space, self.families = space, families
        self._triangles: dict[tuple[Family, sp.Rational | None], Triangles] = {}

    def ratios(self, weights: list[Weights[Jet]], low: sp.Rational, high: sp.Rational) -> list[Jet]:
        raise NotImplementedError

    def branches(self, spectra: Sequence[Enclosure], low: sp.Rational, high: sp.Rational) -> list[Jet]:
        return self.ratios(
            [Weights(x.p, x.skew, x.trace(3), x.trace(4), x.diamond(), x.unit) for x in spectra], low, high
        )

    def precisely(self, x: sp.Rational, bits: int) -> arb:
        return self.of_weights(self.weights_at(x, bits + 4), x)

    def weights_at(self, x: sp.Rational, bits: int) -> list[Weights[Jet]]:
        found = [self._at(family, x).balls(bits) for family in self.families]
        return [Weights(*map(jet, y.unstandardised() if self.raw else y)) for y in found]

    def of_weights(self, weights: list[Weights[Jet]], x: sp.Rational) -> arb:
        return largest(self.ratios(weights, x, x))

    def _at(self, family: Family, x: sp.Rational) -> Triangles:
        key = family, x if family.varies or family.d is None else None
        if key not in self._triangles:
            kernel = replace(family.kernel, values=(*family.kernel.values, *[(family.variable, x)] * family.varies))
            spectrum = self.space.spectrum(
                kernel, family.d or x, False, 1, 1, 0.3 if family.d is None else 1, family.hint
            )
            self._triangles[key] = Triangles(spectrum)
        return self._triangles[key]


class PowerRatio(TriangleRatio):
    """It tends to 0 with the geometry. The variable is n unless n is given.

    A count that is all but always 0 may have a variance by which the normal approximation gives any power under 1/2.
    So the mean must move too, by a part of what it would need alone.
    """

    def __init__(
        self, space: LatentSpace, family: Family, level: sp.Expr, target: sp.Expr, n: int | None = None
    ) -> None:
        super().__init__(space, [family])
        self.level, self.target, self.n = level, target, n
        self._is_ambitious = sign(2 * target - 1, {}) != -1  # so that more variance can only harm

    def deviations(self) -> arb:
        """By which the mean must move if the variance does not."""
        return quantile(ball(self.level, {})) + quantile(ball(1 - self.target, {}))

    def ratios(self, weights: list[Weights[Jet]], low: sp.Rational, high: sp.Rational) -> list[Jet]:
        n, root = (jet(self.n), jet(arb(math.comb(self.n, 3)).sqrt())) if self.n else _vertices(low, high)
        spread = root_of(weights[0].variance_per_triple(n))
        if self._is_ambitious and not spread[0].is_finite():
            spread = jet(0, UNKNOWN)
        mean, allowance = weights[0].triangle * root, (1 - spread) * quantile(ball(1 - self.target, {}))
        found = [(allowance + mean * side) / self.deviations() for side in (1, -1)]
        shift = mean * (_SHARE / self.deviations())
        return (
            found if self._is_ambitious else [_least(x, shift * side) for x, side in zip(found, (1, -1), strict=True)]
        )

    def largest_dimension(self, bits: int) -> Root | None:
        assert self.n is not None
        top = self.families[0].top(highest_dimension(self.n, float(self.deviations())), 3)
        if (root := largest_root(self, top, bits, "d")[0]) is not None and root.point == top:
            raise Undecided(f"the power is still reached at d = {float(top):g}, the largest that is searched")
        if root is not None and not self._is_ambitious:
            mean = self.weights_at(root.point, 8)[0].triangle[0] * arb(math.comb(self.n, 3)).sqrt()
            if not abs(mean) * _SHARE > 1.1 * self.deviations():
                raise Undecided("it would lie where the graph is too sparse or dense for the normal approximation")
        return root


def _least(x: Jet, y: Jet) -> Jet:
    if not x[0].is_finite():
        return jet(y[0].union(ZERO), UNKNOWN) if y[0] < 1 else x
    return x if x[0] < y[0] else y if y[0] < x[0] else jet(x[0].min(y[0]), x[1].union(y[1]))


def _vertices(low: sp.Rational, high: sp.Rational) -> tuple[Jet, Jet]:
    """n, and the root of C(n, 3)."""
    ends = [ball(x, {}) for x in (low, high)]
    n, root = (arb.union(*map(f, ends)) for f in (lambda x: x, lambda x: (x * (x - 1) * (x - 2) / 6).sqrt()))
    rate = arb.union(*[(1 + x / (x - 1) + x / (x - 2)) / 2 for x in ends])
    return jet(n, n), jet(root, root * rate)


def solve_for_n(space: LatentSpace, kernel: Kernel, d: sp.Expr, level: sp.Expr, target: sp.Expr) -> Answer:
    kernel = space.settle(kernel)[0].at(D, d)
    if N not in kernel.symbols:
        space.spectrum(kernel, d).density()  # refuses what is no kernel
    family = space.family(kernel, N, d)
    search = Search(family.curve(PowerRatio(space, family, level, target)), 112, is_whole=True)
    try:
        with work.allowance(limits.SEARCH_WORK):
            root = search.first_root(sp.Integer(3), sp.Integer(10**limits.N_EXPONENT))
    except Undecided as reason:
        return Answer(None, str(reason))
    if root is None:
        return Answer(None, "no n up to 10^30 gives this power")
    if root.x.is_exact():
        return Answer(root.point)
    least, sure = (sp.ceiling(x) for x in ends(root.x))
    return Answer(None, f"too few digits of the spectrum could be reached to settle it; it is from {least} to {sure}")


def solve_for_d(
    space: LatentSpace, kernel: Kernel, n: int, level: sp.Expr, target: sp.Expr, digits: int
) -> tuple[Answer, OperatingPoint | None]:
    family = space.family(space.settle(kernel)[0])
    ratio = PowerRatio(space, family, level, target, n)
    try:
        root = ratio.largest_dimension(bits_for(digits) if family.is_whole else bracket_bits(digits))
    except Undecided as reason:
        return Answer(None, str(reason)), None
    if root is None:
        return Answer(None, f"no d >= {family.least} gives this power: raise n"), None
    if root.is_edge or family.is_whole:
        point = OperatingPoint(space, kernel, n, [root.point], digits, family.hint)
        return shown_root(root, family, digits), None if family.is_whole and not root.x.is_exact() else point
    point = OperatingPoint(space, kernel, n, [max(end, family.least) for end in ends(root.x)], digits, family.hint)
    solution = point.settle(lambda weights: ratio.of_weights([Weights(*map(jet, weights))], root.point) - 1, root.width)
    return solution, None if solution.value is None else point
