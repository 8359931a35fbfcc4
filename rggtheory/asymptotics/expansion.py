"""Expand a formula as n and d grow, with t = z/sqrt(d), over a range of z.

Taylor's formula serves where an argument stays bounded. Where it grows, a sigmoid saturates. Where a leading
coefficient changes sign, the range is cut there. Within a distance w of such a zero the expansion fails, which
costs an error of order sqrt(w) in mean square.
"""

from __future__ import annotations

from functools import lru_cache
from math import factorial
from typing import NamedTuple

import sympy as sp
from flint import fmpq
from gmpy2 import mpq

from ..arithmetic.ratio import Ratio
from ..formulas.identities import BY_IDENTITY, SLOPES
from ..formulas.layers import unfolded
from ..formulas.polynomials import degree
from ..formulas.special import SPECIAL
from ..formulas.symbols import D, Layer, N, Switch, T, hard, logistic
from .coefficients import Z
from .drifting import Drift, as_exponent, as_formula
from .layered import is_deep, taylor_coefficients
from .regimes import UNIT, Exponent, Monomial, NoLaw, Regime
from .series import Series, SeriesRing, TooShallow

LOG_N = Monomial(log=mpq(1))
_LIMITS = {"logistic": (0, 1), "probit": (0, 1), "tanh": (-1, 1), "erf": (-1, 1), "erfc": (2, 0), "exp": (0, None)}
_MOST_RANGES = 24
_MOST_SLOPES = 13


class Range(NamedTuple):
    """low < z < high, where sqrt(d) t = side*z + a small shift. It is the whole line, or lies right of zero."""

    side: int
    low: sp.Expr
    high: sp.Expr


LINE = Range(1, -sp.oo, sp.oo)


class _Cut(Exception):
    def __init__(self, parts: list[Range]) -> None:
        self.parts = parts


@lru_cache(maxsize=256)
def _lone_break(formula: sp.Expr) -> sp.Expr | None:
    conditions = {node.args[0] for node in formula.atoms(Switch) if node.args[0].has(T)}
    places = {-x.xreplace({T: sp.S.Zero}) / x.diff(T) if degree(x) == 1 else None for x in conditions}
    return places.pop() if len(places) == 1 else None


@lru_cache(maxsize=4096)
def _is_constant(node: sp.Expr) -> bool:
    return not node.has(T, D, N, Switch, hard)


def shift_to_break(formula: sp.Expr, space: SeriesRing, drift: Drift | None) -> Series:
    """If there is one break, at sqrt(d) t = z0 + shift, that shift. It holds the break still as d grows."""
    if (place := _lone_break(formula)) is None:
        return space.order(None)
    z = Expander(space, drift).expand(place) / space.deviation
    if z.size is None or space.regime.compare(z.size) > 0:
        return space.order(None)
    return Series(space, [term for term in z.terms if term.monomial != UNIT], z.error)


def expand_in_ranges(
    formula: sp.Expr, space: SeriesRing, drift: Drift | None, shift: Series, whole: Range = LINE
) -> list[tuple[Range, Series]]:
    pending = [whole]
    done: list[tuple[Range, Series]] = []
    while pending:
        if len(pending) + len(done) > _MOST_RANGES:
            raise NoLaw("the kernel has too many jumps near t = 0")
        where = pending.pop()
        try:
            done.append((where, Expander(space, drift, where, shift).expand(formula)))
        except _Cut as cut:
            pending += cut.parts
    return done


class Expander:
    """An `Algebra` of asymptotic series."""

    def __init__(
        self, space: SeriesRing, drift: Drift | None = None, where: Range = LINE, shift: Series | None = None
    ) -> None:
        self.space, self.field, self.drift, self.where = space, space.field, drift, where
        self.shift = shift or space.order(None)

    def expand(self, node: sp.Expr) -> Series:
        if isinstance(node, hard):
            raise NoLaw("hard(p) has no expansion at a fixed t")
        if _is_constant(node):
            return self.space.term(node)
        if node.is_Symbol:
            if node == T:
                return self.space.deviation * (self.shift + self.space.series([(UNIT, self.field.z * self.where.side)]))
            return self.space.d() if node == D else self.space.term(1, Monomial(n=mpq(1)))
        if isinstance(node, Switch):
            return self._switch(*node.args)
        if isinstance(node, Layer) or is_deep(node):
            return self._layered(node)
        if node.is_Pow:
            return self._power(node.base, node.exp)
        if type(node).__name__ in SPECIAL:
            return self._special(node)
        result, *others = map(self.expand, node.args)
        for other in others:
            result = result + other if node.is_Add else result * other
        return result if others else self.apply(type(node).__name__, result)

    def rational(self, p: int, q: int) -> Series:
        return self.space.term(sp.Rational(p, q))

    def pi(self) -> Series:
        return self.space.term(sp.pi)

    def power(self, x: Series, p: int, q: int) -> Series:
        return x**p if q == 1 and p >= 0 else self._raised(x, mpq(p, q))

    def apply(self, name: str, x: Series) -> Series:
        if name == "log":
            return self._logarithm(x)
        large = [term for term in x.terms if self.space.regime.compare(term.monomial) > 0]
        powers_of_n = len(large) == 1 and large[0].monomial == LOG_N and not self.field.varies(large[0].coefficient)
        if large and not (powers_of_n and (name == "exp" or name in BY_IDENTITY)):
            return self._saturated(name, x)
        if name in BY_IDENTITY and (large or name != "logistic"):
            return BY_IDENTITY[name](self, x)
        if large:
            exponent = self._exponent(self.field.plain(large[0].coefficient))
            return self.apply(name, Series(self.space, x.terms[1:], x.error)).shifted(Monomial(n=exponent))
        if x.error is not None and self.space.regime.compare(x.error) >= 0:
            raise TooShallow
        start = x.terms[0].coefficient if x.terms and x.terms[0].monomial == UNIT else self.field(0)
        small = Series(self.space, x.terms[bool(start) :], x.error)
        key = (name, str(start), self.space.depth if small.size else 1, self.where)
        if key not in self.field.expansions:
            self.field.expansions[key] = self._taylor(name, start, key[2])
        return small.composed(self.field.expansions[key])

    def _special(self, node: sp.Expr) -> Series:
        """By Taylor's formula in its last argument."""
        x, u = self.expand(node.args[-1]), sp.Dummy()
        if any(y.has(D, N) for y in node.args[:-1]) or x.size is not None and self.space.regime.compare(x.size) > 0:
            raise NoLaw(f"an argument of {node.func} grows without bound")
        start, slope, found = x.lead.coefficient if x.size == UNIT else self.field(0), node.func(*node.args[:-1], u), []
        for j in range(min(self.space.depth, _MOST_SLOPES)):
            value = slope.subs(u, self.field.plain(start))
            if value.has(sp.nan, sp.zoo, sp.oo, -sp.oo, sp.Subs):
                raise NoLaw(f"the kernel sits at a singular point of {node.func}")
            found.append(self.field(value) * fmpq(1, factorial(j)))
            slope = sp.expand_mul(slope.diff(u))
        return Series(self.space, x.terms[x.size == UNIT :], x.error).composed(found)

    def _layered(self, node: sp.Expr) -> Series:
        if is_deep(node):
            return self.expand(T).composed([self.field(x) for x in taylor_coefficients(node, self.space.depth)])
        return self.expand(unfolded(node))

    def _taylor(self, name: str, start: Ratio, count: int) -> list[Ratio]:
        centre = self.field.plain(start)
        if name in ("exp", "sin", "cos"):
            values = [sp.exp(centre)] if name == "exp" else [sp.sin(centre), sp.cos(centre)]
            cycle = [self.field(x) * side for side in ((1,) if name == "exp" else (1, -1)) for x in values]
            return [cycle[(j + (name == "cos")) % len(cycle)] * fmpq(1, factorial(j)) for j in range(count)]
        if name == "logistic":  # f' = f - f^2, so that all is polynomial in one atom
            # At a number the atom is the smaller side, so that nothing cancels in a tail.
            mirrored = bool(centre > 0) if centre.is_number else centre.could_extract_minus_sign()
            value = self.field(logistic(-centre if mirrored else centre, evaluate=centre == 0))
            found = [1 - value if mirrored else value]
            for j in range(count - 1):
                found.append((found[j] - sum(x * y for x, y in zip(found, reversed(found), strict=True))) / (j + 1))
            return found
        # The slope's series in a small step, for which 1/d stands in.
        scratch = SeriesRing(self.field, Regime(self.space.regime.size), count)
        slope = SLOPES[name](Expander(scratch, None, self.where), scratch.series([(UNIT, start)]) + scratch.d(-1))
        if any(monomial.d > 0 or monomial.d.denominator > 1 for monomial, _ in slope.terms):
            raise NoLaw(f"the kernel sits at a branch point of {name}")
        slopes = {int(-monomial.d): coefficient for monomial, coefficient in slope.terms}
        value = self.field(_value(name, centre))
        return [value, *[slopes.get(j, self.field(0)) / (j + 1) for j in range(count - 1)]]

    def _exponent(self, formula: sp.Expr) -> Exponent:
        if (exponent := as_exponent(formula, self.drift)) is None:
            raise NoLaw(f"the exponent {formula} is neither a fraction nor linear in one symbol: set it, say to 1/4")
        return exponent

    def _power(self, base: sp.Expr, exponent: sp.Expr) -> Series:
        x = self.expand(base)
        if exponent.is_Rational:
            return self.power(x, exponent.p, exponent.q)
        if exponent.has(T, D, N) or x.size == UNIT:
            return self.apply("exp", self._logarithm(x) * self.expand(exponent))
        return self._raised(x, self._exponent(exponent))

    def _raised(self, x: Series, exponent: Exponent) -> Series:
        if x.size is None:
            return x
        power, lead = as_formula(exponent), x.lead.coefficient
        if self._sign(x) < 0 and not power.is_Integer:
            raise NoLaw("the kernel is not a real number in the limit")
        coefficient = lead**power.p if power.is_Integer else self.field(self._magnitude(lead, power))
        result = x.raised(exponent, coefficient)
        layer = self._layer(x)
        return result + self.space.order(layer and layer.times(result.lead.monomial))

    def _magnitude(self, lead: Ratio, power: sp.Expr) -> sp.Expr:
        if not self.field.varies(lead) or self.field.expression(lead).is_positive:
            return self.field.magnitude_power(lead, power)
        return self.field.expression(lead) ** power

    def _logarithm(self, x: Series) -> Series:
        monomial, coefficient = x.lead
        if self._sign(x) < 0 or monomial.d != 0 or monomial.log != 0:
            raise NoLaw("log d and log log n are outside the scale C n^a (log n)^b")
        series = [self.field(sp.log(self.field.expression(coefficient)))]
        series += [self.field(sp.Rational((-1) ** (j + 1), j)) for j in range(1, self.space.depth)]
        growth = self.space.term(as_formula(monomial.n), LOG_N)
        return x.relative().composed(series) + growth + self.space.order(self._layer(x))

    def _saturated(self, name: str, x: Series) -> Series:
        side = self._sign(x)
        if name == "atan" and not self._zeros(x.lead.coefficient):
            return self.pi() * fmpq(side, 2) - self.apply(name, self.power(x, -1, 1))
        limit = side * sp.pi / 2 if name == "atan" else _LIMITS.get(name, (None, None))[side > 0]
        if limit is None:
            raise NoLaw(f"the argument of {name} grows without bound")
        nearness = UNIT.over(x.lead.monomial)
        layers = [nearness.power(mpq(1, 2 * order)) for _, order in self._zeros(x.lead.coefficient)]
        self.space.has_layer |= bool(layers)
        error = self.space.regime.largest(nearness.power(self.space.depth), self._layer(x), *layers)
        return self.space.term(limit) + self.space.order(error)

    def _switch(self, condition: sp.Expr, below: sp.Expr, at: sp.Expr, above: sp.Expr) -> Series:
        x = self.expand(condition)
        if x.size is None:
            return self.expand(at)
        taken, other = (above, below) if self._sign(x) > 0 else (below, above)
        result, h = self.expand(taken), x.relative()
        # Far out in z a later term of the condition takes over, but T has all but no mass there.
        far = h.size and condition.has(T) and h.size.power(self.space.depth)
        doubt = self.space.regime.largest(far or None, self._layer(x))
        if doubt is None:
            return result
        try:
            change = (self.expand(other) - result).size
        except NoLaw:  # the other case need not be defined here
            change = UNIT
        return result + self.space.order(change and doubt.times(self.space.regime.largest(change, result.size) or UNIT))

    def _sign(self, x: Series) -> int:
        """Of the first term, on a range that is cut wherever that changes."""
        lead, (side, low, high) = x.lead.coefficient, self.where
        if not self.field.varies(lead):
            if not (sign := self.field.sign_of(lead)):
                raise NoLaw("a leading coefficient vanishes in disguise: simplify the formula")
            return sign
        formula = self.field.expression(lead)
        if self.where == LINE:
            if formula.xreplace({Z: sp.Dummy(real=True)}).is_positive:
                return 1
            raise _Cut([Range(sign, sp.S.Zero, sp.oo) for sign in (1, -1)])
        for zero, _ in self._zeros(lead):
            if zero not in (low, high):
                raise _Cut([Range(side, low, zero), Range(side, zero, high)])
        return self.field.sign(formula.xreplace({Z: low + 1 if high == sp.oo else (low + high) / 2}))

    def _zeros(self, coefficient: Ratio) -> list[tuple[sp.Expr, int]]:
        """On the closed range, with their orders. A pole counts as a simple zero."""
        if self.where == LINE or not self.field.varies(coefficient):
            return []
        _, low, high = self.where
        return [
            (zero, max(power, 1))
            for factor, power in self.field.factors(coefficient)[1]
            for zero in _roots(factor)
            if self.field.sign(zero - low) >= 0 and (high == sp.oo or self.field.sign(high - zero) >= 0)
        ]

    def _layer(self, x: Series) -> Monomial | None:
        """The relative error from where the first term vanishes and a later one does not."""
        zeros = self._zeros(x.lead.coefficient)
        if not zeros:
            return None
        h = x.relative()
        poles = (
            monomial
            for monomial, ratio in h.terms
            if any(self.field.expanded(ratio.denominator).xreplace({Z: zero}).expand() == 0 for zero, _ in zeros)
        )
        width = next(poles, h.error)
        self.space.has_layer |= width is not None
        return width and width.power(mpq(1, 2 * max(order for _, order in zeros)))


def _value(name: str, x: sp.Expr) -> sp.Expr:
    """The error function's kin are all written with erf; or with erfc in a tail, where 1 - erf would cancel."""
    if name not in ("erf", "erfc", "probit"):
        return getattr(sp, name)(x)
    x = x / sp.sqrt(2) if name == "probit" else x
    erf = sp.sign(x) * (1 - sp.erfc(abs(x))) if x.is_number and abs(x) > 2 else sp.erf(x)
    return {"erf": erf, "erfc": 1 - erf, "probit": (1 + erf) / 2}[name]


def _roots(factor: sp.Expr) -> list[sp.Expr]:
    if not factor.has(Z) or factor.as_base_exp()[0] == Z:
        return [sp.S.Zero] * factor.has(Z)
    if factor.is_positive or factor.is_negative:
        return []
    if factor.is_polynomial(Z) and sp.degree(factor, Z) <= 2:
        roots = list(sp.roots(factor, Z))
        if all(root.is_real is not None for root in roots):
            return [root for root in roots if root.is_real]
    raise NoLaw("the places where the kernel switches have no closed form")
