"""Integrals of a coefficient against the standard normal density, which is the limit of that of sqrt(d) T."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable
from functools import cache

import sympy as sp
from flint import fmpq
from sympy.core.evalf import PrecisionExhausted
from sympy.simplify.fu import TR8

from ..arithmetic.combinatorics import pairings
from ..arithmetic.ratio import Ratio
from ..formulas.symbols import Switch, T, elementary
from ..formulas.symmetry import part_degrees
from .coefficients import Coefficients, Z
from .expansion import LINE, Range

MOST_DIGITS = 60  # of a constant that holds a `NormalMean`
_MOST_BITS = 840  # past which its d would overflow a float


class NormalMean(sp.Function):
    """E g(Z) with no closed form, for g written in t."""

    nargs = 1
    integrate: Callable[[sp.Expr, int], object]  # to so many bits

    @property
    def is_number(self) -> bool:
        return not self.free_symbols

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return self.args[0].free_symbols - {T}

    def _eval_is_extended_real(self) -> bool:
        return True

    def _eval_evalf(self, prec: int) -> sp.Float | None:
        if self.free_symbols:
            return None
        if prec > _MOST_BITS:
            raise PrecisionExhausted
        return sp.Float(self.integrate(self.args[0], 140 * math.ceil(prec / 140)), precision=prec)


class Gaussian:
    def __init__(self, field: Coefficients, unevaluated: type[NormalMean]) -> None:
        self.field, self.unevaluated = field, unevaluated
        self._moments: dict[tuple[sp.Expr, Range], list[Ratio]] = defaultdict(list)
        self.hermite_moment = cache(self._hermite_moment)
        self._known_powers: dict[str, list[tuple[sp.Rational, Ratio]] | None] = {}

    def mean(self, coefficient: Ratio, where: Range) -> Ratio:
        total = self.field(0)
        for weight, polynomial in self._by_weight(coefficient).items():
            for j, factor in enumerate(self.field.coefficients(polynomial, Z)):
                if factor:
                    total += factor * self._moment(weight, j, where._replace(side=1))
        return total

    def powers(self, coefficient: Ratio) -> list[tuple[sp.Rational, Ratio]] | None:
        """The pairs (j, c) such that the coefficient is the sum of c z^j, if there are such."""
        if (key := str(coefficient)) not in self._known_powers:
            self._known_powers[key] = self._powers(coefficient)
        return self._known_powers[key]

    def _powers(self, coefficient: Ratio) -> list[tuple[sp.Rational, Ratio]] | None:
        found = []
        for weight, polynomial in self._by_weight(coefficient).items():
            base, power = (Z, sp.S.Zero) if weight == 1 else weight.as_base_exp()
            if base != Z or not power.is_Rational or power.p < 0:
                return None
            found += [(power + j, factor) for j, factor in enumerate(self.field.coefficients(polynomial, Z)) if factor]
        return found

    def _hermite_moment(self, j: sp.Rational, k: int, where: Range) -> Ratio:
        """The integral of z^j He_k(z) phi(z) over a line or half-line. From degree i to i + 2 it gains j - i."""
        whole = j.p // j.q
        moment = self._moment(Z ** (j - whole), whole + k % 2, where._replace(side=1))
        return moment * math.prod(fmpq(j.p, j.q) - i for i in range(k % 2, k - 1, 2))

    def _by_weight(self, ratio: Ratio) -> dict[sp.Expr, Ratio]:
        """{u: Q} such that the ratio is the sum of u(z) Q(z), with Q a polynomial in z."""
        field = self.field
        if field.degree(ratio) < float("inf"):
            return {sp.S.One: ratio}
        divisor = field(1)
        for part, power in ratio.denominator.factor()[1]:
            divisor *= field.polynomial(part) ** int(power) if field.varies(field.polynomial(part)) else 1
        groups = {field.plain(divisor) ** -1: ratio * divisor}
        for atom in [x for x in field.atoms_of(ratio.numerator) if x != Z and x.has(Z)]:
            groups = {
                weight * atom**i: part
                for weight, group in groups.items()
                for i, part in enumerate(field.coefficients(group, atom))
                if part
            }
        return groups

    def _moment(self, weight: sp.Expr, j: int, where: Range) -> Ratio:
        known = self._moments[weight, where]
        while len(known) <= j:
            known.append(self._next_moment(weight, known, where))
        return known[j]

    def _next_moment(self, weight: sp.Expr, known: list[Ratio], where: Range) -> Ratio:
        """The integral of z^j weight(z) phi(z), with j the number known: by parts, from the two before it."""
        field, j = self.field, len(known)
        earlier = known[-2] * (j - 1) if j > 1 else field(0)
        if weight == 1 and where == LINE:
            return earlier if j else field(1)
        if (quadratic := _exponent(weight)) is not None:
            c, b, a = quadratic  # weight * phi = exp(c + b z - a z^2)/sqrt(2 pi)
            if j == 0:
                low, high = (
                    sp.erf(sp.sqrt(a) * x - b / (2 * sp.sqrt(a))) if x.is_finite else sp.sign(x) for x in where[1:]
                )
                return field(sp.exp(c + b**2 / (4 * a)) * (high - low) / (2 * sp.sqrt(2 * a)))
            ends = [(x, side) for x, side in zip(where[1:], (1, -1), strict=True) if x.is_finite]
            edge = sum(side * x ** (j - 1) * sp.exp(c + b * x - a * x**2) for x, side in ends) / sp.sqrt(2 * sp.pi)
            return (known[-1] * field(b) + earlier + field(edge)) / field(2 * a)
        base, power = weight.as_base_exp()
        if base == Z and where[1:] == (0, sp.oo) and power.is_positive:
            return field(2 ** ((power + j) / 2 - 1) * sp.expand_func(sp.gamma((power + j + 1) / 2)) / sp.sqrt(sp.pi))
        if isinstance(weight, sp.erf) and where == LINE and not (slope := weight.args[0].diff(Z)).has(Z):
            if j == 0:
                return field(sp.erf(weight.args[0].xreplace({Z: sp.S.Zero}) / sp.sqrt(1 + 2 * slope**2)))
            return earlier + self._moment(sp.exp(-(weight.args[0] ** 2)), j - 1, where) * field(
                2 * slope / sp.sqrt(sp.pi)
            )
        if where == LINE and (moment := _wave_moment(weight, j)) is not None:
            return field(moment)
        if where == LINE and j % 2 == 0 and (level := _symmetric_mean(weight.xreplace({Z: T}))) is not None:
            return field(level) * pairings(j)
        return field(_unevaluated((weight * Z**j).xreplace({Z: T}), where, self.unevaluated))


def _exponent(weight: sp.Expr) -> tuple[sp.Expr, sp.Expr, sp.Expr] | None:
    """(c, b, a) if weight * exp(-z^2/2) = exp(c + b z - a z^2) with a > 0."""
    factors = [] if weight == 1 else sp.Mul.make_args(weight)
    if not all(isinstance(factor, sp.exp) and factor.args[0].is_polynomial(Z) for factor in factors):
        return None
    a, *lower = sp.Poly(sum(factor.args[0] for factor in factors) - Z**2 / 2, Z).all_coeffs()
    return (lower[1], lower[0], -a) if len(lower) == 2 and (-a).is_positive else None


def _wave_moment(weight: sp.Expr, j: int) -> sp.Expr | None:
    """For a product of sines and cosines of a z + b, by E Z^j exp(i a Z) = i^j He_j(a) exp(-a^2/2)."""
    moments = []
    for term in sp.Add.make_args(sp.expand_mul(TR8(weight))):
        scale, wave = term.as_independent(Z, as_Add=False)
        wave = sp.cos(0, evaluate=False) if wave == 1 else wave
        if not isinstance(wave, (sp.sin, sp.cos)) or (a := wave.args[0].diff(Z)).has(Z):
            return None
        phase = wave.args[0].xreplace({Z: sp.S.Zero}) + j * sp.pi / 2
        moments.append(scale * sp.hermite_prob(j, a) * sp.exp(-(a**2) / 2) * wave.func(phase))
    return sp.Add(*moments)


def _symmetric_mean(function: sp.Expr) -> sp.Expr | None:
    """Of a constant plus an odd function."""
    centre = function.xreplace({T: sp.S.Zero}) if part_degrees(((function, function),))[0] in (-2, 0) else sp.nan
    return elementary(centre) if centre.is_finite else None


def _unevaluated(integrand: sp.Expr, where: Range, kind: type[NormalMean]) -> sp.Expr:
    if where == LINE and (mean := _symmetric_mean(integrand)) is not None:
        return mean
    return kind(on_range(integrand, where))


def on_range(function: sp.Expr, where: Range) -> sp.Expr:
    """Of t between the ends, and 0 elsewhere."""
    for end, side in ((where.low, 1), (where.high, -1)):
        if not end.is_infinite:
            function = Switch(side * (T - end), sp.S.Zero, sp.S.Zero, function)
    return function
