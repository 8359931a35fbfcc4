"""Choose the route to a kernel's eigenvalues."""

from __future__ import annotations

import math
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import sympy as sp
from flint import arb, ctx

from ...arithmetic.balls import EXACT, ZERO, magnitude
from ...errors import Exhausted, NotAKernel
from ...formulas.evaluation import Values
from ...formulas.numbers import tight
from ...formulas.symbols import T
from ...kernels.kernel import probability
from ...kernels.profile import Profile
from ..sphere.numeric.caps import PiecewisePolynomial, hard_projection, hard_step
from ..sphere.numeric.extrapolation import Roughness
from ..sphere.numeric.lenses import Outline, outline
from ..sphere.numeric.quadrature import Quadrature
from ..sphere.numeric.sphere import Sphere
from .projection import Projection, Request
from .taylor import Taylor


class Reading(NamedTuple):
    """p, 1 - p, and the projection of K less a constant."""

    p: arb
    q: arb
    projection: Projection

    def standardiser(self, raw: bool) -> arb:
        """1/sqrt(p(1 - p)), or 1 if `raw`. It is not finite while p or 1 - p is lost in its error."""
        if raw:
            return arb(1)
        if (variance := self.p * self.q) <= 0:
            raise NotAKernel("the kernel's mean is not strictly between 0 and 1: it must stay in [0, 1] and vary")
        return variance.rsqrt()


class Route:
    """A way to a kernel's eigenvalues in any dimension."""

    is_step = False  # with one jump and no slope, so that lambda_1 is the largest eigenvalue

    def breaks(self) -> int:
        """Of a kernel that has an outline. Any other has none."""
        return 0

    def read(self, request: Request) -> Reading:
        """p and 1 - p come at the current precision."""
        raise NotImplementedError

    def roughness(self) -> Roughness:
        return Roughness(inside=True, at_ends=False)

    def outline(self, sphere: Sphere) -> Outline:
        raise NotImplementedError

    def vanishes(self, k: int) -> bool:
        return False

    def ceiling(self, sphere: Sphere) -> float:
        """log2 of a quick bound on every |lambda_k|, and so on every trace after the second."""
        return 0

    def validate(self, request: Request) -> None:
        """Refuse what is no kernel."""


class FormulaRoute(Route):
    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.taylor = Taylor(profile)
        self.is_step = len(profile.jumps) == 1 and profile.degree == 0
        self._levels: tuple = (0,)  # a precision, and c and 1 - c to it

    def vanishes(self, k: int) -> bool:
        return self.profile.vanishes(k)

    def validate(self, request: Request) -> None:
        _ = self.profile.validity

    def outline(self, sphere: Sphere) -> Outline:
        return outline(self.profile, sphere)

    def roughness(self) -> Roughness:
        powers = [x.exp for piece in self.profile.pieces for x in piece.formula.atoms(sp.Pow) if x.base.has(T)]
        root = math.lcm(*[x.q for x in powers if x.is_Rational])
        return Roughness(len(self.profile.pieces) > 1, self.profile.has_singular_end, root)

    def breaks(self) -> int:
        return len(self.profile.jumps) if self.profile.degree == 0 or self.profile.is_ramp else 0

    def ceiling(self, sphere: Sphere) -> float:
        """For a kernel that is flat at 0, whose eigenvalues are far too small to be worth computing at large d.

        With B = E|K - c|, |lambda_k| <= 2B/sqrt(p(1 - p)), which is under 4 sqrt(B) if c is 0 or 1.
        """
        if not self.is_flat:
            return 0
        octaves = range(sphere.bits // 2 + 1)
        # On each octave of |t|, by P(|T| > r) <= 2 exp(-d r^2/2); and on what lies within the last.
        masses = [self.profile.spread_within(j) + 1 - 0.72 * sphere.approximate / 4 ** (j + 1) for j in octaves]
        mass = max(*masses, self.profile.spread_within(len(octaves))) + math.log2(len(octaves) + 1)
        level = self.profile.centred[0]
        variance = tight(level * (1 - level), self.profile.values)
        if level in (0, 1) or variance > 0 and mass < magnitude(variance) - 4:
            return 2 + mass / 2 if level in (0, 1) else 3 + mass - magnitude(variance) / 2
        return 0

    @cached_property
    def is_flat(self) -> bool:
        return self.profile.spread_within(10) < -100

    def read(self, request: Request) -> Reading:
        projection, level = self._project(request), self.profile.centred[0]
        if self._levels[0] < ctx.prec:
            self._levels = (ctx.prec, *(tight(x, self.profile.values) for x in (level, 1 - level)))
        _, p, q = self._levels
        return Reading(p + projection.values[0], q - projection.values[0], projection)

    def _project(self, request: Request) -> Projection:
        if self.profile.spread == EXACT:
            return Projection([ZERO] * (request.degree + 1), ZERO)
        if self.profile.jumps and self.profile.degree is not None and self.profile.degree <= 40:
            return PiecewisePolynomial(self.profile).project(request)
        with suppress(Exhausted):
            return self.taylor.project(request)
        return Quadrature(self.profile).project(request)


class HardRoute(Route):
    is_step = True

    def __init__(self, p: sp.Expr, values: Values) -> None:
        self.p, self.values = probability(p, values, "the p of hard(p)"), values

    def outline(self, sphere: Sphere) -> Outline:
        return Outline([hard_step(self.p, self.values, sphere)])

    def breaks(self) -> int:
        return 1

    def read(self, request: Request) -> Reading:
        p, q = (tight(x, self.values) for x in (self.p, 1 - self.p))
        return Reading(p, q, hard_projection(self.p, self.values, request))
