"""`embed`: recover a graph's latent points."""

from __future__ import annotations

from typing import Any

from ..graphs.embedding import spectral_points
from ..graphs.reading import read_graph
from ..isolation import isolated
from ..kernels.quantities import Quantity, read_integer, read_probability


def embed(graph: Any, d: Quantity, *, p: Quantity | None = None) -> Any:
    """An n by d array of points, whose inner products estimate the latent ones: MWX section 7.2.

    The graph is anything that `detect` takes, and p defaults to its density. Rows follow the order of a matrix or of a
    networkx graph's nodes. For a list of edges, they follow the vertices' numbers, or else their first appearance.

    >>> import rggtheory as rgg
    >>> drawn = rgg.sample("hard(1/2)", n=500, d=3, seed=0)
    >>> points = embed(drawn, 3)
    >>> bool(abs(points @ points.T - drawn.points @ drawn.points.T).mean() < 0.1)
    True
    """
    simple = read_graph(graph).graph
    dimension = isolated(read_integer)(d, "d", 1, simple.n - 1)
    return spectral_points(
        simple, dimension, float(simple.density if p is None else isolated(read_probability)(p, "p"))
    )
