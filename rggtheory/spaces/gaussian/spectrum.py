"""A kernel's `Spectrum` on points that are not alike. It has p, traces and weights, but no eigenvalues."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, reduce
from operator import mul
from typing import Any, cast

import sympy as sp
from flint import arb, ctx

from ...arithmetic.answers import Answer, shown
from ...arithmetic.balls import EXACT, UNKNOWN, ZERO, as_fraction
from ...arithmetic.digits import bits_for
from ...errors import InputError, NotAKernel
from ...formulas.symbols import D, Switch, T, elementary, typical_values
from ...kernels.checks import check_kernel
from ...kernels.kernel import CUTOFF, Kernel
from ...kernels.line import stretched
from ...subgraphs.multigraph import Multigraph
from ..common.in_series import InSeries
from ..protocols import Formulas, Sketch

_NO_FORMULA = "no closed form is known on Gaussian points: give d and every parameter for a number, or ask for a series"


def on_line(kernel: Kernel) -> Kernel:
    if kernel.variables == "t and dist":
        raise InputError("on Gaussian points a kernel is of t or of dist, and not of both")
    return kernel if kernel.on_line else replace(kernel, on_line=True)


def settle(kernel: Kernel) -> tuple[Kernel, dict[str, sp.Expr]]:
    """Symmetry may give the density at 0, as for logistic(t + b) at 1/2; no rounded solution keeps its zeros."""
    kernel = on_line(kernel)
    if kernel.density is not None:
        with suppress(NotAKernel):
            centred = replace(kernel, density=None).at(parameter := kernel.parameters[0], sp.S.Zero)
            if centred.formula.has(T) and symmetric_mean(centred) == kernel.density:
                return centred, {parameter.name: sp.S.Zero}
    return kernel, {}


def symmetric_mean(kernel: Kernel) -> sp.Expr | None:
    """Of a constant plus an odd function of t."""
    if kernel.is_radial or kernel.hard_density is not None:
        return None
    return stretched(kernel, typical_values(kernel.symbols)).symmetric_mean


class GaussianSpectrum:
    traits, polynomial_degree, is_algebraic, is_indicator = frozenset[str](), None, False, False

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
        kernel, solved = settle(kernel)
        self.space, self.limit, self.kernel, self.d = space, space.limit, kernel if d == D else kernel.at(D, d), d
        self.raw, self.digits, self.degree, self.work_factor, self.bits = raw, digits, 0, work_factor, bits_for(digits)
        self.solved, self.notes = (
            {name: Answer(x) for name, x in solved.items()},
            [*check_kernel(self.kernel), *space.notes],
        )
        self.is_symbolic = d == D or bool(
            self.kernel.symbols - {*self.kernel.parameters[: self.kernel.density is not None]}
        )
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
        return symmetric_mean(self.kernel)

    def known_density(self) -> sp.Expr | None:
        known = self.kernel.known_density or self._symmetric_mean
        return None if known is None or self.kernel.values or known.has(Switch) else elementary(known)

    def density(self) -> Answer:
        known = self.known_density()
        return self._shown(lambda: self.numeric.density(self.bits)) if known is None else Answer(known)

    def trace(self, m: int) -> Answer:
        if m == 2 and (self.kernel.is_indicator or self.kernel.hard_density is not None):
            return Answer(sp.S.One)
        return self._shown(lambda: self.numeric.trace(m, self.bits))

    def weight_vanishes(self, graph: Multigraph) -> bool:
        """For a lone edge; and for an odd kernel, as turning one point to its opposite shows."""
        if graph.has_loop:
            raise InputError("with a kernel the graph may have no loop: leave it out")
        is_odd = any(j % 2 for j in graph.degrees) and self._symmetric_mean is not None
        return is_odd or any(part.size == 1 for part in graph.components())

    def signed_weight(self, graph: Multigraph) -> Answer:
        if self.weight_vanishes(graph):
            return Answer(sp.S.Zero)
        if not (parts := graph.components()):
            return Answer(sp.S.One)
        bits = self.bits + len(parts).bit_length()
        return self._shown(lambda: reduce(mul, [self.block_weight(part, bits) for part in parts]))

    def block_weight(self, block: Multigraph, bits: int, enough: float = EXACT) -> arb:
        if self.weight_vanishes(block):
            return ZERO
        return (
            self.numeric.trace(block.size, bits, enough) if block.is_cycle else self.numeric.weight(block, bits, enough)
        )

    def divergence(self, n: int, bits: int) -> arb:
        return UNKNOWN

    def sketch(self) -> Sketch:
        kernel, values = self.numeric.kernel, dict(self.kernel.values)
        if self.kernel.known_density is not None:
            unknown = CUTOFF if self.kernel.hard_density is not None else self.kernel.parameters[0]
            values[unknown] = as_fraction(self.numeric.parameter(32))
        return Sketch((), (kernel.formula,), values, "dist" if kernel.is_radial else "t")

    def _shown(self, compute: Callable[[], arb]) -> Answer:
        if self.is_symbolic:
            return Answer(None, _NO_FORMULA)
        with ctx.workprec(self.bits + 32):
            return shown(compute(), self.digits)
