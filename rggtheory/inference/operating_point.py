"""What the test by a signed count does at one n and d.

A d that is solved for comes as two ends, which a search has brought together to half the digits. Everything is computed
at both, and read off the chord between them, whose error is of the order of its width squared.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, cached_property, reduce

import sympy as sp
from flint import arb, ctx

from .. import limits
from ..arithmetic.answers import Answer, shown
from ..arithmetic.balls import UNKNOWN, accuracy, magnitude, tighter, widened
from ..arithmetic.digits import bits_for
from ..arithmetic.normal import tail
from ..formulas.numbers import ball
from ..formulas.symbols import D
from ..kernels.kernel import Kernel
from ..spaces.protocols import LatentSpace
from ..subgraphs.statistics import STATISTICS, SubgraphCount
from .moments import CountMoments, Weights, margin, work_share

_GUARD = 14  # bits
_ROUGH = 10  # bits, to which the statistics are compared
_BEND = 20  # bits; the most that a second derivative in log d is taken to be, relative to the value


def bracket_bits(digits: int) -> int:
    """To which a search must find d, for the chord to give these digits."""
    return (bits_for(digits) + _GUARD + _BEND) // 2 - 2


def _margin(weights: Weights, n: int, level: sp.Expr) -> arb:
    return margin(weights.mean(n), weights.variance(n), weights.statistic.copies(n), ball(level, {}))


class OperatingPoint:
    def __init__(
        self,
        space: LatentSpace,
        kernel: Kernel,
        n: int,
        ends: list[sp.Expr],
        statistic: SubgraphCount,
        digits: int,
        hint: list | None = None,
    ) -> None:
        """`ends` holds d, or two values that bracket it."""

        @cache
        def moments(count: SubgraphCount) -> list[CountMoments]:
            share = work_share(count) / (1 if count == statistic else 4)
            return [CountMoments(space.spectrum(kernel, end, False, digits, 1, share, hint), count, n) for end in ends]

        self._moments, self.counts, self.bits = moments, moments(statistic), bits_for(digits) + _GUARD
        self.spectrum, self.n, self.digits, self._varies = self.counts[0].spectrum, n, digits, D in kernel.symbols
        self.weights = [x.balls(self.bits) for x in self.counts]
        self._place = self._bend = UNKNOWN  # how far along the chord d lies, and the chord's relative error

    def settle(self, function: Callable[[Weights], arb], scale: float) -> Answer:
        """Put d at the root of a function of order 1, which is smooth on this scale of log d, and return it."""
        with ctx.workprec(self.bits + 64):
            ends = [ball(x.spectrum.d, {}) for x in self.counts]
            self._bend = ((ends[1] / ends[0] - 1) / min(scale, 1)) ** 2 * 2**_BEND
            low, high = (widened(function(x), self._bend) for x in self.weights)
            self._place = low / (low - high) if low * high < 0 else UNKNOWN
            return self._shown(ends)

    def answers(self, level: sp.Expr) -> dict[str, Answer]:
        n = self.n
        functions = {
            "p": lambda x: x.p,
            "mean": lambda x: x.mean(n),
            "variance": lambda x: x.variance(n),
            "power": lambda x: tail(-_margin(x, n, level)),
        }
        with ctx.workprec(self.bits + 64):
            found = {key: self._shown([function(x) for x in self.weights]) for key, function in functions.items()}
        if len(self.counts) == 1 and (exact := self.counts[0].exact) is not None:
            found |= {key: Answer(sp.expand(functions[key](exact))) for key in ("p", "mean", "variance")}
        return found | (
            {}
            if (known := self.spectrum.known_density()) is None or len(self.weights) > 1 and self._varies
            else {"p": Answer(known)}
        )

    @cached_property
    def lower_bound(self) -> tuple[Answer, str]:
        """On the total variation, and the statistic that gives it.

        Laws with these moments are no closer, by Cauchy-Schwarz on each law less their common part.
        """
        with ctx.workprec(self.bits + 64):
            first, *others = STATISTICS
            name, best = first.name, self._separations(first)
            for statistic in others[::-1]:
                if self._may_pass(statistic, best[0]):
                    rival = self._separations(statistic)
                    name = statistic.name if rival[0].mid() > best[0].mid() else name
                    best = [x.max(y) if y.is_finite() else x for x, y in zip(best, rival, strict=True)]
            return self._shown([1 / (1 + 1 / x) if x > 1 else x / (1 + x) for x in best]), name

    def _separations(self, statistic: SubgraphCount) -> list[arb]:
        """A large one needs fewer bits, as the bound is then near 1."""
        counts = self._moments(statistic)
        if counts is self.counts:
            return [x.separation(self.n) for x in self.weights]
        size = magnitude(counts[0].balls(_ROUGH).separation(self.n).abs_lower())
        return [x.balls(int(max(_ROUGH, self.bits - max(0, size)))).separation(self.n) for x in counts]

    def _may_pass(self, statistic: SubgraphCount, separation: arb) -> bool:
        """Whether it may do better. Its mean alone often shows that it cannot."""
        weight = self.spectrum.block_weight(statistic.canonical, _ROUGH)
        if not statistic.copies(self.n) or weight * weight * statistic.copies(self.n) <= separation:
            return False
        return self._moments(statistic)[0].balls(_ROUGH).separation(self.n).upper() > separation.lower()

    @cached_property
    def upper_bounds(self) -> tuple[Answer, Answer]:
        try:
            if "homogeneous" not in self.spectrum.traits:
                return Answer(None, "it is computed only on the sphere and the cube"), Answer(sp.S.One)
            kl = [x.spectrum.divergence(self.n, bits_for(self.digits) + 4) for x in self.counts]
            if any(accuracy(x) > 0 and magnitude(x) > limits.LARGEST_DIVERGENCE for x in kl):
                raise OverflowError
        except OverflowError:
            return Answer(None, "the bound overflows, past 1e300, and so says nothing"), Answer(sp.S.One)
        with ctx.workprec(self.bits + 64):
            tv = self._shown([(x / 2).min(-(-x).expm1()).sqrt() for x in kl])
            if tv.value is None:
                return self._shown(kl), Answer(sp.S.One, "no better bound could be computed")
            if tv.value > 0.99:
                return self._shown(kl), Answer(sp.S.One, "the bound is vacuous at this n and d")
            return self._shown(kl), tv

    def _shown(self, values: list[arb]) -> Answer:
        first, last = values[0], values[-1]
        blur = first * self._bend + (last - first) * (last - first) / first  # the second for a steep power of d
        on_chord = widened(first * (1 - self._place.mid()) + last * self._place.mid(), blur)
        on_chord = widened(on_chord, (last - first) * self._place.rad())
        return shown(tighter(reduce(arb.union, values), on_chord), self.digits)
