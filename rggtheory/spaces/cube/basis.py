"""The binomial law of T, and the Krawtchouk polynomials Q_k, with Q_k(1) = 1."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, count, islice, repeat
from operator import mul, truediv

import sympy as sp
from flint import arb, arb_poly, arb_series, ctx, fmpq

from ...arithmetic.balls import ZERO
from ...arithmetic.combinatorics import Number
from ...arithmetic.recurrences import Recurrence
from ...errors import Exhausted
from ...formulas.power_series import series_of
from ...isolation import series_length
from ..common.basis import Basis

KRAWTCHOUK = Recurrence(-1, 0)


def binomials(d: Number) -> Iterator[Number]:
    """C(d, k), the multiplicity of degree k."""
    found = d * 0 + 1
    for k in count():
        yield found
        found = found * (d - k) / (k + 1)


class CubeBasis(Basis):
    """The degrees are listed as 0, d, 1, d - 1, 2, ... Places after the last hold zeros."""

    def __init__(self, d: sp.Rational | fmpq, highest: int = 0) -> None:
        """With a `highest`, it stands for every dimension up to that."""
        super().__init__(d)
        self.size, self.highest, self._logs = int(d.p), max(int(d.p), highest), [0.0]

    @property
    def d(self) -> arb:
        return arb(self.size) if self.size == self.highest else arb(self.size).union(arb(self.highest))

    def place(self, k: int) -> int:
        return k if k > self.size else min(2 * k, 2 * (self.size - k) + 1)

    def degree(self, place: int) -> int:
        return place if place > self.size else self.size - place // 2 if place % 2 else place // 2

    def _multiplicities(self) -> Iterator[arb]:
        for x in islice(binomials(self.d), min(self.size // 2 + 1, 2**32)):
            yield from (x, x)
        yield from repeat(x)

    def _moment_ratios(self, powers: range) -> list[float]:
        """The moments are under the normal ones."""
        return [min(1, (j + 1) / self.approximate) for j in powers]

    def log_multiplicity(self, place: int) -> float:
        k = min(place, self.size) // 2
        for j in range(len(self._logs) - 1, k):
            self._logs.append(self._logs[j] + math.log2((self.size - j) / (j + 1)))
        return self._logs[k]

    def point(self, j: int | arb) -> arb:
        return (self.size - 2 * j) / arb(self.size)

    def chance(self, j: int | arb) -> arb:
        """Of j coordinates differing."""
        if self.size < 1000 and isinstance(j, int):
            return arb((math.comb(self.size, j), -self.size))
        with ctx.extraprec(self.bits + 16):
            logs = arb(self.size + 1).lgamma() - arb(j + 1).lgamma() - arb(self.size - j + 1).lgamma()
            return (logs - self.size * arb.const_log2()).exp()

    def chances(self, first: int, last: int) -> Iterator[arb]:
        """For each j from the first to the last."""
        return accumulate(range(first, last), lambda w, j: w * (self.size - j) / (j + 1), initial=self.chance(first))

    def of_polynomial(self, derivatives: list[arb], degrees: list[int]) -> list[arb]:
        """By E exp(xT) Q_k = tanh(x/d)^k cosh(x/d)^d, a series that is even but for its factor (x/d)^k."""
        if len(derivatives) + degrees[-1] >= self.size:
            raise Exhausted  # the polynomial would reach the mirrored degrees
        u, length = 1 / self.d, (len(derivatives) + 1) // 2
        (tanh, log_cosh), powers = _tanh_and_log_cosh(length | 15, ctx.prec | 63), [arb(1), u]
        powers += accumulate(repeat(u, 2 * length - 3), mul, initial=u * u)
        with series_length(length):
            row = arb_poly(arb_series([ZERO, *map(mul, log_cosh[1:length], powers[1::2])], prec=length).exp().coeffs())
        ratio = arb_poly(list(map(mul, tanh[:length], powers[::2])))
        found, scale = [], arb(1)
        for k in range(degrees[-1] + 1):
            if k in degrees:
                found.append(sum(map(mul, derivatives[k::2], row.coeffs()), ZERO) * scale)
            row, scale = (row * ratio).truncate(max(0, (len(derivatives) - k) // 2)), scale * u
        return found

    def product(self, a: list[arb], b: list[arb]) -> tuple[list[arb], arb]:
        """As t Q_k is a mean of Q_(k-1) and Q_(k+1), and (-1)^j turns degree k into d - k."""
        d, length = self.size, min(len(a) + len(b) + 1, self.size + 1)
        degrees, total = [self.degree(i) for i in range(length)], defaultdict[int, arb](arb)
        with ctx.extraprec(2 * len(a)):
            counts, u = self.multiplicities(length + len(b)), 1 / self.d
            previous = row = dict(zip(degrees, map(truediv, b, counts), strict=False))
            for i in range((min(len(a), d + 1) + 1) // 2):
                low, mirrored = a[2 * i], a[2 * i + 1] if 2 * i + 1 < min(len(a), d + 1) else ZERO
                for k, x in row.items():
                    total[k] += low * x
                    total[d - k] += mirrored * x
                step = {k: (k * row.get(k - 1, ZERO) + (d - k) * row.get(k + 1, ZERO)) * u for k in degrees}
                weight = i * u / (1 - i * u)
                previous, row = row, {k: x + (x - previous.get(k, ZERO)) * weight for k, x in step.items()}
            found = [total[k] * n for k, n in zip(degrees, counts, strict=False)]
        return found + [ZERO] * (len(a) + len(b) - 1 - length), ZERO


@lru_cache(maxsize=16)
def _tanh_and_log_cosh(length: int, bits: int) -> tuple[list[arb], list[arb]]:
    """The coefficients of tanh(x)/x and of log cosh x, in x^2."""
    with ctx.workprec(bits + 2 * length), series_of(2 * length + 2) as x:
        ratio = (1 - 2 / ((2 * x).exp() + 1)).coeffs()[1::2]
        return ratio, [ZERO, *[y / (2 * i + 2) for i, y in enumerate(ratio)]]
