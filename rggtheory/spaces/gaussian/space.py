"""N(0, I/d) as a `LatentSpace`."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, cast

import sympy as sp

from ... import limits
from ...arithmetic.recurrences import GEGENBAUER
from ...asymptotics.limit import Limit
from ...errors import InputError
from ...formulas.quantities import Quantity, read_dimension
from ...kernels.kernel import Kernel
from ...subgraphs.multigraph import Multigraph
from ..common.by_numbers import NumericSpectrum
from ..common.sampled_family import SampledFamily
from ..protocols import Balls, Family, LatentSpace, Spectrum
from ..sphere.exact.inner_products import inner_product_moment, pairing_bound
from ..sphere.space import Sphere
from .expansion import GaussianLimit
from .numbers import GaussianNumbers
from .symmetry import settle, symmetric_mean

if TYPE_CHECKING:
    from numpy.random import Generator
    from numpy.typing import NDArray


class GaussianPoints:
    name, place = "gaussian", "Gaussian points N(0, I/d)"
    traits = frozenset({"gaussian", "isotropic gaussian", "independent coordinates", "round"})
    recurrence = GEGENBAUER

    @property
    def limit(self) -> Callable[..., Limit]:
        return GaussianLimit

    @property
    def spectrum(self) -> Callable[..., Spectrum]:
        return cast(Any, partial(NumericSpectrum, self))

    @property
    def family(self) -> Callable[..., Family]:
        return partial(SampledFamily, self)

    def dimension(self, value: Quantity) -> sp.Rational:
        return read_dimension(value)

    def settle(self, kernel: Kernel) -> tuple[Kernel, dict[str, sp.Expr]]:
        return settle(kernel)

    def require_drawable(self, n: int, d: sp.Expr) -> None:
        Sphere().require_drawable(n, d)

    def symmetric_mean(self, kernel: Kernel, d: sp.Expr) -> sp.Expr | None:
        return symmetric_mean(kernel)

    def numbers(self, kernel: Kernel, d: sp.Rational, work_factor: float) -> Balls:
        return GaussianNumbers(kernel, d, work_factor)

    def multiplicity(self, k: int, d: int) -> int:
        """Only the inner products themselves are recovered."""
        return d if k == 1 else limits.SAMPLED_VERTICES

    def classical_scales(self, d: sp.Expr, degree: int) -> None:
        raise InputError("a kernel has Gegenbauer coefficients on the sphere or the cube, and not on Gaussian points")

    def inner_product_moment(self, graph: Multigraph, d: sp.Expr) -> tuple[sp.Expr, sp.Expr | None]:
        """Of N(0, I), with the bound of MWX Lemma 10."""
        return inner_product_moment(graph, d, True), pairing_bound(graph, d, True)

    def log_density(self, t: float, d: float) -> float:
        raise InputError("the figure of a spectrum is for the sphere and the cube")

    def points(self, n: int, d: float, rng: Generator) -> NDArray[Any]:
        from ..normal_points import gaussian_points

        return gaussian_points(n, d, rng) / math.sqrt(d)


SPACE: LatentSpace = GaussianPoints()
