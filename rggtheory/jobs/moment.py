"""`moment`: the mean of a product of inner products, or of kernels, over the edges of a multigraph."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import sympy as sp

from ..arithmetic.answers import gather
from ..declaration import command
from ..errors import InputError
from ..formulas.numbers import shortened
from ..formulas.quantities import Quantity, read_digits, read_series
from ..formulas.symbols import D
from ..isolation import isolated
from ..kernels.kernel import KernelSource, Parameters
from ..latent import read_model
from ..proof.reading import read_cut_operator
from ..report.base import Report, View
from ..report.headlines import of_moment
from ..report.proof import moment_report
from ..results import FrozenMap
from ..spaces.registry import read_space
from ..subgraphs.patterns import Pattern, read_pattern

if TYPE_CHECKING:
    from ..files.formats import ReadAs


@dataclass(frozen=True, eq=False, repr=False)
class Moment(Report):
    """`bound` is that of MWX Lemma 10, which is about inner products."""

    view = View(moment_report, of_moment)
    graph: str
    vertices: int
    edges: int
    kernel: str | None
    latent: str
    place: str
    read_as: ReadAs | None
    d: sp.Expr
    digits: int
    is_asymptotic: bool
    solved: FrozenMap
    moment: sp.Expr | None
    bound: sp.Expr | None
    notes: tuple[str, ...]
    _kind: str | None = field(default=None, repr=False)

    def kind_of(self, key: str, low: sp.Expr, high: sp.Expr) -> str | None:
        return self._kind if key == "moment" else None


@command('--graph diamond --kernel "logistic(3t - 2)" -d 5')
@isolated
def moment(
    graph: Pattern = None,
    d: Quantity | None = None,
    *,
    kernel: KernelSource | None = None,
    latent: str | None = None,
    alpha: Any = None,
    covariance: Any = None,
    data: Any = None,
    series: Quantity | None = None,
    degree: Quantity | None = None,
    digits: Quantity = 15,
    n: Quantity | None = None,
    params: Parameters = None,
    density: Quantity | None = None,
    **reading: Any,
) -> Moment:
    """The mean of a product of inner products, or of kernels, over the edges of a graph.

    A polynomial kernel gives an exact answer. Any other gives a number in one dimension, or a series in 1/d.

    Parameters
    ----------
    kernel
        Average this kernel, standardised, in place of the inner product.
    latent
        Where the points lie: sphere (default), cube, or gaussian, which is N(0, I/d), or with no kernel N(0, I).

    Returns
    -------
    Moment

    Examples
    --------
    >>> moment("triangle^2").moment
    (d + 8)/(d**2*(d + 2)**2)
    >>> moment("diamond", 5, kernel="logistic(3t - 2)").moment
    0.00145059183984059
    >>> moment("K4", kernel="1/2 + t/4 + t^2/8", series=1).moment
    7/(64*d**6)
    """
    pattern, variances = read_pattern(graph), {"alpha": alpha, "covariance": covariance, "data": data, **reading}
    about = (str(pattern), pattern.order, pattern.size)
    if kernel is None:
        given = {"params": params or None, "series": series, "degree": degree, "n": n, "density": density, **variances}
        if unused := [name for name, x in given.items() if x is not None]:
            raise InputError(f"{unused[0]} and the like belong to a kernel: give one, or leave them out")
        space, digits = read_space(latent), read_digits(digits)
        dimension = D if d is None else space.dimension(d)
        value, bound = (x and shortened(x, digits) for x in space.inner_product_moment(pattern, dimension))
        return Moment(
            *about, None, space.name, space.place, None, dimension, digits, False, FrozenMap({}), value, bound, ()
        )
    read, space, d, read_as = read_model(kernel, params, density, latent, None, d, digits, **variances)
    if degree is not None and "homogeneous" not in space.traits:
        raise InputError("a polynomial is no kernel on Gaussian points: leave out the degree")
    if d is None and "unequal" in space.traits:
        raise InputError("a formula for the variances needs d here: `threshold` gives the laws")
    operator = read_cut_operator(read, d, n, None, None, False, digits, degree, space)
    count = read_series(series, d)
    spectrum = operator if count is None else operator.in_series(count)
    answer = spectrum.signed_weight(pattern)
    solved = FrozenMap({x: y.value for x, y in operator.solved.items()})
    notes = (*spectrum.notes, *gather([*operator.solved.items(), ("moment", answer)]))
    model = (*about, operator.kernel.text, space.name, space.place, read_as, operator.d, operator.digits)
    return Moment(*model, series is not None, solved, answer.value, None, notes, answer.kind)
