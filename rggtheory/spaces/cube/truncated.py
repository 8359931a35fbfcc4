"""Cut a kernel on the cube, where a rough one has degrees near d that count.

In a low dimension the cut rises to d. Otherwise K is cut to f + (-1)^j g. The parities cancel around an even subgraph,
and are otherwise orthogonal to all low degrees. So the weight is a sum over even subgraphs, with g on their edges.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, takewhile

from flint import arb

from ...arithmetic.balls import ZERO, magnitude
from ...subgraphs.catalogue import shape_of
from ...subgraphs.multigraph import Multigraph
from ..common.apexes import Degrees, Frame, Suspension
from ..common.truncated import Truncation
from .basis import KRAWTCHOUK, CubeBasis
from .forms import CubeForms
from .sectors import frames

_WHOLE = {1: 64, 2: 12}  # by the number of apexes: the dimension up to which no degree need be cut
_MOST_CYCLES = 8  # in a basis of the even subgraphs


class CubeTruncation(Truncation):
    recurrence, forms = KRAWTCHOUK, CubeForms
    basis: CubeBasis

    @cached_property
    def _is_mirrored(self) -> bool:
        if self.suspension is None or self.basis.size <= _WHOLE[len(self.suspension.apexes)]:
            return False
        values = self.source.reading(self.bits + 4 * self.basis.bits, 5).projection.values
        mirrored, low = (max(map(magnitude, values[start:6:2])) for start in (1, 2))
        is_rough = 3 * (mirrored - low) > -self.bits - 3 * self.basis.bits  # an even subgraph has 3 edges or more
        return is_rough and len(self.block.cycle_basis()) <= _MOST_CYCLES

    def degrees(self) -> Iterator[int]:
        d = self.basis.size
        if self._is_mirrored:
            return takewhile(lambda k: k * max(map(len, self.block.rows().values())) < d, super().degrees())
        return chain(takewhile(lambda k: k < d, super().degrees()), [d])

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
        return 1 if len(suspension.apexes) == 1 else 3

    def frames(self, apexes: int, reach: Degrees) -> Iterator[Frame]:
        return frames(self.basis.size, apexes, reach)
