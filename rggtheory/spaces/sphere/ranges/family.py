"""A kernel on the sphere as d varies, or as n does."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property

import sympy as sp
from flint import arb

from ....errors import NotAKernel
from ...common.calibration import CalibratedRoute
from ...common.family import BITS, NumericFamily
from ..numeric.numerics import SphereNumerics
from ..numeric.routes import FormulaRoute


class RangedFamily(NumericFamily):
    """With what the enclosures over a range ask of it."""

    numerics = SphereNumerics

    @cached_property
    def is_flat(self) -> bool:
        """Whether K may be so flat at 0 that its spectrum is out of reach at large d."""
        with suppress(NotAKernel):
            route = self.route or self.known_density or FormulaRoute(self.kernel.typical)
            return isinstance(route, FormulaRoute) and route.is_flat
        return False

    def solution(self, x: sp.Rational) -> tuple[arb, arb]:
        """Of the solved parameter; and roughly the density's slope in it."""
        route, request = self.at(x).route, self.at(x).request(BITS)
        assert isinstance(route, CalibratedRoute)
        if x not in self._solutions:
            self._solutions[x] = route.parameter(request), route.slope(request).mid()
        return self._solutions[x]

    @cached_property
    def _solutions(self) -> dict[sp.Rational, tuple[arb, arb]]:
        return {}
