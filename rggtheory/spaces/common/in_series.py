"""The spectrum as series in 1/d, with n and the parameters held fixed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import sympy as sp
from gmpy2 import mpq
from sympy.core.evalf import PrecisionExhausted

from ... import limits, work
from ...arithmetic.answers import Answer
from ...asymptotics.coefficients import Coefficients, plain_symbols
from ...asymptotics.drifting import as_formula
from ...asymptotics.expansion import Expander
from ...asymptotics.graph_weights import graph_weight
from ...asymptotics.layered import TaylorCoefficient
from ...asymptotics.limit import Limit
from ...asymptotics.limit_spectrum import ExpandedSpectrum
from ...asymptotics.normal_means import MOST_DIGITS, NormalMean
from ...asymptotics.regimes import Monomial, NoLaw, Regime
from ...asymptotics.series import Series, SeriesRing, TooShallow
from ...errors import TooLarge
from ...formulas.field import Field
from ...formulas.numbers import digits_of
from ...formulas.products import product
from ...formulas.symbols import FIXED_N, D, N, Switch, T, elementary
from ...kernels.kernel import CUTOFF
from ...subgraphs.multigraph import Multigraph

if TYPE_CHECKING:
    from .operator import Operator

_LARGE = (mpq(1), mpq(0))  # any size serves, as n is no longer a scale
_HIGHEST_EXACT_DEGREE = 12
_SHORT_WEIGHT = 12  # edges times the degree, up to which a closed form is expanded


class InSeries:
    """Like the `Operator` in symbolic d that it wraps, but each value is its first `count` non-zero terms."""

    def __init__(self, operator: Operator, count: int) -> None:
        self.closed, self.count = operator, count
        self.kernel, self.d, self.raw, self.digits = operator.kernel, operator.d, operator.raw, operator.digits
        self.solved, self.notes = operator.solved, [x for x in operator.notes if not x.startswith(f"{CUTOFF} is")]

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return InSeries, (self.closed, self.count)

    def multiplicities(self) -> list[sp.Expr]:
        return self.closed.multiplicities()

    def density(self) -> Answer:
        known = self.closed.known_density()
        return self._series(lambda spectrum: spectrum.density, known or self._if_polynomial(self.closed.density))

    def eigenvalues(self) -> list[Answer]:
        return [self._eigenvalue(k) for k in range(self.closed.degree + 1) if "homogeneous" in self.closed.traits]

    def trace(self, m: int) -> Answer:
        if m == 2 and self.closed.is_indicator:
            return self.density() if self.raw else Answer(sp.S.One)
        closed = self._if_polynomial(lambda: self.closed.trace(m))
        return self._series(lambda spectrum: spectrum.variance() if m == 2 else spectrum.trace(m, self.count), closed)

    def signed_weight(self, graph: Multigraph) -> Answer:
        if self.closed.weight_vanishes(graph):
            return Answer(sp.S.Zero)
        is_short = graph.size * (self.closed.polynomial_degree or 99) <= _SHORT_WEIGHT
        closed = self.closed.signed_weight(graph).value if is_short else None
        found = self._series(lambda spectrum: graph_weight(spectrum, graph, self.count), closed, 2 + min(self.count, 4))
        if found.value is not None or self.count == 1:
            return found
        fewer = InSeries(self.closed, self.count // 2).signed_weight(graph)
        return fewer._replace(
            remark=fewer.remark or "fewer terms were found: later ones have too many covers by cycles"
        )

    def _eigenvalue(self, k: int) -> Answer:
        if k == 0 and self.raw:
            return self.density()
        known = self.closed.closed_eigenvalue(k) or Answer(None)
        if known.value == 0:
            return known
        closed = self._if_polynomial(lambda: known)
        return self._series(lambda spectrum: spectrum.eigenvalue(k), closed)

    def _if_polynomial(self, closed: Callable[[], Answer]) -> sp.Expr | None:
        """Only a closed form shows that a series ends."""
        return closed().value if (self.closed.polynomial_degree or 99) <= _HIGHEST_EXACT_DEGREE else None

    @cached_property
    def _limit(self) -> Limit:
        if self.kernel.density is not None:
            raise NoLaw("the solved parameter has no closed form")
        formula = self.kernel.formula.xreplace({N: FIXED_N})
        # Each Gaussian integral with no closed form is an atom of its own.
        is_scaled = formula.has(D) and formula.has(T) and self.closed.polynomial_degree is None
        field = Coefficients(formula, spare=16 + is_scaled * (16 * self.count + 4 * self.closed.degree + 32))
        return self.closed.limit(replace(self.kernel, formula=formula), raw=self.raw, field=field)

    @cached_property
    def _depths(self) -> list[int]:
        """Of a Taylor series, degree k takes every other term from the k-th on. Other kinds waste none."""
        depths = [self.count + 1, 2 * self.count + self.closed.degree + 2, 3 * self.count + self.closed.degree + 12]
        is_taylor = not self.kernel.typical.formula.has(D, Switch)
        return depths[is_taylor and self.closed.polynomial_degree is None :]

    def _series(self, quantity: Callable[[ExpandedSpectrum], Series], closed: sp.Expr | None, share: int = 0) -> Answer:
        """`share` is its budget, in laws: by default one for each term."""
        share = share or self.count
        try:
            with work.allowance(share * limits.LAW_WORK):
                return self._deepened(quantity, closed)
        except (NoLaw, TooLarge) as reason:
            return Answer(None, f"no series was found: {reason}")

    def _deepened(self, quantity: Callable[[ExpandedSpectrum], Series], closed: sp.Expr | None) -> Answer:
        best = None
        for depth in self._depths:
            try:
                series = self._at_depth(quantity, closed, depth).settled()
            except TooShallow:
                continue
            best = series
            if len(series.terms) >= self.count or series.error is None:
                return self._written(series, None)
        if best is None or best.error is None or not best.terms:
            return Answer(
                None, "no term of a series in 1/d was found: it may be zero, exponentially small, or beyond the method"
            )
        return self._written(best, best.error)

    def _at_depth(self, quantity: Callable[[ExpandedSpectrum], Series], closed: sp.Expr | None, depth: int) -> Series:
        if closed is not None:
            formula = self._limit.with_signs(closed.xreplace({N: FIXED_N}))
            return Expander(SeriesRing(self._limit.field, Regime(_LARGE), depth)).expand(formula)
        spectrum = self._limit.spectrum(Regime(_LARGE), depth)
        if not isinstance(spectrum, ExpandedSpectrum):
            raise NoLaw("log d enters when the density of hard(p) falls with d")
        return quantity(spectrum)

    @cached_property
    def _output(self) -> Field:
        field = self._limit.field
        return field.spelt(
            lambda atom: elementary(plain_symbols(atom.xreplace(field.stand_ins))).xreplace({FIXED_N: N})
        )

    def _written(self, series: Series, rest: Monomial | None) -> Answer:
        """It ends before a coefficient whose integrals cancel, for that may be zero. `rest` is what is missing."""
        terms, has_integrals = [], any(x.has(NormalMean, TaylorCoefficient) for x in self._output.atoms)
        for monomial, ratio in series.terms[: self.count]:
            scale, factors = self._output.factors(ratio)
            if has_integrals and any(factor.has(NormalMean, TaylorCoefficient) for factor, _ in factors):
                try:
                    whole = product(scale, factors)
                    scale, factors = whole.evalf(digits_of(whole, min(self.digits, MOST_DIGITS)), strict=True), []
                except (PrecisionExhausted, NoLaw):
                    rest = monomial
                    break
            terms.append(product(scale, [*factors, (D, as_formula(monomial.d))]))
        remark = "" if rest is None else f"fewer terms were found; the rest is O({D ** as_formula(rest.d)})"
        return Answer(sp.Add(*terms), remark)
