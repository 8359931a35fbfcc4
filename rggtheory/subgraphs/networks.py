"""Reduce a multigraph to parts in series and in parallel."""

from __future__ import annotations

from typing import NamedTuple

from .multigraph import Multigraph


class Network(NamedTuple):
    """Its parts in series, or in parallel with `edges` edges."""

    in_series: bool
    parts: tuple[Network, ...]
    edges: int = 0


EDGE = Network(False, (), 1)
WEDGE = Network(True, (EDGE, EDGE))


def reduced(block: Multigraph) -> Network | None:
    """A 2-connected multigraph as one network between two of its vertices, if it is series-parallel."""
    around = {i: {j: Network(False, (), m) for j, m in row.items()} for i, row in block.rows().items()}
    degrees = block.degrees
    while len(around) > 2:
        # Plain edges first, so that a diamond ends as an edge beside two wedges.
        inner = (i for i, row in around.items() if len(row) == 2)
        vertex = min(inner, key=lambda i: (any(x.parts for x in around[i].values()), degrees[i]), default=None)
        if vertex is None:
            return None
        (i, first), (j, second) = around.pop(vertex).items()
        del around[i][vertex], around[j][vertex]
        path = _joined(True, first, second)
        around[i][j] = around[j][i] = _joined(False, around[i][j], path) if j in around[i] else path
    return next(network for row in around.values() for network in row.values())


def _joined(in_series: bool, *networks: Network) -> Network:
    parts = [part for x in networks for part in (x.parts if x.in_series == in_series else (x,))]
    return Network(in_series, tuple(sorted(parts)), sum(x.edges for x in networks if not (in_series or x.in_series)))
