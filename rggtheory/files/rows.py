"""A text file as rows of cells, whatever separates them."""

from __future__ import annotations

import csv
import gzip
import os
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeAlias

import webencodings

from .. import limits
from ..errors import InputError

FileName: TypeAlias = str | os.PathLike[str]
Row = tuple[int, list[str]]  # with its line number
BLANKS = " "  # the separator that stands for any run of spaces and tabs
_SAMPLE = 200
_LONGEST_CELL = 3  # lines
_SPREADSHEET_ERROR = re.compile(r'[ \t"]*(#[A-Z/0]+[!?]|#N/A|#+"?[,;\t])')
_SPACED_CELL = re.compile(r'"([^"]*)"|(\S+)')


def read_bytes(path: FileName) -> bytes:
    try:
        with (gzip.open if Path(path).suffix.lower() == ".gz" else open)(Path(path).expanduser(), "rb") as file:
            content = file.read(limits.FILE_BYTES + 1)
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None
    if len(content) > limits.FILE_BYTES:
        raise InputError(f"{path} is too large: the limit is {limits.FILE_BYTES // 10**6} MB; pass an array in Python")
    return content


def read_text(path: FileName) -> str:
    """Bytes that are not UTF-8 are kept apart, as they only ever sit in labels."""
    text = webencodings.decode(read_bytes(path), "utf-8", "surrogateescape")[0]
    if "\0" in text:
        raise InputError(f"{path} is not plain text: save it as CSV in UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def is_comment(line: str) -> bool:
    return line.lstrip(' \t"').startswith(("#", "%", "//", "```")) and not _SPREADSHEET_ERROR.match(line)


def content_lines(text: str) -> Iterator[tuple[int, str]]:
    """Less comments, and lines that hold nothing but separators."""
    lines = enumerate((match[0] for match in re.finditer(r"^.*", text, re.MULTILINE)), 1)
    return ((number, line) for number, line in lines if line.strip(' \t\xa0,;|"\x1a') and not is_comment(line))


def separator_of(lines: list[tuple[int, str]]) -> str:
    """The first of tab, semicolon, bar and comma that most lines hold outside quotes. A comma may be a decimal one."""
    sample = [re.sub(r'"[^"]*"', "x", line) for _, line in lines[:: len(lines) // _SAMPLE + 1]]
    for separator in "\t;|,":
        if 2 * sum(separator in line.strip(" ") for line in sample) > len(sample):
            is_decimal = separator == "," and re.fullmatch(r"\s*(\S*\d,\d\S*\s+)+\S*\d,\d\S*\s*", sample[-1])
            return BLANKS if is_decimal or separator == "\t" and _is_aligned(sample) else separator
    return BLANKS


def _is_aligned(sample: list[str]) -> bool:
    """Whether tabs only pad the columns: then they vary in number, while the words do not."""
    return len({line.count("\t") for line in sample[1:]}) > 1 == len({len(line.split()) for line in sample[1:]})


def split_rows(lines: list[tuple[int, str]], separator: str) -> Iterator[Row]:
    if separator == BLANKS:
        for number, line in lines:
            yield (
                number,
                [quoted or plain for quoted, plain in _SPACED_CELL.findall(line)] if '"' in line else line.split(),
            )
        return
    reader, start = csv.reader((f"{line}\n" for _, line in lines), delimiter=separator, skipinitialspace=True), 0
    try:
        for cells in reader:
            if reader.line_num - start > _LONGEST_CELL or lines[start][1].count('"') % 2 and cells[-1].endswith("\n"):
                raise csv.Error("a quotation mark is not closed")
            yield lines[start][0], [cell.strip() for cell in cells]
            start = reader.line_num
    except csv.Error as error:
        raise InputError(f"line {lines[start][0]} cannot be read: {error}") from None


def usual_width(rows: Iterable[Row]) -> int:
    return max(Counter(len(cells) for _, cells in rows).items(), key=lambda pair: pair[::-1])[0]


def shown_cell(cell: str) -> str:
    return repr(cell if len(cell) < 30 else cell[:27] + "...")
