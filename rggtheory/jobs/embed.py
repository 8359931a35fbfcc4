"""`embed`: recover a graph's latent points."""

from __future__ import annotations

from typing import Any

import sympy as sp

from .. import limits
from ..declaration import documented
from ..errors import InputError
from ..files.formats import ReadOptions
from ..formulas.quantities import Quantity, read_integer, read_probability
from ..formulas.symbols import N
from ..graphs.embedding import spectral_points
from ..graphs.reading import read_graph
from ..graphs.simple import Graph
from ..isolation import isolated
from ..kernels.kernel import KernelSource, Parameters, read_kernel
from ..spaces.registry import read_space, spectrum_on


@documented
def embed(
    graph: Any,
    d: Quantity,
    *,
    p: Quantity | None = None,
    kernel: KernelSource | None = None,
    degree: Quantity | None = None,
    params: Parameters = None,
    **reading: Any,
) -> Any:
    """A graph's latent points on the sphere, by the spectral estimator of MWX section 7.2.

    If degree k > 1 has the largest eigenvalue, there are N_k coordinates, whose inner products estimate P_k(<x, y>).

    Parameters
    ----------
    graph
        As for `detect`.
    d
        The dimension.
    p
        The edge density (default: the graph's).
    kernel
        It settles the degree. A free parameter is set to give density p.
    degree
        That of the largest eigenvalue (default 1).

    Returns
    -------
    numpy.ndarray
        A row for each vertex, in the order of a matrix or of a graph's nodes. For a list of edges, in that of the
        vertices' numbers, or else of their first appearance.

    Examples
    --------
    >>> import rggtheory as rgg
    >>> drawn = rgg.sample("hard(1/2)", n=500, d=3, seed=0)
    >>> points = embed(drawn, 3)
    >>> bool(abs(points @ points.T - drawn.points @ drawn.points.T).mean() < 0.1)
    True
    >>> embed(rgg.sample("t^2", n=500, d=3, seed=0), 3, kernel="t^2").shape
    (500, 5)
    """
    simple = read_graph(graph, ReadOptions(**reading)).graph
    return spectral_points(simple, *_read(simple, d, p, kernel, degree, params))


@isolated
def _read(
    graph: Graph, d: Quantity, p: Quantity | None, kernel: Any, degree: Quantity | None, params: Parameters
) -> tuple[int, float]:
    """The number of coordinates, and the density."""
    if kernel is not None and degree is not None:
        raise InputError("give a kernel or a degree, and not both: the kernel settles the degree")
    if kernel is None and params:
        raise InputError("parameters belong to a kernel: give one, or leave them out")
    dimension = read_integer(d, "d", 1, graph.n - 1)
    density = graph.density if p is None else read_probability(p, "p")
    k = 1 if degree is None else read_integer(degree, "the degree", 1, limits.DEGREE)
    if kernel is not None:
        read = read_kernel(kernel, params, density if read_kernel(kernel, params).parameters else None)
        k = (
            spectrum_on("sphere", read.at(N, sp.Integer(graph.n)), sp.Integer(dimension), False, 3)
            .numeric.peak(44)
            .degree
        )
    if not 0 < (count := read_space().multiplicity(k, dimension)) < graph.n:
        raise InputError(f"degree {k} takes {count} coordinates at this d, which {graph.n} vertices cannot give")
    return count, float(density)
