"""Choose the route to a kernel's eigenvalues on the sphere."""

from __future__ import annotations

import math
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

import sympy as sp
from flint import ctx

from ....arithmetic.balls import EXACT, ZERO, as_fraction
from ....errors import Exhausted
from ....formulas.evaluation import Values
from ....formulas.numbers import tight
from ....formulas.symbols import T
from ....kernels.kernel import probability
from ....kernels.profile import Profile
from ....kernels.sampled import SampledProfile
from ...common.basis import Basis
from ...common.calibration import CalibratedRoute
from ...common.projection import Projection, Request
from ...common.routes import ProfileRoute, Reading, Route
from .caps import LONGEST_BOUNDED, PiecewisePolynomial, hard_projection, hard_step
from .extrapolation import Roughness
from .lenses import Outline, outline
from .quadrature import Quadrature

if TYPE_CHECKING:
    from .by_values import ByValues


class SphereRoute(Route):
    """With what the routes to a trace at low d need to know."""

    def breaks(self) -> int:
        """Of a kernel that has an outline. Any other has none."""
        return 0

    def roughness(self) -> Roughness:
        return Roughness(inside=True, at_ends=False)

    def outline(self, basis: Basis) -> Outline:
        raise NotImplementedError


class FormulaRoute(ProfileRoute, SphereRoute):
    @property
    def is_indicator(self) -> bool:
        return self.profile.is_indicator

    def __init__(self, profile: Profile) -> None:
        super().__init__(profile)
        self.is_proved = (len(profile.pieces) == 1 or profile.degree is not None) and not isinstance(
            profile, SampledProfile
        )

    @cached_property
    def by_values(self) -> ByValues | None:
        if not isinstance(self.profile, SampledProfile):
            return None
        from .by_values import ByValues

        return ByValues(self.profile)

    def outline(self, basis: Basis) -> Outline:
        return outline(self.profile, basis)

    def roughness(self) -> Roughness:
        if self.by_values is not None:
            return self.by_values.roughness()
        powers = [x.exp for piece in self.profile.pieces for x in piece.formula.atoms(sp.Pow) if x.base.has(T)]
        root = math.lcm(*[x.q for x in powers if x.is_Rational])
        return Roughness(len(self.profile.pieces) > 1, self.profile.has_singular_end, root)

    def breaks(self) -> int:
        return len(self.profile.jumps) if self.profile.degree == 0 or self.profile.is_ramp else 0

    def _project(self, request: Request) -> Projection:
        if self.by_values is not None:
            found = self.by_values.project(request)
            self.useful_bits = self.by_values.most_bits + 32
            return found
        if self.profile.spread == EXACT:
            return Projection([ZERO] * (request.degree + 1), ZERO)
        if self.profile.jumps and self.profile.degree is not None and self.profile.degree <= 40:
            self.is_proved &= request.degree + 2 * self.profile.degree < LONGEST_BOUNDED
            return PiecewisePolynomial(self.profile).project(request)
        with suppress(Exhausted):
            return self.taylor.project(request)
        found = (quadrature := Quadrature(self.profile)).project(request)
        self.is_proved &= quadrature.is_proved
        return found


class HardRoute(SphereRoute):
    is_step = is_indicator = is_proved = True

    def __init__(self, p: sp.Expr, values: Values) -> None:
        self.p, self.values = probability(p, values, "the p of hard(p)"), values

    def outline(self, basis: Basis) -> Outline:
        return Outline([hard_step(self.p, self.values, basis)])

    def breaks(self) -> int:
        return 1

    def cutoff(self, request: Request) -> tuple[sp.Rational, sp.Rational]:
        """And the chance of an edge there."""
        with ctx.workprec(request.bits):
            cap, side, _ = hard_step(self.p, self.values, request.basis)
            return side * as_fraction(cap.cutoff), sp.S.Half

    def read(self, request: Request) -> Reading:
        p, q = (tight(x, self.values) for x in (self.p, 1 - self.p))
        self.is_proved &= request.degree < LONGEST_BOUNDED
        return Reading(p, q, hard_projection(self.p, self.values, request))


class SolvedRoute(CalibratedRoute, SphereRoute):
    route_of = FormulaRoute

    def roughness(self) -> Roughness:
        return FormulaRoute(self.solved.profile).roughness()

    def read(self, request: Request) -> Reading:
        found = super().read(request)
        self.useful_bits = self.solved.useful_bits
        return found
