"""A spectrum on the cube from a reading whose balls hold on a whole range."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from operator import mul

from flint import arb

from ...arithmetic.balls import UNKNOWN, ZERO, power_of_two, tighter, widened
from ...arithmetic.intervals import ONE
from ...arithmetic.jets import Jet, jet
from ..common.projection import trace_terms
from ..common.routes import Reading
from .basis import CubeBasis


@dataclass(frozen=True)
class EnclosedReading:
    """An `Enclosure` of kappa. The `slope` is 0 if nothing moves."""

    reading: Reading
    basis: CubeBasis
    slope: arb = UNKNOWN
    ceiling: arb = ONE  # of every eigenvalue
    third: arb = UNKNOWN  # the third trace of K - p, where it is known better than its terms are
    leaders: int = 0  # if it is known that one of so many low degrees has the largest eigenvalue

    @cached_property
    def _factor(self) -> arb:
        p, q, _ = self.reading
        return tighter(p * q, (1 - (q - p) * (q - p)) / 4).rsqrt()

    @cached_property
    def _values(self) -> list[arb]:
        return [ZERO, *[x * self._factor for x in self.reading.projection.values[1:]]]

    @cached_property
    def _rest(self) -> tuple[arb, arb]:
        """Bounds on the energy in later degrees, and on each of their eigenvalues."""
        energy = (self.reading.projection.rest * self._factor**2).abs_upper()
        energy = energy if energy < 1 else ONE
        return energy, (energy * power_of_two(-self.basis.log_multiplicity(len(self._values)))).sqrt().min(self.ceiling)

    @property
    def p(self) -> Jet:
        return jet(self.reading.p, self.slope)

    @property
    def unit(self) -> Jet:
        return jet(1)

    @property
    def skew(self) -> Jet:
        return jet((self.reading.q - self.reading.p) * self._factor, self.slope)

    def trace(self, m: int) -> Jet:
        energy, largest = self._rest
        head = sum(trace_terms(self._values, m, self.basis), ZERO)
        found = widened(head, energy * largest ** (m - 2))
        if m == 2:
            found = tighter(tighter(found, head + self.reading.projection.rest * self._factor**2), arb(0.5, 0.5))
        return jet(tighter(found, self.third * self._factor**3) if m == 3 else found, self.slope)

    def rivals(self) -> list[Jet]:
        if self.leaders and self.basis.size > 3:
            return [jet(abs(x), self.slope) for x in self._values[2::2][: self.leaders]]
        return [jet(x, self.slope) for x in (*map(abs, self._values[1:]), arb(0, self._rest[1]))]

    def diamond(self) -> Jet:
        """E kappa eta^2, with eta cut at half the places."""
        half, top = len(self._values) // 2, self.reading.p.max(self.reading.q) * self._factor
        c, fourths = (trace_terms(self._values, m, self.basis) for m in (2, 4))
        whole, later = self.trace(4)[0].abs_upper(), sum(fourths[half:], self._rest[0] * self._rest[1] ** 2)
        products = map(mul, self.basis.product(c[:half], c[:half])[0], self._values)
        found = widened(sum(products, ZERO), 2 * top * (whole * later.abs_upper()).sqrt())
        return jet(tighter(found, arb(0, top * whole)), self.slope)
