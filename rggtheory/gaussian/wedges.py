"""How far wedges see under the distance kernel."""

from __future__ import annotations

import math

import sympy as sp
from flint import arb, ctx

from .. import limits
from ..arithmetic.answers import Answer, shown
from ..arithmetic.digits import bits_for
from ..arithmetic.intervals import hull
from ..arithmetic.jets import Jet
from ..arithmetic.precision import refine
from ..arithmetic.search import Curve, Search, Undecided
from ..formulas.evaluation import Values, longest_number
from ..formulas.numbers import ball
from ..formulas.products import product
from ..formulas.symbols import D, N
from ..kernels.boxes import Box
from .distance import BETA, GAMMA, WEDGE

_PRECISION = 96


class FormulaCurve(Curve):
    """A ratio that is a smooth formula in d."""

    def __init__(self, formula: sp.Expr, values: Values) -> None:
        self.formula, self.values = formula, values

    def at(self, x: sp.Rational, bits: int) -> arb:
        return refine(lambda: ball(self.formula, {**self.values, D: x}), bits + 8)

    def over(self, low: sp.Rational, high: sp.Rational) -> list[Jet]:
        lost = 3 * (high.p // high.q).bit_length() + 3 * sum(longest_number(x, {}) for x in self.values.values())
        with ctx.workprec(_PRECISION + lost):
            return [Box(self.formula, self.values, {D: hull(ball(low, {}), ball(high, {}))}).jet(self.formula, D)]


def wedge_law(values: dict[sp.Symbol, sp.Expr]) -> sp.Expr:
    """Lemma 27 gives the standardised wedge as p beta^2/(2(1 - p) d), with p = gamma e^-beta in the limit."""
    gamma, beta = values[GAMMA], values[BETA]
    return product(beta**2 / 2 * N ** sp.Rational(3, 2), [(sp.exp(beta) / gamma - 1, -1)])


def wedge_root(values: dict[sp.Symbol, sp.Expr], n: sp.Expr | None, digits: int) -> Answer:
    """The largest d with n^3 moment^2 = 1. The search starts above it, as the moment is under beta^2/d + 1/d^2."""
    if n is None or not all(x.is_number for x in values.values()):
        return Answer(None, "" if n is None else "a value needs gamma and beta")
    curve = FormulaCurve(WEDGE * N ** sp.Rational(3, 2), {**values, N: n})
    try:
        root = Search(curve, bits_for(digits)).first_root(
            sp.Integer(4 * (math.isqrt(n.p**3) + 1) * limits.DISTANCE_BETA**2), sp.S.One
        )
    except Undecided as reason:
        return Answer(None, str(reason))
    if root is None:
        return Answer(None, "there is no root: n^3 times the squared wedge stays below 1 for every d >= 1")
    return shown(root.x, digits)
