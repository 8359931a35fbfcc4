"""Lay cycles on a 2-connected graph, so that each edge gets a load that it may bear."""

from __future__ import annotations

import itertools
import math
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache, partial, reduce
from itertools import compress, pairwise
from operator import getitem
from typing import NamedTuple

from .. import work
from .multigraph import Multigraph

_STEP_COST = 12  # microseconds
Loads = tuple[int, ...]  # how many cycles pass each edge


Cell = dict[tuple[Loads, tuple[int, ...]], Fraction]  # by the loads, and the lengths of the pieces


class Cluster(NamedTuple):
    """A piece of a cover, such as a cycle."""

    length: int
    places: tuple[int, ...]  # in the graph's edges
    ways: Fraction = Fraction(1)


@lru_cache(maxsize=16)
def cycles(graph: Multigraph) -> list[Cluster]:
    """Shortest first. Each is traced from its least vertex, in one direction."""
    place = {pair: k for k, (i, j, _) in enumerate(graph.edges) for pair in ((i, j), (j, i))}
    rows, found = graph.rows(), []
    pending: list[tuple[int, ...]] = [(i, j) for i, j, _ in graph.edges]
    for path in pending:
        work.spend(_STEP_COST / 2)
        if path[1] < path[-1] and path[0] in rows[path[-1]]:
            places = tuple(place[pair] for pair in pairwise((*path, path[0])))
            found.append(Cluster(len(path), places))
        pending += [(*path, j) for j in rows[path[-1]] if j > path[0] and j not in path]
    return found


class Covers:
    """`bears(m, load)` says whether an edge of multiplicity m may end with this load."""

    def __init__(self, graph: Multigraph, bears: Callable[[int, int], bool]) -> None:
        self.graph, self.bears, found = graph, bears, cycles(graph)
        self.girth, self.circumference = found[0].length, found[-1].length

    def of(self, length: int, count: int) -> Cell:
        """The sets of `count` cycles with this total length. A cycle that is taken r times divides by r!."""
        return _covers(self.graph, loads_borne(self.graph, self.bears, count), length, count)

    def least_cost(self) -> int:
        """Of a cover, where a cycle of length m costs m - 2."""
        return next(cost for cost in itertools.count() if any(self.of(cost + 2 * c, c) for c in range(cost + 1)))


def loads_borne(graph: Multigraph, bears: Callable[[int, int], bool], most: int) -> tuple[Loads, ...]:
    """By each edge."""
    borne = {m: tuple(k for k in range(most + 1) if bears(m, k)) for m in {m for *_, m in graph.edges}}
    return tuple(borne[m] for *_, m in graph.edges)


@lru_cache(maxsize=256)
def _covers(graph: Multigraph, borne: tuple[Loads, ...], length: int, count: int) -> Cell:
    return covers_by(partial(cycles, graph), CoverSearch, graph, borne, length, count)


def covers_by(
    pieces: Callable[[], list[Cluster]],
    kind: type[CoverSearch],
    graph: Multigraph,
    borne: tuple[Loads, ...],
    length: int,
    count: int,
) -> Cell:
    """`pieces` lists them, shortest first."""
    found: Cell = defaultdict(Fraction)
    if length in reduce(lambda sums, loads: {x + k for x in sums for k in loads if x + k <= length}, borne, {0}):
        search = kind(graph, listed := pieces(), borne, length)
        for loads, taken in search.completions([0] * len(borne), length, count, -1):
            repeats = math.prod(map(math.factorial, Counter(taken).values()))
            ways = math.prod(x for i in taken if (x := listed[i].ways) != 1)
            found[loads, tuple(sorted(listed[i].length for i in taken))] += Fraction(ways, repeats)
    return dict(found)


class CoverSearch:
    """A set of cycles is an integer, with one bit for each."""

    def __init__(self, graph: Multigraph, pieces: list[Cluster], borne: tuple[Loads, ...], length: int) -> None:
        self.graph, self.cycles, self.through = graph, pieces, [0] * len(borne)
        self.lengths = [x.length for x in pieces]
        self.girth, self.circumference = self.lengths[0], self.lengths[-1]
        work.spend(len(pieces))
        for place, piece in enumerate(pieces):
            for k in piece.places:
                self.through[k] |= 1 << place
        # What each load lacks of the next that is borne. Where there is none, no length is enough.
        lacks = {
            x: [min((k - j for k in x if k >= j), default=length + 1) for j in range(length + 1)] for x in set(borne)
        }
        self.lacks = [lacks[x] for x in borne]

    def completions(self, loads: list[int], length: int, count: int, allowed: int) -> Iterator[tuple[Loads, Loads]]:
        """Each once, with its cycles: one that was passed over is not allowed further down."""
        work.spend(_STEP_COST)
        lacks = list(map(getitem, self.lacks, loads))
        if not self.may_complete(lacks, length, count):
            return
        if not count:
            yield tuple(loads), ()
            return
        first = bisect_left(self.lengths, length - self.circumference * (count - 1))
        allowed &= (1 << bisect_right(self.lengths, length - self.girth * (count - 1))) - 1 >> first << first
        choices = self._choices(lacks, allowed, length - sum(lacks))
        while choices:
            place, later = choices.bit_length() - 1, loads.copy()
            for k in (cycle := self.cycles[place]).places:
                later[k] += 1
            for found, taken in self.completions(later, length - cycle.length, count - 1, allowed):
                yield found, (*taken, place)
            choices, allowed = choices ^ 1 << place, allowed ^ 1 << place

    def _choices(self, lacks: list[int], allowed: int, spare: int) -> int:
        """The cycles through the lacking edge that has the fewest. None may pass more than `spare` other edges."""
        passing = [allowed] + [0] * (spare + 1)  # at least so many of those
        for through in (
            x for x, lack in zip(self.through, lacks, strict=True) if not lack and spare < self.circumference
        ):
            for j in range(spare, -1, -1):
                passing[j + 1] |= passing[j] & through
        usable = allowed & ~passing[-1]
        return min((x & usable for x in compress(self.through, lacks)), key=int.bit_count, default=usable)

    def may_complete(self, lacks: list[int], length: int, count: int) -> bool:
        visits = self.visits(lacks)
        return sum(visits) <= length <= count * self.circumference and max(*visits, *lacks) <= count

    def visits(self, lacks: list[int]) -> list[int]:
        """That each vertex needs. A visit serves two edges."""
        at_vertex = [1] * self.graph.order
        for (i, j, _), lack in zip(compress(self.graph.edges, lacks), filter(None, lacks), strict=True):
            at_vertex[i] += lack
            at_vertex[j] += lack
        return [x // 2 for x in at_vertex]
