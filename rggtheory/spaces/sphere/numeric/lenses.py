"""A staircase or a ramp and its square, eta, at the nodes of a quadrature in the angle.

Two caps of angular radii alpha and beta, with centres theta apart, meet in a lens of measure J(theta). It is constant
outside |alpha - beta| < theta < alpha + beta, and there, with c = cos(theta),

    J'(theta) = -((cos(alpha - beta) - c) (c - cos(alpha + beta)) / (1 - c^2))^((d-2)/2) / (2 pi).

A staircase is a sum of caps, so eta is a sum of lenses. A triangle is an edge times eta, and a 4-cycle is eta squared.
So each is one integral against the density of theta, as is any function of the two. J comes from the same tanh-sinh
nodes, by Stenger's sinc rule for indefinite integrals.

A ramp is continuous and piecewise linear, so its derivative is a staircase. The derivative of its eta is 1/d times
the uncentred eta of that staircase in dimension d + 2, as the Gegenbauer series of the two sides show.
"""

from __future__ import annotations

from functools import cached_property, lru_cache
from itertools import combinations_with_replacement, pairwise
from typing import NamedTuple

import sympy as sp
from flint import arb, arb_poly, ctx

from ....arithmetic.balls import ZERO, magnitude
from ....arithmetic.nodes import Nodes, tanh_sinh_nodes
from ....formulas.numbers import tight
from ....formulas.symbols import T
from ....kernels.profile import Profile
from ...common.basis import Basis
from .basis import SphereBasis
from .caps import Step, cap_beyond


class Outline(NamedTuple):
    """A staircase; or, with a slope, a ramp whose derivative is that slope plus these steps in dimension d + 2."""

    steps: list[Step]
    slope: arb | None = None


def outline(profile: Profile, sphere: Basis) -> Outline:
    order = profile.degree
    sphere = SphereBasis(sphere.exact + 2) if order else sphere

    def top(formula: sp.Expr) -> arb:
        return tight(formula.diff(T) if order else formula, profile.values)

    steps = [Step(cap_beyond(cut, sphere), side, top(outer - inner)) for cut, side, inner, outer in profile.jumps]
    return Outline(steps, top(profile.folds[0].left) if order else None)


class _Lens(NamedTuple):
    """Of two caps, with the product of their heights. Caps on opposite sides have their centres pi - theta apart."""

    difference: arb
    total: arb  # of the radii
    height: arb
    side: int  # -1 for opposite caps


class Node(NamedTuple):
    theta: arb
    weight: arb
    chance: arb  # the weight times the density of theta
    edge: arb
    eta: arb


class Staircase:
    """Only the midpoints of its balls count."""

    def __init__(self, outline: Outline, sphere: Basis, reach: int, finest: int) -> None:
        steps, self.slope, self.sphere, self.reach = *outline, sphere, reach
        self.power = sphere.d - 2 if self.slope is None else sphere.d
        self.caps = [(arb.atan2(arb(1), cap.rapidity.sinh()).mid(), side, height) for cap, side, height in steps]
        self.mean = sum((step.cap.mass * step.height for step in steps), ZERO)
        self.lenses = [
            _Lens(abs(x[0] - y[0]), x[0] + y[0], x[2] * y[2] * (1 if x is y else 2), x[1] * y[1])
            for x, y in combinations_with_replacement(self.caps, 2)
        ]
        cuts = [ZERO, arb.pi(), *(_from_pole(alpha, side) for alpha, side, _ in self.caps)]
        cuts += [_from_pole(end, lens.side) for lens in self.lenses for end in lens[:2]]
        descending = sorted((cut.mid() for cut in cuts), reverse=True)
        self.stretches = [(a, b) for b, a in pairwise(descending) if magnitude(b - a) > -finest]

    def nodes(self, level: int) -> list[Node]:
        return [node for stretch in self._by_stretch(level) for node in stretch]

    def _by_stretch(self, level: int) -> list[list[Node]]:
        """From theta = pi down. There only opposite caps meet, and at 0 they have parted."""
        rows, last, at_pi = [], ZERO, ZERO
        for low, high in self.stretches:
            nodes, middle = tanh_sinh_nodes(low, high, level, self.reach), (low + high) / 2
            falls, rises = (self._changes(nodes, middle, side) for side in (1, -1))
            changes = [x - y for x, y in zip(falls, rises, strict=True)]
            edge = sum(h for alpha, side, h in self.caps if _from_pole(middle, side) < alpha) - self.mean
            integrals = _integrals_to_the_end(changes, self.reach)
            rows.append([(*node, edge, last + x) for node, x in zip(nodes, integrals, strict=True)])
            last, at_pi = last + sum(changes), at_pi + sum(rises)
        peak, power, start = self.sphere.peak_density(), self.sphere.d - 2, at_pi - self.mean * self.mean
        return [
            [Node(x, w, peak * w * x.sin().abs_upper() ** power, edge, start + lens) for x, w, edge, lens in row]
            for row in rows
        ]

    def _changes(self, nodes: Nodes, middle: arb, side: int) -> list[arb]:
        """Each weight times -J', summed over the lenses of this side that change here."""
        lenses = [
            (x.difference.cos(), x.total.cos(), x.height / (2 * arb.pi()))
            for x in self.lenses
            if x.side == side and x.difference < _from_pole(middle, side) < x.total
        ]

        def slope(theta: arb) -> arb:
            sine, c = _from_pole(theta, side).mid().sin_cos()
            parts = (h * min(((a - c) * (c - b) / (sine * sine)).abs_upper(), one) ** half for a, b, h in lenses)
            return sum(parts, ZERO)

        half, one = self.power / 2, arb(1)
        return [weight * slope(theta) if lenses else ZERO for theta, weight in nodes]


class Ramp(Staircase):
    """The steps are those of its derivative."""

    def nodes(self, level: int) -> list[Node]:
        nodes, last, offset, d = [], ZERO, (rate := self.mean + (self.slope or ZERO)) * rate, self.sphere.d
        for stretch in self._by_stretch(level):
            changes = [node.weight * node.theta.sin() * (node.eta + offset) / d for node in stretch]
            for (theta, weight, chance, *_), x in zip(stretch, _integrals_to_the_end(changes, self.reach), strict=True):
                nodes.append(Node(theta, weight, chance, self._value(theta.cos()), last + x))
            last += sum(changes)
        edge, eta = sum(x.chance * x.edge for x in nodes), sum(x.chance * x.eta for x in nodes)
        return [Node(*node[:3], node.edge - edge, node.eta - eta) for node in nodes]

    def _value(self, t: arb) -> arb:
        return sum((h * (t - side * c) for c, side, h in self._kinks if side * t > c), (self.slope or ZERO) * t)

    @cached_property
    def _kinks(self) -> list[tuple[arb, int, arb]]:
        return [(alpha.cos(), side, h) for alpha, side, h in self.caps]


def _from_pole(theta: arb, side: int) -> arb:
    return theta if side > 0 else arb.pi() - theta


def _integrals_to_the_end(terms: list[arb], bits: int) -> list[arb]:
    """From each node on: the sum over j of terms[j] (1/2 + Si(pi (j - i))/pi), as one product of polynomials."""
    if all(map(arb.is_zero, terms)):
        return terms
    with ctx.workprec(bits + 16):
        sums = _sinc_shares(len(terms), ctx.prec) * arb_poly([x.mid() for x in terms])
    return [sums[len(terms) - 1 + i] for i in range(len(terms))]


@lru_cache(maxsize=16)
def _sinc_shares(length: int, precision: int) -> arb_poly:
    shares = [(arb.pi() * k).si() / arb.pi() + 0.5 for k in range(length)]
    return arb_poly([x.mid() for x in (*shares[:0:-1], *[1 - x for x in shares])])
