"""A criterion is a statistic and its power of n. Its threshold is the largest d where their product is at least 1."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from ..asymptotics.limit_spectrum import LimitSpectrum
from ..asymptotics.series import Series


class Criterion(NamedTuple):
    name: str
    equation: str
    power: Fraction
    trace: int | None  # the statistic is |tr kappa^trace|, or the largest |lambda_k| if None

    @property
    def ceiling(self) -> int:
        """Degrees with N_k >= d give no root past n^ceiling, as E kappa^2 <= 1."""
        return int(2 * self.power / ((self.trace or 3) - 2))

    def rivals(self, spectrum: LimitSpectrum) -> list[Series]:
        """In the limit, the statistic is the largest of these."""
        return spectrum.rivals() if self.trace is None else [spectrum.trace(self.trace)]


TEST = Criterion("d_test", "n^3 tr(kappa^3)^2 = 1", Fraction(3, 2), 3)
ESTIMATION = Criterion("d_est", "n max_k lambda_k^2 = 1", Fraction(1, 2), None)
FOUR_CYCLE = Criterion("four_cycle", "n^4 tr(kappa^4)^2 = 1", Fraction(2), 4)
CRITERIA = (TEST, ESTIMATION, FOUR_CYCLE)
