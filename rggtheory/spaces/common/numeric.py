"""p, eigenvalues and traces in one dimension. Precision and degree are raised until the errors are small enough.

A value that cannot get there within the budget comes back with the error that it has.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from itertools import accumulate
from typing import cast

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
from ...arithmetic.precision import HEADROOM, raise_precision, shortfall
from ...arithmetic.roots import ROUGH
from ...errors import Exhausted
from ...formulas.evaluation import Values
from ...kernels.kernel import Kernel
from ...subgraphs.multigraph import Multigraph
from ...subgraphs.networks import Network
from ..ceiling import weight_ceiling
from ..protocols import Peak
from .basis import Basis
from .calibration import CalibratedRoute
from .inner_steps import InnerStepsRoute
from .projection import Projection, Request, next_degree, trace_terms
from .routes import Reading, Route
from .series_parallel import Routes, by_polynomials

Parts = Callable[[Reading], tuple[arb, float]]  # a value, and log2 of what later degrees may add to it
_GUARD = 16


class Numerics:
    """`raw` leaves the kernel unstandardised. `work_factor` scales the budget, which is 1 for a few seconds' work."""

    may_estimate = True  # whether a trace may be extrapolated
    basis_at: type[Basis]
    hard_route: Callable[..., Route]  # given p, and values for its symbols
    solved_route: type[CalibratedRoute]  # which names the route for a plain formula too

    @classmethod
    def route_for(cls, kernel: Kernel, values: Values, hint: list | None = None) -> Route:
        """A `hint` carries a solved parameter from one dimension to the next."""
        if kernel.hard_density is not None:
            return cls.hard_route(kernel.hard_density, {**dict(kernel.values), **values})
        if kernel.inner_steps:
            return cast(Route, InnerStepsRoute(kernel, values, cls))
        if kernel.density is not None:
            return cls.solved_route(kernel, values, [] if hint is None else hint)
        return cls.solved_route.route_of(kernel.profile(values) if values or kernel.symbols else kernel.typical)

    def __init__(self, route: Route, basis: Basis, raw: bool = False, work_factor: float = 1) -> None:
        self.route, self.basis, self.raw, self.work_factor = route, basis, raw, work_factor
        self._request = Request(basis, 0, -1, 0, 0)
        self._reading: Reading | None = None
        self.has_fitted = False  # so that some error is only estimated

    @property
    def is_proved(self) -> bool:
        """Whether every error so far was bounded."""
        return self.route.is_proved and not self.has_fitted

    def request(self, bits: int, degree: int = 0, depth: int = 0) -> Request:
        """A first request for `bits` right bits. Its budget grows with what the user asked for."""
        request = Request(self.basis, bits + _GUARD, degree, depth, 0)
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
        fresh = type(self)(self.route, self.basis, False, self.work_factor)
        p, q = fresh.densities(1)
        if (reached := min(accuracy(p), accuracy(q))) <= 0:
            return 0
        lost = max(0, fresh._request.bits - reached)
        return int(lost - factors * min(0, magnitude(p * q * fresh.trace(2, 1))) / 2)

    def eigenvalues(self, degrees: list[int], bits: int) -> list[arb]:
        def standardised(reading: Reading) -> list[arb]:
            factor, values = reading.standardiser(self.raw), self._values(reading)
            return [values[i] * factor for i in places]

        places = list(map(self.basis.place, degrees))
        return self._pursue(standardised, self.request(bits, max(places), max(places)), bits, len(degrees))

    def trace(self, m: int, bits: int, enough: float = EXACT, degree: int = 3) -> arb:
        """tr kappa^m, to `bits` right bits or an error under 2^enough."""
        return self._trace(m, self.request(bits + max(4, m.bit_length()), degree, 1), bits, enough)

    def network_weight(self, network: Network, size: int, routes: Routes, bits: int, enough: float = EXACT) -> arb:
        """E prod kappa over a network of `size` edges."""
        return by_polynomials(network, size, self, routes, bits, enough, None, self.request(bits).budget)

    def ceiling(self, block: Multigraph) -> arb:
        return weight_ceiling(block, self, self.basis.d)

    def parameter(self, bits: int) -> arb:
        """The one that a density fixes."""
        assert isinstance(self.route, CalibratedRoute)
        return self.route.parameter(self.request(bits))

    def _trace(self, m: int, request: Request, bits: int, enough: float) -> arb:
        return self._extend(lambda x: self._sum(x, m, bits, enough), request, bits, enough)

    def _is_fitted(self, degree: int) -> bool:
        """Whether partial sums to this degree are also extrapolated."""
        return False

    def _extrapolated(self, sums: list[arb], m: int, projection: Projection, bits: int) -> tuple[arb, float]:
        raise Exhausted

    def _sum(self, reading: Reading, m: int, bits: int, enough: float) -> tuple[arb, float]:
        """The degrees after K leave out at most rest^(m/2) / N_{K+1}^(m/2 - 1), since each N_k lambda_k^2 <= rest."""
        values, rest, factor = self._values(reading), reading.projection.rest, reading.standardiser(self.raw) ** m
        sums = list(accumulate(trace_terms(values, m, self.basis)))
        head, scale = sums[-1], magnitude(factor)
        if m == 2 and rest > 0:
            return (head + rest) * factor, EXACT
        tail = self._tail(reading, m, m - 2)
        is_short = tail > max(magnitude(head) - bits - 2, enough - scale - 1)
        if is_short and self._is_fitted(self.degree):
            with suppress(Exhausted):
                limit, doubt = self._extrapolated(sums, m, Projection(values, rest), bits)
                head, tail = (limit, doubt) if doubt < tail else (head, tail)
        return head * factor, tail + scale

    def peak(self, bits: int, enough: float = EXACT, degree: int = 3) -> Peak:
        found = [0]

        def parts(reading: Reading) -> tuple[arb, float]:
            values = self._values(reading)
            places = [self.basis.place(1)] if self.route.is_step else range(1, len(values))
            largest = reduce(arb.max, [abs(values[i]) for i in places])
            found[0] = min(self.basis.degree(i) for i in places if not abs(values[i]) < largest)
            tail, factor = self._tail(reading, 1, 1), reading.standardiser(self.raw)
            is_sure = self.route.is_step or largest > power_of_two(tail)
            return largest * factor, EXACT if is_sure else tail + magnitude(factor)

        return Peak(self._extend(parts, self.request(bits, degree, 1), bits, enough), found[0])

    def leading_degree(self, m: int) -> int:
        """That of the largest N_k |lambda_k|^m in the latest reading. The lowest, in a tie."""
        if self._reading is None or self.degree < 3:
            self.trace(m, ROUGH)
        assert self._reading is not None
        known = {i: x for i, x in enumerate(self._values(self._reading)) if accuracy(x) > 1}
        shares = {self.basis.degree(i): self.basis.log_multiplicity(i) + m * log_size(x) for i, x in known.items()}
        return min((k for k, share in shares.items() if share > max(shares.values()) - 1e-9), default=1)

    def is_clear(self, k: int, degree: int, bits: int) -> bool:
        """Whether a first reading up to this degree tells lambda_k from zero."""
        with suppress(Exhausted):
            last = max(map(self.basis.place, range(degree + 1)))
            return accuracy(self._read(self.request(bits + 4, last, last)).projection.values[self.basis.place(k)]) > 0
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
        return -(-rest * m // 2) - math.floor(spread * self.basis.log_multiplicity(k + self.route.vanishes(k)) / 2)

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
        """Each quantity to `bits` right bits."""
        best = [UNKNOWN] * count

        def missing(precision: int) -> float:
            found = quantities(self._read(request._replace(bits=precision - _GUARD)))
            best[:] = [x if old is UNKNOWN else tighter(x, old) for x, old in zip(found, best, strict=True)]
            lack = shortfall(min(best, key=accuracy), bits) if precision < self.route.useful_bits else 0
            return lack if lack <= 0 else max(min(lack, precision), _projected(precision, best) - precision)

        with suppress(Exhausted):
            raise_precision(missing, float, request.bits + _GUARD, bits + HEADROOM)
        return best

    def _extend(self, parts: Parts, request: Request, bits: int, enough: float) -> arb:
        """Raise the degree while the tail is the larger error, and else the precision."""
        best, degree = UNKNOWN, max(request.degree, self.degree if self._request.depth < 64 else 0)

        def missing(precision: int) -> float:
            nonlocal best, degree
            while True:
                spare = bits * 2 // 3 * self._is_fitted(degree)  # a fit magnifies rounding
                with ctx.extraprec(spare):
                    head, tail = parts(self._read(request._replace(bits=precision - _GUARD + spare, degree=degree)))
                    best = tighter(widened(head, power_of_two(tail)) if head.is_finite() else head, best)
                if accuracy(best) >= bits or error(best) <= enough:
                    return 0
                if tail <= error(head) or self._rest_is_noise():
                    return shortfall(best, bits) if precision < self.route.useful_bits else 0
                degree = next_degree(self.degree, best, bits)

        with suppress(Exhausted):
            raise_precision(missing, float, request.bits + _GUARD, bits + HEADROOM)
        return best

    def _rest_is_noise(self) -> bool:
        """Then it shrinks with the precision, and not with the degree."""
        rest = self._reading.projection.rest if self._reading else ZERO
        return not rest.mid().is_zero() and accuracy(rest) <= 0


def _projected(working: int, found: list[arb]) -> int:
    """The precision that the last of many eigenvalues needs, if they go on falling as the known ones do."""
    inexact = [accuracy(x) for x in found if not x.is_exact()]
    known = [x for x in inexact if x > 0]
    return 2 * working + int(1.1 * known[0] * len(inexact) / len(known)) if 8 <= len(known) < len(inexact) / 2 else 0
