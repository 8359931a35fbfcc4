"""Cut a kernel on the cube, where a rough one has degrees near d that count.

In a low dimension the cut rises to d. Otherwise K is cut to f + (-1)^j g. The parities cancel around an even subgraph,
and are otherwise orthogonal to all low degrees. So the weight is a sum over even subgraphs, with g on their edges.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import chain, starmap, takewhile

from flint import arb, fmpz_mpoly_ctx

from ...arithmetic.balls import ZERO, magnitude
from ...subgraphs.catalogue import shape_of
from ...subgraphs.multigraph import Multigraph
from ..common.apexes import Degrees, Frame, Suspension, Zonal
from ..common.truncated import Truncation
from .basis import KRAWTCHOUK, CubeBasis
from .sectors import frames

_WHOLE = {1: 90, 2: 12}  # by the number of apexes: the dimension up to which no degree need be cut
_MOST_PLACINGS = 400_000  # of a graph with no such apexes, up to the order of the coordinates
_MOST_CYCLES = 8  # in a basis of the even subgraphs


class CubeTruncation(Truncation):
    recurrence = KRAWTCHOUK
    basis: CubeBasis

    @cached_property
    def _is_rough(self) -> bool:
        """Whether degrees near d count. An even subgraph has 3 edges or more."""
        values = self.source.reading(self.bits + 4 * self.basis.bits, 5).projection.values
        mirrored, low = (max(map(magnitude, values[start:6:2])) for start in (1, 2))
        return 3 * (mirrored - low) > -self.bits - 3 * self.basis.bits

    @cached_property
    def _is_whole(self) -> bool:
        """Whether it is affordable to cut no degree."""
        if self.suspension is None:
            return (
                math.comb(self.basis.size + 2 ** min(self.block.order - 1, 20) - 1, min(self.basis.size, 9))
                < _MOST_PLACINGS
            )
        return self.basis.size <= _WHOLE[len(self.suspension.apexes)]

    @cached_property
    def _is_mirrored(self) -> bool:
        is_possible = self.suspension is not None and len(self.block.cycle_basis()) <= _MOST_CYCLES
        return is_possible and not self._is_whole and self._is_rough

    def degrees(self) -> Iterator[int]:
        d = self.basis.size
        if self._is_mirrored:
            return takewhile(lambda k: k * max(map(len, self.block.rows().values())) < d, super().degrees())
        if self.suspension is None:
            return iter([d] * self._is_whole)
        is_direct = self._is_whole and self._is_rough
        return chain(takewhile(lambda k: k < d and not is_direct, super().degrees()), [d])

    def by_placings(self, edges: dict[int, Zonal]) -> arb:
        """In the lowest dimensions, over all placings: each coordinate cuts the vertices in two."""
        d, block = self.basis.size, self.block
        ring = fmpz_mpoly_ctx.get(("x", len(block.edges)), "lex")
        cuts = [tuple((side >> i ^ side >> j) & 1 for i, j, _ in block.edges) for side in range(2 ** (block.order - 1))]
        law, orders, ways = ring.from_dict(dict.fromkeys(cuts, 1)) ** d, [m for *_, m in block.edges], Counter[tuple]()
        for distances, count in law.terms():
            ways[tuple(sorted(zip(orders, distances, strict=True)))] += int(count)
        value = cache(lambda m, j: edges[m].polynomial(self.basis.point(int(j))))
        return sum((math.prod(starmap(value, x)) * count for x, count in ways.items()), ZERO) / len(cuts) ** d

    def last_place(self, degree: int) -> int:
        return 2 * degree + 1

    def places(self, degree: int) -> set[int]:
        return set(range(2 * degree + 2)) if self._is_mirrored else super().places(degree)

    def exactly(self, values: dict[int, list[arb]], degree: int) -> arb:
        if not self._is_mirrored:
            return super().exactly(values, degree)
        # An edge of multiplicity m is labelled 2m, or 2m + 1 where it takes g.
        edges = {2 * m + side: self.zonal(x[side::2][: degree + 1]) for m, x in values.items() for side in (0, 1)}
        labelled = (
            Multigraph.of((i, j, 2 * m + (mask >> k & 1)) for k, (i, j, m) in enumerate(self.block.edges))
            for mask in self.block.even_subgraphs()
        )
        shapes = Counter(map(shape_of, labelled))
        return sum((copies * self.of_polynomials(x.graph, edges, degree) for x, copies in shapes.items()), ZERO)

    def labour(self, suspension: Suspension) -> float:
        return 1 if len(suspension.apexes) == 1 else 1.4

    def frames(self, apexes: int, reach: Degrees) -> Iterator[Frame]:
        return frames(self.basis.size, apexes, reach)
