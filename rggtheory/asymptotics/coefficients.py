"""The coefficients of asymptotic series, and decisions about their signs.

A coefficient may hold z = sqrt(d) t, which is of order 1 where T has its mass. Free parameters are taken to be
positive. Any other sign that depends on them is read off at typical values, and recorded as an assumption.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

import sympy as sp
from sympy.core.evalf import PrecisionExhausted

from ..arithmetic.ratio import Ratio
from ..formulas.field import Field
from ..formulas.numbers import is_plain_number, sign
from ..formulas.symbols import Sigmoid, elementary, typical_values
from .regimes import NoLaw

Z = sp.Dummy("z", positive=True)
EVERY_C = sp.Dummy("C", positive=True)
"""A pin that stands for all its values at once: a sign that depends on it must be proved the same for each."""


class Coefficients(Field):
    def __init__(self, formula: sp.Expr, barred: Sequence[sp.Symbol] = (), spare: int = 16) -> None:
        super().__init__(spare + 4 * (len(formula.atoms(sp.Function, sp.Symbol)) + len(formula.atoms(sp.Pow)) // 8))
        self.z = self.atom(Z)
        self.stand_ins: dict[sp.Symbol, sp.Expr] = {}  # symbols that keep long numbers out of the algebra
        self.barred = barred  # no sign may depend on them
        self.expansions: dict[tuple, list[Ratio]] = {}  # Taylor coefficients, which are the same in every regime
        self.assumed: set[sp.Expr] = set()

    def varies(self, ratio: Ratio) -> bool:
        return any(_holds_z(x) for part in (ratio.numerator, ratio.denominator) for x in self.atoms_of(part))

    def degree(self, ratio: Ratio) -> float:
        """In z; infinite unless it is a polynomial."""
        others = [x for x in self.atoms_of(ratio.numerator) if x != Z] + self.atoms_of(ratio.denominator)
        return float("inf") if any(map(_holds_z, others)) else int(ratio.numerator.degrees()[0])

    def sign(self, formula: sp.Expr, is_used: bool = True) -> int:
        """0 only if it is proved to be zero. A sign that is not used, but to tell it from 0, is no assumption."""
        if formula.is_Rational:
            return (formula.p > 0) - (formula.p < 0)
        if formula.free_symbols and formula.is_positive or isinstance(formula, sp.exp):
            return 1
        if formula.is_Pow and formula.exp.is_Rational and formula.exp.q > 1:
            return abs(self.sign(formula.base, is_used))
        if isinstance(formula, Sigmoid) or formula.is_Add and isinstance(1 - formula, Sigmoid):
            return 1
        formula = elementary(formula.xreplace(self.stand_ins))
        for symbol in formula.free_symbols.intersection(self.barred):
            raise NoLaw(f"{symbol} is both an exponent and a coefficient: set it")
        if is_used and formula.has(EVERY_C) and not _keeps_its_sign(formula):
            raise NoLaw("a sign may change with the constant in d")
        side = _typical_sign(formula)
        if not side and (formula.count_ops() > 200 or sp.simplify(formula) != 0):
            raise NoLaw(f"it cannot be decided whether {plain_symbols(formula)} is zero")
        if (
            is_used
            and side
            and formula.free_symbols
            and not formula.atoms(sp.Dummy)
            and not (side * formula).is_positive
        ):
            self.assumed.add((side * formula).primitive()[1])
        return side

    def sign_of(self, ratio: Ratio, is_used: bool = True) -> int:
        """Of a coefficient that is free of z."""
        if ratio.numerator.is_constant() and ratio.denominator.is_constant():
            value = ratio.numerator.leading_coefficient() if ratio else 0
            return (value > 0) - (value < 0)
        scale, factors = self.factors(ratio)
        side = (scale.p > 0) - (scale.p < 0)
        for factor, power in factors:
            side *= self.sign(factor, is_used) ** abs(power)
        return side

    def standing_for(self, positive: sp.Expr) -> sp.Expr:
        """An atom, so that no algebra is done on it until a law is written out."""
        if positive.is_Rational:
            return positive
        self.stand_ins[atom := sp.Symbol(f"[{positive}]", positive=True)] = positive
        return atom

    def magnitude_power(self, ratio: Ratio, exponent: sp.Expr) -> sp.Expr:
        """|ratio|^exponent, factor by factor."""
        scale, factors = self.factors(ratio)
        powers = [(f if f.has(Z) else self.sign(f) * f) ** (power * exponent) for f, power in factors]
        try:
            return sp.Mul(abs(scale) ** exponent, *powers)
        except OverflowError:  # sympy, on FLINT's integers, turns what it could not factor into a double
            raise NoLaw("a number in its constant is too long to take a root of") from None


@lru_cache(maxsize=256)
def _holds_z(atom: sp.Expr) -> bool:
    return atom.has(Z)


def _keeps_its_sign(formula: sp.Expr) -> bool:
    """For every positive C."""
    order = sp.ilcm(1, 1, *[x.exp.q for x in formula.atoms(sp.Pow) if x.base == EVERY_C and x.exp.is_Rational])
    formula = formula.xreplace({EVERY_C: EVERY_C**order})
    if formula.is_positive or formula.is_negative:
        return True
    polynomial = formula.as_poly(EVERY_C)
    return polynomial is not None and polynomial.domain.is_Numerical and not polynomial.terms_gcd()[1].count_roots(0)


@lru_cache(maxsize=1024)
def _typical_sign(formula: sp.Expr) -> int:
    number = formula.xreplace(typical_values(formula.free_symbols))
    if is_plain_number(number):
        side = sign(number, {})
    else:
        try:
            value = number.evalf(10, strict=True, maxn=60)
        except PrecisionExhausted:
            return 0
        side = int(sp.sign(value)) if value.is_Number and value.is_finite else None
    if side is None:
        raise NoLaw("the kernel is not a real number in the limit")
    return side


def positive_symbols(formula: sp.Expr, symbols: list[sp.Symbol]) -> sp.Expr:
    return formula.xreplace({x: sp.Symbol(x.name, positive=True) for x in symbols})


def plain_symbols(formula: sp.Expr) -> sp.Expr:
    return formula.xreplace({x: sp.Symbol(x.name) for x in formula.free_symbols})
