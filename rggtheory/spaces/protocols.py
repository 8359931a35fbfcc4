"""All that the rest of the package knows of a latent space.

A `LatentSpace` gives a kernel's `Spectrum` in one dimension, its `Family` of spectra as d or n varies, and its `Limit`
as both grow. T is the inner product of two points, and kappa is (K - p)/sqrt(p(1 - p)).
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

import sympy as sp
from flint import arb

from ..arithmetic.answers import Answer
from ..arithmetic.jets import Jet
from ..arithmetic.recurrences import Recurrence
from ..arithmetic.search import Curve
from ..asymptotics.limit import Limit
from ..errors import NotAKernel
from ..formulas.evaluation import Values
from ..formulas.quantities import Quantity
from ..kernels.kernel import Kernel
from ..subgraphs.multigraph import Multigraph

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Peak(NamedTuple):
    """The largest eigenvalue in absolute value, and its degree."""

    value: arb
    degree: int


class Sketch(NamedTuple):
    """K for work in doubles. It is `formulas[i]` from `cuts[i - 1]` up to `cuts[i]`."""

    cuts: tuple[float, ...]
    formulas: tuple[sp.Expr, ...]
    values: Values
    variable: str = ""  # where t is not within [-1, 1]: "t", or "dist" if it stands for 1 - dist^2/2


class Balls(Protocol):
    """Each to `bits` right bits, or to an error under 2^enough, as far as the budget allows."""

    def density(self, bits: int) -> arb: ...
    def densities(self, bits: int) -> list[arb]: ...  # p and 1 - p
    def trace(self, m: int, bits: int, enough: float = ...) -> arb: ...
    def peak(self, bits: int) -> Peak: ...
    def leading_degree(self, m: int) -> int | None: ...  # of a trace
    def ceiling(self, block: Multigraph) -> arb: ...  # on the size of its weight, and cheap
    def parameter(self, bits: int) -> arb: ...  # the one that a density fixes


class Formulas(Protocol):
    """A spectrum as users get it. Of kappa, unless it is `raw`. d may be the symbol."""

    kernel: Kernel
    d: sp.Expr
    raw: bool
    digits: int
    solved: dict[str, Answer]
    notes: list[str]

    def density(self) -> Answer: ...
    def eigenvalues(self) -> list[Answer]: ...
    def multiplicities(self) -> list[sp.Expr]: ...
    def trace(self, m: int) -> Answer: ...
    def signed_weight(self, graph: Multigraph) -> Answer: ...  # E prod kappa over the edges


class Spectrum(Formulas, Protocol):
    degree: int  # the highest that is listed
    is_symbolic: bool

    @property
    def traits(self) -> frozenset[str]: ...  # of its space
    @property
    def numeric(self) -> Balls: ...
    @property
    def polynomial_degree(self) -> int | None: ...
    @property
    def is_algebraic(self) -> bool: ...  # whether its values have short closed forms
    def in_series(self, count: int) -> Formulas: ...  # so many terms in 1/d
    def known_density(self) -> sp.Expr | None: ...  # if it was given, or follows from symmetry
    def eigenvalues(self, factors: list[sp.Expr] | None = None) -> list[Answer]: ...
    def proves_trace(self, m: int, low: sp.Expr, high: sp.Expr) -> bool: ...  # that it lies there
    def weight_vanishes(self, graph: Multigraph) -> bool: ...  # by symmetry
    def block_weight(self, block: Multigraph, bits: int, enough: float = ...) -> arb: ...
    def divergence(self, n: int, bits: int) -> arb: ...  # the bound of MWX (58); it may raise OverflowError
    def sketch(self) -> Sketch: ...


class Enclosure(Protocol):
    """A spectrum over a whole range. The square of a centred edge is `unit`, plus `skew` times the edge."""

    @property
    def p(self) -> Jet: ...
    @property
    def unit(self) -> Jet: ...
    @property
    def skew(self) -> Jet: ...
    def trace(self, m: int) -> Jet: ...
    def diamond(self) -> Jet: ...
    def rivals(self) -> list[Jet]: ...  # the largest |lambda_k| is the largest of these


class SpectralRatio(Protocol):
    """A function of spectra that reaches 1 at the root that is sought. It is the largest of its branches."""

    families: Sequence[Family]
    raw: bool
    is_costly: bool

    def branches(self, spectra: Sequence[Enclosure], low: sp.Rational, high: sp.Rational) -> list[Jet]: ...
    def precisely(self, x: sp.Rational, bits: int) -> arb: ...


class Family(Protocol):
    """A kernel as x varies, which is d, or else n in the dimension `d`."""

    kernel: Kernel
    variable: sp.Symbol
    d: sp.Rational | None
    varies: bool  # whether K does
    least: sp.Integer  # dimension
    is_whole: bool  # whether d must be
    is_sampled: bool
    hint: list

    @property
    def route(self) -> object: ...  # what its spectra share, if K does not vary
    def at(self, x: sp.Rational) -> Balls: ...
    def is_indicator(self) -> bool: ...  # so that tr kappa^2 is 1
    def is_scaled(self, low: sp.Rational, high: sp.Rational) -> bool: ...  # whether x only changes K's scale there
    def zigzag(self, x: sp.Rational) -> float: ...  # about how far a lattice moves an eigenvalue, relative to it
    def breaks(
        self, low: sp.Rational, high: sp.Rational, bits: int
    ) -> list[sp.Rational]: ...  # where K changes formula
    def size(self, m: int | None, x: sp.Rational, bits: int, enough: float) -> arb: ...  # of a criterion's statistic
    def top(self, bound: int, m: int | None) -> sp.Integer: ...  # past its roots, if low degrees give none past `bound`
    def curve(self, ratio: SpectralRatio) -> Curve: ...
    def refusal(self, x: sp.Rational) -> NotAKernel | None: ...
    def is_void(self, low: sp.Rational, high: sp.Rational) -> bool: ...
    def require_somewhere(self) -> None: ...


class LatentSpace(Protocol):
    name: str
    place: str  # as reports say it
    traits: frozenset[str]  # by which theorems say what they are about
    recurrence: Recurrence  # of its polynomials

    @property
    def limit(self) -> Callable[..., Limit]: ...  # (kernel, drift, raw, field)
    @property
    def spectrum(self) -> Callable[..., Spectrum]: ...  # (kernel, d, raw, digits, degree, work_factor, hint, route)
    @property
    def family(self) -> Callable[..., Family]: ...  # (kernel, variable, d)
    def dimension(self, value: Quantity) -> sp.Rational: ...
    def settle(self, kernel: Kernel) -> tuple[Kernel, dict[str, sp.Expr]]: ...  # solve for a density in closed form
    def multiplicity(self, k: int, d: int) -> int: ...
    def classical_scales(self, d: sp.Expr, degree: int) -> list[sp.Expr] | None: ...  # eigenvalues -> coefficients
    def inner_product_moment(self, graph: Multigraph, d: sp.Expr) -> tuple[sp.Expr, sp.Expr | None]: ...  # and a bound
    def log_density(self, t: float, d: float) -> float: ...  # of T, less a constant, for figures
    def require_drawable(self, n: int, d: sp.Expr) -> None: ...
    def points(self, n: int, d: float, rng: np.random.Generator) -> NDArray[np.float64]: ...
