"""Solve a criterion by dominant balance.

The regimes are walked from the largest d down, until n^power times the quantity no longer tends to zero. That is
the size of the root. If one term leads there, it gives the constant. If several tie, d is pinned to C times that
size, the kernel is expanded again, and the equation in C is solved.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import sympy as sp
from flint import arb, ctx, fmpq, fmpq_poly
from gmpy2 import mpq

from ..asymptotics.drifting import as_formula, growth
from ..asymptotics.limit import Limit
from ..asymptotics.limit_spectrum import LimitSpectrum, NotAProbability
from ..asymptotics.normal_means import NormalMean
from ..asymptotics.regimes import BOUNDED, HUGE, Monomial, NoLaw, Regime, Size, descending
from ..asymptotics.series import Series, TooShallow
from ..asymptotics.sparse import GROWTH
from .criteria import Criterion

_PIN = sp.Dummy("C", positive=True)
Rivals = Callable[[LimitSpectrum], list[Series]]


class Bounded(NoLaw):
    """The root does not grow with n."""


class Law(NamedTuple):
    """d ~ constant * n^size[0] * (log n)^size[1]. The constant is None if its equation could not be solved."""

    constant: sp.Expr | None
    size: Size
    degree: int | None


class LargestRoot(sp.Function):
    """The largest positive root of the polynomial with these coefficients, highest first; or 0 if it has none."""

    def _eval_evalf(self, prec: int) -> sp.Float:
        near = [sp.Rational(x if x.is_Rational else x.evalf(prec // 3 + 15)) for x in reversed(self.args)]
        with ctx.workprec(prec + 32):
            roots: list[Any] = fmpq_poly([fmpq(x.p, x.q) for x in near]).complex_roots()  # with multiplicities
        mantissa, exponent = max([arb(0), *[x.real.mid() for x, _ in roots if x.imag == 0]]).man_exp()
        return sp.Float(int(mantissa) * sp.Integer(2) ** int(exponent), precision=prec)


def derive(limit: Limit, criterion: Criterion) -> Law:
    if not (limit.names_degrees and criterion.has_degree and (limit.is_homogeneous or criterion.trace is None)):
        return balance(limit, criterion, criterion.rivals)._replace(degree=None)
    if (m := criterion.trace) is None:
        return balance(limit, criterion, criterion.rivals)
    law = balance(limit, criterion, criterion.rivals)
    if law.degree is not None:
        return law._replace(degree=limit.decide(Regime(law.size), lambda x: x.leading_degree(m)))
    if law.constant is None:
        return law
    limit.field.stand_ins[_PIN] = law.constant
    try:
        return law._replace(degree=limit.decide(Regime(law.size), lambda x: x.leading_degree(m), _PIN))
    finally:
        del limit.field.stand_ins[_PIN]


def balance(limit: Limit, criterion: Criterion, rivals: Rivals) -> Law:
    """The largest d at which n^power times the largest of the rivals is 1.

    The law's degree counts from 1 to the rival that gives it. It is None if a lone rival needed the pin.
    """
    top = limit.top(criterion.ceiling)
    if limit.field.barred and top is not HUGE:  # a phase diagram would be cut wherever a tie passes the top
        try:
            if (law := _balance_below(HUGE, limit, criterion, rivals)).size < top:
                return law
        except NoLaw as cause:
            if isinstance(cause, Bounded):
                raise
    return _balance_below(top, limit, criterion, rivals)


def _balance_below(top: Size, limit: Limit, criterion: Criterion, rivals: Rivals) -> Law:
    def measure(spectrum: LimitSpectrum) -> list[Series]:
        """The rivals times n^power, unless it is open whether they all tend to zero."""
        found = [x.settled().shifted(Monomial(n=mpq(criterion.power))) for x in rivals(spectrum)]
        large = [x for x in found if _is_large(x)]
        if large and not (all if spectrum.space.pin else any)(x.terms for x in large):
            raise TooShallow
        return found

    above: list[Series] | None = None  # in the regime before, if the criterion was small there
    for regime in descending(top):
        try:
            found = limit.decide(regime, measure)
        except NotAProbability:
            above = None
            continue
        if not any(map(_is_large, found)):
            if above is not None and _may_peak(limit, (above, found), measure, regime.size):
                raise NoLaw(f"the criterion may peak above 1 where d is of order {growth(regime.size)}")
            above = found
        elif above is not None:
            return _crossing(limit, found, measure, regime.size)
        elif regime.size is HUGE:
            if not any(map(_passes_one, found)):
                raise NoLaw("the criterion levels off at 1 or less as d grows")
            for series in filter(_passes_one, found):
                limit.require_constant(series.lead)
            return Law(sp.S.One, HUGE, None)
    if above is None:
        raise NotAProbability(f"{criterion.name} would lie where K is no kernel")
    raise Bounded(f"{criterion.name} does not grow with n")


def _crossing(limit: Limit, below: list[Series], measure: Rivals, size: Size) -> Law:
    """The criterion tends to 0 above this size. Below it, it may level off without reaching 1."""
    law = Law(None, size, None)
    if not limit.ties(size):
        law = _by_one_term(limit, below, size) or _by_pinning(limit, measure, size)
    if not law.constant and not any(map(_passes_one, below)):
        raise NoLaw(f"the criterion levels off at 1 or less where d falls below the order of {growth(size)}")
    return law._replace(constant=law.constant or None)


def _passes_one(series: Series) -> bool:
    if not series.terms or (order := series.space.regime.compare(series.lead.monomial)) < 0:
        return False
    return order > 0 or series.space.field.sign_of(series.lead.coefficient**2 - 1) > 0


def _may_peak(limit: Limit, sides: tuple[list[Series], list[Series]], measure: Rivals, size: Size) -> bool:
    """On the boundary between two regimes in which the criterion is small."""
    if all(any(x.size is not None and not x.size.at(size) < BOUNDED for x in side) for side in sides):
        return True
    if not limit.ties(size):
        return False
    try:
        return any(_is_large(x) for found in limit.on_boundary(size, measure) for x in found)
    except NoLaw:
        return True


def _is_large(series: Series) -> bool:
    return series.size is not None and series.space.regime.compare(series.size) >= 0


def _by_one_term(limit: Limit, found: list[Series], size: Size) -> Law | None:
    constants = {}
    for k, series in enumerate(found, 1):
        if series.size is not None and not series.size.at(size) < BOUNDED:
            if not series.leads_at(size) or series.size.d == 0 or series.size.at(size) != BOUNDED:
                return None
            constants[k] = limit.field.magnitude_power(series.lead.coefficient, as_formula(-1 / series.size.d))
    return _largest(limit, constants, size)


def _by_pinning(limit: Limit, measure: Rivals, size: Size) -> Law:
    found = limit.decide(Regime(size), measure, _PIN)
    large = {k: series for k, series in enumerate(found, 1) if _is_large(series)}
    if not large or any(series.size != Monomial() for series in large.values()):
        return Law(None, size, None)  # the criterion jumps past 1
    constants = {k: _largest_solution(limit, series) for k, series in large.items()}
    if None in constants.values():
        return Law(None, size, None)
    law = _largest(limit, constants, size)
    return law if len(found) > 1 else law._replace(degree=None)


def _largest(limit: Limit, constants: dict[int, sp.Expr], size: Size) -> Law:
    best, *others = constants
    for k in others:
        best = k if limit.field.sign(constants[k] - constants[best]) > 0 else best
    return Law(constants[best].xreplace(limit.field.stand_ins).xreplace({GROWTH: as_formula(size[0])}), size, best)


def _largest_solution(limit: Limit, pinned: Series) -> sp.Expr | None:
    """Of coefficient(C)^2 = 1, if that is a polynomial equation in a root of C. It is 0 if none is positive."""
    square = limit.field.expression(pinned.lead.coefficient**2)
    if square.has(NormalMean):
        return None
    order = sp.ilcm(1, 1, *[x.exp.q for x in square.atoms(sp.Pow) if x.base == _PIN and x.exp.is_Rational])
    top, bottom = sp.fraction(sp.together(square.xreplace({_PIN: _PIN**order})))
    if not (top - bottom).is_polynomial(_PIN):
        return None
    equation = sp.Poly(top - bottom, _PIN).terms_gcd()[1]
    if equation.length() == 2:
        power = sp.factor(-equation.TC() / equation.LC())
        return power ** sp.Rational(order, equation.degree()) if limit.field.sign(power) > 0 else sp.S.Zero
    if equation.free_symbols != {_PIN} or not 0 < equation.degree() <= 60:
        return None
    root = LargestRoot(*(equation.sqf_part() if equation.domain.is_Numerical else equation).all_coeffs())
    return root**order if root.evalf(5) > 0 else sp.S.Zero
