"""The rows of a sweep: as a table on the terminal, CSV, JSON or LaTeX. All but the last are written row by row."""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import StringIO
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple

import sympy as sp

from ..errors import InputError
from ..formulas.numbers import decimal_of
from ..results import FrozenMap, plain, text_of
from .headlines import Headline, follow
from .latex import STATUS, aligned, definitions
from .quantiles import naming_quantiles
from .text import Block, brief, formula, notes
from .typesetting import escaped, kernel_in_dollars, mathematics, one_line

if TYPE_CHECKING:
    from ..jobs.sweep import Sweep

_SIGNED_NUMBER = re.compile(r"-?\d+\.?\d*(e[-+]?\d+)?")


class Layout(NamedTuple):
    """`arguments` maps each one that varies to its widest value."""

    command: str
    arguments: dict[str, int]
    answers: tuple[Headline, ...]
    digits: int

    def paths(self) -> list[str]:
        paths = [path for answer in self.answers for path in (answer.path, answer.status) if path]
        return list(dict.fromkeys([*self.arguments, *paths]))

    def numeric(self, rows: Sequence[FrozenMap]) -> list[str]:
        """The arguments that are numbers in every row."""
        return [x for x in self.arguments if all(isinstance(row[x], sp.Expr) and row[x].is_number for row in rows)]

    def shown(self, row: FrozenMap) -> list[Headline]:
        """The answers that this row has. A law is the same in every row but for a kernel's parameters."""
        known = [x for x in self.answers if x.path not in self.arguments and follow(row, x.path) is not None]
        has_values = any(x.path.endswith(".value") for x in known)
        return [x for x in known if not (has_values and x.path.endswith(".law"))]


def label(value: sp.Expr | str) -> str:
    """An argument as it would be typed."""
    is_decimal = isinstance(value, sp.Rational) and 10**30 % value.q == 0 and len(str(value.p)) < 15 and value.q > 1
    return repr(float(value)) if is_decimal else value if isinstance(value, str) else formula(value)


def _cell(row: FrozenMap, path: str, digits: int) -> str:
    value = row[path] if path in row else follow(row, path)
    if isinstance(value, sp.Expr):
        return text_of(
            value if value.is_Integer and abs(value) < 10**40 or not value.is_finite else decimal_of(value, digits)
        )
    return "" if value is None else str(value)


class Writer:
    """Each method gives the text to write next."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout

    def start(self) -> str:
        return ""

    def row(self, row: FrozenMap) -> str:
        raise NotImplementedError

    def end(self, interrupted: bool) -> str:
        return ""


class Csv(Writer):
    def start(self) -> str:
        return self._line([*self.layout.paths(), "error", "notes"])

    def row(self, row: FrozenMap) -> str:
        cells = [_cell(row, path, self.layout.digits) for path in self.layout.paths()]
        return self._line([*cells, row["error"] or "", "; ".join(row.get("notes", ()))])

    def _line(self, cells: list[str]) -> str:
        """A spreadsheet would run text that starts like a formula."""
        is_formula = [x.lstrip()[:1] in tuple("=+-@") and not _SIGNED_NUMBER.fullmatch(x) for x in cells]
        csv.writer(line := StringIO(), lineterminator="\n").writerow(
            "'" * y + x for x, y in zip(cells, is_formula, strict=True)
        )
        return line.getvalue()


class Json(Writer):
    _separator = ""

    def start(self) -> str:
        return f'{{"command": "{self.layout.command}", "swept": {json.dumps(list(self.layout.arguments))}, "rows": ['

    def row(self, row: FrozenMap) -> str:
        separator, self._separator = self._separator, ","
        return f"{separator}\n{json.dumps(plain(row, False))}"

    def end(self, interrupted: bool) -> str:
        return f'\n], "interrupted": {json.dumps(interrupted)}}}\n'


class TerminalTable(Writer):
    """The first row with an answer settles the columns, so those before it wait."""

    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        self.widths: dict[str, int] = {}
        self.waiting: list[FrozenMap] = []
        self.notes: dict[str, None] = {}

    def row(self, row: FrozenMap) -> str:
        self.waiting.append(row)
        self.notes.update(dict.fromkeys(row.get("notes", ())))
        return "" if row["error"] and not self.widths else self._flush(row)

    def end(self, interrupted: bool) -> str:
        remarks = [*list(self.notes)[:5], *["there are more notes in --csv and --json"] * (len(self.notes) > 5)]
        remarks += ["the laws, and whether each is proved, are in --csv and --json"] * any(
            ".value" in x and "dimension" not in x for x in self.widths
        )
        remarks += ["the sweep was interrupted"] * interrupted
        return (
            (self._flush(self.waiting[0]) if self.waiting else "")
            + "".join(f"\n{x}" for x in notes(remarks))
            + "\n" * bool(remarks)
        )

    def _flush(self, first: FrozenMap) -> str:
        lines = []
        if not self.widths:
            answers = self.layout.shown(first)
            paths = [path for x in answers for path in (x.path, x.status)[: 1 + x.path.endswith(".law")] if path]
            self.widths = {name: max(len(name), width) for name, width in self.layout.arguments.items()}
            self.widths |= {path: max(len(_heading(path)), len(self._text(first, path)) + 3) for path in paths}
            lines.append("  ".join(_heading(path).ljust(width) for path, width in self.widths.items()))
        for row in self.waiting:
            paths = self.layout.arguments if row["error"] else self.widths  # type: ignore[assignment]
            cells = [self._text(row, path).ljust(self.widths[path]) for path in paths]
            lines.append("  ".join([*cells, f"failed: {row['error']}" if row["error"] else ""]))
        self.waiting = []
        return "".join(f"{line.rstrip()}\n" for line in lines)

    def _text(self, row: FrozenMap, path: str) -> str:
        value = row[path] if path in row else follow(row, path)
        if isinstance(value, sp.Expr) and (value.free_symbols or path in self.layout.arguments):
            return label(value) if path in self.layout.arguments else brief(value)
        return _cell(row, path, self.layout.digits) or "-"


def _heading(path: str) -> str:
    return re.sub(r"^(params|triangles|recovery)\.|\.observed", "", path).replace("standard_error", "se")


def create(path: Any, overwrite: bool, mode: str = "") -> IO[Any]:
    """No file is replaced unasked."""
    try:
        text = {} if "b" in mode else {"encoding": "utf-8", "errors": "backslashreplace", "newline": ""}
        return open(Path(path).expanduser(), ("w" if overwrite else "x") + mode, **text)  # type: ignore[call-overload]
    except FileExistsError:
        raise InputError(f"{path} exists: choose another name, or ask to overwrite it") from None
    except (OSError, TypeError, ValueError) as error:
        raise InputError(f"cannot write {path}: {getattr(error, 'strerror', None) or error}") from None


@contextmanager
def file_writer(layout: Layout, path: Any, overwrite: bool) -> Iterator[tuple[Writer, IO[str]]]:
    kind = {".csv": Csv, ".json": Json}.get(Path(str(path)).suffix.lower())
    if kind is None:
        raise InputError(f"the output's name must end in .csv or .json, and {path} does not")
    with create(path, overwrite) as file:
        yield kind(layout), file


def sweep_report(result: Sweep) -> list[Block]:
    table = TerminalTable(result.layout)
    return [("".join(map(table.row, result.rows)) + table.end(result.interrupted)).splitlines()]


def _grid(result: Sweep, word: Any) -> tuple[list[str], list[Sequence[str]]]:
    """Headings, and the cells of each row. `word` makes text safe."""
    layout = result.layout
    answers = next((layout.shown(row) for row in result.rows if not row["error"]), [])
    headings = [
        f"${sp.latex(sp.Symbol(x.removeprefix('params.')))}$" if x in layout.numeric(result.rows) else word(x)
        for x in layout.arguments
    ]
    headings += [f"${x.symbol}{x.relation * (x.relation != '=')}$" + f" ({x.caveat})" * bool(x.caveat) for x in answers]

    def cell(value: Any, status: Any = None) -> str:
        if value is None or isinstance(value, str):
            return "--" if value is None else word(value)
        return f"${mathematics(value, layout.digits)}$" + f" ({STATUS[status]})" * isinstance(status, str)

    return headings, [
        [kernel_in_dollars(row[x], word) if x == "kernel" else cell(row[x]) for x in layout.arguments]
        + [cell(follow(row, x.path), x.status and follow(row, x.status) or None) for x in answers]
        for row in result.rows
    ]


def _remarks(result: Sweep) -> list[str]:
    failures = [f"row {i} failed: {row['error']}" for i, row in enumerate(result.rows, 1) if row["error"]]
    return [*failures, *dict.fromkeys(note for row in result.rows for note in row.get("notes", ()))]


def sweep_latex(result: Sweep) -> str:
    with naming_quantiles([row.get("kernel") for row in result.rows]) as quantiles:
        headings, rows = _grid(result, escaped)
    lines = [" & ".join(cells) + r" \\" for cells in (headings, *[[f"{{{x[0]}}}", *x[1:]] for x in rows])]
    body = [rf"\begin{{tabular}}{{{'l' * len(headings)}}}", r"\hline", lines[0], r"\hline", *lines[1:], r"\hline"]
    closing = aligned(definitions(quantiles, " ".join(lines)))
    return "\n".join([*[f"% {one_line(x)}" for x in _remarks(result)], *body, r"\end{tabular}", *closing])


def sweep_markdown(result: Sweep) -> str:
    headings, rows = _grid(result, lambda text: re.sub(r"[^\w ]|_", lambda x: f"&#{ord(x[0])};", str(text)))
    lines = ["| " + " | ".join(x.replace("|", r"\vert ") for x in cells) + " |" for cells in (headings, *rows)]
    remarks = [f"    {' '.join(x.split())}" for x in _remarks(result)]
    return "\n".join([lines[0], "|" + "---|" * len(headings), *lines[1:], "", *remarks])
