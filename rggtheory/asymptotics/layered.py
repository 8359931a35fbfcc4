"""The Taylor coefficients of a deep composition, each as one number: written out, they triple with each layer."""

from __future__ import annotations

from functools import lru_cache

import sympy as sp
from flint import arb, ctx
from sympy.core.evalf import PrecisionExhausted

from ..arithmetic.balls import accuracy
from ..arithmetic.roots import middle
from ..errors import Exhausted
from ..formulas.layers import written_size
from ..formulas.power_series import taylor_series
from ..formulas.symbols import Layer, Switch, T, nodes
from ..formulas.symmetry import part_degrees
from .regimes import NoLaw

_LARGEST_EXACT = 100  # nodes


class TaylorCoefficient(sp.AtomicExpr):
    """The coefficient of t^j in a formula that holds no other symbol. As an atom, it keeps sympy out of the formula."""

    __slots__ = ("formula", "j")
    is_number, is_extended_real, is_finite = True, True, True

    def __new__(cls, formula: sp.Expr, j: int) -> TaylorCoefficient:
        atom = super().__new__(cls)
        atom.formula, atom.j = formula, j
        return atom

    def __getnewargs__(self) -> tuple[sp.Expr, int]:
        return self.formula, self.j

    def _hashable_content(self) -> tuple[int, sp.Expr]:
        return self.j, self.formula

    def _sympystr(self, printer: object) -> str:
        return f"K_{self.j}"

    def _eval_evalf(self, prec: int) -> sp.Float:
        found = _balls(self.formula, 8 * (self.j // 8 + 1), 256 * (prec // 256 + 2))[self.j]
        if accuracy(found) < prec:
            raise PrecisionExhausted
        with ctx.workprec(prec + 8):
            return sp.Float(middle(found), precision=prec)


@lru_cache(maxsize=64)
def _balls(formula: sp.Expr, count: int, bits: int) -> list[arb]:
    with ctx.workprec(bits):
        return taylor_series(formula, {}, count)


def is_deep(node: sp.Expr) -> bool:
    """Whether it is a smooth composition in t alone, and too long for exact coefficients."""
    is_long = written_size(node) > _LARGEST_EXACT
    return is_long and bool(nodes(node, Layer)) and nodes(node, (sp.Symbol, Switch)) == [T]


def taylor_coefficients(formula: sp.Expr, count: int) -> list[sp.Expr]:
    try:
        balls = _balls(formula, 8 * (count // 8 + 1), 512)
    except Exhausted:
        raise NoLaw("a layer of the kernel is not smooth at t = 0") from None
    highest = part_degrees(((formula, formula),))
    is_zero = [x.is_zero() or (k := highest[j % 2]) is not None and j > k for j, x in enumerate(balls[:count])]
    return [sp.S.Zero if zero else TaylorCoefficient(formula, j) for j, zero in enumerate(is_zero)]
