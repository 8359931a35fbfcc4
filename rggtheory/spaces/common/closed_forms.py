"""The spectrum of a kernel in closed form, in a symbolic or a numeric dimension."""

from __future__ import annotations

from functools import cached_property
from itertools import islice

import sympy as sp
from gmpy2 import mpq

from ...arithmetic.ratio import Ratio, height
from ...errors import NotAKernel
from ...formulas.cuts import Cut
from ...formulas.field import Field
from ...formulas.guarded import substitute
from ...formulas.numbers import LONGEST_NUMBER, sign
from ...formulas.products import product
from ...formulas.symbols import D, Switch, T, elementary
from ...kernels.kernel import Kernel
from ...kernels.profile import Jump
from ..sphere.exact.gegenbauer import multiplicities
from ..sphere.exact.projections import NoClosedForm, Projections, cap_mass, elementary_cap_mass

CUTOFF = sp.Symbol("tau")
_LARGEST_D = 1000  # past this, sympy takes too long over the factorials in Gamma(d/2)
_LARGEST_TRACE = 600  # power times degree; the formula then fills some hundred kilobytes


class ExactSpectrum:
    """Methods raise `NoClosedForm` where there is none. `raw` leaves the kernel unstandardised."""

    def __init__(self, kernel: Kernel, d: sp.Expr, raw: bool, degree: int) -> None:
        if kernel.values or kernel.density is not None:
            raise NoClosedForm("no closed form is known for this kernel")
        self.kernel, self.d, self.raw, self.degree = kernel, d, raw, degree
        self.polynomial_degree: int | None = None
        if (p := kernel.hard_density) is not None:
            self.centre, self.jumps = sp.S.Zero, [Jump(Cut(CUTOFF, {}), 1, sp.S.Zero, sp.S.One)]
        else:
            self.centre, self.jumps = kernel.typical.folds[0].left, kernel.typical.jumps
            self.polynomial_degree = None if self.jumps else kernel.typical.degree
        exponentials = len(kernel.formula.atoms(sp.exp, sp.sinh, sp.cosh, sp.Pow)) * (self.polynomial_degree is None)
        self.field = Field.around(kernel.formula, 12 + 8 * len(self.jumps) + (degree + 30) * exponentials)
        self.projections = Projections(self.field, d, cap_mass if p is None else lambda cutoff: p)

    @cached_property
    def _values(self) -> list[Ratio]:
        return self.projections.of(self.centre, self.jumps, range(self.degree + 1))

    @property
    def mean(self) -> Ratio:
        return self._values[0]

    def vanishes(self, k: int) -> bool:
        """In a whole dimension the caps are elementary, so that those of several steps may cancel."""
        value = self.field.reduced(self._values[k])
        if not value or not (self.d.is_Integer and self.d <= _LARGEST_D):
            return not value
        formula = self.field.expanded(value.numerator)
        masses = {x: elementary_cap_mass(1 - 2 * x.args[3], self.d.p) for x in formula.atoms(sp.betainc_regularized)}
        formula = formula.xreplace({**masses, D: self.d})
        field = Field.around(formula, 4)
        return not field.reduced(field(formula))

    def density(self) -> sp.Expr:
        return self.standardised(self.mean, 0)

    def eigenvalue(self, k: int) -> sp.Expr:
        return sp.S.Zero if k == 0 and not self.raw else self.standardised(self._values[k], 1)

    def trace(self, m: int) -> sp.Expr:
        if m * (self.polynomial_degree or 0) > _LARGEST_TRACE * (1 if self.kernel.symbols or self.d == D else 4):
            raise NoClosedForm("the formula is too long to write out")
        if m == 2:
            squares = [jump._replace(inner=jump.inner**2, outer=jump.outer**2) for jump in self.jumps]
            (mean_square,) = self.projections.of(self.centre**2, squares, range(1))
            return self.standardised(mean_square - (0 if self.raw else self.mean**2), 2)
        total = self._sum_over_degrees(m) if self.polynomial_degree is not None else self._hemisphere_trace(m)
        return self.standardised(total + (self.mean**m if self.raw else 0), m)

    def _sum_over_degrees(self, m: int) -> Ratio:
        last = self.polynomial_degree or 0
        values = self.projections.of(self.centre, [], range(1, last + 1))
        counts = islice(multiplicities(self.field(self.d)), 1, None)
        return sum((count * x**m for x, count in zip(values, counts, strict=False) if x), self.field(0))

    def _hemisphere_trace(self, m: int) -> Ratio:
        """For a step of height h at zero, the sum of N_k lambda_k^4 over k >= 1 is h^4 psi'(d/2)/(8 pi^2)."""
        if m != 4 or len(self.jumps) != 1 or self.jumps[0].cut.exact != 0 or (self.centre + self.jumps[0].outer).has(T):
            raise NoClosedForm("no closed form is known for this kernel")
        return self.field((self.jumps[0].outer - self.centre) ** 4 * sp.polygamma(1, D / 2) / (8 * sp.pi**2))

    @cached_property
    def _density_is_special(self) -> bool:
        return any(x.has(sp.gamma, sp.betainc_regularized) for x in self.field.atoms_of(self.mean.numerator))

    @cached_property
    def variance(self) -> Ratio:
        if not (variance := self.mean * (1 - self.mean)):
            raise NotAKernel("the kernel's mean is 0 or 1: it must stay in [0, 1] and vary")
        return variance

    @cached_property
    def deviation(self) -> tuple[Ratio, sp.Expr]:
        return self.field.square_root(self.variance)

    def standardised(self, value: Ratio, power: int) -> sp.Expr:
        """value / (p (1 - p))^(power/2)."""
        if self.d != D and not self.kernel.symbols and max(map(height, (value, self.mean))) > LONGEST_NUMBER:
            raise NoClosedForm("the exact number is too long")
        if power and not self.raw and value and self._density_is_special:
            p = self.field.expression(self.mean)  # left whole, it stays recognisable
            return self._finished(self.field.expression(value) / (p * (1 - p)) ** sp.Rational(power, 2))
        if self.raw or not value or power % 2 == 0:
            return self._finished(self.field.expression(value if self.raw else value / self.variance ** (power // 2)))
        outside, inside = self.deviation
        scale, factors = self.field.factors(value / outside**power)
        number, radicand = inside.as_coeff_Mul() if inside.as_coeff_Mul()[0] > 0 else (sp.S.One, inside)
        root = sp.Rational(-power, 2)
        return self._finished(product(scale * number**root, [*factors, (radicand, root)]))

    def _finished(self, formula: sp.Expr) -> sp.Expr:
        if self.d != D and formula.has(D):
            if self.d > _LARGEST_D:
                raise NoClosedForm(f"special functions are written out only up to d = {_LARGEST_D}")
            formula = formula.xreplace({D: self.d})
        return elementary(formula)


def exact_multiplicities(d: sp.Expr, degree: int) -> list[sp.Expr]:
    """
    >>> exact_multiplicities(D, 2), exact_multiplicities(sp.Integer(3), 3)
    ([1, d, (d - 1)*(d + 2)/2], [1, 3, 5, 7])
    """
    if d != D:
        counts = islice(multiplicities(mpq(d.p, d.q)), degree + 1)
        return [sp.Rational.from_coprime_ints(int(x.numerator), int(x.denominator)) for x in counts]
    shifts = [(D + (i - 1), 1) for i in range(degree)]
    later = [product(1 / sp.factorial(k), [(D + (2 * k - 2), 1), *shifts[: k - 1]]) for k in range(1, degree + 1)]
    return [sp.S.One, *later]


def two_point_values(kernel: Kernel) -> tuple[sp.Expr, sp.Expr]:
    """K(1) and K(-1): all that matters at d = 1, where T = 1 or -1."""
    values = kernel.typical.values

    def at(t: int) -> sp.Expr:
        formula = substitute(kernel.formula, {T: sp.Integer(t)})
        return formula.replace(Switch, lambda x, *cases: cases[(sign(x, values) or 0) + 1])

    return at(1), at(-1)
