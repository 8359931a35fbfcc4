"""The sphere as d grows."""

from __future__ import annotations

from functools import cached_property, lru_cache
from operator import mul

import sympy as sp
from flint import fmpq, fmpq_poly
from gmpy2 import mpq

from ...arithmetic.balls import accuracy
from ...arithmetic.roots import middle
from ...asymptotics.expansion import Range
from ...asymptotics.limit import Limit
from ...asymptotics.limit_spectrum import ExpandedSpectrum
from ...asymptotics.normal_means import NormalMean
from ...asymptotics.regimes import NoLaw
from ...asymptotics.series import Series
from ...errors import InputError
from ...formulas.normal_form import normal_form
from ...formulas.symbols import T
from ...kernels.kernel import Kernel
from .exact.gegenbauer import GEGENBAUER, multiplicities
from .exact.inner_products import coupling
from .numeric.basis import SphereBasis
from .numeric.numerics import SphereNumerics


def _gamma_ratio(s: fmpq, count: int) -> list[fmpq]:
    """The coefficients in 1/d of (d/2)^s Gamma(d/2)/Gamma(d/2 + s): the exponential of Stirling's series."""
    bernoulli = [fmpq_poly.bernoulli_poly(i + 1) for i in range(1, count)]
    slopes = [(-2) ** i * (b(s) - b[0]) / (i + 1) for i, b in enumerate(bernoulli, 1)]
    found = [fmpq(1)]
    for i in range(1, count):
        found.append(sum(map(mul, slopes, reversed(found)), fmpq(0)) / i)
    return found


@lru_cache(maxsize=64)
def _normal_mean(integrand: sp.Expr, bits: int) -> object:
    root = sp.Integer(2) ** (bits // 2 + 24)
    try:
        kernel = Kernel("", normal_form(integrand.xreplace({T: root * T})))
        mean = SphereNumerics(SphereNumerics.route_for(kernel, {}), SphereBasis(root**2), raw=True).density(bits)
    except InputError as refusal:
        raise NoLaw("a Gaussian integral in the limit could not be evaluated") from refusal
    if accuracy(mean) < bits or not (mean.is_zero() or abs(mean) > 1e-20):
        raise NoLaw("a Gaussian integral in the limit could not be told from zero")
    return middle(mean)


class MeanOnSphere(NormalMean):
    """Its value is E g(sqrt(d) T), with 1/d below the last digit."""

    integrate = staticmethod(_normal_mean)


class SphereExpansion(ExpandedSpectrum):
    recurrence, multiplicities = GEGENBAUER, staticmethod(multiplicities)
    exact_coupling = staticmethod(coupling)

    @cached_property
    def _gamma_ratios(self) -> dict[sp.Rational, Series]:
        return {}

    def _log_density(self, t: Series) -> Series:
        return self.expander.apply("log", -(t * t) + 1) * (self.space.d() - 3) / 2

    def _project_part(self, part: Series, k: int, where: Range) -> Series:
        by_powers = None if self._shift.size and part.terms else self._project_powers(part, k, where)
        return by_powers or super()._project_part(part, k, where)

    def _project_powers(self, part: Series, k: int, where: Range) -> Series | None:
        """For powers of z on a line or half-line, where Beta integrals give the whole series without cancellation:

        E z^j P_k = d^(-k/2) (E Z^j He_k(Z)) (d/2)^s Gamma(d/2)/Gamma(d/2 + s), with s = (j + k)/2.
        """
        space, terms, errors = self.space, [], [part.error]
        if part.terms and (where.high != sp.oo or where.low not in (0, -sp.oo)):
            return None
        for monomial, coefficient in part.terms:
            if (powers := self.gaussian.powers(coefficient)) is None:
                return None
            for j, factor in powers:
                if value := factor * self.gaussian.hermite_moment(j, k, where):
                    ratio = self._gamma_ratio((j + k) / 2).shifted(monomial)
                    terms += [(x, value * y) for x, y in ratio.terms]
                    errors.append(ratio.error)
        return space.series(terms, space.regime.largest(*errors)) * (space.d(mpq(-k, 2)) * where.side**k)

    def _gamma_ratio(self, s: sp.Rational) -> Series:
        if s not in self._gamma_ratios:
            count = 1 if s in (0, 1) else self.space.depth
            terms = [(self.space.d(-i) * x).terms for i, x in enumerate(_gamma_ratio(fmpq(s.p, s.q), count))]
            error = None if s in (0, 1) else self.space.d(-count).size
            self._gamma_ratios[s] = Series(self.space, [term for found in terms for term in found], error)
        return self._gamma_ratios[s]


class SphereLimit(Limit):
    expansion, normal_mean = SphereExpansion, MeanOnSphere

    def cycle_chance(self, tau: sp.Expr, m: int) -> sp.Expr:
        """The largest determinant of a Gram matrix with these entries."""
        diagonal = (sp.sqrt(1 + 8 * tau**2) - 1) / 2  # the likeliest inner product across a 4-cycle
        square = ((1 + diagonal) ** 2 - 4 * tau**2) * (1 - diagonal) ** 2
        return {1: 1 - tau**2, 3: (1 - tau) ** 2 * (1 + 2 * tau), 4: square}[m]
