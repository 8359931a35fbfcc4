"""All small simple graphs, up to isomorphism."""

from __future__ import annotations

import math
from functools import cache
from typing import NamedTuple

from .. import limits
from .isomorphism import canonical, classes
from .multigraph import Multigraph
from .patterns import NAMED, read_pattern


class Shape(NamedTuple):
    graph: Multigraph
    automorphisms: int

    def copies(self, n: int) -> int:
        """In the complete graph on n vertices."""
        return math.perm(n, self.graph.order) // self.automorphisms


def shape_of(graph: Multigraph) -> Shape:
    """The same for isomorphic graphs. Isolated vertices are left out."""
    edges, automorphisms = canonical(graph.edges)
    return Shape(Multigraph(len(graph.rows()), edges), automorphisms)


@cache
def shapes(vertices: int, edges: int = 0) -> list[Shape]:
    """Those with no isolated vertex, on at most so many. The smaller come first.

    Those with a multiple edge are listed too, up to so many `edges` in all.

    >>> [len(shapes(vertices)) for vertices in range(2, 6)]
    [1, 3, 10, 33]
    """
    listed = list(classes(vertices, vertices - 1, math.comb(vertices, 2), is_simple=True))
    listed += [x for x in classes(vertices, edges, edges) if x[0].edge_symmetry > 1]
    found = [(len(graph.rows()), graph.edges, labelled) for graph, labelled in listed if graph.edges]
    return [
        Shape(Multigraph(order, edges), math.perm(vertices, order) // labelled)
        for order, edges, labelled in sorted(found, key=lambda x: x[0])
    ]


def name_of(graph: Multigraph) -> str:
    """One that `read_pattern` knows, or else the edges."""
    return _names().get(shape_of(graph).graph, str(graph))


@cache
def _names() -> dict[Multigraph, str]:
    sizes = range(2, limits.RANKED_VERTICES + 1)
    families = [f"{x}{k}" for x in "PCK" for k in sizes if k > 2] + [
        f"K{j},{k}" for j in (2, 3) for k in sizes if j <= k
    ]
    return {shape_of(read_pattern(name)).graph: name for name in (*families, *NAMED)}
