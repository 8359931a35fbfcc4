"""Eigenvalues of piecewise polynomials, steps included, from the closed form for a spherical cap."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import sympy as sp
from flint import ctx

from ..exact.gegenbauer import cap_projections, times_polynomial
from ..isolation import mp
from ..kernels.cuts import Cut
from ..kernels.evaluation import Values
from ..kernels.profile import Profile
from ..kernels.symbols import T
from .estimate import ONE, ZERO, Estimate, Exhausted, fixed, floating, from_ball, from_formula, mpf, size, total
from .power_series import taylor_series
from .projection import Projection, Request, by_parseval
from .sphere import Sphere


class Cap(NamedTuple):
    """The cap T > cutoff = tanh(rapidity) >= 0. Its height is w(cutoff) (1 - cutoff^2)/(d - 1)."""

    rapidity: mpf
    cutoff: mpf
    mass: mpf
    height: mpf

    def projections(self, side: int, sphere: Sphere, length: int) -> list[mpf]:
        return cap_projections(self.mass, self.height, self.cutoff, side, sphere.d, length)


def cap_at(u: mpf, sphere: Sphere, peak: mpf) -> Cap:
    """The cap whose cutoff is tanh(u), in which both the cutoff and 1 - cutoff^2 keep their digits."""
    bits = mp.prec
    with mp.extraprec(2 * sphere.bits + 24 + max(0, size(u))):
        d, cutoff, odds = sphere.d, mp.tanh(u), mp.sinh(u) ** 2
        decay = (d - 1) * mp.log1p(odds) / 2
        height = peak * mp.exp(-decay) / (d - 1)
        p, q = sphere.p, sphere.q
        if odds > 3 or decay > 0.7 * bits + 16:
            # By parts: the terms alternate, and the remainder is less than the first one left out.
            series = _hypergeometric(-1 / odds, lambda j: ((2 * j + 1) * q, p + (2 * j + 1) * q), bits + 8)
            return Cap(u, cutoff, height * series / cutoff, height)
    # Near the equator, take the band 0 < T < cutoff from 1/2, with the bits that this cancels.
    with mp.extraprec(2 * sphere.bits + 40 + int(1.5 * decay)):
        d, cutoff = sphere.d, mp.tanh(u)
        series = _hypergeometric(cutoff**2, lambda j: (p + 2 * j * q, (2 * j + 3) * q), mp.prec)
        return Cap(u, cutoff, mp.mpf(0.5) - sphere.peak_density() * cutoff * mp.sech(u) ** (d - 1) * series, height)


def _hypergeometric(x: mpf, ratio: Callable[[int], tuple[int, int]], bits: int) -> mpf:
    """The sum from 1 whose terms grow by x*ratio(j), until they fall below 2^-bits."""
    places = bits + 24 + max(0, -int(size(x)) if x else 0)
    step, term, j = fixed(x, places), 1 << places, 0
    result = term
    while abs(term) >> places - bits - 4:
        top, bottom = ratio(j)
        term = (term * step >> places) * top // bottom
        result, j = result + term, j + 1
        if j > 40 * bits + 1000:
            raise Exhausted
    return floating(result, places)


def cap_of_mass(mass: mpf, sphere: Sphere) -> Cap:
    """Newton's method on log(mass), which is concave in u, so that it converges from above without fail."""
    target = mp.prec
    with mp.workprec(2 * sphere.bits + 64 + target):
        peak = sphere.peak_density()
        u = mp.acosh((2 * mass) ** (-1 / (sphere.d - 1)))
    known = 0
    while True:
        with mp.workprec(min(target + 24, 2 * known + 48) + int(size(mp.log(mass))) + 2):
            cap = cap_at(u, sphere, peak)
            miss = mp.log(cap.mass / mass)
            if known >= target:
                return cap._replace(mass=mass)
            with mp.extraprec(sphere.bits):
                u = abs(u + miss * cap.mass / (cap.height * (sphere.d - 1)))
            known = int(min(max(0, -2 * size(miss) - 8), mp.prec - 16))


def _precision(request: Request, degree: int) -> tuple[int, int]:
    """The working precision, and the bits of it that the recurrences may lose."""
    lost = 2 * (request.degree + degree + 2).bit_length() + 6
    precision = request.bits + lost + math.ceil(request.sphere.log_multiplicity(request.degree) / 2)
    request.afford((request.degree + degree) * (60 * degree + 900) + 2 * precision, precision / 6)
    return precision, lost


class Step(NamedTuple):
    """A constant, plus `height` where side*T passes the cap's cutoff."""

    cap: Cap
    side: int
    height: Estimate


def hard_step(p: sp.Expr, values: Values, sphere: Sphere) -> Step:
    """On the smaller cap: for p over 1/2, hard(p) is 1 less the cap opposite."""
    side = -1 if from_formula(p, values).value > 0.5 else 1
    return Step(
        cap_of_mass(from_formula(p if side > 0 else 1 - p, values).value, sphere), side, ONE if side > 0 else -ONE
    )


class Outline(NamedTuple):
    """A staircase; or, with a slope, a ramp whose derivative is that slope plus these steps in dimension d + 2."""

    steps: list[Step]
    slope: mpf | None = None


def outline(profile: Profile, sphere: Sphere) -> Outline:
    order = profile.degree
    sphere = Sphere(sp.Rational(sphere.p, sphere.q) + 2) if order else sphere
    peak = sphere.peak_density()

    def top(formula: sp.Expr) -> Estimate:
        return from_formula(formula.diff(T) if order else formula, profile.values)

    steps = [
        Step(cap_at(_rapidity(cut, sphere), sphere, peak), side, top(outer - inner))
        for cut, side, inner, outer in profile.jumps
    ]
    return Outline(steps, top(profile.folds[0].left).value if order else None)


def hard_projection(p: sp.Expr, values: Values, request: Request) -> Projection:
    precision, lost = _precision(request, 0)
    with mp.workprec(precision):
        cap, side, _ = hard_step(p, values, request.sphere)
        error = size(cap.mass) + lost - precision
        projections = cap.projections(side, request.sphere, request.degree + 1)
        return by_parseval([Estimate(side * x, error) for x in projections], Estimate(cap.mass, error), request.sphere)


class PiecewisePolynomial:
    def __init__(self, profile: Profile) -> None:
        self.profile = profile

    def project(self, request: Request) -> Projection:
        profile, sphere = self.profile, request.sphere
        precision, lost = _precision(request, 2 * (profile.degree or 0))
        with mp.workprec(precision):
            peak = sphere.peak_density()
            caps = [cap_at(_rapidity(jump.cut, sphere), sphere, peak) for jump in profile.jumps]
            values = self._project(1, caps, sphere, request.degree + 1, lost)
            (mean_square,) = self._project(2, caps, sphere, 1, lost)
            return by_parseval([ZERO if profile.vanishes(k) else x for k, x in enumerate(values)], mean_square, sphere)

    def _project(self, power: int, caps: list[Cap], sphere: Sphere, count: int, lost: int) -> list[Estimate]:
        """Of f^power: the central polynomial on the whole sphere, and each jump on its cap."""
        profile, centred = self.profile, self.profile.centred[1]
        length = power * (profile.degree or 0) + 1
        parts = [(centred[profile.folds[0].left] ** power, [mp.one] + [mp.zero] * (count + length - 2))]
        for jump, cap in zip(profile.jumps, caps, strict=True):
            change = centred[jump.outer] ** power - centred[jump.inner] ** power
            parts.append((change, cap.projections(jump.side, sphere, count + length - 1)))
        rows, accuracy = [], mp.prec - power * int(profile.spread)
        for polynomial, projections in parts:
            if polynomial != 0:
                series = taylor_series(polynomial, profile.values, (1, 1), length, accuracy)
                b = [floating(x, series.ring.bits) for x in series.coefficients]
                error = max(size(mp.fsum(b, absolute=True)) - mp.prec, -accuracy) + size(projections[0]) + lost
                rows.append([Estimate(x, error) for x in times_polynomial(b, projections, sphere.d)[:count]])
        return [total([row[k] for row in rows]) for k in range(count)]


def _rapidity(cut: Cut, sphere: Sphere) -> mpf:
    """atanh |cut|, so accurately that cosh(u)^d is right."""
    wanted = mp.prec + sphere.bits + 24
    for precision in (wanted + 32, 2 * wanted + 256, wanted + 40_000):
        with ctx.workprec(precision):
            u = abs(cut.ball()).atanh()
        if u.is_finite() and (estimate := from_ball(u)).error < -wanted:
            return estimate.value
    raise Exhausted
