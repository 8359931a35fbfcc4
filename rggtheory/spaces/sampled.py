"""A ratio of which only values can be had, such as one that holds the weight of a dense graph.

A range is judged from three values, and only where the variable does no more than change the kernel's scale. So the
claim that no root lies beyond the one that is found is an estimate.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Protocol

import sympy as sp
from flint import arb, ctx

from ..arithmetic.balls import UNKNOWN, ZERO, magnitude, rational
from ..arithmetic.jets import ESTIMATED_WIDTH, Jet, estimated, jet
from ..arithmetic.search import Curve, Undecided, split_point
from ..errors import Exhausted, NotAKernel
from ..formulas.symbols import D
from .protocols import Family

_WIDEST = 4  # in the logarithm of the variable, of a range that may be judged if the ratio is far below 1 on it
_LEAST_SMOOTH = 64  # the whole dimension below which a lattice is too coarse to judge from three values
_UNSCALED = "the kernel changes with {} by more than its scale, so that no range could be ruled out for this statistic"


class SampledRatio(Protocol):
    """`edges` says how many eigenvalues its statistic multiplies."""

    families: Sequence[Family]
    edges: int

    def precisely(self, x: sp.Rational, bits: int) -> arb: ...


class SampledCurve(Curve):
    is_sampled = True

    def __init__(self, ratio: SampledRatio) -> None:
        self.ratio, self.family, self._values = ratio, ratio.families[0], dict[sp.Rational, tuple[int, arb]]()
        self.name, self.zigzags = self.family.variable.name, self.family.zigzag(self.family.least) > 0

    def at(self, x: sp.Rational, bits: int) -> arb:
        if self.family.is_whole and not x.is_Integer:  # on the chord, so that a root can be refined
            low, high = (self.at(sp.floor(x) + j, bits) for j in (0, 1))
            with ctx.workprec(bits + 64):
                return low + (high - low) * rational(x - sp.floor(x))
        if self._values.get(x, (0,))[0] < bits:
            with ctx.workprec(bits + 64):
                self._values[x] = bits, self.ratio.precisely(x, bits)
        return self._values[x][1]

    def over(self, low: sp.Rational, high: sp.Rational) -> list[Jet]:
        family, width = self.family, rational(high / low).log()
        if not family.is_scaled(low, high):
            raise Undecided(_UNSCALED.format(self.name))
        is_whole = family.is_whole or family.variable != D
        points = (low, split_point(low, high, is_whole), high)
        if not width < 2 * _WIDEST or points[1] in (low, high) or self.zigzags and low < _LEAST_SMOOTH:
            return [jet(UNKNOWN, UNKNOWN)]
        bits, is_wide = 8 - 4 * min(0, int(magnitude(width)) // 2), not width < ESTIMATED_WIDTH
        with suppress(Exhausted), ctx.workprec(bits + 64):
            if is_wide and not self.zigzags and self._falls_like_a_power(points, bits):
                return [jet(self.at(low, bits).union(ZERO), UNKNOWN)]
            if not is_wide or width < _WIDEST and all(self.at(x, bits) < 0.125 for x in (low, high, points[1])):
                values = [self.at(x, bits) for x in points]
                found = estimated(points, [x.abs_upper() for x in values] if is_wide else values)
                blur = arb(1, self.ratio.edges * family.zigzag(low) if self.zigzags else 0)
                has_slope = not (is_wide or self.zigzags or is_whole and (family.variable != D or low < _LEAST_SMOOTH))
                return [found if has_slope else jet(found[0] * blur, UNKNOWN)]
        return [jet(UNKNOWN, UNKNOWN)]

    def _falls_like_a_power(self, points: tuple[sp.Rational, ...], bits: int) -> bool:
        """From below 1, and with slopes in the logarithms that agree to a tenth. A bound that does so will serve."""
        if not all(0 < self.at(x, bits).abs_upper() < 0.8 for x in points[::2]):
            return False
        sizes = [(rational(x).log(), self.at(x, bits).abs_upper().log()) for x in points]
        a, b = ((v - u) / (y - x) for (x, u), (y, v) in pairwise(sizes))
        return bool(abs(a - b) < -a / 10)

    def breaks(self, low: sp.Rational, high: sp.Rational, bits: int) -> list[sp.Rational]:
        return self.family.breaks(low, high, bits)

    def refusal(self, x: sp.Rational) -> NotAKernel | None:
        return self.family.refusal(x)

    def is_void(self, low: sp.Rational, high: sp.Rational) -> bool:
        return self.family.is_void(low, high)
