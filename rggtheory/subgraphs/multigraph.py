"""Small multigraphs: the patterns over which products of inner products are averaged."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from math import factorial, prod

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

    def blocks(self) -> list[Multigraph]:
        """Its 2-connected parts and bridges."""
        import networkx as nx  # slow to load, and most requests do without

        graph = nx.Graph((i, j, {"m": m}) for i, j, m in self.edges)
        return [
            Multigraph.of((i, j, graph[i][j]["m"]) for i, j in part) for part in nx.biconnected_component_edges(graph)
        ]

    def __str__(self) -> str:
        names = self.names or [str(i + 1) for i in range(self.order)]
        return ",".join(f"{names[i]}-{names[j]}" + f"^{m}" * (m > 1) for i, j, m in self.edges)
