"""p, eigenvalues and traces as asymptotic series, in one regime.

With t = z/sqrt(d), the density of z is the normal one times a series in 1/d, and P_k is d^(-k/2) times a series that
starts with a Hermite polynomial. So E K(T) P_k(T) is a series of Gaussian integrals. For a smooth kernel these come
to Taylor coefficients, for f(sqrt(d) t) to Hermite coefficients, and for a kink to one-sided moments.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import cache, cached_property, lru_cache, reduce
from itertools import islice
from operator import add

import sympy as sp
from flint import fmpq
from gmpy2 import mpq

from ..arithmetic.ratio import Ratio
from ..arithmetic.recurrences import Recurrence
from ..errors import TooLarge
from ..formulas.field import Field
from ..formulas.guarded import substitute
from ..formulas.symbols import D, Layer, N, Switch, T, erfinv, hard, nodes
from ..formulas.symmetry import part_degrees
from ..kernels.kernel import step_mean
from ..subgraphs.catalogue import shape_of
from ..subgraphs.multigraph import Multigraph
from .coefficients import Z
from .drifting import Drift
from .envelope import Envelope
from .expansion import LINE, Expander, Range, expand_in_ranges, shift_to_break
from .normal_means import Gaussian
from .regimes import UNIT, Monomial, NoLaw
from .series import Series, SeriesRing, Term, TooShallow

_QUANTILE = sp.Dummy("quantile", real=True)


class NotAProbability(NoLaw):
    """In this regime K is no kernel."""


class LimitSpectrum:
    """What both kinds of limit offer. `raw` leaves the kernel unstandardised."""

    is_homogeneous = True  # whether all points are alike
    is_chance = True  # or else an edge is K plus noise of variance 1, and kappa is K - p

    def __init__(self, space: SeriesRing, multiplicities: Iterator[Series], raw: bool = False) -> None:
        self.space, self.raw, self._multiplicities = space, raw, multiplicities
        self._counts: list[Series] = []
        self.envelope, self._traces = cache(self._envelope), cache(self._trace)

    @property
    def density(self) -> Series:
        raise NotImplementedError

    @property
    def standardiser(self) -> Series:
        return self.space.term(1)

    def over_deviation(self, density: Series, expander: Expander) -> Series:
        p, q = density.settled(), (-density + 1).settled()
        if any(x.size is None or self.space.field.sign_of(x.lead.coefficient) < 0 for x in (p, q)):
            raise NotAProbability("the edge density is not between 0 and 1")
        return expander.power(p * q, -1, 2)

    def projection(self, k: int) -> Series:
        """lambda_k over the standardiser, for k >= 1."""
        raise NotImplementedError

    def rest(self, degree: int, m: int, spread: int) -> Series:
        """The order of the sum of N_k |projection_k|^m over k > degree, for spread m - 2; of the largest one, for 1."""
        raise NotImplementedError

    def vanishes(self, k: int) -> bool:
        """By symmetry, and so exactly: the series would only bound it, by a term that may hide later degrees."""
        return False

    @property
    def is_odd(self) -> bool:
        return self.vanishes(2)

    def variance(self) -> Series:
        """tr kappa^2."""
        return self.standardiser**2

    def of_power(self, m: int, k: int) -> Series:
        """E (K - p)^m P_k, in the unit of `projection`."""
        if m > 1:
            raise NoLaw("a multiple edge has no expansion for so sparse a kernel")
        return self.projection(k) if k else self.space.order(None)

    def size_of(self, m: int, k: int) -> Monomial | None:
        """A bound on that."""
        return self.of_power(m, k).size

    def bears(self, m: int, k: int) -> bool:
        """Whether (K - p)^m may have a part of this degree."""
        return m > 1 or k > 0 and not self.vanishes(k)

    def by_covers(self, part: Multigraph, count: int) -> Series:
        """The weight of K - p on a part of a graph, to so many terms."""
        from .graph_weights import by_cycles  # most requests do without

        return by_cycles(self, part, count)

    def weight_bound(self, graph: Multigraph) -> Monomial | None:
        from .graph_weights import graph_weight

        return graph_weight(self, graph).size

    def _envelope(self, girth: int) -> Envelope:
        return Envelope(self.space, self.size_of, self.space.d(mpq(1, girth)).lead.monomial, False)

    def coupling(self, block: Multigraph) -> Series:
        """E prod N_m P_m over the edges, where m is the multiplicity."""
        raise TooLarge("only leading terms are known")

    def unseen_weight(self, block: Multigraph) -> Monomial | None:
        """A bound on what degrees that grow with d add to its weight."""
        return None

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

    def trace(self, m: int, count: int = 1) -> Series:
        """It may give more than `count` terms."""
        return self._traces(m)

    def _trace(self, m: int) -> Series:
        """Degrees are added while the bound on the rest is the larger error."""
        total = self.space.order(None)
        for degree in range(1, self.space.depth + 1):
            total += self.share(degree, m, total.error)
            rest = self.rest(degree, m, m - 2).size
            if rest is None or total.error is not None and self.space.regime.compare(rest, total.error) <= 0:
                break
        return (total + self.space.order(rest)) * self.standardiser**m + self.eigenvalue(0) ** m

    def rivals(self) -> list[Series]:
        """The first few eigenvalues, and a bound on all the others."""
        last = self.space.depth - 1
        return [*map(self.eigenvalue, range(1, last + 1)), self.rest(last, 1, 1) * self.standardiser]

    def leading_degree(self, m: int) -> int:
        """The k with the largest |N_k lambda_k^m|. The lowest, in a tie."""
        space, best, leader = self.space, None, 0
        doubts: list[Monomial | None] = []
        for k in range(1, space.depth + 1):
            share = self.share(k, m).settled()
            if not share.terms:
                doubts.append(share.error)
            elif best is None or _exceeds(share, best):
                best, leader = share, k
            doubt = space.regime.largest(*doubts, self.rest(k, m, m - 2).size)
            if best is not None and (doubt is None or space.regime.compare(doubt, best.lead.monomial) < 0):
                return leader
        raise TooShallow


class ExpandedSpectrum(LimitSpectrum):
    """A space gives its polynomials, their multiplicities, and the density of T."""

    recurrence: Recurrence
    multiplicities: Callable[[Series], Iterator[Series]]
    exact_coupling: Callable[[Multigraph, Field], Ratio]

    def __init__(self, formula: sp.Expr, space: SeriesRing, gaussian: Gaussian, drift: Drift | None, raw: bool) -> None:
        super().__init__(space, self.multiplicities(space.d()), raw)
        self.gaussian, self.expander = gaussian, Expander(space, drift)
        self._shift = shift_to_break(formula, space, drift)
        self._weights: dict[int, tuple[list[Series], Iterator[Series]]] = {}
        self._projections: dict[tuple[int, int], Series] = {}
        steps = nodes(formula, hard)
        # A constant adds exactly nothing to later degrees, but would add to their truncation errors.
        self._level, self._ranges = self._by_slope(formula) or self._by_ranges(formula, steps)
        self._fixed_density = None if (mean := step_mean(formula)) is None else self.expander.expand(mean)
        self._part_degrees = (None, None) if steps else part_degrees(((formula, formula),))

    def _by_ranges(self, formula: sp.Expr, steps: list[hard]) -> tuple[Series, list[tuple[Range, Series]]]:
        space, drift = self.space, self.expander.drift
        ranges = self._around_step(formula, *steps) if steps else expand_in_ranges(formula, space, drift, self._shift)
        level = space.series(term for term in ranges[0][1].terms if not space.field.varies(term.coefficient))
        return level, [(where, series - level) for where, series in ranges]

    def _by_slope(self, formula: sp.Expr) -> tuple[Series, list[tuple[Range, Series]]] | None:
        """K(0), and the integral of K'. In K's own series, any number of terms of K(0) may come before t."""
        if (parts := _level_and_slope(formula)) is None:
            return None
        field, space = self.space.field, self.space
        try:
            level, ((where, slope), *others) = (
                self.expander.expand(parts[0]),
                expand_in_ranges(parts[1], space, self.expander.drift, self._shift),
            )
        except NoLaw:
            return None
        if others or where != LINE or any(field.degree(x) == math.inf for _, x in slope.terms) or not slope.terms:
            return None

        def integral(x: Ratio) -> Ratio:
            return reduce(add, [y * field.z**j / j for j, y in enumerate(field.coefficients(x, Z), 1)])

        return level, [(LINE, slope.mapped(integral) * space.deviation)]

    def vanishes(self, k: int) -> bool:
        highest = self._part_degrees[k % 2]
        return highest is not None and k > highest

    @cached_property
    def density(self) -> Series:
        return self._fixed_density or self._level + self._project(0)

    def projection(self, k: int) -> Series:
        return self.space.order(None) if self.vanishes(k) else self._project(k)

    def variance(self) -> Series:
        return self.of_power(2, 0) * self.standardiser**2 + self.eigenvalue(0) ** 2

    def of_power(self, m: int, k: int) -> Series:
        if m == 1:
            return super().of_power(m, k)
        mean, total = -self._project(0), self._project(k, m)
        for j in range(1, m):
            total += self._project(k, j) * mean ** (m - j) * math.comb(m, j)
        return total if k else total + mean**m

    def size_of(self, m: int, k: int) -> Monomial | None:
        if m == 1 and self.vanishes(k):
            return None
        if k <= self.space.depth:
            return self.of_power(m, k).size
        return (self._energy_from(k if m == 1 else 0) ** m * self.space.d(mpq(-k, 2))).size

    def coupling(self, block: Multigraph) -> Series:
        top, bottom = (
            reduce(add, [self.space.d(j) * x for j, x in enumerate(part) if x], self.space.order(None))
            for part in _coupling_in_d(self.exact_coupling, shape_of(block).graph)
        )
        return top / bottom

    def rest(self, degree: int, m: int, spread: int) -> Series:
        """By Parseval: each N_k projection_k^2 is at most the mean square of what is left of K."""
        first = degree + 1 + self.vanishes(degree + 1)
        return self._energy_from(first) ** m * self.space.d(mpq(-first * spread, 2))

    def _energy_from(self, k: int) -> Series:
        """The order of the root mean square of K in this degree and all later ones."""
        return self.space.order(self.space.regime.largest(*[self._beyond(x, k).size for _, x in self._ranges]))

    @cached_property
    def standardiser(self) -> Series:
        if self.raw or not self.is_chance:
            return self.space.term(1)
        return self.over_deviation(self.density, self.expander)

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
                total += self._project_part(self._beyond(series**power, k), k, where)
            self._projections[k, power] = total
        return self._projections[k, power]

    def _project_part(self, part: Series, k: int, where: Range) -> Series:
        return self._mean(part * self._weight(k, where.side), where)

    def _log_density(self, t: Series) -> Series:
        """Of T, less a constant."""
        raise NotImplementedError

    def _mean(self, series: Series, where: Range) -> Series:
        return series.mapped(lambda coefficient: self.gaussian.mean(coefficient, where))

    def _weight(self, k: int, side: int) -> Series:
        """P_k(t) times the density of z over the normal one, on one side of zero."""
        if side not in self._weights:
            t = Expander(self.space, None, LINE._replace(side=side), self._shift).expand(T)
            half_square = self.space.series([Term(UNIT, self.space.field.z**2 / 2)])
            ratio = self.expander.apply("exp", self._log_density(t) + half_square)
            ratio /= self._mean(ratio, LINE)
            self._weights[side] = ([], (x * ratio for x in self.recurrence.polynomials(t, self.space.d())))
        known, later = self._weights[side]
        known += islice(later, max(0, k + 1 - len(known)))
        return known[k]

    def _around_step(self, formula: sp.Expr, node: hard, *others: hard) -> list[tuple[Range, Series]]:
        if others or any(x.args[0].has(T) for x in nodes(formula, Switch)):
            raise NoLaw("beside hard(p) the kernel has another break")
        sides = zip(self._step(node.args[0]), (sp.S.Zero, sp.S.One), strict=True)
        pending = [(where, substitute(formula, {node: value})) for where, value in sides]
        drift = self.expander.drift
        return [x for where, part in pending for x in expand_in_ranges(part, self.space, drift, self._shift, where)]

    def _step(self, density: sp.Expr) -> list[Range]:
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
        return [Range(-1, -z, sp.oo), where]


@lru_cache(maxsize=256)
def _level_and_slope(formula: sp.Expr) -> tuple[sp.Expr, sp.Expr] | None:
    """Of a smooth formula in which some function's argument has a part in n or d that is free of t."""
    sums = [x.args[0] for x in nodes(formula, sp.Function) if x.args[0].is_Add and x.has(T)]
    if nodes(formula, (Switch, hard, Layer)) or not any(y.has(N, D) and not y.has(T) for x in sums for y in x.args):
        return None
    level = formula.xreplace({T: sp.S.Zero})
    return None if level.has(sp.nan, sp.zoo) else (level, formula.diff(T))


@lru_cache(maxsize=2**12)
def _coupling_in_d(exact: Callable[[Multigraph, Field], Ratio], block: Multigraph) -> list[list[fmpq]]:
    """The coefficients of its numerator, and of its denominator."""
    field = Field(2)
    found = exact(block, field)
    parts = (field.coefficients(field.polynomial(x), D) for x in (found.numerator, found.denominator))
    return [[x.numerator.leading_coefficient() if x else fmpq(0) for x in part] for part in parts]


def _exceeds(a: Series, b: Series) -> bool:
    order = a.space.regime.compare(a.lead.monomial, b.lead.monomial)
    return order > 0 or order == 0 and a.space.field.sign_of(a.lead.coefficient**2 - b.lead.coefficient**2) > 0
