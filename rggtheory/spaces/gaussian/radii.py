"""Rules for the length r of a point, where d r^2 is chi-squared. Each radius is rational."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import count, takewhile
from typing import NamedTuple

import sympy as sp
from flint import arb, fmpq

from ...arithmetic.balls import ZERO, as_fraction, rational
from ...arithmetic.nodes import gauss_rule


class Radii(NamedTuple):
    """`pair(i, j)` is the same for all pairs that give the same kernel on the sphere."""

    lengths: list[sp.Rational]
    chances: list[arb]
    pair: Callable[[int, int], tuple[int, int]]


def by_gauss(d: sp.Rational, size: int) -> Radii:
    """Laguerre's nodes in r^2, found as those of r^2 - 1 so that nothing cancels at large d."""
    step = 2 / fmpq(d.p, d.q)
    betas = [k * step * (1 + (k - 1) * step) for k in range(1, size)]
    rule = gauss_rule(betas, [2 * k * step for k in range(size)])
    return Radii(
        [as_fraction((1 + y).sqrt()) for y, _ in rule],
        [chance for _, chance in rule],
        lambda i, j: (min(i, j), max(i, j)),
    )


def by_steps(d: sp.Rational, bits: float) -> Radii:
    """The trapezoid rule in log r. It converges geometrically even at d = 1, and products of radii repeat."""
    size, depth = float(d), bits * math.log(2)
    strips = [min(0.78, math.sqrt(depth / size) * j / 12) for j in range(1, 17)]  # half-widths that may serve
    h = max(2 * math.pi * a / (depth - size / 2 * math.log1p(-2 * math.sin(a) ** 2)) for a in strips)

    def counts(j: int) -> bool:
        return size * (j * h - math.expm1(2 * j * h) / 2) > -depth

    places = [*reversed(list(takewhile(counts, count(-1, -1)))), *takewhile(counts, count())]
    lengths = [(j * arb(h)).exp() for j in places]
    masses = [(rational(d) * (j * arb(h) - (2 * j * arb(h)).expm1() / 2)).exp() for j in places]
    total = sum(masses, ZERO)
    return Radii(
        list(map(as_fraction, lengths)), [x / total for x in masses], lambda i, j: ((i + j) // 2, (i + j + 1) // 2)
    )
