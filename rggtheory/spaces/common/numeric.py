"""p, eigenvalues and traces in one dimension. Precision and degree are raised until the errors are small enough.

A value that cannot get there within the budget comes back with the error that it has.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from itertools import accumulate
from typing import NamedTuple

from flint import arb, ctx

from ...arithmetic.balls import (
    EXACT,
    UNKNOWN,
    ZERO,
    accuracy,
    error,
    log_size,
    magnitude,
    power_of_two,
    tighter,
    widened,
)
from ...errors import Exhausted
from ...formulas.evaluation import Values
from ...kernels.kernel import Kernel
from ..sphere.numeric.extrapolation import extrapolate, may_extrapolate
from ..sphere.numeric.geometry import Geometry
from ..sphere.numeric.sphere import Sphere
from .calibration import CalibratedRoute
from .projection import Projection, Request, trace_terms
from .routes import FormulaRoute, HardRoute, Reading, Route

Parts = Callable[[Reading], tuple[arb, float]]  # a value, and log2 of what later degrees may add to it
_GUARD = 16
_MOST_EXTRA_BITS = 40_000


def route_for(kernel: Kernel, values: Values, hint: list | None = None) -> Route:
    if kernel.hard_density is not None:
        return HardRoute(kernel.hard_density, {**dict(kernel.values), **values})
    if kernel.density is not None:
        return CalibratedRoute(kernel, values, [] if hint is None else hint)
    return FormulaRoute(kernel.profile(values) if values or kernel.symbols else kernel.typical)


class Peak(NamedTuple):
    """The largest eigenvalue in absolute value, and its degree."""

    value: arb
    degree: int


class NumericSpectrum:
    """`raw` leaves the kernel unstandardised. `work_factor` scales the budget, which is 1 for a few seconds' work."""

    def __init__(self, route: Route, sphere: Sphere, raw: bool = False, work_factor: float = 1) -> None:
        self.route, self.sphere, self.raw, self.work_factor = route, sphere, raw, work_factor
        self._request = Request(sphere, 0, -1, 0, 0)
        self._reading: Reading | None = None
        self.geometry = Geometry(route, sphere, raw)

    def request(self, bits: int, degree: int = 0, depth: int = 0) -> Request:
        """A first request for `bits` right bits. Its budget grows with what the user asked for."""
        request = Request(self.sphere, bits + _GUARD, degree, depth, 0)
        return request._replace(budget=self.work_factor * 3e6 * request.allowance)

    def reading(self, bits: int, degree: int) -> Reading:
        """Of at least these degrees."""
        return self._read(self.request(bits, degree, min(degree, 1)))

    def density(self, bits: int) -> arb:
        return self._pursue(lambda reading: [reading.p], self.request(bits), bits)[0]

    def densities(self, bits: int) -> list[arb]:
        """p and 1 - p."""
        return self._pursue(lambda reading: [reading.p, reading.q], self.request(bits), bits, 2)

    def cancelled_bits(self, factors: int) -> int:
        """What a product of so many kappas may lose where K hardly varies, or p or 1 - p is a small difference."""
        fresh = NumericSpectrum(self.route, self.sphere, False, self.work_factor)
        p, q = fresh.densities(1)
        if (reached := min(accuracy(p), accuracy(q))) <= 0:
            return 0
        lost = max(0, fresh._request.bits - reached)
        return int(lost - factors * min(0, magnitude(p * q * fresh.trace(2, 1))) / 2)

    def eigenvalues(self, degrees: list[int], bits: int) -> list[arb]:
        def standardised(reading: Reading) -> list[arb]:
            factor, values = reading.standardiser(self.raw), self._values(reading)
            return [values[k] * factor for k in degrees]

        return self._pursue(standardised, self.request(bits, max(degrees), max(degrees)), bits, len(degrees))

    def trace(self, m: int, bits: int, enough: float = EXACT, degree: int = 3) -> arb:
        """tr kappa^m, to `bits` right bits or an error under 2^enough."""
        request = self.request(bits + max(4, m.bit_length()), degree, 1)

        def series(budget: float) -> arb:
            return self._extend(lambda x: self._sum(x, m, bits, enough), request._replace(budget=budget), bits, enough)

        if m not in (3, 4):
            return series(request.budget)
        return self.geometry.or_series(series, lambda: self.geometry.trace(m, request), request, bits, enough)

    def _sum(self, reading: Reading, m: int, bits: int, enough: float) -> tuple[arb, float]:
        """The degrees after K leave out at most rest^(m/2) / N_{K+1}^(m/2 - 1), since each N_k lambda_k^2 <= rest."""
        values, rest, factor = self._values(reading), reading.projection.rest, reading.standardiser(self.raw) ** m
        sums = list(accumulate(trace_terms(values, m, self.sphere)))
        head, scale = sums[-1], magnitude(factor)
        if m == 2 and rest > 0:
            return (head + rest) * factor, EXACT
        tail = self._tail(reading, m, m - 2)
        is_short = tail > max(magnitude(head) - bits - 2, enough - scale - 1)
        if is_short and may_extrapolate(self.degree, self.sphere) and self._falls_slowly():
            with suppress(Exhausted):
                projection, roughness = Projection(values, rest), self.route.roughness()
                limit, doubt = extrapolate(sums, [m], projection, roughness, self._request, bits)
                head, tail = (limit, doubt) if doubt < tail else (head, tail)
        return head * factor, tail + scale

    def peak(self, bits: int, enough: float = EXACT, degree: int = 3) -> Peak:
        found = [0]

        def parts(reading: Reading) -> tuple[arb, float]:
            sizes = [abs(x) for x in self._values(reading)[1 : 2 if self.route.is_step else None]]
            found[0] = 1 + max(range(len(sizes)), key=lambda k: sizes[k].mid())
            largest, tail, factor = reduce(arb.max, sizes), self._tail(reading, 1, 1), reading.standardiser(self.raw)
            is_sure = self.route.is_step or largest > power_of_two(tail)
            return largest * factor, EXACT if is_sure else tail + magnitude(factor)

        return Peak(self._extend(parts, self.request(bits, degree, 1), bits, enough), found[0])

    def shares(self, m: int) -> list[float]:
        """log2 of N_k |lambda_k|^m for each degree of kappa in the latest reading, to guide a search."""
        assert self._reading is not None
        scale = -m / 2 * (log_size(self._reading.p) + log_size(self._reading.q))
        logs = [m * log_size(x) + scale if accuracy(x) > 1 else EXACT for x in self._values(self._reading)]
        return [self.sphere.log_multiplicity(k) + x for k, x in enumerate(logs)]

    def is_clear(self, k: int, degree: int, bits: int) -> bool:
        """Whether a first reading up to this degree tells lambda_k from zero."""
        with suppress(Exhausted):
            return accuracy(self._read(self.request(bits + 4, degree, degree)).projection.values[k]) > 0
        return True

    @property
    def degree(self) -> int:
        return self._request.degree

    def _values(self, reading: Reading) -> list[arb]:
        return [reading.p if self.raw else ZERO, *reading.projection.values[1:]]

    def _tail(self, reading: Reading, m: int, spread: int) -> float:
        """log2 of rest^(m/2) / N^(spread/2), with the multiplicity N of the next degree that can count."""
        rest, k = magnitude(reading.projection.rest), len(reading.projection.values)
        if rest == EXACT:
            return rest
        return -(-rest * m // 2) - math.floor(spread * self.sphere.log_multiplicity(k + self.route.vanishes(k)) / 2)

    def _read(self, request: Request) -> Reading:
        last = self._request
        if (
            self._reading is None
            or request.bits > last.bits
            or request.degree > last.degree
            or request.depth > last.depth
        ):
            with ctx.workprec(request.bits + 16):
                self._reading, self._request = self.route.read(request), request
        return self._reading

    def _pursue(
        self, quantities: Callable[[Reading], list[arb]], request: Request, bits: int, count: int = 1
    ) -> list[arb]:
        """Raise the precision until each quantity has `bits` right bits."""
        best = [UNKNOWN] * count
        with suppress(Exhausted):
            while request.bits <= bits + _MOST_EXTRA_BITS:
                with ctx.workprec(request.bits + 16):
                    found = quantities(self._read(request))
                best = [x if old is UNKNOWN else tighter(x, old) for x, old in zip(found, best, strict=True)]
                if (worst := min(map(accuracy, best))) >= bits:
                    break
                request = request._replace(
                    bits=max(_more_bits(request.bits, bits, worst), _projected(request.bits, best))
                )
        return best

    def _extend(self, parts: Parts, request: Request, bits: int, enough: float) -> arb:
        """Raise the degree while the tail is the larger error, and else the precision."""
        best = UNKNOWN
        request = request._replace(degree=max(request.degree, self.degree if self._request.depth < 64 else 0))
        with suppress(Exhausted):
            while request.bits <= bits + _MOST_EXTRA_BITS:
                is_fitted = may_extrapolate(request.degree, self.sphere) and self._falls_slowly()
                working = request.bits + bits * 2 // 3 * is_fitted  # a fit magnifies rounding
                with ctx.workprec(working + 16):
                    head, tail = parts(self._read(request._replace(bits=working)))
                    best = tighter(widened(head, power_of_two(tail)) if head.is_finite() else head, best)
                if accuracy(best) >= bits or error(best) <= enough:
                    break
                if tail > error(head) and not self._rest_is_noise():
                    request = request._replace(degree=next_degree(self.degree, best, bits))
                else:
                    request = request._replace(bits=_more_bits(request.bits, bits, accuracy(best)))
        return best

    def _falls_slowly(self) -> bool:
        """As for a kernel that is not analytic, or whose steepness the latest degrees do not resolve."""
        if self._reading is None:
            return False
        (values, rest), roughness = self._reading.projection, self.route.roughness()
        latest = trace_terms(values, 2, self.sphere)[len(values) // 2 :]
        return roughness.is_rough or 256 * rest > sum(latest)

    def _rest_is_noise(self) -> bool:
        """Then it shrinks with the precision, and not with the degree."""
        rest = self._reading.projection.rest if self._reading else ZERO
        return not rest.mid().is_zero() and accuracy(rest) <= 0


def next_degree(degree: int, reached: arb, bits: int) -> int:
    """Twice as many; or four times, while they are few and doubling could not do."""
    return (degree + 1) * (4 if degree < 32 and 0 < 2 * accuracy(reached) < bits - 8 else 2) - 1


def _more_bits(working: int, wanted: int, reached: float) -> int:
    """By what is missing; or doubled, while not even the size of the value is known."""
    return working + wanted - int(reached) + 12 if reached > 0 else 2 * working + 32


def _projected(working: int, found: list[arb]) -> int:
    """The precision that the last of many eigenvalues needs, if they go on falling as the known ones do."""
    inexact = [accuracy(x) for x in found if not x.is_exact()]
    known = [x for x in inexact if x > 0]
    return 2 * working + int(1.1 * known[0] * len(inexact) / len(known)) if 8 <= len(known) < len(inexact) / 2 else 0
