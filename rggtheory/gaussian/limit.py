"""Unequal variances as d grows. They change only the deviation of T, and what a cluster is worth.

With the variances adding up to 1, a cluster of m edges has the sum of their m-th powers for its cumulant. Only the
leading terms of those sums are known. In them log d is a multiple of log n, which is known once the root is.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, cast

import sympy as sp
from flint import arb
from gmpy2 import mpq

from ..arithmetic.balls import widened
from ..arithmetic.digits import as_float, right_digits
from ..asymptotics.drifting import as_formula
from ..asymptotics.expansion import LINE, Range
from ..asymptotics.limit import Limit
from ..asymptotics.limit_spectrum import LimitSpectrum
from ..asymptotics.regimes import BOUNDED, HUGE, UNIT, Monomial, NoLaw, Regime, Size
from ..asymptotics.series import Series, SeriesRing, Term, TooShallow
from ..asymptotics.sparse import GROWTH, SparseSpectrum
from ..kernels.kernel import Kernel
from ..spaces.gaussian.expansion import ByClusters, GaussianExpansion, GaussianLimit
from ..spaces.protocols import Spectrum
from ..subgraphs.multigraph import Multigraph, cycle
from .growth import Growth, Order

_HIGHEST = 8  # power whose sum is derived; it bounds the later ones
_VANISHING = Monomial(log=mpq(-1, 64))  # stands for any relative error that tends to 0
_FAR = (30**20, 30**40)
_LOGARITHMIC = "the weight changes only like a power of log d, so that a root is exponential in a power of n"


class _LogsOfD(Regime):
    """Every logarithm is of d, and so loses to its powers however small d is beside n."""

    def compare(self, a: Monomial, b: Monomial = UNIT) -> int:
        return (1 if a.d > b.d else -1) if a.n == b.n and a.d != b.d else super().compare(a, b)


class PowerSums:
    """Of alpha over its sum, as series in one regime."""

    def __init__(self, growth: Growth, space: SeriesRing) -> None:
        self.growth, self.space, self._norm = growth, space, self._series(space, growth.power_sum(2), 2)
        self.deviation = self._norm / self._series(space, growth.power_sum(1))

    @staticmethod
    def _series(space: SeriesRing, order: Order, root: int = 1) -> Series:
        a, b = (x / root for x in order.size)
        if b and space.regime.size[0] == 0:
            raise NoLaw("log log n enters, which is outside the scale C n^a (log n)^b")
        constant = order.constant ** sp.Rational(1, root) * GROWTH ** as_formula(b)
        return space.term(space.field.standing_for(constant), Monomial(log=b)) * space.d(a)

    def cumulant(self, m: int) -> Series:
        """Of a cluster, in units of the deviation."""
        if m > _HIGHEST:
            return self.space.order(self.cumulant(_HIGHEST).lead.monomial.power(mpq(m, _HIGHEST)))
        found = self._series(self.space, self.growth.power_sum(m)) / self._norm**m
        return found * (self.space.term(1) + self.space.order(_VANISHING))


class _Unequal(ByClusters):
    sums: PowerSums

    def cluster(self, m: int) -> Series:
        return self.sums.cumulant(m) * self.space.d(mpq(m, 2))

    def worth(self, girth: int) -> Monomial:
        """A longer cluster gains the largest variance for each further edge, at most."""
        top = self.cluster(highest := max(girth, _HIGHEST)).lead.monomial.power(mpq(girth, highest))
        return self.cluster(girth).lead.monomial.over(top)


class UnequalSparse(_Unequal, SparseSpectrum):
    pass


class UnequalExpansion(_Unequal, GaussianExpansion):
    is_polynomial = False  # in z, term by term: then T need not be nearly normal

    def __init__(self, sums: PowerSums, *others: Any) -> None:
        self.sums, self._kurtosis = sums, sums.cumulant(4).lead.monomial
        super().__init__(*others)
        (where, series), degree = self._ranges[0], self.space.field.degree
        self.is_polynomial = where == LINE and all(degree(x) < math.inf for _, x in series.terms)
        self.may_level = self.is_polynomial

    def cumulants(self) -> tuple[dict[int, Series], Series]:
        return {}, self.space.order(None if self.is_polynomial else self._kurtosis)

    def _project_part(self, part: Series, k: int, where: Range) -> Series:
        """The k-th derivative of a polynomial of degree below k + 4 has the mean that it has under the normal law."""
        high = [x for x, y in part.terms if self.is_polynomial and self.space.field.degree(y) >= k + 4]
        doubt = self.space.order(high[0].times(self._kurtosis) if high else None) * self.space.d(mpq(-k, 2))
        return super()._project_part(part, k, where) + doubt


class LevelledSpectrum(LimitSpectrum):
    """A few variances keep a share of the spread, and so weights tend to constants. Two huge d give their digits."""

    is_homogeneous = False

    def __init__(self, space: SeriesRing, far: list[Spectrum]) -> None:
        super().__init__(space, iter(()))
        self.far = far

    def _constant(self, quantity: Callable[[Spectrum], arb]) -> Series:
        near, far = map(quantity, self.far)
        if (digits := right_digits(widened(far, 4 * (far.mid() - near.mid())), 8)) < 1:
            raise NoLaw("T does not become normal, as a few variances keep a share of its spread")
        constant = as_float(far, digits)
        return self.space.term(sp.sign(constant) * self.space.field.standing_for(abs(constant))) + self.space.order(
            _VANISHING
        )

    @cached_property
    def density(self) -> Series:
        return self._constant(lambda x: x.numeric.density(30))

    def by_covers(self, part: Multigraph, count: int) -> Series:
        return self._constant(lambda x: x.block_weight(part, 7))

    def trace(self, m: int, count: int = 1) -> Series:
        return self.by_covers(cycle(m), count)

    def weight_bound(self, graph: Multigraph) -> Monomial:
        return UNIT


class UnequalLimit(GaussianLimit):
    def __init__(self, points: Any, kernel: Kernel, *others: Any, **options: Any) -> None:
        if points.formula is None:
            raise NoLaw("the variances are given, so d does not grow")
        super().__init__(kernel, *others, **options)
        self.points, self.growth = points, points.growth

    @property
    def digits(self) -> int | None:  # type: ignore[override]
        return self.growth.right - 3 if self.growth.right < 10**6 else None

    def top(self, ceiling: int) -> Size:
        return HUGE

    def regime_at(self, size: Size) -> Regime:
        return Regime(size) if self.formula.has(sp.log) else _LogsOfD(size)

    def require_constant(self, lead: Term) -> None:
        if not lead.monomial.d and self.field.expression(lead.coefficient).xreplace(self.field.stand_ins).has(GROWTH):
            raise NoLaw(_LOGARITHMIC)

    def _of(self, kernel: Kernel) -> Limit:
        return UnequalLimit(self.points, kernel, self.drift, self.raw, self.field)

    @cached_property
    def _far(self) -> list[Spectrum]:
        return [self.points.spectrum(self.kernel, sp.Integer(d), False, 3, 1, 0.2) for d in _FAR]

    def _new(self, space: SeriesRing) -> LimitSpectrum:
        sums = PowerSums(self.growth, space)
        space.deviation, self.expansion, self.sparse = sums.deviation, partial(UnequalExpansion, sums), UnequalSparse
        is_bounded = self.growth.ratios()[1].size == BOUNDED
        with suppress(*(TooShallow, NoLaw) * is_bounded):
            found = cast(_Unequal, super()._new(space))
            found.sums = sums
            if not is_bounded or getattr(found, "is_polynomial", False):
                return found
        if self.kernel.symbols:
            raise NoLaw("T does not become normal, as a few variances keep a share of its spread: set the parameters")
        return LevelledSpectrum(space, self._far)
