"""The cutoff t with P(<X, Y> > t) = p, for X and Y from N(0, diag(alpha)).

M(s) = E exp(s <X, Y>) = prod (1 - alpha^2 s^2)^(-1/2), and the probability is the integral of M(s) exp(-st)/(2 pi i s)
upwards between the pole at 0 and the cut from 1/max(alpha). The contour crosses at the saddle point, so nothing cancels
even far in the tail. It is a hyperbola that leans to the right by pi/8: exp(-st) then falls along it when there are few
variances, and M still falls like a Gaussian when there are many. The trapezoid rule converges geometrically, and its
error is estimated from every other node. M does not depend on t, so each node is computed once for the whole search.
"""

from __future__ import annotations

import cmath
import math
from itertools import count, zip_longest

import sympy as sp
from flint import acb, acb_poly, arb, arb_poly, ctx
from mpmath import mpf

from ..arithmetic.balls import UNKNOWN, ZERO, magnitude, widened
from ..arithmetic.roots import middle, refine_root
from ..errors import Exhausted
from ..formulas.numbers import tight
from ..isolation import mp
from .variances import Group, Variances, norm

_CHUNK = 48
_BUDGET = 1.5e7  # microseconds of modelled work


class Split:
    """The variances for |s| <= radius: those with alpha |s| over `share` one by one, and power sums of the others."""

    def __init__(self, groups: list[Group], radius: arb, share: float, step: int, bits: int) -> None:
        self.atoms = [atom for group in groups if not group.reach * radius <= share for atom in group.atoms()]
        lengths = [(group, _terms(group, radius, step, bits)) for group in groups if group.reach * radius <= share]
        self.work = sum(group.effort * length for group, length in lengths)
        if self.work > _BUDGET / 2:
            raise Exhausted
        columns = zip_longest(*[group.sums(step, length) for group, length in lengths], fillvalue=ZERO)
        self.sums: list[arb] = [sum(column, ZERO) for column in columns]


def _terms(group: Group, radius: arb, step: int, bits: int) -> int:
    """The powers that count. Those up to the fourth are the first to differ between models, so they stay longer."""
    ratio, room = group.reach * radius, bits + group.count.bit_length()
    fall = min(-float(ratio.log()) / math.log(2), 1e9) if ratio > 0 else 1e9
    return max(math.ceil(room / (step * fall)) - 1, 4 // step if room > 2 * fall else 0)


class _Part:
    """log M for |s| up to a radius, in u = s^2. The listed variances are multiplied out, to share one logarithm."""

    def __init__(self, split: Split, radius: float) -> None:
        self.squares = [(x * x, count) for x, count in split.atoms]
        self.series = acb_poly([0, *[x / (2 * k) for k, x in enumerate(split.sums, 1)]])
        self.repeated = [atom for atom in self.squares if atom[1] > 1]
        self.unit = arb((1, 2 * int(radius)))
        single = [x * self.unit for x, count in self.squares if count == 1]
        self.rough = [float(x) for x in single]
        with ctx.extraprec(_CHUNK):  # Horner's rule loses up to a bit a factor
            chunks = [single[i : i + _CHUNK] for i in range(0, len(single), _CHUNK)]
            self.products = [acb_poly(math.prod([arb_poly([1, -x.mid()]) for x in chunk])) for chunk in chunks]
        self.effort = 10 * len(self.repeated) + len(single) + self.series.length()  # in products

    def __call__(self, u: acb) -> acb:
        with ctx.extraprec(_CHUNK + len(self.products)):
            scaled = (u / self.unit).mid()
            product = math.prod([factor(scaled) for factor in self.products], start=acb(1))
        z, log = complex(scaled), product.log() if product.real > 0 else (-product).log() + acb(0, arb.pi())
        turns = round((sum([cmath.phase(1 - x * z) for x in self.rough]) - float(log.imag)) / (2 * math.pi))
        listed = sum(((1 - x * u).log() * count for x, count in self.repeated), log + acb(0, 2 * turns * arb.pi()))
        return self.series(u) - listed / 2


class Cumulant:
    """s -> log M(s), to within 2^-bits."""

    def __init__(self, variances: Variances, bits: int) -> None:
        self.groups, self.bits = variances.groups(), bits
        self.deviation = norm(self.groups)
        self._parts: dict[float, _Part] = {}
        self.work = 0.0

    def __call__(self, s: acb) -> acb:
        part = self._for(s)
        self.work += part.effort * (0.4 + (self.bits / 700) ** 1.6)
        if self.work > _BUDGET:
            raise Exhausted
        return part(s * s)

    def slopes(self, s: arb) -> tuple[arb, arb] | None:
        """The first two derivatives at a real point, if it lies before the cut."""
        part, u = self._for(s), s * s
        if not all(x * u < 1 for x, _ in part.squares):
            return None
        ratios, slope = [(x / (1 - x * u), count) for x, count in part.squares], part.series.derivative()
        first = slope(u).real + sum(x * count for x, count in ratios) / 2
        second = slope.derivative()(u).real + sum(x * x * count for x, count in ratios) / 2
        return 2 * s * first, 2 * first + 4 * u * second

    def _for(self, s: acb | arb) -> _Part:
        radius = max(magnitude(s), magnitude(2 / self.deviation))
        if radius not in self._parts:
            split = Split(self.groups, arb((1, int(radius))), 0.8, 2, self.bits + 8)
            self.work += split.work
            self._parts[radius] = _Part(split, radius)
        return self._parts[radius]


def cutoff(variances: Variances, p: sp.Expr, bits: int) -> arb:
    """For p < 1/2. If the work passes the budget, it settles for fewer bits."""
    with ctx.workprec(bits + 512):
        mass = tight(p, {})
        working = bits + _closeness(mass) + 16
    try:
        with ctx.workprec(working + 40), mp.workprec(working + 40):
            contour = _Contour(Cumulant(variances, working), mass, working)
            return _solve(contour, bits + 2).exp() * contour.guess
    except Exhausted:
        return cutoff(variances, p, bits // 3) if bits > 30 else UNKNOWN


def _closeness(p: arb) -> int:
    """In bits, to 1/2. The cutoff is then small, and known only through what the tail lacks of 1/2."""
    return max(0, -int(magnitude(1 - 2 * p)))


def _saddle(cumulant: Cumulant, p: arb) -> tuple[arb, arb, arb]:
    """A real s, with the t for which it is the saddle and the width there, such that the tail is roughly p."""
    low, high, s, found = arb(0), None, 1 / (2 * cumulant.deviation), None
    for _ in range(400):
        slopes = cumulant.slopes(s)
        miss = -math.inf
        if slopes is not None:
            t, width = slopes[0] - 1 / s, (slopes[1] + 1 / (s * s)).rsqrt()
            tail = cumulant(acb(s)).real - s * t + (width / (s * p)).log() - math.log(2 * math.pi) / 2
            miss = float(tail) if t > 0 else math.inf
            found = (s, t.mid(), width.mid()) if t > 0 else found
        low, high = (s, high) if miss > 0 else (low, s)
        if found and (abs(miss) < 0.1 or high is not None and high - low < found[2] / 64):
            return found
        s = (s * 1.5 if high is None else (low + high) / 2).mid()
    raise Exhausted


class _Contour:
    def __init__(self, cumulant: Cumulant, p: arb, bits: int) -> None:
        self.cumulant, self.p, self.bits = cumulant, p, bits
        self.vertex, guess, width = _saddle(cumulant, p)
        self.guess = min(guess, ((0.5 - p) * 2.5 * cumulant.deviation).mid()) if p > 0.3 else guess
        # Twice this step would do, within a strip of half-width 0.3 around the hyperbola's parameter.
        self.step, self.scale = arb(math.pi * 0.3 / (bits * math.log(2))), width * 1.5
        self._nodes: dict[int, tuple[acb, acb]] = {}
        self.extra = 16 + _closeness(p)

    def _node(self, j: int) -> tuple[acb, acb]:
        """s, and the log of the rest of the integrand. The lower half mirrors them."""
        if j not in self._nodes:
            with ctx.workprec(self.bits + 40):
                turn = acb(j * self.step, -arb.pi() / 8)
                s = self.vertex + self.scale * (acb(0, 1) * turn.sinh() - (arb.pi() / 8).sin())
                self._nodes[j] = (s, self.cumulant(s) + (self.scale * turn.cosh() / s).log())
        return self._nodes[j]

    def tail(self, t: arb, bits: int) -> arb:
        """Fewer bits need only some of the nodes."""
        stride = 1 << max(0, (self.bits // bits).bit_length() - 1)
        step, sums, least = self.step * stride, [arb(0), arb(0)], self.p.log() - bits * math.log(2) - 2
        for j in count():
            s, log = self._node(j * stride)
            exponent = log - s * t
            sums[j % 2] += exponent.exp().real / (1 if j else 2)
            if exponent.real < least and j * step > 1:
                break
        return widened(sums[0] + sums[1], abs(sums[0] - sums[1]) + least.exp() * 4 / step) * step / arb.pi()

    def miss(self, x: mpf, bits: int = 20) -> arb:
        """At t = guess * e^x: the log of a ratio of odds, which keeps its size both in the tail and near 1/2."""
        bits = min(self.bits, bits + self.extra)
        with ctx.workprec(bits + 40):
            tail = self.tail(self.guess * arb(x).exp(), bits)
            found = (tail / self.p * (0.5 - self.p) / (0.5 - tail)).log()
        if not found.is_finite():
            raise Exhausted
        return found


def _solve(contour: _Contour, bits: int) -> arb:
    """Steps start short, since the contour is good only near the guess."""
    last = (mp.zero, middle(contour.miss(mp.zero)))
    stride = min(mp.one / 8, middle(0.5 / (contour.vertex * contour.guess))) * (1 if last[1] > 0 else -1)
    for _ in range(200):
        point = (last[0] + stride, middle(contour.miss(last[0] + stride)))
        if point[1] * last[1] <= 0:
            return refine_root(contour.miss, last, point, bits)
        last, stride = point, stride * 1.5
    raise Exhausted
