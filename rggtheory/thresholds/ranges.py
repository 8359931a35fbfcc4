"""The ranges of d on which a test provably detects, or a bound provably vanishes: walked regime by regime.

docs/arguments.md has the proofs whose hypotheses these are.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, reduce
from typing import NamedTuple, TypeVar

import sympy as sp
from gmpy2 import mpq

from ..asymptotics.coefficients import positive_symbols
from ..asymptotics.limit import Limit
from ..asymptotics.limit_spectrum import LimitSpectrum
from ..asymptotics.regimes import BOUNDED, HUGE, UNIT, Monomial, NoLaw, Regime, Size, descending
from ..asymptotics.series import Series, TooShallow
from ..formulas.polynomials import degree
from ..formulas.symbols import D, N, Switch, T
from ..subgraphs.statistics import SubgraphCount
from .criteria import DOUBLED, FOUR_CYCLE, SCAN, TEST, Criterion
from .hypotheses import N_CUBED, Facts, rarity

R = TypeVar("R")
_LOG_N, _HALF = Monomial(log=mpq(1)), mpq(1, 2)
_DEEPEST_BOUND = 5  # terms, past which a mere bound on a trace is taken as it is


class Signal(NamedTuple):
    """A test's mean and its sign; the order of min(p, 1 - p); and the ratios that must all grow for it to detect."""

    mean: Series
    side: int
    rare: Monomial
    ratios: tuple[Monomial, ...]


class Detected(NamedTuple):
    """A test detects just below the `highest` size, and all the way down from the `steady` one."""

    highest: Size | None = None
    steady: Size | None = None


def _once(function: Callable[[Facts], R]) -> Callable[[Facts], R]:
    def remembered(facts: Facts) -> R:
        if function not in facts.memory:
            facts.memory[function] = function(facts)
        return facts.memory[function]

    return remembered


@_once
def by_triangles(facts: Facts) -> Detected:
    """The squared mean of the count must outgrow each term of its variance."""

    def ratios(spectrum: LimitSpectrum, third: Monomial, rare: Monomial) -> list[Monomial]:
        return [
            third.power(2).times(Monomial(n=mpq(3))),
            third.times(rare.power(mpq(3, 2))).times(Monomial(n=mpq(3))),
            third.power(2).times(rare).over(spectrum.trace(4).size or UNIT).times(Monomial(n=mpq(2))),
        ]

    return _detection(facts, TEST, ratios)


@_once
def by_four_cycles(facts: Facts) -> Detected:
    return _detection(facts, FOUR_CYCLE, lambda _, x, rare: [x.times(Monomial(n=mpq(2)))] * (rare == UNIT))


@_once
def by_scan(facts: Facts) -> Detected:
    """On a continuous space the net of placings costs a logarithm."""
    gain = Monomial(n=mpq(1)).over(UNIT if "finite" in facts.traits else _LOG_N)
    return _detection(facts, SCAN, lambda _, x, rare: [x.times(gain)] * (rare == UNIT))


def by_variance(statistic: SubgraphCount, criterion: Criterion) -> Callable[[Facts], Detected]:
    """The order of each term of the count's variance is derived."""
    v = statistic.graph.order

    def ratios(spectrum: LimitSpectrum, mean: Monomial, rare: Monomial) -> list[Monomial]:
        found, terms = list[Monomial](), statistic.overlaps(spectrum.is_homogeneous, spectrum.is_chance)
        for new, skewed, _, parts in (x for x, ways in terms.items() if ways > 0):
            if len(sizes := [x for x in map(spectrum.weight_bound, parts) if x is not None]) == len(parts):
                term = reduce(Monomial.times, sizes, rare.power(mpq(-skewed, 2)))
                found.append(mean.power(2).over(term).times(Monomial(n=mpq(v - new))))
        return found

    return _once(lambda facts: _detection(facts, criterion, ratios))


@_once
def by_doubled_edges(facts: Facts) -> Detected:
    def ratios(spectrum: LimitSpectrum, energy: Monomial, rare: Monomial) -> list[Monomial]:
        pairs, fourth = energy.power(2).times(Monomial(n=mpq(2))), spectrum.of_power(4, 0).size or UNIT
        return [pairs, pairs.over(fourth).over(Monomial(n=mpq(not spectrum.is_homogeneous)))]

    return _detection(facts, DOUBLED, ratios)


def _detection(
    facts: Facts, criterion: Criterion, ratios: Callable[[LimitSpectrum, Monomial, Monomial], list[Monomial]]
) -> Detected:
    """`ratios` is given the order of the criterion's statistic, and of min(p, 1 - p). An empty list fails."""

    def signal(spectrum: LimitSpectrum) -> Signal | None:
        mean, rare = criterion.rivals(spectrum)[0].settled(), rarity(spectrum)
        found = [] if mean.size is None else ratios(spectrum, mean.lead.monomial, rare)
        if not found or min(spectrum.space.regime.compare(x) for x in found) <= 0:
            return None
        return Signal(mean, spectrum.space.field.sign_of(mean.lead.coefficient), rare, tuple(found))

    highest, above = None, None
    for regime in descending(steady) if (steady := facts.size_of(criterion)) else ():
        try:
            found = facts.limit.decide(regime, signal)
        except NoLaw:
            found = None
        if found is None:
            steady = regime.floor
        elif above is not None and not _crosses(facts.limit, signal, (above, found), regime.size):
            steady = regime.size
        above, highest = found, highest or (found and regime.size)
    return Detected(highest, steady if above is not None else None)


def _crosses(
    limit: Limit, signal: Callable[[LimitSpectrum], Signal | None], sides: tuple[Signal, Signal], size: Size
) -> bool:
    """Whether the test detects on the boundary between two regimes too, where the terms of its mean may cancel."""
    above, below = sides
    if above.side != below.side or not all(x.at(size) > BOUNDED for x in above.ratios):
        return False
    is_firm = above.mean.leads_at(size) or above.rare == below.rare == UNIT and _is_monotone(limit.formula)
    try:
        return is_firm and not limit.ties(size) or None not in limit.on_boundary(size, signal)
    except NoLaw:
        return False


@lru_cache(maxsize=16)
def _is_monotone(formula: sp.Expr) -> bool:
    """Then degree 1 holds a share of the energy that no other can cancel."""
    reals = {x: sp.Dummy(real=True) for x in formula.free_symbols - {N, D} | {T} if not x.is_real}
    slope = positive_symbols(formula, [N, D]).xreplace(reals).diff(reals[T])
    return not formula.has(Switch) and bool(slope.is_positive or slope.is_negative)


@_once
def divergence_vanishes_from(facts: Facts) -> Size:
    """The size above which n^3 tr kappa^4 and n tr kappa^2 log(n)/d both tend to 0."""

    def orders(spectrum: LimitSpectrum) -> list[Monomial]:
        factors = (Monomial(n=mpq(3)), Monomial(mpq(-1), mpq(1), mpq(1)))
        found = [x.settled().shifted(y) for x, y in zip((spectrum.trace(4), spectrum.variance()), factors, strict=True)]
        is_loose = any(x.size and not x.terms and spectrum.space.regime.compare(x.size) >= 0 for x in found)
        if is_loose and spectrum.space.depth < _DEEPEST_BOUND:
            raise TooShallow
        return [x.size for x in found if x.size]

    def on_boundary(size: Size) -> bool:
        return all(x.at(size) < BOUNDED for found in facts.limit.on_boundary(size, orders) for x in found)

    found = _vanishing_from(lambda regime: facts.limit.decide(regime, orders), facts.limit, on_boundary)
    return min(found, N_CUBED) if "spherical" in facts.traits else found  # there tr kappa^4 <= 1/d for any kernel


def triangles_fail_below(facts: Facts, size: Size) -> bool:
    """Whether n^3 tr^2 kappa^3 tends to 0 just below this size. A bound on it is enough."""

    def is_small(spectrum: LimitSpectrum) -> bool:
        third = spectrum.trace(3).settled().shifted(Monomial(n=mpq(3, 2)))
        is_large = third.size is not None and spectrum.space.regime.compare(third.size) >= 0
        if is_large and not third.terms:
            raise TooShallow
        return not is_large

    with suppress(NoLaw):
        return facts.limit.decide(Regime(size), is_small)
    return False


@_once
def overlap_vanishes_from(facts: Facts) -> Size:
    """The size above which d outgrows each term in the condition of MWX Proposition 1, with B constant."""

    def orders(regime: Regime) -> list[Monomial]:
        r, root = facts.polynomial_scale(regime), Monomial(n=_HALF)
        terms = [root.times(r), r.power(mpq(4, 3)).times(Monomial(n=mpq(1, 3))), _LOG_N, r.power(2)]
        terms += [root.times(r.power(mpq(3, 2))), r.power(2).times(_LOG_N.power(3))] * (
            degree(facts.kernel.formula) != 1
        )
        return [x.times(Monomial(mpq(-1))) for x in terms]

    return _vanishing_from(orders, facts.limit, lambda size: False)


def _vanishing_from(orders: Callable[[Regime], list[Monomial]], limit: Limit, at_tie: Callable[[Size], bool]) -> Size:
    """The size above which all these orders tend to 0, in each regime and on each boundary."""
    above: list[Monomial] = []
    for regime in descending(HUGE):
        try:
            found = orders(regime)
            if any(regime.compare(x) >= 0 for x in found):
                return regime.size
            if regime.size is not HUGE and not (
                all(x.at(regime.size) < BOUNDED for x in above + found)
                and (not limit.ties(regime.size) or at_tie(regime.size))
            ):
                return regime.size
        except NoLaw:
            return regime.size
        above = found
    return BOUNDED
