"""Means of a staircase or a ramp and its eta by lenses, where the eigenvalues fall too slowly.

The error is estimated by the change as the step of the tanh-sinh rule halves.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import count

from flint import arb, ctx

from ....arithmetic.balls import (
    EXACT,
    UNKNOWN,
    ZERO,
    accuracy,
    error,
    magnitude,
    power_of_two,
    raised,
    tighter,
    widened,
)
from ....arithmetic.precision import refine
from ....errors import Exhausted
from ...common.basis import Basis
from ...common.projection import Request
from .extrapolation import LOW_DIMENSION
from .lenses import Outline, Ramp, Staircase
from .routes import SphereRoute

Integrand = Callable[[arb, arb], arb]  # of the centred kernel, and of its eta
_MOST_BREAKS = 16  # the work grows as the fourth power of their number
_MOST_CANCELLED = 200  # bits, by a band of width 1e-30
_BEFORE_LENSES = 5000  # the budget for a step's series, in microseconds


class Geometry:
    """`raw` leaves the kernel unstandardised."""

    def __init__(self, route: SphereRoute, sphere: Basis, raw: bool) -> None:
        self.route, self.sphere, self.raw = route, sphere, raw
        self._grid: _Grid | None = None

    def or_series(
        self,
        series: Callable[[float], arb],
        lenses: Callable[[], arb],
        request: Request,
        bits: int,
        enough: float = EXACT,
    ) -> arb:
        """A step's series, which takes a budget, needs about 2^(2 bits/d) degrees. Lenses are quick for few bits."""
        budget, breaks = request.budget, self.route.breaks()
        if self.sphere.approximate > LOW_DIMENSION or not 0 < breaks <= _MOST_BREAKS:
            return series(budget)
        series_first = 200 < bits < 5 * self.sphere.approximate
        found = series(budget if series_first else min(budget, _BEFORE_LENSES * breaks**2))
        for route in (lenses,) if series_first else (lenses, lambda: series(budget)):
            with suppress(Exhausted):
                if accuracy(found) < bits and error(found) > enough:
                    found = tighter(found, route())
        return found

    def trace(self, m: int, request: Request) -> arb:
        """For m = 3 or 4."""
        centred = self.mean(lambda kappa, eta: (kappa if m == 3 else eta) * eta, request)
        with ctx.workprec(request.bits + 16):
            return centred + raised(self.route.read(request._replace(degree=0)).p, m) if self.raw else centred

    def mean(self, function: Integrand, request: Request) -> arb:
        """E function(kappa(T), eta(T)), with eta = kappa o kappa. A raw kappa is centred too."""
        bits, request = request.bits, request._replace(degree=0, bits=request.bits + self._cancelled(request))
        with ctx.workprec(request.bits + 24):
            if self._grid is None or self._grid.request.bits < request.bits:
                spare = request._replace(bits=request.bits + 4)  # so that the next mean can share the nodes
                self._grid = _Grid(self.route.outline(self.sphere), spare)
            scale = self._standardiser(request)
            return self._grid.mean(lambda edge, eta: function(edge * scale, eta * scale * scale), bits)

    def _standardiser(self, request: Request) -> arb:
        """The grid keeps only midpoints, so this must have all its bits, however much cancels in p or 1 - p."""
        scale = refine(lambda: self.route.read(request._replace(bits=ctx.prec)).standardiser(self.raw), request.bits)
        if accuracy(scale) < request.bits:
            raise Exhausted
        return scale

    def _cancelled(self, request: Request) -> int:
        """The bits of eta that are lost where steps all but undo each other, as the two sides of a thin band do."""
        if self.route.is_step:
            return 0
        request = request._replace(degree=0, bits=request.bits + _MOST_CANCELLED // 2)
        with ctx.workprec(request.bits + 16):
            variance = self.route.read(request).projection.rest
            gross = sum(cap.mass * height * height for cap, _, height in self.route.outline(self.sphere).steps)
            lost = 2 * max(0, magnitude(gross / variance)) + 4
        if lost > _MOST_CANCELLED:
            raise Exhausted
        return int(lost)


class _Grid:
    """The kernel and its eta at the nodes, which are kept for the next mean."""

    def __init__(self, outline: Outline, request: Request) -> None:
        # J spans a factor of about 2^(d/2), all of which must be carried.
        self.request, self.reach = request, request.bits + int(request.basis.approximate) // 2
        # Nodes come within 2^-reach of the ends of the smallest cap, whose radius is about exp(-rapidity).
        # Cosines cancel there, by twice as many bits.
        finest = self.reach + 8 + int(1.5 * max(float(step.cap.rapidity) for step in outline.steps))
        request.afford(1000, finest)
        self.precision = 2 * finest + 24
        with ctx.workprec(self.precision):
            shape = (Staircase if outline.slope is None else Ramp)(outline, request.basis, self.reach, finest)
        self._nodes, self.cost = cache(shape.nodes), len(shape.stretches) * (1500 + 60 * len(shape.lenses))

    def mean(self, integrand: Integrand, bits: int) -> arb:
        """The integrand may lose a few bits to rounding."""
        best, previous = UNKNOWN, None
        with ctx.workprec(self.precision), suppress(Exhausted):
            for level in count(3):
                self.request.afford(2**level * self.cost * max(1, self.reach.bit_length() / 6), self.precision)
                terms = [node.chance * integrand(node.edge, node.eta) for node in self._nodes(level)]
                value = sum(terms, ZERO).mid()
                if previous is not None:
                    change, mass = magnitude(value - previous), sum(map(abs, terms), ZERO).mid()
                    rounding = magnitude(mass) - bits + 4
                    best = widened(value, power_of_two(max(change, rounding)))
                    if change <= rounding + 12:
                        break
                previous = value
        return best
