"""The signed weight of any block: cut the kernel at a rising degree, and take each polynomial's weight exactly.

The error is estimated. What a cut leaves out is linear in the later eigenvalues, with factors that fall as the degree
rises. So the last change, scaled by how far the largest of them has fallen since, measures it; and so does the change
before, in case the last was small by chance. A bound on the tail of tr kappa^3 is added, for a rough kernel, or one
whose small terms are followed by large ones.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from operator import truediv
from typing import ClassVar, NamedTuple

from flint import arb, arb_poly, ctx

from ...arithmetic.balls import UNKNOWN, ZERO, accuracy, error, tighter, widened
from ...arithmetic.precision import raise_precision, shortfall
from ...arithmetic.recurrences import Recurrence
from ...errors import Exhausted, TooLarge
from ...subgraphs.multigraph import Multigraph
from .apexes import Degrees, Frame, Suspension, Zonal
from .numeric import Numerics
from .series_parallel import Calculus, Routes, ZonalFunction

_SAFETY = 16
_LAST_DEGREE = 200


class _Tail(NamedTuple):
    """Of the degrees that a cut leaves out, and in the unit of one edge."""

    largest: arb  # eigenvalue
    norm: arb


class Truncation:
    """Of kappa on a block. A space may add to how it cuts."""

    recurrence: ClassVar[Recurrence]

    def __init__(self, block: Multigraph, source: Numerics, routes: Routes, bits: int, budget: float) -> None:
        """It aims at `bits` right bits."""
        self.bits = bits
        self.block, self.source, self.basis, self.routes, self.budget = block, source, source.basis, routes, budget
        self.suspension = _suspension(block)
        self._bits = self._places = 0  # of the latest reading
        self._functions: dict[int, ZonalFunction] = {}  # kappa^m
        self._counts: list[arb] = []

    def weight(self, enough: float) -> arb:
        """An error under 2^enough will do too."""
        bits, lost = self.bits, self.block.size * self.basis.bits * 0.7

        def missing(found: arb) -> float:
            nonlocal lost
            lost = ctx.prec - accuracy(found) if 0 < accuracy(found) < ctx.prec else lost
            return 0 if error(found) < enough - 4 or found.is_zero() else shortfall(found, bits + 4)

        best, weights = UNKNOWN, dict[int, arb]()
        with suppress(Exhausted, TooLarge):
            for degree in self.degrees():
                start = bits + int(lost) + degree + 8
                most = 3 * (start + self.block.size * self.basis.bits)
                weights[degree] = raise_precision(partial(self._cut, degree), missing, start, most)
                with ctx.workprec(bits + 64):
                    best = tighter(best, widened(weights[degree], self._doubt(weights)))
                if accuracy(best) >= bits or error(best) <= enough:
                    break
        return best if accuracy(best) > 0 else tighter(best, arb(0, self.source.ceiling(self.block)))

    def degrees(self) -> Iterator[int]:
        degree = 0
        while self.suspension and degree <= _LAST_DEGREE:
            yield degree
            degree += 2 * max(1, degree // 7 * (len(self.suspension.apexes) == 1))

    def _doubt(self, weights: dict[int, arb]) -> arb:
        tails, found = [self._tail(degree) for degree in list(weights)[-3:]], list(weights.values())[-3:]
        if tails[-1].norm.is_zero():
            return ZERO
        if len(found) < 3 or found[1].contains(0):  # then the changes say nothing
            return tails[-1].norm * len(self.block.edges) * self._tail(-1).norm * self._top ** (self.block.size - 2)
        first, second, last = tails
        changes = abs(found[2] - found[1]) / second.largest + abs(found[1] - found[0]) / first.largest * (
            second.norm / first.norm
        )
        edges, size = len(self.block.edges), self.block.size
        others = self._tail(-1).norm ** (size - 3) * edges * self.basis.d ** (arb(3 - edges) / 6)
        return last.largest * (_SAFETY * changes + last.norm**2 * others)

    @property
    def _top(self) -> arb:
        return max((f.top ** (arb(1) / m)).upper() for m, f in self._functions.items())

    def _cut(self, degree: int, bits: int) -> arb:
        if self._bits < bits or self._places < self.last_place(degree + 2):
            self._read(bits + degree + 24, self.last_place(degree + degree // 2 + 14))
        if not degree and 1 in self._functions:
            return ZERO
        functions = [self._functions[m] for *_, m in self.block.edges]
        blur = sum((f.low / f.top for f in functions), ZERO) * math.prod(f.top for f in functions)
        values = {m: list(map(truediv, f.c, self._counts)) for m, f in self._functions.items()}
        return widened(self.exactly(values, degree), blur)

    def _read(self, bits: int, places: int) -> None:
        """With degrees and bits to spare, for the next few cuts."""
        with ctx.workprec(bits + 32):
            calculus = Calculus(self.routes(bits)[0], self.source.request(bits, places), places // 2)
            factor, is_whole = (calculus.p * calculus.q).rsqrt(), calculus.reading.projection.rest.is_zero()
            self._bits, self._places, self._counts, self._functions = bits, places, calculus.counts, {}
            for m in {m for *_, m in self.block.edges}:
                c, low, high, top = calculus.edges(m)
                high, scale = ZERO if is_whole and m == 1 else high, factor**m
                self._functions[m] = ZonalFunction([x * scale for x in c], low * scale, high * scale, top * scale)

    def _tail(self, degree: int) -> _Tail:
        """The worst over the multiplicities."""
        kept, found = self.places(degree), []
        for m, f in self._functions.items():
            rest = [(x / n, x) for i, (x, n) in enumerate(zip(f.c, self._counts, strict=False)) if i not in kept]
            unit = f.top ** (arb(1 - m) / m)
            largest = max([(f.high / self._counts[len(f.c)].sqrt()).upper(), *[x.abs_upper() for x, _ in rest]])
            found.append((largest * unit, sum((x * y for x, y in rest), f.high * f.high).abs_upper().sqrt() * unit))
        return _Tail(*[max(map(arb.upper, x)) for x in zip(*found, strict=True)])

    def last_place(self, degree: int) -> int:
        return degree

    def places(self, degree: int) -> set[int]:
        """Those that a cut keeps."""
        return {self.basis.place(k) for k in range(degree + 1)}

    def exactly(self, values: dict[int, list[arb]], degree: int) -> arb:
        """From the eigenvalues, by place, for each multiplicity."""
        edges = {m: self.zonal([x[self.basis.place(k)] for k in range(degree + 1)]) for m, x in values.items()}
        return self.of_polynomials(self.block, edges, degree)

    def zonal(self, eigenvalues: list[arb]) -> Zonal:
        counts, polynomials = self.basis.multiplicities(self.last_place(len(eigenvalues)) + 1), self.polynomials()
        terms = (next(polynomials) * (x * counts[self.basis.place(k)]) for k, x in enumerate(eigenvalues))
        return Zonal(sum(terms, arb_poly()), eigenvalues)

    def polynomials(self) -> Iterator[arb_poly]:
        return self.recurrence.polynomials(arb_poly([0, 1]), self.basis.d)

    def of_polynomials(self, block: Multigraph, edges: dict[int, Zonal], degree: int) -> arb:
        if (suspension := _suspension(block)) is None:
            return self.by_placings(edges)
        request = self.source.request(ctx.prec)._replace(budget=self.budget)
        request.afford(self.labour(suspension) * suspension.cost(degree), ctx.prec)
        return suspension.weight(self.frames(len(suspension.apexes), suspension.reach(degree)), edges)

    def by_placings(self, edges: dict[int, Zonal]) -> arb:
        """For a graph that is too dense to have apexes."""
        raise Exhausted

    def labour(self, suspension: Suspension) -> float:
        return 1

    def frames(self, apexes: int, reach: Degrees) -> Iterator[Frame]:
        raise NotImplementedError


_suspension = lru_cache(maxsize=1024)(Suspension.of)
