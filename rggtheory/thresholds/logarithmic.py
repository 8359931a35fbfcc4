"""Laws that are powers of log n, where every degree counts and no finite expansion serves."""

from __future__ import annotations

import sympy as sp
from gmpy2 import mpq

from ..asymptotics.coefficients import plain_symbols
from ..asymptotics.limit import Limit
from ..asymptotics.regimes import BOUNDED, Monomial, NoLaw, Regime
from ..asymptotics.series import Series
from ..formulas.symbols import D, N, T
from .criteria import Criterion
from .laws import Bounded, Law


def logarithmic_law(limit: Limit, criterion: Criterion) -> Law | None:
    """None if the kernel is of neither kind."""
    p = limit.kernel.hard_density
    is_covered = limit.is_homogeneous and limit.kernel.is_chance and limit.kernel.is_plain and criterion.graph is None
    if not is_covered or criterion.is_scan and p is not None:
        return None
    if p is None:
        return None if limit.kernel.symbols & {N, D} or not limit.names_degrees else _far_cap(limit, criterion)
    for side, rare in ((1, p), (-1, 1 - p)) if not p.has(D) else ():
        series = limit.leading(rare, Regime(BOUNDED))
        if series.size == Monomial(n=mpq(-1)):
            return _constant_degree(limit, series, side, criterion)
    return None


def _constant_degree(limit: Limit, rare: Series, side: int, criterion: Criterion) -> Law:
    """hard(c/n), or hard(1 - c/n) if the side is -1.

    With z^2 = 2 log n, the degrees sum to tr kappa^m = p^(m/2) (exp(y) - 1), where y = z^m / d^(m/2 - 1); for the
    complement the signs of an odd trace alternate. And n lambda_1^2 = c tau^2, at the cutoff with P(T > tau) = p.
    """
    m, c = criterion.trace, limit.field.expression(rare.lead.coefficient)
    if m is None or m % 2 and side < 0:
        _require_supercritical(limit, criterion, c, side, is_exact=rare.error is None and len(rare.terms) == 1)
    if m is None:
        return Law(2 / sp.log(sp.together(1 / limit.cycle_chance(1 / sp.sqrt(c), 1))), (mpq(0), mpq(1)), 1)
    turn = side**m
    y = turn * sp.log(1 + turn * c ** sp.Rational(-m, 2))
    degree = None if plain_symbols(y).free_symbols else max(1, int(sp.ceiling(y)) - 1)  # of the largest y^k/k!
    return Law(2 ** sp.Rational(m, m - 2) / y ** sp.Rational(2, m - 2), (mpq(0), mpq(m, m - 2)), degree)


def _require_supercritical(limit: Limit, criterion: Criterion, c: sp.Expr, side: int, is_exact: bool) -> None:
    name = "the mean degree" if side > 0 else "the mean number of missing edges at a vertex"
    if c.free_symbols:
        limit.field.assumed.add(c - 1)
    elif (excess := limit.field.sign(c - 1)) < 0 or not excess and criterion.trace is None and is_exact:
        raise Bounded(f"{criterion.name} does not grow with n, as {name} is at most 1")
    elif not excess:
        raise NoLaw(f"{name} tends to 1, so the criterion tends to 1 over a whole range of d, and later terms decide")


def _far_cap(limit: Limit, criterion: Criterion) -> Law | None:
    """A fixed kernel that is constant up to a cutoff tau > 0, on one side or evenly on both.

    Each quantity falls like the chance that all its edges reach tau.
    """
    profile = limit.kernel.typical
    level, sides = profile.folds[0].left, {jump.side for jump in profile.jumps}
    if level.has(T) or not sides or profile.degree is None or len(sides) == 2 and profile.part_degrees[1] > 0:
        return None
    side = max(sides)
    first = [jump for jump in profile.jumps if jump.side == side][0 if side > 0 else -1]
    if first.cut.exact is None or first.cut.exact == 0:
        return None
    tau, m = side * first.cut.exact, criterion.trace
    limit.field.sign(limit.with_signs(1 - tau))  # recorded, if it is an assumption
    edge = limit.cycle_chance(tau, 1)
    if m is not None and m > 4:
        raise NoLaw("it falls exponentially in d, at a rate that is known only for triangles and 4-cycles")
    if criterion.is_scan and level in (0, 1):  # tr kappa^2 then falls no faster than a power of d
        return Law(sp.S.One, (mpq(1), mpq(0)), None) if limit.kernel.is_indicator else None
    rate = edge**3 if m == 3 and side < 0 else limit.cycle_chance(tau, m if m in (3, 4) else 1)
    if level in (0, 1):  # p(1 - p) falls like edge^(d/2) too
        rate /= edge ** sp.Rational(m or 1, 2)
    return Law(
        2 * sp.Rational(*criterion.power.as_integer_ratio()) / sp.log(1 / rate), (mpq(0), mpq(1)), None if m else 1
    )
