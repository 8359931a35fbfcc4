"""The weight of a graph with a polynomial on each edge, if one or two vertices, the apexes, meet nearly all its cycles.

Hold the apexes still. Their edges give each other vertex a function of its one or two coordinates along them. The
rotations that are left split all functions into sectors, and both these products and the edges' operators keep to
each sector. So a cycle among the other vertices is a sum of traces of small matrices, and a tree is a product of
matrices and vectors in the first sector. Two apexes need a Gauss rule in their own inner product as well. All of it is
exact, but for rounding.

A polynomial in x and y is held as one in x alone, with y = x^stride.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache, cached_property, reduce
from itertools import chain, combinations, pairwise, takewhile
from operator import mul
from typing import NamedTuple

from flint import arb, arb_mat, arb_poly

from ...arithmetic.balls import ZERO
from ...subgraphs.multigraph import Multigraph

_MOST_VERTICES = 40  # among which apexes are sought


class Zonal(NamedTuple):
    """The sum of lambda_k N_k P_k(t), and each lambda_k."""

    polynomial: arb_poly
    eigenvalues: list[arb]


class Orthogonal(NamedTuple):
    """A polynomial of a sector, its mean square, and the degree of the harmonics that it stands for."""

    polynomial: arb_poly
    norm: arb
    degree: int


class Sector:
    """It occurs `count` times. Its polynomials are listed by their leading powers, and `moments` by every power.

    If all that it meets is even in y, it has two parts, by the parity in y. Matrices come as one for each part.
    """

    def __init__(self, count: arb, polynomials: dict[int, Orthogonal], moments: list[arb], reach: Degrees) -> None:
        self.count, self._polynomials, self._moments = count, polynomials, moments
        self._hankels: dict[tuple, arb_mat] = {}
        parts = ([j for j in polynomials if j // reach.stride % 2 * reach.is_even == side] for side in (0, 1))
        self._parts, self._operators = [part for part in parts if part], dict[int, list[arb_mat]]()

    def operator(self, edge: Zonal) -> list[arb_mat]:
        """From the moments of a function to the coefficients of its image."""
        if id(edge) not in self._operators:
            self._operators[id(edge)] = [self._operator(edge, powers) for powers in self._parts]
        return self._operators[id(edge)]

    def _operator(self, edge: Zonal, powers: list[int]) -> arb_mat:
        polynomials, scales = [self._polynomials[j] for j in powers], arb_mat(len(powers), len(powers))
        for i, x in enumerate(polynomials):
            scales[i, i] = edge.eigenvalues[x.degree] / x.norm
        rows = arb_mat(len(powers), len(powers), [x.polynomial[j] for x in polynomials for j in powers])
        return rows.transpose() * scales * rows

    def moments(self, f: arb_poly, powers: tuple[int, ...]) -> dict[int, arb]:
        """E f x^j for these j. With two apexes, one matrix serves for all their placings."""
        terms = {j: x for j, x in enumerate(f.coeffs()) if not x.is_zero()}
        key, known = (powers, tuple(terms)), self._moments
        if key not in self._hankels:
            self._hankels[key] = arb_mat(len(powers), len(terms), [known[i + j] for i in powers for j in terms])
        column = self._hankels[key] * arb_mat(len(terms), 1, list(terms.values()))
        return dict(zip(powers, column.entries(), strict=True))

    def times(self, f: arb_poly) -> list[arb_mat]:
        """From the coefficients of a polynomial to the moments of its product with f."""
        moments = self.moments(f, self._sums)
        return [arb_mat(len(x), len(x), [moments[i + j] for i in x for j in x]) for x in self._parts]

    @cached_property
    def _sums(self) -> tuple[int, ...]:
        return tuple({i + j for part in self._parts for i in part for j in part})

    def image(self, edge: Zonal, f: arb_poly) -> arb_poly:
        found, powers = arb_poly(), self._parts[0]
        column = self.operator(edge)[0] * arb_mat(len(powers), 1, list(self.moments(f, tuple(powers)).values()))
        for j, x in zip(powers, column.entries(), strict=True):
            found[j] = x
        return found


class Frame(NamedTuple):
    """One placing of the apexes: its chance, their inner product, and a point's inner product with each."""

    chance: arb
    t: arb
    coordinates: list[arb_poly]
    sectors: list[Sector]


class Degrees(NamedTuple):
    """The degrees that frames must serve: of an edge, of a moment in all, and in the apexes' inner product."""

    edge: int
    moment: int
    between: int
    has_cycle: bool  # if not, the first sector is enough
    is_even: bool  # whether the apexes may be swapped, which turns y into -y

    @property
    def stride(self) -> int:
        return self.moment + 1


def monic(betas: Iterable[arb], x: arb_poly, square: arb_poly | int = 1) -> list[tuple[arb_poly, arb]]:
    """From p_(k+1) = x p_k - beta_k square p_(k-1), each with the product of its betas. They end where a beta is 0."""
    found, previous = [(arb_poly([1]), arb(1))], arb_poly()
    beta = ZERO
    for later in takewhile(lambda y: not y.is_zero(), betas):
        current, norm = found[-1]
        found.append((x * current - previous * square * beta, norm * later))
        previous, beta = current, later
    return found


class Suspension:
    """A graph as its apexes, and the rest: trees that hang from roots, which may lie on cycles."""

    def __init__(self, graph: Multigraph, apexes: tuple[int, ...]) -> None:
        self.rows, self.apexes = graph.rows(), apexes
        rest = {i: set(row) - {*apexes} for i, row in self.rows.items() if i not in apexes}
        self.leaves: list[tuple[int, int]] = []  # each with its parent, in the order in which they are taken off
        pending = [i for i, row in rest.items() if len(row) == 1]
        for leaf in (i for i in pending if rest[i]):
            (parent,) = rest.pop(leaf)
            rest[parent].remove(leaf)
            self.leaves.append((leaf, parent))
            pending += [parent] * (len(rest[parent]) == 1)
        self.is_simple = all(len(row) <= 2 for row in rest.values())
        self.rings: list[list[int]] = []
        while rest and self.is_simple:
            self.rings.append(_ring(rest))

    @classmethod
    def of(cls, graph: Multigraph) -> Suspension | None:
        """With the fewest apexes, and then the fewest cycles."""
        for count in (1, 2) if graph.order <= _MOST_VERTICES else ():
            found = [x for apexes in combinations(range(graph.order), count) if (x := cls(graph, apexes)).is_simple]
            if found:
                return min(found, key=lambda x: (x.cost(4), x.apexes))
        return None

    def reach(self, degree: int) -> Degrees:
        factors = Counter(i for apex in self.apexes for i in self.rows[apex] if i not in self.apexes)
        factors.update([*chain(*self.leaves), *[i for ring in self.rings if len(ring) > 1 for i in ring * 2]])
        between = min(len(self.rows[apex]) for apex in self.apexes) * degree
        has_cycle = any(len(ring) > 1 for ring in self.rings)
        is_even = all(len(set(map(self.rows[i].get, self.apexes))) == 1 for i in self.rows if i not in self.apexes)
        return Degrees(degree, max(factors.values()) * degree, between, has_cycle, is_even)

    def cost(self, degree: int) -> float:
        """Roughly, in multiplications."""
        reach, count = self.reach(degree), len(self.apexes)
        size, products = math.comb(degree + count, count), sum(len(ring) for ring in self.rings if len(ring) > 1)
        each = (size**2.5 * (products + 2) + 60 * reach.stride**count * len(self.rows)) * (
            1 + degree / 4 * reach.has_cycle
        )
        scale = 0.4 * (1 + (degree / 35) ** 2) if count == 1 else 0.08 if reach.is_even else 0.4  # as measured
        return scale * each * (reach.between // 2 + 1) ** (count - 1)

    def weight(self, frames: Iterable[Frame], edges: Mapping[int, Zonal]) -> arb:
        """An edge's multiplicity picks its polynomial."""
        total, between = ZERO, self.rows[self.apexes[0]].get(self.apexes[-1])
        for frame in frames:
            functions = self._functions(frame, edges)
            parts = [self._around(ring, functions, frame, edges) for ring in self.rings]
            total += math.prod(parts, start=frame.chance * (edges[between].polynomial(frame.t) if between else 1))
        return total

    def _functions(self, frame: Frame, edges: Mapping[int, Zonal]) -> dict[int, arb_poly]:
        """What the apexes and the trees give each root. Vertices that are alike share one object."""

        @cache
        def from_apexes(orders: tuple[int | None, ...]) -> arb_poly:
            factors = [edges[m].polynomial(x) for m, x in zip(orders, frame.coordinates, strict=True) if m]
            return math.prod(factors, start=arb_poly([1]))

        others = (i for i in self.rows if i not in self.apexes)
        functions = {i: from_apexes(tuple(map(self.rows[i].get, self.apexes))) for i in others}
        images: dict[tuple[int, int], arb_poly] = {}
        for leaf, parent in self.leaves:
            if (key := (m := self.rows[leaf][parent], id(functions[leaf]))) not in images:
                images[key] = frame.sectors[0].image(edges[m], functions[leaf])
            functions[parent] = functions[parent] * images[key]
        return functions

    def _around(self, ring: list[int], functions: dict[int, arb_poly], frame: Frame, edges: Mapping[int, Zonal]) -> arb:
        if len(ring) == 1:
            return frame.sectors[0].moments(functions[ring[0]], (0,))[0]
        steps = [(edges[self.rows[i][j]], functions[j]) for i, j in pairwise([*ring, ring[0]])]
        distinct, total = {(id(edge), id(f)): (edge, f) for edge, f in steps}, ZERO
        for sector in frame.sectors:
            matrices = {key: list(map(mul, sector.operator(x), sector.times(f))) for key, (x, f) in distinct.items()}
            for factors in zip(*[matrices[id(edge), id(f)] for edge, f in steps], strict=True):
                total += sector.count * reduce(mul, factors).trace()
        return total


def _ring(rest: dict[int, set[int]]) -> list[int]:
    """Take a cycle, or a lone vertex, out of the rest."""
    ring = [next(iter(rest))]
    while later := rest.pop(ring[-1]) - {*ring}:
        ring.append(min(later))
    return ring
