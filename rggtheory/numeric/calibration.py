"""Solve for a kernel's one parameter so that the edge density is as asked."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from flint import arb, ctx

from ..errors import Exhausted, NotAKernel
from ..isolation import mp
from ..kernels.balls import magnitude
from ..kernels.evaluation import Values
from ..kernels.kernel import Kernel, probability
from .enclosures import UNKNOWN, accuracy, error, power_of_two, tight, widened
from .extrapolation import Roughness
from .projection import Projection, Request
from .roots import exp2, middle, mpf, refine_root
from .routes import FormulaRoute, Reading, Route

# The search runs over parameter = side * 2^u, outwards from 1.
_OCTAVES = (0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128)


class Solved(NamedTuple):
    log_d: float
    side: int
    u: mpf


class CalibratedRoute(Route):
    """Of several solutions it takes a positive one before a negative one, and the nearest to 1 in ratio."""

    def __init__(self, kernel: Kernel, values: Values, hint: list[Solved]) -> None:
        """`hint` holds the last solutions of a search over d, and receives this one."""
        self.kernel, self.values, self.hint = kernel, {**dict(kernel.values), **values}, hint
        self.density = probability(kernel.density, self.values, "the density")
        self.solution: tuple[int, arb] | None = None
        self._signs: dict[tuple[int, mpf], arb] = {}
        self._routes: dict[tuple[int, mpf], FormulaRoute] = {}

    def vanishes(self, k: int) -> bool:
        return self.solution is not None and self._solved.vanishes(k)

    def roughness(self) -> Roughness:
        return self._solved.roughness()

    def validate(self, request: Request) -> None:
        self._solve(request)
        self._solved.validate(request)

    def parameter(self, request: Request) -> arb:
        side, u = self._solve(request)
        with ctx.workprec(request.bits + 32):
            return side * arb(2) ** widened(u, power_of_two(-request.bits))

    def read(self, request: Request) -> Reading:
        """At both ends of the parameter's error, so that the errors take in its effect."""
        side, u = self._solve(request)
        with ctx.workprec(request.bits + 64):
            a, b = (self._route(side, middle(end)).read(request).projection for end in (u.lower(), u.upper()))
        values = [x.union(y) for x, y in zip(a.values, b.values, strict=True)]
        p, q = (tight(x, self.values) for x in (self.density, 1 - self.density))
        return Reading(p, q, Projection(values, a.rest.union(b.rest)))

    @property
    def _solved(self) -> FormulaRoute:
        assert self.solution is not None
        return self._route(self.solution[0], middle(self.solution[1]))

    def _route(self, side: int, u: mpf) -> FormulaRoute:
        if (side, u) not in self._routes:
            value = side * exp2(u, max(ctx.prec, u.bc + 16))
            self._routes[side, u] = FormulaRoute(self.kernel.profile({**self.values, self.kernel.parameters[0]: value}))
        return self._routes[side, u]

    def _miss(self, side: int, u: mpf, request: Request) -> arb:
        """p less the density asked for, over the smaller of that and its complement."""
        with ctx.workprec(max(ctx.prec, request.bits + 32)):
            p, q = (tight(x, self.values) for x in (self.density, 1 - self.density))
            reading = self._route(side, u).read(request._replace(degree=0, depth=0, scale=magnitude(p * q) - 2))
            return (reading.p - p) / p if p < q else (q - reading.q) / q

    def _rough_miss(self, side: int, u: mpf, request: Request) -> arb:
        """Neighbouring brackets share their ends, and need only a sign. Near a hint that takes more bits."""
        if (side, u) not in self._signs:
            found = UNKNOWN if self.hint else self._miss(side, u, request._replace(bits=4))
            self._signs[side, u] = found if accuracy(found) > 2 else self._miss(side, u, request._replace(bits=40))
        return self._signs[side, u]

    def _solve(self, request: Request) -> tuple[int, arb]:
        bits = request.bits + 8
        if self.solution is not None and error(self.solution[1]) <= 2 - bits:
            return self.solution
        reason, log_d = "no value of it comes near", math.log2(request.sphere.approximate)
        for side, low, high in self._brackets(log_d):
            with suppress(Exhausted):
                try:
                    u = self._refine(side, low, high, request._replace(bits=bits))
                    if u is not None:
                        self._route(side, middle(u)).validate(request)
                        self.solution, self.hint[:] = (side, u), [*self.hint[-1:], Solved(log_d, side, middle(u))]
                        return self.solution
                except NotAKernel as refusal:
                    reason = str(refusal)
        raise NotAKernel(f"cannot solve for {self.kernel.parameters[0]} so that p = {self.density}: {reason}")

    def _refine(self, side: int, low: mpf, high: mpf, request: Request) -> arb | None:
        ends = [(u, self._rough_miss(side, u, request)) for u in (low, high)]
        if min(accuracy(miss) for _, miss in ends) < 1 or ends[0][1] * ends[1][1] > 0:
            return None
        first, second = ((u, middle(miss)) for u, miss in ends)
        with ctx.workprec(request.bits + 64):
            return refine_root(
                lambda u, b: self._miss(side, u, request._replace(bits=b + 8)), first, second, request.bits
            )

    def _brackets(self, log_d: float) -> Iterator[tuple[int, mpf, mpf]]:
        if self.hint:  # the parameter tends to follow a power of d
            first, last = self.hint[0], self.hint[-1]
            slope = (last.u - first.u) / (last.log_d - first.log_d) if abs(last.log_d - first.log_d) > 1e-3 else 0
            u = last.u + max(-4, min(slope, 4)) * (log_d - last.log_d)
            yield from ((last.side, u - width, u + width) for width in (0.001, 0.1, 1, 4))
        offset = mp.mpf(1) / 1021  # keeps the ends off round numbers, where a solution may lie exactly
        for side in (1, -1):
            for near, far in pairwise(_OCTAVES):
                yield side, offset - far, offset - near
                yield side, offset + near, offset + far
