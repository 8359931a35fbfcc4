"""Arb's functions under the names that formulas use: at a real point, and over a region of the complex plane."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from flint import acb, arb, ctx, fmpq

from .balls import magnitude, widened

Function = Callable[[Any], Any]


class RealBalls:
    """Undefined values come out as NaN."""

    def rational(self, p: int, q: int) -> Any:
        return arb(p) if q == 1 else arb(fmpq(p, q))

    def pi(self) -> Any:
        return arb.pi()

    def between(self, low: arb, high: arb) -> Any:
        return low.union(high)

    def power(self, x: Any, p: int, q: int) -> Any:
        if q == 1:
            return x if p == 1 else x * x if p == 2 else x**p
        return x if p > 0 and x.is_zero() else x ** arb(fmpq(p, q))

    def apply(self, name: str, x: Any) -> Any:
        if name == "logistic":
            return 1 / (1 + (-x).exp()) if x.real.mid() > 0 else (growth := x.exp()) / (1 + growth)
        if name == "probit":
            return (-x / arb(2).sqrt()).erfc() / 2
        return getattr(x, name)()

    def special(self, function: Any, *arguments: Any) -> Any:
        found = function(*arguments)
        return found.real if found.imag.contains(0) else arb.nan()

    def layer(self, over: Callable[[Any], Function], slope: Function) -> Function:
        """By the mean value theorem, where that is tighter. Next to a branch point, rounding costs half the bits."""
        with ctx.extraprec(ctx.prec):
            function = over(self)

        def enclose(x: Any) -> Any:
            if not isinstance(x, (arb, acb)):
                return function(x)
            with ctx.extraprec(ctx.prec):
                centred = function(x.mid())
            if x.is_exact():
                return centred
            plain, centred = function(x), centred + slope(x) * (x - x.mid())
            return centred if plain.is_finite() and centred.is_finite() and centred.rad() < plain.rad() else plain

        return enclose


class ComplexBalls(RealBalls):
    """A finite result proves that the formula is analytic on the whole box."""

    # Each inverse function has its cut where this is a negative number.
    CUTS: dict[str, Function] = {
        **dict.fromkeys(("asin", "acos", "atanh"), lambda z: 1 - z * z),
        **dict.fromkeys(("atan", "asinh"), lambda z: 1 + z * z),
        "acosh": lambda z: z - 1,
        "log": lambda z: z,
    }

    def rational(self, p: int, q: int) -> Any:
        return acb(super().rational(p, q))

    def pi(self) -> Any:
        return acb.pi()

    def between(self, low: arb, high: arb) -> Any:
        return acb(low.union(high))

    def power(self, x: Any, p: int, q: int) -> Any:
        if q == 1:
            return super().power(x if p > 0 else 1 / x, abs(p), 1)
        return x.pow(self.rational(p, q), analytic=True)

    def apply(self, name: str, x: Any) -> Any:
        if not x.is_finite() or name in self.CUTS and not self.CUTS[name](x).sqrt(analytic=True).is_finite():
            return acb(arb.nan())
        if name == "tanh":
            return 2 * self.apply("logistic", 2 * x) - 1
        value = super().apply(name, x)
        if name == "logistic" and not abs(value) < 8 and abs(x.imag) < 3.01:
            # A wide box hides that |1 + exp(-z)| >= sin(3.01) > 1/8 on this strip.
            return acb(arb(0, 8), arb(0, 8))
        return value

    def special(self, function: Any, *arguments: Any) -> Any:
        return function(*arguments)


REAL, COMPLEX = RealBalls(), ComplexBalls()


def analytic_bound(function: Function, centre: arb, a: arb, b: arb, depth: int, content: float = math.inf) -> float:
    """log2 of a bound on |function| over the ellipse with a real centre and semi-axes a and b.

    Infinite unless the function is proved analytic there. The upper half is enough, as it is real on the axis.
    Boxes are halved up to `depth` times, until their bounds are under `content`.
    """
    bound = -math.inf
    boxes = [(0.0, 0.5, 1.0, 0.5, 0)]  # centre and half-sides, in units of the semi-axes
    aspect = float(a / b)
    while boxes:
        x, y, u, v, level = boxes.pop()
        if max(abs(x) - u, 0) ** 2 + (y - v) ** 2 > 1:
            continue
        size = magnitude(function(acb(centre + a * arb(x, u), b * arb(y, v))))
        if size < content or level == depth:
            if (bound := max(bound, size)) == math.inf:
                break
        elif u * aspect > v:
            boxes += [(x - u / 2, y, u / 2, v, level + 1), (x + u / 2, y, u / 2, v, level + 1)]
        else:
            boxes += [(x, y - v / 2, u, v / 2, level + 1), (x, y + v / 2, u, v / 2, level + 1)]
    return bound


def box_around(centre: arb, radius: arb) -> acb:
    """It holds the disc."""
    return acb(widened(centre, radius), arb(0, radius))
