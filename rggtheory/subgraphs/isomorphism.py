"""List multigraphs up to isomorphism, each with the number of its automorphisms."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations
from math import factorial, prod

from .multigraph import Edge, Multigraph

Edges = tuple[Edge, ...]
Rows = dict[int, dict[int, int]]


def classes(order: int, degree: int, size: int, is_simple: bool = False) -> Iterator[tuple[Multigraph, int]]:
    """Those on `order` vertices with no more than this degree and size, and how many labelled ones each stands for."""
    level: dict[Edges, int] = {(): 1}
    for edges_so_far in range(size + 1):
        for edges, automorphisms in sorted(level.items()):
            isolated = order - len(Multigraph(order, edges).rows())
            yield Multigraph(order, edges), factorial(order) // (factorial(isolated) * automorphisms)
        if not level or edges_so_far == size:
            return
        level = dict(canonical(larger) for edges in level for larger in _augmented(edges, order, degree, is_simple))


def canonical(edges: Edges) -> tuple[Edges, int]:
    """The same edges for all isomorphic multigraphs, and the number of automorphisms.

    >>> canonical(((0, 5, 1), (5, 7, 1))) == canonical(((1, 2, 1), (1, 3, 1)))
    True
    """
    parts = Counter(_connected_form(part.edges) for part in Multigraph(0, edges).components())
    joined: list[Edge] = []
    start = 0
    for form, _ in sorted(parts.elements(), key=lambda part: (-len(part[0]), part[0])):
        joined += [(i + start, j + start, m) for i, j, m in form]
        start += max(j for _, j, _ in form) + 1
    return tuple(joined), prod(count**copies * factorial(copies) for (_, count), copies in parts.items())


def _augmented(edges: Edges, order: int, degree: int, is_simple: bool) -> Iterator[Edges]:
    """With one more edge, which must rank first by its ends' degrees: every multigraph has such an edge."""
    counts = {(i, j): m for i, j, m in edges}
    used = max((j + 1 for _, j in counts), default=0)
    degrees = Multigraph(min(order, used + 2), edges).degrees
    for a, b in combinations([i for i, x in enumerate(degrees) if x < degree], 2):
        after = [x + (i in (a, b)) for i, x in enumerate(degrees)]
        is_open = (b <= used or a == used) and not (is_simple and (a, b) in counts)
        if is_open and all(after[i] + after[j] <= after[a] + after[b] for i, j in counts):
            yield tuple((i, j, m) for (i, j), m in {**counts, (a, b): counts.get((a, b), 0) + 1}.items())


@lru_cache(maxsize=2**12)
def _connected_form(edges: Edges) -> tuple[Edges, int]:
    rows = Multigraph(0, edges).rows()
    return _least_form(edges, rows, dict.fromkeys(rows, 0))


def _least_form(edges: Edges, rows: Rows, colours: dict[int, int]) -> tuple[Edges, int]:
    """Refine the colours, then try each way to break the first tie. Twins give the same, so one stands for all."""
    colours = _refined(rows, colours)
    tied = min((colour for colour, count in Counter(colours.values()).items() if count > 1), default=None)
    if tied is None:
        return tuple(sorted((*sorted((colours[i], colours[j])), m) for i, j, m in edges)), 1  # type: ignore[misc]
    cell = [i for i in rows if colours[i] == tied]
    twins = Counter(next(j for j in cell if {**rows[i], i: 0, j: 0} == {**rows[j], i: 0, j: 0}) for i in cell)
    forms: Counter[Edges] = Counter()
    for chosen, copies in twins.items():
        form, count = _least_form(edges, rows, {i: 2 * colour + (i != chosen) for i, colour in colours.items()})
        forms[form] += copies * count
    return min(forms.items())


def _refined(rows: Rows, colours: dict[int, int]) -> dict[int, int]:
    while True:
        views = {
            i: (colours[i], -sum(row.values()), *sorted((colours[j], m) for j, m in row.items()))
            for i, row in rows.items()
        }
        ranks = {view: rank for rank, view in enumerate(sorted(set(views.values())))}
        is_stable = len(ranks) in (len(rows), len(set(colours.values())))
        colours = {i: ranks[view] for i, view in views.items()}
        if is_stable:
            return colours
