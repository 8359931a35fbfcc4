"""Open a file and name its format; the user's options for reading it, and the account of how it was read."""

from __future__ import annotations

import gzip
import os
import re
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import webencodings

from .. import limits
from ..errors import InputError
from ..results import Result

TEXT = "text"
_MARKS = {  # how each format starts, or the suffixes that give it away
    "mtx": (r"\A\s*%+\s*matrixmarket", ""),
    "gexf": (r"\A\s*(?=<)(?s:.*)<gexf", ""),
    "graphml": (r"\A\s*(?=<)(?s:.*)<graphml", ""),
    "XML or HTML": (r"\A\s*<[?!]", ""),
    "gml": (r"^\s*graph\s*\[(?![^\]]*=)", ""),
    "pajek": (r"^\s*\*vertices\s", ""),
    "DOT": (r"^\s*(strict\s+)?(di)?graph\b[^\n,{]*\s*\{(?!['}])", ".dot .gv"),
    "DIMACS": (r"^p [a-z]+ \d+ \d+", ".dimacs .col"),
    "ARFF": (r"^@relation\s", ".arff"),
    "JSON": (r'\A\s*(\{\s*"|\[\s*[\[{])', ".json"),
    "UCINET DL, GDF or LEDA": (r"\A\s*(dl\s+n\s*=|nodedef>|LEDA\.GRAPH)", ""),
    "SIF": (r"(?!)", ".sif"),
    "an adjacency list": (r"(?!)", ".adjlist .lgl .metis"),
    "TGF or graph6": (r"(?!)", ".tgf .g6"),
}


class ReadOptions(NamedTuple):
    """The options. Each is None where the file is to tell."""

    format: str | None = None
    header: bool | None = None
    columns: Any = None
    comments: bool | None = None

    def allow(self, what: str, *names: str) -> None:
        if unused := [name for name, value in self._asdict().items() if value is not None and name not in names]:
            raise InputError(f"the option {unused[0]} has no use for {what}: leave it out")


@dataclass(frozen=True, eq=False, repr=False)
class ReadAs(Result):
    """`header` is the line that names the columns, if one does. `skipped` counts titles, sizes and comments."""

    format: str
    header: int | None = None
    used: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    skipped: int = 0


def read_file(path: str | os.PathLike[str], given: str | None, known: tuple[str, ...]) -> tuple[str, bytes, str]:
    """Its format, which is one of those known or `TEXT`; its bytes; and its text, where odd bytes stay apart."""
    path = Path(path).expanduser()
    if given is not None and (given := str(given).lower()) not in known:
        raise InputError(f"the format must be one of {', '.join(known)}; not {given}")
    if (given or path.suffix.lower()[1:]) == "npy":
        return "npy", b"", ""
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            content = file.read(limits.FILE_BYTES + 1)
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None
    if len(content) > limits.FILE_BYTES:
        raise InputError(f"{path} is too large: the limit is {limits.FILE_BYTES // 10**6} MB; pass an array in Python")
    text = webencodings.decode(content, "utf-8", "surrogateescape")[0].replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        raise InputError(f"{path} is not plain text: save it as CSV in UTF-8")
    found = given or next((name for name in _MARKS if _is_marked(name, path, text[:10_000])), TEXT)
    if found not in (*known, TEXT):
        raise InputError(f"the file is in a format that is not read here, {found}: save it as CSV, or give --format")
    return found, content, text


def _is_marked(name: str, path: Path, start: str) -> bool:
    pattern, suffixes = _MARKS[name]
    has_suffix = Path(path.name.lower().removesuffix(".gz")).suffix in suffixes.split()
    return has_suffix or bool(re.search(pattern, start, re.IGNORECASE | re.MULTILINE))
