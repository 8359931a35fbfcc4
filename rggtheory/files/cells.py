"""Delimited text as rows of cells: its separator, its comments and titles, and the columns that a user names."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ..errors import InputError

BLANKS = " "  # the separator that stands for any run of spaces and tabs
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", BLANKS: "spaces"}
MARKS = ("#", "%", "//", "```")
is_number = re.compile(r"[-+−]?(\d[\d.,' \xa0\u202f]*|[.,]\d+)([eEdD][-+−]?\d+)?").fullmatch
is_whole = re.compile(r"[-+]?\d{1,100}").fullmatch
_is_spreadsheet_error = re.compile(r"#[A-Z/0]+[!?]|#N/A|#{3,}").fullmatch
_SAMPLE, _LONGEST_CELL, _MOST_TITLES = 200, 3, 10  # lines


class Row(NamedTuple):
    line: int
    cells: list[str]


class Grid(NamedTuple):
    """`rows` has no comment, title or blank line, and no empty cell at the end of a row."""

    separator: str
    rows: list[Row]
    width: int
    skipped: int


def read_grid(text: str, comments: bool | None) -> Grid:
    lines = [(i, line) for i, line in enumerate(text.split("\n"), 1) if line.strip(' \t\xa0,;|"\x1a')]
    marked = {i for i, line in lines if line.lstrip(' \t"').startswith(MARKS)} if comments is not False else set()
    plain = [x for x in lines if x[0] not in marked]
    separator = _separator(plain or lines)
    rows, others = (
        list(_split(plain, separator)),
        [next(_split([x], separator, False)) for x in lines if x[0] in marked],
    )
    width = max(
        Counter(len(x.cells) for x in rows + others * (len(rows) < 2)).items(), key=lambda x: x[::-1], default=(0,)
    )[0]
    names = [] if comments else _marked_names(others, rows, width)
    rows = sorted(rows + names)
    titles = next((i for i, row in enumerate(rows[:_MOST_TITLES]) if not _is_title(row, rows[i + 1 : i + 3], width)), 0)
    return Grid(separator, rows[titles:], width, len(others) - len(names) + titles)


def _separator(lines: list[tuple[int, str]]) -> str:
    """The first that most lines hold outside quotes. A comma may be a decimal one, and tabs may only pad."""
    sample = ["x".join(line.partition("{")[0].split('"')[::2]) for _, line in lines[:: len(lines) // _SAMPLE + 1]]
    found = next((x for x in SEPARATORS if 2 * sum(x in line.strip(" ") for line in sample) > len(sample)), BLANKS)
    tabs, words = (
        {count(line) for line in sample[1:]} for count in (lambda x: x.count("\t"), lambda x: len(x.split()))
    )
    is_decimal = found == "," and re.fullmatch(r"\s*(\S*\d,\d\S*\s+)+\S*\d,\d\S*\s*", sample[-1])
    return BLANKS if is_decimal or found == "\t" and len(tabs) > 1 == len(words) else found


def _split(lines: list[tuple[int, str]], separator: str, is_strict: bool = True) -> Iterator[Row]:
    """What follows the cells is one more: the attributes that networkx writes in braces. A remark is dropped."""
    parts = [_tailed(line, separator) for _, line in lines]
    if separator == BLANKS:
        for (number, _), (line, tail) in zip(lines, parts, strict=True):
            is_quoted = '"' in line and line.count('"') % 2 == 0 and len(line) < csv.field_size_limit()
            cells = next(csv.reader([" ".join(line.split())], delimiter=BLANKS)) if is_quoted else line.split()
            yield Row(number, cells + tail)
        return
    reader, start = csv.reader((f"{line}\n" for line, _ in parts), delimiter=separator, skipinitialspace=True), 0
    try:
        for cells in reader:
            is_open = parts[start][0].count('"') % 2 and cells[-1].endswith("\n")
            if is_strict and (is_open or reader.line_num - start > _LONGEST_CELL):
                raise csv.Error("a quotation mark is not closed")
            cells = [cell.strip() for cell in cells]
            while cells and not cells[-1]:
                cells.pop()
            yield Row(lines[start][0], cells + parts[start][1])
            start = reader.line_num
    except csv.Error as error:
        raise InputError(f"line {lines[start][0]} cannot be read: {error}") from None


def _tailed(line: str, separator: str) -> tuple[str, list[str]]:
    if "#" in line and (remark := re.search(r"(?<=\S)[ \t]+#\s", line)):
        before = line[: remark.start()]
        line = before if '"' not in before and (separator in " \t" or before[-1].isdigit()) else line
    before, brace, rest = line.partition("{")
    return (before, [brace + rest.strip()]) if rest.rstrip().endswith("}") and before[-1:] in " \t,;" else (line, [])


def _marked_names(marked: list[Row], plain: list[Row], width: int) -> list[Row]:
    """The lines that start like a comment, but with a name such as #ai, or with a spreadsheet's error."""
    body = [row.cells for row in plain[-_SAMPLE:] if len(row.cells) == width]
    is_numeric = [2 * sum(bool(is_number(x[j])) for x in body) > len(body) for j in range(width)]
    is_vector = width > 2 and all(is_numeric[1:])

    def fits(cells: list[str]) -> bool:
        is_name = is_vector if cells[0] in MARKS else cells[0].lstrip("#%/`")[:1].strip()
        return bool(is_name) and all(is_number(x) for x, numeric in zip(cells, is_numeric, strict=True) if numeric)

    errors = [row for row in marked if len(row.cells) == width > 1 and _is_spreadsheet_error(row.cells[0])]
    shaped = [row for row in marked if len(row.cells) == width > 1 and fits(row.cells) and row not in errors]
    recurs = shaped and any(x.startswith(MARKS) for row in (*plain, *shaped) for x in row.cells[1:] if x not in MARKS)
    if shaped and not (recurs or len(shaped) > len(plain) + 2 or any(row.cells[0] in MARKS for row in shaped)):
        raise InputError(
            f"line {shaped[0].line} may be a comment, or start with the name {quoted(shaped[0].cells[0])}: "
            "give --comments or --no-comments"
        )
    return errors + shaped


def _is_title(row: Row, later: list[Row], width: int) -> bool:
    """Words that do not fill a row, or that stand above a header. R's header lacks just one cell."""
    is_headed = len(later) == 2 and _count_numbers(later[0]) < 1 < _count_numbers(later[1])
    is_short = len(row.cells) < max(2, width - 1) <= width or len(row.cells) > width and bool(later)
    return not is_number(row.cells[0]) and 2 * _count_numbers(row) <= len(row.cells) and (is_short or is_headed)


def _count_numbers(row: Row) -> int:
    return sum(bool(is_number(cell)) for cell in row.cells)


def counts_up(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and cells[0] in ("0", "1") and all(x == str(i) for i, x in enumerate(cells, int(cells[0])))


def _listed(columns: Any) -> list[Any]:
    if isinstance(columns, str):
        return [x.strip() for x in next(csv.reader([columns], skipinitialspace=True), [])]
    return list(columns) if isinstance(columns, Iterable) else [columns]


def names_a_column(columns: Any, cells: list[str]) -> bool:
    return any(isinstance(x, str) and x in cells and not is_whole(x) for x in _listed(columns))


def chosen(columns: Any, names: Sequence[str]) -> list[int]:
    """The places of the columns that a user named: by name; or by number from 1, as in 2, #2 or 2-5."""
    found: list[int] = []
    for item in _listed(columns):
        span = re.fullmatch(r"#?(\d{1,9})(?:[-:](\d{1,9}))?", str(item))
        if isinstance(item, str) and item and names.count(item) == 1:
            found.append(names.index(item))
        elif span and 0 < int(span[1]) <= int(span[2] or span[1]) <= len(names):
            found += range(int(span[1]) - 1, int(span[2] or span[1]))
        else:
            raise InputError(f"no one column is {item!r}: they are {few(titled(names, range(len(names))))}")
    if not found or len(set(found)) < len(found):
        raise InputError("give each column once, and at least one")
    return found


def titled(names: Sequence[str], places: Iterable[int]) -> tuple[str, ...]:
    return tuple(names[j].encode(errors="replace").decode() or f"#{j + 1}" for j in places)


def few(names: Sequence[str]) -> str:
    return ", ".join(names if len(names) < 9 else [*names[:4], "...", names[-1]])


def quoted(cell: str) -> str:
    return repr(cell if len(cell) < 30 else cell[:27] + "...")


def maybe_header(row: Row, other: str) -> InputError:
    return InputError(
        f"line {row.line}, {quoted(' '.join(row.cells))}, may be a header or {other}: give --header or --no-header"
    )
