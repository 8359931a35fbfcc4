"""A table of numbers from CSV, text or .npy, less its title, header and columns of labels."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from .rows import Row, content_lines, read_text, separator_of, shown_cell, split_rows, usual_width

_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-", ".", "missing"}
_LABEL_NAMES = {"id", "index", "row", "rownames", "no", "no.", "unnamed: 0", "label", "class", "target"}
_SUMMARY = re.compile(r"(grand |sub)?(totals?|sums?|means?|averages?):?", re.IGNORECASE)
_NUMBER = re.compile(r"[-+−]?(\d[\d.,' \xa0\u202f]*|[.,]\d+)([eEdD][-+−]?\d+)?")
_GROUPED = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")


class Table(NamedTuple):
    values: Any  # a numpy array
    notes: list[str]


def read_table(source: Any) -> Table:
    """From a file's name, or from anything that numpy takes for an array."""
    if not isinstance(source, (str, os.PathLike)):
        return _from_array(source)
    if Path(source).suffix.lower() != ".npy":
        return table_from_text(read_text(source))
    try:
        array = np.load(Path(source).expanduser(), allow_pickle=False, mmap_mode="r")
    except Exception as error:  # a damaged header raises whatever Python's tokenizer does
        raise InputError(f"cannot read {source} as an array of numbers: {error}") from None
    return _from_array(array)


def _from_array(source: Any) -> Table:
    notes = []
    if hasattr(source, "select_dtypes"):
        numbers = source.select_dtypes(["number", "bool"])
        notes = _dropped([repr(name) for name in source.columns if name not in numbers.columns])
        source = numbers.to_numpy(np.result_type(np.float16, *[getattr(x, "numpy_dtype", x) for x in numbers.dtypes]))
    try:
        values = np.asarray(source.toarray() if hasattr(source, "toarray") else source)
        values = values.astype(float) if values.dtype.kind in "biuO" else values
    except (TypeError, ValueError, OverflowError):
        raise InputError("the array must hold numbers, in rows of one length") from None
    if values.dtype.kind != "f" or not values.size or np.ma.is_masked(source):
        raise InputError("the array must hold real numbers, at least one, and none masked")
    return Table(values, notes)


def require_finite(values: Any) -> None:
    if not np.isfinite(values).all():
        place = np.argwhere(~np.isfinite(values))[0] + 1
        where = f"row {place[0]}, column {place[1]}" if values.ndim == 2 else f"entry {place[0]}"
        raise InputError(f"{where} is missing or infinite: fill it in, or remove it")


def table_from_text(text: str) -> Table:
    lines = list(content_lines(text))
    rows = list(split_rows(lines, separator_of(lines)))
    header, body = _split_header(rows)
    width = usual_width(body)
    for number, cells in body:
        if any(cells[width:]) or len(cells) < width and any(x[len(cells) :] != [""] for _, x in body if x != cells):
            raise InputError(f"row {number} has {len(cells)} cells, but most rows have {width}: mend or remove it")
    numbers = [number for number, _ in body]
    columns = list(zip(*[(cells + [""])[:width] for _, cells in body], strict=True))
    names = [""] * (width - len(header)) + header if header and len(header) <= width else None
    labels = {j for j, cells in enumerate(columns) if _is_labels(cells, names[j] if names else None, j)}
    kept = [j for j, cells in enumerate(columns) if j not in labels and any(cells)]
    if not kept:
        raise InputError("the file has no column of numbers")
    if any(_SUMMARY.fullmatch(columns[j][-1]) for j in labels):
        raise InputError(f"row {numbers[-1]} sums up the others: remove it")
    clean = _cleaner([columns[j] for j in kept])
    values = np.stack([_floats(columns[j], clean, numbers, j) for j in kept], axis=1)
    named = [repr(names[j]) if names and names[j] else str(j + 1) for j in sorted(labels) if any(columns[j])]
    return Table(values, _dropped(named))


def _dropped(names: list[str]) -> list[str]:
    return [f"left out as labels: column {', '.join(names[:8])}{', ...' * (len(names) > 8)}"] * bool(names)


def _count_numbers(cells: Sequence[str]) -> int:
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)


def _split_header(rows: list[Row]) -> tuple[list[str], list[Row]]:
    """The body starts at the first row that has numbers where most rows do. The header is the row before."""
    counts = sorted(_count_numbers(cells) for _, cells in rows[:: len(rows) // 50 + 1] + rows[-1:])
    if not counts or not counts[-1]:
        raise InputError("the file holds no numbers: it may be empty")
    usual, width, start = counts[len(counts) // 2] or counts[-1], usual_width(rows), 0
    while start < len(rows) - 1 and _is_above_body(rows[start][1], usual, width):
        start += 1
    start += _is_numbered_header(rows[start:])
    return rows[start - 1][1] if start else [], rows[start:]


def _is_above_body(cells: list[str], usual: int, width: int) -> bool:
    """A row that only lacks a few numbers is a faulty part of the body, and must not be passed over."""
    count = _count_numbers(cells)
    has_words = any(cell.lower() not in _MISSING and not _NUMBER.fullmatch(cell) for cell in cells)
    return has_words and count < usual and (2 * count < usual or sum(map(bool, cells)) < width - 1)


def _is_numbered_header(rows: list[Row]) -> bool:
    """Columns that are named 0, 1, 2, ..., as pandas writes them."""
    cells = rows[0][1]
    has_corner = not _NUMBER.fullmatch(cells[0]) and len(cells) > 2
    if len(rows) < 2 or not _counts_up(cells[has_corner:]):
        return False
    is_square = len(rows) - 1 == len(cells) - has_corner > 2
    return is_square or not cells[0] or not all(cell.isdigit() for _, row in rows[1:20] for cell in row[has_corner:])


def _counts_up(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and cells[0] in ("0", "1") and all(x == str(i) for i, x in enumerate(cells, int(cells[0])))


def _is_labels(cells: Sequence[str], name: str | None, j: int) -> bool:
    if name is not None and name.lower() in _LABEL_NAMES or j == 0 and name == "":
        return True
    present = [cell for cell in cells[:: len(cells) // 50 + 1] if cell.lower() not in _MISSING]
    return 2 * _count_numbers(present) < len(present) or j == 0 and len(cells) > 9 and _counts_up(cells)


def _cleaner(columns: list[tuple[str, ...]]) -> Callable[[str], str]:
    """From a number as it was written to Python's form. One decimal mark holds for the whole file."""
    marks, doubtful = set(), ""
    for cell in (cell for cells in columns if "," in "".join(cells) for cell in cells if _NUMBER.fullmatch(cell)):
        signs = re.sub(r"[^.,]", "", cell)
        if _GROUPED.fullmatch(cell):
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
    return (lambda cell: grouping.sub("", cell).translate(table)) if marks or doubtful else _plain


def _plain(cell: str) -> str:
    return re.sub(r"(?<=\d)[' \xa0\u202f](?=\d{3}(?!\d))", "", cell).translate(str.maketrans("−dD", "-ee"))


def _floats(cells: Sequence[str], clean: Callable[[str], str], numbers: list[int], j: int) -> Any:
    if clean is _plain:
        with suppress(ValueError):
            if np.isfinite(values := np.array(cells, dtype=float)).all():
                return values
    return np.array([_float(cell, clean, number, j + 1) for cell, number in zip(cells, numbers, strict=True)])


def _float(cell: str, clean: Callable[[str], str], row: int, column: int) -> float:
    with suppress(ValueError):
        if np.isfinite(value := float(clean(cell))):
            return value
    fault = (
        "has a missing value" if cell.lower() in _MISSING else f"holds {shown_cell(cell)}, which is no finite number"
    )
    raise InputError(f"row {row}, column {column} {fault}: mend it, or remove the row")
