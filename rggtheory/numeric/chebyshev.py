"""Eigenvalues from one Chebyshev interpolant: for an analytic kernel with a pole too near for its Taylor series.

If |f| <= M on the Bernstein ellipse rho, the interpolant Q of degree L is within 4 M rho^-L/(rho - 1) of f (Trefethen,
Approximation Theory and Approximation Practice, Theorem 8.2). That bounds every sqrt(N_k) times the error. Q does not
depend on d, and is integrated exactly at any real d: with a = (d - 2)/2,

    E T_(2m+2)(T) = E T_(2m)(T) (m - a)/(m + a + 1).

Sizes are logarithms to base 2.
"""

from __future__ import annotations

import math
from functools import cached_property
from itertools import accumulate
from operator import mul
from typing import NamedTuple

from flint import acb, arb, arb_poly, ctx, fmpq

from ..errors import Exhausted
from ..kernels.balls import COMPLEX, REAL, analytic_bound, magnitude
from ..kernels.evaluation import as_function
from ..kernels.profile import Profile
from .cosines import gegenbauer_sums
from .enclosures import ZERO, error, power_of_two, widened
from .projection import Projection, Request, by_parseval
from .sphere import Sphere

_LOG_RHOS = (2, 1.6, 1.25, 1, 0.8, 0.65, 0.5, 0.4, 0.3, 0.22, 0.16, 0.11)
_NODES_A_BIT = 12  # past this, panels are quicker
_WIDEST_RANGE = 20_000


class _Interpolant(NamedTuple):
    coefficients: list[arb]
    error: float  # of f - Q, on all of [-1, 1]


class Chebyshev:
    """The interpolant is kept, as a search asks for many dimensions."""

    def __init__(self, profile: Profile) -> None:
        self.profile, self.formula = profile, profile.centred[1][profile.folds[0].left]
        self._known = _Interpolant([], math.inf)

    def project(self, request: Request) -> Projection:
        if len(self.profile.pieces) > 1 or not self._ellipses:
            raise Exhausted
        sphere, spread = request.sphere, self.profile.spread
        tolerance = self._scale(sphere) - request.bits - 2 * request.depth
        degree = self._degree(tolerance, request)
        half_log = math.ceil(sphere.log_multiplicity(request.degree) / 2)
        precision = int(half_log + spread - tolerance) + 2 * (degree + request.degree).bit_length() + 16
        request.afford(request.degree**2 + 200 * degree, precision)
        if self._known.error > tolerance:
            self._known = self._interpolate(degree, tolerance)
        c, bound = self._known
        with ctx.workprec(precision):
            mixed = _mixed_moments(c, max(len(c), request.degree + 1), sphere)
            live = [k for k in range(request.degree + 1) if not self.profile.vanishes(k)]
            values = {
                k: widened(x, power_of_two(bound - sphere.log_multiplicity(k) / 2))
                for k, x in zip(live, gegenbauer_sums(mixed[: request.degree + 1], live, sphere), strict=True)
            }
            square = widened(sum(map(mul, c, mixed)), power_of_two(bound + max(spread, bound) + 2))
            return by_parseval(values, square, request)

    @cached_property
    def _ellipses(self) -> list[tuple[float, float]]:
        """rho and M of the widest few ellipses on which f is proved analytic."""
        function, found = as_function(self.formula, COMPLEX, self.profile.values), []
        with ctx.workprec(64):
            for slope in _LOG_RHOS if self.profile.is_analytic else ():
                rho = arb(2) ** slope
                height = analytic_bound(function, arb(0), (rho + 1 / rho) / 2, (rho - 1 / rho) / 2, 9)
                if abs(height) < _WIDEST_RANGE:
                    found.append((slope, height))
                    if height < self.profile.spread + 16:
                        break
        return found

    def _scale(self, sphere: Sphere) -> float:
        """The size of f where T has its mass. It steers the work alone, and no bound rests on it."""
        function = as_function(self.formula, REAL, self.profile.values)
        points = (x / arb(sphere.approximate).sqrt() for x in (-1.3, -0.6, 0.6, 1.3))
        scale = min(self.profile.spread, max(magnitude(function(t).mid()) for t in points) - 2)
        if not abs(scale) < _WIDEST_RANGE:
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
        bound = max(self._truncation(degree), tolerance - 64)
        with ctx.workprec(int(self.profile.spread - bound) + 2 * degree.bit_length() + 32):
            function = as_function(self.formula, REAL, self.profile.values)
            half = [arb.cos_pi_fmpq(fmpq(j, degree)) for j in range(degree // 2)]
            samples = [function(t) for t in (*half, arb(0), *(-t for t in reversed(half)))]
            c = [x.real / degree for x in acb.dft(samples + samples[-2:0:-1])[: degree + 1]]
            c[0], c[-1] = c[0] / 2, c[-1] / 2
            if not error(sum(c)) <= bound:  # the formula cancels, which panels allow for
                raise Exhausted
        return _Interpolant([x.mid() for x in c], bound + 1)


def _mixed_moments(c: list[arb], count: int, sphere: Sphere) -> list[arb]:
    """E Q(T) T_j(T) for j < count, by 2 T_i T_j = T_(i+j) + T_|i-j| and one product of polynomials."""
    a, last = arb(sphere.exact / 2 - 1), len(c) - 1
    evens = accumulate(((m - a) / (a + (m + 1)) for m in range((last + count) // 2)), mul, initial=arb(0.5))
    moments = [y for x in evens for y in (x, ZERO)]
    product = arb_poly([*c[:0:-1], 2 * c[0], *c[1:]]) * arb_poly([*moments[last:0:-1], *moments])
    return [product[2 * last + j] for j in range(count)]
