"""The distance kernel's formulas at given values: exact, as decimals, or as series in 1/d."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass

import sympy as sp
from gmpy2 import mpq

from .. import limits, work
from ..arithmetic.answers import Answer, shown
from ..arithmetic.digits import bits_for
from ..arithmetic.precision import refine
from ..asymptotics.coefficients import plain_symbols
from ..asymptotics.drifting import as_formula
from ..asymptotics.limit import Limit
from ..asymptotics.regimes import NoLaw, Regime
from ..errors import InputError, TooLarge
from ..formulas.guarded import substitute
from ..formulas.numbers import ball, sign
from ..formulas.products import product
from ..formulas.quantities import Quantity
from ..formulas.symbols import D, N
from ..kernels.kernel import Kernel
from ..proof.reading import read_positive
from ..subgraphs.multigraph import Multigraph
from .distance import BETA, DENSITY, GAMMA, P, signed_weight

_LONGEST_EXACT = 60  # operations, and digits, of a number that is worth having exactly


def read_parameters(gamma: Quantity, beta: Quantity) -> dict[sp.Symbol, sp.Expr]:
    values = {GAMMA: read_positive(gamma, "gamma", {}), BETA: read_positive(beta, "beta", {})}
    if any(x.has(N, D) for x in values.values()):
        raise InputError("gamma and beta are constants: they must not depend on n or d")
    if values[GAMMA].is_number and sign(values[GAMMA] - 1, {}) == 1:
        raise InputError("gamma is the edge probability at distance 0, so it must lie in (0, 1]")
    if values[BETA].is_number and sign(values[BETA] - limits.DISTANCE_BETA, {}) == 1:
        raise InputError(f"beta is too large: the limit is {limits.DISTANCE_BETA}")
    return values


@dataclass(frozen=True)
class FormulaWriter:
    """Puts the values into a formula in gamma, beta, d and p."""

    values: dict[sp.Symbol, sp.Expr]
    terms: int | None
    digits: int

    def write(self, formula: sp.Expr) -> Answer:
        if self.terms is not None:
            return self._series(formula.xreplace({P: DENSITY}))
        is_number = all(x.is_number for x in self.values.values())
        with suppress(TooLarge):
            if not is_number or formula.count_ops() <= _LONGEST_EXACT:
                exact = substitute(formula.xreplace({P: DENSITY}), self.values)
                if not is_number or all(abs(x.p) * x.q < 10**_LONGEST_EXACT for x in exact.atoms(sp.Rational)):
                    return Answer(exact)
        if not is_number:
            with sp.evaluate(False):  # the powers are too large to multiply out
                return Answer(formula.xreplace({P: DENSITY}).xreplace(self.values))
        return shown(refine(lambda: ball(formula, {**self.values, P: DENSITY}), bits_for(self.digits)), self.digits)

    def _series(self, formula: sp.Expr) -> Answer:
        """It is worked out in symbols, as e^-beta is then one atom whatever beta is."""
        assert self.terms is not None
        if not formula.has(D):
            return Answer(formula)
        try:
            limit = Limit(Kernel("", formula))
            with work.allowance(4 * limits.LAW_WORK):
                series = limit.leading(formula, Regime((mpq(1), mpq(0))), count=self.terms)
        except (NoLaw, TooLarge):
            return Answer(None, "the series is too large a job: ask for fewer terms, or take a smaller graph")
        terms = [(plain_symbols(limit.field.expression(c)).xreplace(self.values), m.d) for m, c in series.terms]
        return Answer(sp.Add(*[product(c, [(D, as_formula(power))]) for c, power in terms[: self.terms]]))


def moment_of(pattern: Multigraph, writer: FormulaWriter) -> Answer:
    parts = pattern.components()
    if any(part.size == 1 for part in parts):
        return Answer(sp.S.Zero)
    try:
        return writer.write(sp.Mul(*map(signed_weight, parts)))
    except TooLarge as reason:
        return Answer(None, str(reason))
