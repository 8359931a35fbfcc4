"""Rank small graphs by how far their signed counts reach, and add up what they show at one n and d."""

from __future__ import annotations

from functools import cache, cached_property, reduce
from operator import mul
from typing import NamedTuple

import sympy as sp
from flint import arb, ctx

from .. import limits, work
from ..arithmetic.answers import Answer, shown
from ..arithmetic.balls import ZERO
from ..arithmetic.digits import bits_for
from ..asymptotics.drifting import growth
from ..asymptotics.regimes import BOUNDED, HUGE
from ..errors import InputError
from ..formulas.numbers import decimal_of, tight
from ..formulas.symbols import D, N, typical_values
from ..kernels.kernel import Kernel, require_numbers
from ..spaces.protocols import Formulas, LatentSpace, Spectrum
from ..spaces.registry import spectrum_on
from ..subgraphs.catalogue import Shape, name_of, shape_of, shapes
from ..subgraphs.multigraph import Multigraph
from .analysis import Analysis
from .criteria import Criterion, signed_count

_WEIGHT_WORK = 0.25  # of the usual budget, for each graph
_ROOT_WORK = 3e6  # microseconds, for the root of a graph that is no cycle
_SHORT = 30  # edges times the degree, up to which a polynomial's weight is found exactly


class Ranked(NamedTuple):
    shape: Shape
    criterion: Criterion


class Ranking:
    def __init__(
        self, space: LatentSpace, kernel: Kernel, vertices: int, n: int | None, d: sp.Expr | None, digits: int
    ) -> None:
        self.space, self.vertices, self.n, self.d, self.digits = space, vertices, n, d, digits
        self.analysis, self.bits = Analysis(space, kernel, n, digits), bits_for(digits) + 8
        self.kernel = kernel if n is None else kernel.at(N, sp.Integer(n))
        self._is_homogeneous, self._edges = "homogeneous" in space.traits, (vertices + 1) * ("channel" in space.traits)
        self._exact, self._ball = cache(self._exactly), cache(self._as_ball)

    @cached_property
    def spectrum(self) -> Spectrum:
        """At d, or else in symbols."""
        if self.d is None:
            return self.space.spectrum(self.analysis.given, D, False, self.digits)
        return spectrum_on(self.space, self.kernel, self.d, False, self.digits, 1, _WEIGHT_WORK)

    def refuse_early(self) -> None:
        if self.analysis.symbols:
            raise InputError(
                f"graphs are ranked for one exponent at a time: set {self.analysis.symbols[0]}, or sweep over it"
            )
        if self.n is not None or self.d is not None:
            require_numbers(self.kernel)
        if self.d is not None and N in self.kernel.symbols:
            raise InputError("the kernel holds n, so its weights at d need n too")
        self.analysis.refuse_early()

    def assumptions(self) -> tuple[str, ...]:
        return self.analysis.scaling.assumptions() if self.analysis.free else ()

    def notes(self) -> list[str]:
        return [] if self.d is None else self.spectrum.notes

    def answers(self, row: Ranked) -> dict[str, Answer] | None:
        """None if the weight turns out to be 0. Each graph has a budget of its own."""
        with work.request(limits.REQUEST_WORK):
            weight, outcome = self.weight(row.shape.graph), self.analysis.outcome(row.criterion)
            if weight.value == 0 and outcome.size is None:
                return None
            return {
                "weight": weight,
                "law": Answer(outcome.law, outcome.reason or ""),
                "signal": self.signal(row.shape),
            }

    def root(self, row: Ranked) -> Answer:
        with work.request(limits.SEARCH_WORK if row.criterion.graph is None else _ROOT_WORK):
            return self.analysis.value(row.criterion).answer

    def candidates(self) -> list[Ranked]:
        """The graphs whose weight is no product of smaller ones', and is not 0 by symmetry."""
        blocks = (x for x in shapes(self.vertices, self._edges) if len(x.graph.parts(self._is_homogeneous)) == 1)
        symbolic = self.space.spectrum(self.analysis.given, D) if self.d is not None else self.spectrum
        return [
            Ranked(x, signed_count(name_of(x.graph), x.graph))
            for x in blocks
            if not (symbolic.weight_vanishes(x.graph) and self.spectrum.weight_vanishes(x.graph))
        ]

    def ranked(self, rows: list[Ranked]) -> list[Ranked]:
        """By the order of the law, and then its constant. Those with no law follow, by their signal or their root."""

        def key(row: Ranked) -> tuple:
            outcome = self.analysis.outcome(row.criterion)
            if outcome.size is None:
                size = (
                    self.root(row).value if self.d is None and not outcome.is_bounded else self.signal(row.shape).value
                )
                return BOUNDED, not outcome.is_bounded, abs(float(size or 0))
            constant = outcome.law and outcome.law.xreplace(typical_values(outcome.law.free_symbols - {N})) / growth(
                outcome.size
            )
            return (
                outcome.size,
                True,
                float(decimal_of(constant, 12)) if constant and constant.is_number and outcome.size != HUGE else 0,
            )

        return sorted(rows, key=key, reverse=True)

    def weight(self, block: Multigraph) -> Answer:
        """At d, or else its leading term."""
        if self.d is None:
            return self._leading.signed_weight(block)
        return exact if (exact := self._exact(block)) else shown(self._ball(block), self.digits)

    def _exactly(self, block: Multigraph) -> Answer | None:
        """For a polynomial, where that is cheap."""
        if self.spectrum.weight_vanishes(block):
            return Answer(sp.S.Zero)
        if not self.spectrum.is_algebraic or (self.spectrum.polynomial_degree or 4) * block.size > _SHORT:
            return None
        found = self.spectrum.signed_weight(block)
        return found if found.kind == "exact" else None

    def _as_ball(self, block: Multigraph) -> arb:
        with work.request(limits.REQUEST_WORK), ctx.workprec(self.bits + 32):
            exact = self._exact(block)
            return self.spectrum.block_weight(block, self.bits) if exact is None else tight(exact.value, {})

    @cached_property
    def _leading(self) -> Formulas:
        return self.spectrum.in_series(1)

    def signal(self, shape: Shape) -> Answer:
        if self.n is None or self.d is None:
            return Answer(None)
        with ctx.workprec(self.bits + 32):
            found = self._ball(shape.graph) * arb(shape.copies(self.n)).sqrt()
        return Answer(sp.S.Zero) if found.is_zero() else shown(found, self.digits)

    def advantage(self) -> Answer:
        """The sum of the squared signals of all graphs with no isolated vertex."""
        if self.n is None or self.d is None:
            return Answer(None)
        total = ZERO
        for shape in shapes(min(self.vertices, self.n), self._edges):
            factors = [self._ball(shape_of(block).graph) for block in shape.graph.parts(self._is_homogeneous)]
            with ctx.workprec(self.bits + 32):
                weight = ZERO if any(map(arb.is_zero, factors)) else reduce(mul, factors)
                total += weight * weight * shape.copies(self.n)
        return Answer(sp.S.Zero) if total.is_zero() else shown(total, self.digits)
