"""Choose the route to a kernel's eigenvalues."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple, Protocol

import sympy as sp

from ..kernels.evaluation import Values
from ..kernels.kernel import probability
from ..kernels.profile import Profile
from .caps import PiecewisePolynomial, hard_projection
from .estimate import EXACT, ZERO, Estimate, Exhausted, from_formula
from .projection import Projection, Request
from .quadrature import Quadrature
from .taylor import Taylor


class Reading(NamedTuple):
    """p, 1 - p, and the projection of K less a constant."""

    p: Estimate
    q: Estimate
    projection: Projection


class Route(Protocol):
    def read(self, request: Request) -> Reading: ...

    def vanishes(self, k: int) -> bool: ...

    def validate(self, request: Request) -> bool:
        """Refuse what is no kernel, and say whether 0 <= K <= 1 is proved."""


class FormulaRoute:
    def __init__(self, profile: Profile) -> None:
        self.profile, self.vanishes = profile, profile.vanishes
        self.taylor = Taylor(profile)

    def validate(self, request: Request) -> bool:
        return bool(self.profile.validity)

    def read(self, request: Request) -> Reading:
        projection, level = self._project(request), self.profile.centred[0]
        p, q = (from_formula(x, self.profile.values) for x in (level, 1 - level))
        return Reading(p + projection.values[0], q - projection.values[0], projection)

    def _project(self, request: Request) -> Projection:
        if self.profile.spread == EXACT:
            return Projection([ZERO] * (request.degree + 1), ZERO)
        if self.profile.jumps and self.profile.degree is not None and self.profile.degree <= 40:
            return PiecewisePolynomial(self.profile).project(request)
        with suppress(Exhausted):
            return self.taylor.project(request)
        return Quadrature(self.profile).project(request)


class HardRoute:
    def __init__(self, p: sp.Expr, values: Values) -> None:
        self.p, self.values = probability(p, values, "the p of hard(p)"), values

    def vanishes(self, k: int) -> bool:
        return False

    def validate(self, request: Request) -> bool:
        return True

    def read(self, request: Request) -> Reading:
        p, q = (from_formula(x, self.values) for x in (self.p, 1 - self.p))
        return Reading(p, q, hard_projection(self.p, self.values, request))
