"""E f(T) P_k(T) in closed form, for sums of polynomials, polynomials times exponentials, and polynomials on caps."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable

import sympy as sp

from ....arithmetic.ratio import Ratio
from ....formulas.field import Field
from ....formulas.polynomials import degree
from ....formulas.symbols import D, T
from ....kernels.profile import Jump
from ...common.closed_forms import NoClosedForm
from .gegenbauer import cap_projections, times_polynomial
from .moments import over_the_sphere, vertex_series

_HIGHEST_FACTOR_DEGREE = 200  # of a polynomial that multiplies an exponential or a step


class Projections:
    """In dimension d, a symbol or a number. Special functions always hold the symbol d."""

    def __init__(self, field: Field, d: sp.Expr, cap_mass: Callable[[sp.Expr], sp.Expr]) -> None:
        self.field, self.d, self.cap_mass = field, field(d), cap_mass

    def of(self, centre: sp.Expr, jumps: list[Jump], degrees: range) -> list[Ratio]:
        parts = [self._exponential(rate, factor, degrees) for rate, factor in _by_rate(centre).items()]
        parts += [self._cap(jump, degrees) for jump in jumps]
        return [sum(column, self.field(0)) for column in zip(*parts, strict=True)]

    def _coefficients(self, polynomial: sp.Expr) -> list[Ratio]:
        return self.field.coefficients(self.field(polynomial), T)

    def _polynomial(self, b: list[Ratio], k: int) -> Ratio:
        """The sum over m of b_{k+2m} (k+2m)!/(2^m m!) / (d (d+2) ... (d+2k+2m-2))."""
        last = max((j for j in range(k, len(b), 2) if b[j]), default=None)
        if last is None:
            return self.field(0)
        top, bottom = over_the_sphere(vertex_series(b[: last + 1], k), k, self.d)
        return top / bottom

    def _exponential(self, rate: sp.Expr, factor: sp.Expr, degrees: range) -> list[Ratio]:
        """E exp(bT) P_k(T) = Gamma(d/2) (b/2)^(1 - d/2) I_{d/2+k-1}(b)."""
        if rate == 0:
            coefficients = self._coefficients(factor)
            return [self._polynomial(coefficients, k) for k in degrees]
        side = -1 if rate.could_extract_minus_sign() else 1
        scale = self.field(sp.gamma(D / 2) * (side * rate / 2) ** (1 - D / 2))
        return self._times(
            factor,
            lambda length: [
                scale * self.field(sp.besseli(D / 2 + k - 1, side * rate)) * side**k for k in range(length)
            ],
            degrees,
        )

    def _cap(self, jump: Jump, degrees: range) -> list[Ratio]:
        if jump.cut.exact is None or degree(jump.outer - jump.inner) is None:
            raise NoClosedForm
        cutoff = jump.side * jump.cut.exact
        numbers = [self.field(x) for x in (self.cap_mass(cutoff), _cap_height(cutoff, D), cutoff)]
        return self._times(
            jump.outer - jump.inner,
            lambda length: cap_projections(numbers[0], numbers[1], numbers[2], jump.side, self.d, length),
            degrees,
        )

    def _times(self, polynomial: sp.Expr, projections: Callable[[int], list[Ratio]], degrees: range) -> list[Ratio]:
        coefficients = self._coefficients(polynomial)
        if len(coefficients) > _HIGHEST_FACTOR_DEGREE + 1:
            raise NoClosedForm(f"closed forms with a break or an exponential stop at degree {_HIGHEST_FACTOR_DEGREE}")
        return times_polynomial(coefficients, projections(degrees.stop + len(coefficients) - 1), self.d)[
            degrees.start :
        ]


def cap_mass(cutoff: sp.Expr) -> sp.Expr:
    """P(T > cutoff)."""
    return sp.S.Half if cutoff == 0 else sp.betainc_regularized((D - 1) / 2, (D - 1) / 2, 0, (1 - cutoff) / 2)


def elementary_cap_mass(cutoff: sp.Expr, d: int) -> sp.Expr:
    """The same, from the circle or the ordinary sphere in steps of two dimensions."""
    steps = [cutoff * _cap_height(cutoff, sp.Integer(j)) for j in range(2 + d % 2, d, 2)]
    return ((1 - cutoff) / 2 if d % 2 else sp.acos(cutoff) / sp.pi) - sp.Add(*steps)


def _cap_height(cutoff: sp.Expr, d: sp.Expr) -> sp.Expr:
    return sp.gamma(d / 2) * (1 - cutoff**2) ** ((d - 1) / 2) / (2 * sp.sqrt(sp.pi) * sp.gamma((d + 1) / 2))


def _by_rate(formula: sp.Expr) -> dict[sp.Expr, sp.Expr]:
    """{b: Q} such that the formula is the sum of Q(t) exp(bt)."""
    if degree(formula) is not None:
        return {sp.S.Zero: formula}
    if formula.is_Add:
        return _gathered([pair for term in formula.args for pair in _by_rate(term).items()])
    if formula.is_Mul or formula.is_Pow and formula.exp.is_Integer and 0 < formula.exp <= _HIGHEST_FACTOR_DEGREE:
        total = {sp.S.Zero: sp.S.One}
        for factor in map(_by_rate, formula.args if formula.is_Mul else [formula.base] * formula.exp.p):
            total = _gathered([(a + b, sp.expand_mul(x * y)) for a, x in total.items() for b, y in factor.items()])
        return total
    if isinstance(formula, (sp.sinh, sp.cosh)):
        return _by_rate(formula.rewrite(sp.exp))
    base, exponent = formula.as_base_exp()
    if not base.has(T) and degree(exponent) == 1:
        return {sp.log(base) * exponent.diff(T): base ** exponent.xreplace({T: sp.S.Zero})}
    raise NoClosedForm


def _gathered(pairs: list[tuple[sp.Expr, sp.Expr]]) -> dict[sp.Expr, sp.Expr]:
    groups = defaultdict(list)
    for rate, factor in pairs:
        groups[rate].append(factor)
    return {rate: sp.Add(*factors) for rate, factors in groups.items()}
