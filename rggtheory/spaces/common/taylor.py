"""Eigenvalues from the Taylor series at 0: the quickest route where it applies, and free of cancellation at large d.

The series is never trusted because its terms look small. If f is analytic with |f| <= M on the disc |z| <= R,
and |f| <= S on [-1, 1], then its Taylor polynomial Q with L terms has |f - Q| <= 4 (S + (L+1) M) |t/R|^L on
all of [-1, 1], inside the disc or not. The root mean square of that bounds every sqrt(N_k) times the error.
"""

from __future__ import annotations

import math
from functools import cached_property
from itertools import accumulate
from operator import add, mul
from typing import NamedTuple

from flint import arb, ctx, fmpq

from ...arithmetic.algebras import COMPLEX, Function, analytic_bound
from ...arithmetic.balls import EXACT, ZERO, magnitude, power_of_two
from ...errors import Exhausted
from ...formulas.evaluation import as_function
from ...formulas.polynomials import rational_polynomial
from ...formulas.power_series import taylor_series
from ...kernels.profile import Profile
from .projection import Projection, Request

_WIDEST_RANGE = 20_000  # bits; a function larger or smaller than this is left to quadrature
_FEW_TERMS = 72  # a wider disc would cost more to prove than it saves


def _radius(rung: int) -> tuple[int, int]:
    """The ladder ..., 1, 3/2, 2, 3, 4, ... as fractions."""
    octave, odd = divmod(rung, 2)
    return (2 + odd) << max(octave, 0), 2 << max(-octave, 0)


def _log_radius(rung: int) -> float:
    return rung // 2 + math.log2(1.5) * (rung % 2)


def _falls(sizes: list[float]) -> bool:
    first = next((j for j, x in enumerate(sizes) if j and x > EXACT), 0)
    return max(sizes[first + 2 :], default=EXACT) < sizes[first]


class _Plan(NamedTuple):
    length: int
    rung: int
    truncation: float  # log2 of the root mean square of f - Q
    tolerance: float  # log2 of what that, and the rounding, may be


class _Coefficients(NamedTuple):
    precision: int
    sizes: list[float]  # log2 |b_j|
    derivatives: list[arb]  # j! b_j


class Taylor:
    """Discs and series are kept, as a search asks for many dimensions."""

    def __init__(self, profile: Profile) -> None:
        self.profile, self.formula = profile, profile.centred[1][profile.folds[0].left]
        self.polynomial_degree = None if profile.jumps else profile.degree
        self._rational = None if profile.jumps else rational_polynomial(self.formula, profile.values)
        self._bounds: dict[int, float] = {}
        self._series = _Coefficients(0, [], [])
        self._rung = 2

    def project(self, request: Request) -> Projection:
        if not abs(self.profile.spread) < _WIDEST_RANGE:
            raise Exhausted
        plan = self._plan(request)
        basis, length, degree = request.basis, plan.length, request.degree
        norms, slope = basis.log_norms(length + degree + 2), _log_radius(plan.rung)
        # The logs of Cauchy's estimates are convex in j, so the ends of a range bound them all.
        largest = max(norms[j] - j * slope for j in (request.depth, length - 1)) + self._height(plan.rung)
        precision = max(request.bits, math.ceil(largest - plan.tolerance)) + 24
        request.afford(3 * length * min(length, degree + 1) + 100 * degree, precision)
        with ctx.workprec(precision):
            series = self._expand(length, request)
            sizes = list(map(add, series.sizes[:length], norms))  # the root mean square of each term
            if self.profile.is_blurred and self.polynomial_degree is None and not _falls(sizes):
                raise Exhausted  # terms that cancel would add up their widths
            length, truncation = self._trimmed(plan, sizes, request)
            values = self._sums(series, length, truncation, request)
        rest = max([*sizes[degree + 1 : length], truncation]) + math.log2(max(length - degree, 1))
        if self.profile.is_blurred and rest > EXACT:
            rest += math.log2(sum(2.0 ** (x - rest) for x in [*sizes[degree + 1 : length], truncation]))
        # Off centre, the ball tells the caller that it is the truncation's, and will not shrink with the degree.
        half = power_of_two(2 * rest - 1)
        return Projection(values, arb(0, 2 * half) if length > degree + 1 else arb(half, half))

    def _trimmed(self, plan: _Plan, sizes: list[float], request: Request) -> tuple[int, float]:
        """The terms worth summing, now that their sizes are known; and the truncation that this leaves."""
        if plan.truncation == EXACT:
            return plan.length, EXACT
        deepest = [k for k in (request.depth - 1, request.depth) if k >= 0 and not self.profile.vanishes(k)]
        scale = min((max(sizes[k::2]) for k in deepest), default=plan.tolerance + request.bits)
        length, least = plan.length, max(plan.truncation, scale - request.bits) - plan.length.bit_length()
        while length > 1 and sizes[length - 1] < least:
            length -= 1
        return length, max(plan.truncation, max(sizes[length:], default=EXACT) + plan.length.bit_length()) + 1

    def _sums(self, series: _Coefficients, length: int, truncation: float, request: Request) -> list[arb]:
        basis, live = request.basis, self.profile.live_degrees(request.degree)
        sums = dict(zip(map(basis.place, live), basis.of_polynomial(series.derivatives[:length], live), strict=True))
        values = [ZERO] * (basis.place(request.degree) + 1)
        if len(values) > request.degree + 1:  # higher degrees lie between, and hold only the truncation
            sums = {i: ZERO for i in range(len(values)) if basis.degree(i) > request.degree} | sums
        for i, x in sums.items():
            values[i] = x + arb(0, power_of_two(truncation - basis.log_multiplicity(i) / 2))
        return values

    def _expand(self, length: int, request: Request) -> _Coefficients:
        if self._series.precision < ctx.prec or len(self._series.sizes) < length:
            # A search will ask again, at lower d and for more digits.
            spare = 24 * (self.polynomial_degree is None and request.bits < 64)
            with ctx.extraprec(3 * spare):
                b = self._coefficients(length + spare, request)
                factorials = accumulate(range(1, len(b)), mul, initial=arb(1))
                self._series = _Coefficients(ctx.prec, list(map(magnitude, b)), list(map(mul, b, factorials)))
        return self._series

    def _coefficients(self, length: int, request: Request) -> list[arb]:
        if self._rational is not None:
            return [arb(self._rational[j]) for j in range(length)]
        request.afford(length**1.5 * 8, ctx.prec)
        return taylor_series(self.formula, self.profile.values, length)

    def _height(self, rung: int) -> float:
        """log2 of a bound on each |b_j| R^j."""
        if self._rational is not None:
            return max((x.p.bit_length() - x.q.bit_length() + 1 for x in self._rational.coeffs() if x), default=0)
        return self._bound(rung) if self.polynomial_degree is None else self.profile.spread + self.polynomial_degree

    def _plan(self, request: Request) -> _Plan:
        """The radius that needs the fewest terms."""
        if self.polynomial_degree is not None:
            norms = request.basis.log_norms(max(request.depth, self.polynomial_degree) + 1)
            scale = self.profile.spread + norms[request.depth]
            if self._rational is not None:  # the largest term that reaches this degree may be a far later one
                terms = enumerate(self._rational.coeffs()[request.depth :], request.depth)
                scale = max((x.p.bit_length() - x.q.bit_length() + norms[j] for j, x in terms if x), default=scale)
            return _Plan(self.polynomial_degree + 1, 0, EXACT, scale - request.bits)
        # Cauchy's estimate overstates a deep term, and a spare coefficient costs little until it is summed.
        rung, bits = self._first_rung(request), request.bits + min(2 * request.depth, 32)
        scale = self._scale(rung, request)
        best = self._length(rung, scale - bits, request)
        for direction in (3, 1, -1):
            while best.length > request.depth + _FEW_TERMS and self._bound(rung + direction) < math.inf:
                scale = min(scale, self._scale(rung + direction, request))
                best, other = (self._length(x, scale - bits, request) for x in (rung, rung + direction))
                if (other.length, other.truncation + 1) >= (best.length, best.truncation):
                    break
                best, rung = other, rung + direction
        if not best.truncation <= best.tolerance:
            raise Exhausted
        self._rung = rung
        return best

    def _first_rung(self, request: Request) -> int:
        """A disc on which f is analytic and moderate. Smaller ones than sqrt(bits/d) are of no use."""
        lowest, rung = math.ceil(math.log2(min(2, request.bits / request.basis.approximate))), self._rung
        while self._bound(rung) > (moderate := self.profile.spread + request.bits):
            rung -= 2 if rung > -6 else max(2, (rung - lowest) // 2)  # a scaled kernel has its disc far down
            if rung < lowest or self._bound(lowest) > moderate:
                raise Exhausted
        if not abs(self._bound(rung)) < _WIDEST_RANGE:
            raise Exhausted
        return rung

    def _scale(self, rung: int, request: Request) -> float:
        """log2 of Cauchy's estimate of the term of degree `depth`, tempered where a wide box inflates the bound."""
        norm = request.basis.log_norms(request.depth + 1)[request.depth]
        slope = request.depth * _log_radius(rung)
        return norm + min(self._bound(rung) - slope, self.profile.spread - min(slope, 0))

    def _length(self, rung: int, tolerance: float, request: Request) -> _Plan:
        """The fewest terms that meet the tolerance; failing that, the most, with a guess at their error."""
        most = 3 * request.bits // 2 + 60 + 3 * request.depth
        slope, height = _log_radius(rung), max(self.profile.spread, self._bound(rung)) + 2 + math.log2(most + 2)
        length = request.depth + 1
        while True:  # Newton's method, which cannot overshoot, as each term gains less than the one before
            norms = request.basis.log_norms(length + 2)
            truncation, gain = height + norms[length] - length * slope, slope + norms[length] - norms[length + 1]
            if truncation <= tolerance:
                return _Plan(length, rung, truncation, tolerance)
            if not truncation - gain * (most - length) <= tolerance:
                return _Plan(most + 1, rung, truncation - max(gain, 0) * (most - length), tolerance)
            length += math.ceil((truncation - tolerance) / gain)

    def _bound(self, rung: int) -> float:
        """log2 of a bound on |f| over the disc; infinite unless f is analytic there and the disc holds no cut."""
        if rung not in self._bounds:
            with ctx.workprec(64):
                radius = arb(fmpq(*_radius(rung)))
                clear = all(abs(piece.high.ball()) > radius for piece in self.profile.pieces[:-1])
                self._bounds[rung] = analytic_bound(self._off_axis, ZERO, radius, radius, 7) if clear else math.inf
        return self._bounds[rung]

    @cached_property
    def _off_axis(self) -> Function:
        return as_function(self.formula, COMPLEX, self.profile.values)
