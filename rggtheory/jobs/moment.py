"""`moment`: the mean of a product of inner products, or of kernels, over the edges of a multigraph."""

from __future__ import annotations

from dataclasses import dataclass

import sympy as sp

from ..arithmetic.answers import gather
from ..errors import InputError
from ..formulas.numbers import shortened
from ..formulas.quantities import Quantity, read_digits, read_dimension
from ..formulas.symbols import D
from ..isolation import isolated
from ..kernels.kernel import KernelSource, Parameters
from ..proof.reading import read_cut_operator
from ..results import FrozenMap, Report
from ..spaces.common.moments import inner_product_moment, kernel_moment, pairing_bound
from ..subgraphs.patterns import Pattern, read_pattern

_LATENT = {"sphere": "sphere", "spherical": "sphere", "gaussian": "gaussian", "normal": "gaussian"}


@dataclass(frozen=True, eq=False, repr=False)
class Moment(Report):
    """`bound` is that of MWX Lemma 10, which is about inner products."""

    graph: str
    vertices: int
    edges: int
    kernel: str | None
    latent: str
    d: sp.Expr
    digits: int
    solved: FrozenMap
    moment: sp.Expr | None
    bound: sp.Expr | None
    notes: tuple[str, ...]


@isolated
def moment(
    graph: Pattern = None,
    d: Quantity | None = None,
    *,
    kernel: KernelSource | None = None,
    latent: str = "sphere",
    degree: Quantity | None = None,
    digits: Quantity = 15,
    n: Quantity | None = None,
    params: Parameters = None,
    density: Quantity | None = None,
) -> Moment:
    """E prod <x_i, x_j> over the edges, for uniform points on the sphere or for N(0, I); or E prod kappa with a kernel.

    A polynomial kernel gives an exact answer on any small graph. Any other needs a series-parallel graph, or `degree`
    to cut it to a Taylor polynomial.

    >>> moment("triangle^2").moment
    (d + 8)/(d**2*(d + 2)**2)
    >>> moment("diamond", 5, kernel="logistic(3t - 2)").moment
    0.00145059183984059
    """
    pattern, points = read_pattern(graph), _LATENT.get(str(latent).lower())
    if points is None:
        raise InputError(f"the latent points are sphere or gaussian, not {latent}")
    about = (str(pattern), pattern.order, pattern.size)
    if kernel is None:
        if params or any(x is not None for x in (degree, n, density)):
            raise InputError("a degree, n, parameters and a density belong to a kernel: give one, or leave them out")
        dimension, digits = D if d is None else read_dimension(d), read_digits(digits)
        found = (f(pattern, dimension, points == "gaussian") for f in (inner_product_moment, pairing_bound))
        value, bound = (x and shortened(x, digits) for x in found)
        return Moment(*about, None, points, dimension, digits, FrozenMap({}), value, bound, ())
    if points != "sphere":
        raise InputError("a kernel is a function on [-1, 1], so its points lie on the sphere: leave out latent")
    operator = read_cut_operator(kernel, d, n, params, density, False, digits, degree)
    answer, solved = kernel_moment(pattern, operator), FrozenMap({x: y.value for x, y in operator.solved.items()})
    notes = (*operator.notes, *gather([*operator.solved.items(), ("moment", answer)]))
    return Moment(*about, operator.kernel.text, points, operator.d, operator.digits, solved, answer.value, None, notes)
