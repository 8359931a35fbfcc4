"""A family's spectrum over one range, by the enclosure that suits its kind of kernel."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import sympy as sp
from flint import arb, ctx

from ....arithmetic.balls import UNKNOWN, ZERO, magnitude, power_of_two
from ....arithmetic.intervals import EVERYTHING, Interval
from ....arithmetic.jets import Jet, jet
from ....errors import Exhausted, NotAKernel, TooLarge
from ....formulas.numbers import ball
from ....formulas.polynomials import degree
from ....formulas.symbols import D
from ....kernels.boxes import Box
from ...common.family import BITS, MOST_BITS
from ...common.projection import Request
from ..numeric.routes import FormulaRoute
from .enclosed import EnclosedSpectrum, bare_degree, by_density
from .family import RangedFamily
from .flow import Flow
from .motion import Carried, Motion, coordinates, of_fixed, of_hard, of_polynomial, rescaled, sharpened, without_slopes

_HIGHEST_FOLLOWED = 15  # degree of a polynomial whose coefficients are followed to a high order
_WIDEST_FOLLOWED = 0.7  # in the logarithm of the variable
_BUDGET = 1e5  # microseconds for one reading; a range that needs more is better split
_CHANCES = Interval(ZERO, arb(1))
_FINE = 512  # bits, at which 1 - K is seen down to where no n could show it


class Span:
    """From `low` to `high`. Each method raises `Exhausted` or `NotAKernel` if it can give no enclosure."""

    def __init__(self, family: RangedFamily, low: sp.Rational, high: sp.Rational, raw: bool) -> None:
        self.family, self.low, self.high, self.raw = family, low, high, raw
        self.box, p = family.box(low, high), family.known_density
        self.densities = None if p is None else (self.box.jet(p, family.variable), self.box.jet(1 - p, family.variable))

    def by_density(self) -> EnclosedSpectrum:
        """What is known without reading a spectrum: from p, from symmetry, and from how flat K is at 0."""
        family, ceiling = self.family, arb(1)
        if self.densities is None and family.is_flat:
            with suppress(Exhausted, NotAKernel, TooLarge):
                profile = self.box.profile(self.box.formula) if family.varies else family.kernel.typical
                if not self.box.sweeps(arb(1)):
                    ceiling = power_of_two(FormulaRoute(profile).ceiling(family.basis_at(self.low)))
        return self._by_density(*self.densities or self._values(), ceiling)

    def _values(self) -> tuple[Jet, Jet]:
        """Of K and of 1 - K, among which p and 1 - p lie."""
        with ctx.workprec(_FINE):
            found = self.box.enclose(self.box.formula).clipped(_CHANCES) if self.family.varies else _CHANCES
            return jet(found.ball(), UNKNOWN), jet((1 - found.low).union(1 - found.high), UNKNOWN)

    def by_flow(self, last: int) -> EnclosedSpectrum:
        """From the degrees up to the last, as they are at the lower end."""
        family, flow = self.family, self._flow(last)
        if family.kernel.hard_density is not None:
            assert self.densities is not None
            found, (p, q) = of_hard(*self.densities, flow), self.densities
        elif self.low == self.high or not family.varies:
            reading = family.reading(self.low, last)
            found = of_fixed(reading, flow, family.at(self.low).route.vanishes)
            p, q = self.densities or (jet(reading.p * flow.growth), jet(reading.q * flow.growth))
        else:
            found, p, q = self._moving(flow)
        if (found.p * found.q)[0] > 0:
            return self._scaled(found)
        return self._by_density(jet(p[0].union(ZERO), UNKNOWN), jet(q[0].union(ZERO), UNKNOWN), arb(1))

    def by_similarity(self, last: int) -> EnclosedSpectrum:
        """For one function of sqrt(d) t. It is tight on any range, but has no slopes."""
        box, flow, blur = self.family.box(self.low, self.low), self._flow(last), arb(1) / 256

        def over(there: Box, part: Flow) -> Carried:
            start = Motion(there, D, blur, part, self._request(part.degree, blur)).start
            return rescaled(*start, part, there.enclose(there.formula, EVERYTHING), there.vanishes)

        if self.densities is None:
            reading, values = self.family.reading(self.low, last), box.enclose(box.formula, EVERYTHING)
            found = rescaled(reading, coordinates(reading, flow), flow, values, box.vanishes)
        else:
            p, q = (x[0] for x in self.densities)
            box = self._solved(box, self.low, lambda there: over(there, flow.up_to(0)).p - p)
            found = over(box, flow)._replace(p=p, q=q)
        return self._scaled(without_slopes(found, flow))

    def _moving(self, flow: Flow) -> tuple[EnclosedSpectrum, Jet, Jet]:
        """With upper bounds on p and 1 - p, which serve where the enclosure is too wide to keep them from 0."""
        box, variable, highest = self.box, self.family.variable, degree(self.box.formula)
        width = ball(self.high / self.low, {}).log().upper()
        is_explicit = self.densities is None and not box.open_conditions
        if is_explicit and highest is not None and highest <= _HIGHEST_FOLLOWED and width < _WIDEST_FOLLOWED:
            found = of_polynomial(box, variable, flow.up_to(max(flow.degree, 2 * highest)))
            return found, found.p, found.q
        # More degrees are read than are followed, as a route's bound on the rest may be crude at first.
        request = self._request(flow.degree + int(max(2, -2 * magnitude(width))), width)

        def over(there: Box) -> Motion:
            return Motion(there, variable, width, flow, request)

        if self.densities is None:
            found, (reading, start) = (motion := over(box)).spectrum(), motion.start
            p, q = (jet((x + arb(0, start.a[0].abs_upper())) * flow.growth) for x in reading[:2])
        else:
            (p, q), known = self.densities, self.high if self.family.refusal(self.low) else self.low
            box = self._solved(box, known, lambda there: over(there).kernel.p - p[0])
            (parameter,) = self.family.kernel.parameters
            if not self.family.refusal(self.high) and not box.ranges[parameter].ball().overlaps(
                self.family.solution(self.high)[0]
            ):
                raise Exhausted  # the two ends are on different solutions
            found = replace(over(box).spectrum((parameter, p)), p=p, q=q)
        with suppress(Exhausted, NotAKernel):
            at_low = Flow(flow.low, flow.low, flow.degree, is_still=True)
            found = sharpened(found, of_fixed(self.family.reading(self.low, flow.degree), at_low, box.vanishes), width)
        return found, p, q

    def _solved(self, box: Box, x: sp.Rational, miss: Callable[[Box], arb]) -> Box:
        """With a range for the parameter that the solution at x cannot leave, as the density is missed at its ends."""
        (parameter,), (centre, slope) = self.family.kernel.parameters, self.family.solution(x)

        def excess(value: arb) -> arb:
            return miss(box.with_range(parameter, value, value)) / slope

        first, ends = excess(centre.mid()), []
        for side in (-1, 1):
            reach = (-side * first).upper().max(ZERO) + first.rad() / 8 + 4 * centre.rad()
            trials = ((centre + side * reach * factor).mid() for factor in (1.3, 2.5, 6) if reach.is_finite())
            if (end := next((value for value in trials if side * excess(value) > 0), None)) is None:
                raise Exhausted
            ends.append(end)
        return box.with_range(parameter, *ends)

    def _request(self, last: int, width: arb) -> Request:
        """For a range of this width, with the bits that cancel in p, in 1 - p, or where K hardly varies."""
        lost, sphere = 0.0, self.family.basis_at(self.low)
        with suppress(Exhausted, NotAKernel):
            reading = self.family.reading(self.low, 3)
            a, rest = coordinates(reading, Flow(sphere, sphere, 3, is_still=True))
            smallest = min(magnitude(reading.p * reading.q), max(map(magnitude, [*a, rest])))
            lost = max(0, magnitude(reading.projection.values[0]) - smallest) if smallest > -math.inf else 0
        return Request(sphere, int(BITS - min(0, magnitude(width)) + min(lost, MOST_BITS)), last, 1, _BUDGET)

    def _by_density(self, p: Jet, q: Jet, ceiling: arb) -> EnclosedSpectrum:
        flow = self._flow(bare_degree(min(p[0].upper(), q[0].upper())))
        return by_density(flow, p, q, self._vanishes, ceiling, self.raw)

    def _vanishes(self, k: int) -> bool:
        if self.family.kernel.hard_density is not None:
            return False
        return self.box.vanishes(k) if self.family.varies else self.family.at(self.low).route.vanishes(k)

    def _scaled(self, found: EnclosedSpectrum) -> EnclosedSpectrum:
        return found if self.raw else found.standardised()

    def _flow(self, last: int) -> Flow:
        family = self.family
        return Flow(family.basis_at(self.low), family.basis_at(self.high), last, is_still=family.variable != D)
