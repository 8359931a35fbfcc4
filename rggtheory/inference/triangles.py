"""The mean and variance of the signed triangle count, and what the normal approximation makes of them.

With s = (1 - 2p)/sqrt(p(1 - p)), two triangles that share an edge have the covariance tr kappa^4 + s E kappa eta^2 less
the squared mean. There are 12 C(n, 4) ordered pairs of them; MWX Theorem 7 counts half. Other pairs are independent.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import comb
from typing import Generic, TypeVar

import sympy as sp
from flint import arb, ctx

from ..arithmetic.balls import magnitude, tighter
from ..arithmetic.jets import Jet
from ..arithmetic.normal import quantile
from ..formulas.numbers import ball, is_short
from ..spaces.protocols import Spectrum
from ..subgraphs.patterns import read_pattern

Weight = TypeVar("Weight", arb, Jet)  # exact sympy numbers serve too
_DIAMOND = read_pattern("diamond")
_MOST_SKEW = 0.1  # the 5% level is then off by about 0.3%
_FEWEST_VERTICES = 40


@dataclass(frozen=True)
class Weights(Generic[Weight]):
    p: Weight
    skew: Weight  # s
    triangle: Weight
    square: Weight
    diamond: Weight
    unit: Weight  # the variance of an edge

    def __iter__(self) -> Iterator[Weight]:
        return iter(vars(self).values())

    def unstandardised(self) -> Weights:
        """Of A - p."""
        deviation = (self.p * (1 - self.p)).sqrt()
        return Weights(*[x * deviation**m for x, m in zip(self, (0, 1, 3, 4, 5, 2), strict=True)])

    def mean(self, n: int) -> Weight:
        return comb(n, 3) * self.triangle

    def variance(self, n: int) -> Weight:
        return comb(n, 3) * self.variance_per_triple(n)

    def variance_per_triple(self, n: Weight | int) -> Weight:
        _, skew, triangle, square, diamond, unit = self
        alone = unit * unit * unit + skew * skew * skew * triangle - triangle * triangle
        return alone + (square * unit + skew * diamond - triangle * triangle) * (3 * (n - 3))

    def wedge_variance(self, n: int) -> Weight:
        """Two wedges are correlated only if they lie in one triangle, or make up a 4-cycle."""
        return 3 * comb(n, 3) * (1 + 2 * self.skew * self.triangle) + 12 * comb(n, 4) * self.square


class Triangles:
    """Of a kernel in one dimension."""

    def __init__(self, spectrum: Spectrum) -> None:
        self.spectrum = spectrum
        self._balls: dict[int, Weights[arb]] = {}

    @cached_property
    def exact(self) -> Weights | None:
        spectrum = self.spectrum
        if not spectrum.is_algebraic:
            return None
        answers = (spectrum.density(), spectrum.trace(3), spectrum.trace(4), spectrum.signed_weight(_DIAMOND))
        p, triangle, square, diamond = found = [x.value for x in answers]
        if p is None or any(x is None or x.is_Float or not is_short(x) for x in found):
            return None
        return Weights(p, (1 - 2 * p) / sp.sqrt(p * (1 - p)), triangle, square, diamond, sp.S.One)

    def balls(self, bits: int) -> Weights[arb]:
        """To about this many bits each."""
        if bits not in self._balls:
            with ctx.workprec(bits + 64):
                self._balls[bits] = self._numeric(bits)
        return self._balls[bits]

    def _numeric(self, bits: int) -> Weights[arb]:
        numbers, known = self.spectrum.numeric, self.spectrum.known_density()
        triangle, square = (numbers.trace(m, bits) for m in (3, 4))
        p, q = numbers.densities(bits) if known is None else (ball(known, {}), ball(1 - known, {}))
        skew = (q - p) / (p * q).sqrt()
        # The diamond is at most max|kappa| tr kappa^4, and is needed only beside the 4-cycle.
        diamond = square * arb(0, 1) / (p * q).sqrt()
        if not skew.is_zero():
            enough = magnitude(square / skew.abs_upper()) - bits - 1
            diamond = tighter(diamond, self.spectrum.block_weight(_DIAMOND, bits, enough))
        return Weights(p, skew, triangle, square, diamond, arb(1))


def margin(mean: arb, variance: arb, null_variance: int, level: arb) -> arb:
    """By how many deviations the mean passes the critical value of the test that looks in its direction."""
    return (abs(mean) - quantile(level) * arb(null_variance).sqrt()) / variance.sqrt()


def null_skewness(n: int, p: float) -> float:
    """Of the count under G(n, p), in size: s^3/sqrt(C(n, 3))."""
    return (abs(1 - 2 * p) / math.sqrt(p * (1 - p))) ** 3 / math.sqrt(comb(n, 3)) if 1e-100 < p < 1 else math.inf


def why_not_normal(n: int, p: float) -> str:
    if n < _FEWEST_VERTICES:
        return f"too small (under {_FEWEST_VERTICES} vertices)"
    rare = min(p, 1 - p)
    if null_skewness(n, p) <= _MOST_SKEW:
        return ""
    kind, pattern = ("sparse", "triangles") if p < 0.5 else ("dense", "triples with no edge")
    return f"too {kind} (G(n, p) has about {comb(n, 3) * rare**3:.2g} {pattern})"
