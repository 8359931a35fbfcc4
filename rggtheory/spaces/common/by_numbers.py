"""A `Spectrum` with no closed forms and no list of eigenvalues. Its space gives p, traces and weights as balls."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, reduce
from operator import mul
from typing import Any, cast

import sympy as sp
from flint import arb, ctx

from ...arithmetic.answers import Answer, shown
from ...arithmetic.balls import EXACT, UNKNOWN, ZERO
from ...arithmetic.digits import bits_for
from ...errors import InputError
from ...formulas.symbols import D, Switch, elementary
from ...kernels.checks import check_kernel
from ...kernels.kernel import Kernel
from ...subgraphs.multigraph import Multigraph
from ..protocols import Formulas, Sketch
from .in_series import InSeries

_NO_FORMULA = "no closed form is known for this model: give d and every parameter for a number, or ask for a series"


class NumericSpectrum:
    polynomial_degree, is_algebraic, is_indicator = None, False, False

    def __init__(
        self,
        space: Any,
        kernel: Kernel,
        d: sp.Expr,
        raw: bool = False,
        digits: int = 15,
        degree: int = 1,
        work_factor: float = 1,
        hint: list | None = None,
        route: None = None,
    ) -> None:
        if raw:
            raise InputError("on Gaussian points only the standardised kernel has a spectrum here: leave out raw")
        (kernel, solved), self.traits = space.settle(kernel), space.traits
        self.space, self.limit, self.kernel, self.d = space, space.limit, kernel if d == D else kernel.at(D, d), d
        self.raw, self.digits, self.degree, self.work_factor, self.bits = raw, digits, 0, work_factor, bits_for(digits)
        self.solved, self.notes = (
            {name: Answer(x) for name, x in solved.items()},
            check_kernel(self.kernel),
        )
        self.is_symbolic = d == D or bool(
            self.kernel.symbols - {*self.kernel.parameters[: self.kernel.density is not None]}
        )
        self.notes += [] if self.is_symbolic else self.numeric.notes
        if not self.is_symbolic and self.kernel.density is not None:
            self.solved[self.kernel.parameters[0].name] = shown(self.numeric.parameter(self.bits), digits)

    def __getstate__(self) -> dict[str, object]:
        return {key: value for key, value in vars(self).items() if key != "numeric"}

    @cached_property
    def numeric(self) -> Any:
        return self.space.numbers(self.kernel, self.d, self.work_factor)

    def in_series(self, count: int) -> Formulas:
        return InSeries(cast(Any, self), count)

    def eigenvalues(self, factors: list[sp.Expr] | None = None) -> list[Answer]:
        return []

    def multiplicities(self) -> list[sp.Expr]:
        return []

    @cached_property
    def _symmetric_mean(self) -> sp.Expr | None:
        return self.space.symmetric_mean(self.kernel, self.d)

    def known_density(self) -> sp.Expr | None:
        known = self.kernel.known_density or self._symmetric_mean
        return None if known is None or self.kernel.values or known.has(Switch) else elementary(known)

    def density(self) -> Answer:
        known = self.known_density()
        return self._shown(lambda: self.numeric.density(self.bits)) if known is None else Answer(known)

    def trace(self, m: int) -> Answer:
        if m == 2 and self.kernel.is_chance and (self.kernel.is_indicator or self.kernel.hard_density is not None):
            return Answer(sp.S.One)
        return self._shown(lambda: self.numeric.trace(m, self.bits))

    def proves_trace(self, m: int, low: sp.Expr, high: sp.Expr) -> bool:
        return False

    def weight_vanishes(self, graph: Multigraph) -> bool:
        """For a lone edge; and for an odd kernel, as turning one point to its opposite shows."""
        if graph.has_loop:
            raise InputError("with a kernel the graph may have no loop: leave it out")
        is_odd = any(j % 2 for j in graph.degrees) and self._symmetric_mean is not None
        return is_odd or any(part.size == 1 for part in graph.parts("homogeneous" in self.traits))

    def signed_weight(self, graph: Multigraph) -> Answer:
        if self.weight_vanishes(graph):
            return Answer(sp.S.Zero)
        if not (parts := graph.parts("homogeneous" in self.traits)):
            return Answer(sp.S.One)
        bits = self.bits + len(parts).bit_length()
        return self._shown(lambda: reduce(mul, [self.block_weight(part, bits) for part in parts]))

    def block_weight(self, block: Multigraph, bits: int, enough: float = EXACT) -> arb:
        if self.weight_vanishes(block):
            return ZERO
        if block.is_cycle and block.order > 2:
            return self.numeric.trace(block.size, bits, enough)
        return self.numeric.weight(block, bits, enough)

    def divergence(self, n: int, bits: int) -> arb:
        return UNKNOWN

    def sketch(self) -> Sketch:
        return self.numeric.sketch()

    def _shown(self, compute: Callable[[], arb]) -> Answer:
        if self.is_symbolic:
            return Answer(None, _NO_FORMULA)
        with ctx.workprec(self.bits + 32):
            return shown(compute(), self.digits)
