"""The leading terms in d of the power sums of a formula in i, and the laws in n that follow from them.

The formula is cut where its cases change, and each power of it is multiplied out into terms A(d) g(i). The engine for
asymptotic series gives g ~ C i^a (log i)^b, and so either the integral that its sum follows, or that it converges.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple

import sympy as sp
from flint import acb, arb, ctx
from gmpy2 import mpq

from ..arithmetic.algebras import COMPLEX
from ..arithmetic.balls import accuracy, widened
from ..arithmetic.combinatorics import arrangements
from ..arithmetic.digits import as_float, bits_for, right_digits
from ..arithmetic.precision import refine
from ..asymptotics.drifting import as_formula, growth
from ..asymptotics.limit import Limit
from ..asymptotics.regimes import BOUNDED, NoLaw, Regime, Size
from ..asymptotics.series import Series
from ..formulas.evaluation import as_function
from ..formulas.numbers import ball
from ..formulas.symbols import D, N, Switch, T, elementary
from ..kernels.kernel import Kernel
from .panels import Summed
from .ranges import I, ranges_of

# Large powers, so that the places where the cases change are whole numbers if they can be.
_FAR, _FARTHER = 30**60, 30**120
_MOST_SPIKES = 1000
_MOST_NODES = 50_000
_MOST_DIGITS = 30  # of a constant that has no closed form


class Order(NamedTuple):
    """constant * x^size[0] * (log x)^size[1]."""

    constant: sp.Expr
    size: Size

    def times(self, other: Order) -> Order:
        return Order(self.constant * other.constant, (self.size[0] + other.size[0], self.size[1] + other.size[1]))

    def power(self, exponent: int) -> Order:
        return Order(self.constant**exponent, (self.size[0] * exponent, self.size[1] * exponent))

    def at(self, x: sp.Expr) -> sp.Expr:
        return self.constant * growth(self.size).xreplace({N: x})


def critical_dimension(ratio: Order) -> sp.Expr:
    """The law of the d at which the ratio is n^3."""
    a, b = ratio.size
    if a > 0:
        scale = (ratio.constant * as_formula(3 / a) ** as_formula(b)) ** as_formula(-1 / a)
        return scale * growth((3 / a, -b / a))
    if b > 0:
        log = N ** as_formula(3 / b) / ratio.constant ** as_formula(1 / b)
        raise NoLaw(f"it grows only like a power of log d, so that it meets n^3 where log d ~ {log}")
    raise NoLaw("it stays bounded as d grows, so for large n it is below n^3 at every d")


class Growth:
    def __init__(self, formula: sp.Expr, digits: int) -> None:
        self.formula, self.digits = formula, min(digits, _MOST_DIGITS) + 4
        self.right = 10**6  # the fewest right digits of a constant that was found by numbers
        self.pieces = _pieces(formula)
        self._sums: dict[int, Order] = {}
        self.ratios()

    def power_sum(self, q: int) -> Order:
        if q not in self._sums:
            self._sums[q] = self._total([x for piece in self.pieces for x in self._orders(*piece, q)])
        return self._sums[q]

    def ratios(self) -> tuple[Order, Order]:
        """dim3 and dim4."""
        two, three, four = map(self.power_sum, (2, 3, 4))
        return two.power(3).times(three.power(-2)), two.power(2).times(four.power(-1))

    def _total(self, orders: list[Order]) -> Order:
        if not orders:
            raise NoLaw("the variances are zero, or fall faster than any power of d")
        top = max(order.size for order in orders)
        constants = [order.constant for order in orders if order.size == top]
        total = sp.Add(*constants)
        value, mass = total.evalf(20), sum(abs(x.evalf(20)) for x in constants)
        if not value > mass / 10**12:
            raise NoLaw("the leading terms of a power sum cancel: write the formula as a product")
        self.right -= math.ceil(math.log10(mass / value) - 0.3)
        return Order(total, top)

    def _orders(self, low: sp.Expr, high: sp.Expr, f: sp.Expr, q: int) -> Iterator[Order]:
        if not f.has(T):
            yield from _leading((high - low + 1) * f**q, D)
        elif (high - low).is_Integer and high - low < _MOST_SPIKES // (50 if (low * f).has(D) else 1):
            yield from _leading(sp.Add(*[f.xreplace({T: low + j}) ** q for j in range(high - low + 1)]), D)
        else:
            for scale, g in _multiplied_out(f, q):
                for order in self._sum(g, low, high):
                    yield from (order.times(factor) for factor in _leading(scale, D))

    def _sum(self, g: sp.Expr, low: sp.Expr, high: sp.Expr) -> list[Order]:
        """Of g from low to high."""
        if (ratio := _geometric_ratio(g)) is not None:
            return _leading(g.xreplace({T: low}) * (1 - ratio ** (high - low + 1)) / (1 - ratio), D)
        if g.has(D):
            return self._riemann(g, low, high)
        tail = _leading(g, T)
        converges = not tail or tail[0].size < (-1, -1)
        if low.has(D) or not converges:
            return (
                _leading(_integral(tail[0], high) - (_integral(tail[0], low) if low.has(D) else 0), D) if tail else []
            )
        if not high.has(D):
            return [Order(self._number([_numeric_sum(g, low, high, self.digits)] * 2), BOUNDED)]
        return [Order(_zeta_sum(g, low) or self._convergent(g, low, tail), BOUNDED)]

    def _convergent(self, g: sp.Expr, low: sp.Expr, tail: list[Order]) -> sp.Expr:
        """Two partial sums, each with the integral of what it leaves out."""
        ends = [sp.Integer(10) ** (2 * self.digits + extra) * low for extra in (0, 10)]
        return self._number([_numeric_sum(g, low, end, self.digits, tail) for end in ends])

    def _riemann(self, g: sp.Expr, low: sp.Expr, high: sp.Expr) -> list[Order]:
        """A function of i/d. Its integral is read off at two huge d, which shows whether it converges at the ends."""
        if (h := g.xreplace({T: T * D})).has(D):
            raise NoLaw("alpha mixes i and d in a way that is not covered: give d")
        bits = bits_for(self.digits) + 32
        means = [_mean(h, (low + 1) / D, (high - 1) / D, sp.Integer(10**power), bits) for power in (40, 60)]
        # A wave that cancels adds less than the square of the term that it rides on.
        return [] if abs(means[1]) < arb(2) ** (16 - bits) else [Order(self._number(means), (mpq(1), mpq(0)))]

    def _number(self, pair: list[arb]) -> sp.Expr:
        """The second, to the digits on which the two agree."""
        near, far = pair
        with ctx.workprec(bits_for(self.digits) + 16):
            found = widened(far, (far - near).mid())
        self.right = min(self.right, right_digits(found, self.digits))
        if self.right < 4:
            raise NoLaw("a constant converges too slowly to be found: give d")
        return as_float(found, self.digits + 5)


def _mean(h: sp.Expr, low: sp.Expr, high: sp.Expr, d: sp.Integer, bits: int) -> arb:
    """Its integral. The precision keeps the ends apart from 0 and 1."""
    with ctx.workprec(bits + 256):
        function, tolerance = as_function(h, COMPLEX, {}), arb(2) ** -bits
        a, b = (ball(x, {D: d}).mid() for x in (low, high))
        return acb.integral(lambda x, _: function(x), a, b, tolerance, tolerance, eval_limit=_MOST_NODES).real


def _numeric_sum(g: sp.Expr, low: sp.Expr, high: sp.Expr, digits: int, tail: Sequence[Order] = ()) -> arb:
    """With the integral of the `tail` from there on. The terms of each sign are summed as the squares of variances."""
    signs = ranges_of(Switch(g, sp.S.NegativeOne, sp.S.Zero, sp.S.One), int(high), {}, int(low))
    roots = {side: sp.Pow(side * g, sp.S.Half, evaluate=False) for side in (1, -1)}
    parts = {side: [x._replace(formula=root) for x in signs if x.formula == side] for side, root in roots.items()}
    terms = {side: Summed(ranges, {}) for side, ranges in parts.items() if ranges}

    def enclose() -> arb:
        found = [side * group.sums(2, 1)[0] for side, part in terms.items() for group in part.groups()]
        return sum([*found, *[_beyond(order, arb(int(high))) for order in tail]], arb(0))

    if accuracy(found := refine(enclose, bits_for(digits))) < 1:
        raise NoLaw("a sum could not be computed: give d")
    return found


def _beyond(order: Order, x: arb) -> arb:
    """The integral of C x^a (log x)^b from x on."""
    fall, b = (ball(as_formula(y), {}) for y in (-1 - order.size[0], order.size[1] + 1))
    scale = ball(order.constant, {})
    return -scale * x.log() ** b / b if fall.is_zero() else scale * (fall * x.log()).gamma_upper(b) / fall**b


def _series(formula: sp.Expr, x: sp.Symbol) -> tuple[Limit, Series | None]:
    formula = formula.xreplace({x: N})
    limit = Limit(Kernel("", formula))
    return limit, limit.leading(formula, Regime(BOUNDED), may_vanish=True)


def _leading(formula: sp.Expr, x: sp.Symbol) -> list[Order]:
    """One order, or none for what is zero or smaller than any power."""
    if not formula.has(x):
        return [Order(formula, BOUNDED)] * (formula != 0)
    if any(map(_falls_fast, sp.Mul.make_args(formula.xreplace({x: N})))):
        return []
    limit, series = _series(formula, x)
    return [Order(elementary(limit.field.expression(c)), (m.n, m.log)) for m, c in (series.terms[:1] if series else ())]


def _falls_fast(factor: sp.Expr) -> bool:
    base, exponent = factor.as_base_exp()
    if not exponent.has(N):
        return False
    rate = _leading(exponent * sp.log(base), N)
    return bool(rate) and rate[0].size > (0, 1) and bool(rate[0].constant < 0)


def _integral(order: Order, x: sp.Expr) -> sp.Expr:
    """Of C x^a (log x)^b, to leading order."""
    a, b = order.size
    if a != -1:
        return order.at(x) * x / as_formula(a + 1)
    if b == -1:
        raise NoLaw("a power sum grows like log log d, which is outside the scale C d^a (log d)^b")
    return order.at(x) * x * sp.log(x) / as_formula(b + 1)


def _geometric_ratio(g: sp.Expr) -> sp.Expr | None:
    powers = [factor.as_base_exp() for factor in sp.Mul.make_args(g)]
    if any(base.has(T) or exponent.diff(T).has(T) for base, exponent in powers) or not g.has(T):
        return None
    return sp.Mul(*[base ** exponent.diff(T) for base, exponent in powers])


def _zeta_sum(g: sp.Expr, low: sp.Expr) -> sp.Expr | None:
    """Of (c i + shift)^-s from low on."""
    base, exponent = g.as_base_exp()
    slope = base.diff(T)
    if exponent.has(T) or slope.has(T) or not (start := base.xreplace({T: low}) / slope).is_positive:
        return None
    if start.is_Integer and start <= 20:
        return slope**exponent * (sp.zeta(-exponent) - sum(sp.Integer(i) ** exponent for i in range(1, start)))
    return slope**exponent * sp.zeta(-exponent, start, evaluate=False)


def _multiplied_out(f: sp.Expr, q: int) -> list[tuple[sp.Expr, sp.Expr]]:
    """f^q as pairs A(d), g(i). A sum that is free of d stays whole, unless it is of geometric terms."""
    f = f.xreplace({T: I}).xreplace({I: sp.Symbol("i", positive=True), D: sp.Symbol("d", positive=True)})
    f = sp.expand_power_base(sp.expand_mul(f) if f.has(sp.Symbol("d", positive=True)) else f)
    f = f.xreplace({x: T if x.name == "i" else D for x in f.free_symbols})
    is_split = f.has(D) or all(_geometric_ratio(term) is not None for term in sp.Add.make_args(f))
    parts = [term.as_independent(T, as_Add=False) for term in (sp.Add.make_args(f) if is_split else [f])]
    if len(parts) > 6:
        raise NoLaw("alpha has too many terms: give d")
    scales = defaultdict(list)
    for choice in combinations_with_replacement(parts, q):
        scales[sp.Mul(*[g for _, g in choice])].append(arrangements(choice) * sp.Mul(*[scale for scale, _ in choice]))
    return [(sp.Add(*terms), g) for g, terms in scales.items()]


def _pieces(formula: sp.Expr) -> list[tuple[sp.Expr, sp.Expr, sp.Expr]]:
    """Low and high ends in d, and a formula. The ranges at two huge d show which ends are fixed, and which move."""
    near, far = (ranges_of(formula, d, {D: sp.Integer(d)}) for d in (_FAR, _FARTHER))
    if [part.formula for part in near] != [part.formula for part in far]:
        raise NoLaw("the cases of alpha do not settle as d grows")
    cuts = [sp.S.Zero, D, *[cut for node in formula.atoms(Switch) for cut in _zeros(node.args[0])]]
    ends = [sp.S.Zero]
    for a, b in zip(near, far, strict=True):
        offsets = ((cut, a.high - _floor(cut, _FAR), b.high - _floor(cut, _FARTHER)) for cut in cuts)
        if (end := next((cut + y for cut, x, y in offsets if abs(x - y) <= cut.has(D)), None)) is None:
            raise NoLaw("the places where the cases of alpha change have no closed form: give d")
        ends.append(end)
    return [(low + 1, high, part.formula) for low, high, part in zip(ends, ends[1:], far, strict=False)]


def _floor(cut: sp.Expr, d: int) -> int:
    return int(cut.xreplace({D: sp.Integer(d)}).evalf(d.bit_length() // 3 + 20) + sp.Rational(1, 10**9))


def _zeros(condition: sp.Expr) -> list[sp.Expr]:
    """Of A(d) + B(d) i^k."""
    rest, moving = sp.expand_mul(condition).as_independent(I, as_Add=True)
    scale, power = sp.factor_terms(moving).as_coeff_exponent(I)
    is_plain = power != 0 and not scale.has(I) and rest != 0 and condition.has(D) and not condition.has(Switch)
    return [(-rest / scale) ** (1 / power)] if is_plain else []
