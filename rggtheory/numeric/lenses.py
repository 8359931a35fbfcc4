"""Means of a staircase or a ramp and its square, eta, by geometry: at low d its eigenvalues fall too slowly.

Two caps of angular radii alpha and beta, with centres theta apart, meet in a lens of measure J(theta). It is constant
outside |alpha - beta| < theta < alpha + beta, and there, with c = cos(theta),

    J'(theta) = -((cos(alpha - beta) - c) (c - cos(alpha + beta)) / (1 - c^2))^((d-2)/2) / (2 pi).

A staircase is a sum of caps, so eta is a sum of lenses. A triangle is an edge times eta, and a 4-cycle is eta squared.
So each is one integral against the density of theta, as is any function of the two. J comes from the same tanh-sinh
nodes, by Stenger's sinc rule for indefinite integrals. The error is estimated by the change as the step halves.

A ramp is continuous and piecewise linear, so its derivative is a staircase. The derivative of its eta is 1/d times
the uncentred eta of that staircase in dimension d + 2, as the Gegenbauer series of the two sides show.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from itertools import combinations_with_replacement, count, pairwise
from typing import NamedTuple

from flint import fmpz_poly

from ..isolation import mp
from .caps import Outline
from .estimate import UNKNOWN, Estimate, Exhausted, fixed, floating, mpf, size
from .projection import Request
from .sphere import Sphere
from .tanh_sinh import tanh_sinh_nodes

HIGHEST_DIMENSION = 300  # J spans a factor of about 2^(d/2), all of which must be carried
MOST_STEPS = 4  # the work grows as the fourth power of their number
Integrand = Callable[[mpf, mpf], mpf]  # of the centred kernel, and of its eta


class Geometry:
    """The kernel and its eta at the nodes, which are kept for the next mean."""

    def __init__(self, outline: Outline, request: Request) -> None:
        self.request, self.reach = request, request.bits + int(request.sphere.approximate) // 2
        # Nodes come within 2^-reach of the ends of the smallest cap, whose radius is about exp(-rapidity).
        # Cosines cancel there, by twice as many bits.
        finest = self.reach + 8 + int(1.5 * max(step.cap.rapidity for step in outline.steps))
        request.afford(1000, finest)
        self.precision, self.cost = 2 * finest + 24, 40_000 * len(outline.steps)
        with mp.workprec(self.precision):
            shape = (_Staircase if outline.slope is None else _Ramp)(outline, request.sphere, self.reach, finest)
        self._nodes = cache(shape.nodes)

    def mean(self, integrand: Integrand, bits: int) -> Estimate:
        """The integrand may lose a few bits to rounding."""
        best, previous = UNKNOWN, None
        with mp.workprec(self.precision), suppress(Exhausted):
            for level in count(3):
                self.request.afford(2**level * self.cost * max(1, self.reach.bit_length() / 6), self.reach)
                terms = [node.chance * integrand(node.edge, node.eta) for node in self._nodes(level)]
                value = mp.fsum(terms)
                if previous is not None:
                    rounding = size(mp.fsum(terms, absolute=True)) - bits + 4
                    best = Estimate(value, max(size(value - previous), rounding))
                    if best.error <= rounding + 12:
                        break
                previous = value
        if best is UNKNOWN:
            raise Exhausted
        return best


class _Lens(NamedTuple):
    """Of two caps, with the product of their heights. Caps on opposite sides have their centres pi - theta apart."""

    difference: mpf
    total: mpf  # of the radii
    height: mpf
    side: int  # -1 for opposite caps


class _Node(NamedTuple):
    theta: mpf
    weight: mpf
    chance: mpf  # the weight times the density of theta
    edge: mpf
    eta: mpf


class _Staircase:
    def __init__(self, outline: Outline, sphere: Sphere, reach: int, finest: int) -> None:
        steps, self.slope, self.sphere, self.reach = *outline, sphere, reach
        self.power = sphere.d - 2 if self.slope is None else sphere.d
        self.caps = [(mp.atan2(1, mp.sinh(cap.rapidity)), side, height.value) for cap, side, height in steps]
        self.mean = mp.fsum(step.cap.mass * step.height.value for step in steps)
        self.lenses = [
            _Lens(abs(x[0] - y[0]), x[0] + y[0], x[2] * y[2] * (1 if x is y else 2), x[1] * y[1])
            for x, y in combinations_with_replacement(self.caps, 2)
        ]
        cuts = {mp.zero, +mp.pi, *(_from_pole(alpha, side) for alpha, side, _ in self.caps)}
        cuts.update(_from_pole(end, lens.side) for lens in self.lenses for end in lens[:2])
        self.stretches = [(a, b) for b, a in pairwise(sorted(cuts, reverse=True)) if size(b - a) > -finest]

    def nodes(self, level: int) -> list[_Node]:
        return [node for stretch in self._by_stretch(level) for node in stretch]

    def _by_stretch(self, level: int) -> list[list[_Node]]:
        """From theta = pi down. There only opposite caps meet, and at 0 they have parted."""
        rows, last, at_pi = [], mp.zero, mp.zero
        for low, high in self.stretches:
            nodes, middle = tanh_sinh_nodes(low, high, level, self.reach), (low + high) / 2
            falls, rises = (self._changes(nodes, middle, side) for side in (1, -1))
            changes = [x - y for x, y in zip(falls, rises, strict=True)]
            edge = mp.fsum(h for alpha, side, h in self.caps if _from_pole(middle, side) < alpha) - self.mean
            integrals = _integrals_to_the_end(changes, self.reach)
            rows.append([(*node, edge, last + x) for node, x in zip(nodes, integrals, strict=True)])
            last, at_pi = last + mp.fsum(changes), at_pi + mp.fsum(rises)
        peak, power, start = self.sphere.peak_density(), self.sphere.d - 2, at_pi - self.mean**2
        return [
            [_Node(x, w, peak * w * abs(mp.sin(x)) ** power, edge, start + lens) for x, w, edge, lens in row]
            for row in rows
        ]

    def _changes(self, nodes: list[tuple[mpf, mpf]], middle: mpf, side: int) -> list[mpf]:
        """Each weight times -J', summed over the lenses of this side that change here."""
        lenses = [
            (mp.cos(x.difference), mp.cos(x.total), x.height / (2 * mp.pi))
            for x in self.lenses
            if x.side == side and x.difference < _from_pole(middle, side) < x.total
        ]

        def slope(theta: mpf) -> mpf:
            c, sine = mp.cos_sin(_from_pole(theta, side))
            return mp.fsum(h * min(abs((a - c) * (c - b)) / (sine * sine), mp.one) ** half for a, b, h in lenses)

        half = self.power / 2
        return [weight * slope(theta) if lenses else mp.zero for theta, weight in nodes]


class _Ramp(_Staircase):
    """The steps are those of its derivative."""

    def nodes(self, level: int) -> list[_Node]:
        nodes, last, offset, d = [], mp.zero, (self.slope + self.mean) ** 2, self.sphere.d
        for stretch in self._by_stretch(level):
            changes = [node.weight * mp.sin(node.theta) * (node.eta + offset) / d for node in stretch]
            for node, x in zip(stretch, _integrals_to_the_end(changes, self.reach), strict=True):
                nodes.append(node._replace(edge=self._value(mp.cos(node.theta)), eta=last + x))
            last += mp.fsum(changes)
        edge, eta = mp.fsum(x.chance * x.edge for x in nodes), mp.fsum(x.chance * x.eta for x in nodes)
        return [node._replace(edge=node.edge - edge, eta=node.eta - eta) for node in nodes]

    def _value(self, t: mpf) -> mpf:
        return self.slope * t + mp.fsum(h * side * max(side * t - c, 0) for c, side, h in self._kinks)

    @cached_property
    def _kinks(self) -> list[tuple[mpf, int, mpf]]:
        return [(mp.cos(alpha), side, h) for alpha, side, h in self.caps]


def _from_pole(theta: mpf, side: int) -> mpf:
    return theta if side > 0 else mp.pi - theta


def _integrals_to_the_end(terms: list[mpf], bits: int) -> list[mpf]:
    """From each node on: the sum over j of terms[j] (1/2 + Si(pi (j - i))/pi), as one product of polynomials."""
    if not any(terms):
        return terms
    length, places = len(terms), bits + 16 - int(max(map(size, terms)))
    shares = [_sinc_share(k, bits + 16) for k in range(length)]
    kernel = fmpz_poly([*shares[:0:-1], *[(1 << bits + 16) - x for x in shares]])
    sums = kernel * fmpz_poly([int(fixed(x, places)) for x in terms])
    return [floating(int(sums[length - 1 + i]), places + bits + 16) for i in range(length)]


@lru_cache(maxsize=2**14)
def _sinc_share(k: int, bits: int) -> int:
    with mp.workprec(bits + 8):
        return int(fixed(mp.si(mp.pi * k) / mp.pi + 0.5, bits))
