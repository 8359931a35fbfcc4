"""What the rows and columns of an edge list mean: which row is a header, and which columns are the ends."""

from __future__ import annotations

import re
from collections import defaultdict
from itertools import combinations, count
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from .cells import (
    SEPARATORS,
    Grid,
    chosen,
    counts_up,
    is_number,
    is_whole,
    maybe_header,
    names_a_column,
    quoted,
    titled,
)
from .formats import ReadAs, ReadOptions

Bulk = tuple[Any, list[str]]  # further rows, as places among these labels
_ENDS = [("source|src", "target|tgt|dst|dest|destination"), ("from", "to"), ("sender", "receiver|recipient")]
_ENDS += [("origin", "dest|destination"), ("head", "tail"), ("u", "v"), ("i", "j"), ("start", "end")]
_SWAPS = (("1", "2"), ("a", "b"), ("first", "second"), ("from", "to"), ("source", "target"))
_CURE = "name the ends with --columns, as in --columns 1,2"
_MOST_COMPARED = 12  # columns
_is_integer = re.compile(r"([-+]?\d{1,100})(\.0*)?").fullmatch
_is_key = re.compile(r".*id|index|no\.?", re.IGNORECASE).fullmatch


class Pairs(NamedTuple):
    """`ends` holds two places among the `labels` for each edge. `order` is the number of vertices, if it was given."""

    ends: Any
    labels: list[Any]
    is_weighted: bool = False
    order: int = 0


def named_ends(cells: list[str]) -> tuple[int, int] | None:
    """By the plainest pair of names that is there."""
    names = [re.sub(r"[\W_]", "", cell).lower() for cell in cells]
    for pair in _ENDS:
        for suffix in ("", "(node|vertex)?(id)?", "(node|vertex)?name"):
            found = [[j for j, name in enumerate(names) if re.fullmatch(f"({end}){suffix}", name)] for end in pair]
            if all(found):
                return found[0][0], found[1][0]
    return None


def _paired(cells: list[str]) -> tuple[int, int] | None:
    """Names such as node1 and node2."""
    for (i, a), (j, b) in combinations(enumerate(cell.lower() for cell in cells[:_MOST_COMPARED]), 2):
        if not is_number(a) and any(x in a and y.join(a.rsplit(x, 1)) == b for x, y in _SWAPS):
            return i, j
    return None


class EdgeList:
    """Each cell is held as a place among the labels, so that whole columns are compared at once."""

    def __init__(self, grid: Grid, bulk: Bulk | None, reading: ReadOptions) -> None:
        named = (i for i, row in enumerate(grid.rows[:3]) if reading.header is not False and named_ends(row.cells))
        above = next(named, 0)  # a title may fill its row
        grid = grid._replace(rows=grid.rows[above:], skipped=grid.skipped + above)
        self.grid, self.reading, self.first = grid, reading, grid.rows[0]
        self.width = max(2, min(max(len(row.cells) for row in grid.rows[1:] or grid.rows), grid.width + 1))
        rest, labels = bulk or (np.empty((0, self.width), int), [])
        numbering = defaultdict(count(len(labels)).__next__, zip(labels, count()))
        self.blank = numbering[""]
        head = [[numbering[x] for x in (cells + [""] * self.width)[: self.width]] for _, cells in grid.rows]
        rest = np.pad(rest, ((0, 0), (0, self.width - rest.shape[1])), constant_values=self.blank)
        self.table, self.labels = np.vstack([head, rest], dtype=np.int32), list(numbering)
        self.is_number, self.is_whole = (
            np.fromiter(map(bool, map(test, self.labels)), bool) for test in (is_number, is_whole)
        )

    def pairs(self, is_two_mode: bool) -> tuple[Pairs, ReadAs]:
        order, cells = 0 if self.reading.header is False else self._sizes(), self.first.cells
        has_header = not order and (self._is_header() if self.reading.header is None else self.reading.header)
        corner = [""] * (len(cells) == self.grid.width - 1)  # R gives its row names no heading
        names = ((corner + cells if has_header else []) + [""] * self.width)[: self.width]
        if not len(body := self.table[bool(order or has_header) :]):
            raise InputError("the file lists no edge below its header")
        ends = self._ends(names, body, is_two_mode)
        labels = self._vertices(body[:, ends])
        others = [j for j in range(self.width) if j not in ends]
        weights = body[:, [j for j in others if j > min(ends) or "weight" in names[j].lower()]]
        is_weighted = any(self.is_number[i] or "'weight'" in self.labels[i] for i in self._values(weights[:100]))
        pairs = Pairs(body[:, ends], labels, is_weighted, order)
        if is_two_mode:
            sides = [(side, x) for side in (1, 2) for x in labels]
            pairs = pairs._replace(ends=pairs.ends + np.array([0, len(labels)]), labels=sides)
        how = f"{'a bipartite' if is_two_mode else 'an'} edge list split by {SEPARATORS[self.grid.separator]}"
        line, skipped = self.first.line if has_header else None, self.grid.skipped + bool(order)
        return pairs, ReadAs(how, line, titled(names, ends), titled(names, others), skipped)

    def _sizes(self) -> int:
        """The number of vertices, if the first line gives that, and perhaps the number of edges."""
        cells, body = self.first.cells, self.table[1:, :2]
        if len(cells) > 3 or not all(map(is_whole, cells)) or len(body) < 3:
            return 0
        sizes, labels = [int(x) for x in cells], {self.labels[i] for i in self._values(body)}
        top = max(map(int, labels)) if self.is_whole[body].all() else len(labels)
        n = next((x for x in sizes if x == len(labels)), 0) or next((x for x in sizes if top <= x != len(body)), 0)
        is_sized = n >= len(labels) and (len(sizes) == 1 or any(len(body) in (x, 2 * x) for x in sizes))
        is_no_edge = len(cells) != self.grid.width or not labels & set(cells) or max(sizes) > top + 1
        if is_sized and (is_no_edge or self.reading.header):
            return n
        if self.reading.header is None and len(sizes) > 1 and (is_sized or min(sizes[:2]) >= top < sizes[1] - 1):
            raise maybe_header(self.first, "an edge")
        return 0

    def _is_header(self) -> bool:
        cells, top, body = self.first.cells, self.table[0], self.table[1:]
        recurs = np.isin(top[:2], body[:, :2])
        if names_a_column(self.reading.columns, cells) or not cells[0] or named_ends(cells) and not recurs.any():
            return True
        if not len(body):
            return False
        is_numeric = self.is_number[body].mean(axis=0) > 0.8
        if counts_up(cells) and cells[0] == "0":  # as pandas names its columns
            if not self.is_whole[body[:, : len(cells)]].any(axis=0).all():
                return True
            if self.grid.separator == "," and not recurs[0]:
                raise maybe_header(self.first, "an edge")
        if is_numeric.any() and not self.is_number[top][is_numeric].any() and not recurs.any():
            return True
        if recurs.any() or self.is_number[top[:2]].any():
            return False
        if _paired(cells) and not any(x[:-1] == cells[0][:-1] for x in self.labels if x and x not in cells):
            return True
        raise maybe_header(self.first, "an edge")

    def _ends(self, names: list[str], body: Any, is_two_mode: bool) -> list[int]:
        """By name, or else the first two; unless the values speak for another reading."""
        if self.reading.columns is not None:
            if len(ends := chosen(self.reading.columns, names)) != 2:
                raise InputError("an edge has two ends: give two columns")
            return ends
        if (named := named_ends(names)) and not names[named[0]].lower().startswith("start"):  # which may be a time
            return list(named)
        if self.width == 2 and not any(names):
            return [0, 1]
        values = [self._values(column) for column in body.T]
        is_keyed = len(values[0]) == len(body) > 2 and self.width > 2
        start = int(self.width > 2 and any(names) and bool(not names[0] or is_keyed and _is_key(names[0])))
        a, b = (named := named or _paired(names)) or (start, start + 1)
        if not named:
            self._require_plain(values[start:], is_keyed and not start)
        compared = combinations(range(start, min(self.width, _MOST_COMPARED)), 2)
        shares = {(i, j): len(values[i] & values[j]) / (len(values[i] | values[j]) or 1) for i, j in compared}
        own, (i, j) = shares.get((a, b), 1), max(shares, key=shares.__getitem__)
        if shares[i, j] > (max(0.3, 1.5 * own) if own else 0.03):
            raise InputError(f"the ends may be columns {a + 1} and {b + 1}, or {i + 1} and {j + 1}: {_CURE}")
        if any(names) and not (named or is_two_mode or self.reading.format) and self._seems_two_mode(body[:, [a, b]]):
            raise InputError(f"{names[a]} and {names[b]} may be numbered apart: give --format bipartite, or edges")
        return [a, b]

    def _require_plain(self, values: list[set[int]], is_keyed: bool) -> None:
        """`is_keyed` says that no two rows start alike."""
        first, second, *others = values
        if is_keyed and (self.is_whole[list(others[0])].any() or others[0] & first or not first & second):
            raise InputError(f"this looks like an adjacency list or a table, which are not read. If it is not, {_CURE}")
        if (
            len(second) == 1
            and others
            or any(x & (first | second) and not self.is_number[list(x)].any() for x in others)
        ):
            raise InputError(
                f"names stand in over two columns, as in SIF or if they hold spaces: quote them, or {_CURE}"
            )

    def _seems_two_mode(self, ends: Any) -> bool:
        """As users and items are: both from the start, but to different lengths, and in no order."""
        if not self.is_whole[ends].all():
            return False
        ids = np.array([float(x) if whole else 0 for x, whole in zip(self.labels, self.is_whole, strict=True)])[ends]
        (low, high), is_mixed = sorted(ids.max(axis=0)), 0 < (ids[:, 0] < ids[:, 1]).mean() < 1
        return bool(is_mixed and ids.min(axis=0).max() <= 1 and high > 1.5 * low)

    def _values(self, places: Any) -> set[int]:
        return set(np.flatnonzero(np.bincount(places.ravel())).tolist()) - {self.blank}

    def _vertices(self, ends: Any) -> list[Any]:
        """The labels, as numbers if they are. A row that is no edge is refused. Those read in bulk come last."""
        rows, are_numbers = self.grid.rows[len(self.table) - len(ends) :], self.is_number[ends].all(axis=1).mean() > 0.8
        is_vertex = self.is_number if are_numbers else np.array([x[:1] not in ("", "{") for x in self.labels])
        width = max(self.grid.width, len(self.first.cells) * (len(rows) < len(self.grid.rows)))
        long = (i for i, row in enumerate(rows) if not _is_weight(row.cells[width:]))
        if (i := min([*np.flatnonzero(~is_vertex[ends].all(axis=1))[:1], *long], default=None)) is None:
            return [_number(x) for x in self.labels] if are_numbers else self.labels
        place = f"line {rows[i].line}" if i < len(rows) else f"row {i + 1} of the edges"
        text = quoted(" ".join(rows[i].cells if i < len(rows) else [self.labels[x] for x in ends[i]]))
        kind = "vertex numbers" if are_numbers else "vertices, each in quotes if it holds a space"
        raise InputError(f"{place} is not an edge: {text} should be two {kind}. An adjacency list is not read")


def _is_weight(extra: list[str]) -> bool:
    return not extra or len(extra) == 1 and bool(is_number(extra[0]) or extra[0][0] == "{")


def _number(label: str) -> int | str:
    """As numpy and R write whole numbers too: 7.0, 7.000e+00, 1e+05. Any other, such as 0704.0010, is a name."""
    if whole := _is_integer(label):
        return int(whole[1])
    return int(float(label)) if re.fullmatch(r"\d(\.\d+)?e\+0\d", label) and float(label).is_integer() else label
