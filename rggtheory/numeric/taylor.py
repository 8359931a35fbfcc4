"""Eigenvalues from the Taylor series at 0: the quickest route where it applies, and free of cancellation at large d.

With f = sum of b_j t^j,

    E f(T) P_k(T) = sum over m of b_{k+2m} (k+2m)!/(2^m m!) / (d (d+2) ... (d+2k+2m-2)).

The series is never trusted because its terms look small. If f is analytic with |f| <= M on the disc |z| <= R,
and |f| <= S on [-1, 1], then its Taylor polynomial Q with L terms has |f - Q| <= 4 (S + (L+1) M) |t/R|^L on
all of [-1, 1], inside the disc or not. The root mean square of that bounds every sqrt(N_k) times the error.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from flint import arb, ctx, fmpq
from gmpy2 import mpz

from ..isolation import mp
from ..kernels.balls import COMPLEX, analytic_bound
from ..kernels.evaluation import as_function
from ..kernels.polynomials import rational_polynomial
from ..kernels.profile import Profile
from .estimate import EXACT, ZERO, Estimate, Exhausted, floating, size
from .power_series import Ring, Series, taylor_series
from .projection import Projection, Request

_WIDEST_RANGE = 20_000  # bits; a function larger or smaller than this is left to floating point


def _radius(rung: int) -> tuple[int, int]:
    """The ladder ..., 1, 3/2, 2, 3, 4, ... as fractions."""
    octave, odd = divmod(rung, 2)
    return (2 + odd) << max(octave, 0), 2 << max(-octave, 0)


def _log_radius(rung: int) -> float:
    return rung // 2 + math.log2(1.5) * (rung % 2)


class _Plan(NamedTuple):
    length: int
    rung: int
    truncation: float  # log2 of the root mean square of f - Q
    tolerance: float  # log2 of what that, and the rounding, may be


class Taylor:
    """Discs and series are kept, as a search asks for many dimensions."""

    def __init__(self, profile: Profile) -> None:
        self.profile, self.formula = profile, profile.centred[1][profile.folds[0].left]
        self.polynomial_degree = None if profile.jumps else profile.degree
        self._rational = None if profile.jumps else rational_polynomial(self.formula, profile.values)
        self._bounds: dict[int, float] = {}
        self._series: dict[int, Series] = {}
        self._rung = 2

    def project(self, request: Request) -> Projection:
        if not abs(self.profile.spread) < _WIDEST_RANGE:
            raise Exhausted
        plan = self._plan(request)
        slope, norms = _log_radius(plan.rung), request.sphere.log_norms(plan.length + request.degree + 2)
        weights = [norms[j] - j * slope for j in range(max(plan.length, request.degree + 2))]
        worst = max(weights[request.depth], weights[plan.length - 1])
        accuracy = max(worst - plan.tolerance, request.bits - self.profile.spread)
        series = self._expand(plan, math.ceil(accuracy) + 8, request)
        b, bits = series.coefficients[: plan.length], series.ring.bits
        # The weights are convex in j, so the ends of a range bound them all.
        rounding = (series.error + plan.length).bit_length() - bits
        errors = [max(rounding + max(x, weights[plan.length - 1]), plan.truncation) + 1 for x in weights]
        values = self._sums(b, bits, plan.rung, errors, request)
        later = [b[j].bit_length() - bits + weights[j] for j in range(request.degree + 1, len(b)) if b[j]]
        if self.polynomial_degree is not None and request.degree >= self.polynomial_degree:
            return Projection(values, ZERO)
        rest = max([*later, errors[request.degree + 1]]) + math.log2(len(later) + 1)
        return Projection(values, Estimate(mp.zero, math.ceil(2 * rest)))

    def _sums(self, b: list[int], bits: int, rung: int, errors: list[float], request: Request) -> list[Estimate]:
        """The sum over m, by Horner's rule in integers."""
        sphere, (top, bottom) = request.sphere, _radius(rung)
        up, down, step = sphere.q * bottom**2, 2 * top**2, 2 * sphere.q
        values, factor, lost = [], mp.one, (2 * request.degree + 2).bit_length()
        for k in range(request.degree + 1):
            if self.profile.vanishes(k):
                values.append(ZERO)
            else:
                total, start = 0, sphere.p + step * k
                for m in range((len(b) - 1 - k) // 2, -1, -1):
                    j = k + 2 * m
                    total = b[j] + total * ((j + 1) * (j + 2) * up) // ((m + 1) * down * (start + step * m))
                value = floating(total, bits) * factor
                error = math.ceil(errors[k] - sphere.log_multiplicity(k) / 2)
                values.append(Estimate(value, max(error, size(value) + lost - mp.prec) + 1))
            factor = factor * ((k + 1) * bottom * sphere.q) / (top * (sphere.p + step * k))
        return values

    def _expand(self, plan: _Plan, accuracy: int, request: Request) -> Series:
        request.afford(2 * plan.length * min(plan.length, request.degree + 1), min(accuracy, 1000))
        if self._rational is not None:
            ring, bottom = Ring(plan.length, max(accuracy, 0) + 16), int(self._rational.denom())
            tops = [*self._rational.numer().coeffs(), *[0] * plan.length][: plan.length]
            return Series(ring, [(mpz(int(x)) << ring.bits) // bottom for x in tops], plan.length)
        known = self._series.get(plan.rung)
        if known and known.ring.length >= plan.length and known.ring.bits - known.error.bit_length() >= accuracy:
            return known
        request.afford(plan.length**2 / 2, accuracy)
        # A search will ask again, at lower d and for more digits.
        spare = 24 * (self.polynomial_degree is None and request.bits < 64)
        self._series[plan.rung] = taylor_series(
            self.formula, self.profile.values, _radius(plan.rung), plan.length + spare, accuracy + 3 * spare
        )
        return self._series[plan.rung]

    def _plan(self, request: Request) -> _Plan:
        """The radius that needs the fewest terms."""
        if self.polynomial_degree is not None:
            norms = request.sphere.log_norms(max(request.depth, self.polynomial_degree) + 1)
            scale = self.profile.spread + norms[request.depth]
            if self._rational is not None:  # the largest term that reaches this degree may be a far later one
                terms = enumerate(self._rational.coeffs()[request.depth :], request.depth)
                scale = max((x.p.bit_length() - x.q.bit_length() + norms[j] for j, x in terms if x), default=scale)
            return _Plan(self.polynomial_degree + 1, 0, EXACT, scale - request.bits)
        rung = self._first_rung(request)
        scale = self._scale(rung, request)
        best = self._length(rung, scale - request.bits, request)
        for direction in (1, -1):
            while best.length > request.depth + 36 and self._bound(rung + direction) < math.inf:
                scale = min(scale, self._scale(rung + direction, request))
                best, other = (self._length(x, scale - request.bits, request) for x in (rung, rung + direction))
                if (other.length, other.truncation + 1) >= (best.length, best.truncation):
                    break
                best, rung = other, rung + direction
        if best.truncation > best.tolerance:
            raise Exhausted
        self._rung = rung
        return best

    def _first_rung(self, request: Request) -> int:
        """A disc on which f is analytic and moderate. Smaller ones than sqrt(bits/d) are of no use."""
        least, rung = min(0.5, math.log2(request.bits / request.sphere.approximate) / 2), self._rung
        while self._bound(rung) > self.profile.spread + request.bits:
            rung -= 1 if rung > -2 else 3
            if _log_radius(rung) < least:
                raise Exhausted
        if not abs(self._bound(rung)) < _WIDEST_RANGE:
            raise Exhausted
        return rung

    def _scale(self, rung: int, request: Request) -> float:
        """log2 of Cauchy's estimate of the term of degree `depth`, tempered where a wide box inflates the bound."""
        norm = request.sphere.log_norms(request.depth + 1)[request.depth]
        slope = request.depth * _log_radius(rung)
        return norm + min(self._bound(rung) - slope, self.profile.spread - min(slope, 0))

    def _length(self, rung: int, tolerance: float, request: Request) -> _Plan:
        """The fewest terms that meet the tolerance; failing that, the most, with the least error reached."""
        most = 3 * request.bits // 2 + 60 + 3 * request.depth
        slope, height = _log_radius(rung), max(self.profile.spread, self._bound(rung)) + 2 + math.log2(most + 2)
        length, least = request.depth + 1, math.inf
        norms = request.sphere.log_norms(length + 24)
        while length <= most:
            if length >= len(norms):
                request.sphere.log_norms(2 * length)
            truncation = height + norms[length] - length * slope
            if truncation <= tolerance:
                return _Plan(length, rung, truncation, tolerance)
            if truncation >= least:
                break
            length, least = length + 1 + length // 16, truncation
        return _Plan(most + 1, rung, least, tolerance)

    def _bound(self, rung: int) -> float:
        """log2 of a bound on |f| over the disc; infinite unless f is analytic there and the disc holds no cut."""
        if rung not in self._bounds:
            with ctx.workprec(64):
                radius = arb(fmpq(*_radius(rung)))
                clear = all(abs(piece.high.ball()) > radius for piece in self.profile.pieces[:-1])
                function = as_function(self.formula, COMPLEX, self.profile.values)
                self._bounds[rung] = analytic_bound(function, arb(0), radius, radius, 7) if clear else math.inf
        return self._bounds[rung]
