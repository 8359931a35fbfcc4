"""A graph file: in a format that a library parses, or as text that holds a matrix or a list of edges."""

from __future__ import annotations

import io
import re
import unicodedata
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import InputError
from .cells import BLANKS, MARKS, Grid, is_number, is_whole, read_grid
from .edge_lists import Bulk, EdgeList, named_ends
from .formats import ReadAs, ReadOptions, read_file
from .structured import from_gml, from_matrix_market, from_npy, from_pajek, from_xml
from .tables import from_grid

FORMATS = ("edges", "bipartite", "matrix", "mtx", "npy", "gml", "graphml", "gexf", "pajek")
_HEAD = 1000  # lines, which are split one by one


def read_graph_file(path: Any, reading: ReadOptions) -> tuple[Any, ReadAs]:
    """`Pairs`, a matrix, or a library's graph."""
    kind, content, text = read_file(path, reading.format, FORMATS)
    readers = {"npy": (from_npy, path), "mtx": (from_matrix_market, text), "gml": (from_gml, text)}
    readers |= {"pajek": (from_pajek, text), "graphml": (from_xml, content), "gexf": (from_xml, content)}
    if kind not in readers:
        return from_text(unicodedata.normalize("NFC", text).replace("\xa0", " "), reading)
    reading.allow(f"a file in {kind}", "format")
    reader, source = readers[kind]
    return reader(source), ReadAs(kind)


def from_text(text: str, reading: ReadOptions) -> tuple[Any, ReadAs]:
    kind, lines = str(reading.format).lower(), text.split("\n", _HEAD)
    grid, bulk = read_grid("\n".join(lines[:_HEAD]), reading.comments), None
    if len(lines) > _HEAD and (kind == "matrix" or (bulk := _in_bulk(lines[-1], grid)) is None):
        grid = read_grid(text, reading.comments)
    if not grid.rows:
        raise InputError("the file lists no edge: it is empty but for comments")
    if kind == "matrix" or reading.format is None and reading.columns is None and bulk is None and _is_matrix(grid):
        return _matrix(grid, reading)
    is_konect = kind != "edges" and re.match(r"\s*%\s*bip\b", text) is not None
    return EdgeList(grid, bulk, reading).pairs(kind == "bipartite" or is_konect)


def _matrix(grid: Grid, reading: ReadOptions) -> tuple[Any, ReadAs]:
    values, read_as, is_two_mode = from_grid(grid, reading, is_matrix=True)
    if is_two_mode and reading.format is None and not np.array_equal(values != 0, values.T != 0):
        raise InputError("the rows and columns have different names: if they are one set, give --format matrix")
    assert read_as is not None
    return values, replace(read_as, format=f"an adjacency matrix, in {read_as.format}")


def _in_bulk(text: str, head: Grid) -> Bulk | None:
    """The later lines by numpy's parser, which is several times as quick, if they have nothing irregular."""
    if not 1 < head.width < _HEAD / 4 or not head.rows or not text.strip() or any(mark in text for mark in MARKS):
        return None
    separator, last = None if head.separator == BLANKS else head.separator, head.rows[-1].cells
    brace = "{" if separator is None and last[-1][0] == "{" else None  # what follows is the attributes of networkx
    longest = max(len(cell) for row in head.rows[1:] or head.rows for cell in row.cells if cell[:1] != "{")
    source = text.encode(errors="surrogateescape").decode("latin-1")  # so that numpy keeps the bytes
    for kind in [np.int64] * bool(is_whole(last[0])) + [f"S{8 * (longest * 5 // 32 + 1)}"]:
        with suppress(ValueError):
            table, labels = _numbered(np.loadtxt(io.StringIO(source), kind, brace, separator, quotechar='"', ndmin=2))
            if brace is not None:
                table, labels = np.pad(table, ((0, 0), (0, 1)), constant_values=len(labels)), [*labels, "{}"]
            is_regular = table.shape[1] == head.width and all(x and x == x.strip() and "\n" not in x for x in labels)
            return (table, labels) if is_regular else None
    return None


def _numbered(cells: Any) -> Bulk:
    """Names are sorted by a hash of their bytes. `ValueError` if two collide, or one may have been cut short."""
    keys, are_names = cells.ravel(), cells.dtype.kind == "S"
    if are_names:
        words = keys.view(np.uint64).reshape(len(keys), -1)
        keys = words @ (np.random.default_rng(0).integers(2**63, size=words.shape[1], dtype=np.uint64) | np.uint64(1))
    if not are_names and 0 <= keys.min() <= keys.max() < 4 * len(keys):  # quicker than a sort
        places = (np.cumsum(np.bincount(keys) > 0) - 1)[keys]
    else:
        places = np.unique(keys, return_inverse=True)[1]
    values = np.empty(places.max() + 1, cells.dtype)
    values[places] = cells.ravel()
    if are_names and (np.strings.str_len(values).max() == cells.itemsize or (values[places] != cells.ravel()).any()):
        raise ValueError
    return places.reshape(cells.shape), [x.decode() if are_names else str(x) for x in values.tolist()]


def _is_matrix(grid: Grid) -> bool:
    """Square, but for a header and labels. A small one must have a zero in each row, as a list of edges need not."""
    body = [cells for _, cells in grid.rows[1:]]
    is_square = grid.width > 2 and abs(len(grid.rows) - grid.width) <= 1 and named_ends(grid.rows[0].cells) is None
    if not is_square or not all(is_number(x) for cells in body[:20] for x in cells[1:] if x):
        return False
    return grid.width > 5 or all(
        any(is_number(x) and not x.lower().partition("e")[0].strip("0.,") for x in cells) for cells in body
    )
