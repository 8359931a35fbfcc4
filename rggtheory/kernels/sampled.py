"""The shape of a kernel of which only values can be had."""

from __future__ import annotations

import math
from functools import cached_property

from flint import arb, ctx

from ..arithmetic.algebras import REAL
from ..arithmetic.balls import magnitude
from ..errors import InputError, NotAKernel
from ..formulas.evaluation import as_function
from ..formulas.numbers import ball
from .bounds import Verdict
from .profile import Profile

_STEPS = 256  # in the angle


def only_on_sphere() -> InputError:
    return InputError("a table, or a callable that gives only numbers, is for the sphere and d >= 2: type a formula")


class SampledProfile(Profile):
    """Nothing is proved of it."""

    has_singular_end, symmetric_mean = False, None

    @cached_property
    def samples(self) -> list[tuple[float, arb]]:
        """Of K, at each angle asin t."""
        angles, found = [math.pi * ((j + 0.382) / _STEPS - 0.5) for j in range(_STEPS)], []
        with ctx.workprec(64):
            for low, high, formula in self.pieces:
                function, ends = as_function(formula, REAL, self.values), (low.ball(), high.ball())
                found += [(x, function(t)) for x in angles if ends[0] < (t := arb(x).sin()) < ends[1]]
        return found

    @cached_property
    def spread(self) -> float:
        level = ball(self.centred[0], self.values)
        return max(-1000, 2 + max(magnitude(x - level) for _, x in self.samples))

    def spread_within(self, octave: int) -> float:
        return self.spread

    @property
    def is_constant(self) -> bool:
        return all(x.overlaps(self.samples[0][1]) for _, x in self.samples)

    def verdict(self, wanted: Verdict) -> Verdict:
        with ctx.workprec(64):
            ends = [
                (x * math.pi / 2, as_function(self.pieces[min(0, -x)].formula, REAL, self.values)(arb(x)))
                for x in (-1, 1)
            ]
        for angle, x in (*ends, *self.samples):
            if x < 0 or x > 1:
                t = math.sin(angle)
                raise NotAKernel(
                    f"the kernel leaves [0, 1]: at t = {t:.3g} it is {float(x):.6g}. Scale or shift it", arb(t)
                )
        return Verdict.UNPROVED
