"""Enclose the spectrum over a range of d or n, for each kind of kernel that may change along it.

A slope has two parts: the `Flow` of a fixed function, and the spectrum of the kernel's own derivative. Both are read
with balls for the constants that move. Where a jump moves, the derivative also has a point mass.
"""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property, lru_cache, reduce
from itertools import accumulate
from operator import sub
from typing import NamedTuple

import sympy as sp
from flint import arb, arb_poly, arb_series, ctx

from ....arithmetic.balls import UNKNOWN, ZERO, magnitude, tighter
from ....arithmetic.intervals import Interval
from ....arithmetic.jets import Jet, jet
from ....errors import Exhausted
from ....formulas.evaluation import as_function
from ....formulas.power_series import SERIES, series_of
from ....formulas.symbols import T
from ....kernels.boxes import Box, SweptZone, derivative, with_constants
from ...common.basis import Basis
from ...common.projection import Request
from ...common.routes import Reading
from ..exact.gegenbauer import multiplicities, times_polynomial
from ..numeric.caps import Cap, cap_of_mass
from ..numeric.routes import FormulaRoute
from .enclosed import EnclosedSpectrum, later_polynomials, polynomials_over
from .flow import Coordinates, Flow, Vanishes

_ORDER = 12  # of the Taylor series in log d or log n of a polynomial kernel's spectrum


class Carried(NamedTuple):
    """A function over the range: its mean, 1 less that, and its coordinates, in which a[0] is the mean's change."""

    p: arb
    q: arb
    coordinates: Coordinates


class KernelSlope(NamedTuple):
    """What the kernel's own change adds to the slope of each a_k, and at most to that of a later lambda_k."""

    a: list[arb]
    later: arb

    def plus(self, other: KernelSlope, times: arb) -> KernelSlope:
        return KernelSlope(
            [x + y * times for x, y in zip(self.a, other.a, strict=True)], self.later + other.later * abs(times)
        )


def coordinates(reading: Reading, flow: Flow) -> Coordinates:
    """At the lowest d."""
    values, rest = reading.projection
    counts = flow.low.multiplicities(len(values))
    a = [ZERO, *[x * count.sqrt() for x, count in zip(values[1:], counts[1:], strict=False)]]
    rest = sum((x * x for x in a[flow.degree + 1 :]), rest.abs_upper())
    return Coordinates(a[: flow.degree + 1], rest.upper().sqrt())


def carried(reading: Reading, start: Coordinates, flow: Flow, vanishes: Vanishes) -> Carried:
    found = flow.carry(start, vanishes)
    return Carried(reading.p + found.a[0], reading.q - found.a[0], found)


def of_fixed(reading: Reading, flow: Flow, vanishes: Vanishes) -> EnclosedSpectrum:
    found = carried(reading, coordinates(reading, flow), flow, vanishes)
    return _spectrum(found, flow.slopes(found.coordinates, vanishes), ZERO, flow)


def _spectrum(found: Carried, slopes: list[arb], later: arb, flow: Flow) -> EnclosedSpectrum:
    (_, *a), rest = found.coordinates
    p, q, jets = jet(found.p, slopes[0]), jet(found.q, -slopes[0]), [jet(0), *map(jet, a, slopes[1:])]
    return EnclosedSpectrum(flow, p, q, jets, rest * rest, rest * flow.scale(flow.degree + 1), flow.speed(rest) + later)


def _point_mass(t: arb, flow: Flow) -> KernelSlope:
    """The spectrum of a unit mass at t."""
    values = polynomials_over(t, flow.d[0], flow.degree + 1)
    return KernelSlope(
        [x * flow.root(k) for k, x in enumerate(values)], later_polynomials(t, flow.low.d, flow.degree + 1)
    )


class Motion:
    """A formula over a box in which the variable, d or n, runs through a range of this width in its logarithm."""

    def __init__(self, box: Box, variable: sp.Symbol, width: arb, flow: Flow, request: Request) -> None:
        self.box, self.variable, self.width, self.flow, self.request = box, variable, width, flow, request

    @cached_property
    def sweeps(self) -> list[SweptZone]:
        return self.box.sweeps(self.width.min(arb(1)) / (64 * self.flow.high.d.sqrt()))

    @cached_property
    def start(self) -> tuple[Reading, Coordinates]:
        return self._read(self.box.formula)

    @cached_property
    def kernel(self) -> Carried:
        return carried(*self.start, self.flow, self.box.vanishes)

    def _read(self, formula: sp.Expr) -> tuple[Reading, Coordinates]:
        """At the lowest d, for the whole box."""
        reading = FormulaRoute(self.box.profile(formula)).read(self.request)
        (a, rest), sphere = coordinates(reading, self.flow), self.flow.low
        for _, zone in self.sweeps:
            found, nearest = self.box.enclose(formula, zone), zone.ball().abs_lower()
            height = found.high - found.low
            density = sphere.peak_density() * ((sphere.d / 2 - 1) * (-nearest * nearest).log1p()).exp()
            mass = density * (zone.high.asin() - zone.low.asin())
            values = polynomials_over(zone.ball(), sphere.d, len(a))
            sizes = [(mass * abs(x) / self.flow.scale(k)).min(mass.sqrt()) for k, x in enumerate(values)]
            a, rest = [x + arb(0, height * y) for x, y in zip(a, sizes, strict=True)], rest + height * mass.sqrt()
        return reading, Coordinates([ZERO if self.box.vanishes(k) else x for k, x in enumerate(a)], rest.upper())

    def drift(self, symbol: sp.Symbol, factor: sp.Expr) -> KernelSlope:
        """As the symbol grows at the rate `factor`."""
        flow, vanishes = self.flow, self.box.vanishes
        if not self.box.formula.has(symbol):
            return KernelSlope([ZERO] * (flow.degree + 1), ZERO)
        mean, _, (a, rest) = carried(*self._read(derivative(self.box.formula, symbol, factor)), flow, vanishes)
        found = KernelSlope([mean, *a[1:]], rest * flow.scale(flow.degree + 1))
        for sweep in self.sweeps:
            t = sweep.zone.ball()
            peak = flow.low.peak_density().union(flow.high.peak_density())
            density = peak * ((flow.d[0] - 3) / 2 * (-t * t).log1p()).exp()
            found = found.plus(_point_mass(t, flow), self.box.flux(sweep, symbol, factor) * density)
        return found._replace(a=[ZERO if vanishes(k) else x for k, x in enumerate(found.a)])

    def spectrum(self, solved: tuple[sp.Symbol, Jet] | None = None) -> EnclosedSpectrum:
        """With `solved`, that parameter moves so as to keep that density."""
        slopes, variable = (
            KernelSlope(self.flow.slopes(self.kernel.coordinates, self.box.vanishes), ZERO),
            self.variable,
        )
        try:
            slopes = slopes.plus(self.drift(variable, variable), UNKNOWN if self.box.open_conditions else arb(1))
            if solved is not None:
                steering = self.drift(solved[0], sp.S.One)
                slopes = slopes.plus(steering, (solved[1][1] - slopes.a[0]) / steering.a[0])
        except Exhausted:
            slopes = slopes.plus(slopes, UNKNOWN)
        return _spectrum(self.kernel, *slopes, self.flow)


def rescaled(reading: Reading, start: Coordinates, flow: Flow, values: Interval, vanishes: Vanishes) -> Carried:
    """For a function of sqrt(d) t, with these values, whose coordinates hardly move at large d."""
    reach, height = flow.rescaled_reach(), values.high - values.low
    p, q = reading.p + start.a[0], reading.q - start.a[0]
    variance = height * (p - values.low).abs_upper().min((q + (values.high - 1)).abs_upper())
    deviation = (variance.sqrt() + height * reach[0] / 2).min(height / 2).upper()
    a = [x if vanishes(k) else x + arb(0, deviation * reach[k]) for k, x in enumerate(start.a)]
    rest = (deviation * deviation - sum(x.abs_lower() ** 2 for x in a[1:])).abs_upper().sqrt()
    return Carried(reading.p + a[0], reading.q - a[0], Coordinates(a, rest))


def without_slopes(found: Carried, flow: Flow) -> EnclosedSpectrum:
    return _spectrum(found, [UNKNOWN] * (flow.degree + 1), UNKNOWN, flow)


def sharpened(found: EnclosedSpectrum, point: EnclosedSpectrum, width: arb) -> EnclosedSpectrum:
    """By the mean value theorem, from the spectrum at the lower end."""

    def sharp(x: Jet, start: Jet) -> Jet:
        return jet(tighter(x[0], start[0] + (x[1] * width).union(ZERO)), x[1])

    return replace(found, p=sharp(found.p, point.p), q=sharp(found.q, point.q), a=list(map(sharp, found.a, point.a)))


def of_hard(p: Jet, q: Jet, flow: Flow) -> EnclosedSpectrum:
    """The cutoff and E(T; T > cutoff) are monotone in d and in min(p, 1 - p), so their ranges come from corners."""
    if not (rare := p[0].min(q[0])) > 0:
        raise Exhausted
    masses = [rare] if rare.rel_accuracy_bits() > ctx.prec - 24 else [rare.lower(), min(rare.upper(), arb(0.5))]
    caps = [_cap(mass.mid().man_exp(), sphere) for mass in masses for sphere in (flow.low, flow.high)]
    blur = arb(1, 2.0 ** (32 - ctx.prec))  # of Newton's method
    cutoff, height = (reduce(arb.union, [getattr(cap, name) for cap in caps]) * blur for name in ("cutoff", "height"))
    cutoff = cutoff if p[0] < 0.5 else -cutoff if q[0] < 0.5 else cutoff.union(-cutoff)
    a = [height * x * flow.root(k) for k, x in enumerate(polynomials_over(cutoff, flow.d[0] + 2, flow.degree), 1)]
    energies = list(accumulate((x.abs_lower() ** 2 for x in a), sub, initial=(p * q)[0].upper()))
    last = next(
        (k for k, x in enumerate(a) if k > 2 and k * x.rad() ** 2 > energies[k] / 16), len(a)
    )  # too wide to help
    found, flow = Coordinates([ZERO, *a[:last]], energies[last].abs_upper().sqrt()), flow.up_to(last)
    slopes = KernelSlope(flow.slopes(found, lambda _: False), ZERO)
    slopes = slopes.plus(_point_mass(cutoff, flow), p[1] - slopes.a[0])
    return replace(_spectrum(Carried(p[0], q[0], found), *slopes, flow), p=p, q=q)


@lru_cache(maxsize=16)
def _cap(mass: tuple[int, int], sphere: Basis) -> Cap:
    """Neighbouring ranges share their ends."""
    return cap_of_mass(arb(mass), sphere)


def of_polynomial(box: Box, variable: sp.Symbol, flow: Flow) -> EnclosedSpectrum:
    """By Taylor's formula to a high order, which follows terms that cancel at every d, as degrees may in tr kappa^3."""
    low, high = box.ranges[variable]
    centre, reach = (low * high).sqrt(), (high / low).log() / 2
    with series_of(_ORDER) as step, ctx.extraprec(2 * flow.high.bits + int(magnitude(high))):
        try:
            at_centre, over_all = (
                _polynomial_series(box, variable, x * step.exp(), flow) for x in (centre, low.union(high))
            )
        except (ValueError, ZeroDivisionError):  # a divisor may vanish
            raise Exhausted from None
        polynomials = [
            arb_poly([*[x[j] for j in range(_ORDER - 1)], y[_ORDER - 1]])
            for x, y in zip(at_centre, over_all, strict=True)
        ]
        cube, q, p, *a = (jet(x(arb(0, reach)), x.derivative()(arb(0, reach))) for x in polynomials)
    padding = [jet(0)] * (flow.degree - len(a))
    return EnclosedSpectrum(flow, p, q, [jet(0), *a, *padding], ZERO, ZERO, ZERO, cube=cube)


def _polynomial_series(box: Box, variable: sp.Symbol, x: arb_series, flow: Flow) -> list[arb_series]:
    """tr (K - p)^3, 1 - p, p, and then each a_k."""
    b = [as_function(formula, SERIES, box.anchor)(x) + 0 * x for formula in _coefficients(box.formula, variable)]
    d = flow.low.d + 0 * x if flow.is_still else x
    p, *values = times_polynomial(b, [1 + 0 * x, *[0 * x] * (2 * len(b) - 2)], d)
    pairs = list(zip([p, *values], multiplicities(d), strict=False))[1:]
    return [sum((y * y * y * count for y, count in pairs), 0 * x), 1 - p, p, *[y * count.sqrt() for y, count in pairs]]


@lru_cache(maxsize=16)
def _coefficients(formula: sp.Expr, variable: sp.Symbol) -> list[sp.Expr]:
    """Of each power of t, with t then standing for the variable."""
    template, constants = with_constants(formula, frozenset({variable}))
    return [x.xreplace(constants).xreplace({variable: T}) for x in sp.Poly(template, T).all_coeffs()[::-1]]
