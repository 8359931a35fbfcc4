"""A kernel of which hard(p) is a part. Each reading finds the cutoffs anew, to more bits than it needs."""

from __future__ import annotations

import math
from typing import Any, cast

import sympy as sp
from flint import ctx

from ...arithmetic.balls import power_of_two, widened
from ...formulas.evaluation import Values
from ...kernels.kernel import Kernel
from .basis import Basis
from .projection import Projection, Request
from .routes import ProfileRoute, Reading


class InnerStepsRoute:
    """A `Route` that leaves all else to that of the formula with its latest cutoffs."""

    is_step = is_proved = False

    def __init__(self, kernel: Kernel, values: Values, numerics: Any) -> None:
        self.kernel, self.values, self.route_of = (
            kernel,
            {**dict(kernel.values), **values},
            numerics.solved_route.route_of,
        )
        self._steps = [numerics.hard_route(x.node.args[0], self.values) for x in kernel.inner_steps]
        self._known: dict[sp.Rational, tuple[int, ProfileRoute]] = {}
        self.latest: ProfileRoute = self.route_of(kernel.profile(values))

    def __getattr__(self, name: str) -> Any:
        return getattr(self.latest, name)

    def at(self, request: Request) -> tuple[int, ProfileRoute]:
        """With the bits of its cutoffs."""
        basis = request.basis
        bits = request.bits + math.ceil(basis.log_multiplicity(request.degree)) + 2 * basis.bits + 64
        if self._known.get(basis.exact, (0,))[0] < bits:
            places = (x.cutoff(request._replace(bits=bits)) for x in self._steps)
            cutoffs = {
                x: y
                for step, place in zip(self.kernel.inner_steps, places, strict=True)
                for x, y in zip(step[1:], place, strict=True)
            }
            self._known[basis.exact] = bits, self.route_of(self.kernel.profile({**self.values, **cutoffs}))
        bits, self.latest = self._known[basis.exact]
        return bits, self.latest

    def read(self, request: Request) -> Reading:
        bits, route = self.at(request)
        p, q, (values, rest) = route.read(request)
        blur = power_of_two(2 * request.basis.bits + 8 - bits + 2 * max(0, route.spread))
        return Reading(
            widened(p, blur), widened(q, blur), Projection([widened(x, blur) for x in values], widened(rest, blur))
        )

    def validate(self, request: Request) -> None:
        self.at(request)[1].validate(request)

    def vanishes(self, k: int) -> bool:
        return False

    def outline(self, basis: Basis) -> Any:
        return cast(Any, self.at(Request(basis, ctx.prec, 0, 0, math.inf))[1]).outline(basis)
