"""The spectrum of a kernel in closed form, in a symbolic or a numeric dimension."""

from __future__ import annotations

from functools import cached_property

import sympy as sp

from ...arithmetic.ratio import Ratio, height
from ...errors import NotAKernel
from ...formulas.field import Field
from ...formulas.numbers import LONGEST_NUMBER
from ...formulas.products import product
from ...formulas.symbols import D, elementary
from ...kernels.kernel import Kernel
from ...subgraphs.multigraph import Multigraph

LARGEST_D = 1000  # past this, sympy takes too long over the factorials in Gamma(d/2)
_LARGEST_TRACE = 600  # power times degree; the formula then fills some hundred kilobytes


class NoClosedForm(Exception):
    def __init__(self, reason: str = "no closed form is known for this kernel") -> None:
        super().__init__(reason)


class ClosedForms:
    """Methods raise `NoClosedForm` where there is none. `raw` leaves the kernel unstandardised."""

    def __init__(self, kernel: Kernel, d: sp.Expr, raw: bool, degree: int, atoms: int = 12) -> None:
        if kernel.values or kernel.density is not None:
            raise NoClosedForm
        self.kernel, self.d, self.raw, self.degree = kernel, d, raw, degree
        self.polynomial_degree, self.field = self.degree_of(kernel, d), Field.around(kernel.formula, atoms)

    @staticmethod
    def degree_of(kernel: Kernel, d: sp.Expr) -> int | None:
        """As a polynomial in t."""
        return None if kernel.typical.jumps else kernel.typical.degree

    @staticmethod
    def symmetric_mean(kernel: Kernel, d: sp.Expr) -> sp.Expr | None:
        """E K(T), if symmetry gives it."""
        return kernel.typical.symmetric_mean

    @staticmethod
    def multiplicities(d: sp.Expr, degree: int) -> list[sp.Expr]:
        raise NotImplementedError

    @cached_property
    def values(self) -> list[Ratio]:
        """E K(T) P_k(T) up to the degree."""
        raise NotImplementedError

    def _mean_square(self) -> Ratio:
        raise NotImplementedError

    def sum_over_degrees(self, m: int) -> Ratio:
        """Of N_k (E K P_k)^m, for k >= 1."""
        raise NotImplementedError

    def graph_mean(self, graph: Multigraph, polynomial: Ratio, cure: str) -> Ratio:
        """Of the product of a polynomial in t over the edges. The `cure` is for a graph that is too large."""
        raise NotImplementedError

    @property
    def mean(self) -> Ratio:
        return self.values[0]

    def density(self) -> sp.Expr:
        return self.standardised(self.mean, 0)

    def eigenvalue(self, k: int) -> sp.Expr:
        return sp.S.Zero if k == 0 and not self.raw else self.standardised(self.values[k], 1)

    def trace(self, m: int) -> sp.Expr:
        if m * (self.polynomial_degree or 0) > _LARGEST_TRACE * (1 if self.kernel.symbols or self.d == D else 4):
            raise NoClosedForm("the formula is too long to write out")
        total = self._mean_square() - self.mean**2 if m == 2 else self.sum_over_degrees(m)
        return self.standardised(total + (self.mean**m if self.raw else 0), m)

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
            if self.d > LARGEST_D:
                raise NoClosedForm(f"special functions are written out only up to d = {LARGEST_D}")
            formula = formula.xreplace({D: self.d})
        return elementary(formula)
