"""Prove that a formula is not negative on a piece, or find a place where it is.

Branch and bound: a box is done when its enclosure is not negative, or when the formula is monotone on it, so
that its ends decide. Polynomials with rational coefficients are decided exactly, by their roots.
"""

from __future__ import annotations

import enum
import heapq
from functools import cached_property
from itertools import pairwise
from typing import cast

import sympy as sp
from flint import acb, arb, ctx, fmpq, fmpq_poly

from ..arithmetic.algebras import REAL, Function
from ..arithmetic.balls import as_fraction, magnitude
from ..arithmetic.intervals import INTERVALS, Interval
from ..arithmetic.precision import decide_sign
from ..errors import TooLarge
from ..formulas.cuts import Cut, compare, simple_number, span
from ..formulas.evaluation import Values, as_function, longest_number
from ..formulas.guarded import substitute
from ..formulas.numbers import sign
from ..formulas.pieces import Piece
from ..formulas.polynomials import degree, rational_polynomial
from ..formulas.symbols import T

_BOXES = 2000
_BOXES_BEFORE_ROOTS = 24


class Verdict(enum.IntEnum):
    """From the least known to the most."""

    UNPROVED = 0  # no negative value was found, but the search ran out
    NONNEGATIVE = 1
    POSITIVE = 2


class Negative(Exception):
    def __init__(self, place: Cut) -> None:
        self.place = place


def lower_verdict(piece: Piece, values: Values, wanted: Verdict) -> Verdict:
    """Prove up to `wanted` about the formula on the closed piece, or raise `Negative`."""
    return _Search(piece, values, wanted).run()


class _Search:
    def __init__(self, piece: Piece, values: Values, wanted: Verdict) -> None:
        self.piece, self.values, self.verdict = piece, values, wanted

    def run(self) -> Verdict:
        whole = span(self.piece.low, self.piece.high)
        if self.suffices(as_function(self.piece.formula, INTERVALS, self.values)(whole)):
            return self.verdict
        for end, other in (self.piece[:2], self.piece[1::-1]):
            if self.test(end) is None:
                self.approach(end, other)
        if degree(self.piece.formula) in (0, 1):
            return self.verdict
        polynomial = rational_polynomial(self.piece.formula, self.values)
        with ctx.workprec(4 * self.resolution):
            finished = self.bisect(_BOXES if polynomial is None else _BOXES_BEFORE_ROOTS)
        if not finished and polynomial is not None:
            self.test_between_roots(polynomial)
        return self.verdict if finished or polynomial is not None else Verdict.UNPROVED

    @cached_property
    def resolution(self) -> int:
        """Boxes narrower than 2^-resolution count as points. It grows with the numbers in the formula."""
        return 128 + longest_number(self.piece.formula, self.values)

    @cached_property
    def slope(self) -> Function:
        return as_function(self.piece.formula.diff(T), INTERVALS, self.values)

    def suffices(self, enclosure: Interval) -> bool:
        return enclosure.low > 0 or enclosure.low >= 0 and self.verdict < Verdict.POSITIVE

    def bisect(self, budget: int) -> bool:
        function = as_function(self.piece.formula, INTERVALS, self.values)
        # The widest box first, so that a stubborn corner cannot hide a plain violation elsewhere.
        boxes = [(0, 0, Interval(self.piece.low.ball().mid(), self.piece.high.ball().mid()))]
        for count in range(1, budget):
            if not boxes:
                break
            depth, _, box = heapq.heappop(boxes)
            if self.suffices(function(box)) or not (slope := self.slope(box)).low < 0 < slope.high:
                continue
            middle = ((box.low + box.high) / 2).mid()
            at_middle = function(Interval(middle, middle))
            if not at_middle.low > 0:
                self.test(Cut(as_fraction(middle), {}))
            reach = ((box.high - box.low) / 2).upper()
            if self.suffices(at_middle + slope * Interval(-reach, reach)):
                continue
            if depth < self.resolution:
                heapq.heappush(boxes, (depth + 1, 2 * count, Interval(box.low, middle)))
                heapq.heappush(boxes, (depth + 1, 2 * count + 1, Interval(middle, box.high)))
            else:
                self.test(Cut(simple_number(middle), {}))
                touches = magnitude(function(box).low) < -self.resolution / 4
                self.verdict = min(self.verdict, Verdict.NONNEGATIVE if touches else Verdict.UNPROVED)
        return not boxes

    def approach(self, end: Cut, other: Cut) -> None:
        """Where the formula has only a limit, judge the values on the way to it."""
        with ctx.workprec(1200):
            points = [end.ball() + (other.ball() - end.ball()) * arb(2) ** -j for j in (8, 64, 1000)]
        for point in points:
            self.test(Cut(as_fraction(point), {}))

    def test(self, cut: Cut) -> int | None:
        """Judge the value at one point, if it lies in the piece, and return its sign."""
        if compare(cut, self.piece.low) < 0 or compare(cut, self.piece.high) > 0:
            return None
        side = decide_sign(lambda: as_function(self.piece.formula, REAL, self.values)(cut.ball()), 4096)
        if not side and cut.exact is not None:
            side = self.exact_sign(cut.exact)
        if side == -1:
            raise Negative(cut)
        if side != 1:
            self.verdict = min(self.verdict, Verdict.NONNEGATIVE)
        return side

    def exact_sign(self, t: sp.Expr) -> int | None:
        """Exact cancellation shows an excess that is too small for any working precision."""
        try:
            value = substitute(self.piece.formula, {T: t})
        except TooLarge:
            return None
        return None if value.has(sp.nan, sp.zoo, sp.oo, -sp.oo, sp.I, sp.AccumBounds) else sign(value, self.values)

    def test_between_roots(self, polynomial: fmpq_poly) -> None:
        low, high = self.piece.low.ball(), self.piece.high.ball()
        found = cast(list[tuple[acb, int]], polynomial.complex_roots())  # FLINT's stub omits the multiplicities
        roots = [z.real for z, _ in found if z.imag.is_zero()]
        if any(not (x < low or x > high) for x in roots):
            self.verdict = min(self.verdict, Verdict.NONNEGATIVE)
        edges = [(as_fraction(x) - as_fraction(x.rad()), as_fraction(x) + as_fraction(x.rad())) for x in roots]
        for (_, a), (b, _) in pairwise(sorted(edges)):
            between = (a + b) / 2
            if polynomial(fmpq(between.p, between.q)) < 0:
                self.test(Cut(between, {}))
