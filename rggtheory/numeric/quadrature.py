"""Eigenvalues of any kernel by quadrature. Each node is evaluated once, and serves all degrees by the recurrence."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import count
from operator import mul

from flint import arb, ctx

from ..isolation import mp
from ..kernels.balls import REAL, magnitude
from ..kernels.evaluation import as_function, longest_number
from ..kernels.profile import Profile
from .estimate import ZERO, Estimate, Exhausted, fixed, floating, from_ball, mpf
from .floats import FLOATS
from .panels import TANH_SINH, Plan, Rule
from .projection import Projection, Request, by_parseval
from .tanh_sinh import tanh_sinh_nodes

Nodes = Iterable[tuple[mpf, mpf]]  # angle and weight


@lru_cache(maxsize=32)
def gauss_legendre(order: int, bits: int) -> list[tuple[mpf, mpf]]:
    """The positive nodes, with their weights, of the rule of this even order."""
    with ctx.workprec(bits):
        pairs = [arb.legendre_p_root(order, i, weight=True) for i in range(order // 2)]
    return [(from_ball(node).value, from_ball(weight).value) for node, weight in pairs]


def _rounded_order(order: int) -> int:
    """Up to one of 4, 6, 8, 12, 16, 24, ..., so that panels share their nodes."""
    unit = max(2, 1 << max(order.bit_length() - 2, 0))
    return -(-order // unit) * unit


class Quadrature:
    def __init__(self, profile: Profile) -> None:
        self.profile = profile

    def project(self, request: Request) -> Projection:
        return _Integration(self.profile, request).run()


class _Integration:
    """Sums are integers in units of 2^-places. The last of each list of sums is that of f^2 / 2^peak."""

    def __init__(self, profile: Profile, request: Request) -> None:
        self.profile, self.request, sphere = profile, request, request.sphere
        bits = request.bits + 8 + 2 * request.depth
        fineness = 96 + 2 * sphere.bits + longest_number(profile.formula, profile.values)
        self.half_logs = [math.floor(sphere.log_multiplicity(k) / 2) for k in range(request.degree + 1)] + [0]
        with ctx.workprec(fineness + bits):
            self.plan = Plan(profile, request, bits, 2 * (bits + max(self.half_logs) + fineness))
        self.places = int(max(self.half_logs) + 24 - self.plan.tolerance)
        heaviest = max(rule.mass for rule in self.plan.rules)
        # The recurrence for P_k may lose a factor k^2.
        self.bits = int(heaviest + self.places) + 2 * request.degree.bit_length()
        self.precision = -(-(self.bits + sphere.bits + 8) // 32) * 32
        self.work = 0.0

    def run(self) -> Projection:
        self._spend(sum(rule.order for rule in self.plan.rules), self.precision)
        totals = [0] * len(self.half_logs)
        for rule in self.plan.rules:
            with mp.workprec(self._precision_for(rule)):
                sums = self._tanh_sinh(rule) if rule.order == TANH_SINH else self._sums(rule, self._gauss_nodes(rule))
            totals = [x + y for x, y in zip(totals, sums, strict=True)]
        error = self.plan.tolerance + (2 * self.plan.count).bit_length()
        with mp.workprec(self.precision):
            peak = self.request.sphere.peak_density()
            *values, square = (
                Estimate(floating(x, self.places), error - half_log).scaled(peak)
                for x, half_log in zip(totals, self.half_logs, strict=True)
            )
            values = [ZERO if self.profile.vanishes(k) else x for k, x in enumerate(values)]
            return by_parseval(values, square.scaled(mp.ldexp(1, self.plan.peak)), self.request.sphere)

    def _spend(self, nodes: int, precision: int) -> None:
        self.work += nodes * (600 * (precision / self.precision) ** 1.6 + 5 * self.request.degree)
        self.request.afford(self.work, self.precision)

    def _precision_for(self, rule: Rule) -> int:
        """Raise the precision until cancellation within the formula is harmless at the outermost nodes."""
        stretch, low, high = rule.panel
        with ctx.workprec(self.precision):
            allowed = -self.places + 16 - magnitude(self.plan.weight(low) * rule.panel.half_width)
        reach = self._reach(rule) if rule.order == TANH_SINH else 2 * rule.order.bit_length()
        precision = self.precision
        while precision < 8 * self.precision + 40_000:
            with ctx.workprec(precision):
                gap = (high - low) * arb(2) ** -reach
                points = [(x * arb(1, arb(2) ** -precision)).sin() for x in (low + gap, (low + high) / 2, high - gap)]
                right, left = (as_function(side, REAL, self.profile.values) for side in stretch.sides)
                values = [value for t in points for value in (right(t), left(-t))]
                lost = max(magnitude(x.rad()) if x.is_finite() else math.inf for x in values) - allowed
            if lost <= 0:
                return precision
            precision += -(-int(min(lost, precision)) // 32) * 32
        raise Exhausted

    def _gauss_nodes(self, rule: Rule) -> Iterator[tuple[mpf, mpf]]:
        low, high = (from_ball(end).value for end in rule.panel[1:])
        centre, half = (low + high) / 2, (high - low) / 2
        for node, weight in gauss_legendre(_rounded_order(rule.order), mp.prec):
            offset, weight = half * node, half * weight
            yield centre - offset, weight
            yield centre + offset, weight

    def _reach(self, rule: Rule) -> int:
        """Nodes within 2^-reach of an end, relative to the width, add nothing."""
        return max(8, int(rule.mass + self.places) - 16)

    def _tanh_sinh(self, rule: Rule) -> list[int]:
        """Halve the step until the change, which then squares at each halving, shows that the error is small."""
        sums = self._sums(rule, self._tanh_sinh_nodes(rule, 0))
        changes: list[int] = []  # in bits below the sums
        for level in count(1):
            self._spend(int(2**level * math.log(self._reach(rule))), mp.prec)
            refined = [
                x // 2 + y for x, y in zip(sums, self._sums(rule, self._tanh_sinh_nodes(rule, level)), strict=True)
            ]
            change = max((x - y).bit_length() + h for x, y, h in zip(refined, sums, self.half_logs, strict=True))
            size = max(x.bit_length() + h for x, h in zip(refined, self.half_logs, strict=True))
            sums, changes = refined, [*changes, size - change]
            settled = level > 3 and changes[-1] >= 1.6 * changes[-2] >= 24
            if level > 2 and change - settled * changes[-1] // 2 - self.places <= self.plan.tolerance:
                break
        return sums

    def _tanh_sinh_nodes(self, rule: Rule, level: int) -> Nodes:
        low, high = (from_ball(end).value for end in rule.panel[1:])
        return tanh_sinh_nodes(low, high, level, self._reach(rule), only_new=level > 0)

    def _sums(self, rule: Rule, nodes: Nodes) -> list[int]:
        right, left = (as_function(side, FLOATS, self.profile.values) for side in rule.panel.stretch.sides)
        power, points, square = self.request.sphere.d - 2, [], 0
        folded: tuple[list[int], list[int]] = ([], [])
        for angle, weight in nodes:
            cosine, t = mp.cos_sin(angle)
            weight *= abs(cosine) ** power
            a, b = right(t), left(-t)
            x, y = weight * a, weight * b
            plus, minus = fixed(x, self.places), fixed(y, self.places)
            points.append(fixed(t, self.bits))
            folded[0].append(plus + minus)
            folded[1].append(plus - minus)
            square += fixed(x * a + y * b, self.places - self.plan.peak)
        return [*self._project(points, folded), square]

    def _project(self, points: list[int], folded: tuple[list[int], list[int]]) -> Iterator[int]:
        """The sum of weight * P_k(point) for each k."""
        bits, p, q = self.bits, self.request.sphere.p, self.request.sphere.q
        previous, current = [1 << bits] * len(points), points
        yield sum(folded[0])
        for k in range(1, self.request.degree + 1):
            yield 0 if self.profile.vanishes(k) else sum(map(mul, folded[k % 2], current)) >> bits
            up, back, down = p + (2 * k - 2) * q, k * q, p + (k - 2) * q
            following = [
                ((t * x >> bits) * up - y * back) // down for t, x, y in zip(points, current, previous, strict=True)
            ]
            previous, current = current, following
