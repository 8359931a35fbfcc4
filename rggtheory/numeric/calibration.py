"""Solve for a kernel's one parameter so that the edge density is as asked."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from ..errors import NotAKernel
from ..isolation import mp
from ..kernels.evaluation import Values
from ..kernels.kernel import Kernel, probability
from .estimate import Estimate, Exhausted, as_rational, from_formula, mpf, size
from .projection import Projection, Request
from .roots import refine_root
from .routes import FormulaRoute, Reading, Route

# The search runs over parameter = side * 2^u, outwards from 1.
_OCTAVES = (0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128)


class CalibratedRoute(Route):
    """Of several solutions it takes a positive one before a negative one, and the nearest to 1 in ratio."""

    def __init__(self, kernel: Kernel, values: Values, hint: list[tuple[int, mpf]]) -> None:
        """`hint` holds the last solution of a search over d, and receives this one."""
        self.kernel, self.values, self.hint = kernel, {**dict(kernel.values), **values}, hint
        self.density = probability(kernel.density, self.values, "the density")
        self.solution: tuple[int, Estimate] | None = None
        self._signs: dict[tuple[int, mpf], Estimate] = {}
        self._routes: dict[tuple[int, mpf], FormulaRoute] = {}

    def vanishes(self, k: int) -> bool:
        return False if self.solution is None else self._route(self.solution[0], self.solution[1].value).vanishes(k)

    def validate(self, request: Request) -> None:
        side, u = self._solve(request)
        self._route(side, u.value).validate(request)

    def parameter(self, request: Request) -> Estimate:
        side, u = self._solve(request)
        with mp.workprec(request.bits + 32):
            value = side * mp.power(2, u.value)
        return Estimate(value, size(value) + max(u.error, -request.bits))

    def read(self, request: Request) -> Reading:
        """At both ends of the parameter's error, so that the errors take in its effect."""
        side, u = self._solve(request)
        gap = mp.ldexp(1, int(u.error))
        a, b = (self._route(side, u.value + x).read(request).projection for x in (-gap, gap))
        values = [_spanning(x, y) for x, y in zip(a.values, b.values, strict=True)]
        p, q = (from_formula(x, self.values) for x in (self.density, 1 - self.density))
        return Reading(p, q, Projection(values, _spanning(a.rest, b.rest)))

    def _route(self, side: int, u: mpf) -> FormulaRoute:
        if (side, u) not in self._routes:
            with mp.workprec(max(mp.prec, u.bc + 16)):
                value = as_rational(side * mp.power(2, u))
            self._routes[side, u] = FormulaRoute(self.kernel.profile({**self.values, self.kernel.parameters[0]: value}))
        return self._routes[side, u]

    def _miss(self, side: int, u: mpf, request: Request) -> Estimate:
        """p less the density asked for, over the smaller of that and its complement."""
        with mp.workprec(max(mp.prec, request.bits + 32)):
            p, q = (from_formula(x, self.values) for x in (self.density, 1 - self.density))
            reading = self._route(side, u).read(request._replace(degree=0, depth=0))
            return (reading.p - p) * p.power(-1) if p.value < q.value else (q - reading.q) * q.power(-1)

    def _rough_miss(self, side: int, u: mpf, request: Request) -> Estimate:
        """Neighbouring brackets share their ends, and most need only a sign."""
        if (side, u) not in self._signs:
            found = self._miss(side, u, request._replace(bits=4))
            self._signs[side, u] = found if found.accuracy > 2 else self._miss(side, u, request._replace(bits=40))
        return self._signs[side, u]

    def _solve(self, request: Request) -> tuple[int, Estimate]:
        bits = request.bits + 8
        if self.solution is not None and self.solution[1].error <= -bits:
            return self.solution
        reason = "no value of it comes near"
        for side, low, high in self._brackets():
            with suppress(Exhausted):
                try:
                    u = self._refine(side, low, high, request._replace(bits=bits))
                    if u is not None:
                        self._route(side, u.value).validate(request)
                        self.solution, self.hint[:] = (side, u), [(side, u.value)]
                        return self.solution
                except NotAKernel as error:
                    reason = str(error)
        raise NotAKernel(f"cannot solve for {self.kernel.parameters[0]} so that p = {self.density}: {reason}")

    def _refine(self, side: int, low: mpf, high: mpf, request: Request) -> Estimate | None:
        ends = [(u, self._rough_miss(side, u, request)) for u in (low, high)]
        if min(miss.accuracy for _, miss in ends) < 1 or ends[0][1].value * ends[1][1].value > 0:
            return None
        first, second = ((u, miss.value) for u, miss in ends)
        return refine_root(lambda u, b: self._miss(side, u, request._replace(bits=b + 8)), first, second, request.bits)

    def _brackets(self) -> Iterator[tuple[int, mpf, mpf]]:
        for side, u in list(self.hint):
            yield from ((side, u - width, u + width) for width in (0.001, 0.1, 1))
        offset = mp.mpf(1) / 1021  # keeps the ends off round numbers, where a solution may lie exactly
        for side in (1, -1):
            for near, far in pairwise(_OCTAVES):
                yield side, offset - far, offset - near
                yield side, offset + near, offset + far


def _spanning(a: Estimate, b: Estimate) -> Estimate:
    return Estimate(a.value, max(a.error, b.error, size(a.value - b.value)) + 1)
