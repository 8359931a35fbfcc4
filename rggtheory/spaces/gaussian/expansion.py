"""Gaussian points as d grows.

Let mu_k be the mean of the k-th derivative of K. A graph's weight is then a sum over covers by clusters, of their
cumulants times mu_k for each edge with the load k. The density of T is its Edgeworth series, which gives each mu_k as
Gaussian integrals. A `projection` here is mu_k/d^k, which has the size of an eigenvalue on the sphere, and in that unit
each cluster is worth d.

For a kernel of the distance, T is 1 - dist^2/2, over sqrt(2). Its clusters of two edges cost nothing. So if K varies on
the scale of T, every load counts, and the leading term is found by numbers.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from itertools import count, islice
from operator import mul
from typing import Any

import sympy as sp
from flint import fmpq
from gmpy2 import mpq

from ... import limits, work
from ...arithmetic.balls import accuracy
from ...arithmetic.digits import as_float, bits_for
from ...asymptotics.coefficients import Z
from ...asymptotics.envelope import Envelope
from ...asymptotics.expansion import LINE, Expander
from ...asymptotics.graph_weights import CoverSum, Factors, graph_weight
from ...asymptotics.limit import Limit
from ...asymptotics.limit_spectrum import ExpandedSpectrum, LimitSpectrum
from ...asymptotics.normal_means import on_range
from ...asymptotics.regimes import HUGE, UNIT, Monomial, NoLaw, Size
from ...asymptotics.series import Series, Term
from ...asymptotics.sparse import SparseSpectrum
from ...formulas.guarded import substitute
from ...formulas.normal_form import normal_form
from ...formulas.symbols import T
from ...kernels.kernel import Kernel
from ...subgraphs.catalogue import shape_of
from ...subgraphs.clusters import ClusterCovers
from ...subgraphs.covers import Cell
from ...subgraphs.multigraph import Multigraph, cycle
from ..sphere.exact.gegenbauer import multiplicities
from ..sphere.expansion import MeanOnSphere
from .numbers import GaussianNumbers

_FAR, _RIGHT_DIGITS = sp.Integer(2) ** 81, 7  # the dimension and the digits of a constant that is found by numbers


class ByClusters(LimitSpectrum):
    """What the expansions on Gaussian points share."""

    is_homogeneous, is_radial = False, False
    may_level = False  # whether each further load may cost as little as nothing, in what is only bounded

    def cluster(self, m: int) -> Series:
        """What one of m edges is worth."""
        return self.space.d() * self.space.field(sp.sqrt(2) ** -m if self.is_radial else sp.S.One)

    def worth(self, girth: int) -> Monomial:
        """By which one cluster less makes a cover smaller."""
        return self.space.d().lead.monomial

    def _envelope(self, girth: int) -> Envelope:
        return Envelope(
            self.space, self.size_of, self.cluster(girth).lead.monomial.power(mpq(1, girth)), self.may_level
        )

    def by_covers(self, part: Multigraph, count: int) -> Series:
        covers = ClusterCovers(part, self.bears, self.is_radial)
        return _ClusterSum(self, covers, count, self.worth(covers.girth)).upon(self.space.order(None))

    def trace(self, m: int, count: int = 1) -> Series:
        return graph_weight(self, cycle(m), count)

    def rivals(self) -> list[Series]:
        """A harmonic polynomial's Rayleigh quotient is its projection, plus multiples of later ones."""
        step, last = 1 if self.is_radial else 2, self.space.depth - 1
        unit = self.space.field(1 / sp.sqrt(2) if self.is_radial else sp.S.One)
        found = [self.projection(k) * unit**k + self.space.order(self.size_of(1, k + step)) for k in range(1, last + 1)]
        return [x * self.standardiser for x in (*found, self.rest(last, 1, 1))]


class _ClusterSum(CoverSum):
    spectrum: ByClusters

    def with_cell(self, total: Series, cell: Cell) -> Series:
        groups = defaultdict[tuple[Factors, tuple[int, ...]], Fraction](Fraction)
        for (loads, lengths), ways in cell.items():
            groups[self.factors(loads), lengths] += ways
        for (factors, lengths), ways in groups.items():
            total += reduce(mul, map(self.spectrum.cluster, lengths), self.product(factors)) * fmpq(
                *ways.as_integer_ratio()
            )
        return total


class SparseOnLine(ByClusters, SparseSpectrum):
    pass


class GaussianExpansion(ByClusters, ExpandedSpectrum):
    multiplicities = staticmethod(multiplicities)

    def cumulants(self) -> tuple[dict[int, Series], Series]:
        """Those of sqrt(d) T, over (m - 1)!, less the normal ones; and the order of what they leave out."""
        depth, d = self.space.depth, self.space.d
        return {m: d(1 - mpq(m, 2)) for m in range(4, 4 * depth - 3, 2)}, d(-depth)

    @cached_property
    def _edgeworth(self) -> list[Series]:
        """The coefficients of the exponential of their generating function."""
        known, found = self.cumulants()[0], [self.space.term(1)]
        for j in range(1, max(known, default=0) + 1):
            found.append(sum((x * found[j - m] for m, x in known.items() if m <= j), self.space.order(None)) / j)
        return found

    def _weight(self, k: int, side: int) -> Series:
        """(-1)^k times the k-th derivative of the density of T, over d^k and the normal density."""
        if side not in self._weights:
            x = Expander(self.space, None, LINE._replace(side=side), self._shift).expand(T) / self.space.deviation
            half_square = self.space.series([Term(UNIT, self.space.field.z**2 / 2)])
            ratio = self.expander.apply("exp", half_square - x * x / 2)
            self._weights[side] = ([], (y * ratio for y in _hermite(x)))
        known, later = self._weights[side]
        known += islice(later, max(0, k + len(self._edgeworth) - len(known)))
        total = sum(map(mul, self._edgeworth, known[k:]), self.space.order(self.cumulants()[1].size))
        return total * self.space.d(mpq(-k, 2))


def _hermite(x: Series) -> Iterator[Series]:
    previous, current = x.space.order(None), x.space.term(1)
    for k in count():
        yield current
        previous, current = current, x * current - previous * k


class RadialExpansion(GaussianExpansion):
    is_radial = may_level = True

    def __init__(self, formula: sp.Expr, *others: Any) -> None:
        super().__init__(substitute(formula, {T: sp.sqrt(2) * T}), *others)

    def vanishes(self, k: int) -> bool:
        return False

    def cumulants(self) -> tuple[dict[int, Series], Series]:
        depth, d, field = self.space.depth, self.space.d, self.space.field
        found = {m: d(1 - mpq(m, 2)) * field((-sp.sqrt(2)) ** m / 2) for m in range(3, 3 * depth - 2)}
        return found, d(mpq(-depth, 2))

    @cached_property
    def _profile(self) -> sp.Expr | None:
        """The leading term of K less a constant, as a function of z, if that is no polynomial."""
        size, field, total = self._energy_from(1).size, self.space.field, sp.S.Zero
        leads = [(where, x.lead.coefficient) for where, x in self._ranges if x.terms and x.size == size]
        if not leads or self._ranges[0][0] == LINE and field.degree(leads[0][1]) < math.inf:
            return None
        for where, coefficient in leads:
            total += on_range(field.expression(coefficient).xreplace(field.stand_ins).xreplace({Z: T}), where).xreplace(
                {T: where.side * T}
            )
        return total

    def weight_bound(self, graph: Multigraph) -> Monomial | None:
        if self._profile is None:
            return super().weight_bound(graph)
        return ((self._energy_from(1) * self.standardiser) ** graph.size).size

    def by_covers(self, part: Multigraph, count: int) -> Series:
        if self._profile is None:
            return super().by_covers(part, count)
        if self._profile.free_symbols != {T}:
            raise NoLaw("its constant is an integral with no closed form: set the parameters")
        size, regime = self._energy_from(1).size, self.space.regime
        assert size is not None
        later = [x.terms[1].monomial if len(x.terms) > 1 else x.error for _, x in self._ranges if x.size == size]
        doubt = regime.largest(
            size.times(self.space.d(mpq(-1, 2)).lead.monomial),
            self._shift.size and size.times(self._shift.size),
            *later,
            *[x.size for _, x in self._ranges if x.size != size],
        )
        constant = _limiting_weight(self._profile, shape_of(part).graph)
        lead = self.space.term(
            sp.sign(constant) * self.space.field.standing_for(abs(constant)), size.power(mpq(part.size))
        )
        return lead + self.space.order(doubt and doubt.times(size.power(mpq(part.size - 1))))


@lru_cache(maxsize=16)
def _far_numbers(profile: sp.Expr) -> GaussianNumbers:
    formula = normal_form(profile.xreplace({T: sp.sqrt(_FAR / 2) * T}))
    return GaussianNumbers(Kernel("", formula, variables="dist", on_line=True), _FAR, 1, is_limit=True)


@lru_cache(maxsize=256)
def _limiting_weight(profile: sp.Expr, graph: Multigraph) -> sp.Expr:
    """Turning every length's deviation about shows that it is 0 for an odd profile on an odd number of edges."""
    numbers = _far_numbers(profile)
    if graph.size % 2 and numbers.kernel.typical.symmetric_mean is not None:
        return sp.S.Zero
    with work.request(limits.SEARCH_WORK):
        found = numbers.weight(graph, bits_for(_RIGHT_DIGITS), raw=True)
    if accuracy(found) < bits_for(_RIGHT_DIGITS) or not abs(found) > 1e-10:
        raise NoLaw("every order of the lengths counts, and the limit of the weight could not be found by numbers")
    return as_float(found, _RIGHT_DIGITS)


class GaussianLimit(Limit):
    expansion: Any = GaussianExpansion
    sparse: Any = SparseOnLine
    normal_mean, is_homogeneous = MeanOnSphere, False

    def __init__(self, kernel: Kernel, *others: Any, **options: Any) -> None:
        super().__init__(kernel, *others, **options)
        if kernel.is_radial:
            self.expansion = RadialExpansion

    @cached_property
    def _depths(self) -> list[int]:
        return [x for x in super()._depths if x <= (5 if self.kernel.is_radial else 8)]

    def top(self, ceiling: int) -> Size:
        return HUGE if self.kernel.is_radial else super().top(max(ceiling, 3))
