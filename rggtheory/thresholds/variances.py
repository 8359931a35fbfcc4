"""What `threshold` says of unequal variances: the ratio of norms that decides, and for given ones each test's n."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import sympy as sp
from flint import arb, ctx
from gmpy2 import mpq

from ..arithmetic.answers import Answer, shown
from ..arithmetic.digits import bits_for
from ..errors import InputError
from ..formulas.symbols import D, N
from ..gaussian.ratios import LimitRatios, Ratios
from ..kernels.kernel import Kernel
from ..results import Result
from ..spaces.registry import read_space
from ..subgraphs.multigraph import cycle
from .criteria import TEST, Criterion
from .scaling import Scaling

_STEP, _SMOOTH = "(|alpha|_2/|alpha|_3)^6", "(|alpha|_1/|alpha|_3)^6"


@dataclass(frozen=True, eq=False, repr=False)
class NormRatio(Result):
    """The ratio that meets n^3 at d_test, up to a constant. `value` is its number, or its leading term in d."""

    name: str
    value: sp.Expr | None


def deciding_ratio(space: Any, kernel: Kernel, digits: int) -> NormRatio | None:
    """If degree 1 leads, the triangle is the cube of the mean slope of K, times the sum of the cubed variances.

    For a kernel that is free of n and d, that slope is a constant or that of a step. Equal variances show which.
    """
    equal = Scaling(read_space("gaussian"), kernel, digits)
    if kernel.symbols & {N, D} or (size := equal.outcome(TEST).size) is None:
        return None
    slope = equal.scaled_eigenvalue(1, size) or sp.S.Zero
    power = {(mpq(3, 4), 0): 1, (3, 0): 2}.get(size)
    if not slope or power is None or (slope / D ** sp.Rational(power - 1, 2)).has(D):
        return None
    variances = space.source.variances
    found = Ratios(variances, digits) if variances is not None else LimitRatios(space.formula, digits)
    return NormRatio(_SMOOTH if power == 1 else _STEP, (found.smooth() if power == 1 else found.value(0)).value)


class AtGivenVariances:
    def __init__(self, space: Any, kernel: Kernel, n: int | None, digits: int) -> None:
        self.n, self.digits, self.holds_n = n, digits, N in kernel.symbols
        self.spectrum = space.spectrum(
            kernel if n is None else kernel.at(N, sp.Integer(n)), space.fixed_d, False, digits
        )
        if self.spectrum.is_symbolic:
            raise InputError("given variances need a number for each parameter of the kernel, and for any n in it")

    def _weight(self, criterion: Criterion) -> arb:
        return abs(
            self.spectrum.block_weight(criterion.graph or cycle(criterion.trace or 3), bits_for(self.digits) + 4)
        )

    def critical_n(self, criterion: Criterion) -> Answer:
        with ctx.workprec(bits_for(self.digits) + 32):
            if self.holds_n:
                return Answer(None)
            return shown(self._weight(criterion) ** (-1 / arb(float(criterion.power))), self.digits)

    def at_n(self, criterion: Criterion) -> Answer:
        with ctx.workprec(bits_for(self.digits) + 32):
            if self.n is None:
                return Answer(None)
            return shown(self._weight(criterion) ** 2 * self.n ** int(2 * criterion.power), self.digits)
