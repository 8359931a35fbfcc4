"""The triangles of random simple graphs with given degrees, by igraph's edge switches.

Rejected switches count as steps, so the chain is symmetric, and uniform in the limit. It runs from the graph to a hub,
and from there once for each draw. If the graph is uniform given its degrees, it and the draws are then exchangeable,
and the p-value is exact however slowly the chain mixes (Besag and Clifford, doi:10.1093/biomet/76.4.633).
"""

from __future__ import annotations

import random
import threading
from typing import Any

import numpy as np

from ..parallel import in_order
from .simple import Array, Graph

_SWITCHES = 5  # tried for each edge, on each leg
_DRAWS, FEWEST_DRAWS = 999, 19
_USUAL, _MOST = 3e6, 4e7  # microseconds of modelled work by default, and to reach the fewest draws
_LOCK = threading.Lock()  # igraph's random numbers are set for the whole process


def _cost(graph: Graph) -> float:
    return 200 + 1.3 * _SWITCHES * graph.edges


def default_draws(graph: Graph) -> int:
    """As many as its size allows; 0 if that is too few to reach 5%."""
    if FEWEST_DRAWS * _cost(graph) > _MOST:
        return 0
    return max(FEWEST_DRAWS, min(_DRAWS, int(_USUAL / _cost(graph)) // 20 * 20 - 1))


def rewired_triangles(graph: Graph, draws: int, seed: int, jobs: int | None) -> Array:
    """A dense graph is switched through its complement, whose triangles make up a sum that the degrees fix."""
    import igraph

    order = len(graph.degrees)
    start, side = igraph.Graph(order, graph.pairs()), 1
    if 4 * graph.edges > order * (order - 1):
        start, side = start.complementer(loops=False), -1
    hub, length = _switched(start, f"{seed}"), max(1, int(2e5 / _cost(graph)))
    batches = [range(first, min(draws, first + length)) for first in range(0, draws, length)]
    found = in_order(_run, [(hub, seed, batch) for batch in batches], jobs, "graph", [len(x) for x in batches])
    return graph.triangles + side * (np.concatenate(list(found)) - _triangles(start))


def _run(hub: Any, seed: int, draws: range) -> list[int]:
    return [_triangles(_switched(hub, f"{seed} {draw}")) for draw in draws]


def _switched(graph: Any, seed: str) -> Any:
    import igraph

    graph = graph.copy()
    with _LOCK:
        igraph.set_random_number_generator(random.Random(seed))
        try:
            if graph.ecount() > 1 and graph.vcount() > 3:
                graph.rewire(_SWITCHES * graph.ecount())
        finally:
            igraph.set_random_number_generator(random)
    return graph


def _triangles(graph: Any) -> int:
    degrees = np.array(graph.degree(), float)
    return round(graph.transitivity_undirected("zero") * (degrees @ (degrees - 1)) / 6)
