"""Numbers on Gaussian points: from ever finer rules in the radius, with ever more degrees, until they agree."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import pairwise
from operator import truediv
from typing import NoReturn

import sympy as sp
from flint import arb, ctx

from ...arithmetic.balls import (
    EXACT,
    UNKNOWN,
    ZERO,
    accuracy,
    as_fraction,
    error,
    power_of_two,
    rational,
    tighter,
    widened,
)
from ...arithmetic.normal import quantile
from ...arithmetic.precision import raise_precision, shortfall
from ...errors import Exhausted, NotAKernel
from ...formulas.evaluation import Values
from ...formulas.numbers import tight
from ...formulas.pieces import is_smooth_as_written
from ...formulas.symbols import T, step
from ...kernels.kernel import CUTOFF, Kernel
from ...subgraphs.multigraph import Multigraph, cycle
from ..ceiling import weight_ceiling
from ..protocols import Peak
from ..registry import read_space
from .radii import Radii, by_gauss, by_steps
from .shells import Shells, is_reducible

_SIZES = (2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 25, 31, 39, 49, 61, 76, 95)
_BUDGET = 8e6  # microseconds, for one step of one rule
_MOST_SECANTS = 40


class GaussianNumbers:
    """The `Balls` of a kernel with a number for every symbol. All errors are estimated."""

    def __init__(self, kernel: Kernel, d: sp.Rational, work_factor: float) -> None:
        self.given, self.d, self.budget, self.log_d = kernel, d, _BUDGET * work_factor, int(d).bit_length()
        self.p = kernel.known_density
        self.kernel = kernel if kernel.hard_density is None else replace(kernel, formula=step(T - CUTOFF, sp.S.One))
        self.is_rough = not is_smooth_as_written(self.kernel.formula)
        self._shells: dict[int, Shells] = {}

    def density(self, bits: int) -> arb:
        return self.densities(bits)[0]

    def densities(self, bits: int) -> list[arb]:
        if self.p is not None:
            with ctx.workprec(bits + 16):
                return [tight(x, dict(self.kernel.values)) for x in (self.p, 1 - self.p)]
        return [self._converged(lambda x: x.p, 0, bits), self._converged(lambda x: x.q, 0, bits)]

    def parameter(self, bits: int) -> arb:
        return self._converged(lambda x: rational(x.values[self._unknown]), 0, bits)

    def trace(self, m: int, bits: int, enough: float = EXACT) -> arb:
        if m == 2:
            return arb(1) if self.kernel.is_indicator else self._standardised(Shells.energy, 2, bits, enough)
        return self.weight(cycle(m), bits, enough)

    def weight(self, graph: Multigraph, bits: int, enough: float = EXACT, raw: bool = False) -> arb:
        """Of a connected graph."""
        if not is_reducible(graph):
            return UNKNOWN if raw else arb(0, self.ceiling(graph))
        if raw:
            return self._converged(lambda x: x.weight(graph), graph.size, bits, enough)
        return self._standardised(lambda x: x.weight(graph), graph.size, bits, enough)

    def peak(self, bits: int) -> Peak:
        found = [1]

        def largest(shells: Shells) -> arb:
            sizes = [abs(shells.harmonic(k)) for k in range(1, shells.last + 1)]
            found[0] = 1 + max(range(len(sizes)), key=lambda k: sizes[k].mid())
            return sizes[found[0] - 1]

        return Peak(self._standardised(largest, 1, bits), found[0])

    def leading_degree(self, m: int) -> None:
        return None

    def ceiling(self, block: Multigraph) -> arb:
        """Lengths that vary cost a kernel of the distance nothing."""
        return weight_ceiling(block, self, ZERO if self.kernel.is_radial else rational(self.d))

    def _standardised(self, quantity: Callable[[Shells], arb], size: int, bits: int, enough: float = EXACT) -> arb:
        return self._converged(lambda x: quantity(x) * (x.p * x.q).rsqrt() ** size, size, bits, enough)

    def _converged(self, quantity: Callable[[Shells], arb], size: int, bits: int, enough: float = EXACT) -> arb:
        """`size` counts the factors of kappa in it, which tells how much may cancel."""

        def missing(value: arb) -> float:
            return 0 if error(value) < enough - 4 or value.is_zero() else shortfall(value, bits + 4)

        best, found, start = UNKNOWN, list[arb](), (bits + max(size, 4) * self.log_d // 2 + 56) // 16 * 16
        with suppress(Exhausted):
            for rule in _SIZES:
                found.append(raise_precision(partial(self._on_rule, quantity, rule), missing, start, 4 * start))
                start = max(start, self._shells[rule].bits) if self._shells[rule].bits < 2 * start else start
                with ctx.workprec(start):
                    best = tighter(best, widened(found[-1], self._doubt(found, self._shells[rule])))
                if accuracy(best) >= bits or error(best) <= enough:
                    break
        return best

    def _doubt(self, found: list[arb], shells: Shells) -> arb:
        """After a jump, errors fall like a power of the size, and two rules may agree by chance."""
        changes = [abs(x - y) for x, y in pairwise(found[-3:])]
        if not changes or self.is_rough and len(changes) < 2:
            return UNKNOWN
        if found[-1].is_zero():  # all that K does lies beyond the outermost radius
            return shells.radii.chances[-1].sqrt()
        if self.is_rough:
            return 8 * changes[-1] + changes[0]
        return (8 if len(changes) > 1 else 32) * changes[-1] + 16 * shells.blur * abs(found[-1])

    def _on_rule(self, quantity: Callable[[Shells], arb], size: int, bits: int) -> arb:
        if size not in self._shells or self._shells[size].bits < bits:
            is_low = not self.kernel.is_radial and (self.d < 6 or self.is_rough and self.d < 1000 and size >= 8)
            radii = by_steps(self.d, 2.5 * size + 2) if is_low else by_gauss(self.d, size)
            last = size + 1 if self.is_rough or size < 9 else 2 * size // 3 + 4
            self._shells[size] = Shells(self.kernel, self._values(radii, last), self.d, radii, last, self.budget)
        with ctx.workprec(self._shells[size].bits):
            return quantity(self._shells[size])

    @property
    def _unknown(self) -> sp.Symbol:
        return CUTOFF if self.given.hard_density is not None else self.given.parameters[0]

    def _values(self, radii: Radii, last: int) -> Values:
        """With the parameter that gives the density on this rule: by secants on the log odds, from the last rule's."""
        values = dict(self.kernel.values)
        if self.p is None:
            return values
        odds = tight(self.p, values) / tight(1 - self.p, values)

        def miss(x: arb) -> arb:
            shells = Shells(
                self.kernel,
                {**values, self._unknown: as_fraction(x)},
                self.d,
                radii,
                0 if self.is_rough else last,
                self.budget,
            )
            return (shells.p / shells.q / odds).log()

        x, slope = self._start
        y = miss(x)
        for _ in range(_MOST_SECANTS):
            if not y.is_finite():
                break
            if y.contains(0) or abs(y) < power_of_two(40 - ctx.prec):
                self._start = x, slope
                return {**values, self._unknown: as_fraction(x)}
            later = (x - y.max(arb(-2)).min(arb(2)) / slope).mid()
            x, y, run, before = later, miss(later), later - x, y
            slope = ((y - before) / run).mid() if accuracy(y - before) > 4 else slope
        return {**values, self._unknown: as_fraction(x)} if not y.is_finite() else _unsolved()

    @cached_property
    def _start(self) -> tuple[arb, arb]:
        """The solution on the sphere, and the slope of the log odds there."""
        if self.given.hard_density is not None:
            root, z = rational(self.d).sqrt(), quantile(tight(self.p, dict(self.kernel.values)))
            return (z / root).mid(), (-root * (1.6 + abs(z))).mid()
        on_sphere, d = replace(self.given, on_line=False), max(self.d, sp.Integer(3))
        x = read_space("sphere").spectrum(on_sphere, d).numeric.parameter(24).mid()
        step = (abs(x) / 2**16 + arb(2) ** -40 / rational(d)).mid()
        ends = (replace(on_sphere, density=None).at(self._unknown, as_fraction(y)) for y in (x, x + step))
        low, high = (truediv(*read_space("sphere").spectrum(y, d).numeric.densities(96)) for y in ends)
        return x, ((high / low).log() / step).mid()


def _unsolved() -> NoReturn:
    raise NotAKernel("the density could not be solved for on Gaussian points: set the parameter")
