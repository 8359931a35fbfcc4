"""How large a product of eigenvalues can be, if each unit of load may bring a fraction of a cycle."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from gmpy2 import mpq

from .regimes import UNIT, Monomial, NoLaw, spend
from .series import SeriesRing


class Envelope:
    """`size(m, k)` bounds lambda_k of (K - p)^m. Each unit of load may bring a factor `share`."""

    def __init__(
        self, space: SeriesRing, size: Callable[[int, int], Monomial | None], share: Monomial, may_level: bool
    ) -> None:
        self.regime, self._size, self._share = space.regime, size, share
        self._may_level = may_level
        self._resolved = space.depth
        self._gain, self.of = cache(self._gain_at), cache(self._largest)

    def _gain_at(self, m: int, k: int) -> Monomial | None:
        size = self._size(m, k)
        return size and size.times(self._share.power(mpq(k)))

    def _largest(self, orders: tuple[int, ...], length: int) -> Monomial | None:
        """Over all loads on edges of these multiplicities that add up to at least this length."""
        if not orders:
            return None if length else UNIT
        spend(8 * length)
        pairs = ((self._gain(orders[0], k), self.of(orders[1:], max(0, length - k))) for k in range(length))
        beyond = (self._beyond(orders[0], length), self.of(orders[1:], 0))
        return self.regime.largest(*[x.times(y) for x, y in (*pairs, beyond) if x and y])

    def _beyond(self, m: int, least: int) -> Monomial | None:
        """Past the degrees that a series of this depth resolves, the gains fall in each parity."""
        last = max(least, self._resolved) + 2
        for before, after in ((self._gain(m, k - 2), self._gain(m, k)) for k in (last + 1, last + 2)):
            if before and after and self.regime.compare(after, before) >= self._may_level:
                raise NoLaw("every degree counts in the graph's weight")
        return self.regime.largest(*[self._gain(m, k) for k in range(least, last + 1)])
