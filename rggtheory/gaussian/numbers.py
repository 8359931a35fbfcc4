"""Numbers for a kernel on Gaussian points with unequal variances: from ever more waves, until they agree."""

from __future__ import annotations

import math
from contextlib import suppress
from functools import cache, cached_property
from itertools import pairwise, takewhile
from operator import mul

import sympy as sp
from flint import arb, ctx

from .. import work
from ..arithmetic.balls import EXACT, UNKNOWN, ZERO, accuracy, as_fraction, error, power_of_two, tighter, widened
from ..arithmetic.roots import ROUGH
from ..errors import Exhausted, InputError
from ..formulas.guarded import substitute
from ..formulas.numbers import tight
from ..kernels.kernel import Kernel
from ..spaces.ceiling import weight_ceiling
from ..spaces.gaussian.solving import sketch_of, solution_on_sphere, solve_for_odds, with_unknown
from ..spaces.protocols import Peak, Sketch
from ..subgraphs.multigraph import Multigraph, cycle
from . import waves
from .edges import Edges
from .law import ProductLaw
from .ratios import Ratios
from .samples import KernelOnRule
from .variances import Variances

_BITS = 31  # that the doubles aim at
_SIZES = (4, 5, 6, 7, 8, 10, 12, 15, 18, 22, 27, 33, 40, 48, 58, 70, 85, 102)
_BUDGET = 4e6  # microseconds, for one size
_RARE = 1e-3  # a density that leaves the rule too few digits of its cutoff
_MOST_VERTICES = 7
_MOST_UNSEEN = 0.05  # share of the energy beyond the waves' half period


class UnequalNumbers:
    """The `Balls` of a kernel with a number for every symbol. All errors are estimated."""

    def __init__(self, kernel: Kernel, variances: Variances, work_factor: float) -> None:
        self.given, self.variances, self.notes, self.budget = kernel, variances, variances.notes, _BUDGET * work_factor
        (self.kernel, self._unknown), self.p = with_unknown(kernel), kernel.known_density
        self._waves = cache(lambda size: waves.fitted(self._samples, size))
        self._on_waves, self._sampled = cache(self._weight_on), cache(self._sample)

    @cached_property
    def _law(self) -> ProductLaw:
        with ctx.workprec(60):
            return ProductLaw(self.variances)

    @cached_property
    def _samples(self) -> KernelOnRule:
        return self._at(None if self.p is None else self.parameter(_BITS))

    def _at(self, x: arb | None) -> KernelOnRule:
        return self._sampled(None if x is None else as_fraction(x))

    def _sample(self, x: sp.Rational | None) -> KernelOnRule:
        return KernelOnRule(
            self.kernel, dict(self.kernel.values) | ({} if x is None else {self._unknown: x}), self._law
        )

    @cached_property
    def _blur(self) -> arb:
        """The relative error of an edge that the variances, and a solved parameter, leave."""
        with ctx.workprec(64):
            rare = self._samples.p.min(self._samples.q)
            blur = power_of_two(max(self.variances.uncertainty, -accuracy(self._law.deviation)) + 3)
            blur *= 1 - rare.log() * 2
            return arb(1, blur if self.p is None else blur + 4 * abs(self._miss(self._samples)))

    def density(self, bits: int) -> arb:
        return self.densities(bits)[0]

    def densities(self, bits: int) -> list[arb]:
        with ctx.workprec(bits + 64), suppress(Exhausted):
            if self.p is not None:
                return [tight(x, dict(self.kernel.values)) for x in (self.p, 1 - self.p)]
            return [self._samples.p * self._blur, self._samples.q * self._blur]
        return [UNKNOWN] * 2

    def parameter(self, bits: int) -> arb:
        return self._solved

    @cached_property
    def _solved(self) -> arb:
        with ctx.workprec(96):
            if self.given.hard_density is not None and min(self.densities(ROUGH)) < _RARE:
                return self._edges.cutoff_ball() * self._law.deviation / self._law.transform.deviation
            start = solution_on_sphere(self.given, as_fraction((self._law.deviation**-2).mid()))
            x, slope = solve_for_odds(lambda x: self._miss(self._at(x)), start, 44)
            return widened(x, 4 * (abs(self._miss(self._at(x))) + power_of_two(self.variances.uncertainty + 4)) / slope)

    def _miss(self, samples: KernelOnRule) -> arb:
        p, q = self.densities(64)
        return (samples.p / samples.q * q / p).log()

    @cached_property
    def _edges(self) -> Edges:
        return Edges(Ratios(self.variances, 12), substitute(self.given.hard_density, dict(self.kernel.values)))

    def trace(self, m: int, bits: int, enough: float = EXACT) -> arb:
        if m > 2:
            return self.weight(cycle(m), bits, enough)
        with ctx.workprec(96), suppress(Exhausted):
            energy = self._samples.energy * arb(1, 8 * self._samples.blur) * self._blur**2
            return arb(1) if self.kernel.is_indicator else energy / mul(*self.densities(64))
        return UNKNOWN

    def weight(self, graph: Multigraph, bits: int, enough: float = EXACT) -> arb:
        """Of a connected graph. Far in the tail of a step, or for few variances, a contour integral does better."""
        if graph.size > len(graph.edges):
            raise InputError("with unequal variances the graph may have no multiple edge")
        bits = min(bits, _BITS)
        with ctx.workprec(96):
            found = self._converged(graph, bits, enough) if graph.order <= _MOST_VERTICES else UNKNOWN
            is_short = accuracy(found) < bits - 3 and error(found) > enough
            is_worth = self.budget >= _BUDGET or accuracy(found) < ROUGH
            if is_short and is_worth and self.given.hard_density is not None and graph.order == 3:
                return tighter(found, self._edges.standardised[graph.is_cycle])
            return tighter(found, arb(0, self.ceiling(graph))) if is_short else found

    def _converged(self, graph: Multigraph, bits: int, enough: float) -> arb:
        best, found = UNKNOWN, list[arb]()
        with suppress(Exhausted):
            for size in takewhile(lambda x: waves.cost(graph, x) <= self.budget, _SIZES):
                found += [x for x in [self._on_waves(graph, size)] if x.is_finite()]
                if len(found) > 2:
                    before, change = (abs(x.mid() - y.mid()) for x, y in pairwise(found[-3:]))
                    best = tighter(best, widened(found[-1], 4 * change + before))
                    if accuracy(best) >= bits or error(best) <= enough or (change + before) < found[-1].rad():
                        break
        return best

    def _weight_on(self, graph: Multigraph, size: int) -> arb:
        work.spend(waves.cost(graph, size))
        samples = self._samples
        if not samples.energy > 0:  # all that K does lies beyond the last node
            raise Exhausted
        if samples.share_beyond(math.pi / self._waves(size).frequencies[1]) > _MOST_UNSEEN:
            return UNKNOWN
        scale = samples.unit * self._blur * mul(*self.densities(64)).rsqrt()
        return waves.weight_of(graph, self._waves(size), samples) * scale**graph.size

    def peak(self, bits: int) -> Peak:
        """Only a bound: each direction has an eigenvalue of its own."""
        return Peak(self.trace(2, bits).abs_upper().sqrt().union(ZERO), 1)

    def leading_degree(self, m: int) -> None:
        return None

    def ceiling(self, block: Multigraph) -> arb:
        return weight_ceiling(block, self, ZERO)

    def sketch(self) -> Sketch:
        return sketch_of(self.given, self.parameter)
