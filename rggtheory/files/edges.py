"""The edges that a graph file lists: an edge list or CSV, an adjacency table, Matrix Market, GML or GraphML."""

from __future__ import annotations

import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from itertools import count, islice
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from .rows import BLANKS, FileName, Row, content_lines, read_text, separator_of, shown_cell, split_rows, usual_width
from .tables import read_table, table_from_text

_HEAD = 1000  # lines, from which the layout is told
_ENDS = (
    re.compile(r"(source|src|from|start|origin|sender|head)(node|vertex)?(id|name)?"),
    re.compile(r"(target|tgt|dst|dest|destination|to|end|receiver|tail)(node|vertex)?(id|name)?"),
)
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|\.\d+)([eE][-+]?\d+)?")
_WHOLE = re.compile(r"([-+]?\d{1,100})(\.0*)?")


class Listing(NamedTuple):
    """As listed: with loops and repeats. The ends are numbers under `order`."""

    first: Any
    second: Any
    order: int
    is_weighted: bool = False
    notes: tuple[str, ...] = ()


def read_graph_file(path: FileName) -> Any:
    """A `Listing`, a matrix, or a networkx graph. The content tells which, whatever the file is called."""
    if str(path).lower().endswith(".npy"):
        return read_table(path).values
    text = unicodedata.normalize("NFC", read_text(path)).replace("\xa0", " ")
    start = text[:5000].lstrip()
    if re.match(r"%+\s*matrixmarket", start, re.IGNORECASE):
        return _matrix_market(text)
    if start.startswith("<") and re.search(r"<\?xml|<graphml", start):
        return _by_networkx("GraphML", text)
    if re.search(r"^\s*graph\s*\[", start, re.MULTILINE):
        return _by_networkx("GML", text)
    if re.match(r"[\[{]|\*(vertices|network)|(strict )?(di)?graph\b.*\{", start, re.IGNORECASE):
        raise InputError("this format is not read: save an edge list, CSV, Matrix Market, GML or GraphML")
    return _delimited(_without_extras(text))


def _without_extras(text: str) -> str:
    """Less remarks at the ends of lines. The attributes that networkx writes there count as a weight."""
    text = re.sub(r"(?<=\S)[ \t]+# .*", "", text) if " # " in text or "\t# " in text else text
    return (
        re.sub(r"([ \t,])\{(.*)\}[ \t]*$", lambda x: f"{x[1]}1" * bool(x[2]), text, flags=re.MULTILINE)
        if "{" in text
        else text
    )


def _matrix_market(text: str) -> Any:
    from scipy.io import mmread

    text = re.sub(r"^\s*%+\s*matrixmarket", "%%MatrixMarket", text, count=1, flags=re.IGNORECASE)
    sizes = re.search(r"^[ \t]*(\d+)\s+(\d+)[ \t]*(\d*)", text, re.MULTILINE)
    if sizes and int(sizes[3] or int(sizes[1]) * int(sizes[2]) // 3) > len(text):
        raise InputError("the Matrix Market file is cut short: it has fewer entries than its sizes say")
    try:
        return mmread(io.BytesIO(text.encode("utf-8", "surrogateescape") + b"\n"))
    except (ValueError, OverflowError, RuntimeError) as error:
        raise InputError(f"cannot read the Matrix Market file: {str(error).rstrip('.')}") from None


def _by_networkx(kind: str, text: str) -> Any:
    import networkx as nx

    try:
        if kind == "GraphML":
            return nx.parse_graphml(text.lstrip().encode("utf-8", "replace").decode(), force_multigraph=True)
        # networkx refuses an edge that is listed twice, but in a multigraph.
        text = re.sub(r"\bmultigraph\s+\d", "", text.encode("ascii", "replace").decode())
        return nx.parse_gml(re.sub(r"\bgraph\s*\[", r"\g<0> multigraph 1 ", text, count=1), label=None)
    except (nx.NetworkXError, SyntaxError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        place = re.sub(r"at \((\d+), \d+\)", r"on line \1", str(error).splitlines()[0][:200] if str(error) else "")
        raise InputError(f"cannot read the {kind} file: {place}") from None


def _delimited(text: str) -> Any:
    head = list(islice(content_lines(text), _HEAD))
    if not head:
        raise InputError("the file lists no edge: it is empty but for comments")
    separator = separator_of(head)
    rows = list(split_rows(head, separator))
    width = usual_width(rows)
    if width < 2:
        number, cells = next(row for row in rows if len(row[1]) < 2)
        raise InputError(f"line {number} is not an edge: {shown_cell(cells[0])} should be two vertices, side by side")
    if _is_matrix(rows, width):
        return table_from_text(text).values
    start, columns, notes = _layout(rows, width)
    if start == len(rows):
        raise InputError("the file lists no edge below its header")
    is_weighted = any(
        _NUMBER.fullmatch(x) for _, cells in rows[start:] for j, x in enumerate(cells) if j not in columns
    )
    skipped = rows[start][0] - 1
    are_numbers = _are_numbered(rows[start:], columns)
    found = _in_even_columns(text.split("\n", skipped)[-1], separator, width, columns, are_numbers)
    if found is None:
        body = split_rows([line for line in content_lines(text) if line[0] > skipped], separator)
        found = listing(_line_by_line(body, width, columns, are_numbers))
    return found._replace(is_weighted=is_weighted, notes=notes + found.notes)


def listing(labels: Any, places: Any = slice(None)) -> Listing:
    """From the labels of the ends, two to an edge, or from their `places` among the labels.

    Numbers are put in order, and names stay as they first appear.
    """
    notes: tuple[str, ...] = ()
    if isinstance(labels, list):
        index = _numbering()
        ends, order = np.fromiter(map(index.__getitem__, labels), np.int64, len(labels))[places], len(index)
        if all(isinstance(label, int) for label in index):
            ends = np.argsort(np.argsort(np.array(list(index), object)))[ends]
        else:
            notes = _look_alikes(index)
    elif 0 <= labels.min() <= labels.max() < 4 * len(labels):  # quicker than a sort
        ranks = np.cumsum(np.bincount(labels) > 0)
        ends, order = ranks[labels] - 1, int(ranks[-1])
    else:
        return listing(labels.tolist())
    return Listing(ends[::2], ends[1::2], order, notes=notes)


def _numbering() -> dict[Any, int]:
    """It gives each new key the next number."""
    return defaultdict(count().__next__)


def _look_alikes(labels: Iterable[Any]) -> tuple[str, ...]:
    """They may be one vertex typed twice, but identifiers often differ by case alone."""
    seen: dict[str, Any] = {}
    for label in labels:
        if (other := seen.setdefault(unicodedata.normalize("NFKC", str(label)).casefold().rstrip("."), label)) != label:
            return (f"{shown_cell(str(other))} and {shown_cell(str(label))} look alike, but were kept as two vertices",)
    return ()


def _is_matrix(rows: list[Row], width: int) -> bool:
    """Whether there are about as many rows as columns, with numbers in all but the first."""
    body = [
        cells for _, cells in rows if len(cells) >= width - 1 and all(map(_NUMBER.fullmatch, filter(None, cells[1:])))
    ]
    if len(rows) > _HEAD // 2:
        return width > _HEAD // 4
    has_zeros = sum(
        any(re.fullmatch(r"0([.,]0*)?([eE].*)?", x) for x in cells[1:] + cells[:1]) for cells in body
    ) == len(body)
    return width > 2 and width - 2 <= len(body) <= width + 1 and len(rows) - len(body) < 5 and (has_zeros or width > 5)


def _are_numbered(rows: list[Row], columns: tuple[int, int]) -> bool:
    """Whether all but a few stray rows join two numbers."""
    strays = sum(not all(j < len(cells) and _NUMBER.fullmatch(cells[j]) for j in columns) for _, cells in rows)
    return strays <= len(rows) // 10 + (len(rows) > 3)


def _layout(rows: list[Row], width: int) -> tuple[int, tuple[int, int], tuple[str, ...]]:
    """The first row of edges, the columns of their ends, and notes."""
    for i, (_, cells) in enumerate(rows[:10]):
        names = [re.sub(r"[\W_]", "", cell).lower() for cell in cells]
        found = [next((j for j, name in enumerate(names) if end.fullmatch(name)), None) for end in _ENDS]
        if found[0] is not None and found[1] is not None and len(cells) <= width:
            shift = width - len(cells) if len(cells) == width - 1 > 1 and not cells[0][:1].isalpha() else 0
            return i + 1, (found[0] + shift, found[1] + shift), ()
    start = next((i for i, (_, cells) in enumerate(rows[:10]) if len(cells) == width and all(cells[1:2])), 0)
    if rows[start][1][0] == "" and width > 2:  # pandas writes its index first
        return start + 1, (1, 2), ()
    numbered = next((i for i, row in enumerate(rows[:10]) if _are_numbered([row], (0, 1))), None)
    if numbered is not None and _are_numbered(rows[numbered:], (0, 1)):
        if numbered and _NUMBER.fullmatch(rows[numbered - 1][1][0]) and len(rows[numbered - 1][1]) > 1:
            numbered -= 1  # a faulty edge, and no header
        return numbered, (0, 1), ()
    (number, cells), later = rows[start], rows[start + 1 :]
    if any(cell in row for cell in cells[:2] for _, row in later) or not later:
        return start, (0, 1), ()
    is_paired = re.sub(r"[\W_]*[12abuvij]$", "", cells[0].lower()) == re.sub(r"[\W_]*[12abuvij]$", "", cells[1].lower())
    names_numbers = (
        width > 2 and not _NUMBER.fullmatch(cells[2]) and all(_NUMBER.fullmatch(x[-1]) for _, x in later[:5])
    )
    if (
        names_numbers
        or is_paired
        and cells[0][-1] in "1aAui"
        and not any(x[0][:-1] == cells[0][:-1] != "" for _, x in later)
    ):
        return start + 1, (0, 1), (f"line {number} was taken for a header",)
    return start, (0, 1), (f"line {number} was read as an edge: if it is a header, start it with #",)


def _in_even_columns(
    body: str, separator: str, width: int, columns: tuple[int, int], are_numbers: bool
) -> Listing | None:
    """By numpy's parser, which is several times as quick, if the body has nothing irregular."""
    if any(mark in body for mark in ('"', "#", "%", "//", "```")):
        return None
    names, kind = _numbering(), float if are_numbers and any(mark in body for mark in ".eEnN") else np.int64
    converters = None if are_numbers else {j: names.__getitem__ if j in columns else len for j in range(width)}
    with suppress(ValueError):
        table = np.loadtxt(
            io.StringIO(body), kind, None, None if separator == BLANKS else separator, converters, ndmin=2
        )
        if table.shape[1] == width:
            ends, labels = table[:, columns].ravel(), list(map(str.strip, names))
            if not are_numbers:
                return listing(labels, ends) if all(labels) else None
            if -(2**53) < ends.min() <= ends.max() < 2**53 and (ends == np.round(ends)).all():
                return listing(ends.astype(np.int64))
    return None


def _line_by_line(rows: Iterable[Row], width: int, columns: tuple[int, int], are_numbers: bool) -> list[int | str]:
    ends: list[int | str] = []
    last = max(columns)
    for number, cells in rows:
        extra = [cell for cell in cells[width:] if cell]
        is_remark = extra and extra[0].startswith(("#", "%")) or len(extra) == 1 and _NUMBER.fullmatch(extra[0])
        labels = [cells[j] for j in columns] if len(cells) > last else [""]
        if not all(labels) or extra and not is_remark or are_numbers and not all(map(_NUMBER.fullmatch, labels)):
            kind = "two vertex numbers" if are_numbers else "two vertices"
            raise InputError(
                f"line {number} is not an edge: {shown_cell(' '.join(cells))} should be {kind}; mend or remove it"
            )
        ends += [int(whole[1]) if are_numbers and (whole := _WHOLE.fullmatch(x)) else x for x in labels]
    return ends
