"""The joint cumulants of the inner products, or of the distances, on a graph's edges, for Gaussian points.

Their generating function is -(d/2) log det(I - S/d), where S is the matrix of the edges' variables, or minus their
Laplacian. So those of order m are d^(1 - m) times the coefficients of tr S^m/2m. A *cluster* is one such monomial that
holds two edges or more.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import count
from operator import add, mul

from flint import fmpz_mpoly, fmpz_mpoly_ctx

from .. import work
from .covers import Cell, Cluster, CoverSearch, Loads, covers_by, loads_borne
from .multigraph import Multigraph


@lru_cache(maxsize=256)
def clusters(graph: Multigraph, is_radial: bool, m: int) -> list[Cluster]:
    work.spend(graph.order**3 * 3 + 2**m * len(graph.edges))
    trace = reduce(add, [row[i] for i, row in enumerate(_power(graph, is_radial, m))])
    work.spend(4 * len(trace))
    found = (([k for k, x in enumerate(powers) for _ in range(x)], ways) for powers, ways in trace.terms())
    return [Cluster(m, tuple(x), Fraction(int(ways), 2 * m)) for x, ways in found if x[0] != x[-1]]


@lru_cache(maxsize=64)
def _power(graph: Multigraph, is_radial: bool, m: int) -> list[list[fmpz_mpoly]]:
    if m > 1:
        rows, columns = _power(graph, is_radial, m - 1), _power(graph, is_radial, 1)
        return [[reduce(add, map(mul, row, column)) for column in columns] for row in rows]
    ring = fmpz_mpoly_ctx.get(("s", len(graph.edges)), "lex")
    matrix = [[ring.constant(0)] * graph.order for _ in range(graph.order)]
    for (i, j, _), s in zip(graph.edges, ring.gens(), strict=True):
        matrix[i][j] = matrix[j][i] = s
        for k in (i, j) if is_radial else ():
            matrix[k][k] = matrix[k][k] - s
    return matrix


class ClusterCovers:
    """Like `Covers`, for a connected graph with two edges or more."""

    circumference = 10**6

    def __init__(self, graph: Multigraph, bears: Callable[[int, int], bool], is_radial: bool) -> None:
        self.graph, self.bears, self.is_radial = graph, bears, is_radial
        self.girth = next(m for m in count(2) if clusters(graph, is_radial, m))

    def of(self, length: int, count: int) -> Cell:
        borne = loads_borne(self.graph, self.bears, length)
        return _cluster_covers(self.graph, self.is_radial, self.girth, borne, length, count)


@lru_cache(maxsize=512)
def _cluster_covers(
    graph: Multigraph, is_radial: bool, girth: int, borne: tuple[Loads, ...], length: int, count: int
) -> Cell:
    def pieces() -> list[Cluster]:
        return [x for m in range(girth, length - girth * (count - 1) + 1) for x in clusters(graph, is_radial, m)]

    return covers_by(pieces, _ClusterSearch if not is_radial else _RadialSearch, graph, borne, length, count)


class _ClusterSearch(CoverSearch):
    """A closed walk may pass a vertex or an edge any number of times."""

    def may_complete(self, lacks: list[int], length: int, count: int) -> bool:
        return sum(self.visits(lacks)) <= length <= count * self.circumference


class _RadialSearch(CoverSearch):
    def may_complete(self, lacks: list[int], length: int, count: int) -> bool:
        return sum(lacks) <= length <= count * self.circumference
