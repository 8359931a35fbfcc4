"""The sphere as a `LatentSpace`."""

from __future__ import annotations

import math
from contextlib import suppress
from typing import TYPE_CHECKING, Any, cast

import sympy as sp
from flint import arb

from ...arithmetic.recurrences import GEGENBAUER
from ...errors import InputError, TooLarge
from ...formulas.quantities import read_dimension
from ...formulas.symbols import hard, nodes
from ...kernels.kernel import CUTOFF, Kernel
from ...subgraphs.multigraph import Multigraph
from ..common.closed_forms import NoClosedForm
from ..common.density import settle_density
from ..common.operator import Operator
from ..protocols import LatentSpace, Sketch
from .exact.circle import vanishes_on_circle
from .exact.forms import SphereForms
from .exact.inner_products import inner_product_moment, pairing_bound
from .expansion import SphereLimit
from .numeric.divergence import divergence_bound
from .numeric.numerics import SphereNumerics
from .ranges.curves import SphereFamily

if TYPE_CHECKING:
    import numpy as np
    from numpy.random import Generator
    from numpy.typing import NDArray

    from ..common.truncated import Truncation


class SphereOperator(Operator):
    forms, numerics, limit = SphereForms, SphereNumerics, SphereLimit
    numeric: SphereNumerics
    _exact: SphereForms

    def vanishes(self, k: int) -> bool:
        return self.kernel.typical.vanishes(k)

    def truncation(self) -> type[Truncation]:
        from .numeric.sectors import SphereTruncation

        return SphereTruncation

    def divergence(self, n: int, bits: int) -> arb:
        return divergence_bound(self.numeric, n, bits)

    def sketch(self) -> Sketch:
        if self.kernel.hard_density is not None:
            ((cap, side, _),) = self.numeric.route.outline(self.numeric.basis).steps
            return Sketch((side * float(cap.cutoff),), (sp.S.Zero, sp.S.One), {})
        self.numeric.reading(64, 1)
        route = getattr(self.numeric.route, "solved", self.numeric.route)
        if self.kernel.is_given:
            return cast(Any, route).by_values.sketch(self.numeric.request(24))
        profile = cast(Any, route).profile if self.kernel.inner_steps else self.kernel.profile(self.settings(64)[0])
        cuts = tuple(float(piece.high.ball()) for piece in profile.pieces[:-1])
        return Sketch(cuts, tuple(piece.formula for piece in profile.pieces), profile.values)

    def _vanishes_here(self, k: int) -> bool:
        if (p := self.kernel.hard_density) is not None:
            return self.d == 2 and (k * p).is_Integer  # lambda_k is sin(k pi p)/(k pi)
        if not self.kernel.is_plain:
            return False
        profile = self.kernel.typical
        has_caps = bool(profile.jumps) and profile.degree is not None
        on_circle = self.d == 2 and self.kernel.density is None and not profile.is_analytic
        if not (has_caps or on_circle) or self.numeric.is_clear(k, self.degree, self.bits):
            return False
        with suppress(NoClosedForm, TooLarge):
            return on_circle and vanishes_on_circle(profile.pieces, k) or has_caps and self._exact.vanishes(k)
        return False

    def _conventions(self) -> list[str]:
        kernel = self.kernel
        if steps := nodes(kernel.formula, hard):
            cutoff = kernel.inner_steps[0].cutoff if kernel.inner_steps else CUTOFF
            return [f"{cutoff} is the cutoff at which P(T >= {cutoff}) = {steps[0].args[0]}"]
        if not kernel.has_moving_cases:
            return []
        pieces = ", ".join(f"{formula} on ({low}, {high})" for low, high, formula in kernel.typical.pieces)
        return [f"formulas hold while K is {pieces}, as it is for large d and small positive parameters"]


class Sphere:
    name, place = "sphere", "the unit sphere in R^d"
    traits = frozenset({"spherical", "homogeneous", "round"})
    spectrum, family, limit, recurrence = SphereOperator, SphereFamily, SphereLimit, GEGENBAUER
    dimension = staticmethod(read_dimension)

    def settle(self, kernel: Kernel) -> tuple[Kernel, dict[str, sp.Expr]]:
        return settle_density(kernel, SphereForms)

    def multiplicity(self, k: int, d: int) -> int:
        return int(SphereForms.multiplicities(sp.Integer(d), k)[k])

    def classical_scales(self, d: sp.Expr, degree: int) -> list[sp.Expr] | None:
        """C_k(1) = (d - 2)_k / k!, and N_k over that is (d + 2k - 2)/(d - 2)."""
        return None if d == 2 else [(d + 2 * k - 2) / (d - 2) for k in range(degree + 1)]

    def inner_product_moment(self, graph: Multigraph, d: sp.Expr) -> tuple[sp.Expr, sp.Expr | None]:
        return inner_product_moment(graph, d, False), pairing_bound(graph, d, False)

    def log_density(self, t: float, d: float) -> float:
        return (d - 3) / 2 * math.log1p(-t * t)

    def require_drawable(self, n: int, d: sp.Expr) -> None:
        if not d.is_Integer and d < n:
            raise InputError("to draw points, d must be a whole number, or at least n")

    def points(self, n: int, d: float, rng: Generator) -> NDArray[np.float64]:
        import numpy as np

        from ..normal_points import gaussian_points

        points = gaussian_points(n, d, rng)
        points /= np.sqrt(np.einsum("ij,ij->i", points, points))[:, None]
        return points


SPACE: LatentSpace = Sphere()
