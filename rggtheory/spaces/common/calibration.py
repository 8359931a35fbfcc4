"""Solve for a kernel's one parameter so that the edge density is as asked."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, pairwise
from typing import NamedTuple

from flint import arb, ctx
from mpmath import mpf

from ...arithmetic.balls import accuracy, as_fraction, error, magnitude, power_of_two, widened
from ...arithmetic.roots import Point, exp2, middle, refine_root
from ...errors import Exhausted, NotAKernel
from ...formulas.evaluation import Values
from ...formulas.numbers import tight
from ...isolation import mp
from ...kernels.kernel import Kernel, probability
from .projection import Projection, Request
from .routes import ProfileRoute, Reading, Route

Bracket = tuple[int, mpf, mpf, int]  # a side, two ends, and the bits to read them to
# The search runs over parameter = side * 2^u, outwards from 1, as far as the largest d.
_OCTAVES = (0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128, 352)


class Solved(NamedTuple):
    log_d: float
    side: int
    u: mpf
    slope: mpf  # of the miss, in u


class CalibratedRoute(Route):
    """Of several solutions it takes a positive one before a negative one, and the nearest to 1 in ratio."""

    route_of: type[ProfileRoute]

    def __init__(self, kernel: Kernel, values: Values, hint: list[Solved]) -> None:
        """`hint` holds the last solutions of a search over d, and receives this one."""
        self.kernel, self.values, self.hint = kernel, {**dict(kernel.values), **values}, hint
        self.density = probability(kernel.density, self.values, "the density")
        self.solution: tuple[int, arb] | None = None
        self._misses: dict[tuple[int, mpf], arb] = {}
        self._routes: dict[tuple[int, mpf], ProfileRoute] = {}

    def vanishes(self, k: int) -> bool:
        return self.solution is not None and self.solved.vanishes(k)

    def validate(self, request: Request) -> None:
        self._solve(request)
        self.solved.validate(request)

    def parameter(self, request: Request) -> arb:
        side, u = self._solve(request)
        with ctx.workprec(request.bits + 32):
            return side * arb(2) ** widened(u, power_of_two(-request.bits))

    def slope(self, request: Request) -> arb:
        """Roughly, of the density in the parameter."""
        side, u = self._solve(request)
        with ctx.workprec(64):
            step = side * arb(2) ** u / 1024
            moved = self.route_of(
                self.kernel.profile({**self.values, self.kernel.parameters[0]: as_fraction(1025 * step)})
            )
            return (moved.read(request._replace(degree=0)).p - tight(self.density, self.values)) / step

    def read(self, request: Request) -> Reading:
        """At both ends of the parameter's error, so that the errors take in its effect."""
        side, u = self._solve(request._replace(bits=request.bits - 12))  # these need no guard of their own
        with ctx.workprec(request.bits + 64):
            a, b = (self._route(side, middle(end)).read(request).projection for end in (u.lower(), u.upper()))
        values = [x.union(y) for x, y in zip(a.values, b.values, strict=True)]
        p, q = (tight(x, self.values) for x in (self.density, 1 - self.density))
        return Reading(p, q, Projection(values, a.rest.union(b.rest)))

    @property
    def solved(self) -> ProfileRoute:
        assert self.solution is not None
        return self._route(self.solution[0], middle(self.solution[1]))

    def _route(self, side: int, u: mpf) -> ProfileRoute:
        if (side, u) not in self._routes:
            value = side * exp2(u, max(ctx.prec, u.bc + 16))
            self._routes[side, u] = self.route_of(
                self.kernel.profile({**self.values, self.kernel.parameters[0]: value})
            )
        return self._routes[side, u]

    def _miss(self, side: int, request: Request, u: mpf, bits: int) -> arb:
        """p less the density asked for, over the smaller of that and its complement."""
        with ctx.workprec(bits + 56):
            p, q = (tight(x, self.values) for x in (self.density, 1 - self.density))
            coarse = request._replace(bits=bits, degree=0, depth=0, scale=magnitude(p * q) - 2)
            reading = self._route(side, u).read(coarse)
            return (reading.p - p) / p if p < q else (q - reading.q) / q

    def _signed_miss(self, side: int, request: Request, u: mpf, bits: int) -> arb:
        """Kept, as neighbouring brackets share their ends."""
        if (side, u) not in self._misses:
            found = self._miss(side, request, u, bits)
            self._misses[side, u] = found if accuracy(found) > 2 or bits >= 40 else self._miss(side, request, u, 40)
        return self._misses[side, u]

    def _solve(self, request: Request) -> tuple[int, arb]:
        bits = request.bits + 8
        if self.solution is not None and error(self.solution[1]) <= 2 - bits:
            return self.solution
        reason = "no value of it comes near"
        for side, *ends, least in chain(self._near_hint(request, bits), _outwards()):
            with suppress(Exhausted):
                try:
                    a, b = (self._signed_miss(side, request, u, least) for u in ends)
                    if min(accuracy(a), accuracy(b)) >= 1 and a * b < 0:
                        return self._refine(side, (ends[0], middle(a)), (ends[1], middle(b)), request, bits)
                except NotAKernel as refusal:
                    reason = str(refusal)
        raise NotAKernel(f"cannot solve for {self.kernel.parameters[0]} so that p = {self.density}: {reason}")

    def _refine(self, side: int, first: Point, second: Point, request: Request, bits: int) -> tuple[int, arb]:
        with ctx.workprec(bits + 64):
            u = refine_root(partial(self._miss, side, request), first, second, bits)
        self._route(side, middle(u)).validate(request)
        log_d, slope = math.log2(request.basis.approximate), (second[1] - first[1]) / (second[0] - first[0])
        apart = [x for x in self.hint if abs(x.log_d - log_d) > 1e-3]
        self.solution, self.hint[:] = (side, u), [*apart[-1:], Solved(log_d, side, middle(u), slope)]
        return self.solution

    def _near_hint(self, request: Request, bits: int) -> list[Bracket]:
        """From where the parameter would be if it followed a power of d, to past where Newton's step leads."""
        if not self.hint:
            return []
        first, last, log_d = self.hint[0], self.hint[-1], math.log2(request.basis.approximate)
        power = 0 if first is last else max(-4, min((last.u - first.u) / (last.log_d - first.log_d), 4))
        with suppress(Exhausted, NotAKernel), mp.workprec(bits + 48):
            u = last.u + power * (log_d - last.log_d) + mp.ldexp(1, -2 * bits // 3)  # never quite the solution
            step = middle(self._signed_miss(last.side, request, u, bits + 8)) / last.slope
            return [(last.side, u, u - max(-4, min(x * step, 4)), bits + 8) for x in (2, 8, 64, 1024)]
        return []


def _outwards() -> Iterator[Bracket]:
    offset = mp.mpf(1) / 1021  # keeps the ends off round numbers, where a solution may lie exactly
    for side in (1, -1):
        for near, far in pairwise(_OCTAVES):
            yield side, offset - far, offset - near, 4
            yield side, offset + near, offset + far, 4
