"""A signed count: the sum, over all copies of a graph, of the product of their standardised edges.

The square of a standardised edge is 1 + s times the edge, with s = (1 - 2p)/sqrt(p(1 - p)). So the product of two
copies is a sum of graphs, and the variance a sum of their weights. It is derived here by listing the ways to overlap.
For triangles it finds 12 C(n, 4) ordered pairs that share an edge; MWX Theorem 7 counts half.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations, permutations
from typing import NamedTuple

from ..errors import InputError
from .catalogue import Shape, shape_of
from .multigraph import Multigraph
from .patterns import read_pattern

_MOST_SKEW = 0.1  # the 5% level is then off by about 0.3%
_FEWEST_VERTICES = 40
Pair = frozenset[int]


class Overlap(NamedTuple):
    """A term in the product of a copy with another, which has so many `new` vertices.

    Of the shared edges, `skewed` are kept with the factor s, and `dropped` give the variance of an edge.
    """

    new: int
    skewed: int
    dropped: int
    blocks: tuple[Multigraph, ...]


@dataclass(frozen=True)
class SubgraphCount:
    name: str
    plural: str  # as the keys of a simulation have it
    words: str
    graph: Multigraph

    def copies(self, n: int) -> int:
        """In the complete graph; which is the variance under G(n, p)."""
        return self._shape.copies(n)

    @cached_property
    def _shape(self) -> Shape:
        return shape_of(self.graph)

    @property
    def canonical(self) -> Multigraph:
        return self._shape.graph

    def overlaps(self, is_homogeneous: bool, is_binary: bool = True) -> dict[Overlap, int]:
        """The variance over the number of copies: each term counts C(n - v, new) times this often.

        Where all points are alike, copies that share one vertex are independent. The square of a real-valued edge has
        the mean 1 + f^2, so that an edge which is kept is doubled.
        """
        return _overlaps(self.graph, is_homogeneous, is_binary)

    def null_skewness(self, n: int, p: float) -> float:
        """In size, under G(n, p). A third copy must be just what the product of two leaves."""
        if not (1e-100 < p < 1 and self.copies(n)):
            return math.inf
        s = (1 - 2 * p) / math.sqrt(p * (1 - p))
        terms = (math.comb(n - self.graph.order, new) * s**skewed for new, skewed in self._triples)
        return abs(sum(terms)) / math.sqrt(self.copies(n))

    @cached_property
    def _triples(self) -> list[tuple[int, int]]:
        products = (
            (new, kept, single | kept) for new, shared, single in _pairs(self.graph, 2) for kept in _subsets(shared)
        )
        return [
            (new, len(kept))
            for new, kept, edges in products
            if len(edges) == self.graph.size and shape_of(_graph(edges)) == self._shape
        ]

    def why_not_normal(self, n: int, p: float) -> str:
        if n < _FEWEST_VERTICES:
            return f"too small (under {_FEWEST_VERTICES} vertices)"
        if (skewness := self.null_skewness(n, p)) <= _MOST_SKEW:
            return ""
        if self != TRIANGLES:
            return f"such that the count of {self.words} has a skewness of {skewness:.2g} in G(n, p)"
        kind, pattern = ("sparse", "triangles") if p < 0.5 else ("dense", "triples with no edge")
        return f"too {kind} (G(n, p) has about {self.copies(n) * min(p, 1 - p) ** 3:.2g} {pattern})"


@cache
def _overlaps(graph: Multigraph, is_homogeneous: bool, is_binary: bool) -> dict[Overlap, int]:
    def parts(whole: Multigraph) -> tuple[Multigraph, ...]:
        return tuple(sorted((shape_of(x).graph for x in whole.parts(is_homogeneous)), key=lambda x: x.edges))

    found = Counter[Overlap]()
    for new, shared, single in _pairs(graph, 1 + is_homogeneous):
        found[Overlap(new, 0, 0, parts(graph) * 2)] -= 1
        for kept in _subsets(shared):
            product = _graph(single | kept, frozenset() if is_binary else kept)
            found[Overlap(new, len(kept), len(shared) - len(kept), parts(product))] += 1
    return {term: ways for term, ways in found.items() if ways and all(x.size > 1 for x in term.blocks)}


def _pairs(graph: Multigraph, least: int) -> Iterator[tuple[int, frozenset[Pair], frozenset[Pair]]]:
    """Each copy that shares so many vertices or more with the first: its new ones, the edges in both, and in one."""
    v = graph.order
    copies = [frozenset(Pair((x[i], x[j])) for i, j, _ in graph.edges) for x in permutations(range(2 * v - least), v)]
    for copy in dict.fromkeys(copies):
        new = {i for pair in copy for i in pair if i >= v}
        if new == set(range(v, v + len(new))):
            yield len(new), copies[0] & copy, copies[0] ^ copy


def _subsets(edges: frozenset[Pair]) -> Iterator[frozenset[Pair]]:
    return (frozenset(x) for size in range(len(edges) + 1) for x in combinations(edges, size))


def _graph(edges: frozenset[Pair], doubled: frozenset[Pair] = frozenset()) -> Multigraph:
    return Multigraph.of((i, j, 1 + (Pair((i, j)) in doubled)) for i, j in sorted(map(sorted, edges)))


TRIANGLES = SubgraphCount("triangle", "triangles", "triangles", read_pattern("triangle"))
FOUR_CYCLES = SubgraphCount("four_cycle", "four_cycles", "4-cycles", read_pattern("square"))
WEDGES = SubgraphCount("wedge", "wedges", "wedges", read_pattern("wedge"))
DOUBLED_EDGES = SubgraphCount("doubled_edge", "doubled_edges", "squared edges", read_pattern("1-2^2"))  # real ones
STATISTICS = (TRIANGLES, FOUR_CYCLES, WEDGES)
_SPELLINGS = {"4_cycle": "four_cycle", "c4": "four_cycle", "square": "four_cycle"}


def read_statistic(name: object) -> SubgraphCount:
    word = re.sub(r"[-\s]+", "_", str(name).strip().lower()).removesuffix("s")
    if (found := next((x for x in STATISTICS if x.name == _SPELLINGS.get(word, word)), None)) is None:
        raise InputError(f"the statistic is one of {', '.join(x.name for x in STATISTICS)}; not {str(name)[:40]}")
    return found
