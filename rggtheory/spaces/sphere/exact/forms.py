"""The spectrum on the sphere in closed form."""

from __future__ import annotations

from functools import cached_property
from itertools import islice

import sympy as sp
from gmpy2 import mpq

from ....arithmetic.ratio import Ratio
from ....formulas.field import Field
from ....formulas.products import product
from ....formulas.symbols import D, T
from ....kernels.kernel import Kernel
from ....subgraphs.multigraph import Multigraph
from ...common.closed_forms import LARGEST_D, ClosedForms, NoClosedForm
from .elimination import Averaging, require_affordable, steps_for
from .gegenbauer import multiplicities
from .projections import Projections, cap_mass, elementary_cap_mass


class SphereForms(ClosedForms):
    def __init__(self, kernel: Kernel, d: sp.Expr, raw: bool, degree: int) -> None:
        self.centre, self.jumps, p = kernel.typical.folds[0].left, kernel.typical.jumps, kernel.hard_density
        if kernel.inner_steps:
            p = kernel.inner_steps[0].node.args[0]
        if kernel.is_given or kernel.inner_steps and len(self.jumps) != 1:
            raise NoClosedForm
        exponentials = len(kernel.formula.atoms(sp.exp, sp.sinh, sp.cosh, sp.Pow)) * (kernel.typical.degree is None)
        super().__init__(kernel, d, raw, degree, 12 + 8 * len(self.jumps) + (degree + 30) * exponentials)
        self.projections = Projections(self.field, d, cap_mass if p is None else lambda cutoff: p)

    @staticmethod
    def multiplicities(d: sp.Expr, degree: int) -> list[sp.Expr]:
        """
        >>> SphereForms.multiplicities(D, 2), SphereForms.multiplicities(sp.Integer(3), 3)
        ([1, d, (d - 1)*(d + 2)/2], [1, 3, 5, 7])
        """
        if d != D:
            counts = islice(multiplicities(mpq(d.p, d.q)), degree + 1)
            return [sp.Rational.from_coprime_ints(int(x.numerator), int(x.denominator)) for x in counts]
        shifts = [(D + (i - 1), 1) for i in range(degree)]
        later = [product(1 / sp.factorial(k), [(D + (2 * k - 2), 1), *shifts[: k - 1]]) for k in range(1, degree + 1)]
        return [sp.S.One, *later]

    @cached_property
    def values(self) -> list[Ratio]:
        return self.projections.of(self.centre, self.jumps, range(self.degree + 1))

    def vanishes(self, k: int) -> bool:
        """In a whole dimension the caps are elementary, so that those of several steps may cancel."""
        value = self.field.reduced(self.values[k])
        if not value or not (self.d.is_Integer and self.d <= LARGEST_D):
            return not value
        formula = self.field.expanded(value.numerator)
        masses = {x: elementary_cap_mass(1 - 2 * x.args[3], self.d.p) for x in formula.atoms(sp.betainc_regularized)}
        formula = formula.xreplace({**masses, D: self.d})
        field = Field.around(formula, 4)
        return not field.reduced(field(formula))

    def _mean_square(self) -> Ratio:
        squares = [jump._replace(inner=jump.inner**2, outer=jump.outer**2) for jump in self.jumps]
        return self.projections.of(self.centre**2, squares, range(1))[0]

    def sum_over_degrees(self, m: int) -> Ratio:
        if (last := self.polynomial_degree) is None:
            return self._hemisphere_trace(m)
        values = self.projections.of(self.centre, [], range(1, last + 1))
        counts = islice(multiplicities(self.field(self.d)), 1, None)
        return sum((count * x**m for x, count in zip(values, counts, strict=False) if x), self.field(0))

    def _hemisphere_trace(self, m: int) -> Ratio:
        """For a step of height h at zero, the sum of N_k lambda_k^4 over k >= 1 is h^4 psi'(d/2)/(8 pi^2)."""
        if m != 4 or len(self.jumps) != 1 or self.jumps[0].cut.exact != 0 or (self.centre + self.jumps[0].outer).has(T):
            raise NoClosedForm
        return self.field((self.jumps[0].outer - self.centre) ** 4 * sp.polygamma(1, D / 2) / (8 * sp.pi**2))

    def graph_mean(self, graph: Multigraph, polynomial: Ratio, cure: str) -> Ratio:
        averaging = Averaging(graph, self.field, polynomial, self.field(self.d), steps_for(graph))
        require_affordable(averaging, cure)
        return averaging.mean()
