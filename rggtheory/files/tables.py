"""A table of numbers: which row is its header, and which columns are labels."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from .cells import (
    SEPARATORS,
    Grid,
    Row,
    chosen,
    counts_up,
    is_number,
    is_whole,
    maybe_header,
    names_a_column,
    quoted,
    read_grid,
    titled,
)
from .formats import ReadAs, ReadOptions, read_file
from .structured import from_matrix_market, from_npy

_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-", ".", "missing"}
_OUTCOMES = ("label", "class", "target")
_is_identifier = re.compile(r"(?i:(.*[\W_])?id|index|row(names)?|unnamed: 0)|.*[a-z]I[dD]").fullmatch
_is_summary = re.compile(r"(grand |sub)?(totals?|sums?|means?|averages?):?", re.IGNORECASE).fullmatch
_is_grouped = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}").fullmatch
_MOST_ENTRIES = 4 * 10**8  # of a sparse matrix that is filled in


class Table(NamedTuple):
    values: Any  # a numpy array
    read_as: ReadAs | None = None
    is_two_mode: bool = False  # whether its rows and its columns have different names


def read_table(source: Any, reading: ReadOptions) -> Table:
    """From a file's name, a pandas frame, or anything that numpy takes for an array."""
    if hasattr(source, "select_dtypes"):
        reading.allow("a frame", "columns")
        return _from_frame(source, reading.columns)
    if not isinstance(source, (str, os.PathLike)):
        reading.allow("an array")
        return Table(as_floats(source))
    kind, _, text = read_file(source, reading.format, ("table", "npy", "mtx"))
    if kind in ("npy", "mtx"):
        reading.allow(f"a file in {kind}", "format")
        return Table(as_floats(from_npy(source) if kind == "npy" else from_matrix_market(text)), ReadAs(kind))
    return from_grid(read_grid(text, reading.comments), reading)


def as_floats(source: Any) -> Any:
    if hasattr(source, "toarray") and source.shape[0] * source.shape[-1] > _MOST_ENTRIES:
        raise InputError(f"the sparse matrix is too large: the limit is {_MOST_ENTRIES} entries, zeros included")
    try:
        values = np.asarray(source.toarray() if hasattr(source, "toarray") else source)
        values = values.astype(float) if values.dtype.kind in "biuO" else values
    except (TypeError, ValueError, OverflowError):
        raise InputError("the array must hold numbers, in rows of one length") from None
    if values.dtype.kind != "f" or not values.size or np.ma.is_masked(source):
        raise InputError("the array must hold real numbers, at least one, and none masked")
    return values


def require_finite(values: Any) -> None:
    if not np.isfinite(values).all():
        place = np.argwhere(~np.isfinite(values))[0] + 1
        where = f"row {place[0]}, column {place[1]}" if values.ndim == 2 else f"entry {place[0]}"
        raise InputError(f"{where} is missing or infinite: fill it in, or remove it")


def _from_frame(frame: Any, columns: Any) -> Table:
    names, kinds = [str(x) for x in frame.columns], [getattr(x, "numpy_dtype", x) for x in frame.dtypes]
    numeric = {j: frame.iloc[:, j].to_numpy(float, na_value=np.nan) for j, x in enumerate(kinds) if x.kind in "biuf"}
    kept = _measurements(numeric, names) if columns is None else chosen(columns, names)
    if not kept or set(kept) - set(numeric):
        raise InputError("the frame's columns must hold numbers")
    kept = _in_order_of([str(x) for x in frame.index[: len(kept) + 1]], kept, names) or kept
    values = np.stack([numeric[j] for j in kept], 1).astype(np.result_type(np.float16, *[kinds[j] for j in kept]))
    return Table(as_floats(values), ReadAs("pandas frame", None, *_account(names, kept)))


def from_grid(grid: Grid, reading: ReadOptions, is_matrix: bool = False) -> Table:
    rows, width = grid.rows, grid.width
    if not any(is_number(cell) for row in rows[-50:] for cell in row.cells):
        raise InputError("the file holds no numbers: it may be empty")
    is_sized = width > 2 and rows[0].cells in ([str(len(rows) - 1), str(width - j)] for j in (0, 1))  # as by word2vec
    first, *later = rows = rows[is_sized:]
    is_named = names_a_column(reading.columns, first.cells)
    has_header = (is_named or _is_header(first, later, width)) if reading.header is None else reading.header
    if not (body := later if has_header else rows):
        raise InputError("the file holds no numbers below its header")
    names = [""] * width if not has_header else [""] * (width - len(first.cells)) + first.cells
    for line, cells in body:
        if len(cells) > len(names) or len(cells) < width - 1:
            raise InputError(f"row {line} has {len(cells)} cells, but most rows have {width}: mend or remove it")
    columns = list(zip(*[cells + [""] * (len(names) - len(cells)) for _, cells in body], strict=True))
    is_indexed = has_header and not names[0] or _are_alike(columns[0], names[1:])
    words = [j for j, cells in enumerate(columns) if j == 0 and is_indexed or not _is_numeric(cells)]
    if any(_is_summary(columns[j][-1]) for j in words) and not is_sized:
        raise InputError(f"row {body[-1].line} sums up the others: remove it")
    wanted = (
        [j for j in range(len(names)) if j not in words] if reading.columns is None else chosen(reading.columns, names)
    )
    clean = _cleaner([columns[j] for j in wanted])
    numeric = {j: _floats(columns[j], clean, body, j) for j in wanted}
    if not (
        kept := wanted
        if reading.columns is not None or is_matrix and len(wanted) == len(body)
        else _measurements(numeric, names)
    ):
        raise InputError("the file has no column of numbers")
    ordered = _in_order_of(columns[0], kept, names)
    how = f"a table split by {SEPARATORS[grid.separator]}", first.line if has_header else None
    read_as = ReadAs(*how, *_account(names, ordered or kept), grid.skipped + is_sized)
    return Table(
        np.stack([numeric[j] for j in ordered or kept], 1), read_as, bool(has_header and 0 in words and not ordered)
    )


def _account(names: list[str], kept: list[int]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    return titled(names, kept), titled(names, sorted(set(range(len(names))) - set(kept)))


def _is_numeric(cells: Sequence[str]) -> bool:
    """A number with a sign for its unit counts, so that it is refused and not left out."""
    present = [cell.strip("%$€£ ") for cell in cells[:: len(cells) // 50 + 1] if cell.lower() not in _MISSING]
    return bool(present) and 2 * sum(map(bool, map(is_number, present))) >= len(present)


def _is_header(first: Row, later: list[Row], width: int) -> bool:
    columns = list(zip(*[row.cells for row in later if len(row.cells) >= width], strict=False))
    if not columns or len(first.cells) == width - 1 > 0 or not first.cells[0] and len(first.cells) > 1:
        return bool(columns)
    pairs = [(x, cells) for x, cells in zip(first.cells, columns, strict=False) if _is_numeric(cells)]
    numbers = [(x, cells) for x, cells in pairs if is_number(x)]
    words = sum(x.lower() not in _MISSING and x[0] != "#" for x, _ in pairs if not is_number(x))
    if 2 * words >= len(pairs) > 0 or not is_number(first.cells[0]) and _are_alike(columns[0], first.cells[1:]):
        return True
    if len(numbers) < 2 or first.cells[1:] == list(columns[0]):  # a symmetric matrix
        return False
    if len(later) == width > 2 and later[0].cells == list(columns[0]):  # one that starts below this row
        return True
    return _are_names(first, numbers, bool(words), len(later))


def _are_names(first: Row, numbers: list[tuple[str, tuple[str, ...]]], has_word: bool, count: int) -> bool:
    """Whether numbers such as years head the columns: by their order, their form, and their distance from the rest."""
    cells, clean = [x for x, _ in numbers], _cleaner([(x, *rest) for x, rest in numbers])
    table = np.array([[_float(x, clean) for x in (top, *rest[:: count // 500 + 1])] for top, rest in numbers])
    top, rest = table[:, 0], np.nan_to_num(table[:, 1:])
    are_whole, steps = all(map(is_whole, cells)), np.diff(top)
    is_unlike = are_whole and not all(is_whole(x) for _, column in numbers for x in column[:20])
    is_far = count > 3 and np.mean(abs(top - np.median(rest, 1)) > 3 * np.ptp(rest, axis=1)) > 0.75
    is_ordered = len(cells) > 2 and ((steps > 0).all() or (steps < 0).all())
    if counts_up(cells) and (is_unlike and (cells[0] == "0" or count > 3) or count == len(cells) > 2):
        return True
    if is_ordered and (has_word or is_far and (is_unlike or (steps == steps[0]).all() and len(cells) > 3)):
        return True
    is_even = is_ordered and np.ptp(steps) == 0 and np.ptp(np.diff(rest[:, 0])) > 0 and len(cells) + count > 7
    if has_word or is_even or is_far and len(set(cells)) > 1 or is_ordered and is_unlike and len(cells) > 3:
        raise maybe_header(first, "an observation")
    return False


def _key(name: str) -> str:
    """R writes the name 'a b' of a column as a.b, and the first that has none as V1 or X1."""
    return re.sub(r"^[VX](?=\d)|[\W_]", "", name)


def _are_alike(labels: Sequence[str], names: Sequence[str]) -> bool:
    return 1 < len(labels) == len(names) == len(keys := set(map(_key, names))) and keys == set(map(_key, labels))


def _in_order_of(labels: Sequence[str], kept: list[int], names: list[str]) -> list[int] | None:
    """The columns of a matrix, if they have the names of its rows."""
    places = {_key(names[j]): j for j in kept}
    return [places[_key(x)] for x in labels] if _are_alike(labels, [names[j] for j in kept]) else None


def _measurements(numeric: dict[int, Any], names: list[str]) -> list[int]:
    """Less the identifiers. A column that only looks like one is refused."""
    whole = {j for j, x in numeric.items() if (x == x.round()).all()}
    distinct = {j for j in whole if len(np.unique(numeric[j])) == len(numeric[j])}
    kept = []
    for j, x in numeric.items():
        is_serial = j in distinct and (np.diff(x) == 1).all() and x[0] in (0, 1)
        is_named = j in whole and _is_identifier(names[j]) or j in distinct and names[j].lower() in ("no", "no.")
        if is_named or names[j].lower() in _OUTCOMES or j == 0 and is_serial and len(x) > 9:
            continue
        is_keyed = j in distinct and (j == 0 and len(x) > 9 or (np.diff(x) > 0).all() and len(x) > 4)
        if is_keyed and 2 * len(distinct) <= len(numeric) and (len(whole) < len(numeric) or is_serial):
            name = titled(names, [j])[0]
            raise InputError(f"column {name} may be an identifier or a measurement: name those to use with --columns")
        kept.append(j)
    return kept


def _cleaner(columns: list[tuple[str, ...]]) -> Callable[[str], str]:
    """From a number as it was written to Python's form. One decimal mark holds for the whole file."""
    marks, doubtful = set(), ""
    for cell in (cell for cells in columns if "," in "".join(cells) for cell in cells if is_number(cell)):
        signs = re.sub(r"[^.,]", "", cell)
        if _is_grouped(cell):
            doubtful = cell
        elif signs:
            marks.add(signs[-1] if signs.count(signs[-1]) == 1 else ".,"[signs[-1] == "."])
    if doubtful and not marks and not any("." in cell for cells in columns for cell in cells):
        raise InputError(f"{doubtful!r} may have a decimal comma or a thousands separator: save with decimal points")
    if len(marks) > 1:
        raise InputError("some numbers have a decimal point and some a decimal comma: use one kind")
    decimal, thousands = (",", ".") if marks == {","} else (".", ",")
    grouping = re.compile(rf"(?<=\d)[{thousands}' \xa0\u202f](?=\d{{3}}(?!\d))")
    table = str.maketrans({decimal: ".", thousands: "?", "−": "-", "d": "e", "D": "e"})
    return lambda cell: grouping.sub("", cell).translate(table)


def _floats(cells: Sequence[str], clean: Callable[[str], str], body: list[Row], j: int) -> Any:
    with suppress(ValueError):
        if clean(".") == "." and np.isfinite(values := np.array(cells, dtype=float)).all():
            return values
    values = np.array([_float(cell, clean) for cell in cells])
    for i in np.flatnonzero(~np.isfinite(values)).tolist():
        fault = f"holds {quoted(cells[i])}, which is no finite number"
        fault = "has a missing value" if cells[i].lower() in _MISSING else fault
        raise InputError(f"row {body[i].line}, column {j + 1} {fault}: mend it, or remove the row")
    return values


def _float(cell: str, clean: Callable[[str], str]) -> float:
    with suppress(ValueError):
        return float(clean(cell))
    return np.nan
