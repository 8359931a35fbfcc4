"""A criterion on the sphere as a curve for the search, with the enclosure that suits each range."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, cast

import sympy as sp
from flint import arb, ctx

from ....arithmetic.balls import UNKNOWN, accuracy, error, magnitude
from ....arithmetic.jets import ESTIMATED_WIDTH, Jet, estimated, jet, largest
from ....arithmetic.roots import ROUGH
from ....arithmetic.search import Curve, split_point
from ....errors import Exhausted, NotAKernel, TooLarge
from ....formulas.numbers import ball
from ...common.family import FamilyCurve
from ...protocols import SpectralRatio
from ...sampled import SampledCurve
from .enclosed import EnclosedSpectrum
from .family import RangedFamily
from .span import Span

_DEGREES = (3, 5, 7, 11, 15, 23, 31, 47, 63, 95, 127, 191, 255)
_SLOW_FROM = 15  # from this degree on, a tail is slow unless it has fallen 16-fold since half the degree
_SHORTEST = 0.005  # the least to which bounds are pursued before that
_LOW = 16  # a dimension below which the tail may be slow before the head has any digit
_SIMILAR_FROM = 1000  # the dimension from which a function of sqrt(d) t has all but its limiting spectrum
_PRECISION, _FEW_BITS = 96, 32
_NEGLIGIBLE = 2.0**-40


class SphereCurve(FamilyCurve):
    def __init__(self, ratio: SpectralRatio, family: RangedFamily) -> None:
        super().__init__(ratio, family)
        self.family, self.families = family, [x for x in ratio.families if isinstance(x, RangedFamily)]
        self._precise = cache(self._precisely)
        self._last = _DEGREES[0]  # the degree that served at the last point, near which the next is sought
        self._is_outrun = False  # whether bounds have failed on the shortest cell
        self._slow: set[sp.Rational] = set()  # where the later degrees fall only like a low power
        self._points: dict[tuple[sp.Rational, int], Jet] = {}

    def at(self, x: sp.Rational, bits: int) -> arb:
        if bits > ROUGH:
            return self._precisely(x, bits)
        if self.family.is_flat and (bound := largest(self._enclosed(Span.by_density, x, x))) < _NEGLIGIBLE:
            return bound
        return self._point(x, self._degree(x, arb(1)))[0]

    def _precisely(self, x: sp.Rational, bits: int) -> arb:
        """A few degrees often settle a costly ratio."""
        for last in (7, 15) if self.ratio.is_costly and bits <= _FEW_BITS else ():
            if error(found := self._point(x, last)[0]) < max(0, magnitude(found)) - bits:
                return found
        return self.ratio.precisely(x, bits)

    def over(self, low: sp.Rational, high: sp.Rational) -> list[Jet]:
        width, found = ball(high / low, {}).log(), [jet(UNKNOWN, UNKNOWN)]
        is_smooth = self.family.is_tame and self.may_estimate and not width > ESTIMATED_WIDTH
        if is_smooth and self.family.kernel.density is not None:
            return [self._estimated(low, high, width)]  # bounds on a solved parameter are slow, and seldom enough
        with suppress(Exhausted, TooLarge):
            found = self._bounded(low, high, width)
        if not is_smooth or all(x[0] < 1 or x[1] > 0 or x[1] < 0 for x in found):
            return found
        self._is_outrun |= width < _SHORTEST
        return [self._estimated(low, high, width)] if self._is_outrun or low in self._slow else found

    def _bounded(self, low: sp.Rational, high: sp.Rational, width: arb) -> list[Jet]:
        """The cheaper enclosures have no slopes, and serve only if they stay below 1."""
        family, last = self.family, _DEGREES[0]
        is_known = family.varies or family.is_flat or family.known_density is not None
        if is_known and largest(found := self._enclosed(Span.by_density, low, high)) < 1:
            return found
        with suppress(NotAKernel):
            last = self._degree(low, width)
        with suppress(Exhausted, NotAKernel):
            is_worth_it = family.is_similar and low > _SIMILAR_FROM and self._point(low, last)[0] < 1
            if is_worth_it and largest(found := self._enclosed(Span.by_similarity, low, high, last)) < 1:
                return found
        return self._enclosed(Span.by_flow, low, high, last)

    def _estimated(self, low: sp.Rational, high: sp.Rational, width: arb) -> Jet:
        """From three values, where bounds are too wide: for a slow tail, a solved parameter, or degrees that cancel."""
        points, bits = (low, split_point(low, high, False), high), 8 - 4 * (int(magnitude(width)) // 2)
        with suppress(Exhausted), ctx.workprec(bits + 64):
            return estimated(points, [self._precise(x, bits) for x in points])
        return jet(UNKNOWN, UNKNOWN)

    def _enclosed(
        self, how: Callable[..., EnclosedSpectrum], low: sp.Rational, high: sp.Rational, *last: int
    ) -> list[Jet]:
        with ctx.workprec(_PRECISION):
            return self.ratio.branches(
                [how(Span(x, low, high, self.ratio.raw), *last) for x in self.families], low, high
            )

    def _point(self, x: sp.Rational, last: int) -> Jet:
        """The ratio, and the slope of its leading branch as far as that is the sphere's doing."""
        if (x, last) not in self._points:
            branches = self._enclosed(Span.by_flow, x, x, last)
            self._points[x, last] = jet(largest(branches), max(branches, key=lambda y: y[0].upper())[1])
        return self._points[x, last]

    def _degree(self, x: sp.Rational, width: arb) -> int:
        """Past which the degrees matter little for a cell of this width, beside the ratio's distance from 1."""
        spare = 2  # steps up, for the sake of the slope
        for last in _DEGREES[max(0, _DEGREES.index(self._last) - 2) :]:
            found = self._point(x, last)
            gap, doubt = (found[0] - 1).abs_lower(), found[1].rad() * width
            may_be_slow = last >= _SLOW_FROM and self.family.is_tame and (x < _LOW or accuracy(found[0]) > 1)
            if may_be_slow and 16 * found[0].rad() > self._point(x, last // 2)[0].rad():
                self._slow.add(x)
                break
            if 16 * found[0].rad() < gap.max(width.min(arb(1))):
                if width >= 1 or not spare or not 4 * doubt > gap.max(width * found[1].abs_lower()):
                    break
                spare -= 1
        self._last = last
        return last


class SphereFamily(RangedFamily):
    def curve(self, ratio: SpectralRatio) -> Curve:
        return SphereCurve(ratio, self) if self.kernel.is_plain else SampledCurve(cast(Any, ratio))
