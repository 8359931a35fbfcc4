"""Plan a quadrature in the angle, t = sin(phi), with its error bounded before any node is evaluated.

The integrands are f P_k cos^(d-2) and f^2 cos^(d-2), folded onto 0 <= phi <= pi/2. A panel is dropped if its
whole mass is negligible. It gets a Gauss-Legendre rule if the integrand is proved analytic and bounded on a
Bernstein ellipse, which fixes the number of nodes (Trefethen, Approximation Theory and Approximation Practice,
Theorem 19.3). Otherwise it is split. So no narrow feature can be stepped over. Only the last panel before a
singular point goes to the tanh-sinh rule, whose error is estimated and not bounded.

Sizes are logarithms to base 2.
"""

from __future__ import annotations

import heapq
import math
from typing import NamedTuple

import sympy as sp
from flint import acb, arb, ctx

from .... import work
from ....arithmetic.algebras import COMPLEX, REAL, analytic_bound
from ....arithmetic.balls import magnitude
from ....arithmetic.intervals import INTERVALS, Interval
from ....errors import Exhausted
from ....formulas.cuts import RIGHT, Cut, compare
from ....formulas.evaluation import as_function
from ....kernels.profile import Profile
from ...common.projection import Request

_ELLIPSES = (1.5, 2.0, 3.0, 5.0, 10.0, 40.0, 1000.0)
_FEW_NODES = 40  # a wider ellipse would cost more to prove than it saves
_MOST_PANELS = 20_000
_PANEL_COST = 1500  # microseconds
TANH_SINH = 0


class Stretch:
    """One fold of the kernel: f(t) is sides[0] at t, and f(-t) is sides[1] at -t."""

    def __init__(self, profile: Profile, index: int, precision: int) -> None:
        low, high, *formulas = profile.folds[index]
        self.sides: list[sp.Expr] = [profile.centred[1][formula] for formula in formulas]
        with ctx.workprec(precision):
            self.ends = _angle(low), _angle(high)
        self.at_pole, self.is_even = compare(high, RIGHT) == 0, profile.vanishes(1)
        self.is_blurred = profile.is_blurred
        self.on_axis, self.at_point, self.off_axis = (
            [as_function(side, algebra, profile.values) for side in self.sides]
            for algebra in (INTERVALS, REAL, COMPLEX)
        )

    def enclosures(self, low: arb, high: arb) -> tuple[Interval, Interval]:
        a, b = low.sin().lower(), high.sin().upper()
        return self.on_axis[0](Interval(a, b)), self.on_axis[1](Interval(-b, -a))

    def sample(self, angle: arb) -> float:
        t = angle.sin()
        values = (self.at_point[0](t), self.at_point[1](-t))
        return max(magnitude(x if self.is_blurred else x.abs_lower()) if x.is_finite() else -math.inf for x in values)

    def continued(self, angle: acb) -> acb:
        centre = angle.mid()
        t = centre.sin() + angle.cos() * (angle - centre)  # much tighter near the pole than angle.sin()
        right = self.off_axis[0](t).abs_upper()
        return acb(right + (right if self.is_even else self.off_axis[1](-t).abs_upper()))


def _angle(cut: Cut) -> arb:
    return (arb.pi() / 2 if compare(cut, RIGHT) == 0 else cut.ball().asin()).mid()


class Panel(NamedTuple):
    stretch: Stretch
    low: arb
    high: arb

    @property
    def half_width(self) -> arb:
        return (self.high - self.low) / 2

    def split(self, angle: arb) -> list[Panel]:
        if not self.low < angle < self.high:
            raise Exhausted
        return [self._replace(high=angle), self._replace(low=angle)]


class Rule(NamedTuple):
    panel: Panel
    order: int  # of the Gauss rule, or TANH_SINH
    mass: float  # a bound on the integrals of |f| cos^(d-2) and f^2 cos^(d-2) / 2^peak


class Plan:
    """Each of `count` panels, dropped or kept, leaves an error under `tolerance` in sqrt(N_k) E f P_k / w(0).

    In E f^2 / w(0) it leaves one under tolerance + peak.
    """

    def __init__(self, profile: Profile, request: Request, bits: int, precision: int) -> None:
        self.request, self.spread, sphere = request, profile.spread, request.basis
        self.power = arb(sphere.exact - 2)
        self.root_multiplicity = math.ceil(sphere.log_multiplicity(request.degree) / 2)
        self.equator = min(1.0, math.sqrt(max(request.degree, 2) / (sphere.approximate - 1)))
        stretches = [Stretch(profile, i, precision) for i in range(len(profile.folds))]
        pending = [Panel(stretch, *stretch.ends) for stretch in stretches]
        least = request.scale - magnitude(sphere.peak_density()) if request.scale > -math.inf else -math.inf
        self.scale, self.peak = self._survey(pending, 1, least)
        if self.spread > self.peak + bits and least == -math.inf:  # f^2 may then have its mass somewhere else
            self.peak = self._survey(pending, 2)[0] - self.scale
        self.tolerance = self.scale - bits
        self.largest_order = int(0.55 * bits) + min(request.degree, 120) + 24
        self.content = self.spread + 16 if request.degree > 500 else math.inf  # tight bounds pay where nodes are dear
        self.rules: list[Rule] = []
        self.count = 0
        for _ in range(min(_MOST_PANELS, int(request.budget / _PANEL_COST))):
            if not pending:
                return
            work.spend(_PANEL_COST / 5 / request.allowance)  # few cost as much as the dearest
            pending += self._settle(pending.pop())
        raise Exhausted

    def weight(self, angle: arb) -> arb:
        return angle.cos().abs_upper() ** self.power

    def _size(self, enclosures: tuple[Interval, Interval]) -> float:
        return min(max(x.magnitude() for x in enclosures), self.spread)

    def _measure(self, panel: Panel) -> float:
        return magnitude(self.weight(panel.low) * panel.half_width) + 2

    def _cut(self, panel: Panel, drop: float) -> arb:
        """Where the weight has fallen by `drop` bits, if that is well inside the panel; else its middle."""
        if self.power > 0 and drop < math.inf:
            angle = (panel.low.cos() * arb(2) ** (-arb(drop) / self.power)).acos().mid()
            if panel.low < angle < panel.low + panel.half_width * 1.5:
                return angle
        return (panel.low + panel.half_width).mid()

    def _survey(self, panels: list[Panel], power: int, least: float = -math.inf) -> tuple[int, int]:
        """Roughly the integral of |f|^power, and its size where that is earned. Heaviest panel first."""
        scale, peak = least, self.spread
        heap: list[tuple[float, int, Panel]] = []
        for step in range(400):
            for i, panel in enumerate(panels):
                angle = self._cut(panel, 1)
                sample = power * panel.stretch.sample(angle)
                scale, peak = max((scale, peak), (sample + magnitude(self.weight(angle) * (angle - panel.low)), sample))
                mass = power * self._size(panel.stretch.enclosures(*panel[1:])) + self._measure(panel)
                heapq.heappush(heap, (-mass, step * _MOST_PANELS + i, panel))
            heaviest, _, panel = heapq.heappop(heap)
            if -heaviest <= scale + 12:
                break
            panels = panel.split(self._cut(panel, -heaviest - scale))
        if scale == -math.inf:
            raise Exhausted
        return int(scale), int(peak)

    def _growth(self, reach: arb, height: arb, size: float) -> float:
        """A bound on sqrt(N_k) |P_k| for all k, and on |f|/2^peak, where |Re phi| <= reach and |Im phi| <= height.

        By Laplace's integral, P_k(sin phi) is the mean of (sin phi + i S cos phi)^k, for S a coordinate of the equator.
        """
        laplace = (reach * reach + height.sinh() ** 2).sqrt() + height.cosh() * self.equator
        base = min(height.exp().upper(), laplace.upper())
        return max(self.root_multiplicity + magnitude(base**self.request.degree), size - self.peak)

    def _settle(self, panel: Panel) -> list[Panel]:
        """Drop the panel or give it a rule; failing that, return its parts."""
        enclosures = panel.stretch.enclosures(*panel[1:])
        size = self._size(enclosures)
        mass = size + self._measure(panel)
        excess = mass + self._growth(panel.high, arb(0), size) - self.tolerance if size > -math.inf else 0
        if excess > 0:
            cut = self._cut(panel, excess + 4)
            if cut != (panel.low + panel.half_width).mid():  # much of it is negligible
                return panel.split(cut)
            is_level = self._is_level(panel, size, enclosures)
            order = self._gauss_order(panel, size + 1 if is_level else None, excess)
            if order is None and self._ends_singularly(panel, cut, size, excess):
                order = TANH_SINH
            if order is None:
                return panel.split(cut if is_level else self._end_of_plateau(panel, size, cut))
            self.rules.append(Rule(panel, order, mass + max(0, size - self.peak)))
        self.count += 1
        return []

    def _is_level(self, panel: Panel, size: float, enclosures: tuple[Interval, Interval]) -> bool:
        """Whether f is as good as constant, as a steep sigmoid soon is. It then need not be analytic far out."""
        wobble = max(magnitude(x.high - x.low) for x in enclosures) + self._measure(panel) + 4
        return wobble < self.tolerance and wobble + self._growth(panel.high, arb(0), size) < self.tolerance

    def _end_of_plateau(self, panel: Panel, size: float, found: arb) -> arb:
        """Move a cut down towards the lower end, for as long as f is level above it."""
        for octaves in range(3, ctx.prec // 2, 3):
            cut = (panel.low + panel.half_width * arb(2) ** -octaves).mid()
            above = panel._replace(low=cut)
            if not (cut > panel.low and self._is_level(above, size, panel.stretch.enclosures(*above[1:]))):
                break
            found = cut
        return found

    def _gauss_order(self, panel: Panel, level: float | None, on_axis: float) -> int | None:
        """`level` is the size of the constant that stands for f, if any. No ellipse has less excess than the axis."""
        best = math.inf
        for rho in [x for x in _ELLIPSES if on_axis < 2 * math.log2(x) * self.largest_order]:
            excess = self._on_ellipse(panel, rho, level) + magnitude(panel.half_width) + 3 - self.tolerance
            order = excess / (2 * math.log2(rho))
            if order >= best or order == math.inf:
                break
            if (best := order) < _FEW_NODES:
                break
        return max(2, math.ceil(best)) if best <= self.largest_order else None

    def _on_ellipse(self, panel: Panel, rho: float, level: float | None) -> float:
        half, centre = panel.half_width, panel.low + panel.half_width
        a, b = half * ((rho + 1 / rho) / 2), half * ((rho - 1 / rho) / 2)
        if not b < 8 or self.request.basis.exact.q > 1 and not abs(centre) + a < arb.pi() / 2:
            return math.inf
        size = analytic_bound(panel.stretch.continued, centre, a, b, 6, self.content) if level is None else level
        if abs(size) == math.inf:
            return size
        cosine = max(map(abs, INTERVALS.apply("cos", Interval((centre - a).lower(), (centre + a).upper()))))
        weight = (cosine * cosine + b.sinh() ** 2).upper() ** (self.power / 2)
        return size + magnitude(weight) + self._growth(centre + a, b, size)

    def _ends_singularly(self, panel: Panel, cut: arb, size: float, excess: float) -> bool:
        """Whether just one end is singular, nothing else happens on the way to it, and a few halvings would not do."""
        singular = [end for end in panel[1:] if end in panel.stretch.ends and self._is_singular(panel, end)]
        calm = magnitude(self.weight(panel.low) / self.weight(cut)) < excess / 4 + 8
        is_at_pole = panel.stretch.at_pole and singular == [panel.stretch.ends[1]]
        fades = is_at_pole and excess < (6 if self.request.degree < 30 else 16) * self.power
        if len(singular) != 1 or not calm or fades or panel.half_width * self.request.degree > 20:
            return False
        step = panel.half_width / 2 * (1 if singular[0] == panel.low else -1)
        fall = 1 + float(self.power) * is_at_pole  # bits of mass a halving
        for level in range(min(int(excess / fall) + 1, ctx.prec // 3, 100)):
            bound = analytic_bound(
                panel.stretch.continued, singular[0] + 3 * step, abs(step) * 1.25, abs(step) * 0.75, 8
            )
            if bound > size + 12 + 8 * level:
                return False
            step /= 2
        return True

    def _is_singular(self, panel: Panel, end: arb) -> bool:
        if self.request.basis.exact.q > 1 and panel.stretch.at_pole and end == panel.stretch.ends[1]:
            return True
        blur = arb(0, 1) * arb(2) ** (16 - ctx.prec)
        return not panel.stretch.continued(acb(end + blur, blur)).is_finite()
