"""A criterion at one n, as a curve in d for the search."""

from __future__ import annotations

import sympy as sp
from flint import arb

from ..arithmetic.jets import Jet, jet
from ..arithmetic.roots import ROUGH
from ..spaces.common.family import Family
from ..spaces.sphere.ranges.curves import SpectralCurve
from ..spaces.sphere.ranges.enclosed import EnclosedSpectrum
from .criteria import Criterion


class CriterionInD(SpectralCurve):
    """n^power times the criterion's quantity."""

    def __init__(self, family: Family, criterion: Criterion, n: int) -> None:
        super().__init__([family])
        self.criterion, self.n, self._reached = criterion, n, 0

    def _weight(self) -> arb:
        return arb(self.n) ** float(self.criterion.power)

    def branches(self, spectra: list[EnclosedSpectrum], low: sp.Rational, high: sp.Rational) -> list[Jet]:
        m, weight = self.criterion.trace, jet(self._weight())
        if m is None:
            return [x * weight for x in spectra[0].rivals()]
        trace = spectra[0].trace(m) * weight
        return [trace, -trace]

    def precisely(self, x: sp.Rational, bits: int) -> arb:
        spectrum, m = self.family.at(x), self.criterion.trace
        enough = -bits - 2 - float(self._weight().log()) / 0.693
        if m is None:
            return abs(spectrum.peak(bits, enough, 2).value) * self._weight()
        # Each degree of a smooth kernel gains a factor d^2 at best, and one more costs less than a second reading.
        found = spectrum.trace(m, bits, enough, max(self._reached, min(15, 3 + bits // spectrum.sphere.bits)))
        self._reached = min(spectrum.degree, 100) if spectrum.route.is_step else spectrum.degree
        return abs(found) * self._weight()

    def leading_degree(self, x: sp.Rational) -> int:
        """The lowest, in a tie."""
        spectrum, m = self.family.at(x), self.criterion.trace
        if m is None:
            return spectrum.peak(ROUGH).degree
        if spectrum.degree < 3:
            spectrum.trace(m, ROUGH)
        shares = spectrum.shares(m)
        return next(k for k, share in enumerate(shares) if share > max(shares) - 1e-9)
