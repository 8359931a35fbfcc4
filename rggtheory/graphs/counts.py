"""A graph's signed counts, and what its degrees say of it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import sympy as sp
from flint import arb

from ..arithmetic.answers import shown
from ..arithmetic.digits import bits_for
from ..arithmetic.precision import refine
from ..results import Result
from ..subgraphs.statistics import STATISTICS
from .null import degree_p_value, standardised
from .simple import Graph

_BY_KEY = {x.plural: x for x in STATISTICS}


@dataclass(frozen=True, eq=False, repr=False)
class Count(Result):
    """A signed sum, and that over its deviation under G(n, p)."""

    signed: sp.Expr
    z: sp.Expr | None


class SignedCounts:
    """Each is worked out once, when it is first needed."""

    def __init__(self, graph: Graph) -> None:
        sums = {"wedges": graph.signed_wedges, "triangles": graph.signed_triangles, "four_cycles": graph.signed_squares}
        self.graph, self.signed = graph, cache(lambda pattern: sums[pattern](graph.density))

    @cached_property
    def degree_p_value(self) -> float:
        return max(degree_p_value(self.graph, *map(self.score, ("wedges", "triangles", "four_cycles"))), 1e-300)

    def score(self, pattern: str) -> float:
        return float(self._z(pattern)) if _BY_KEY[pattern].copies(self.graph.n) else 0

    def count(self, pattern: str, digits: int) -> Count:
        z = decimal_from(lambda: self._z(pattern), digits) if _BY_KEY[pattern].copies(self.graph.n) else None
        return Count(sp.Rational(self.signed(pattern)), z)

    def _z(self, pattern: str) -> arb:
        count = _BY_KEY[pattern]
        return standardised(self.signed(pattern), count.copies(self.graph.n), count.graph.size, self.graph.density)


def decimal_from(enclose: Callable[[], arb], digits: int) -> sp.Expr | None:
    return shown(refine(enclose, bits_for(digits)), digits).value
