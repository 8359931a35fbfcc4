"""A quantity over a range of d, or of n.

A jet is a series of two terms: a ball that holds every value on the range, and one that holds every slope in the
logarithm of the variable. A slope that is not known is NaN.
"""

from __future__ import annotations

from functools import reduce
from typing import TypeAlias

from flint import arb, arb_series

from .balls import UNKNOWN, ZERO

Jet: TypeAlias = arb_series


def jet(value: arb | int, slope: arb | int = 0) -> Jet:
    return arb_series([value, slope], prec=2)


def within(size: arb, slope: arb = UNKNOWN) -> Jet:
    return jet(arb(0, size), arb(0, slope) if slope.is_finite() else UNKNOWN)


def root_of(x: Jet) -> Jet:
    """Of what is known not to be negative."""
    return x.sqrt() if x[0] > 0 else jet(x[0].abs_upper().sqrt().union(ZERO), UNKNOWN)


def largest(branches: list[Jet]) -> arb:
    return reduce(arb.max, [x[0] for x in branches])
