"""Roots of a function that is known only with an error. The points that a search tries are mpmath's floats."""

from __future__ import annotations

import math
from collections.abc import Callable

import sympy as sp
from flint import arb, ctx
from mpmath import mpf

from ..isolation import mp
from .balls import accuracy, as_fraction, magnitude, power_of_two

Point = tuple[mpf, mpf]
Miss = Callable[[mpf, int], arb]  # function(x, b) aims at an error under 2^-b
ROUGH = 8  # bits, for a sign


def middle(x: arb) -> mpf:
    return mp.make_mpf(x.mid()._mpf_)


def exp2(u: mpf, bits: int) -> sp.Rational:
    """A fraction within this many bits of 2^u."""
    with ctx.workprec(bits):
        return as_fraction(arb(2) ** arb(u))


def root_in_octaves(function: Miss, first: Point, second: Point, bits: int) -> arb:
    """2^u for the root u between two points, to `bits` bits."""
    u = refine_root(function, first, second, bits + 3)
    with ctx.workprec(bits + 24):
        return arb(2) ** u


def refine_root(function: Miss, first: Point, second: Point, bits: int) -> arb:
    """The root to within 2^-bits, or as nearly as the function allows. The two points have opposite signs.

    Inverse interpolation does the work, and bisection guards it.
    """
    below, above = sorted((first, second), key=lambda point: point[1])
    recent, stalled = sorted((first, second), key=lambda point: -abs(point[1])), 0
    with mp.workprec(bits + 48):
        while _size(above[0] - below[0]) > -bits:
            x = _interpolate(recent[-3:]) if stalled < 2 else None
            if x is None or not (x - below[0]) * (above[0] - x) > 0:
                x, stalled = (below[0] + above[0]) / 2, 0
            flatness = max(0, _size(recent[-1][0] - recent[-2][0]) - _size(recent[-1][1] - recent[-2][1]))
            wanted = bits + 6 + int(min(flatness, bits))
            aim = int(min(wanted, 20 - 4 * min(0, _size(recent[-1][1]))))
            found = function(x, aim)
            found = function(x, wanted) if aim < wanted and accuracy(found) < 4 else found
            y = middle(found)
            run, rise = x - recent[-1][0], y - recent[-1][1]
            error = magnitude(found) + _size(run) - _size(rise) + 3  # along the secant, with a margin for its bend
            if accuracy(found) < 1 or error <= -bits and _size(run) < -8:
                return arb(x, power_of_two(min(max(error, -bits - 8), _size(above[0] - below[0]))))
            stalled = stalled + 1 if abs(y) > abs(recent[-1][1]) / 4 else 0
            recent.append((x, y))
            below, above = (recent[-1], above) if y < 0 else (below, recent[-1])
    return arb(below[0], power_of_two(-bits))


def _size(x: mpf) -> float:
    """An integer e with 2^(e-1) <= |x| < 2^e, or minus infinity for zero."""
    _, mantissa, exponent, length = x._mpf_
    return exponent + length if mantissa else -math.inf


def _interpolate(points: list[Point]) -> mpf | None:
    """x at y = 0 on the polynomial x(y), by Neville's scheme."""
    xs, ys = [x for x, _ in points], [y for _, y in points]
    if len(set(ys)) < len(ys):
        return None
    for gap in range(1, len(xs)):
        xs = [xs[i + 1] + (xs[i + 1] - xs[i]) * ys[i + gap] / (ys[i] - ys[i + gap]) for i in range(len(xs) - 1)]
    return xs[0]
