"""Criteria as curves for the search: ratios that reach 1 where a threshold lies."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, reduce
from itertools import pairwise

import sympy as sp
from flint import arb, ctx

from .... import limits, work
from ....arithmetic.balls import UNKNOWN, accuracy, magnitude, widened
from ....arithmetic.intervals import hull
from ....arithmetic.jets import Jet, jet, largest
from ....arithmetic.precision import refine
from ....arithmetic.roots import ROUGH
from ....arithmetic.search import Curve, Root, Search
from ....errors import Exhausted, NotAKernel, TooLarge
from ....formulas.evaluation import Values, longest_number
from ....formulas.numbers import ball
from ....formulas.symbols import D
from ....kernels.boxes import Box
from ...common.family import Family
from .enclosed import EnclosedSpectrum
from .span import Span

_DEGREES = (3, 5, 7, 11, 15, 23, 31, 47, 63, 95, 127, 191, 255)
_SLOW_FROM = 15  # from this degree on, a tail is slow unless it has fallen 16-fold since half the degree
_SHORT = 0.42  # in log d: the widest cell that may be estimated
_SHORTEST = 0.005  # the least to which bounds are pursued before that
_LOW = 16  # a dimension below which the tail may be slow before the head has any digit
_SIMILAR_FROM = 1000  # the dimension from which a function of sqrt(d) t has all but its limiting spectrum
_PRECISION = 96
_NEGLIGIBLE = 2.0**-40


class FormulaCurve(Curve):
    """A ratio that is a smooth formula in d."""

    def __init__(self, formula: sp.Expr, values: Values) -> None:
        self.formula, self.values = formula, values

    def at(self, x: sp.Rational, bits: int) -> arb:
        return refine(lambda: ball(self.formula, {**self.values, D: x}), bits + 8)

    def over(self, low: sp.Rational, high: sp.Rational) -> list[Jet]:
        lost = 3 * (high.p // high.q).bit_length() + 3 * sum(longest_number(x, {}) for x in self.values.values())
        with ctx.workprec(_PRECISION + lost):
            return [Box(self.formula, self.values, {D: hull(ball(low, {}), ball(high, {}))}).jet(self.formula, D)]


class SpectralCurve(Curve):
    """A ratio that depends on the spectra of one family, or of a few. The first says where K is a kernel."""

    raw = False

    def __init__(self, families: Sequence[Family]) -> None:
        self.families, self.family, self.name = families, families[0], families[0].variable.name
        self._precise = cache(self.precisely)
        self._last = _DEGREES[0]  # the degree that served at the last point, near which the next is sought
        self._is_outrun = False  # whether bounds have failed on the shortest cell
        self._slow: set[sp.Rational] = set()  # where the later degrees fall only like a low power
        self._points: dict[tuple[sp.Rational, int], Jet] = {}

    def branches(self, spectra: list[EnclosedSpectrum], low: sp.Rational, high: sp.Rational) -> list[Jet]:
        raise NotImplementedError

    def precisely(self, x: sp.Rational, bits: int) -> arb:
        raise NotImplementedError

    def largest_root(self, top: sp.Rational, bits: int, name: str) -> tuple[Root | None, bool]:
        """For d from 2 to the top; and whether the search met a d at which K is no kernel. A root there is refused."""
        with work.allowance(limits.SEARCH_WORK):
            self.family.require_somewhere()
            root = (search := Search(self, bits)).first_root(top, sp.Integer(2))
        if refusal := search.misplaced if root is None else root.beyond:
            raise NotAKernel(f"{name} would lie where K is no kernel: {refusal}")
        return root, search.met_void

    def refusal(self, x: sp.Rational) -> NotAKernel | None:
        return self.family.refusal(x)

    def is_void(self, low: sp.Rational, high: sp.Rational) -> bool:
        return self.family.is_void(low, high)

    def breaks(self, low: sp.Rational, high: sp.Rational, bits: int) -> list[sp.Rational]:
        return self.family.breaks(low, high, bits)

    def at(self, x: sp.Rational, bits: int) -> arb:
        if bits > ROUGH:
            return self.precisely(x, bits)
        if self.family.is_flat and (bound := largest(self._enclosed(Span.by_density, x, x))) < _NEGLIGIBLE:
            return bound
        return self._point(x, self._degree(x, arb(1)))[0]

    def over(self, low: sp.Rational, high: sp.Rational) -> list[Jet]:
        width, found = ball(high / low, {}).log(), [jet(UNKNOWN, UNKNOWN)]
        with suppress(Exhausted, TooLarge):
            found = self._bounded(low, high, width)
        if not self.family.is_tame or width > _SHORT or all(x[0] < 1 or x[1] > 0 or x[1] < 0 for x in found):
            return found
        self._is_outrun |= width < _SHORTEST
        is_estimated = self._is_outrun or low in self._slow or self.family.kernel.density is not None
        return [self._estimated(low, high, width)] if is_estimated else found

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
        """From three values, where bounds are too wide: for a slow tail, a solved parameter, or degrees that cancel.

        The kernel is tame, so that the ratio is smooth on the scale of d itself, or its logarithm is. The margins are
        over ten times what the second and third derivatives would then need.
        """
        points, bits = (low, (low + high) / 2, high), 8 - 4 * (int(magnitude(width)) // 2)
        with suppress(Exhausted), ctx.workprec(bits + 64):
            values = [self._precise(x, bits) for x in points]
            is_steep = all(x > 0 for x in values) and max(values) > 4 * min(values)
            values = [x.log() for x in values] if is_steep else values
            a, b = ((y - x) / ball(v / u, {}).log() for (u, x), (v, y) in pairwise(zip(points, values, strict=True)))
            value = reduce(arb.union, values)
            margin = 5 * abs(a - b) + width * width * (abs(a) + (1 if is_steep else abs(value)))
            found = jet(widened(value, margin * width / 4), widened(a.union(b), margin))
            return found.exp() if is_steep else found
        return jet(UNKNOWN, UNKNOWN)

    def _enclosed(
        self, how: Callable[..., EnclosedSpectrum], low: sp.Rational, high: sp.Rational, *last: int
    ) -> list[Jet]:
        with ctx.workprec(_PRECISION):
            return self.branches([how(Span(x, low, high, self.raw), *last) for x in self.families], low, high)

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
