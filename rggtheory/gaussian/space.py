"""N(0, diag alpha/sum alpha) as a `LatentSpace`."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial
from typing import cast

import sympy as sp

from .. import limits
from ..arithmetic.balls import EXACT
from ..arithmetic.roots import ROUGH
from ..asymptotics.limit import Limit
from ..asymptotics.regimes import NoLaw
from ..errors import InputError, TooLarge
from ..formulas.quantities import Quantity, read_integer
from ..kernels.kernel import Kernel
from ..spaces.common.sampled_family import SampledFamily
from ..spaces.gaussian.space import GaussianPoints
from ..spaces.gaussian.symmetry import settle
from ..spaces.protocols import Balls, Family
from ..subgraphs.multigraph import Multigraph
from .growth import Growth
from .ratios import Ratios
from .reading import Source, variances_of
from .variances import Variances

_MARGIN = 100


class UnequalPoints(GaussianPoints):
    """Either the variances are given, and with them d; or there is a `formula` for them in i and d."""

    traits = frozenset({"gaussian", "unequal"})

    def __init__(self, source: Source, digits: int) -> None:
        self.source, self.formula, self.digits = source, source.formula, digits
        self.place = f"Gaussian points with {source.text}, scaled to add up to 1"
        self.fixed_d = None if source.variances is None else sp.Integer(source.variances.d)

    @cached_property
    def growth(self) -> Growth:
        try:
            return Growth(self.formula, self.digits)
        except TooLarge as reason:
            raise NoLaw(str(reason)) from None

    @property
    def limit(self) -> Callable[..., Limit]:
        from .limit import UnequalLimit

        return partial(UnequalLimit, self)

    @property
    def family(self) -> Callable[..., Family]:
        return partial(WholeFamily, self)

    def dimension(self, value: Quantity) -> sp.Rational:
        d = read_integer(value, "d", 1, 10**limits.D_EXPONENT, f"10^{limits.D_EXPONENT}")
        if self.fixed_d not in (None, d):
            raise InputError(f"there are {self.fixed_d} variances, but d is {d}: leave out d")
        return sp.Integer(d)

    def variances(self, d: sp.Expr) -> Variances:
        return self.source.variances or variances_of(self.formula, int(d))

    def settle(self, kernel: Kernel) -> tuple[Kernel, dict[str, sp.Expr]]:
        if kernel.variables != "t":
            raise InputError("with unequal variances a kernel is of t, and not of the distance")
        return settle(kernel)

    def numbers(self, kernel: Kernel, d: sp.Rational, work_factor: float) -> Balls:
        from .numbers import UnequalNumbers

        variances = self.variances(d)
        if variances.uncertainty == EXACT and (count := variances.isotropic_dimension()):
            return super().numbers(kernel, sp.Integer(count), work_factor)
        return UnequalNumbers(kernel, variances, work_factor)

    def inner_product_moment(self, graph: Multigraph, d: sp.Expr) -> tuple[sp.Expr, sp.Expr | None]:
        raise InputError("with unequal variances, give a kernel")


class WholeFamily(SampledFamily):
    least, is_whole = sp.Integer(1), True

    def top(self, bound: int, m: int | None) -> sp.Integer:
        """The effective dimension may be any power of d, so go out until the energy and the cumulants allow no root."""
        for power in (2, 3, 4, 6, 8, 11, 16, 22, 32, 64):
            if self.refusal(d := sp.Integer(10**power)) is None:
                dim3, dim4, _ = Ratios(cast(UnequalPoints, self.space).variances(d), 3).balls()
                if _MARGIN * bound * self.at(d).trace(2, ROUGH) ** 2 < (dim4 if m == 4 else dim3):
                    break
        return d
