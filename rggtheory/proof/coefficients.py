"""The Wick coefficients a_l of MWX (32), in time polynomial in k and the degree.

With kappa = sum of b_j t^j, a vertex of degree j contributes F_j(z) = sum over m of b_{j+2m} (j+2m)!/(2^m m!) z^m.
The sum in (32) sees the m_i only through their total, so with J the sum of the degrees

    a_l prod(l_ij!) = sum over M of [z^M] prod(F_{j_i}) / (d (d + 2) ... (d + J + 2M - 2)).

This module calls that sum the weight of the degrees.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Protocol

import sympy as sp
from flint import arb, arb_poly

from .. import limits
from ..arithmetic.answers import Answer, shown
from ..arithmetic.balls import ZERO
from ..arithmetic.combinatorics import repeated
from ..arithmetic.ratio import Ratio, height
from ..errors import TooLarge
from ..formulas.evaluation import Values
from ..formulas.numbers import LONGEST_NUMBER, ball
from ..formulas.symbols import D, T
from ..spaces.common.operator import Operator
from ..spaces.common.polynomial import PolynomialKernel
from ..spaces.sphere.exact.moments import over_the_sphere, vertex_series
from ..subgraphs.multigraph import Multigraph


class WickCoefficients(Protocol):
    operator: Operator

    def value(self, graph: Multigraph) -> Answer: ...

    def estimate(self, graph: Multigraph) -> arb: ...


def enclose_weight(b: Sequence[arb], degrees: Sequence[int], d: arb, length: int) -> arb:
    """From the terms with M < length."""

    def times(x: arb_poly, y: arb_poly) -> arb_poly:
        return (x * y).truncate(length)

    factors = [repeated(times, arb_poly(vertex_series(b, j)[:length]), n) for j, n in Counter(degrees).items()]
    product = reduce(times, factors, arb_poly([1]))
    top, bottom = over_the_sphere(product.coeffs(), sum(degrees) // 2, d)
    return top / bottom


class PolynomialCoefficients:
    """Exact; or by balls, where the exact number would be too long."""

    def __init__(self, kappa: PolynomialKernel, k: int) -> None:
        bits = 1 if kappa.operator.d == D else math.log2(kappa.operator.d + 16)
        if k * kappa.degree > limits.WICK_SIZE or k * k * kappa.degree * bits > limits.WICK_WORK:
            raise TooLarge(
                f"k is too large for degree L = {kappa.degree}: the limits are {limits.WICK_SIZE} for k L, "
                f"and {limits.WICK_WORK:.0e} for k^2 L log2(d)"
            )
        self.kappa, self.operator = kappa, kappa.operator
        self._weights: dict[tuple[int, ...], Ratio] = {}
        self._estimates: dict[Multigraph, arb] = {}

    def value(self, graph: Multigraph) -> Answer:
        degrees = tuple(sorted(graph.degrees))
        if self.vanishes(degrees):
            return Answer(sp.S.Zero)
        terms = self._count_terms(degrees)
        if self.operator.is_symbolic and terms > limits.WICK_TERMS:
            raise TooLarge(
                f"the formula for a is too large, with over {limits.WICK_TERMS} terms on the way: give d and every "
                "parameter for a number"
            )
        if self.operator.is_symbolic or terms < 2000 and self._is_short(degrees):
            return self.kappa.standardised(self.weight(degrees) / graph.edge_symmetry, graph.order)
        return shown(self.estimate(graph), self.operator.digits)

    def estimate(self, graph: Multigraph) -> arb:
        degrees = graph.degrees
        if self.vanishes(degrees):
            return ZERO
        if graph not in self._estimates:
            self._estimates[graph] = self.operator.enclose(lambda x: self.enclosures(x)(degrees) / graph.edge_symmetry)
        return self._estimates[graph]

    def enclosures(self, values: Values) -> Callable[[Sequence[int]], arb]:
        """Degrees -> their weight."""
        b, d = [ball(x, values) for x in self.kappa.formulas], ball(self.operator.d, {})
        deviation = self.kappa.deviation(values)
        return lambda degrees: enclose_weight(b, degrees, d, len(degrees) * len(b)) / deviation ** len(degrees)

    def vanishes(self, degrees: Sequence[int]) -> bool:
        """One vertex alone gives E kappa."""
        is_mean = len(degrees) == 1 and not self.kappa.raw
        return is_mean or not all(any(self.kappa.coefficients[j::2]) for j in set(degrees))

    def weight(self, degrees: tuple[int, ...]) -> Ratio:
        """Before standardising. Denominators are set aside, so that no step needs a greatest common divisor."""
        if degrees not in self._weights:
            field, centred = self.kappa.field, self.kappa.centred
            b, z = field.coefficients(field.polynomial(centred.numerator), T), field.atom(T).numerator
            product = math.prod(
                sum(x.numerator * z**m for m, x in enumerate(vertex_series(b, j))) ** copies
                for j, copies in Counter(degrees).items()
            )
            terms = [x.numerator for x in field.coefficients(field.polynomial(field.ring.constant(1) * product), T)]
            top, bottom = over_the_sphere(terms, sum(degrees) // 2, self.kappa.d.numerator)
            self._weights[degrees] = Ratio(top, bottom * centred.denominator ** len(degrees))
        return self._weights[degrees]

    def _count_terms(self, degrees: Sequence[int]) -> int:
        """A bound for the product of the F_j: its monomials in the parameters, times those in z and d."""
        atoms, monomials = self.kappa.field.atoms, self.kappa.centred.numerator.monoms()
        t, d = atoms[T], atoms.get(D)
        choices, powers = 1, [0] * len(atoms)
        for j, copies in Counter(degrees).items():
            held = [x[: len(atoms)] for x in monomials if x[t] >= j and (x[t] - j) % 2 == 0]
            kinds = {tuple(m for i, m in enumerate(x) if i not in (t, d)) for x in held}
            choices *= math.comb(len(kinds) + copies - 1, copies)
            highest = [
                (max(column) - j) // 2 if i == t else max(column) for i, column in enumerate(zip(*held, strict=True))
            ]
            powers = [x + copies * int(y) for x, y in zip(powers, highest, strict=True)]
        box = math.prod(x + 1 for i, x in enumerate(powers) if i not in (t, d))
        return min(choices, box) * (powers[t] + 1) * (1 if d is None else powers[d] + 1)

    def _is_short(self, degrees: Sequence[int]) -> bool:
        """Roughly whether the exact number is. Some longer ones pass too, as exact work shows a zero for certain."""
        each = height(self.kappa.centred) + self.kappa.degree * height(self.kappa.d) / 2
        return self.kappa.is_closed and len(degrees) * each < 4 * LONGEST_NUMBER
