"""The sphere's numbers. At low d a trace converges slowly, and is extrapolated, or found from lenses."""

from __future__ import annotations

from functools import cached_property, partial
from typing import NamedTuple

from flint import arb

from ....arithmetic.balls import EXACT, UNKNOWN, ZERO, power_of_two, raised, widened
from ....errors import Exhausted
from ....subgraphs.networks import WEDGE, Network
from ...common.basis import Basis
from ...common.numeric import Numerics
from ...common.projection import Projection, Request, trace_terms
from ...common.series_parallel import Calculus, Routes, by_polynomials, three_paths
from .basis import SphereBasis
from .extrapolation import LOW_DIMENSION, Roughness, extrapolate, may_extrapolate
from .geometry import Geometry
from .products import rounding, triple_sums
from .routes import HardRoute, SolvedRoute, SphereRoute


class SphereNumerics(Numerics):
    basis_at, hard_route, solved_route = SphereBasis, HardRoute, SolvedRoute
    route: SphereRoute

    @cached_property
    def geometry(self) -> Geometry:
        return Geometry(self.route, self.basis, self.raw)

    def _trace(self, m: int, request: Request, bits: int, enough: float) -> arb:
        def series(budget: float) -> arb:
            return Numerics._trace(self, m, request._replace(budget=budget), bits, enough)

        def lenses() -> arb:
            self.has_fitted = True
            return self.geometry.trace(m, request)

        if m not in (3, 4) or not self.may_estimate:
            return series(request.budget)
        return self.geometry.or_series(series, lenses, request, bits, enough)

    def _extrapolated(self, sums: list[arb], m: int, projection: Projection, bits: int) -> tuple[arb, float]:
        self.has_fitted = True
        return extrapolate(sums, [m], projection, self.route.roughness(), self._request, bits)

    def _is_fitted(self, degree: int) -> bool:
        """For a kernel that is not analytic, or whose steepness the latest degrees do not resolve."""
        if self._reading is None or not self.may_estimate or not may_extrapolate(degree, self.basis):
            return False
        values, rest = self._reading.projection
        latest = trace_terms(values, 2, self.basis)[len(values) // 2 :]
        return self.route.roughness().is_rough or 256 * rest > sum(latest)

    def network_weight(self, network: Network, size: int, routes: Routes, bits: int, enough: float = EXACT) -> arb:
        """By lenses too, for an edge beside wedges."""
        request, m, k, paths = (
            self.request(bits + size.bit_length()),
            network.edges,
            len(network.parts),
            three_paths(network),
        )
        fit = ThreePaths(paths, self.route.roughness(), bits) if paths else None
        self.has_fitted |= (fit is not None or self.route.breaks() > 0) and self.basis.approximate <= LOW_DIMENSION
        series = partial(by_polynomials, network, size, self, routes, bits, enough, fit)
        if set(network.parts) - {WEDGE}:
            return series(request.budget)
        lenses = partial(self.geometry.mean, lambda x, eta: raised(x, m) * raised(eta, k), request)
        return self.geometry.or_series(series, lenses, request, bits, enough)


class ThreePaths(NamedTuple):
    """The `Fit` for three paths in parallel: from their weight with the longer two cut at each degree."""

    lengths: list[int]
    roughness: Roughness
    bits: int

    @property
    def is_rough(self) -> bool:
        return self.roughness.is_rough

    def applies(self, degree: int, basis: Basis) -> bool:
        return may_extrapolate(degree, basis)

    def weight(self, calculus: Calculus) -> arb:
        request, lengths, (values, rest) = calculus.request, self.lengths, calculus.reading.projection
        values, powers = [ZERO, *values[1:]], range(3, lengths[2] + 3)
        f, g = (trace_terms(values[: calculus.degree + 1], m, request.basis) for m in lengths[1:])
        sums = triple_sums(f, g, [raised(x, lengths[0]) for x in values], request.basis.d)
        try:
            limit, doubt = extrapolate(sums, powers, Projection(values, rest), self.roughness, request, self.bits)
        except Exhausted:
            return UNKNOWN
        # The means of the shortest path were taken of midpoints.
        blur = sum(x.rad() for x in values) + rounding(values, len(f))
        blur *= lengths[0] * sum(map(abs, f)) * sum(map(abs, g)) * calculus.top ** (lengths[0] - 1)
        return widened(limit, power_of_two(doubt) + blur) / (calculus.p * calculus.q).sqrt() ** sum(lengths)
