"""A simple graph from a file, a networkx graph, a matrix or a list of edges, with what was changed to make it one."""

from __future__ import annotations

import os
from typing import Any, NamedTuple

import numpy as np

from .. import limits
from ..errors import InputError
from ..files.edges import Listing, listing, read_graph_file
from ..files.tables import require_finite
from .simple import Dense, Graph, from_edges


class Read(NamedTuple):
    graph: Graph
    loops: int
    weights_ignored: bool
    notes: tuple[str, ...] = ()


def read_graph(source: Any, n: int | None = None) -> Read:
    """An edge that is listed twice, or both ways, counts once. `n` adds isolated vertices."""
    source = (
        read_graph_file(source)
        if isinstance(source, (str, os.PathLike))
        else getattr(source, "adjacency_matrix", source)
    )
    if isinstance(source, Listing):
        return _from_listing(source, n)
    if hasattr(source, "is_multigraph"):
        return _from_listing(_of_networkx(source), n)
    if hasattr(source, "tocoo"):
        return _from_listing(_of_sparse(source.tocoo()), n)
    try:
        array = np.asarray(source)
    except ValueError:
        raise InputError("the rows of the array differ in length") from None
    if (
        array.ndim == 2
        and array.shape[1] == 2 != len(array)
        or isinstance(source, list)
        and array.shape == (2, 2)
        and isinstance(source[0], tuple)
    ):
        return _from_listing(listing(array.ravel().tolist()), n)
    if array.ndim != 2 or array.dtype.kind not in "biuf":
        raise InputError("a graph is a file's name, a networkx graph, a square matrix of numbers, or a list of pairs")
    return _from_matrix(array, n)


def _vertices(found: int, n: int | None) -> int:
    if n is not None and n < found:
        raise InputError(f"the graph has {found} vertices, but n is {n}: n can only add isolated ones")
    if not 3 <= (n or found) <= limits.GRAPH_VERTICES:
        raise InputError(f"the graph has {n or found} vertices: it must have from 3 to {limits.GRAPH_VERTICES}")
    return n or found


def _require_square(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(f"an adjacency matrix must be square, but this one is {' by '.join(map(str, shape))}")


def _of_networkx(graph: Any) -> Listing:
    index = {node: i for i, node in enumerate(graph)}
    ends = np.array([(index[a], index[b]) for a, b in graph.edges()], np.int64).reshape(-1, 2)
    is_weighted = any(data.get(key, 1) != 1 for *_, data in graph.edges(data=True) for key in ("weight", "value"))
    return Listing(ends[:, 0], ends[:, 1], len(index), is_weighted)


def _of_sparse(matrix: Any) -> Listing:
    _require_square(matrix.shape)
    if not np.isfinite(matrix.data).all():
        raise InputError("the matrix holds a value that is missing or infinite")
    present = matrix.data != 0
    return Listing(matrix.row[present], matrix.col[present], matrix.shape[0], bool((matrix.data[present] != 1).any()))


def _from_listing(listing: Listing, n: int | None) -> Read:
    first, second, count, is_weighted, notes = listing
    vertices, is_loop = _vertices(count, n), first == second
    keys = np.sort((np.minimum(first, second).astype(np.int64) * count + np.maximum(first, second))[~is_loop])
    low, high = np.divmod(keys[np.diff(keys, prepend=-1) > 0], count)
    return Read(from_edges(low, high, count, vertices), len(np.unique(first[is_loop])), is_weighted, notes)


def _from_matrix(matrix: Any, n: int | None) -> Read:
    _require_square(matrix.shape)
    vertices, adjacency = _vertices(len(matrix), n), matrix != 0
    is_weighted = matrix.dtype != bool and np.count_nonzero(matrix == 1) != np.count_nonzero(adjacency)
    if is_weighted:
        require_finite(matrix)
    loops = int(np.count_nonzero(adjacency.diagonal()))
    np.fill_diagonal(adjacency, False)
    for start in range(0, len(adjacency), 256):  # in strips, which the cache can hold
        strip = slice(start, start + 256)
        adjacency[:, strip] |= adjacency[strip].T
    return Read(Dense(adjacency, vertices), loops, bool(is_weighted))
