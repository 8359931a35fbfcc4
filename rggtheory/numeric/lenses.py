"""Means of a step and its square, eta, by geometry: for low dimensions, where its eigenvalues fall too slowly.

Two caps of angular radius alpha, with centres theta apart, meet in a lens of measure J(theta). J(2 alpha) = 0, and

    J'(theta) = -(1 - cos^2(alpha)/cos^2(theta/2))^((d-2)/2) / (2 pi).

A triangle is an edge and a point in its lens, and a 4-cycle is any pair and two points in theirs. So each is one
integral against the density of theta, as is any function of the edge and of J. J comes from the same tanh-sinh
nodes, by Stenger's sinc rule for indefinite integrals. The error is estimated by the change as the step halves.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise

from flint import fmpz_poly

from ..isolation import mp
from .estimate import Estimate, Exhausted, fixed, floating, mpf, size
from .projection import Request
from .sphere import Sphere
from .tanh_sinh import tanh_sinh_nodes

HIGHEST_DIMENSION = 300  # J spans a factor of about 2^(d/2), all of which must be carried
Integrand = Callable[[int, mpf], mpf]  # of whether side*T passes the cutoff, and of J


def lens_mean(integrand: Integrand, rapidity: mpf, side: int, request: Request) -> Estimate:
    """For the caps side*T > tanh(rapidity). The integrand may lose a few bits to rounding."""
    reach = request.bits + int(request.sphere.approximate) // 2
    best, previous = None, None
    with mp.workprec(2 * reach + 32):  # nodes come within 2^-reach of pi, where the cosines cancel
        alpha = mp.atan2(1, mp.sinh(rapidity))
        for level in range(3, 20):
            try:
                request.afford(2**level * 40_000 * max(1, reach.bit_length() / 6), reach)
            except Exhausted:
                break
            terms = _Lenses(alpha, request.sphere, level, reach).terms(integrand, side)
            value = mp.fsum(terms)
            if previous is not None:
                rounding = size(mp.fsum(terms, absolute=True)) - request.bits + 4
                best = Estimate(value, max(size(value - previous), rounding))
                if best.error <= rounding + 12:
                    break
            previous = value
    if best is None:
        raise Exhausted
    return best


class _Lenses:
    def __init__(self, alpha: mpf, sphere: Sphere, level: int, reach: int) -> None:
        self.alpha, self.sphere, self.level, self.reach, self.power = alpha, sphere, level, reach, sphere.d - 2

    def terms(self, integrand: Integrand, side: int) -> list[mpf]:
        """Of the quadrature, from theta = pi down, so that J adds up from zero."""
        cut, peak = self.alpha if side > 0 else mp.pi - self.alpha, self.sphere.peak_density()
        terms, last = [], mp.zero
        for high, low in pairwise(sorted({+mp.pi, 2 * self.alpha, cut, mp.zero}, reverse=True)):
            nodes = tanh_sinh_nodes(low, high, self.level, self.reach)
            edge, lenses = int((low < cut) == (side > 0)), [mp.zero] * len(nodes)
            if low < 2 * self.alpha:
                falls = [weight * self._fall(theta) for theta, weight in nodes]
                lenses = [last + x for x in _integrals_to_the_end(falls, self.reach)]
                last += mp.fsum(falls)
            terms += [
                peak * weight * abs(mp.sin(theta)) ** self.power * integrand(edge, lens)
                for (theta, weight), lens in zip(nodes, lenses, strict=True)
            ]
        return terms

    def _fall(self, theta: mpf) -> mpf:
        """-J'(theta)."""
        half = theta / 2
        base = mp.sin(self.alpha - half) * mp.sin(self.alpha + half) / mp.cos(half) ** 2
        return abs(base) ** (self.power / 2) / (2 * mp.pi)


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
