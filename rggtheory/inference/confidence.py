"""The dimensions that an observed signed triangle count allows, under a kernel.

They are the d at which the count lies within the normal limits around its mean. If a parameter is solved from the
observed density, the error of that density moves the mean too, and not in proportion. So the kernel is solved again at
the density's own confidence limit, and the two margins are added in square: the method of variance estimates recovery
of Zou and Donner (doi:10.1002/sim.3095).
"""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import sympy as sp
from flint import arb

from .. import limits, work
from ..arithmetic.answers import shown
from ..arithmetic.balls import ZERO
from ..arithmetic.digits import bits_for
from ..arithmetic.jets import Jet, jet, root_of
from ..arithmetic.normal import quantile
from ..arithmetic.search import Root, Search, Undecided
from ..errors import Exhausted, NotAKernel
from ..formulas.numbers import ball
from ..formulas.symbols import hard
from ..kernels.kernel import Kernel
from ..spaces.protocols import Family
from ..spaces.registry import read_space
from .fit import misfit, predicted
from .moments import Weights
from .planning import CountRatio, highest_dimension

_LEAST = sp.Integer(2)
_FAR_TAIL = sp.Rational(1, 300_000)  # 4.5 deviations, as in the other checks
_LOOSE = "the density is too near the end of what this kernel can give to set both limits"
_STRAINED = "no d fits the count at this confidence, so these are the limits within 4.5 deviations"
_ENDLESS = "the count is no evidence of geometry, so it sets no upper limit"
_UNMET = "this kernel's mean is not just the count in any d >= 2"
_MISFITS = {
    "triangles": "the kernel's mean count of signed triangles is too far from the graph's in every d >= 2",
    "density": "the kernel's edge density does not fit the graph's: give it a free parameter",
    "degrees": "the spread of the degrees does not fit the kernel in any d that the triangles allow",
    "four_cycles": "the signed 4-cycles do not fit the kernel in any d that the triangles allow",
}


class Observation(NamedTuple):
    """`count` is the sum over triples of the product of A - density."""

    n: int
    density: sp.Rational
    count: sp.Rational

    @property
    def variance(self) -> arb:
        return ball(self.density * (1 - self.density), {})

    @property
    def deviation(self) -> arb:
        """Of a triple's product under G(n, p)."""
        return self.variance**1.5


class Limits(NamedTuple):
    value: sp.Expr | None = None
    low: sp.Expr | None = None
    high: sp.Expr | None = None
    remark: str | None = None
    failed: str | None = None


def _misfit(failed: str) -> Limits:
    return Limits(remark=f"no dimension is given, as {_MISFITS[failed]}", failed=failed)


def _family(kernel: Kernel) -> Family:
    return read_space().family(read_space().settle(kernel)[0])


class _Fit(CountRatio):
    """It reaches 1 where the mean, with its margin, has come up to the count; or down to it, if the side is -1.

    A second family has its density off by `shift`. All is over the root of C(n, 3).
    """

    raw = True

    def __init__(
        self, families: list[Family], seen: Observation, side: int, tail: sp.Expr | None, shift: sp.Expr
    ) -> None:
        super().__init__(read_space(), families)
        self.seen, self.side, self.tail, self.shift = seen, side, tail, shift

    def movement(self, weights: list[Weights[Jet]]) -> Jet:
        """Of the mean, given the observed density, if the true one is that of the second family."""
        own, other = weights
        given = own.skew * own.weight / self.seen.variance * (3 * ball(self.shift, {}))
        return (other.weight - own.weight - given) * arb(math.comb(self.seen.n, 3)).sqrt()

    def ratios(self, weights: list[Weights[Jet]], low: sp.Rational, high: sp.Rational) -> list[Jet]:
        own, n, root = weights[0], self.seen.n, arb(math.comb(self.seen.n, 3)).sqrt()
        count, critical = ball(self.seen.count, {}) / root, ZERO if self.tail is None else quantile(ball(self.tail, {}))
        excess = (own.weight * root - count) * self.side
        if self.tail is not None:
            square = own.variance_per_copy(n) * critical * critical
            if len(weights) > 1:  # what the density explains of the count is in the movement
                square -= (x := own.skew * own.weight * critical) * x / self.seen.variance * (3 * (n - 2))
                moved = self.movement(weights) * self.side
                moved = moved if moved[0] > 0 else jet(moved[0].max(ZERO), moved[1])
                square += moved * moved
            excess += root_of(square)
        return [1 + excess / (abs(count) - critical * self.seen.deviation).max(self.seen.deviation / 4)]


class Inversion:
    def __init__(self, kernel: Kernel, seen: Observation, is_fitted: bool, level: sp.Expr, digits: int) -> None:
        """`is_fitted` says that the kernel's density was set to the observed one."""
        self.kernel, self.seen, self.is_fitted, self.tail, self.digits = kernel, seen, is_fitted, level / 2, digits
        self.family, self.top = _family(kernel), sp.Integer(highest_dimension(seen.n, 0.25))
        self.side = -1 if seen.count < 0 else 1
        self._others: dict[sp.Rational, Family] = {}

    def limits(self, wedges: float, four_cycles: float) -> Limits:
        """The z of the graph's other counts must fit the model too."""
        try:
            self.family.require_somewhere()
            return self._limits({"density": float(self.seen.density), "degrees": wedges, "four_cycles": four_cycles})
        except (NotAKernel, Undecided, Exhausted) as reason:
            return Limits(remark=str(reason) or "the spectrum could not be computed near the root in reasonable time")

    def signs(self) -> set[int]:
        """Of the mean count, at a spread of dimensions in which it would show. They do not depend on the count."""
        means = []
        for d in (sp.Integer(2 ** math.ceil(j * j / 3)) for j in range(1, 20)):
            if d <= self.top and not self.family.refusal(d):
                with suppress(Exhausted, NotAKernel):
                    means.append(self.family.at(d).trace(3, 2, -2 * self.seen.n.bit_length()))
        visible = [x for x in means if abs(x) * math.sqrt(math.comb(self.seen.n, 3)) > 0.5]
        return {1 if x > 0 else -1 for x in visible or means if x > 0 or x < 0}

    def _limits(self, observed: dict[str, float]) -> Limits:
        centre = [_Fit([self.family], self.seen, side, None, sp.S.Zero) for side in (self.side, -self.side)]
        first = self._root(centre[0], self.top, _LEAST)
        value = first if first is None or first.beyond is None else self._root(centre[1], first.point, _LEAST)
        near = self._valid(sp.Integer(self.seen.n)) if value is None else value.point
        margins = [self._margin(side, near) for side in (self.side, -self.side)]
        fits, remark = [x for x in margins if x is not None], _LOOSE if None in margins else None
        high = Root(arb.pos_inf(), self.top) if margins[0] is None else self._allowed(fits, self.top, _LEAST)
        if high is None:  # no d is allowed, but that may be chance
            fits = [_Fit([self.family], self.seen, side, _FAR_TAIL, sp.S.Zero) for side in (self.side, -self.side)]
            high, remark = self._allowed(fits, self.top, _LEAST), _STRAINED
        if high is None:
            if first is not None:
                raise NotAKernel(f"d would lie where K is no kernel: {first.beyond}")
            return _misfit("triangles")
        low = self._allowed(fits[::-1], _LEAST, (value or high).point) or value or high
        places = [self._valid(low.point), (value or high).point, high.point]
        spectra = [None if d == self.top else self.family.at(d) for d in places if not self.family.refusal(d)]
        p = float(self.family.at(self._valid(self.top)).density(8)) if None in spectra else 0
        if failed := misfit(observed, [predicted(spectrum, self.seen.n, p) for spectrum in spectra]):
            return _misfit(failed)
        is_endless = high.point == self.top
        estimate = self._shown(value) if value is not None else sp.oo if is_endless and first is None else None
        remark = remark or (_ENDLESS if is_endless else _UNMET if value is None else None)
        return Limits(estimate, self._shown(low), self._shown(high), remark)

    def _allowed(self, fits: list[_Fit], start: sp.Rational, end: sp.Rational) -> Root | None:
        """The first d at which each fit reaches 1. Where one of them passes through 1, the other is above it."""
        root = None
        for turn, fit in enumerate(fits * 3):
            root, before = self._root(fit, start, end), root
            if root is None or not root.is_edge:
                return root
            if turn and root.point == start:
                return before
            start = root.point
        return root

    def _margin(self, side: int, near: sp.Rational) -> _Fit | None:
        """With the density at that limit which moves the mean to this side. None if the kernel cannot have it."""
        if not self.is_fitted:
            return _Fit([self.family], self.seen, side, self.tail, sp.S.Zero)
        p = self.seen.density
        error = quantile(ball(self.tail, {})) * (self.seen.variance / math.comb(self.seen.n, 2)).sqrt()
        step = sp.Rational(f"{float(error):.12g}")
        fits = [
            _Fit([self.family, other], self.seen, side, self.tail, shift)
            for shift in (step, -step)
            if (other := self._with_density(p + shift)) is not None and not other.refusal(near)
        ]
        moves = {fit: fit.movement(fit.weights_at(near, 16))[0].mid() * side for fit in fits}
        best = max(fits, key=moves.__getitem__, default=None)
        return best if best is not None and (len(fits) == 2 or moves[best] > 0) else None

    def _root(self, fit: _Fit, start: sp.Rational, end: sp.Rational) -> Root | None:
        with work.allowance(limits.SEARCH_WORK):
            return Search(fit.curve, bits_for(self.digits)).first_root(start, end)

    def _with_density(self, p: sp.Rational) -> Family | None:
        if not 0 < p < 1:
            return None
        if p not in self._others:
            is_hard = self.kernel.density is None
            kernel = replace(self.kernel, formula=hard(p)) if is_hard else replace(self.kernel, density=p)
            self._others[p] = _family(kernel)
        return self._others[p]

    def _valid(self, d: sp.Integer) -> sp.Rational:
        """This dimension; or, if K is no kernel there, the least power of 2 at which it is one."""
        trials = (d, *[sp.Integer(2**j) for j in range(1, self.top.p.bit_length())])
        if (found := next((x for x in trials if not self.family.refusal(x)), None)) is None:
            raise NotAKernel(str(self.family.refusal(d)))
        return found

    def _shown(self, root: Root) -> sp.Expr | None:
        return sp.oo if root.point == self.top else _LEAST if root.point == _LEAST else shown(root.x, self.digits).value
