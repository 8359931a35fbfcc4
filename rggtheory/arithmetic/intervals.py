"""Interval arithmetic on end points.

A ball around [0, 1] pokes out at both ends, and one around [1e-30, 1] loses the sign. End points keep both,
which is what a proof of 0 <= K <= 1 needs. Arguments are clipped to each function's domain: that the formula
is defined on a piece is settled when the pieces are found.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from flint import arb

from .algebras import REAL, Function
from .balls import ZERO, floor, magnitude

R = TypeVar("R")
ONE, INFINITY = arb(1), arb.pos_inf()


class Interval(NamedTuple):
    low: arb
    high: arb

    def __add__(self, other: Interval) -> Interval:  # type: ignore[override]
        return hull(self.low + other.low, self.high + other.high)

    def __mul__(self, other: Interval) -> Interval:  # type: ignore[override]
        return hull(*[ZERO if x.is_zero() or y.is_zero() else x * y for x in self for y in other])

    def clipped(self, bounds: Interval) -> Interval:
        return Interval(min(max(self.low, bounds.low), bounds.high), min(max(self.high, bounds.low), bounds.high))

    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0

    def ball(self) -> arb:
        return self.low.union(self.high)

    def cases(self, below: R, at: R, above: R) -> list[R]:
        """Those that its sign may pick."""
        possible = ((below, self.low < 0), (above, self.high > 0), (at, not self.excludes_zero()))
        return [case for case, is_possible in possible if is_possible]

    def magnitude(self) -> float:
        return max(magnitude(self.low), magnitude(self.high))


EVERYTHING, POSITIVE, UNIT = Interval(-INFINITY, INFINITY), Interval(ZERO, INFINITY), Interval(-ONE, ONE)


def hull(*balls: arb) -> Interval:
    if any(map(arb.is_nan, balls)):
        return EVERYTHING
    return Interval(min(map(arb.lower, balls)), max(map(arb.upper, balls)))


def _absolute(x: Interval) -> Interval:
    ends = sorted((abs(x.low), abs(x.high)))
    return Interval(ZERO if x.low < 0 < x.high else ends[0], ends[1])


class Intervals:
    DOMAINS = {"log": POSITIVE, "acosh": Interval(ONE, INFINITY), **dict.fromkeys(("asin", "acos", "atanh"), UNIT)}
    RANGES = {
        **dict.fromkeys(("exp", "acos", "acosh"), POSITIVE),
        **dict.fromkeys(("sin", "cos", "tanh", "erf"), UNIT),
        **dict.fromkeys(("logistic", "probit"), Interval(ZERO, ONE)),
        "erfc": Interval(ZERO, arb(2)),
        "cosh": Interval(ONE, INFINITY),
    }

    def rational(self, p: int, q: int) -> Interval:
        return hull(REAL.rational(p, q))

    def pi(self) -> Interval:
        return hull(arb.pi())

    def between(self, low: arb, high: arb) -> Interval:
        return Interval(low, high)

    def switch(self, x: Interval, *cases: Interval) -> Interval:
        return hull(*[end for case in x.cases(*cases) for end in case])

    def layer(self, over: Callable[[Any], Function], slope: Function) -> Function:
        """By the mean value theorem, from each end and the middle, where those are in the body's domain."""
        function, at_point = over(self), over(REAL)

        def enclose(x: Interval) -> Interval:
            found = function(x)
            if found.magnitude() < math.inf and (slopes := slope(x)).magnitude() < math.inf:
                for anchor in (x.low, x.high, ((x.low + x.high) / 2).mid()):
                    if (value := at_point(anchor)).is_finite():
                        found = found.clipped(hull(value) + slopes * hull(x.low - anchor, x.high - anchor))
            return found

        return enclose

    def power(self, x: Interval, p: int, q: int) -> Interval:
        x = x.clipped(POSITIVE) if q > 1 else x if p % 2 else _absolute(x)
        y = hull(*[REAL.power(end, abs(p), q) if end.is_finite() else end for end in x])
        y = y.clipped(POSITIVE) if x.low >= 0 else y
        if p > 0:
            return y
        if y.low < 0 < y.high:
            return EVERYTHING
        pole = INFINITY if y.high > 0 else -INFINITY
        return hull(*[pole if end.is_zero() else 1 / end if end.is_finite() else ZERO for end in y])

    def apply(self, name: str, x: Interval) -> Interval:
        if name in ("sin", "cos", "tan"):
            return self._periodic(name, x)
        x = _absolute(x) if name == "cosh" else x.clipped(self.DOMAINS[name]) if name in self.DOMAINS else x
        y = hull(self._at(name, x.low), self._at(name, x.high))
        return y.clipped(self.RANGES[name]) if name in self.RANGES else y

    def special(self, function: Any, *arguments: Any) -> Interval:
        if not all(isinstance(x, Interval) for x in arguments):  # only its values can be had
            return EVERYTHING
        found = REAL.special(function, *[x.ball() for x in arguments])
        return hull(found) if found.is_finite() else EVERYTHING

    def _at(self, name: str, x: arb) -> arb:
        """The value of a monotone function, or its limit."""
        if name == "log" and x.is_zero():
            return -INFINITY
        if x.is_finite():
            value = REAL.apply(name, x)
            return INFINITY if name in ("exp", "cosh") and not value.is_finite() else value
        if name == "atan":
            return x.sgn() * arb.pi() / 2
        return self.RANGES.get(name, EVERYTHING)[(x > 0) != (name == "erfc")]

    def _periodic(self, name: str, x: Interval) -> Interval:
        shift = 0 if name == "cos" else 0.5
        first, last = (x.low / arb.pi() - shift).lower(), (x.high / arb.pi() - shift).upper()
        if not last - first < 2:
            return EVERYTHING if name == "tan" else UNIT
        turns = range(-floor(-first), floor(last) + 1)
        y = hull(REAL.apply(name, x.low), REAL.apply(name, x.high), *[arb(1 - 2 * (k % 2)) for k in turns])
        return y.clipped(UNIT) if name != "tan" else EVERYTHING if turns else y


INTERVALS = Intervals()
