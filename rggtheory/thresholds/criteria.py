"""A criterion is a statistic and its power of n. Its threshold is the largest d where their product is at least 1."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import NamedTuple

from ..asymptotics.limit_spectrum import LimitSpectrum
from ..asymptotics.series import Series
from ..subgraphs.multigraph import Multigraph


class Criterion(NamedTuple):
    """The statistic is the weight of a `graph`; or |tr kappa^trace|; or else the largest |lambda_k|."""

    name: str
    equation: str
    power: Fraction
    trace: int | None
    graph: Multigraph | None = None

    @property
    def is_scan(self) -> bool:
        """Its statistic is divided by d."""
        return self.trace == 2

    @property
    def has_degree(self) -> bool:
        """Whether one degree may be said to lead."""
        return self.graph is None and not self.is_scan

    @property
    def ceiling(self) -> int:
        """Degrees with N_k >= d give no root past n^ceiling, as E kappa^2 <= 1. No cover by cycles passes n^3."""
        return 1 if self.is_scan else 3 if self.graph else math.ceil(2 * self.power / ((self.trace or 3) - 2))

    def rivals(self, spectrum: LimitSpectrum) -> list[Series]:
        """In the limit, the statistic is the largest of these."""
        if self.graph is not None:
            from ..asymptotics.graph_weights import graph_weight  # most requests do without

            return [graph_weight(spectrum, self.graph)]
        if self.is_scan:
            return [spectrum.variance() * spectrum.space.d(-1)]
        return spectrum.rivals() if self.trace is None else [spectrum.trace(self.trace)]


def signed_count(name: str, graph: Multigraph) -> Criterion:
    """n^v Phi^2 = 1, for a connected graph with v vertices and the weight Phi."""
    v, is_cycle = graph.order, graph.is_cycle and graph.order > 2
    equation = f"n^{v} {f'tr(kappa^{v})' if is_cycle else 'Phi'}^2 = 1"
    return Criterion(name, equation, Fraction(v, 2), *((v, None) if is_cycle else (None, graph)))


TEST = Criterion("d_test", "n^3 tr(kappa^3)^2 = 1", Fraction(3, 2), 3)
ESTIMATION = Criterion("d_est", "n max_k lambda_k^2 = 1", Fraction(1, 2), None)
FOUR_CYCLE = Criterion("four_cycle", "n^4 tr(kappa^4)^2 = 1", Fraction(2), 4)
WEDGE = signed_count("wedge", Multigraph(3, ((0, 1, 1), (0, 2, 1))))
SCAN = Criterion("scan", "n tr(kappa^2)/d = 1", Fraction(1), 2)
DOUBLED = signed_count("doubled_edge", Multigraph(2, ((0, 1, 2),)))
CRITERIA = (TEST, ESTIMATION, FOUR_CYCLE, WEDGE, SCAN, DOUBLED)
# In the order that settles a tie.
TESTS = {"triangle": TEST, "four_cycle": FOUR_CYCLE, "wedge": WEDGE, "scan": SCAN, str(DOUBLED.graph): DOUBLED}
