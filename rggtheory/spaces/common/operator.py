"""A kernel as an operator in one dimension: each value by the best route that there is."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, reduce
from operator import mul
from typing import TYPE_CHECKING, ClassVar

import sympy as sp
from flint import arb, ctx

from ...arithmetic.answers import Answer, shown
from ...arithmetic.balls import EXACT, ZERO, ends, rational
from ...arithmetic.digits import bits_for
from ...arithmetic.precision import refine
from ...asymptotics.limit import Limit
from ...errors import InputError, TooLarge
from ...formulas.evaluation import Values
from ...formulas.numbers import tight
from ...formulas.symbols import D, Switch, elementary
from ...kernels.checks import check_kernel
from ...kernels.kernel import Kernel
from ...subgraphs.multigraph import Multigraph
from ...subgraphs.networks import reduced
from ..protocols import Formulas
from .closed_forms import ClosedForms, NoClosedForm
from .density import settle_density
from .in_series import InSeries
from .numeric import Numerics
from .polynomial import PolynomialKernel
from .routes import Route

_MOST_EXACT_TERMS = 50_000
_DENSE_WORK = 6  # times the usual budget, for a graph that is not series-parallel

if TYPE_CHECKING:
    from .truncated import Truncation


class Operator:
    """A `Spectrum`, put together from a space's closed forms, numbers and expansion."""

    forms: ClassVar[type[ClosedForms]]
    numerics: ClassVar[type[Numerics]]
    limit: ClassVar[type[Limit]]
    traits = frozenset({"homogeneous"})
    _route: Route | None = None

    def __init__(
        self,
        kernel: Kernel,
        d: sp.Expr,
        raw: bool = False,
        digits: int = 15,
        degree: int = 1,
        work_factor: float = 1,
        hint: list | None = None,
        route: Route | None = None,
    ) -> None:
        self._route = route
        kernel, solved = settle_density(kernel, self.forms)
        self.kernel, self._hint = kernel if d == D else kernel.at(D, d), hint
        self.d, self.raw, self.digits, self.degree, self.work_factor = d, raw, digits, degree, work_factor
        self.bits = bits_for(digits)
        self.solved = {name: Answer(elementary(value.xreplace({D: d}))) for name, value in solved.items()}
        self.notes = check_kernel(self.kernel, raw)
        open_symbols = self.kernel.symbols - set(self.kernel.parameters if self.kernel.density is not None else [])
        self.is_symbolic = d == D or bool(open_symbols)
        if self.is_symbolic:
            self.notes += self._conventions()
        elif not raw:
            self._validate()
        if not self.is_symbolic and self.kernel.density is not None:
            self.solved[self.kernel.parameters[0].name] = shown(self.numeric.parameter(self.bits), digits)

    def __getstate__(self) -> dict[str, object]:
        return {key: value for key, value in vars(self).items() if not hasattr(type(self), key)}  # not the caches

    @cached_property
    def numeric(self) -> Numerics:
        route = self._route or self.numerics.route_for(self.kernel, {}, self._hint)
        return self.numerics(route, self.numerics.basis_at(self.d), self.raw, self.work_factor)

    @cached_property
    def polynomial_degree(self) -> int | None:
        return self.forms.degree_of(self.kernel, self.d)

    def as_polynomial(self) -> sp.Expr | None:
        return None if self.polynomial_degree is None else self.kernel.typical.folds[0].left

    @property
    def is_algebraic(self) -> bool:
        return (self.polynomial_degree or 99) <= 12

    @property
    def is_indicator(self) -> bool:
        return self.kernel.typical.is_indicator

    def in_series(self, count: int) -> Formulas:
        return InSeries(self, count)

    def multiplicities(self) -> list[sp.Expr]:
        return self.forms.multiplicities(self.d, self.degree)

    def known_density(self) -> sp.Expr | None:
        known = self.kernel.known_density or self.forms.symmetric_mean(self.kernel, self.d)
        return None if known is None or self.kernel.values or known.has(Switch) else elementary(known)

    def density(self) -> Answer:
        if (known := self.known_density()) is not None:
            return Answer(known)
        return self._exactly(lambda exact: exact.density()) or self._shown(self.numeric.density(self.bits))

    def eigenvalues(self, factors: list[sp.Expr] | None = None) -> list[Answer]:
        """For each degree; times the factors, if any, before rounding."""
        factors = factors or [sp.S.One] * (self.degree + 1)
        closed = {k: self.closed_eigenvalue(k) for k in range(self.degree + 1)}
        answers = {k: x._replace(value=x.value and x.value * factors[k]) for k, x in closed.items() if x is not None}
        if pending := [k for k in closed if k not in answers]:
            found = self.numeric.eigenvalues(pending, self.bits + 4)
            with ctx.workprec(self.bits + 16):
                for k, estimate in zip(pending, found, strict=True):
                    answers[k] = self._shown(estimate if factors[k] is sp.S.One else estimate * tight(factors[k], {}))
        return [answers[k] for k in closed]

    def closed_eigenvalue(self, k: int) -> Answer | None:
        if k == 0:
            return self.density() if self.raw else Answer(sp.S.Zero)
        if self.vanishes(k) or not (self.is_symbolic or self.kernel.values) and self._vanishes_here(k):
            return Answer(sp.S.Zero)
        return self._exactly(lambda exact: exact.eigenvalue(k))

    def trace(self, m: int) -> Answer:
        if m == 2 and self.is_indicator:
            return self.density() if self.raw else Answer(sp.S.One)
        return self._exactly(lambda exact: exact.trace(m)) or self._shown(self.numeric.trace(m, self.bits))

    def proves_trace(self, m: int, low: sp.Expr, high: sp.Expr) -> bool:
        """Whether the plain series bounds it there, with no extrapolation."""
        plain = self.numerics(self.numerics.route_for(self.kernel, {}, self._hint), self.numeric.basis, self.raw, 0.2)
        plain.may_estimate = False
        with ctx.workprec(self.bits + 64):
            return (
                rational(sp.Rational(low)) < plain.trace(m, self.bits) < rational(sp.Rational(high)) and plain.is_proved
            )

    def weight_vanishes(self, graph: Multigraph) -> bool:
        """As turning one side of a bridge shows, or one point to its opposite."""
        if graph.has_loop:
            raise InputError("with a kernel the graph may have no loop: leave it out")
        return (
            any(block.size == 1 for block in graph.blocks()) or any(j % 2 for j in graph.degrees) and self.vanishes(2)
        )

    def signed_weight(self, graph: Multigraph) -> Answer:
        """A raw operator stands for a Taylor polynomial, which may leave [0, 1]."""
        if self.weight_vanishes(graph):
            return Answer(sp.S.Zero)
        if self.as_polynomial() is not None:
            try:
                kappa = PolynomialKernel(self, False)
                cure = (
                    f"{'give d and every parameter' if self.is_symbolic else 'take a smaller graph'}, or a lower degree"
                )
                return kappa.standardised(kappa.exact.graph_mean(graph, kappa.centred, cure), graph.size)
            except TooLarge:
                if self.is_symbolic or self.raw:
                    raise
        return self._of_blocks(graph.blocks())

    def block_weight(self, block: Multigraph, bits: int, enough: float = EXACT) -> arb:
        def routes(bits: int) -> list[Route]:
            if self.kernel.density is None:
                return [self.numeric.route]
            return [self.numerics.route_for(replace(self.kernel, density=None), x) for x in self.settings(bits)]

        if self.weight_vanishes(block):
            return ZERO
        if block.is_cycle:
            return self.numeric.trace(block.size, bits, enough)
        if (network := reduced(block)) is not None:
            return self.numeric.network_weight(network, block.size, routes, bits, enough)
        self.numeric.has_fitted = True
        budget = _DENSE_WORK * self.numeric.request(bits).budget
        return self.truncation()(block, self.numeric, routes, bits, budget).weight(enough)

    def truncation(self) -> type[Truncation]:
        """It is loaded on first use."""
        raise NotImplementedError

    def _of_blocks(self, blocks: list[Multigraph]) -> Answer:
        """Blocks are independent, as each can be turned about its cut vertex."""
        if self.is_symbolic or len(blocks) < 2 and all(x.is_cycle for x in blocks):
            missing = Answer(None, f"{NoClosedForm()}: give d and every parameter for a number, or ask for a series")
            traces = [self.trace(x.size) if x.is_cycle else missing for x in blocks]
            if len(traces) == 1:
                return traces[0]
            return missing if any(x.value is None for x in traces) else Answer(sp.Mul(*[x.value for x in traces]))
        bits, shapes = self.bits + 2 + len(blocks).bit_length(), [reduced(x) or x for x in blocks]
        weights = {shape: self.block_weight(x, bits) for shape, x in dict(zip(shapes, blocks, strict=True)).items()}
        with ctx.workprec(bits + 16):
            return self._shown(reduce(mul, [weights[shape] for shape in shapes]))

    def settings(self, bits: int) -> list[Values]:
        """The values of the symbols that are left in the formula: two sets, if they bracket a solved parameter."""
        values = dict(self.kernel.values)
        if self.kernel.density is None:
            return [values]
        return [{**values, self.kernel.parameters[0]: end} for end in ends(self.numeric.parameter(bits))]

    def enclose(self, compute: Callable[[Values], arb]) -> arb:
        """A quantity in ball arithmetic, with a few bits to spare."""
        return refine(lambda: reduce(arb.union, map(compute, self.settings(ctx.prec))), self.bits + 8)

    def _exactly(self, compute: Callable[[ClosedForms], sp.Expr]) -> Answer | None:
        """A closed form, or why there is none if a formula is wanted. None leaves the value to the numeric layer."""
        if not self.is_symbolic and not self._is_small_polynomial:
            return None
        try:
            value = compute(self._exact)
        except (NoClosedForm, TooLarge) as reason:
            missing = ["d"] * (self.d == D) + sorted(symbol.name for symbol in self.kernel.symbols - {D})
            cure = f"give {' and '.join(missing[:1] if self.kernel.density else missing)} for a number"
            return Answer(None, f"{reason}: {cure}") if self.is_symbolic else None
        return Answer(value)

    @cached_property
    def _is_small_polynomial(self) -> bool:
        highest = self.polynomial_degree
        return highest is not None and highest * min(highest, self.degree + 1) <= _MOST_EXACT_TERMS

    @cached_property
    def _exact(self) -> ClosedForms:
        return self.forms(self.kernel, self.d, self.raw, self.degree)

    def _shown(self, estimate: arb) -> Answer:
        return shown(estimate, self.digits, self.numeric.is_proved)

    def vanishes(self, k: int) -> bool:
        """By symmetry, or by polynomial form."""
        raise NotImplementedError

    def _vanishes_here(self, k: int) -> bool:
        """Zeros that come from a cutoff meeting a root of a polynomial, in this dimension only."""
        raise NotImplementedError

    def _conventions(self) -> list[str]:
        """What a reader of the formulas must know."""
        raise NotImplementedError

    def _validate(self) -> None:
        """Refuse what passes the range check, but is no kernel on this space."""
