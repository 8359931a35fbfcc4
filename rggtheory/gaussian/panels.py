"""Variances from a formula in i, summed over as many as 10^100 terms with a bounded error.

The range of i is cut into panels on which the formula is proved analytic, and nearly level, on a disc three times as
wide. There a power of it is a Taylor polynomial, with a tail that Cauchy's estimate bounds, and the sum of a polynomial
over whole numbers is known in closed form. Short ranges are listed, and those too light to matter are only bounded.
"""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterator
from functools import cached_property
from itertools import count
from operator import mul

import sympy as sp
from flint import acb, arb, arb_poly, ctx

from .. import limits, work
from ..arithmetic.algebras import COMPLEX, Function, box_around
from ..arithmetic.balls import EXACT, ZERO, magnitude, widened
from ..arithmetic.intervals import Interval
from ..arithmetic.power_sums import power_sums
from ..errors import Exhausted, InputError
from ..formulas.evaluation import Values, as_function
from ..formulas.numbers import sign
from ..formulas.power_series import Summand, series_of
from ..formulas.symbols import T
from .ranges import I, IndexRange, not_real
from .variances import Atom, Group, Variances, all_zero, by_octave

_WIDTH = 3  # of the disc, over that of the panel
_RANGE_COST = 300  # microseconds, with its sums
_LEVEL = 1.8  # how far the formula may grow on it


class _Formula(Summand):
    @cached_property
    def _derivatives(self) -> list[Function]:
        return [as_function(self.formula.diff(T, order), COMPLEX, self.values) for order in (1, 2)]

    def change(self, centre: arb, radius: arb) -> arb:
        """A bound on the disc, by Taylor's formula. It sees the cancellation in 1 + cos x near pi."""
        slope, bend = self._derivatives
        return abs(slope(acb(centre))) * radius + abs(bend(box_around(centre, radius))) * radius**2 / 2

    def at(self, i: int) -> arb:
        value = self.at_point(arb(i))
        if value > 0:
            return value
        side = sign(self.formula.xreplace({T: I}), {**self.values, I: sp.Integer(i)})
        if side not in (0, 1):
            raise InputError(f"the alpha are variances, but alpha is negative at i = {i}") if side else not_real(i)
        return value if side else arb(0)


class _Panel(Group):
    """With a `length` of 0 it is only bounded."""

    def __init__(self, part: IndexRange, formula: _Formula, reach: arb, length: int) -> None:
        super().__init__(part.size, reach, 2 + length * (1 + length / 40))
        self.part, self.formula, self.length, self.is_negligible = part, formula, length, not length

    def _power_sums(self, step: int) -> Iterator[arb]:
        error, centre = self.count * arb(_WIDTH) ** -self.length * 2, arb(self.part.low + self.part.high) / 2
        with series_of(self.length + 1) as x:
            series = self.formula.as_series(centre + x * arb(self.count) / 2) ** step if self.length else 0 * x
        base, power, moments = (
            arb_poly(series.coeffs()),
            arb_poly([1]),
            power_sums(self.count, self.length, ctx.prec)[0][::2],
        )
        while True:
            power, error = (power * base).truncate(self.length), error * self.reach**step
            yield widened(sum(map(mul, power.coeffs()[::2], moments), arb(0)), error)

    def atoms(self) -> list[Atom]:
        if self.count > limits.LISTED_VARIANCES:
            raise Exhausted
        return [(self.formula.at(i), 1) for i in range(self.part.low, self.part.high + 1)]


class Summed(Variances):
    def __init__(self, ranges: list[IndexRange], values: Values) -> None:
        self.ranges, self.values, self.d = ranges, values, sum(part.size for part in ranges)
        self._groups: dict[int, list[Group]] = {}

    def groups(self) -> list[Group]:
        bits = ctx.prec
        if bits not in self._groups:
            with ctx.extraprec(self.d.bit_length() + 16):
                self._groups[bits] = _Covering(self.ranges, self.values, bits).groups()
        return self._groups[bits]

    def total(self) -> arb:
        bits = ctx.prec
        with ctx.extraprec(self.d.bit_length() + 16):
            return sum((x.sums(1, 1)[0] for x in _Covering(self.ranges, self.values, bits, 1).groups()), ZERO)


class _Covering:
    """The heaviest range first, so that it is known in time which are too light to matter."""

    def __init__(self, ranges: list[IndexRange], values: Values, bits: int, power: int = 2) -> None:
        self.power = power  # the lowest whose sum is wanted
        self.bits, self.formulas = bits, {part.formula: _Formula(part.formula, values) for part in ranges}
        self.atoms: list[Atom] = []
        self.panels: list[Group] = []
        self.heap: list[tuple[float, int, IndexRange, Interval]] = []
        self.top, self.work, self.order = EXACT, 0.0, count()  # top: log2 of the largest variance yet
        for part in ranges:
            self._push(part)

    def groups(self) -> list[Group]:
        while self.heap:
            self.work += 8
            work.spend(_RANGE_COST)
            if self.work > 4 * limits.LISTED_VARIANCES * min(1, self.bits / 48) ** 3:
                raise Exhausted
            lightness, _, part, enclosure = heapq.heappop(self.heap)
            self._settle(part, enclosure, self.bits + 8 - max(0, lightness + self.power * self.top))
        if self.top == EXACT:
            raise all_zero()
        return [*by_octave(self.atoms), *self.panels]

    def _push(self, part: IndexRange) -> None:
        enclosure = self.formulas[part.formula].on_axis(Interval(arb(part.low), arb(part.high)))
        if enclosure.high < 0:
            self.formulas[part.formula].at(part.low)
        weight = self.power * enclosure.magnitude() + part.size.bit_length()
        heapq.heappush(self.heap, (-weight, next(self.order), part, enclosure))

    def _settle(self, part: IndexRange, enclosure: Interval, bits: float) -> None:
        """`bits` of the range's own sum are needed."""
        formula = self.formulas[part.formula]
        if not part.formula.has(T):
            self._list([(formula.at(part.low), part.size)])
        elif bits <= 0:
            formula.at(part.high)  # the likeliest place for it to have turned negative
            self.panels.append(_Panel(part, formula, max(map(abs, enclosure)), 0))
        elif part.size <= max(32, bits):
            self._list([(formula.at(i), 1) for i in range(part.low, part.high + 1)])
        elif (reach := self._level_bound(part, formula)) is not None:
            self.work += (bits / 24) ** 2
            self.panels.append(_Panel(part, formula, reach, math.ceil((bits + 8) / math.log2(_WIDTH))))
        else:
            for half in part.halves():
                self._push(half)

    def _list(self, atoms: list[Atom]) -> None:
        self.atoms += atoms
        self.work += len(atoms)
        self.top = max(self.top, *[magnitude(value.abs_lower()) for value, _ in atoms])

    def _level_bound(self, part: IndexRange, formula: _Formula) -> arb | None:
        centre, radius = arb(part.low + part.high) / 2, arb(part.size) * _WIDTH / 2
        bound, middle = abs(formula.off_axis(box_around(centre, radius))).upper(), formula.at_point(centre)
        if not bound.is_finite():
            return None
        if not (bound < _LEVEL * middle and formula.on_axis(Interval(arb(part.low), arb(part.high))).low >= 0):
            bound = (middle + formula.change(centre, radius)).upper()
        if not bound < _LEVEL * middle:
            return None
        self.top = max(self.top, magnitude(middle.lower()))
        return bound
