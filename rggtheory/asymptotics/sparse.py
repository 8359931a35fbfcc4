"""hard(p) as p tends to 0 or 1.

With z the normal quantile of the smaller of p and 1 - p, phi(z) ~ p z and z^2 ~ 2 log(1/p). Then
lambda_k ~ sqrt(p) (z^2/d)^(k/2), and each degree's term in tr kappa^m is that of an exponential series.
"""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp
from gmpy2 import mpq

from .drifting import as_formula
from .expansion import LOG_N
from .limit_spectrum import LimitSpectrum
from .regimes import UNIT, NoLaw
from .series import Series, SeriesRing, Term

GROWTH = sp.Dummy("x", positive=True)
"""log d / log n, for a density that holds d. It is known only once the root is."""


class SparseSpectrum(LimitSpectrum):
    """Leading terms only: the next is smaller by log log n / log n, for which 1/sqrt(log n) stands."""

    def __init__(self, p: Series, rare: Term, side: int, multiplicities: Iterator[Series]) -> None:
        """`rare` leads p if the side is 1, and 1 - p if it is -1."""
        space: SeriesRing = p.space
        super().__init__(space, multiplicities)
        self.mean, self.side = p, side
        self.noise = space.term(1)  # the factor by which noise shrinks kappa
        if rare.monomial.d == 0 and rare.monomial.n == 0 or rare.monomial.d != 0 and space.regime.size[0] == 0:
            raise NoLaw("log log n enters, which is outside the scale C n^a (log n)^b")
        doubt = space.term(1) + space.order(LOG_N.power(mpq(-1, 2)))
        slope = -2 * (as_formula(rare.monomial.n) + as_formula(rare.monomial.d) * GROWTH)
        rate = space.field.standing_for(slope)
        self._root = space.term(
            space.field.magnitude_power(rare.coefficient, sp.S.Half), rare.monomial.power(mpq(1, 2))
        )
        self._root *= doubt
        self._cutoff = space.term(sp.sqrt(rate), LOG_N.power(mpq(1, 2))) * space.d(mpq(-1, 2))

    @property
    def density(self) -> Series:
        return self.mean

    @property
    def standardiser(self) -> Series:
        return self.noise

    def projection(self, k: int) -> Series:
        return self._root * self._cutoff**k * self.side ** (k + 1)

    def rest(self, degree: int, m: int, spread: int) -> Series:
        """The next term, while the terms fall."""
        ratio = (self._cutoff**m * self.space.d(mpq(m - spread, 2))).lead.monomial
        if self.space.regime.compare(ratio) >= 0:
            cause = "noise leaves no root that grows like a power of n" if self.noise.size != UNIT else ""
            raise NoLaw(cause or "the graph is so sparse that its mean degree does not grow")
        return self.space.order(self._root.lead.monomial.power(m).times(ratio.power(degree + 1)))
