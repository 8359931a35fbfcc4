"""The cube as a `LatentSpace`."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import cached_property
from itertools import islice, pairwise
from typing import TYPE_CHECKING

import sympy as sp
from flint import arb

from ... import limits
from ...arithmetic.balls import as_fraction
from ...arithmetic.intervals import Interval
from ...errors import InputError, NotAKernel
from ...formulas.polynomials import degree
from ...formulas.quantities import Quantity, read_integer
from ...formulas.symbols import D, T, hard, nodes
from ...kernels.kernel import Kernel
from ...subgraphs.multigraph import Multigraph
from ..common.density import settle_density
from ..common.operator import Operator
from ..protocols import LatentSpace, Sketch
from .basis import KRAWTCHOUK
from .curves import CubeFamily
from .divergence import divergence_bound
from .expansion import CubeLimit
from .forms import CubeForms, polynomial_parts, table
from .lattice import Lattice
from .routes import CubeNumerics

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from ..common.truncated import Truncation

_EXACT_CAPS = 5000  # the dimension up to which several steps are checked for cancelling


class CubeOperator(Operator):
    forms, numerics, limit = CubeForms, CubeNumerics, CubeLimit
    numeric: CubeNumerics
    _exact: CubeForms

    @cached_property
    def _lattice(self) -> Lattice:
        return Lattice(self.kernel.typical)

    @cached_property
    def _table(self) -> list[sp.Expr] | None:
        return table(self.kernel, self.d)

    @cached_property
    def _is_small_polynomial(self) -> bool:
        parts = polynomial_parts(self.kernel, self.d)
        return bool(self._table) or parts is not None and max(degree(x) or 0 for x in parts) <= 100

    @property
    def is_algebraic(self) -> bool:
        return bool(self._table) or super().is_algebraic

    @property
    def is_indicator(self) -> bool:
        d = D if self.is_symbolic else self.d
        return (
            super().is_indicator
            and all(x.value in (0, 1) for x in self._lattice.ties(d))
            and self.kernel.formula.has(T)
        )

    def as_polynomial(self) -> sp.Expr | None:
        if self.polynomial_degree is not None or not self._table:
            return super().as_polynomial()
        field, levels = self._exact.field, self._exact.levels
        rows = zip(range(self.d + 1), KRAWTCHOUK.polynomials(T, self.d), strict=False)
        return sp.Add(*[field.plain(levels[k]) * math.comb(self.d, k) * x for k, x in rows if k in levels])

    def vanishes(self, k: int) -> bool:
        return self.d != D and k > self.d or self._lattice.vanishes(D if self.is_symbolic else self.d, k)

    def truncation(self) -> type[Truncation]:
        from .truncated import CubeTruncation

        return CubeTruncation

    def divergence(self, n: int, bits: int) -> arb:
        return divergence_bound(self.numeric, n, bits)

    def sketch(self) -> Sketch:
        """Its cuts lie between the lattice's points, where rounding cannot move a point across them."""
        route, d = self.numeric.lattice_route(64), int(self.d)
        runs, values = route.lattice.runs(d)[::-1], route.profile.values
        values = {x: as_fraction(y.ball()) if isinstance(y, Interval) else y for x, y in values.items()}
        return Sketch(tuple((d + 1 - 2 * x.first) / d for x in runs[:-1]), tuple(x.formula for x in runs), values)

    def _vanishes_here(self, k: int) -> bool:
        """For steps, whose caps are rational."""
        if (
            nodes(self.kernel.formula, hard)
            or self.kernel.density is not None
            or self.kernel.typical.degree != 0
            or self._table
        ):
            return False
        d, runs = int(self.d), self._lattice.runs(int(self.d))
        if len(runs) > 2 and d > _EXACT_CAPS or self.numeric.is_clear(k, self.degree, self.bits):
            return False
        total = sp.S.Zero
        for upper, lower in pairwise(runs):
            row = KRAWTCHOUK.polynomials(Fraction(d - 1 - 2 * upper.last, d - 1), Fraction(d - 1))
            weight = math.comb(d - 1, upper.last) if len(runs) > 2 else 1
            total += (upper.formula - lower.formula) * weight * next(islice(row, k - 1, None))
        return sp.expand(total) == 0

    def _conventions(self) -> list[str]:
        if self.d == D and (parts := polynomial_parts(self.kernel, D)) and parts[1] != 0:
            return ["degrees near d count too: formulas hold once d passes twice the degrees of K's parts"]
        return ["formulas hold for small positive parameters"] if self._table and self.kernel.has_moving_cases else []

    def _validate(self) -> None:
        self.numeric.route.validate(self.numeric.request(16))
        if self._table and set(self._table) in ({0}, {1}):
            raise NotAKernel(f"at d = {self.d} the kernel's values give no edge density between 0 and 1")


class Cube:
    name, place = "cube", "the cube {-1, 1}^d/sqrt(d)"
    traits = frozenset({"independent coordinates", "homogeneous", "finite"})
    spectrum, family, limit, recurrence = CubeOperator, CubeFamily, CubeLimit, KRAWTCHOUK

    def dimension(self, value: Quantity) -> sp.Rational:
        return sp.Integer(read_integer(value, "on the cube, d", 1, 10**limits.D_EXPONENT, f"10^{limits.D_EXPONENT}"))

    def settle(self, kernel: Kernel) -> tuple[Kernel, dict[str, sp.Expr]]:
        return settle_density(kernel, CubeForms)

    def multiplicity(self, k: int, d: int) -> int:
        return math.comb(d, k)

    def classical_scales(self, d: sp.Expr, degree: int) -> None:
        return None

    def inner_product_moment(self, graph: Multigraph, d: sp.Expr) -> tuple[sp.Expr, None]:
        forms, loopless = CubeForms(Kernel("", T), d, True, 0), Multigraph.of(x for x in graph.edges if x[0] != x[1])
        if any(j % 2 for j in graph.degrees):
            return sp.S.Zero, None
        return forms.field.expression(forms.graph_mean(loopless, forms.field(T), "take a sparser graph")), None

    def log_density(self, t: float, d: float) -> float:
        return -d * (t * math.atanh(t) + math.log1p(-t * t) / 2)

    def require_drawable(self, n: int, d: sp.Expr) -> None:
        if n * d > limits.DRAWN:
            raise InputError(f"on the cube every coordinate is drawn, and n d is limited to {limits.DRAWN}")

    def points(self, n: int, d: float, rng: np.random.Generator) -> NDArray[np.float64]:
        return (rng.integers(0, 2, (n, int(d)), "int8") - 0.5) * (2 / math.sqrt(d))


SPACE: LatentSpace = Cube()
