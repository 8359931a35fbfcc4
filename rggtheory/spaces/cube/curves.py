"""A criterion on the cube as a curve over whole numbers, with the enclosure that suits each range.

A range is passed by a bound where there is one: for a kernel that is flat or analytic near 0, or that has few points.
For one that only changes scale with the variable, it is passed by an estimate from three values, each raised to the top
of the lattice's zigzag. Elsewhere every whole number is tried.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial, reduce
from itertools import islice
from typing import Any, cast

import sympy as sp
from flint import arb, ctx

from ... import work
from ...arithmetic.balls import UNKNOWN, ZERO, accuracy, error, power_of_two, rational
from ...arithmetic.intervals import ONE, hull
from ...arithmetic.jets import ESTIMATED_WIDTH, Jet, estimated, jet, largest
from ...arithmetic.roots import ROUGH
from ...arithmetic.search import Curve
from ...errors import Exhausted, NotAKernel, TooLarge
from ...formulas.numbers import ball
from ...formulas.symbols import D, T
from ..common.family import FamilyCurve
from ..common.projection import Projection, Request
from ..common.routes import Reading, Route
from ..protocols import SpectralRatio
from ..sampled import SampledCurve
from .basis import KRAWTCHOUK, CubeBasis
from .enclosed import EnclosedReading
from .family import LatticeFamily
from .routes import CubeNumerics, LatticeRoute
from .zigzag import shifted

_FIRST_PLACE, _LAST_PLACE = 5, 200
_WIDEST = 2  # in the logarithm of the variable, of a cell that may be estimated if it is far below 1
_SMOOTH_FROM = 64  # the dimension from which cells may be estimated
_FEW_POINTS = 200  # up to which K is enclosed at each
_MOST_TRIED, _FEW_TRIED = 4000, 200  # dimensions one by one; and at a d where a zigzag is longer than the most
_TIE = 200  # bits to which a ratio must be 1, to count as that


class CubeCurve(FamilyCurve):
    def __init__(self, ratio: SpectralRatio, family: LatticeFamily) -> None:
        super().__init__(ratio, family)
        self.family, self.zigzags, self._crest = family, family.variable == D, cache(self._crest_at)
        self._tried = 0

    def at(self, x: sp.Rational, bits: int) -> arb:
        for how in (partial(self._by_flatness, x, x), partial(self._read, x)) if bits <= ROUGH else ():
            with suppress(Exhausted, TooLarge):
                if (found := largest(self._deepened(x, x, partial(how, 32))[1])) < 1 or found > 1:
                    return found
        found = self.ratio.precisely(x, bits)
        if bits > 64 and found.contains(1) and x.is_Integer:
            with ctx.workprec(bits + _TIE + 64):
                found = self.ratio.precisely(x, bits + _TIE)
                return ONE if found.contains(1) and error(found) < -bits - _TIE // 2 else found
        return found

    def over(self, low: sp.Rational, high: sp.Rational) -> list[Jet]:
        if high - low < 3:
            self._tried += 2
            if self.zigzags and self._tried > (_MOST_TRIED if low < _MOST_TRIED**2 // 4 else _FEW_TRIED):
                raise Exhausted
            return [jet(UNKNOWN, UNKNOWN)]
        bits = 32 * (1 + (high // (high - low)).p.bit_length() // 24)
        if not (self.family.varies or self.zigzags):
            return self._deepened(low, high, partial(self._read, low, bits, slope=ZERO))[1]
        if largest(found := self._bounded(self._by_flatness, low, high, bits)) < 1:
            return found
        is_narrow = 8 * (high - low) < low  # then no estimate is tighter than a bound
        for how in (self._by_formulas, self._by_series, self._by_points):
            ratio = largest(found := self._bounded(how, low, high, bits))
            if ratio < 1 or is_narrow and ratio.is_finite() and (how != self._by_series or ratio.rad() < 1):
                return found
        return [self._estimated(low, high, bits)] if self.may_estimate and self.family.is_scaled(low, high) else found

    def _bounded(
        self, how: Callable[..., EnclosedReading], low: sp.Rational, high: sp.Rational, bits: int
    ) -> list[Jet]:
        with suppress(Exhausted, NotAKernel, TooLarge):
            return self._deepened(low, high, partial(how, low, high, bits))[1]
        return [jet(UNKNOWN, UNKNOWN)]

    def _deepened(
        self, low: sp.Rational, high: sp.Rational, enclose: Callable[[int], EnclosedReading], share: float = 1
    ) -> tuple[EnclosedReading, list[Jet]]:
        """With more degrees while they help, until the ratio's radius is this share of its distance from 1."""
        spread, last = arb.pos_inf(), _FIRST_PLACE
        with ctx.workprec(96 + high.p.bit_length()):
            while True:
                ratio = largest(found := self.ratio.branches([enclosed := enclose(last)], low, high))
                length, gap = len(enclosed.reading.projection.values), abs(ratio.mid() - 1)
                is_sharp = ratio.rad() < share * (gap if share == 1 else gap.min(abs(ratio.mid())))
                has_more = last < length <= min(enclosed.basis.size, _LAST_PLACE)
                if is_sharp or not (has_more and 2 * ratio.rad() < spread):
                    return enclosed, found
                spread, last = ratio.rad(), 2 * length - 3

    def _read(self, x: sp.Rational, bits: int, last: int, slope: arb = UNKNOWN) -> EnclosedReading:
        spectrum = self.family.at(x)
        bits += spectrum.basis.bits // 2  # for degree d, whose error no multiplicity divides
        if accuracy(spectrum.reading(bits, last).standardiser(False)) < 16:
            self.family.reading(x, last)  # with the bits that cancel
        basis, leaders = cast(CubeBasis, spectrum.basis), _leaders(spectrum.route)
        return EnclosedReading(spectrum.reading(bits, last), basis, slope, leaders=leaders)

    def _basis(self, low: sp.Rational, high: sp.Rational) -> CubeBasis:
        return CubeBasis(self.family.d or low, int(self.family.d or high))

    def _by_flatness(self, low: sp.Rational, high: sp.Rational, bits: int, last: int) -> EnclosedReading:
        """No eigenvalue passes twice the root of the chance that K leaves 0 or 1."""
        if not self.family.is_flat:
            raise Exhausted
        route, basis = self.family.route_over(low, high), self._basis(low, high)
        ceiling, (_, edge, right, left) = power_of_two(route.ceiling(basis)), route.profile.folds[0]
        if right == left and left in (0, 1):
            ceiling = ceiling.min(3 * (-basis.size * edge.ball() ** 2 / 4).exp())
        return EnclosedReading(Reading(UNKNOWN, UNKNOWN, Projection([ZERO], ONE)), basis, ceiling=ceiling.upper())

    def _by_formulas(self, low: sp.Rational, high: sp.Rational, bits: int, last: int) -> EnclosedReading:
        """For a polynomial, whose terms may cancel by more than their own balls would show."""
        box, basis, formulas = self.family.box(low, high), self._basis(low, high), self.family.closed_forms
        if not formulas or 2 * len(formulas) > basis.size:
            raise Exhausted
        third, q, p, *values = (box.enclose(x).ball() for x in formulas)
        return EnclosedReading(Reading(p, q, Projection([p, *values], ZERO)), basis, third=third)

    def _by_series(self, low: sp.Rational, high: sp.Rational, bits: int, last: int) -> EnclosedReading:
        route, basis = self.family.route_over(low, high), self._basis(low, high)
        values, rest = route.by_series(Request(basis, bits + basis.bits // 2, last, 2, 1e5), D)
        p, q = (ball(x, route.profile.values) for x in (route.profile.centred[0], 1 - route.profile.centred[0]))
        return EnclosedReading(Reading(p + values[0], q - values[0], Projection(values, rest)), basis)

    def _by_points(self, low: sp.Rational, high: sp.Rational, bits: int, last: int) -> EnclosedReading:
        """In a low dimension, as n varies."""
        family, basis, d = self.family, self._basis(low, high), int(self.family.d or 0)
        if not 0 < d <= _FEW_POINTS or family.known_density is not None:
            raise Exhausted
        box, level, sums = family.box(low, high), family.kernel.formula.xreplace({T: sp.S.Zero}), [ZERO] * (d + 1)
        level = level if box.enclose(level).magnitude() < 2 else sp.S.Zero
        work.spend(200 * d + d * d)
        with ctx.extraprec(2 * d):
            for j in range(d + 1):
                weight = box.enclose(box.formula - level, hull(t := basis.point(j))).ball() * basis.chance(j)
                row = list(islice(KRAWTCHOUK.polynomials(t, basis.d), d // 2 + 1))
                sums = [x + weight * row[i // 2] * (-1) ** (i * j % 2) for i, x in enumerate(sums)]
        p, q = (box.enclose(x).ball() for x in (level, 1 - level))
        return EnclosedReading(Reading(p + sums[0], q - sums[0], Projection(sums, ZERO)), basis)

    def _estimated(self, low: sp.Rational, high: sp.Rational, bits: int) -> Jet:
        width, points = rational(high / low).log(), (low, sp.Integer(math.isqrt(low.p * high.p) + 1), high)
        if not width < _WIDEST or (self.family.d or low) < _SMOOTH_FROM and self.zigzags:
            return jet(UNKNOWN, UNKNOWN)
        with ctx.workprec(bits + 64), suppress(Exhausted):
            if not self._crest(high if self.zigzags else low, bits) < 1:
                return jet(UNKNOWN, UNKNOWN)
            crests = [self._crest(x, bits) for x in points]
            if width < ESTIMATED_WIDTH or all(0 < x < 0.125 for x in crests):
                return jet(estimated(points, crests)[0], UNKNOWN)
        return jet(UNKNOWN, UNKNOWN)

    def _crest_at(self, x: sp.Rational, bits: int) -> arb:
        """A steep or singular place at t = 0 shows for only one parity of d."""
        is_plain = not self.zigzags or self.family.kernel.typical.degree is not None
        crests = [self._shifted(y, bits) for y in ([x] if is_plain else [x, x + 1])]
        return reduce(arb.max, crests).upper()

    def _shifted(self, x: sp.Rational, bits: int) -> arb:
        """The most that the ratio is near x, wherever the lattice lies."""
        spectrum = cast(CubeNumerics, self.family.at(x))
        exact, _ = self._deepened(x, x, partial(self._read, x, bits), 1 / 64)
        centre, *moved = (
            [largest(self.ratio.branches([replace(exact, reading=y)], x, x)).upper() for y in readings]
            for readings in shifted(spectrum, exact.reading, bits)
        )
        return sum(((max(ends) - centre[0]).max(ZERO) for ends in moved), centre[0]).upper()


class CubeFamily(LatticeFamily):
    def curve(self, ratio: SpectralRatio) -> Curve:
        return CubeCurve(ratio, self) if self.kernel.is_plain else SampledCurve(cast(Any, ratio))


def _leaders(route: Route) -> int:
    """With one jump or one kink, the first or the second difference of K has one sign, and bounds all later ones."""
    is_bent = isinstance(route, LatticeRoute) and len(route.profile.jumps) == 1 and route.profile.is_ramp
    return 1 if route.is_step else 2 if is_bent else 0
