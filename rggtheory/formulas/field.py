"""Rational functions in whatever a formula holds: symbols, radicals, special functions.

Each such atom is an indeterminate of a FLINT polynomial ring, where sums, cancellation and factoring are
far quicker than on sympy's trees.
"""

from __future__ import annotations

import copy
import math
from collections.abc import Callable
from functools import cache, reduce
from operator import add, mul

import sympy as sp
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, nmod, nmod_poly

from .. import limits
from ..arithmetic.ratio import Ratio
from ..errors import TooLarge
from .products import product, scaled
from .symbols import D, N, elementary, typical_values

_HIGHEST_ATOM_POWER = 64
_LONGEST_TURNED = 6
_HIGHEST_FACTORED = 60
_PRIME = 2**61 - 1


class Field:
    """Converts between sympy expressions and `Ratio`s, with room for `size` atoms."""

    def __init__(self, size: int) -> None:
        self.ring = fmpq_mpoly_ctx.get(("x", size), "lex")
        self.atoms: dict[sp.Expr, int] = {}
        self._monomials: dict[tuple[int, ...], sp.Expr] = {}
        self._factored: dict[str, tuple[sp.Rational, list[tuple[sp.Expr, int]]]] = {}
        self.spelling: Callable[[sp.Expr], sp.Expr] = lambda atom: atom
        self._longest_tidied = math.inf  # longer sums are neither put in sympy's order nor turned
        self._one = self.ring.constant(1)

    @classmethod
    def around(cls, formula: sp.Expr, spare: int) -> Field:
        nodes = {
            node for node in sp.preorder_traversal(formula) if not (node.is_Rational or node.is_Add or node.is_Mul)
        }
        return cls(spare + sum(not (node.is_Pow and node.exp.is_Integer) for node in nodes))

    def __call__(self, formula: sp.Expr | int) -> Ratio:
        if isinstance(formula, int) or formula.is_Rational:
            return self.polynomial(self.ring.constant(fmpq(formula.numerator, formula.denominator)))
        if formula.is_Add or formula.is_Mul:
            return reduce(add if formula.is_Add else mul, map(self, formula.args))
        base, exponent = formula.as_base_exp()
        if exponent.is_Add and base is sp.E:
            return reduce(mul, (self(sp.exp(term)) for term in exponent.args))
        scale, rest = exponent.as_coeff_Mul()
        if rest == 1 and scale != 1 and base is not sp.E:
            whole, part = divmod(scale.p, scale.q)
            most = limits.POLYNOMIAL_DEGREE
            if abs(whole) > most and not base.is_number:  # FLINT would factor it as a dense polynomial
                raise TooLarge(f"a power in the formula is too high for exact algebra: the limit is {most}")
            unit = part if part > _HIGHEST_ATOM_POWER else 1
            return self(base) ** whole * (
                self.atom(base ** sp.Rational(unit, scale.q)) ** (part // unit) if part else 1
            )
        if base is sp.E and abs(scale.p) <= _HIGHEST_ATOM_POWER:
            return self.atom(sp.exp(rest / scale.q)) ** scale.p
        return self.atom(formula)

    def spelt(self, spelling: Callable[[sp.Expr], sp.Expr]) -> Field:
        """The same field for writing out long results: with its atoms spelt otherwise, and less tidying."""
        view = copy.copy(self)
        view.spelling, view._monomials, view._factored = cache(spelling), {}, {}
        view._longest_tidied = 2
        return view

    def polynomial(self, numerator: fmpq_mpoly) -> Ratio:
        return Ratio(numerator, self._one)

    def atom(self, formula: sp.Expr) -> Ratio:
        if formula.is_Rational or formula.is_Mul:
            return self(formula)
        if formula not in self.atoms and len(self.atoms) == self.ring.nvars():
            raise TooLarge("the formula is too large for exact algebra: fix some parameters")
        return self.polynomial(self.ring.gen(self.atoms.setdefault(formula, len(self.atoms))))

    def coefficients(self, ratio: Ratio, variable: sp.Symbol) -> list[Ratio]:
        """Of the powers of a variable that the denominator does not hold."""
        generator = self.atom(variable).numerator
        count = max(int(ratio.numerator.degrees()[self.atoms[variable]]), 0) + 1
        found = dict(by_power(ratio.numerator, generator, count))
        return [Ratio(found[j], ratio.denominator) if j in found else self(0) for j in range(count)]

    def substituted(self, ratio: Ratio, variable: sp.Symbol, value: Ratio) -> Ratio:
        return reduce(lambda total, x: total * value + x, reversed(self.coefficients(ratio, variable)))

    def atoms_of(self, polynomial: fmpq_mpoly) -> list[sp.Expr]:
        if polynomial.is_constant():
            return []
        return [x for x, k in zip(self.atoms, polynomial.degrees(), strict=False) if k > 0]

    def plain(self, ratio: Ratio) -> sp.Expr:
        return self.expanded(ratio.numerator) / self.expanded(ratio.denominator)

    def expanded(self, polynomial: fmpq_mpoly) -> sp.Expr:
        count = len(self.atoms)
        terms = [scaled(_rational(value), self._monomial(powers[:count])) for powers, value in polynomial.terms()]
        return sp.Add(*terms, evaluate=len(terms) <= self._longest_tidied or any(x.is_Add for x in terms))

    def _monomial(self, powers: tuple[int, ...]) -> sp.Expr:
        if powers not in self._monomials:
            self._monomials[powers] = sp.Mul(
                *[self.spelling(x) ** int(k) for x, k in zip(self.atoms, powers, strict=True) if k]
            )
        return self._monomials[powers]

    def reduced(self, ratio: Ratio) -> Ratio:
        """Apply each radical's equation, such as sqrt(2)^2 = 2."""
        for atom in dict.fromkeys(self.atoms_of(ratio.numerator) + self.atoms_of(ratio.denominator)):
            if atom.is_Pow and atom.exp.is_Rational and atom.exp.q > 1 == atom.exp.p:
                top, bottom = (self._fold(part, atom) for part in (ratio.numerator, ratio.denominator))
                ratio = top / bottom
        return ratio

    def _fold(self, polynomial: fmpq_mpoly, radical: sp.Pow) -> Ratio:
        order, root = radical.exp.q, self.atom(radical)
        if polynomial.degrees()[self.atoms[radical]] < order:
            return self.polynomial(polynomial)
        parts = enumerate(self.coefficients(self.polynomial(polynomial), radical))
        return sum((x * self(radical.base) ** (j // order) * root ** (j % order) for j, x in parts if x), self(0))

    def factors(self, ratio: Ratio) -> tuple[sp.Rational, list[tuple[sp.Expr, int]]]:
        """Irreducible factors, the short ones turned to be positive at typical values: 1 - p, but d - 1."""
        if len(ratio.numerator) + len(ratio.denominator) > _LONGEST_TURNED:
            return self._factors(ratio)
        if (key := str(ratio)) not in self._factored:  # signs are asked of the same few short ones again and again
            self._factored[key] = self._factors(ratio)
        return self._factored[key]

    def _factors(self, ratio: Ratio) -> tuple[sp.Rational, list[tuple[sp.Expr, int]]]:
        ratio, scale, factors = self.reduced(ratio), sp.S.One, []
        for polynomial, direction in ((ratio.numerator, 1), (ratio.denominator, -1)):
            content, parts = self._factor(polynomial)
            scale *= _rational(content) ** direction
            for part, power in parts:
                factor = self.expanded(part)
                if (
                    len(part) <= min(_LONGEST_TURNED, self._longest_tidied)
                    and min(part.coeffs()) < 0
                    and _is_typically_negative(factor)
                ):
                    factor, scale = -factor, scale * (-1) ** int(power)
                factors.append((factor, direction * int(power)))
        return scale, factors

    def _factor(self, polynomial: fmpq_mpoly) -> tuple[fmpq, list[tuple[fmpq_mpoly, int]]]:
        """At high degree FLINT may take minutes, so only the factors d + i that the recurrences bring are sought."""
        if polynomial.total_degree() <= _HIGHEST_FACTORED or D not in self.atoms:
            return polynomial.factor()
        i, parts = self.atoms[D], []
        at_d = polynomial.subs({j: 1009 * j + 17 for j in range(self.ring.nvars()) if j != i})
        image = nmod_poly([0] * (int(at_d.degrees()[i]) + 1), _PRIME)
        for powers, value in at_d.terms():
            image[int(powers[i])] = nmod(value.p, _PRIME) / value.q
        for shift in range(-2, 4 * image.degree() + 64):
            factor, power = self.ring.gen(i) + shift, 0
            while image(-shift) == 0 and (division := divmod(polynomial, factor))[1].is_zero():
                polynomial, power = division[0], power + 1
            parts += [(factor, power)] * (power > 0)
        is_low = polynomial.total_degree() <= _HIGHEST_FACTORED
        content, others = polynomial.factor() if is_low else polynomial.factor_squarefree()
        return content, parts + others

    def expression(self, ratio: Ratio) -> sp.Expr:
        """Factored, as one would print it.

        >>> field, d = Field(1), sp.Symbol("d")
        >>> field.expression(field(1 / d - 1 / (d + 2)))
        2/(d*(d + 2))
        """
        return product(*self.factors(ratio))

    def square_root(self, ratio: Ratio) -> tuple[Ratio, sp.Expr]:
        """(a, b) with sqrt(ratio) = a*sqrt(b). Only factors that are positive for every d >= 1 leave the root."""
        scale, factors = self.factors(ratio)
        outside, inside = self(1), []
        for factor, power in factors:
            whole = int(power / 2) if abs(power) > 1 and _is_surely_positive(factor) else 0
            outside *= self(factor) ** whole
            inside.append((factor, power - 2 * whole))
        return outside, product(scale, inside)


def absolute(formula: sp.Expr) -> sp.Expr:
    """Of a real product, with bars only around the factors whose sign is in doubt."""
    scale, rest = formula.as_coeff_Mul()
    powers = [x.as_base_exp() for x in sp.Mul.make_args(rest)]
    is_clear = [not k.is_odd or isinstance(x, (sp.Abs, sp.Max)) or _is_surely_positive(x) for x, k in powers]
    bars = [(x if clear else sp.Abs(x, evaluate=False), k) for (x, k), clear in zip(powers, is_clear, strict=True)]
    return product(abs(scale), bars)


def by_power(f: fmpq_mpoly, x: fmpq_mpoly, count: int, start: int = 0) -> list[tuple[int, fmpq_mpoly]]:
    """Each power of the generator x that occurs, with its coefficient. All are under `count`."""
    if count <= 1 or f.is_zero():
        return [] if f.is_zero() else [(start, f)]
    half = count // 2
    high, low = divmod(f, x**half)
    return by_power(low, x, half, start) + by_power(high, x, count - half, start + half)


def _rational(x: fmpq) -> sp.Rational:
    return sp.Rational(int(x.p), int(x.q))


def _is_typically_negative(factor: sp.Expr) -> bool:
    values = {x: sp.Float(value, 30) for x, value in typical_values(factor.free_symbols).items()}
    if factor.has(sp.gamma, sp.besseli, sp.betainc_regularized):
        values[D] = sp.Float(100.5)  # mpmath's series for these are slow at huge d
    return elementary(factor).xreplace(values).evalf(5).is_negative is True


def _is_surely_positive(factor: sp.Expr) -> bool:
    """Whether it is built from positive numbers, d and n, with no minus sign."""
    if factor.is_Add or factor.is_Mul:
        return all(map(_is_surely_positive, factor.args))
    if factor.is_Pow and factor.exp.is_Rational:
        return _is_surely_positive(factor.base)
    return factor in (D, N, sp.pi, sp.E) or isinstance(factor, sp.exp) or factor.is_Rational and factor.p > 0
