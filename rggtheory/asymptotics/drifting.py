"""Exponents that hold a symbol a, taken just above a given value.

They do arithmetic like fractions. Each comparison notes the next a at which it would change, so one run of any
derivation gives its result as a formula in a, together with the range on which that formula holds.
"""

from __future__ import annotations

from collections.abc import Hashable
from functools import cached_property, reduce
from operator import add, mul
from typing import Any

import sympy as sp
from flint import fmpq, fmpq_poly
from gmpy2 import mpq

from ..formulas.symbols import N
from .regimes import HUGE, Exponent, NoLaw, Regime, Size, spend

_COMPARISON_COST = 15  # microseconds
EDGE = mpq(1000)  # stands for infinity


class Drift:
    """The symbol ranges over (start, limit); the limit falls as comparisons are made."""

    def __init__(self, symbol: sp.Symbol, start: mpq, limit: mpq) -> None:
        self.symbol, self.start, self.limit = symbol, start, limit
        self.values: dict[sp.Symbol, Exponent] = {symbol: SymbolicExponent(self, fmpq_poly([0, 1]), fmpq_poly([1]))}
        self._kept: dict[Hashable, tuple[mpq, Regime, Any]] = {}

    def keep(self, key: Hashable, regime: Regime, result: object) -> None:
        """A result that depends on the symbol only through the comparisons of this regime."""
        self._kept[key] = self.start, regime, result

    def recall(self, key: Hashable) -> Any:
        """It serves other ranges too, as long as those comparisons come out the same. Else None."""
        if key not in self._kept:
            return None
        (start, regime, result), limit = self._kept.pop(key), self.limit
        if start != self.start and not regime.still_holds():
            self.limit = limit
            return None
        self.keep(key, regime, result)
        return result

    def inside(self) -> dict[sp.Symbol, sp.Rational]:
        """A plain value in the range."""
        has_low, has_high = self.start > -EDGE, self.limit < EDGE
        low, high = as_formula(self.start), as_formula(self.limit)
        return {self.symbol: low + 1 if has_low > has_high else high - 1 if has_high > has_low else (low + high) / 2}

    def sign(self, polynomial: fmpq_poly) -> int:
        content, factors = polynomial.factor() if polynomial.degree() > 1 else (1, [(polynomial, 1)])
        side = 1 if content > 0 else -1
        for factor, power in factors:
            if factor.degree() > 1:
                raise NoLaw(f"the exponents are not linear in {self.symbol}")
            turned = factor.leading_coefficient() < 0
            if factor.degree() == 1 and (root := _mpq(-factor[0] / factor[1])) > self.start:
                self.limit, turned = min(self.limit, root), not turned
            side *= (-1) ** (power * turned)
        return side


class Drifting:
    """What follows, for an exponent that is not constant, from its sum, its product and its sign."""

    def formula(self) -> sp.Expr:
        raise NotImplementedError

    def sign(self) -> int:
        raise NotImplementedError

    def __add__(self, other: Exponent) -> Exponent:
        raise NotImplementedError

    def __mul__(self, other: Exponent) -> Exponent:
        raise NotImplementedError

    def __neg__(self) -> Exponent:
        return self * mpq(-1)

    def __sub__(self, other: Exponent) -> Exponent:
        return self + -other

    def __rsub__(self, other: Exponent) -> Exponent:
        return -self + other

    def __truediv__(self, other: Exponent) -> Exponent:
        return self * (mpq(1) / other)

    def _versus(self, other: Exponent) -> int:
        spend(_COMPARISON_COST)
        difference = self - other
        return difference.sign() if isinstance(difference, Drifting) else (difference > 0) - (difference < 0)

    def __lt__(self, other: Exponent) -> bool:
        return self._versus(other) < 0

    def __le__(self, other: Exponent) -> bool:
        return self._versus(other) <= 0

    def __gt__(self, other: Exponent) -> bool:
        return self._versus(other) > 0

    def __ge__(self, other: Exponent) -> bool:
        return self._versus(other) >= 0


class SymbolicExponent(Drifting):
    """A rational function of the symbol that is not constant."""

    def __init__(self, drift: Drift, top: fmpq_poly, bottom: fmpq_poly) -> None:
        self.drift, self.top, self.bottom = drift, top, bottom

    def _new(self, top: fmpq_poly, bottom: fmpq_poly) -> Exponent:
        if not bottom.is_one():
            common = top.gcd(bottom) * bottom.leading_coefficient()
            top, bottom = top // common, bottom // common
        return SymbolicExponent(self.drift, top, bottom) if top.degree() > 0 or bottom.degree() > 0 else _mpq(top[0])

    def __add__(self, other: Exponent) -> Exponent:
        if not other:
            return self
        top, bottom = _parts(other)
        return self._new(self.top * bottom + top * self.bottom, self.bottom * bottom)

    def __mul__(self, other: Exponent) -> Exponent:
        top, bottom = _parts(other)
        return self._new(self.top * top, self.bottom * bottom)

    def __rtruediv__(self, other: Exponent) -> Exponent:
        return self._new(self.bottom, self.top) * other

    def sign(self) -> int:
        return self.drift.sign(self.top) * self.drift.sign(self.bottom)

    def formula(self) -> sp.Expr:
        top, bottom = (
            sp.Add(*[as_formula(_mpq(c)) * self.drift.symbol**j for j, c in enumerate(part.coeffs())])
            for part in (self.top, self.bottom)
        )
        return top if bottom == 1 else sp.factor(top / bottom)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SymbolicExponent) and self.top == other.top and self.bottom == other.bottom

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((float(self.top[0]), float(self.top[1])))

    def __neg__(self) -> Exponent:
        return SymbolicExponent(self.drift, -self.top, self.bottom)

    __radd__, __rmul__ = __add__, __mul__


def _mpq(x: fmpq) -> mpq:
    return mpq(int(x.p), int(x.q))


def _parts(x: Exponent) -> tuple[fmpq_poly | fmpq, fmpq_poly | int]:
    return (x.top, x.bottom) if isinstance(x, SymbolicExponent) else (fmpq(int(x.numerator), int(x.denominator)), 1)


def as_formula(x: Exponent) -> sp.Expr:
    return x.formula() if isinstance(x, Drifting) else sp.Rational(int(x.numerator), int(x.denominator))


def as_exponent(formula: sp.Expr, drift: Drift | None) -> Exponent | None:
    """None unless the formula is rational, or a rational function of the drifting symbol."""
    if formula.is_Rational:
        return mpq(formula.p, formula.q)
    if drift is not None and formula in drift.values:
        return drift.values[formula]
    parts: list[Exponent] = [as_exponent(argument, drift) for argument in formula.args]
    if any(part is None for part in parts):
        return None
    if formula.is_Add or formula.is_Mul:
        return reduce(add if formula.is_Add else mul, parts)
    return mpq(1) / parts[0] if formula.is_Pow and formula.exp == -1 else None


def growth(size: Size) -> sp.Expr:
    return sp.oo if size == HUGE else N ** as_formula(size[0]) * sp.log(N) ** as_formula(size[1])
