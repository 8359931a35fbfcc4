"""A kernel's spectrum enclosed over a range of d, or of n, and the signed weights that follow from it."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import islice
from operator import mul

from flint import arb

from ....arithmetic.balls import UNKNOWN, ZERO, magnitude, tighter
from ....arithmetic.jets import Jet, jet, within
from ..exact.gegenbauer import polynomials, times_polynomial
from .flow import Flow, Vanishes, norm_bound

_MOST_BARE_DEGREES = 40


def _product(*factors: Jet) -> Jet:
    """A product of wide balls pokes out far below its least value, so that one is taken from their ends."""
    found = reduce(mul, factors)
    if found[0].rel_accuracy_bits() > 3 or not found[0].is_finite():
        return found
    values = [x[0] for x in factors]
    if not (least := reduce(mul, map(arb.abs_lower, values))) > 0:
        return found
    return jet(least.union(reduce(mul, map(arb.abs_upper, values))) * found[0].mid().sgn(), found[1])


@dataclass(frozen=True)
class EnclosedSpectrum:
    """Of K - p if it is `raw`, and else of kappa. a[k] is sqrt(N_k) lambda_k, and a[0] is zero.

    Of the later degrees, `energy` bounds the sum of a_k^2, `largest` each |lambda_k|, and `speed` its slope.
    """

    flow: Flow
    p: Jet
    q: Jet
    a: list[Jet]
    energy: arb
    largest: arb
    speed: arb = UNKNOWN
    raw: bool = True
    cube: Jet | None = None  # tr kappa^3, where it is known better than its terms are

    @cached_property
    def _factor(self) -> Jet:
        """Of K - p, to give this one."""
        return jet(1) if self.raw else (self.p * self.q).rsqrt()

    @property
    def unit(self) -> Jet:
        """The variance of an edge. The square of a centred edge is this, plus the skew times the edge."""
        return self.p * self.q if self.raw else jet(1)

    @property
    def skew(self) -> Jet:
        return (self.q - self.p) * self._factor

    def standardised(self) -> EnclosedSpectrum:
        factor = (self.p * self.q).rsqrt()
        size = factor[0].upper()
        return EnclosedSpectrum(
            self.flow,
            self.p,
            self.q,
            [x * factor for x in self.a],
            (self.energy * size * size).upper(),
            self.largest * size,
            self.speed * size + self.largest * factor[1].abs_upper(),
            False,
            None if self.cube is None else self.cube * factor**3,
        )

    @cached_property
    def eigenvalues(self) -> list[Jet]:
        return [x * scale for x, scale in zip(self.a, self.flow.scales, strict=True)]

    def rivals(self) -> list[Jet]:
        """The largest |lambda_k| is the largest of these."""
        return [*[x * side for x in self.eigenvalues[1:] for side in (1, -1)], within(self.largest, self.speed)]

    def trace(self, m: int, start: int = 1) -> Jet:
        """The sum of N_k lambda_k^m from this degree on. For m = 2, the later degrees' slope is estimated."""
        if m == 3 and self.cube is not None:
            return self.cube
        if m == 2:
            rate = ZERO if self.energy.is_zero() else 2 * self.speed / self.largest + 2 * self.flow.degree + 2
            return sum((_product(x, x) for x in self.a[start:]), within(self.energy, self.energy * rate))
        size = self.energy * self.largest ** (m - 3)
        pairs = zip(self.a[start:], self.flow.scales[start:], strict=True)
        terms = (_product(*[x] * m, *[y] * (m - 2)) for x, y in pairs)
        return sum(terms, within(size * self.largest, m * size * self.speed))

    def diamond(self) -> Jet:
        """E kappa eta^2, with eta cut at half the degrees.

        What that leaves out is bounded. Its slope is estimated, by the rate at which its part of tr kappa^4 may change.
        """
        top, square = self.p[0].max(self.q[0]) * self._factor[0], self.trace(4)
        crude = within(top * square[0])
        if self.flow.width > 1:
            return crude
        half = self.flow.degree // 2
        later = self.trace(4, half + 1)
        size = 2 * top * (square[0].upper() * later[0].abs_upper()).sqrt()
        rate = ZERO if size.is_zero() else sum(x[1].abs_upper() / x[0].abs_upper() for x in (later, square))
        found = self._diamond_of_head(half) + within(size, size * rate)
        return jet(tighter(found[0], crude[0]), found[1])

    def _diamond_of_head(self, half: int) -> Jet:
        """Row i holds E kappa P_i P_j for each j, by the recurrence in i."""
        d, c = self.flow.d, [x * x for x in self.a[: half + 1]]
        previous = row = self.eigenvalues
        total = jet(0)
        for i in range(half):
            step = times_polynomial([jet(0), jet(1)], row, d)
            weight = i / (d + (i - 2)) if i else 0
            previous, row = row, [x + (x - y) * weight for x, y in zip(step, previous, strict=False)]
            total += c[i + 1] * sum(x * y for x, y in zip(c, row, strict=False))
        return total


def bare_degree(rare: arb) -> int:
    """Up to which `by_density` knows more than that the energy is at most 1."""
    return int(max(1, min(-0.7 * magnitude(rare), _MOST_BARE_DEGREES)))


def by_density(flow: Flow, p: Jet, q: Jet, vanishes: Vanishes, ceiling: arb, raw: bool) -> EnclosedSpectrum:
    """For any kernel whose density is p. `ceiling` is another bound on every eigenvalue of kappa.

    With r = min(p, 1 - p), no eigenvalue of K - p passes r. By Hoelder's inequality, its a_k^2 is at most r^(2 - k/m)
    times `norm_bound`, for any m >= k.
    """
    rare = min(p[0].upper(), q[0].upper(), arb(0.5)).max(ZERO)
    m = math.ceil(max(flow.degree, min(-0.7 * magnitude(rare), 1e15)))
    largest = (rare / (1 - rare)).sqrt().min(ceiling).upper()
    sizes = [ZERO]
    for k in range(1, flow.degree + 1):
        square = rare ** (1 - arb(k) / m) / (1 - rare) * norm_bound(k, m, flow.low.d) if rare > 0 else ZERO
        sizes.append(ZERO if vanishes(k) else square.sqrt().min(arb(1)))
    if ceiling < flow.scale(1) or largest < flow.scale(flow.degree + 1):
        sizes = [ZERO] * len(sizes)  # the bound on the later degrees serves for all
    else:
        largest = flow.scale(flow.degree + 1 + vanishes(flow.degree + 1))
    deviation = (rare * (1 - rare)).sqrt() if raw else arb(1)
    a = [within(x * deviation) for x in sizes]
    return EnclosedSpectrum(flow, p, q, a, deviation * deviation, largest * deviation, raw=raw)


def polynomials_over(t: arb, d: arb, length: int) -> list[arb]:
    """P_k over a ball of t and one of d.

    Balls widen by a bit a step in the recurrence. So P_k is also bounded by its slopes, k^2 in t and 1 + log k in d.
    """
    centre = polynomials(t.mid(), d.mid())
    found = []
    for k, (x, y) in enumerate(islice(zip(polynomials(t, d), centre, strict=True), length)):
        by_slopes = y + arb(0, k * k * t.rad() + (1 + math.log(k + 1)) * d.rad())
        found.append(tighter(tighter(x, by_slopes), arb(0, 1)))
    return found


def later_polynomials(t: arb, d: arb, k: int) -> arb:
    """A bound on |P_j(t)| for every j >= k >= 2, by Laplace's integral: (t^2 + (1 - t^2) k/(d + k - 2))^(k/2)."""
    equator = k / (d + (k - 2))
    return ((equator + (1 - equator) * t.abs_upper() ** 2) ** (k / 2)).upper()
