"""Read a multigraph: edges such as `1-2^3,2-3`, a name such as `K2,3`, a list of pairs, or a networkx graph."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Hashable, Iterable, Iterator, Mapping
from itertools import combinations, islice, pairwise, product
from typing import Any, TypeAlias

from .. import limits
from ..errors import InputError
from ..formulas.quantities import Quantity, read_integer
from ..formulas.vocabulary import suggestion
from .multigraph import Multigraph

Pattern: TypeAlias = str | Multigraph | Mapping[Any, int] | Iterable[Any] | None
_Edges = Iterator[tuple[Hashable, Hashable, int]]

NAMED = {
    "empty": "",
    "edge": "1-2",
    "wedge": "1-2-3",
    "triangle": "C3",
    "square": "C4",
    "pentagon": "C5",
    "hexagon": "C6",
    "claw": "K1,3",
    "paw": "1-2-3-1-4",
    "diamond": "1-2-3-1-4-2",
    "bowtie": "1-2-3-1-4-5-1",
    "house": "1-2-3-4-1-5-2",
    "tetrahedron": "K4",
}
_FAMILY = re.compile(r"([ckp])_?[{(]?(\d{1,9})(?:,(\d{1,9}))?[})]?", re.IGNORECASE)
_POWER = re.compile(r"(.+?)(?:\^[{(]?(\d{1,9})[})]?)?")
_CURE = "write edges as 1-2^3,2-3, or a name such as triangle, diamond, C5, P4, K4 or K2,3"


def read_pattern(source: Pattern) -> Multigraph:
    """
    >>> str(read_pattern("1-2^2, 2-3, 2-1")), str(read_pattern("triangle^2")), str(read_pattern([("a", "b")]))
    ('1-2^3,2-3', '1-2^2,2-3^2,1-3^2', 'a-b')
    """
    if isinstance(source, Multigraph):
        return source
    edges = _from_text(source or "") if source is None or isinstance(source, str) else _from_object(source)
    graph = Multigraph.of(islice(edges, limits.PATTERN_EDGES + 1), map(str, getattr(source, "nodes", ())))
    if graph.order > limits.PATTERN_VERTICES or graph.size > limits.PATTERN_EDGES:
        raise _too_large()
    return graph


def read_multi_index(source: Pattern, k: Quantity | None) -> Multigraph:
    """The l of MWX: a multigraph without loops, on k vertices. Left out, k is the least that holds it."""
    graph = read_pattern(source)
    if graph.has_loop:
        raise InputError("the multigraph has a loop, and l joins distinct vertices only: leave the loop out")
    numbers = [int(name) for name in graph.names if re.fullmatch(r"[0-9]{1,9}", name)]
    least = max(graph.order, max(numbers, default=0) + (0 in numbers))
    if k is None and not least:
        raise InputError("give k, the number of vertices, or a graph")
    order = read_integer(least if k is None else k, "k", 1, limits.PATTERN_VERTICES)
    if order < least:
        raise InputError(f"the graph needs {least} vertices, but k is {order}: raise k")
    return Multigraph(order, graph.edges, graph.names)


def _too_large() -> InputError:
    return InputError(
        f"the graph is too large: the limit is {limits.PATTERN_VERTICES} vertices and {limits.PATTERN_EDGES} edges"
    )


def _from_text(text: str) -> _Edges:
    if len(text) > limits.FORMULA_LENGTH:
        raise _too_large()
    text = re.sub(r"[⁰¹²³⁴-⁹]+", r"^\g<0>", text)  # before normalising turns these into plain digits
    text = " ".join(unicodedata.normalize("NFKC", text).replace("**", "^").split())
    text = re.sub(r" ?([-,;^]) ?", r"\1", re.sub(r"[-−–—]+", "-", text))
    if text and "-" not in text and text[0] not in "([{":
        base, power = _split_power(text)
        yield from ((a, b, m * power) for a, b, m in _named(base))
        return
    for item in filter(None, re.split(r"[,; ]", re.sub(r"\((\w+),(\w+)\)", r"\1-\2", text).strip("[]{} "))):
        base, power = _split_power(item)
        if not re.fullmatch(r"\w+(-\w+)+", base.strip("()")) or power != 1 and base.count("-") > 1:
            raise InputError(f"cannot read {item[:40]!r} in the graph: {_CURE}")
        names = [re.sub(r"^0+(?=\d)", "", name) for name in base.strip("()").split("-")]
        yield from ((a, b, power) for a, b in pairwise(names))


def _split_power(text: str) -> tuple[str, int]:
    base, power = _POWER.fullmatch(text).groups()  # type: ignore[union-attr]
    return base, int(power or 1)


def _named(name: str) -> _Edges:
    if name.lower() in NAMED:
        return _from_text(NAMED[name.lower()])
    if not (match := _FAMILY.fullmatch(name)) or match[3] and match[1] not in "kK":
        raise InputError(f"unknown graph {name[:40]!r}: {suggestion(name[:40], NAMED) or _CURE}")
    family, count, others = match[1].upper(), int(match[2]), int(match[3] or 0)
    if count + others > limits.PATTERN_VERTICES:
        raise _too_large()
    if family == "C" and count < 2:
        raise InputError("a cycle has at least 2 vertices")
    vertices = range(1, count + 1)
    pairs: Iterable[tuple[int, int]] = pairwise([*vertices, 1] if family == "C" else vertices)
    if family == "K":
        pairs = product(vertices, range(count + 1, count + others + 1)) if match[3] else combinations(vertices, 2)
    return ((a, b, 1) for a, b in pairs)


def _from_object(source: Any) -> _Edges:
    if hasattr(source, "is_directed"):
        if source.is_directed():
            raise InputError("the graph is directed: pass graph.to_undirected()")
        source = source.edges()
    elif not isinstance(source, Iterable) or isinstance(source, bytes):
        raise InputError(f"a graph is text, a list of edges or a networkx graph, not {type(source).__name__}")
    for edge, count in source.items() if isinstance(source, dict) else ((edge, 1) for edge in source):
        if isinstance(edge, str) or not hasattr(edge, "__len__") or len(edge) != 2:
            raise InputError(f"an edge is a pair of vertices, not {edge!r}: give multiplicities as {{(1, 2): 3}}")
        yield str(edge[0]), str(edge[1]), read_integer(count, "a multiplicity", 0, limits.PATTERN_EDGES)
