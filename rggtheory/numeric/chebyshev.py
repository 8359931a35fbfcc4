"""Eigenvalues from one Chebyshev interpolant: for an analytic kernel with a pole too near for its Taylor series.

If |f| <= M on the Bernstein ellipse rho, the interpolant Q of degree L is within 4 M rho^-L/(rho - 1) of f (Trefethen,
Approximation Theory and Approximation Practice, Theorem 8.2). That bounds every sqrt(N_k) times the error. Q does not
depend on d, and is integrated exactly at any real d: with a = (d - 2)/2,

    E T_(2m+2)(T) = E T_(2m)(T) (m - a)/(m + a + 1),

and P_k is a mean of the T_(k-2m), with weights in proportion to (a)_m (a)_(k-m) / (m! (k-m)!).

Sizes are logarithms to base 2, and integers are in units of 2^-places.
"""

from __future__ import annotations

import math
from functools import cached_property
from operator import mul
from typing import NamedTuple

from flint import acb, arb, ctx, fmpq, fmpz_poly
from gmpy2 import mpz

from ..kernels.balls import COMPLEX, REAL, analytic_bound, magnitude
from ..kernels.evaluation import as_function
from ..kernels.profile import Profile
from .estimate import ZERO, Estimate, Exhausted, floating
from .projection import Projection, Request, by_parseval
from .sphere import Sphere

_LOG_RHOS = (2, 1.6, 1.25, 1, 0.8, 0.65, 0.5, 0.4, 0.3, 0.22, 0.16, 0.11)
_NODES_A_BIT = 12  # past this, panels are quicker
_MOST_PLACES = 20_000


class _Interpolant(NamedTuple):
    coefficients: list[int]
    places: int
    error: float  # of f - Q, on all of [-1, 1]


class Chebyshev:
    """The interpolant is kept, as a search asks for many dimensions."""

    def __init__(self, profile: Profile) -> None:
        self.profile, self.formula = profile, profile.centred[1][profile.folds[0].left]
        self._known = _Interpolant([], 0, math.inf)

    def project(self, request: Request) -> Projection:
        if len(self.profile.pieces) > 1 or not self._ellipses:
            raise Exhausted
        sphere, spread = request.sphere, self.profile.spread
        tolerance = self._scale(sphere) - request.bits - 2 * request.depth
        half_logs = [math.floor(sphere.log_multiplicity(k) / 2) for k in range(request.degree + 1)]
        degree = self._degree(tolerance, request)
        places = int(half_logs[-1] + max(spread, 0) - tolerance) + 3 * (degree + request.degree).bit_length() + 8
        request.afford(2 * request.degree**2 + 200 * degree, places)
        if self._known.error > tolerance:
            self._known = self._interpolate(degree, tolerance)
        places = max(places, self._known.places)
        c = [x << places - self._known.places for x in self._known.coefficients]
        mixed = _mixed_moments(c, max(len(c), request.degree + 1), sphere, places)
        # Each moment and weight is off by at most its index, in units; no coefficient passes twice the size of f.
        rounding = 3 * len(mixed).bit_length() + 4 + max(spread, 0) - places
        error = self._known.error
        values = [
            ZERO
            if self.profile.vanishes(k)
            else Estimate(floating(_against(k, mixed, sphere), places), max(error - half_log, rounding) + 1)
            for k, half_log in enumerate(half_logs)
        ]
        square_error = max(error, rounding) + max(spread, error) + 4
        return by_parseval(values, Estimate(floating(sum(map(mul, c, mixed)), 2 * places), square_error), sphere)

    @cached_property
    def _ellipses(self) -> list[tuple[float, float]]:
        """rho and M of the widest few ellipses on which f is proved analytic."""
        function, found = as_function(self.formula, COMPLEX, self.profile.values), []
        with ctx.workprec(64):
            for slope in _LOG_RHOS if self.profile.is_analytic else ():
                rho = arb(2) ** slope
                height = analytic_bound(function, arb(0), (rho + 1 / rho) / 2, (rho - 1 / rho) / 2, 9)
                if abs(height) < _MOST_PLACES:
                    found.append((slope, height))
                    if height < self.profile.spread + 16:
                        break
        return found

    def _scale(self, sphere: Sphere) -> float:
        """The size of f where T has its mass. It steers the work alone, and no bound rests on it."""
        function = as_function(self.formula, REAL, self.profile.values)
        points = (x / arb(sphere.approximate).sqrt() for x in (-1.3, -0.6, 0.6, 1.3))
        scale = min(self.profile.spread, max(magnitude(function(t).mid()) for t in points) - 2)
        if not abs(scale) < _MOST_PLACES:
            raise Exhausted
        return scale

    def _truncation(self, degree: int) -> float:
        return min(math.ceil(height + 2 - math.log2(2**slope - 1) - degree * slope) for slope, height in self._ellipses)

    def _degree(self, tolerance: float, request: Request) -> int:
        """One of 8, 12, 16, 24, ..., which suit the FFT."""
        degree = 8
        while self._truncation(degree) >= tolerance:
            degree += 1 << degree.bit_length() - 2
            if degree > _NODES_A_BIT * (request.bits + 2 * request.depth):
                raise Exhausted
        return degree

    def _interpolate(self, degree: int, tolerance: float) -> _Interpolant:
        """With all the accuracy that this degree gives, within reason."""
        error = max(self._truncation(degree), tolerance - 64)
        places = max(0, int(2 * degree.bit_length() - error))
        with ctx.workprec(places + int(max(self.profile.spread, 0)) + 32):
            function = as_function(self.formula, REAL, self.profile.values)
            half = [arb.cos_pi_fmpq(fmpq(j, degree)) for j in range(degree // 2)]
            samples = [function(t) for t in (*half, arb(0), *(-t for t in reversed(half)))]
            unit = arb(2) ** places / degree
            balls = [x.real * unit for x in acb.dft(samples + samples[-2:0:-1])[: degree + 1]]
            balls[0], balls[-1] = balls[0] / 2, balls[-1] / 2
            if not max(map(magnitude, (x.rad() for x in balls))) <= 0:  # the formula cancels, which panels allow for
                raise Exhausted
            return _Interpolant([int(x.mid().floor().unique_fmpz()) for x in balls], places, error + 1)


def _mixed_moments(c: list[int], count: int, sphere: Sphere, places: int) -> list[int]:
    """E Q(T) T_j(T) for j < count, by 2 T_i T_j = T_(i+j) + T_|i-j| and one product of polynomials."""
    a, unit, last = sphere.p - 2 * sphere.q, 2 * sphere.q, len(c) - 1
    moments, moment = [], 1 << places
    for m in range((last + count + 1) // 2):
        moments += [moment, 0]
        moment = moment * (m * unit - a) // ((m + 1) * unit + a)
    product = fmpz_poly([*c[:0:-1], 2 * c[0], *c[1:]]) * fmpz_poly([*moments[last:0:-1], *moments])
    return [mpz(int(product[2 * last + j])) >> places + 1 for j in range(count)]


def _against(k: int, mixed: list[int], sphere: Sphere) -> int:
    """E Q(T) P_k(T). The weights are symmetric, so half of them serve."""
    a, unit = sphere.p - 2 * sphere.q, 2 * sphere.q
    weights = [mpz(1) << max(x.bit_length() for x in mixed[k % 2 : k + 1 : 2]) + 4 * k.bit_length() + 8]
    for m in range(k // 2):
        weights.append(weights[m] * ((a + m * unit) * (k - m)) // ((m + 1) * (a + (k - m - 1) * unit)))
    if k % 2 == 0:
        weights[-1] //= 2
    return sum(map(mul, weights, mixed[k::-2])) // sum(weights)
