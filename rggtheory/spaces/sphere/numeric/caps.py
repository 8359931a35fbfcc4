"""Eigenvalues of piecewise polynomials, steps included, from the closed form for a spherical cap."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import sympy as sp
from flint import arb, arb_poly, ctx

from ....arithmetic.balls import ZERO, error, magnitude, power_of_two, widened
from ....arithmetic.precision import HEADROOM, raise_precision
from ....errors import Exhausted
from ....formulas.cuts import Cut
from ....formulas.evaluation import Values
from ....formulas.numbers import tight
from ....formulas.power_series import taylor_series
from ....kernels.profile import Profile
from ...common.basis import Basis
from ...common.projection import Projection, Request, by_parseval
from ..exact.gegenbauer import cap_projections, times_polynomial

LONGEST_BOUNDED = 300  # recurrence


class Cap(NamedTuple):
    """The cap T > cutoff = tanh(rapidity) >= 0. Its height is w(cutoff) (1 - cutoff^2)/(d - 1)."""

    rapidity: arb
    cutoff: arb
    mass: arb
    height: arb

    def projections(self, side: int, sphere: Basis, length: int) -> list[arb]:
        """The recurrence is stable, but balls widen by a bit a step. For a long one, its loss is only allowed for."""
        if length <= LONGEST_BOUNDED:
            return cap_projections(self.mass, self.height, self.cutoff, side, sphere.d, length)
        blur = arb(0, self.mass * power_of_two(_lost_bits(length) - ctx.prec))
        return [x.mid() + blur for x in cap_projections(self.mass, self.height, self.cutoff, side, sphere.d, length)]


def cap_at(u: arb, sphere: Basis) -> Cap:
    """The cap whose cutoff is tanh(u), in which both the cutoff and 1 - cutoff^2 keep their digits."""
    bits = ctx.prec
    with ctx.extraprec(2 * sphere.bits + 24 + int(max(0, magnitude(u)))):
        d, cutoff, odds = sphere.d, u.tanh(), u.sinh() ** 2
        decay = (d - 1) * odds.log1p() / 2
        if odds > 3 or decay > 0.7 * bits + 16:
            # By parts: the terms alternate, and the remainder is less than the first one left out.
            height = sphere.peak_density() * (-decay).exp() / (d - 1)
            series = _hypergeometric(-1 / odds, lambda j: (2 * j + 1) / (d + (2 * j + 1)), bits + 8)
            return Cap(u, cutoff, height * series / cutoff, height)
    # Near the equator, take the band 0 < T < cutoff from 1/2, with the bits that this cancels.
    with ctx.extraprec(2 * sphere.bits + 40 + int(1.5 * float(decay))):
        d, cutoff = sphere.d, u.tanh()
        height = sphere.peak_density() * u.sech() ** (d - 1) / (d - 1)
        series = _hypergeometric(cutoff * cutoff, lambda j: (d + 2 * j) / (2 * j + 3), ctx.prec)
        return Cap(u, cutoff, 0.5 - height * (d - 1) * cutoff * series, height)


def _hypergeometric(x: arb, ratio: Callable[[int], arb], bits: int) -> arb:
    """The sum from 1 whose terms grow by x*ratio(j), until they fall below 2^-bits."""
    term = total = arb(1)
    least = power_of_two(-bits - 8)
    for j in range(40 * bits + 1000):
        term *= x * ratio(j)
        total += term
        # Later terms alternate and fall, or have ratios between this one and x.
        if abs(term) < least and (x < 0 or x.max(x * ratio(j)) < 0.99):
            return widened(total, power_of_two(-bits))
    raise Exhausted


def cap_of_mass(mass: arb, sphere: Basis) -> Cap:
    """Newton's method on log(mass), which is concave in u, so that it converges from above without fail."""
    target, known, asked = ctx.prec, 0, mass
    with ctx.workprec(2 * sphere.bits + 64 + target):
        mass = mass.mid()
        u = ((2 * mass) ** (-1 / (sphere.d - 1))).mid().acosh().mid()
    while True:
        with ctx.workprec(min(target + 24, 2 * known + 48) + int(magnitude(mass.log())) + 2):
            cap = cap_at(u, sphere)
            miss = (cap.mass / mass).log().mid()
            if known >= target:
                shift = 2 * abs(cap.mass - asked) / (cap.height * (sphere.d - 1))
                return _moved(cap, shift, sphere)._replace(mass=asked)
            with ctx.extraprec(sphere.bits):
                u = abs(u + miss * cap.mass / (cap.height * (sphere.d - 1))).mid()
            known = int(min(max(0, -2 * magnitude(miss) - 8), ctx.prec - 16))


def _moved(cap: Cap, shift: arb, sphere: Basis) -> Cap:
    """It holds each cap whose rapidity is this near. The log of the height has the slope (1 - d) tanh u."""
    change, (u, cutoff, mass, height) = arb(0, shift.abs_upper()), cap
    growth = (sphere.d * (abs(cutoff) + shift) * change).expm1()
    with ctx.extraprec(sphere.bits + 64):
        height += height * growth
        return Cap(u, cutoff + change, mass + height * sphere.d * change, height)


def cap_beyond(cut: Cut, sphere: Basis) -> Cap:
    """Its rapidity is so accurate that cosh(u)^d is right."""
    wanted = ctx.prec + sphere.bits + 24
    u = raise_precision(lambda _: abs(cut.ball()).atanh(), lambda u: error(u) + wanted, wanted + 32, wanted + HEADROOM)
    if error(u) > -wanted:
        raise Exhausted
    return _moved(cap_at(u.mid(), sphere), u.rad(), sphere)


class Step(NamedTuple):
    """A constant, plus `height` where side*T passes the cap's cutoff."""

    cap: Cap
    side: int
    height: arb


def hard_step(p: sp.Expr, values: Values, sphere: Basis) -> Step:
    """On the smaller cap: for p over 1/2, hard(p) is 1 less the cap opposite."""
    side = -1 if tight(p, values).mid() > 0.5 else 1
    return Step(cap_of_mass(tight(p if side > 0 else 1 - p, values), sphere), side, arb(side))


def hard_projection(p: sp.Expr, values: Values, request: Request) -> Projection:
    with ctx.workprec(_precision(request, 0, 1)):
        cap, side, _ = hard_step(p, values, request.basis)
        found = cap.projections(side, request.basis, request.degree + 1)
        return by_parseval({k: side * x for k, x in enumerate(found)}, found[0], request)


class PiecewisePolynomial:
    """The central polynomial on the whole sphere, and each jump on its cap."""

    def __init__(self, profile: Profile) -> None:
        self.profile, self.degree = profile, profile.degree or 0

    def project(self, request: Request) -> Projection:
        profile, sphere, count = self.profile, request.basis, request.degree + 1
        length = max(count + self.degree, 2 * self.degree + 1)
        with ctx.workprec(_precision(request, 2 * self.degree, len(profile.jumps))):
            parts = [(self._polynomial(profile.folds[0].left), arb_poly(), [arb(1)] + [ZERO] * (length - 1))]
            for cut, side, inner, outer in profile.jumps:
                on_cap = cap_beyond(cut, sphere).projections(side, sphere, length)
                parts.append((self._polynomial(outer), self._polynomial(inner), on_cap))
            rows = [_times(outer - inner, projections, count, sphere) for outer, inner, projections in parts]
            squares = [_times(outer**2 - inner**2, projections, 1, sphere)[0] for outer, inner, projections in parts]
            values = {k: sum((row[k] for row in rows), ZERO) for k in profile.live_degrees(request.degree)}
            return by_parseval(values, sum(squares, ZERO), request)

    def _polynomial(self, formula: sp.Expr) -> arb_poly:
        return arb_poly(taylor_series(self.profile.centred[1][formula], self.profile.values, self.degree + 1))


def _times(polynomial: arb_poly, projections: list[arb], count: int, sphere: Basis) -> list[arb]:
    b = polynomial.coeffs() or [ZERO]
    return times_polynomial(b, projections[: count + len(b) - 1], sphere.d)


def _lost_bits(length: int) -> int:
    return 2 * (length + 1).bit_length() + 6 + (4 * length // 3 if length <= LONGEST_BOUNDED else 0)


def _precision(request: Request, degree: int, caps: int) -> int:
    half_log = math.ceil(request.basis.log_multiplicity(request.degree) / 2)
    precision = request.bits + _lost_bits(request.degree + degree + 1) + half_log + degree
    request.afford(caps * ((request.degree + degree) * (10 * degree + 150) + 2 * precision), precision / 3)
    return precision
