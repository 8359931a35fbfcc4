"""Small multigraphs: the patterns over which products of inner products are averaged."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import reduce
from math import factorial, prod
from operator import or_

Edge = tuple[int, int, int]  # two vertices in order, and a multiplicity


@dataclass(frozen=True)
class Multigraph:
    """On the vertices 0 to order - 1, which print as their `names`, or from 1."""

    order: int
    edges: tuple[Edge, ...] = ()
    names: tuple[str, ...] = ()

    @classmethod
    def of(cls, edges: Iterable[tuple[Hashable, Hashable, int]], vertices: Iterable[Hashable] = ()) -> Multigraph:
        """Repeated edges add up."""
        index = {name: i for i, name in enumerate(vertices)}
        counts: Counter[tuple[int, int]] = Counter()
        for a, b, multiplicity in edges:
            i, j = (index.setdefault(name, len(index)) for name in (a, b))
            counts[min(i, j), max(i, j)] += multiplicity
        return cls(len(index), tuple((i, j, m) for (i, j), m in counts.items() if m), tuple(map(str, index)))

    @property
    def size(self) -> int:
        return sum(m for _, _, m in self.edges)

    @property
    def degrees(self) -> list[int]:
        """A loop counts twice."""
        degrees = [0] * self.order
        for i, j, m in self.edges:
            degrees[i] += m
            degrees[j] += m
        return degrees

    @property
    def has_loop(self) -> bool:
        return any(i == j for i, j, _ in self.edges)

    @property
    def is_cycle(self) -> bool:
        """If it is connected. A double edge is one."""
        return set(self.degrees) == {2}

    @property
    def edge_symmetry(self) -> int:
        """The product of the factorials of the multiplicities."""
        return prod(factorial(m) for _, _, m in self.edges)

    def doubled(self) -> Multigraph:
        return Multigraph(self.order, tuple((i, j, 2 * m) for i, j, m in self.edges), self.names)

    def components(self) -> list[Multigraph]:
        """Those with an edge, each numbered in the order of a search from one vertex."""
        rows, found = self.rows(), []
        while rows:
            pending, edges = [next(iter(rows))], []
            for i in pending:
                row = rows.pop(i)
                edges += [(i, j, m) for j, m in row.items() if j in rows]
                pending += [j for j in row if j in rows and j not in pending]
            found.append(Multigraph.of(edges))
        return found

    def rows(self) -> dict[int, dict[int, int]]:
        """Each vertex with an edge -> its neighbours -> the multiplicity."""
        rows: dict[int, dict[int, int]] = {}
        for i, j, m in self.edges:
            rows.setdefault(i, {})[j] = rows.setdefault(j, {})[i] = m
        return rows

    def cycle_basis(self) -> list[int]:
        """The cycle that each edge outside a spanning forest closes, as a mask of places in `edges`."""
        bits = {pair: 1 << place for place, (i, j, _) in enumerate(self.edges) for pair in ((i, j), (j, i))}
        rows, paths = self.rows(), dict[int, int]()  # from each vertex to the root of its tree
        for root in (i for i in rows if i not in paths):
            paths[root], pending = 0, [root]
            for i in pending:
                later = {j: paths[i] | bits[i, j] for j in rows[i] if j not in paths}
                paths |= later
                pending += later
        return [cycle for i, j, _ in self.edges if (cycle := paths[i] ^ paths[j] ^ bits[i, j])]

    def even_subgraphs(self) -> list[int]:
        """The masks of edges that meet each vertex an even number of times, from the empty one."""
        masks = [0]
        for cycle in self.cycle_basis():
            masks += [x ^ cycle for x in masks]
        return masks

    def blocks(self) -> list[Multigraph]:
        """Its 2-connected parts and bridges. Cycles of the basis that share an edge lie in one part."""
        masks: list[int] = []
        for cycle in self.cycle_basis():
            masks = [x for x in masks if not x & cycle] + [reduce(or_, [x for x in masks if x & cycle], cycle)]
        parts = [[edge for place, edge in enumerate(self.edges) if mask >> place & 1] for mask in masks]
        bridges = set(self.edges).difference(*parts)
        return [Multigraph.of(part) for part in parts + [[edge] for edge in self.edges if edge in bridges]]

    def parts(self, is_homogeneous: bool) -> list[Multigraph]:
        """Those whose weights multiply: the blocks where all points are alike, and else the components."""
        return self.blocks() if is_homogeneous else self.components()

    def __str__(self) -> str:
        names = self.names or [str(i + 1) for i in range(self.order)]
        return ",".join(f"{names[i]}-{names[j]}" + f"^{m}" * (m > 1) for i, j, m in self.edges)


def cycle(m: int) -> Multigraph:
    return Multigraph.of((i, (i + 1) % m, 1) for i in range(m))
