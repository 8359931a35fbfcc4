"""A simple graph from a file, a library's graph, a matrix or a list of edges, with what was changed to make it one."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .. import limits
from ..errors import InputError
from ..files.cells import quoted
from ..files.edge_lists import Pairs
from ..files.formats import ReadAs, ReadOptions
from ..files.graphs import from_text, read_graph_file
from ..files.tables import require_finite
from .simple import Array, Dense, Graph, from_edges

_WEIGHTS = ("weight", "value")


class Read(NamedTuple):
    graph: Graph
    loops: int
    weights_ignored: bool
    notes: tuple[str, ...] = ()
    read_as: ReadAs | None = None


def read_graph(source: Any, reading: ReadOptions, n: int | None = None) -> Read:
    """An edge that is listed twice, or both ways, counts once. `n` adds isolated vertices."""
    if isinstance(source, (str, os.PathLike)):
        source, read_as = read_graph_file(source, reading)
    elif hasattr(source, "select_dtypes"):
        reading.allow("a frame", "format", "columns")
        source, read_as = _of_frame(source, reading)
    else:
        reading.allow("a graph that is no file")
        source, read_as = getattr(source, "adjacency_matrix", source), None
    return _simple(source, n)._replace(read_as=read_as)


def _of_frame(frame: Any, reading: ReadOptions) -> tuple[Any, ReadAs]:
    """It is read as the file that it would be saved to."""
    is_square = len(frame.index) == len(frame.columns) > 2
    text = frame.to_csv(sep="\t", index=is_square, index_label="" if is_square else None)
    source, read_as = from_text(text, reading._replace(header=True, comments=False))
    return source, replace(read_as, format="pandas frame", header=None)


def _simple(source: Any, n: int | None) -> Read:
    if isinstance(source, Pairs):
        return _from_pairs(source, n)
    if hasattr(source, "is_multigraph"):
        index = {node: i for i, node in enumerate(source)}
        is_weighted = any(data.get(key, 1) != 1 for *_, data in source.edges(data=True) for key in _WEIGHTS)
        return _from_ends([(index[a], index[b]) for a, b in source.edges()], len(index), is_weighted, n)
    if hasattr(source, "get_edgelist"):
        weights = (x for key in _WEIGHTS if key in source.edge_attributes() for x in source.es[key])
        return _from_ends(source.get_edgelist(), source.vcount(), any(x != 1 for x in weights), n)
    if hasattr(source, "tocoo"):
        return _from_sparse(source.tocoo(), n)
    try:
        array = np.asarray(source)
    except ValueError:
        raise InputError("the rows of the array differ in length") from None
    are_tuples = isinstance(source, list) and array.shape == (2, 2) and isinstance(source[0], tuple)
    if array.ndim == 2 and array.shape[1] == 2 != len(array) or are_tuples:
        return _from_pairs(Pairs(np.arange(array.size), array.ravel().tolist()), n)
    if array.ndim != 2 or array.dtype.kind not in "biuf":
        raise InputError("a graph is a file's name, a networkx or igraph graph, a square matrix, or a list of pairs")
    return _from_matrix(array, n)


def _from_pairs(pairs: Pairs, n: int | None) -> Read:
    """Numbers are put in order, and names stay as they first appear."""
    places, first = pairs.ends.ravel(), np.full(len(pairs.labels), pairs.ends.size)
    first[places[::-1]] = np.arange(len(places))[::-1]
    used = np.argsort(first)[: np.count_nonzero(first < len(places))]
    vertices = list(dict.fromkeys(pairs.labels[i] for i in used.tolist()))
    are_numbers = all(isinstance(x, int) for x in vertices)
    index = {label: i for i, label in enumerate(sorted(vertices) if are_numbers else vertices)}
    ends = np.array([index.get(label, 0) for label in pairs.labels])[places]
    found = _from_ends(ends, len(index), pairs.is_weighted, n or pairs.order or None)
    return found._replace(notes=() if are_numbers else _look_alikes(index))


def _look_alikes(labels: Iterable[Any]) -> tuple[str, ...]:
    """They may be one vertex typed twice, but identifiers often differ by case alone."""
    seen: dict[str, Any] = {}
    for label in labels:
        if (other := seen.setdefault(unicodedata.normalize("NFKC", str(label)).casefold().rstrip("."), label)) != label:
            return (f"{quoted(str(other))} and {quoted(str(label))} look alike, but were kept as two vertices",)
    return ()


def _vertices(found: int, n: int | None) -> int:
    if n is not None and n < found:
        raise InputError(f"the graph has {found} vertices, but n is {n}: n can only add isolated ones")
    if not 3 <= (n or found) <= limits.GRAPH_VERTICES:
        raise InputError(f"the graph has {n or found} vertices: it must have from 3 to {limits.GRAPH_VERTICES}")
    return n or found


def _require_square(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(f"an adjacency matrix must be square, but this one is {' by '.join(map(str, shape))}")


def _from_sparse(matrix: Any, n: int | None) -> Read:
    _require_square(matrix.shape)
    if not np.isfinite(matrix.data).all():
        raise InputError("the matrix holds a value that is missing or infinite")
    present = matrix.data != 0
    ends = np.stack([matrix.row[present], matrix.col[present]], 1)
    return _from_ends(ends, matrix.shape[0], bool((matrix.data[present] != 1).any()), n)


def _from_ends(ends: Array | list[tuple[int, int]], count: int, is_weighted: bool, n: int | None) -> Read:
    """Pairs of numbers under `count`, as listed: with loops and repeats."""
    vertices, (first, second) = _vertices(count, n), np.asarray(ends, np.int64).reshape(-1, 2).T
    is_loop = first == second
    keys = np.sort((np.minimum(first, second) * count + np.maximum(first, second))[~is_loop])
    low, high = np.divmod(keys[np.diff(keys, prepend=-1) > 0], count)
    return Read(from_edges(low, high, count, vertices), len(np.unique(first[is_loop])), is_weighted)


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
