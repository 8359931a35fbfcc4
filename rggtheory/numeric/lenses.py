"""The third and fourth traces of a step by geometry, for low dimensions, where its eigenvalues fall too slowly.

Two caps of angular radius alpha, with centres theta apart, meet in a lens of measure J(theta). J(2 alpha) = 0, and

    J'(theta) = -(1 - cos^2(alpha)/cos^2(theta/2))^((d-2)/2) / (2 pi).

A triangle is an edge and a point in its lens, and a 4-cycle is any pair and two points in theirs. So each trace is
one integral of J or J^2 against the density of theta. J comes from the same tanh-sinh nodes, by Stenger's sinc rule
for indefinite integrals. The error is estimated by the change from one step to half of it.
"""

from __future__ import annotations

from functools import lru_cache

from flint import fmpz_poly

from ..isolation import mp
from .estimate import Estimate, Exhausted, fixed, floating, mpf, size
from .projection import Request
from .sphere import Sphere
from .tanh_sinh import tanh_sinh_nodes

HIGHEST_DIMENSION = 300  # J spans a factor of about 2^(d/2), all of which must be carried


def cycle_probability(m: int, rapidity: mpf, side: int, request: Request) -> Estimate:
    """That each of the m = 3 or 4 edges of a cycle has side*T > tanh(rapidity)."""
    reach = request.bits + int(request.sphere.approximate) // 2
    best, previous = None, None
    with mp.workprec(2 * reach + 32):  # nodes come within 2^-reach of pi, where the cosines cancel
        alpha = mp.atan2(1, mp.sinh(rapidity))
        for level in range(3, 20):
            try:
                request.afford(2**level * 40_000 * max(1, reach.bit_length() / 6), reach)
            except Exhausted:
                break
            value = _Lenses(alpha, request.sphere, level, reach).cycle(m, side)
            if previous is not None:
                best = Estimate(value, max(size(value - previous), size(value) - request.bits + 4))
                if best.accuracy >= request.bits - 16:
                    break
            previous = value
    if best is None:
        raise Exhausted
    return best


class _Lenses:
    def __init__(self, alpha: mpf, sphere: Sphere, level: int, reach: int) -> None:
        self.alpha, self.sphere, self.level, self.reach, self.power = alpha, sphere, level, reach, sphere.d - 2

    def cycle(self, m: int, side: int) -> mpf:
        alpha = self.alpha
        if m == 4:
            return self._integral(mp.zero, 2 * alpha, mp.zero, 2)
        if side < 0:
            return self._integral(mp.pi - alpha, 2 * alpha, mp.zero, 1) if 3 * alpha > mp.pi else mp.zero
        nodes = tanh_sinh_nodes(alpha, 2 * alpha, self.level, self.reach)
        return self._integral(mp.zero, alpha, mp.fsum(weight * self._fall(theta) for theta, weight in nodes), 1)

    def _fall(self, theta: mpf) -> mpf:
        """-J'(theta)."""
        half = theta / 2
        base = mp.sin(self.alpha - half) * mp.sin(self.alpha + half) / mp.cos(half) ** 2
        return abs(base) ** (self.power / 2) / (2 * mp.pi)

    def _integral(self, low: mpf, high: mpf, last: mpf, exponent: int) -> mpf:
        """Of J^exponent times the density of theta, where J(high) = last."""
        nodes = tanh_sinh_nodes(low, high, self.level, self.reach)
        lenses = _integrals_to_the_end([weight * self._fall(theta) for theta, weight in nodes], self.reach)
        densities = (weight * mp.sin(theta) ** self.power for theta, weight in nodes)
        return self.sphere.peak_density() * mp.fdot(densities, ((last + x) ** exponent for x in lenses))


def _integrals_to_the_end(terms: list[mpf], bits: int) -> list[mpf]:
    """From each node on: the sum over j of terms[j] (1/2 + Si(pi (j - i))/pi), as one product of polynomials."""
    count, places = len(terms), bits + 16 - int(max(map(size, terms)))
    shares = [_sinc_share(k, bits + 16) for k in range(count)]
    kernel = fmpz_poly([*shares[:0:-1], *[(1 << bits + 16) - x for x in shares]])
    sums = kernel * fmpz_poly([int(fixed(x, places)) for x in terms])
    return [floating(int(sums[count - 1 + i]), places + bits + 16) for i in range(count)]


@lru_cache(maxsize=2**14)
def _sinc_share(k: int, bits: int) -> int:
    with mp.workprec(bits + 8):
        return int(fixed(mp.si(mp.pi * k) / mp.pi + 0.5, bits))
