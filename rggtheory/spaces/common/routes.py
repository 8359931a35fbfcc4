"""What every route to a kernel's eigenvalues offers."""

from __future__ import annotations

import math
from functools import cached_property
from typing import NamedTuple

import sympy as sp
from flint import arb, ctx

from ...arithmetic.balls import ZERO, magnitude
from ...errors import NotAKernel
from ...formulas.numbers import tight
from ...kernels.profile import Profile
from .basis import Basis
from .projection import Projection, Request
from .taylor import Taylor

_MEAN = sp.Dummy("p")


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

    useful_bits: float = math.inf  # past which a reading gains nothing
    is_step = False  # with one jump and no slope, so that lambda_1 is the largest eigenvalue
    is_proved = False  # whether all its errors so far were bounded; if not, some may be estimated

    @property
    def spread(self) -> float:
        """log2 of a bound on |K - c|, for some constant c."""
        return 0

    @property
    def is_indicator(self) -> bool:
        """Whether K is known to take only the values 0 and 1."""
        return False

    def read(self, request: Request) -> Reading:
        """p and 1 - p come at the current precision."""
        raise NotImplementedError

    def vanishes(self, k: int) -> bool:
        return False

    def validate(self, request: Request) -> None:
        """Refuse what is no kernel."""

    def power(self, m: int, mean: sp.Rational) -> Route:
        """To (K - mean)^m, for a kernel that is no indicator."""
        raise NotImplementedError


class ProfileRoute(Route):
    """For a formula with a number for every symbol."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.taylor = Taylor(profile)
        self.is_step = len(profile.jumps) == 1 and profile.degree == 0
        self._levels = (0, ZERO, ZERO)  # a precision, and c and 1 - c to it

    def vanishes(self, k: int) -> bool:
        return self.profile.vanishes(k)

    def validate(self, request: Request) -> None:
        _ = self.profile.validity

    def read(self, request: Request) -> Reading:
        projection, level = self._project(request), self.profile.centred[0]
        if self._levels[0] < ctx.prec:
            self._levels = ctx.prec, tight(level, self.profile.values), tight(1 - level, self.profile.values)
        _, p, q = self._levels
        return Reading(p + projection.values[0], q - projection.values[0], projection)

    @property
    def spread(self) -> float:
        return self.profile.spread

    def power(self, m: int, mean: sp.Rational) -> Route:
        return type(self)(type(self.profile)((self.profile.formula - _MEAN) ** m, {**self.profile.values, _MEAN: mean}))

    def _project(self, request: Request) -> Projection:
        """Of K less its level."""
        raise NotImplementedError

    def ceiling(self, basis: Basis) -> float:
        """log2 of a bound on every |lambda_k|, where K is so flat at 0 that they are not worth computing.

        With B = E|K - c|, |lambda_k| <= 2B/sqrt(p(1 - p)), which is under 4 sqrt(B) if c is 0 or 1.
        """
        if not self.is_flat:
            return 0
        octaves = range(basis.bits // 2 + 1)
        # On each octave of |t|, by P(|T| > r) <= 2 exp(-d r^2/2); and on what lies within the last.
        masses = [self.profile.spread_within(j) + 1 - 0.72 * basis.approximate / 4 ** (j + 1) for j in octaves]
        mass = max(*masses, self.profile.spread_within(len(octaves))) + math.log2(len(octaves) + 1)
        level = self.profile.centred[0]
        variance = tight(level * (1 - level), self.profile.values)
        if level in (0, 1) or variance > 0 and mass < magnitude(variance) - 4:
            return 2 + mass / 2 if level in (0, 1) else 3 + mass - magnitude(variance) / 2
        return 0

    @cached_property
    def is_flat(self) -> bool:
        return self.profile.spread_within(10) < -100
