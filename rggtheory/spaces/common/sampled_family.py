"""A family whose spectra can be had only one dimension at a time."""

from __future__ import annotations

from functools import cache
from typing import Any

import sympy as sp
from flint import arb

from ... import limits
from ...arithmetic.roots import ROUGH
from ...arithmetic.search import Curve
from ...formulas.symbols import D
from ...kernels.kernel import Kernel
from ..protocols import LatentSpace, Spectrum
from ..roots import spectrum_at
from ..sampled import SampledCurve
from .family import NumericFamily


class SampledFamily(NumericFamily):
    def __init__(
        self, space: LatentSpace, kernel: Kernel, variable: sp.Symbol = D, d: sp.Rational | None = None
    ) -> None:
        super().__init__(kernel, variable, d)
        self.space, self.route, self._spectrum = space, None, cache(self._spectrum_at)

    def _spectrum_at(self, x: sp.Rational) -> Spectrum:
        return spectrum_at(self.space, self, x, 0.1)

    def at(self, x: sp.Rational) -> Any:
        return self._spectrum(x).numeric

    def size(self, m: int | None, x: sp.Rational, bits: int, enough: float) -> arb:
        return abs(self.at(x).peak(bits).value if m is None else self.at(x).trace(m, bits, enough))

    def top(self, bound: int, m: int | None) -> sp.Integer:
        """Beyond the bound, by a margin for what points that are not alike may add."""
        if not self.kernel.is_chance:  # no bound holds for a mean that may be of any size
            bound = 10**limits.D_EXPONENT if self.varies else bound * 10**12
        return sp.Integer(min(bound * (10**12 if self.kernel.is_radial else 100), 10**limits.D_EXPONENT))

    def curve(self, ratio: Any) -> Curve:
        return SampledCurve(ratio)

    def _validate(self, x: sp.Rational) -> None:
        self.at(x).density(ROUGH)
