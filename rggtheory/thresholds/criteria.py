"""The three criteria. Each threshold is the largest d at which n^power times a spectral quantity is 1."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple


class Criterion(NamedTuple):
    name: str
    equation: str
    power: Fraction
    trace: int | None  # the quantity is |tr kappa^trace|, or the largest |lambda_k| if None
    ceiling: int  # no root passes n^ceiling, as E kappa^2 <= 1 and N_k >= d


TEST = Criterion("d_test", "n^3 tr(kappa^3)^2 = 1", Fraction(3, 2), 3, 3)
ESTIMATION = Criterion("d_est", "n max_k lambda_k^2 = 1", Fraction(1, 2), None, 1)
FOUR_CYCLE = Criterion("four_cycle", "n^4 tr(kappa^4)^2 = 1", Fraction(2), 4, 2)
CRITERIA = (TEST, ESTIMATION, FOUR_CYCLE)
