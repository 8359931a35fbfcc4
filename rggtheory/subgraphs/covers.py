"""Lay cycles on a 2-connected graph, so that each edge gets a load that it may bear."""

from __future__ import annotations

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from .. import work
from .multigraph import Multigraph

_STEP_COST = 40  # microseconds
Loads = tuple[int, ...]  # how many cycles pass each edge


class Cycle(NamedTuple):
    length: int
    mask: int
    places: tuple[int, ...]  # in the graph's edges


def cycles(graph: Multigraph) -> list[Cycle]:
    """Shortest first. Each is traced from its least vertex, in one direction."""
    place = {pair: k for k, (i, j, _) in enumerate(graph.edges) for pair in ((i, j), (j, i))}
    rows, found = graph.rows(), []
    pending: list[tuple[int, ...]] = [(i, j) for i, j, _ in graph.edges]
    for path in pending:
        work.spend(_STEP_COST / 8)
        if path[1] < path[-1] and path[0] in rows[path[-1]]:
            places = tuple(place[pair] for pair in pairwise((*path, path[0])))
            found.append(Cycle(len(path), sum(1 << k for k in places), places))
        pending += [(*path, j) for j in rows[path[-1]] if j > path[0] and j not in path]
    return found


class Covers:
    """`bears(m, load)` says whether an edge of multiplicity m may end with this load."""

    def __init__(self, graph: Multigraph, bears: Callable[[int, int], bool]) -> None:
        self.graph, self.bears, self.cycles = graph, bears, cycles(graph)
        self.girth, self.circumference = self.cycles[0].length, self.cycles[-1].length

    def of(self, length: int, count: int) -> dict[Loads, Fraction]:
        """The sets of `count` cycles with this total length, by their loads. A cycle taken r times divides by r!."""
        found = defaultdict[Loads, Fraction](Fraction)
        borne = {m: [k for k in range(count + 1) if self.bears(m, k)] for m in {m for *_, m in self.graph.edges}}
        totals = reduce(lambda sums, edge: {x + k for x in sums for k in borne[edge[2]]}, self.graph.edges, {0})
        # What each load lacks of the next that is borne. Where there is none, no length is enough.
        lacks = {
            m: [min((k - load for k in loads if k >= load), default=length + 1) for load in range(count + 1)]
            for m, loads in borne.items()
        }
        if length in totals:
            self._lacks = [lacks[m] for *_, m in self.graph.edges]
            for loads, taken in self._completions([0] * len(self._lacks), length, count, self.cycles):
                found[loads] += Fraction(1, math.prod(map(math.factorial, Counter(taken).values())))
        return found

    def least_cost(self) -> int:
        """Of a cover, where a cycle of length m costs m - 2."""
        return next(cost for cost in itertools.count() if any(self.of(cost + 2 * c, c) for c in range(cost + 1)))

    def _completions(
        self, loads: list[int], length: int, count: int, allowed: list[Cycle]
    ) -> Iterator[tuple[Loads, tuple[int, ...]]]:
        """Each once: a cycle that was passed over at an edge is not allowed further down."""
        work.spend(_STEP_COST + len(allowed) / 4)
        lacks = [table[load] for table, load in zip(self._lacks, loads, strict=True)]
        if not self._may_complete(lacks, length, count):
            return
        if not count:
            yield tuple(loads), ()
            return
        longest, shortest = length - self.girth * (count - 1), length - self.circumference * (count - 1)
        allowed = [x for x in allowed if shortest <= x.length <= longest]
        lacking, spare = sum(1 << k for k, x in enumerate(lacks) if x), length - sum(lacks)
        first = lacking & -lacking or -1  # the first edge that lacks; or any, if none does
        for cycle in [x for x in allowed if x.mask & first and (x.mask & ~lacking).bit_count() <= spare]:
            later = loads.copy()
            for k in cycle.places:
                later[k] += 1
            for found, taken in self._completions(later, length - cycle.length, count - 1, allowed):
                yield found, (*taken, cycle.mask)
            allowed = [x for x in allowed if x is not cycle]

    def _may_complete(self, lacks: list[int], length: int, count: int) -> bool:
        """A cycle serves two edges at each vertex that it visits."""
        at_vertex = [1] * self.graph.order
        for (i, j, _), lack in zip(self.graph.edges, lacks, strict=True):
            at_vertex[i] += lack
            at_vertex[j] += lack
        visits = [x // 2 for x in at_vertex]
        return sum(visits) <= length <= count * self.circumference and max(*visits, *lacks) <= count
