"""The architecture page is true: imports run one way, in the order of its tables."""

import ast
import inspect
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import rggtheory as rgg

ROOT = Path(__file__).parent.parent
FILES = {x.relative_to(ROOT / "rggtheory").with_suffix("").parts: x for x in (ROOT / "rggtheory").rglob("*.py")}
TREES = {name: ast.parse(path.read_text(encoding="utf-8")) for name, path in FILES.items()}
PARTS, SPACES = (
    re.findall(r"`(\w+)/?`", " ".join(re.findall(r"^\| (`.*?) \|", text, re.MULTILINE)))
    for text in (ROOT / "docs/architecture.md").read_text(encoding="utf-8").split("## Spaces")
)


def imported(tree, package):
    """Each path that is imported when the code runs: at the top, in a function, or by a string."""
    for node in ast.iter_child_nodes(tree):
        if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
            continue
        if isinstance(node, ast.ImportFrom) and node.level:
            base = (*package[: len(package) + 1 - node.level], *filter(None, (node.module or "").split(".")))
            yield from ((*base, x.name) for x in node.names)
        elif isinstance(node, (ast.Import, ast.ImportFrom)) and "rggtheory" in ast.unparse(node):
            yield ("cli",)  # by way of the top, which may lead anywhere
        elif isinstance(node, ast.Call) and re.search(r"(import_module|__import__|loader)$", ast.unparse(node.func)):
            texts = [x.value for x in ast.walk(node) if isinstance(x, ast.Constant) and isinstance(x.value, str)]
            depth = ast.unparse(node.func) == "loader"  # which puts a dot in front
            yield from (("cli",) for x in texts if x.startswith((".." if not depth else ".", "rggtheory")))
        yield from imported(node, package)


def upward(name, tree):
    for target in imported(tree, name[:-1]):
        if target[0] != "__version__" and PARTS.index(target[0]) > PARTS.index(name[0]):
            yield target
        if name[0] == target[0] == "spaces" and SPACES.index(target[1]) > SPACES.index(name[1]):
            yield target


def test_imports_run_one_way():
    assert not [(name, x) for name, tree in TREES.items() if name[0][:2] != "__" for x in upward(name, tree)]


@pytest.mark.parametrize(
    "source",
    [
        "def f():\n    from ..jobs import power",
        "def f():\n    import rggtheory",
        "importlib.import_module('..report.text', __package__)",
        "a, b = loader(__name__, {'x': '.jobs.power'})",
    ],
)
def test_a_hidden_import_is_seen(source):
    assert list(upward(("kernels", "kernel"), ast.parse(source)))


def test_only_the_protocols_are_known_outside_the_spaces():
    for name, tree in TREES.items():
        if name[0] not in ("spaces", "proof", "gaussian"):
            assert not [
                x for x in imported(tree, name[:-1]) if x[0] == "spaces" and x[1] in ("common", "sphere", "cube")
            ]


def test_reports_read_public_keys_only():
    nodes = [x for name, tree in TREES.items() if name[0] == "report" for x in ast.walk(tree)]
    assert not [x.attr for x in nodes if isinstance(x, ast.Attribute) and re.match(r"result.*\._", ast.unparse(x))]


def test_a_class_name_means_one_thing():
    names = Counter(x.name for tree in TREES.values() for x in tree.body if isinstance(x, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize("module", [rgg, rgg.proof])
def test_each_public_name_has_its_help(module):
    for member in (getattr(module, name) for name in module.__all__):
        text = inspect.getdoc(member)
        if inspect.isclass(member):
            assert not member.__doc__.startswith(f"{member.__name__}(")
        else:
            assert re.search(r"Parameters\n-+\n(\w+\n    \S.*\n)+\nReturns\n(?s:.*)Examples\n-+\n>>>", text), member


def test_sympy_is_left_as_it_was():
    """Its square root of p(1 - p) fails here, in version 1.14."""
    script = """
import sympy, rggtheory as rgg
assert rgg.spectrum("3480221437132639/6960442874265200 + t/4", 5).eigenvalues[1].is_positive
assert "add" not in vars(sympy.factor_cache)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
