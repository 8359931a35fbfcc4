"""Points of [-1, 1] that are known to any precision, and the zeros of a formula as such points."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cmp_to_key

import sympy as sp
from flint import arb, ctx

from .. import limits
from ..arithmetic.algebras import REAL
from ..arithmetic.balls import as_fraction, magnitude
from ..arithmetic.intervals import INTERVALS, Interval
from ..arithmetic.precision import HEADROOM, decide_sign, raise_precision
from ..errors import InputError, TooLarge
from .evaluation import Values, as_function
from .guarded import build, substitute
from .numbers import ball, sign
from .polynomials import degree
from .symbols import T

_RESOLUTION = 400  # bits: zeros of a non-linear formula that are closer than this count as one
_BOXES = 20_000
_INVERSES = {sp.acos: sp.cos, sp.asin: sp.sin, sp.exp: sp.log, sp.log: sp.exp}


@dataclass(frozen=True, eq=False)
class Cut:
    """A point with a closed form."""

    exact: sp.Expr | None
    values: Values

    def ball(self) -> arb:
        return ball(self.exact, self.values)

    def __neg__(self) -> Cut:
        return Cut(-sp.S(self.exact), self.values)

    def __str__(self) -> str:
        return str(self.exact) if self.exact is not None else f"{float(self.ball()):.6g}"


@dataclass(frozen=True, eq=False)
class IsolatedZero(Cut):
    """The only zero of a formula that is strictly monotone between two points."""

    equation: sp.Expr
    bracket: Interval
    _balls: dict[int, arb] = field(default_factory=dict)  # by precision

    def ball(self) -> arb:
        if ctx.prec not in self._balls:
            self._balls[ctx.prec] = self._refined()
        return self._balls[ctx.prec]

    def _refined(self) -> arb:
        """Interval Newton steps, with a bisection where they make no headway."""
        target, (low, high) = ctx.prec, self.bracket
        with ctx.workprec(2 * target + 2 * _RESOLUTION):
            function = as_function(self.equation, REAL, self.values)
            slope = as_function(self.equation.diff(T), INTERVALS, self.values)
            rising = function(high) > 0
            while magnitude(high - low) > magnitude(high) - target:
                middle = ((low + high) / 2).mid()
                value, slopes = function(middle), slope(Interval(low, high))
                if slopes.excludes_zero():
                    steps = [middle - value / end if end.is_finite() else middle for end in slopes]
                    low, high = max(low, min(x.lower() for x in steps)), min(high, max(x.upper() for x in steps))
                if not (value > 0 or value < 0):
                    break
                low, high = (low, min(high, middle)) if (value > 0) == rising else (max(low, middle), high)
            return low.union(high)

    def __neg__(self) -> Cut:
        mirrored = Interval(self.bracket.high.neg(exact=True), self.bracket.low.neg(exact=True))
        return IsolatedZero(None, self.values, self.equation.xreplace({T: -T}), mirrored)


LEFT, CENTRE, RIGHT = (Cut(sp.Integer(end), {}) for end in (-1, 0, 1))


def compare(a: Cut, b: Cut) -> int:
    if a.exact is not None and b.exact is not None:
        return 0 if a.exact == b.exact else sign(a.exact - b.exact, {**a.values, **b.values}) or 0
    return decide_sign(lambda: a.ball() - b.ball(), 4096) or 0


def span(low: Cut, high: Cut) -> Interval:
    """An interval that holds both cuts."""
    return Interval(low.ball().lower(), high.ball().upper())


def in_order(cuts: list[Cut]) -> list[Cut]:
    """Ascending, each point once."""
    ordered = sorted(cuts, key=cmp_to_key(compare))
    return [cut for i, cut in enumerate(ordered) if i == 0 or compare(ordered[i - 1], cut)]


def inner_point(low: Cut, high: Cut, share: float = 0.4142) -> arb:
    """A point strictly between two cuts, at no place that a formula is likely to single out."""
    return raise_precision(
        lambda _: (low.ball() + (high.ball() - low.ball()) * share).mid(),
        lambda point: 0 if low.ball() < point < high.ball() else math.inf,
        64,
        4 * HEADROOM,
    )


def simple_number(x: arb) -> sp.Rational:
    """The nearest fraction with a small denominator: a guess, for the caller to verify."""
    guess = Fraction(float(x)).limit_denominator(10**6)
    return sp.Rational(guess.numerator, guess.denominator)


def zeros(formula: sp.Expr, low: Cut, high: Cut, values: Values) -> list[Cut]:
    """Where the formula vanishes or has a pole strictly between two cuts. Its parts must be smooth there."""
    if not formula.has(T) or isinstance(formula, sp.exp):
        return []
    if formula.is_Mul or formula.is_Pow:
        factors = formula.args if formula.is_Mul else [formula.base]
        return in_order([cut for factor in factors for cut in zeros(factor, low, high, values)])
    if as_function(formula, INTERVALS, values)(span(low, high)).excludes_zero():
        return []
    found = _closed_form_zeros(formula, values) if degree(formula) in (1, 2) else _isolate(formula, low, high, values)
    return in_order([cut for cut in found if compare(low, cut) < 0 < compare(high, cut)])


def _closed_form_zeros(formula: sp.Expr, values: Values) -> list[Cut]:
    left, c, right = (formula.xreplace({T: sp.Integer(t)}) for t in (-1, 0, 1))
    a, b = sp.expand_mul((right + left) / 2 - c), sp.expand_mul((right - left) / 2)
    if not sign(a, values):
        return [Cut(-c / b, values)] if sign(b, values) else []
    discriminant = b**2 - 4 * a * c
    spread = {1: [sp.sqrt(discriminant), -sp.sqrt(discriminant)], 0: [0]}.get(sign(discriminant, values) or 0, [])
    return [Cut((root - b) / (2 * a), values) for root in spread]


def _isolate(formula: sp.Expr, low: Cut, high: Cut, values: Values) -> list[Cut]:
    """Bisect until each box has no zero, or is monotone."""
    found: list[Cut] = []
    with ctx.workprec(4 * _RESOLUTION):
        function, slope = (as_function(f, INTERVALS, values) for f in (formula, formula.diff(T)))
        point, margin = as_function(formula, REAL, values), arb(2) ** -_RESOLUTION
        boxes = [Interval((low.ball() + margin).mid(), (high.ball() - margin).mid())]
        if all(point(inner_point(low, high, share)).contains(0) for share in (0.1234, 0.4142, 0.8765)):
            return []  # zero throughout
        for _ in range(_BOXES):
            if not boxes or len(found) > limits.PIECES:
                return found
            box = boxes.pop()
            if function(box).excludes_zero():
                continue
            if slope(box).excludes_zero():
                if point(box.low) * point(box.high) < 0:
                    found.append(_tidy(IsolatedZero(None, values, formula, box), formula, box))
            elif box.high - box.low < margin:
                found.append(_tidy(Cut(as_fraction(box.low), values), formula, box))
            else:
                middle = (box.low + (box.high - box.low) * 0.4987654321).mid()
                boxes += [Interval(box.low, middle), Interval(middle, box.high)]
    raise InputError("cannot locate the kernel's jumps and kinks: write its conditions as comparisons of t itself")


def _tidy(cut: Cut, formula: sp.Expr, box: Interval) -> Cut:
    """The same zero in closed form, if it is a simple fraction or the formula can be undone."""
    with ctx.workprec(64):
        guess = sp.S.Zero if box.low < 0 < box.high else simple_number(cut.ball())
    with suppress(TooLarge):
        if box.low <= ball(guess, {}) <= box.high and sign(substitute(formula, {T: guess}), cut.values) == 0:
            return Cut(guess, {})
        if isinstance(cut, IsolatedZero) and degree(inner := _undone(formula, sp.S.Zero)) in (1, 2):
            return next((x for x in _closed_form_zeros(inner, cut.values) if box.low < x.ball() < box.high), cut)
    return cut


def _undone(formula: sp.Expr, value: sp.Expr) -> sp.Expr:
    """An expression that vanishes wherever formula = value does, with its outer one-to-one operations taken off.

    >>> _undone(3 * sp.acos(T) - sp.pi, sp.S.Zero)
    t - 1/2
    """
    varying, fixed = sp.utilities.sift(formula.args, lambda x: x.has(T), binary=True)
    if len(varying) != 1 or degree(formula) in (1, 2):
        return formula - value
    if formula.is_Add or formula.is_Mul:
        return _undone(varying[0], value - sp.Add(*fixed) if formula.is_Add else value / sp.Mul(*fixed))
    if formula.is_Pow and formula.exp.is_Rational and (formula.exp.q > 1 or formula.exp == -1):
        return _undone(formula.base, build(sp.Pow, value, 1 / formula.exp))
    return _undone(varying[0], build(_INVERSES[formula.func], value)) if formula.func in _INVERSES else formula - value
