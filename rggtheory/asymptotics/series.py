"""Truncated asymptotic series: a few monomials with exact coefficients, and the order of what is left out."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property, cmp_to_key
from operator import mul
from typing import NamedTuple

import sympy as sp
from flint import fmpq
from gmpy2 import mpq

from ..arithmetic.combinatorics import repeated
from ..arithmetic.ratio import Ratio
from .coefficients import Coefficients
from .drifting import as_formula
from .regimes import UNIT, Exponent, Monomial, Regime, Size, spend

_TERM_COST = 8  # microseconds


class TooShallow(Exception):
    """The terms kept have all cancelled."""


class Term(NamedTuple):
    monomial: Monomial
    coefficient: Ratio


class SeriesRing:
    """Series that keep `depth` terms, ranked in one regime. With a `pin`, d is exactly pin * n^x (log n)^y."""

    def __init__(self, field: Coefficients, regime: Regime, depth: int, pin: sp.Symbol | None = None) -> None:
        self.field, self.regime, self.depth, self.pin = field, regime, depth, pin
        self._rank = cmp_to_key(regime.compare)
        self.has_layer = False  # whether an expansion has failed near some z, in a layer that it took into its error

    def series(self, terms: Iterable[tuple[Monomial, Ratio]], error: Monomial | None = None) -> Series:
        sums: dict[Monomial, Ratio] = {}
        cost = 3 * _TERM_COST
        for monomial, coefficient in terms:
            sums[monomial] = sums[monomial] + coefficient if monomial in sums else coefficient
            cost += _TERM_COST + len(coefficient.numerator) * len(coefficient.denominator) // 2
        spend(cost)
        kept = [Term(*x) for x in sums.items() if x[1] and (error is None or self.regime.compare(x[0], error) > 0)]
        if len(kept) > 1:
            kept.sort(key=lambda term: self._rank(term.monomial), reverse=True)
        return Series(self, kept[: self.depth], kept[self.depth].monomial if len(kept) > self.depth else error)

    def term(self, coefficient: sp.Expr | int, monomial: Monomial = UNIT) -> Series:
        ratio = self.field(coefficient)
        return Series(self, [Term(monomial, ratio)] if ratio else [], None)

    def order(self, error: Monomial | None) -> Series:
        return Series(self, [], error)

    @cached_property
    def deviation(self) -> Series:
        """Of T. A space may set another."""
        return self.d(mpq(-1, 2))

    def d(self, exponent: Exponent = 1) -> Series:
        if self.pin is None:
            return self.term(1, Monomial(mpq(1) * exponent))
        return self.term(self.pin ** as_formula(exponent), Monomial(mpq(0), *self.regime.size).power(exponent))


class Series:
    """Where a coefficient holds z, the error is meant in mean square over z."""

    __slots__ = ("error", "space", "terms")

    def __init__(self, space: SeriesRing, terms: list[Term], error: Monomial | None) -> None:
        self.space, self.terms, self.error = space, terms, error

    @property
    def size(self) -> Monomial | None:
        """A bound on its order; None for zero."""
        return self.terms[0].monomial if self.terms else self.error

    @property
    def lead(self) -> Term:
        if not self.terms:
            raise TooShallow
        return self.terms[0]

    def leads_at(self, size: Size) -> bool:
        """Whether the first term still outgrows all the rest when d has just this size."""
        later = [term.monomial for term in self.terms[1:]] + ([] if self.error is None else [self.error])
        return bool(self.terms) and all(x.at(size) < self.lead.monomial.at(size) for x in later)

    def settled(self) -> Series:
        """With a first coefficient that is certainly not zero. It must be free of z."""
        terms = self.terms
        while terms and not self.space.field.sign_of(terms[0].coefficient, is_used=False):
            terms = terms[1:]
        return Series(self.space, terms, self.error)

    def mapped(self, function: Callable[[Ratio], Ratio]) -> Series:
        terms = [Term(monomial, function(coefficient)) for monomial, coefficient in self.terms]
        return Series(self.space, [term for term in terms if term.coefficient], self.error)

    def shifted(self, monomial: Monomial) -> Series:
        terms = [Term(x.times(monomial), coefficient) for x, coefficient in self.terms]
        return Series(self.space, terms, self.error and self.error.times(monomial))

    def __add__(self, other: Series | int) -> Series:
        other = other if isinstance(other, Series) else self.space.term(other)
        if other.size is None:
            return self
        return self.space.series([*self.terms, *other.terms], self.space.regime.largest(self.error, other.error))

    def __neg__(self) -> Series:
        return self * -1

    def __sub__(self, other: Series | int) -> Series:
        return self + -other

    def __mul__(self, other: Series | Ratio | int | fmpq) -> Series:
        if isinstance(other, Series) and other.error is None and len(other.terms) == 1:
            return (self * other.lead.coefficient).shifted(other.lead.monomial)  # the ranking is unchanged
        if not isinstance(other, Series):
            return self.mapped(lambda coefficient: coefficient * other) if other else self.space.order(None)
        regime = self.space.regime
        error = regime.largest(
            *[a.times(b) for a, b in ((self.error, other.size), (other.error, self.size)) if a and b]
        )
        products = []
        for a, x in self.terms:
            for b, y in other.terms:
                monomial = a.times(b)
                if error is not None and regime.compare(monomial, error) <= 0:
                    break
                products.append((monomial, x * y))
        return self.space.series(products, error)

    def __truediv__(self, other: Series | int) -> Series:
        return self * (other**-1 if isinstance(other, Series) else fmpq(1, other))

    def __pow__(self, exponent: int) -> Series:
        if exponent < 0:
            return self.raised(mpq(exponent), self.lead.coefficient**exponent)
        return repeated(mul, self, exponent) if exponent else self.space.term(1)

    def relative(self) -> Series:
        """h, where the series is its first term times 1 + h."""
        monomial, coefficient = self.lead
        return Series(self.space, self.terms[1:], self.error).shifted(UNIT.over(monomial)) * coefficient**-1

    def raised(self, exponent: Exponent, coefficient: Ratio) -> Series:
        """To any power, given that power of the first coefficient."""
        h, binomials = self.relative(), [coefficient]
        for j in range(self.space.depth - 1 if h.size else 0):
            binomials.append(binomials[j] * self.space.field(as_formula((exponent - j) / (j + 1))))
        return h.composed(binomials).shifted(self.lead.monomial.power(exponent))

    def composed(self, coefficients: list[Ratio]) -> Series:
        """A power series at this one, which tends to zero. Powers that its own error would hide are left out."""
        if self.size is None:
            return self.space.series([(UNIT, coefficients[0])])
        total, compare = self.space.order(UNIT), self.space.regime.compare
        useless = (
            j for j in range(2, len(coefficients)) if self.error and compare(self.size.power(j), self.error) <= 0
        )
        for coefficient in reversed(coefficients[: next(useless, None)]):
            product = total * self
            total = self.space.series([(UNIT, coefficient), *product.terms], product.error)
        return total
