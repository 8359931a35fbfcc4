"""p, eigenvalues and traces in one dimension. Precision and degree are raised until the errors are small enough.

A value that cannot get there within the budget comes back with the error that it has.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, TypeVar

from ..errors import NotAKernel
from ..isolation import mp
from ..kernels.evaluation import Values
from ..kernels.kernel import Kernel
from .calibration import CalibratedRoute
from .estimate import EXACT, ONE, UNKNOWN, ZERO, Estimate, Exhausted, log_size, mpf, size
from .lenses import HIGHEST_DIMENSION, MOST_STEPS, Geometry
from .projection import Request, power_sum
from .routes import FormulaRoute, HardRoute, Reading, Route
from .sphere import Sphere

R = TypeVar("R")
_GUARD = 28
_MOST_EXTRA_BITS = 40_000
_MOST_CANCELLED = 64  # bits, by a band of width 1e-9
_BEFORE_GEOMETRY = 30_000  # the budget for a step's eigenvalue series, in microseconds


def route_for(kernel: Kernel, values: Values, hint: list | None = None) -> Route:
    if kernel.hard_density is not None:
        return HardRoute(kernel.hard_density, {**dict(kernel.values), **values})
    if kernel.density is not None:
        return CalibratedRoute(kernel, values, [] if hint is None else hint)
    return FormulaRoute(kernel.profile(values) if values or kernel.symbols else kernel.typical)


class Peak(NamedTuple):
    """The largest eigenvalue in absolute value, and its degree."""

    value: Estimate
    degree: int


class NumericSpectrum:
    """`raw` leaves the kernel unstandardised. `patience` scales the budget, which is 1 for a few seconds' work."""

    def __init__(self, route: Route, sphere: Sphere, raw: bool = False, patience: float = 1) -> None:
        self.route, self.sphere, self.raw, self.patience = route, sphere, raw, patience
        self._request = Request(sphere, 0, -1, 0, 0)
        self._reading: Reading | None = None
        self._geometry: Geometry | None = None

    def request(self, bits: int, degree: int = 0, depth: int = 0) -> Request:
        """A first request for `bits` right bits. Its budget grows with what the user asked for."""
        budget = self.patience * 3e6 * (1 + (bits / 700) ** 2 + depth / 50)
        return Request(self.sphere, bits + _GUARD, degree, depth, budget)

    def density(self, bits: int) -> Estimate:
        return self._pursue(lambda reading: [reading.p], self.request(bits), bits)[0]

    def densities(self, bits: int) -> list[Estimate]:
        """p and 1 - p."""
        return self._pursue(lambda reading: [reading.p, reading.q], self.request(bits), bits, 2)

    def eigenvalues(self, degrees: list[int], bits: int) -> list[Estimate]:
        def values(reading: Reading) -> list[Estimate]:
            factor = self._standardiser(reading, 1)
            return [self._values(reading)[k] if self.raw else reading.projection.values[k] * factor for k in degrees]

        return self._pursue(values, self.request(bits, max(degrees), max(degrees)), bits, len(degrees))

    def is_clear(self, k: int, degree: int, bits: int) -> bool:
        """Whether a first reading up to this degree tells lambda_k from zero."""
        request = self.request(bits + 4, degree, degree)
        with mp.workprec(request.bits + 16), suppress(Exhausted):
            return self._read(request).projection.values[k].accuracy > 0
        return True

    def trace(self, m: int, bits: int, enough: float = EXACT, degree: int = 3) -> Estimate:
        """tr kappa^m, to `bits` right bits or an error under 2^enough.

        What the degrees after K leave out is at most rest^(m/2) / N_{K+1}^(m/2 - 1), since each N_k lambda_k^2 <= rest.
        """

        def parts(reading: Reading) -> tuple[Estimate, float]:
            head, rest = power_sum(self._values(reading), m, self.sphere), reading.projection.rest
            factor = self._standardiser(reading, m)
            if m == 2 and rest.accuracy > 0:
                return (head + rest) * factor, EXACT
            return head * factor, self._tail(reading, m, m - 2) + factor.upper

        request = self.request(bits + max(4, m.bit_length()), degree, 1)
        if m not in (3, 4):
            return self._extend(parts, request, bits, enough)
        return self.by_series_or_lenses(
            lambda budget: self._extend(parts, request._replace(budget=budget), bits, enough),
            lambda: self._geometric_trace(m, request),
            bits,
            enough,
        )

    def by_series_or_lenses(
        self, series: Callable[[float], Estimate], lenses: Callable[[], Estimate], bits: int, enough: float = EXACT
    ) -> Estimate:
        """A step's series, which takes a budget, needs about 2^(2 bits/d) degrees. Lenses are quick for few bits."""
        budget = self.request(bits, depth=1).budget
        if self.sphere.approximate > HIGHEST_DIMENSION or not 0 < self.route.breaks() <= MOST_STEPS:
            return series(budget)
        series_first = 200 < bits < 5 * self.sphere.approximate
        found = series(budget if series_first else _BEFORE_GEOMETRY)
        for route in (lenses,) if series_first else (lenses, lambda: series(budget)):
            with suppress(Exhausted):
                if found.accuracy < bits and found.error > enough:
                    found = min(found, route(), key=lambda x: x.error)
        return found

    def lens_mean(self, function: Callable[[mpf, mpf], mpf], request: Request) -> Estimate:
        """E function(kappa(T), eta(T)) by geometry, with eta = kappa o kappa. A raw kappa is centred too."""
        lost = self._cancelled(request)
        if lost > _MOST_CANCELLED:
            raise Exhausted
        request = request._replace(degree=0, bits=request.bits + lost)
        with mp.workprec(request.bits + 24):
            if self._geometry is None or self._geometry.request.bits < request.bits:
                spare = request._replace(bits=request.bits + 4)  # so that the next mean can share the nodes
                self._geometry = Geometry(self.route.outline(self.sphere), spare)
            scale = self._standardiser(self.route.read(request), 1).value
            found = self._geometry.mean(lambda edge, eta: function(edge * scale, eta * scale**2), request.bits)
        return Estimate(found.value, found.error + lost)

    def _cancelled(self, request: Request) -> int:
        """The bits of eta that are lost where steps all but undo each other, as the two sides of a thin band do."""
        if self.route.is_step:
            return 0
        with mp.workprec(request.bits + 16):
            variance = self.route.read(request._replace(degree=0)).projection.rest
            if variance.accuracy < 4:
                raise Exhausted
            gross = mp.fsum(step.cap.mass * step.height.value**2 for step in self.route.outline(self.sphere).steps)
            return 2 * max(0, int(size(gross) - size(variance.value))) + 4

    def _geometric_trace(self, m: int, request: Request) -> Estimate:
        centred = self.lens_mean(lambda kappa, eta: (kappa if m == 3 else eta) * eta, request)
        with mp.workprec(request.bits + 16):
            return centred + self.route.read(request._replace(degree=0)).p.power(m) if self.raw else centred

    def peak(self, bits: int, enough: float = EXACT, degree: int = 3) -> Peak:
        found = [0]

        def parts(reading: Reading) -> tuple[Estimate, float]:
            values, factor = self._values(reading), self._standardiser(reading, 1)
            found[0] = max(range(1, 2 if self.route.is_step else len(values)), key=lambda k: abs(values[k].value))
            best, tail = values[found[0]], self._tail(reading, 1, 1)
            rivals = [x.error for x in values if x.upper >= size(best.value) - 1]
            value = Estimate(abs(best.value), max(rivals, default=best.error))
            return value * factor, EXACT if self.route.is_step or tail < size(best.value) - 2 else tail + factor.upper

        return Peak(self._extend(parts, self.request(bits, degree, 1), bits, enough), found[0])

    def shares(self, m: int) -> list[float]:
        """log2 of N_k |lambda_k|^m for each degree of kappa in the latest reading, to guide a search."""
        assert self._reading is not None
        scale = -m / 2 * (log_size(self._reading.p.value) + log_size(self._reading.q.value))
        logs = [m * log_size(x.value) + scale if x.accuracy > 1 else EXACT for x in self._values(self._reading)]
        return [self.sphere.log_multiplicity(k) + x for k, x in enumerate(logs)]

    @property
    def degree(self) -> int:
        return self._request.degree

    def _values(self, reading: Reading) -> list[Estimate]:
        return [reading.p if self.raw else ZERO, *reading.projection.values[1:]]

    def _standardiser(self, reading: Reading, m: int) -> Estimate:
        if self.raw:
            return ONE
        variance = reading.p * reading.q
        if variance.value <= 0 < variance.accuracy:
            raise NotAKernel("the kernel's mean is not strictly between 0 and 1: it must stay in [0, 1] and vary")
        return variance.power(-m, 2)

    def _tail(self, reading: Reading, m: int, spread: int) -> float:
        """log2 of rest^(m/2) / N^(spread/2), with the multiplicity N of the next degree that can count."""
        rest, k = reading.projection.rest.upper, len(reading.projection.values)
        if rest == EXACT:
            return rest
        return -(-rest * m // 2) - math.floor(spread * self.sphere.log_multiplicity(k + self.route.vanishes(k)) / 2)

    def _read(self, request: Request) -> Reading:
        last = self._request
        if self._reading is None or any(x > y for x, y in zip(request[1:4], last[1:4], strict=True)):
            self._reading, self._request = self.route.read(request), request
        return self._reading

    def _attempt(self, compute: Callable[[Reading], R], request: Request, bits: int, failure: R) -> R:
        """Raises `Exhausted` past the budget. Gives `failure` while p or 1 - p is lost in its error."""
        if request.bits > bits + _MOST_EXTRA_BITS:
            raise Exhausted
        with mp.workprec(request.bits + 16):
            reading = self._read(request)
            with suppress(Exhausted):
                return compute(reading)
        return failure

    def _pursue(
        self, quantities: Callable[[Reading], list[Estimate]], request: Request, bits: int, count: int = 1
    ) -> list[Estimate]:
        """Raise the precision until each quantity has `bits` right bits."""
        best = [UNKNOWN] * count
        with suppress(Exhausted):
            while True:
                found = self._attempt(quantities, request, bits, best)
                best = [min(pair, key=lambda x: x.error) for pair in zip(found, best, strict=True)]
                if (worst := min(x.accuracy for x in best)) >= bits:
                    break
                request = request._replace(bits=_raised(request.bits, bits, worst))
        return best

    def _extend(
        self, parts: Callable[[Reading], tuple[Estimate, float]], request: Request, bits: int, enough: float
    ) -> Estimate:
        """Raise the degree while the tail is the larger error, and else the precision."""
        best = UNKNOWN
        request = request._replace(degree=max(request.degree, self.degree if self._request.depth < 64 else 0))
        with suppress(Exhausted):
            while True:
                head, tail = self._attempt(parts, request, bits, (UNKNOWN, EXACT))
                best = min(Estimate(head.value, max(head.error, tail) + 1), best, key=lambda x: x.error)
                if best.accuracy >= bits or best.error <= enough:
                    break
                if tail > head.error and not self._rest_is_noise():
                    request = request._replace(degree=2 * self.degree + 1)
                else:
                    request = request._replace(bits=_raised(request.bits, bits, best.accuracy))
        return best

    def _rest_is_noise(self) -> bool:
        """Then it shrinks with the precision, and not with the degree."""
        rest = self._reading.projection.rest if self._reading else ZERO
        return bool(rest.value) and rest.accuracy <= 0


def _raised(working: int, wanted: int, reached: float) -> int:
    """By what is missing; or doubled, while not even the size of the value is known."""
    return working + wanted - int(reached) + 12 if reached > 0 else 2 * working + 32
