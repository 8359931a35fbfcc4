"""Imports run one way, in the order of the table in docs/architecture.md."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parent.parent


def parts_imported_on_loading(path):
    package = path.relative_to(ROOT / "rggtheory").parts[:-1]
    for node in ast.parse(path.read_text(encoding="utf-8")).body:
        if isinstance(node, ast.ImportFrom) and node.level > len(package):
            yield from [node.module.split(".")[0]] if node.module else (x.name for x in node.names)


def test_each_part_imports_only_from_those_above_it():
    table = re.findall(r"^\| (`.*?) \|", (ROOT / "docs/architecture.md").read_text(encoding="utf-8"), re.MULTILINE)
    order = ["__version__", *re.findall(r"`(\w+)/?`", " ".join(table))]
    for path in (ROOT / "rggtheory").rglob("*.py"):
        if not (part := path.relative_to(ROOT / "rggtheory").parts[0].removesuffix(".py")).startswith("__"):
            assert set(parts_imported_on_loading(path)) <= set(order[: order.index(part)]), path
