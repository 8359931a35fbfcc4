"""How the spectrum of a fixed function changes with the dimension, enclosed over a whole range of d.

Let a_k = sqrt(N_k) E f(T) P_k(T). The formula that connects two families of Gegenbauer polynomials gives

    d a_k / d log d = -A_k a_k - (the sum over j >= 1 of L_kj a_(k+2j)),
    A_k  = the sum over i from 1 to k of d/(d + 2i - 2), less half of d log N_k / d log d,
    L_kj = (d/2) (1/j + 2/(d + 2k + 2j - 2)) sqrt(N_k / N_(k+2j)).

No degree is driven by a lower one, and A_k >= 0. So from one reading at the lowest d, each degree is enclosed in turn,
from the highest down. The later degrees enter only through their energy, the sum of a_k^2. That grows no faster than
the density of T does at any point, which is as fast as at 0.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property, reduce
from itertools import accumulate
from typing import NamedTuple

from flint import arb, arb_series, fmpq

from ....arithmetic.balls import ZERO
from ...common.basis import Basis
from ..numeric.basis import SphereBasis

Vanishes = Callable[[int], bool]
_TURNS = (fmpq(8, 3), fmpq(4))  # of d sqrt(N_k / N_(k+2)), for k = 1 and 0; every other rate is monotone in d


class Coordinates(NamedTuple):
    """a_k up to some degree, and a bound on the root of the energy in the later ones."""

    a: list[arb]
    rest: arb


class Flow:
    """From one sphere to another, for degrees up to `degree`. If it `is_still`, the variable is not d, but n."""

    def __init__(self, low: Basis, high: Basis, degree: int, is_still: bool) -> None:
        self.low, self.high, self.degree, self.is_still = low, high, degree, is_still
        self._spheres = (
            [low] if low is high else [low, high, *[SphereBasis(d) for d in _TURNS if low.exact < d < high.exact]]
        )
        self._roots = [[x.sqrt() for x in y.multiplicities(degree + 5)[: degree + 5]] for y in self._spheres]
        self._dimensions = [sphere.d for sphere in self._spheres]
        self._shares: dict[int, arb] = {}

    def up_to(self, degree: int) -> Flow:
        return self if degree == self.degree else Flow(self.low, self.high, degree, self.is_still)

    def _over(self, rate: Callable[[arb, list[arb]], arb]) -> arb:
        """The range of a function of d and the sqrt(N_k)."""
        return reduce(arb.union, map(rate, self._dimensions, self._roots))

    def _share(self, c: int) -> arb:
        if c not in self._shares:
            self._shares[c] = self._over(lambda d, _: d / (d + c))
        return self._shares[c]

    @cached_property
    def width(self) -> arb:
        """In log d."""
        return ZERO if self.low is self.high else (self.high.d / self.low.d).log().upper()

    @cached_property
    def d(self) -> arb_series:
        """Here, as in every series of two terms, the second is the slope in log d."""
        d = self.low.d.union(self.high.d)
        return arb_series([d, ZERO if self.is_still else d], prec=2)

    @cached_property
    def growth(self) -> arb:
        """The most by which the density of T rises anywhere."""
        return arb(1) if self.low is self.high else (self.high.peak_density() / self.low.peak_density()).upper()

    def root(self, k: int) -> arb:
        """sqrt(N_k)."""
        return self._over(lambda _, roots: roots[k])

    def scale(self, k: int) -> arb:
        """The most that 1/sqrt(N_k) is."""
        return (1 / self._roots[0][k]).upper()

    @cached_property
    def scales(self) -> list[arb_series]:
        """1/sqrt(N_k)."""
        values = [self._over(lambda _, roots, k=k: 1 / roots[k]) for k in range(self.degree + 1)]  # type: ignore[misc]
        if self.is_still:
            return [arb_series([x], prec=2) for x in values]
        return [arb_series([x, -x * rate], prec=2) for x, rate in zip(values, self._root_rates, strict=True)]

    @cached_property
    def _root_rates(self) -> list[arb]:
        """Half of d log N_k / d log d."""
        sums = accumulate((self._share(i - 2) for i in range(1, self.degree)), initial=ZERO)
        return [ZERO, *[(self._share(2 * k - 2) + x) / 2 for k, x in enumerate(sums, 1)]][: self.degree + 1]

    @cached_property
    def _harmonic(self) -> list[arb]:
        return list(accumulate((self._share(2 * i) for i in range(self.degree + 1)), initial=ZERO))

    @cached_property
    def _damping(self) -> list[arb]:
        return [(x - y).nonnegative_part() for x, y in zip(self._harmonic, self._root_rates, strict=False)]

    @cached_property
    def _steps(self) -> list[tuple[arb, arb]]:
        """sqrt(N_k / N_(k+2)), and d/2 times that."""
        ratios = [[x / y for x, y in zip(roots, roots[2:], strict=False)] for roots in self._roots]
        return [
            (reduce(arb.union, row), reduce(arb.union, map(arb.__mul__, row, self._dimensions)) / 2)
            for row in zip(*ratios, strict=True)
        ]

    @cached_property
    def _inverses(self) -> list[arb]:
        """2/(d + 2i), for L_kj at i = k + j - 1."""
        return [self._over(lambda d, _, i=i: 2 / (d + 2 * i)) for i in range(self.degree + 1)]  # type: ignore[misc]

    def _drive(self, k: int, a: list[arb], rest: arb, vanishes: Vanishes) -> arb:
        """Minus the sum of L_kj a_(k+2j). Past the last degree it is bounded by Cauchy-Schwarz."""
        last, steps, inverses = (self.degree - k) // 2 + 1, self._steps, self._inverses
        total = ZERO
        if not vanishes(k + 2 * last):
            later = (1 + 4 * last * steps[k + 2 * last][0].upper() ** 2).sqrt()
            total = arb(0, rest * later * (inverses[k + last - 1] + 1 / arb(last)))
        for j in range(last - 1, 0, -1):
            total = total * steps[k + 2 * j][0] + a[k + 2 * j] * (inverses[k + j - 1] + 1 / arb(j))
        return -steps[k][1] * total

    def carry(self, start: Coordinates, vanishes: Vanishes) -> Coordinates:
        """From the lowest d to every d."""
        if self.low is self.high:
            return start
        a, rest = list(start.a), (start.rest * self.growth.sqrt()).upper()
        for k in range(self.degree, -1, -1):
            if not vanishes(k):
                damping = self._damping[k]
                decay = (-damping.upper() * self.width).exp()
                memory = min(self.width, (1 / damping.lower()).upper()) if damping > 0 else self.width
                a[k] = a[k].union(a[k] * decay) + (self._drive(k, a, rest, vanishes) * memory).union(ZERO)
        return Coordinates(a, rest)

    def slopes(self, carried: Coordinates, vanishes: Vanishes) -> list[arb]:
        a, rest = carried
        return [
            ZERO if self.is_still or vanishes(k) else self._drive(k, a, rest, vanishes) - self._damping[k] * x
            for k, x in enumerate(a)
        ]

    def speed(self, rest: arb) -> arb:
        """For every later degree and m >= 1, a bound on the slope of N_k^(1/m) lambda_k, over N_k^(1/m).

        As k grows, the first sum in A_k gains at most d/(d - 2) times what log sqrt(N_k) does.
        """
        if self.is_still or rest.is_zero():
            return ZERO
        rate = self._harmonic[-1].upper().max(self.low.d / (self.low.d - 2)) + 2.6 * self._steps[self.degree + 1][1]
        return rest * rate * self.scale(self.degree + 1)

    def rescaled_reach(self) -> list[arb]:
        """The most that each a_k of g(sqrt(d) t) moves, over the root of its variance. It needs d > 17.

        The slope is at most the norm of S sqrt(N_k) P_k, where S is that of the log of the density of sqrt(d) T. With
        X = T^2/(1 - T^2), S is a constant plus a term between -3X/2 and d X^2/4; and the m-norm of X is at most
        m/(d - 1 - 2m).
        """
        d = self.low.d
        score = 2 * (16 * d / (d - 17) ** 2 + 6 / (d - 9))  # its 4-norm, which falls at least as 1/d does
        return [score * norm_bound(k, 2 * k, d).sqrt() for k in range(self.degree + 1)]


def norm_bound(k: int, m: int, d: arb) -> arb:
    """The square of the (2m/k)-norm of sqrt(N_k) P_k, at most, in dimension d or more.

    By Laplace's integral P_k(t)^2 <= (t^2 + k/d)^k, and the m-norm of T^2 is at most m/d.
    """
    return math.prod(((m + k) * (1 + i / d) / (i + 1) for i in range(k)), start=arb(1))
