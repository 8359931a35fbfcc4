"""How a file was read."""

from __future__ import annotations

from ..files.cells import few
from ..files.formats import ReadAs
from .text import Block, wrapped


def reading(how: ReadAs | None) -> Block:
    if how is None:
        return []
    parts = [f"Read as {how.format}"]
    if "split by" in how.format:
        parts.append("no header" if how.header is None else f"header on line {how.header}")
    parts += [f"{what} {few(names)}" for what, names in (("columns", how.used), ("left out", how.left_out)) if names]
    parts += [f"{how.skipped} line(s) of titles, sizes or comments passed over"] if how.skipped else []
    return wrapped(f"{'; '.join(parts)}.")
