"""The one search for a root: the first place, on the way from one end of a range, where a ratio reaches 1.

The ratio is the largest of a few smooth branches. A cell of the range is passed only when an enclosure shows that no
branch reaches 1 anywhere in it, or that K is no kernel there. A root is refined only in a cell where every branch that
may reach 1 is monotone. Any other cell is split: where the kernel changes formula, or else near where the points seen
so far suggest a root. Those guesses save time, and decide nothing.
"""

from __future__ import annotations

import math
from contextlib import suppress
from typing import NamedTuple

import sympy as sp
from flint import arb, ctx
from mpmath import mpf

from .. import limits, work
from ..errors import Exhausted, NotAKernel
from ..isolation import mp
from .balls import UNKNOWN, ZERO, accuracy, error, floor, log_size, rational, widened
from .jets import Jet
from .precision import raise_precision
from .roots import ROUGH, exp2, middle, root_in_octaves

Cell = tuple[sp.Rational, sp.Rational]  # its near end, and its far end
_CELL_COST = 3000  # microseconds
_GUESSES = 8
_PADDING = 0.2  # octaves on each side of a guess
_BESIDE_VOID = 2.0**-24  # octaves
_UNREAD = 2.0**-6  # octaves; so short a cell is given up if the ratio cannot be read at either end
_FINEST, _GUARD = 52, 64  # bits


class Curve:
    """A ratio as a function of x, which is d or n."""

    name = "d"
    zigzags = False  # so that it may cross 1 too often for each crossing to be tried

    is_sampled = False  # so that every range is judged from a few values
    may_estimate = True  # where bounds are too wide

    def at(self, x: sp.Rational, bits: int) -> arb:
        """Aims at an error under 2^-bits, or at as many right bits if it is large. May raise `NotAKernel`."""
        raise NotImplementedError

    def over(self, low: sp.Rational, high: sp.Rational) -> list[Jet]:
        """Each branch. Of its values, only the upper bound need hold."""
        raise NotImplementedError

    def refusal(self, x: sp.Rational) -> NotAKernel | None:
        return None

    def is_void(self, low: sp.Rational, high: sp.Rational) -> bool:
        return False

    def breaks(self, low: sp.Rational, high: sp.Rational, bits: int) -> list[sp.Rational]:
        return []


class Root(NamedTuple):
    """`point` is within the error of x, and the ratio was read there last, or reaches 1 there if it jumps."""

    x: arb
    point: sp.Rational
    width: float = 1  # in octaves, of a cell around it on which the ratio is smooth and monotone
    is_edge: bool = False  # the ratio does not pass through 1 here: it jumps, or the range or the kernel begins
    beyond: NotAKernel | None = None  # why K is no kernel just before it


class Undecided(Exception):
    """Its text says where a root could be neither found nor ruled out."""


class Search:
    def __init__(self, curve: Curve, bits: int, is_whole: bool = False) -> None:
        self.curve, self.bits, self.is_whole = curve, bits, is_whole
        self.misplaced: NotAKernel | None = (
            None  # where the formula reaches 1, past where it is below, but is no kernel
        )
        self.met_void = False
        self._ratios: dict[sp.Rational, arb] = {}
        self._levels: list[tuple[float, float]] = []  # log2 of x and of the ratio, in the order seen
        self._passed: set[sp.Rational] = set()
        self._guesses, self._reach = _GUESSES, math.inf  # in octaves: wider cells are split without a try

    def first_root(self, start: sp.Rational, end: sp.Rational) -> Root | None:
        cells, last, self._end = [(end, end), (start, end)], start, end
        try:
            while cells:
                near, far = cells.pop()
                work.spend(_CELL_COST)
                if near not in self._passed and self._holds(near):
                    return self._edge(last, near)
                if isinstance(found := self._examine(near, far), Root):
                    return found
                cells += reversed(found)
                last = last if found else near if _octaves(near, far) < _BESIDE_VOID else far
        except Exhausted:
            if (self.is_whole or self.curve.is_sampled) and (root := self._first_seen(near, end)):
                return root
            place = f"{self.curve.name} = {float(near):.6g}"
            passed = f"there is no root {'above' if start > end else 'below'} {place}"
            raise Undecided(f"{passed}, but one could be neither found nor ruled out there") from None
        return None

    def _edge(self, last: sp.Rational, near: sp.Rational, is_next: bool = True) -> Root:
        with ctx.workprec(max(self.bits, near.p.bit_length()) + 128):
            x = rational(near) if self.is_whole and is_next else rational(near).union(rational(last))
        return Root(x, near, is_edge=True, beyond=self.curve.refusal(last))

    def _first_seen(self, near: sp.Rational, end: sp.Rational) -> Root | None:
        """A ball from where the search gave up to a point at which the ratio holds, by ever longer strides."""
        side, length = 1 if near < end else -1, near.p.bit_length()
        strides = (
            [2**j for j in range(length // 3, length - 1)] if self.is_whole else [near / 4**j for j in range(8, 1, -1)]
        )
        with suppress(Exhausted), work.request(limits.SEARCH_WORK / 4):
            for x in (near + side * stride for stride in strides):
                if side * (end - x) >= 0 and self._holds(x):
                    return self._edge(near, x, is_next=False)._replace(is_edge=self.is_whole)
        return None

    def _examine(self, near: sp.Rational, far: sp.Rational) -> Root | list[Cell]:
        """The root in a cell; or else its parts that may hold one, nearest first."""
        width, low, high = _octaves(near, far), min(near, far), max(near, far)
        if near == far or self.is_whole and abs(near - far) == 1:
            if near not in self._passed and not self._ratio(near) < 1 and not self._is_void(near):
                raise Exhausted
            return []
        if (guess := self._guess(near, far)) is not None:
            return self._halves(near, far, guess)
        if far == self._end and width > 4:  # the far end may be the hardest to read, and is seldom needed
            return self._halves(near, far)
        if self._is_void(far) or self._is_void(near):
            if width < _BESIDE_VOID or self.curve.is_void(low, high):
                return []
        elif width < _UNREAD and not any(self._ratio(x).is_finite() for x in (near, far)):
            raise Exhausted
        if width < self._reach and (width < 2 or not self._ratio(far) > 1):
            with suppress(NotAKernel):
                if (found := self._by_enclosure(near, far)) is not None:
                    self._reach = max(self._reach, 4.5 * width)
                    return found
            self._reach = 0.75 * width if width < 1 else self._reach
        if points := self.curve.breaks(low, high, 2 * max(self.bits, _FINEST)):
            return self._around(near, far, points)
        if width < 2.0**-self.bits and self._holds(far):
            return self._edge(near, far, is_next=False)._replace(is_edge=False, width=width)
        if width < 2.0 ** -max(self.bits, _FINEST) and not self.is_whole:
            raise Exhausted
        return self._halves(near, far)

    def _by_enclosure(self, near: sp.Rational, far: sp.Rational) -> Root | list[Cell] | None:
        """None if it settles nothing."""
        run = rational(far / near).log()
        branches = [x for x in self.curve.over(*sorted((near, far))) if not x[0] < 1]
        if not all(x[1].is_finite() for x in branches):
            return None
        rises = [x[1] * run for x in branches]
        rises = [x for x in rises if not self._ratio(far) + (-x).max(ZERO) < 1]
        rises = [x for x in rises if not self._ratio(near) + x.max(ZERO) < 1]
        if not rises:
            self._passed.add(far)
            return []
        if all(x > 0 for x in rises) and self._ratio(near) < 1 and self._ratio(far).is_finite():
            root = self._refine(near, far, min(x.lower() for x in rises) / abs(run))
            return None if self.curve.refusal(root.point) else self._whole(root, far) if self.is_whole else root
        return None

    def _refine(self, near: sp.Rational, far: sp.Rational, slope: arb) -> Root:
        width = _octaves(near, far)
        bits = (far.p.bit_length() + 4 if self.is_whole else self.bits) + max(0, -math.ceil(math.log2(width)))
        points, is_positive = [far], self._ratio(near) > 0.125

        def miss(ratio: arb) -> arb:
            return ratio.log() if is_positive else ratio - 1

        def function(u: mpf, aim: int) -> arb:
            points.append(exp2(u, bits + 32))
            with ctx.workprec(aim + 32):
                if not (found := miss(self.curve.at(points[-1], aim))).is_finite():
                    raise Exhausted
                return widened(found, arb((1, -aim - 10)))

        with ctx.workprec(bits + 48):
            if not self._ratio(far) > 1:  # the end fell on the root itself
                return Root(rational(far) * arb(0, (self._ratio(far) - 1) / slope).exp(), far, width)
            ends = [(middle(rational(x).log() / arb.const_log2()), middle(miss(self._ratio(x)))) for x in (near, far)]
        return Root(root_in_octaves(function, ends[0], ends[1], bits), points[-1], width)

    def _whole(self, root: Root, far: sp.Rational) -> Root | list[Cell]:
        """The whole numbers beside a real root are left to try, unless its error covers many."""
        with ctx.workprec(far.p.bit_length() + 64):
            low, high = floor(root.x), -floor(-root.x)
        if high - low > 2:
            return root
        first, *others = sorted(sp.Range(low, high + 1), key=lambda x: -abs(x - far))
        self._passed.add(first)
        return [*[(x, x) for x in others], (others[-1], far)]

    def _ratio(self, x: sp.Rational) -> arb:
        """With a few right bits of its distance from 1, if they can be had. It is NaN where it cannot be read."""
        if x not in self._ratios:
            found, most = UNKNOWN, max(self.bits, x.p.bit_length() * self.is_whole) + 48

            def read(precision: int) -> arb:
                nonlocal found
                return (found := self.curve.at(x, precision - _GUARD))

            with suppress(NotAKernel, Exhausted):
                raise_precision(read, _undecided_bits, ROUGH + _GUARD, most + _GUARD)
            self._ratios[x] = found
            if found > 0 and accuracy(found) > 0:
                self._levels.append((math.log2(x), log_size(found)))
        return self._ratios[x]

    def _holds(self, x: sp.Rational) -> bool:
        return self._ratio(x) >= 1 and not self._is_void(x)

    def _is_void(self, x: sp.Rational) -> bool:
        """Where the ratio is below 1, it does not matter."""
        if self._ratio(x) < 1 or (refusal := self.curve.refusal(x)) is None:
            return False
        self.met_void = True
        if self._ratio(x) > 1 and any(
            ratio < 1 and abs(y - self._end) > abs(x - self._end) for y, ratio in self._ratios.items()
        ):
            self.misplaced = self.misplaced or refusal
        return True

    def _guess(self, near: sp.Rational, far: sp.Rational) -> float | None:
        """log2 of a point beside where the secant through the latest levels meets 1, if that is inside the cell."""
        if len(self._levels) < 2 or not self._guesses or _octaves(near, far) < 3 * _PADDING:
            return None
        (u, x), (v, y) = self._levels[-2:]
        if x == y:
            return None
        root, start, end = u + (v - u) * x / (x - y), math.log2(near), math.log2(far)
        padding = math.copysign(_PADDING, start - end)
        guess = root + padding if abs(root - start) > 2 * _PADDING else root - padding
        if not min(start, end) < root < max(start, end) or abs(guess - end) < _PADDING / 2:
            return None
        self._guesses -= 1
        return guess

    def _halves(self, near: sp.Rational, far: sp.Rational, u: float | None = None) -> list[Cell]:
        point = split_point(min(near, far), max(near, far), self.is_whole, u)
        return [(near, point), (point, far)]

    def _around(self, near: sp.Rational, far: sp.Rational, points: list[sp.Rational]) -> list[Cell]:
        """The cells on both sides of a break, and each point at it."""
        if self.is_whole:
            points = list(sp.Range(sp.floor(points[0]), sp.ceiling(points[-1]) + 1))
        points = points if near < far else points[::-1]
        return [(near, points[0]), *[(x, x) for x in points], (points[-1], far)]


def split_point(low: sp.Rational, high: sp.Rational, is_whole: bool, u: float | None = None) -> sp.Rational:
    """2^u; or else just off the middle, so that round numbers, where a root may lie, are not met."""
    if _octaves(low, high) < 0.01:
        point = (low + high) / 2
    else:
        point = exp2(mp.mpf(0.5001 * math.log2(low) + 0.4999 * math.log2(high) if u is None else u), 24)
    return min(max(sp.floor(point), low + 1), high - 1) if is_whole else point


def _octaves(a: sp.Rational, b: sp.Rational) -> float:
    x, y = sorted((a.p * b.q, b.p * a.q))
    return math.log1p((y - x) / x) / math.log(2)


def _undecided_bits(ratio: arb) -> float:
    """To add, unless its side of 1 is known, or the curve could not give the bits that it was asked for."""
    bits = ctx.prec - _GUARD
    return 0 if accuracy(ratio - 1) > 1 or bits > ROUGH and error(ratio) > 4 - bits else max(1, bits - 8)
