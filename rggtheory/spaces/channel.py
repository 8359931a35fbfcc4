"""Real-valued edges: each is f(t) plus N(0, 1) noise, and the null model has the constant mean E f (MWX section 2.4).

Here kappa is f - E f. An edge of multiplicity m stands for the m-th Hermite polynomial, whose mean is kappa^m/sqrt(m!).
Numbers are those of the edge probability 1/2 + f/M on the same space, scaled back.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import mul
from typing import Any, cast

import sympy as sp
from flint import arb, ctx

from ..arithmetic.balls import EXACT, UNKNOWN, magnitude, rational
from ..arithmetic.precision import refine
from ..arithmetic.roots import ROUGH
from ..errors import InputError
from ..formulas.numbers import ball
from ..formulas.symbols import hard, nodes
from ..kernels.kernel import Kernel
from ..kernels.line import stretched
from ..subgraphs.multigraph import Multigraph
from .common.by_numbers import NumericSpectrum
from .common.sampled_family import SampledFamily
from .protocols import LatentSpace, Peak, Sketch
from .registry import spectrum_on


class GaussianChannel:
    """A `LatentSpace` that leaves the points to its `base`."""

    def __init__(self, base: LatentSpace) -> None:
        self.base, self.place = base, f"{base.place}, seen through N(0, 1) noise"
        self.traits = frozenset({"channel"}) | base.traits & {"homogeneous"}
        self.spectrum, self.family = partial(NumericSpectrum, self), partial(_Family, self)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return GaussianChannel, (self.base,)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.base, name)

    def settle(self, kernel: Kernel) -> tuple[Kernel, dict[str, sp.Expr]]:
        if kernel.density is not None:
            raise InputError("real-valued edges have no density: set the parameter")
        return self.base.settle(replace(kernel, is_chance=False) if kernel.is_chance else kernel)

    def symmetric_mean(self, kernel: Kernel, d: sp.Expr) -> sp.Expr | None:
        if kernel.on_line:
            return cast(Any, self.base).symmetric_mean(kernel, d)
        return None if nodes(kernel.formula, hard) else kernel.typical.symmetric_mean

    def numbers(self, kernel: Kernel, d: sp.Rational, work_factor: float) -> ChannelNumbers:
        return ChannelNumbers(self.base, kernel, d, work_factor)


class _Family(SampledFamily):
    def __init__(self, space: GaussianChannel, kernel: Kernel, *others: Any) -> None:
        super().__init__(cast(LatentSpace, space), kernel, *others)
        self._points = space.base.family(kernel, *others)
        self.least, self.is_whole = self._points.least, self._points.is_whole

    def is_indicator(self) -> bool:
        return False

    def zigzag(self, x: sp.Rational) -> float:
        return self._points.zigzag(x)


class ChannelNumbers:
    notes = tuple[str, ...]()

    def __init__(self, base: LatentSpace, kernel: Kernel, d: sp.Rational, work_factor: float) -> None:
        self.level, self.size = (sp.S.Zero, 1) if kernel.hard_density is not None else (sp.S.Half, _size(kernel))
        chance = replace(kernel, formula=self.level + kernel.formula / self.size)
        self.chance = spectrum_on(base, chance, d, False, 15, 1, work_factor)
        self._inner = self.chance.numeric

    def density(self, bits: int) -> arb:
        """E f."""
        return refine(lambda: (self._inner.density(ctx.prec) - rational(self.level)) * self.size, bits)

    def densities(self, bits: int) -> list[arb]:
        return [self.density(bits)] * 2

    def _scaled(self, quantity: Callable[[int, float], arb], size: int, bits: int, enough: float = EXACT) -> arb:
        with ctx.workprec(bits + 32):
            scale = (mul(*self._inner.densities(bits + 8)).sqrt() * self.size) ** size
            return quantity(bits + 1, enough - magnitude(scale)) * scale

    def trace(self, m: int, bits: int, enough: float = EXACT) -> arb:
        return self._scaled(partial(self._inner.trace, m), m, bits, enough)

    def weight(self, block: Multigraph, bits: int, enough: float = EXACT) -> arb:
        with ctx.workprec(bits + 32):
            found = self._scaled(partial(self.chance.block_weight, block), block.size, bits, enough)
            return found * arb(block.edge_symmetry).rsqrt()

    def peak(self, bits: int) -> Peak:
        value, degree = self._inner.peak(bits + 1)
        return Peak(self._scaled(lambda *_: value, 1, bits), degree)

    def leading_degree(self, m: int) -> int | None:
        return self._inner.leading_degree(m)

    def ceiling(self, block: Multigraph) -> arb:
        is_bounded = not self.chance.kernel.on_line and block.size == len(block.edges)
        return self._scaled(lambda *_: self._inner.ceiling(block), block.size, ROUGH) if is_bounded else UNKNOWN

    def sketch(self) -> Sketch:
        found = self.chance.sketch()
        return found._replace(formulas=tuple((x - self.level) * self.size for x in found.formulas))


def _size(kernel: Kernel) -> int:
    """A power of 2 that is at least 4|f|; on Gaussian points, at least that near 0."""
    profile = stretched(kernel, {}) if kernel.on_line else kernel.typical
    return 2 ** math.ceil(3 + max(0, profile.spread, magnitude(ball(profile.centred[0], profile.values))))
