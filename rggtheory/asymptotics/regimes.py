"""Orders of growth, and the ranges of d over which they keep their ranking.

d has the size (x, y) if it is of order n^x (log n)^y. Two monomials swap ranks at no more than one size. A `Regime`
is the range just below a size. It remembers the next size down at which any comparison that it was asked for
would change, so whatever was derived in it holds down to there, and a few regimes cover every d.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from gmpy2 import mpq

from .. import work
from ..errors import Exhausted

Exponent: TypeAlias = mpq  # or a `SymbolicExponent`, which has the same operations
Size = tuple[Exponent, Exponent]
BOUNDED: Size = (mpq(0), mpq(0))
HUGE: Size = (mpq(10**6), mpq(0))
"""Its regime lies above every tie, however high."""
_MOST_REGIMES = 200


class NoLaw(Exception):
    """Its text says why none can be derived."""


def spend(microseconds: float) -> None:
    try:
        work.spend(microseconds)
    except Exhausted:
        raise NoLaw("the expansion takes too long") from None


class Monomial(NamedTuple):
    d: Exponent = mpq(0)
    n: Exponent = mpq(0)
    log: Exponent = mpq(0)

    def times(self, other: Monomial) -> Monomial:
        return Monomial(self.d + other.d, self.n + other.n, self.log + other.log)

    def over(self, other: Monomial) -> Monomial:
        return Monomial(self.d - other.d, self.n - other.n, self.log - other.log)

    def power(self, exponent: Exponent) -> Monomial:
        return Monomial(self.d * exponent, self.n * exponent, self.log * exponent)

    def at(self, size: Size) -> Size:
        """Its own size, when d has this one."""
        return self.d * size[0] + self.n, self.d * size[1] + self.log


UNIT = Monomial()


class Regime:
    def __init__(self, size: Size) -> None:
        self.size, self.floor = size, BOUNDED
        self._sides: dict[tuple[Exponent, Exponent, Exponent], int] = {}

    def compare(self, a: Monomial, b: Monomial = UNIT) -> int:
        """1 if a grows faster than b, -1 if slower, and 0 if they are the same."""
        ratio = d, n, log = a.d - b.d, a.n - b.n, a.log - b.log
        if not (n or log) and isinstance(d, mpq):  # the same in every regime
            return (d > 0) - (d < 0)
        if (side := self._sides.get(ratio)) is None:
            side = self._sides[ratio] = self._side(*ratio)
        return side

    def _side(self, d: Exponent, n: Exponent, log: Exponent) -> int:
        if d == 0:
            return 0 if (n, log) == BOUNDED else 1 if (n, log) > BOUNDED else -1
        side = 1 if d > 0 else -1
        if (n, log) == BOUNDED:
            return side
        tie = (-n / d, -log / d)
        if self.size is not HUGE and not tie < self.size:
            return -side
        self.floor = max(self.floor, tie)
        return side

    def still_holds(self) -> bool:
        """Whether every comparison comes out as it did, now that a symbolic exponent has moved. The floor moves too."""
        self.floor = BOUNDED
        return all(self._side(*ratio) == side for ratio, side in self._sides.items())

    def largest(self, *monomials: Monomial | None) -> Monomial | None:
        best = None
        for monomial in monomials:
            if monomial is not None and (best is None or self.compare(monomial, best) > 0):
                best = monomial
        return best


def descending(size: Size) -> Iterator[Regime]:
    """Regimes from this size down to bounded d. Each must be used before the next is drawn."""
    for _ in range(_MOST_REGIMES):
        if not size > BOUNDED:
            return
        regime = Regime(size)
        yield regime
        size = regime.floor
    raise NoLaw("the kernel has too many scales")
