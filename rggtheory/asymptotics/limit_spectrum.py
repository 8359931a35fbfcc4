"""p, eigenvalues and traces as asymptotic series, in one regime.

With t = z/sqrt(d), the density of z is the normal one times a series in 1/d, and P_k is d^(-k/2) times a series that
starts with a Hermite polynomial. So E K(T) P_k(T) is a series of Gaussian integrals. For a smooth kernel these come
to Taylor coefficients, for f(sqrt(d) t) to Hermite coefficients, and for a kink to one-sided moments.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from operator import mul

import sympy as sp
from flint import fmpq, fmpq_poly
from gmpy2 import mpq

from ..formulas.symbols import T, erfinv, hard
from ..formulas.symmetry import part_degrees
from ..spaces.sphere.exact.gegenbauer import multiplicities, polynomials
from .coefficients import Z
from .drifting import Drift
from .expansion import LINE, Expander, Range, expand_in_ranges, shift_to_break
from .normal_means import Gaussian
from .regimes import UNIT, Monomial, NoLaw
from .series import Series, SeriesRing, Term

_QUANTILE = sp.Dummy("quantile", real=True)


class NotAProbability(NoLaw):
    """In this regime K is no kernel."""


def _gamma_ratio(s: fmpq, count: int) -> list[fmpq]:
    """The coefficients in 1/d of (d/2)^s Gamma(d/2)/Gamma(d/2 + s): the exponential of Stirling's series."""
    bernoulli = [fmpq_poly.bernoulli_poly(i + 1) for i in range(1, count)]
    slopes = [(-2) ** i * (b(s) - b[0]) / (i + 1) for i, b in enumerate(bernoulli, 1)]
    found = [fmpq(1)]
    for i in range(1, count):
        found.append(sum(map(mul, slopes, reversed(found)), fmpq(0)) / i)
    return found


class LimitSpectrum:
    """What both kinds of limit offer. `raw` leaves the kernel unstandardised."""

    def __init__(self, space: SeriesRing, raw: bool = False) -> None:
        self.space, self.raw = space, raw
        self._multiplicities = multiplicities(space.d())
        self._counts: list[Series] = []

    @property
    def density(self) -> Series:
        raise NotImplementedError

    @property
    def standardiser(self) -> Series:
        return self.space.term(1)

    def projection(self, k: int) -> Series:
        """lambda_k over the standardiser, for k >= 1."""
        raise NotImplementedError

    def rest(self, degree: int, m: int, spread: int) -> Series:
        """The order of the sum of N_k |projection_k|^m over k > degree, for spread m - 2; of the largest one, for 1."""
        raise NotImplementedError

    def eigenvalue(self, k: int) -> Series:
        return self.projection(k) * self.standardiser if k else self.density if self.raw else self.space.order(None)

    def share(self, k: int, m: int, error: Monomial | None = None) -> Series:
        """N_k projection_k^m, without the terms that an error of this order would hide."""
        count, x = self._count(k), self.projection(k)
        if error is not None and x.terms:
            x += self.space.order(error.over(count.lead.monomial).over(x.lead.monomial.power(m - 1)))
        return x**m * count if x.terms or error is None or not self.projection(k).terms else self.space.order(error)

    def _count(self, k: int) -> Series:
        while len(self._counts) <= k:
            self._counts.append(next(self._multiplicities))
        return self._counts[k]

    def trace(self, m: int) -> Series:
        """Degrees are added while the bound on the rest is the larger error."""
        total = self.space.order(None)
        for degree in range(1, self.space.depth + 1):
            total += self.share(degree, m, total.error)
            rest = self.rest(degree, m, m - 2).size
            if rest is None or total.error is not None and self.space.regime.compare(rest, total.error) <= 0:
                break
        return (total + self.space.order(rest)) * self.standardiser**m + self.eigenvalue(0) ** m


class ExpandedSpectrum(LimitSpectrum):
    def __init__(self, formula: sp.Expr, space: SeriesRing, gaussian: Gaussian, drift: Drift | None, raw: bool) -> None:
        super().__init__(space, raw)
        self.gaussian, self.expander = gaussian, Expander(space, drift)
        self._shift = shift_to_break(formula, space, drift)
        self._weights: dict[int, tuple[list[Series], Iterator[Series]]] = {}
        self._gamma_ratios: dict[sp.Rational, Series] = {}
        self._projections: dict[tuple[int, int], Series] = {}
        ranges = (
            self._step(formula.args[0])
            if isinstance(formula, hard)
            else expand_in_ranges(formula, space, drift, self._shift)
        )
        # A constant adds exactly nothing to later degrees, but would add to their truncation errors.
        self._level = space.series(term for term in ranges[0][1].terms if not space.field.varies(term.coefficient))
        self._ranges = [(where, series - self._level) for where, series in ranges]
        self._fixed_density = self.expander.expand(formula.args[0]) if isinstance(formula, hard) else None
        self._part_degrees = (None, None) if isinstance(formula, hard) else part_degrees(((formula, formula),))

    def _vanishes(self, k: int) -> bool:
        """By symmetry, and so exactly: the series would only bound it, by a term that may hide later degrees."""
        highest = self._part_degrees[k % 2]
        return highest is not None and k > highest

    @cached_property
    def density(self) -> Series:
        return self._fixed_density or self._level + self._project(0)

    def projection(self, k: int) -> Series:
        return self.space.order(None) if self._vanishes(k) else self._project(k)

    def variance(self) -> Series:
        """tr kappa^2."""
        spread = (self._project(0, 2) - self._project(0) ** 2) * self.standardiser**2
        return spread + self.eigenvalue(0) ** 2

    def rest(self, degree: int, m: int, spread: int) -> Series:
        """By Parseval: each N_k projection_k^2 is at most the mean square of what is left of K."""
        first = degree + 1 + self._vanishes(degree + 1)
        rest = self.space.regime.largest(*[self._beyond(series, first).size for _, series in self._ranges])
        return self.space.order(rest) ** m * self.space.d(mpq(-first * spread, 2))

    @cached_property
    def standardiser(self) -> Series:
        if self.raw:
            return self.space.term(1)
        p, q = self.density.settled(), (-self.density + 1).settled()
        if any(x.size is None or self.space.field.sign_of(x.lead.coefficient) < 0 for x in (p, q)):
            raise NotAProbability("the edge density is not between 0 and 1")
        return self.expander.power(p * q, -1, 2)

    def _beyond(self, series: Series, k: int) -> Series:
        """Without the polynomials that P_k and all later degrees are orthogonal to."""
        if len(self._ranges) > 1 or self._ranges[0][0] != LINE:
            return series
        return Series(
            self.space, [x for x in series.terms if self.space.field.degree(x.coefficient) >= k], series.error
        )

    def _project(self, k: int, power: int = 1) -> Series:
        """E f(T)^power P_k(T), where f is K less its constant terms."""
        if (k, power) not in self._projections:
            total = self.space.order(None)
            for where, series in self._ranges:
                part = self._beyond(series**power, k)
                by_powers = None if self._shift.size and part.terms else self._project_powers(part, k, where)
                total += by_powers or self._mean(part * self._weight(k, where.side), where)
            self._projections[k, power] = total
        return self._projections[k, power]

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
        return space.series(terms, space.regime.largest(*errors)) * space.d(mpq(-k, 2)) * where.side**k

    def _gamma_ratio(self, s: sp.Rational) -> Series:
        if s not in self._gamma_ratios:
            count = 1 if s in (0, 1) else self.space.depth
            terms = [(self.space.d(-i) * x).terms for i, x in enumerate(_gamma_ratio(fmpq(s.p, s.q), count))]
            error = None if s in (0, 1) else self.space.d(-count).size
            self._gamma_ratios[s] = Series(self.space, [term for found in terms for term in found], error)
        return self._gamma_ratios[s]

    def _mean(self, series: Series, where: Range) -> Series:
        return series.mapped(lambda coefficient: self.gaussian.mean(coefficient, where))

    def _weight(self, k: int, side: int) -> Series:
        """P_k(t) times the density of z over the normal one, on one side of zero."""
        if side not in self._weights:
            t = Expander(self.space, None, LINE._replace(side=side), self._shift).expand(T)
            half_square = self.space.series([Term(UNIT, self.space.field.z**2 / 2)])
            logarithm = self.expander.apply("log", -(t * t) + 1) * (self.space.d() - 3) / 2 + half_square
            ratio = self.expander.apply("exp", logarithm)
            ratio /= self._mean(ratio, LINE)
            self._weights[side] = ([], (x * ratio for x in polynomials(t, self.space.d())))
        known, later = self._weights[side]
        known += islice(later, max(0, k + 1 - len(known)))
        return known[k]

    def _step(self, density: sp.Expr) -> list[tuple[Range, Series]]:
        """hard(p) is the step at sqrt(d) t = z + shift, with z the normal quantile. Newton's method finds the shift."""
        field, p = self.space.field, self.expander.expand(density)
        limit = field.plain(p.lead.coefficient)
        field.stand_ins[_QUANTILE] = sp.sqrt(2) * erfinv(1 - 2 * limit)
        z = sp.S.Zero if limit == sp.S.Half else _QUANTILE
        where, height = Range(1, z, sp.oo), field(sp.exp(-(z**2) / 2) / sp.sqrt(2 * sp.pi))
        normal_mass = self.gaussian.mean(field(1), where)
        for _ in range(self.space.depth):
            weight, self._weights = self._weight(0, 1), {}
            miss = self._mean(weight, where) - p + self.space.series([(UNIT, p.lead.coefficient - normal_mass)])
            if not miss.terms:
                break
            slope = weight.mapped(lambda x: field.substituted(x, Z, field(z))) * height
            self._shift = self.space.series((self._shift + miss / slope).terms)
        self._shift += self.space.order(miss.size)
        return [(Range(-1, -z, sp.oo), self.space.order(None)), (where, self.space.term(1))]
