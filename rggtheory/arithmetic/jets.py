"""A quantity over a range of d, or of n.

A jet is a series of two terms: a ball that holds every value on the range, and one that holds every slope in the
logarithm of the variable. A slope that is not known is NaN.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from typing import TypeAlias

import sympy as sp
from flint import arb, arb_series

from .balls import UNKNOWN, ZERO, rational, widened

Jet: TypeAlias = arb_series
ESTIMATED_WIDTH = 0.42  # in the logarithm of the variable: the widest range that three values may judge


def jet(value: arb | int, slope: arb | int = 0) -> Jet:
    return arb_series([value, slope], prec=2)


def within(size: arb, slope: arb = UNKNOWN) -> Jet:
    return jet(arb(0, size), arb(0, slope) if slope.is_finite() else UNKNOWN)


def root_of(x: Jet) -> Jet:
    """Of what is known not to be negative."""
    return x.sqrt() if x[0] > 0 else jet(x[0].abs_upper().sqrt().union(ZERO), UNKNOWN)


def largest(branches: list[Jet]) -> arb:
    return reduce(arb.max, [x[0] for x in branches])


def estimated(points: Sequence[sp.Rational], values: list[arb]) -> Jet:
    """From three values of a function that is smooth on the scale of the variable itself, or whose logarithm is.

    The margins are over ten times what the second and third derivatives would then need.
    """
    width, is_steep = (
        rational(points[2] / points[0]).log(),
        all(x > 0 for x in values) and max(values) > 1.25 * min(values),
    )
    values = [x.log() for x in values] if is_steep else values
    a, b = ((y - x) / rational(v / u).log() for (u, x), (v, y) in pairwise(zip(points, values, strict=True)))
    value = reduce(arb.union, values)
    margin = 5 * abs(a - b) + width * width * (abs(a) + (1 if is_steep else abs(value)))
    found = jet(widened(value, margin * width / 4), widened(a.union(b), margin))
    return found.exp() if is_steep else found
