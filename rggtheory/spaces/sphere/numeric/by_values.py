"""Eigenvalues of a kernel of which only values can be had.

K(sin phi) is fitted by polynomials on panels, whose last Chebyshev coefficients show their errors. The panel that
errs most is refined first. Each holds its ends, so that a jump cannot hide; it is found by bisection, and becomes an
end. The fit is then integrated on nodes that all degrees share, and serves other dimensions and degrees too.
"""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterator
from itertools import dropwhile, pairwise
from operator import mul
from typing import NamedTuple, cast

import sympy as sp
from flint import arb, arb_poly, ctx

from ....arithmetic.algebras import REAL, Function
from ....arithmetic.balls import ZERO, as_fraction, magnitude, power_of_two, widened
from ....arithmetic.chebyshev import chebyshev_coefficients, chebyshev_points, in_powers
from ....arithmetic.nodes import Nodes, gauss_nodes, gauss_order, tanh_sinh_nodes
from ....errors import Exhausted
from ....formulas.evaluation import as_function
from ....formulas.numbers import ball
from ....formulas.symbols import Layer, Switch, T, U
from ....kernels.sampled import SampledProfile
from ...common.basis import Basis
from ...common.projection import Projection, Request, by_parseval
from ...protocols import Sketch
from .cosines import Samples, chebyshev_sums, gegenbauer_sums, lost_bits
from .extrapolation import Roughness

_FIRST, _LAST = 16, 128  # degrees of a fit
_CALL = 1500  # operations that a value is taken to cost
_SHARE = 0.4871  # at which a panel is split: no function singles it out


class Patch(NamedTuple):
    """`doubt` is the error of its fit. It `is_final` if that is only the noise of the values."""

    low: arb
    high: arb
    function: Function
    values: list[arb]
    coefficients: list[arb]
    doubt: arb
    is_final: bool = False
    is_checked: bool = False  # against the profile's samples
    gain: float = math.inf  # in bits, from the fit of half its degree


class ByValues:
    def __init__(self, profile: SampledProfile) -> None:
        self.profile, self.precision, self.reach = profile, 0, 0.0
        self.panels: list[Patch] = []
        self.has_jump, self.most_bits = False, 0

    def roughness(self) -> Roughness:
        """Panels that crowd show a singular point."""
        narrow = [abs(float(x.low)) > 1.5 for x in self.panels if x.high - x.low < 2.0**-10 * self.reach]
        return Roughness(len(self.profile.pieces) > 1 or self.has_jump or not all(narrow), any(narrow))

    def project(self, request: Request) -> Projection:
        basis, root = request.basis, math.ceil(request.basis.log_multiplicity(request.degree) / 2)
        bits = request.bits + math.ceil(basis.log_multiplicity(request.depth) / 2) + min(3 * request.depth, 64)
        self.most_bits = self.most_bits or 2 * bits + 500  # past which a value is taken to vanish
        if self.panels and all(x.is_final for x in self.panels):  # only the noise of the values is left
            self.most_bits = min(
                self.most_bits, int(self.profile.spread - min(magnitude(x.doubt) for x in self.panels)) + 16
            )
        if request.bits > 2 * self.most_bits + 4000:
            raise Exhausted
        errors = self._fit(request, bits := min(bits, self.most_bits), root)
        with ctx.workprec(bits + root + lost_bits(request.degree) + basis.bits + 32):
            live = self.profile.live_degrees(request.degree)
            columns = zip(*[self._sums(x, request, bits + root) for x in self.panels], strict=True)
            *sums, square = (sum(column, ZERO) for column in columns)
            peak, size = basis.peak_density(), power_of_two(self.profile.spread)
            mean, rms = (x + size * power_of_two(-bits - root) for x in errors)
            values = {
                k: widened(
                    x * peak,
                    mean.min(rms * arb(2) ** (-basis.log_multiplicity(k) / 2) + size * power_of_two(-bits - root)),
                )
                for k, x in zip(live, gegenbauer_sums(sums, live, basis), strict=True)
            }
            return by_parseval(values, widened(square * peak, 4 * size * mean), request)

    def _fit(self, request: Request, bits: int, root: int) -> tuple[arb, arb]:
        """Returns the mean of its error, and the root mean square."""
        reach = math.sqrt(1.4 * (bits + root + 4) / max(request.basis.approximate - 2, 1e-9))
        reach = min(2.0, 2 ** math.ceil(math.log2(reach)))
        if self.precision < bits + root + 32 or not reach <= self.reach <= 4 * reach:
            self.precision, self.reach, self.panels = bits + root + 48, reach, []
        goal, spent = self.profile.spread - bits - root, 0
        with ctx.workprec(self.precision):
            heap = [(self._rank(x, request, root), id(x), x) for x in self.panels or self._start()]
            heapq.heapify(heap)
            while -heap[0][0] > goal and request.allows(spent := spent + len(heap[0][2].values) * _CALL, 0):
                for panel in self._refined(heapq.heappop(heap)[2]):
                    heapq.heappush(heap, (self._rank(panel, request, root), id(panel), panel))
            self.panels = sorted((x for *_, x in heap), key=lambda x: x.low)
            masses = [(x.doubt, _mass(x, request.basis)) for x in self.panels]
            return sum((x * y for x, y in masses), ZERO), sum((x * x * y for x, y in masses), ZERO).upper().sqrt()

    def _rank(self, panel: Patch, request: Request, root: int) -> float:
        """Minus log2 of its error in the last eigenvalue."""
        mass = magnitude(_mass(panel, request.basis))
        return math.inf if panel.is_final else -magnitude(panel.doubt) - min(mass, mass / 2 - root)

    def _start(self) -> list[Patch]:
        panels, hair = [], power_of_two(8 - self.precision)
        for low, high, formula in self.profile.pieces:
            ends = (x.ball().mid().max(arb(-1)).min(arb(1)).mid().asin() for x in (low, high))
            a, b = (
                max(arb(-self.reach), min((x + side * hair).mid(), arb(self.reach * 1.01)))
                for x, side in zip(ends, (1, -1), strict=True)
            )
            function = as_function(self.profile.centred[1][formula], REAL, self.profile.values)
            panels += [self._panel(a, b, function, _FIRST)] if a < b else []
        return panels

    def _panel(self, low: arb, high: arb, function: Function, n: int, before: Patch | None = None) -> Patch:
        angles = [((high + low + (high - low) * x) / 2).mid() for x in chebyshev_points(n)]
        values = [before.values[j // 2] if before and j % 2 == 0 else function(x.sin()) for j, x in enumerate(angles)]
        coefficients = chebyshev_coefficients(values)
        size = max(abs(x.mid()) for x in values)
        noise = (max(x.rad() for x in values) + size * power_of_two(8 - ctx.prec)).upper()
        tail = sum(map(abs, coefficients[-max(4, n // 16) :]), ZERO)
        # After a jump the coefficients fall like 1/j, and so understate the error by the degree.
        doubt = (tail * n / 2 + 4 * noise).upper() if tail > 4 * noise else (tail + noise).upper()
        panel = Patch(low, high, function, values, coefficients, doubt)
        if before is not None and before.is_checked:
            panel = panel._replace(is_checked=True)
        elif tail < size / 2**16 or tail <= 4 * noise:
            missed = self._missed(panel)
            panel, doubt = panel._replace(is_checked=bool(missed < size / 2**32)), doubt.max(missed)
        is_even = noise < 8 * min(x.rad() for x in values) or high - low < self.reach / 32  # as a table's may not be
        gain = magnitude(before.doubt) - magnitude(doubt) if before else math.inf
        return panel._replace(
            doubt=doubt,
            is_final=bool(doubt <= 8 * noise and noise > size * power_of_two(24 - ctx.prec) and is_even),
            gain=gain,
        )

    def _missed(self, panel: Patch) -> arb:
        """By how much the fit misses the profile's samples, which may lie in a narrow feature."""
        with ctx.workprec(64):
            level, unit = ball(self.profile.centred[0], self.profile.values), power_of_two(self.profile.spread)
            rough, found = (
                list(dropwhile(lambda x: abs(x) < 1e-14, [float(x / unit) for x in panel.coefficients[::-1]])),
                ZERO,
            )
            for angle, value in ((x, y) for x, y in self.profile.samples if panel.low < x < panel.high):
                x, a, b = float((2 * angle - panel.low - panel.high) / (panel.high - panel.low)), 0.0, 0.0
                for coefficient in rough:  # by Clenshaw's recurrence
                    a, b = coefficient + 2 * x * a - b, a
                found = found.max(2 * abs(arb(a - x * b, 1e-12) * unit - value + level).abs_lower())
            return found.upper()

    def _refined(self, panel: Patch) -> list[Patch]:
        low, high, function, values = panel[:4]
        if len(values) <= _LAST and panel.gain > 4:
            return [self._panel(low, high, function, 2 * (len(values) - 1), panel)]
        if high - low < power_of_two(16 - ctx.prec):
            return [panel._replace(is_final=True)]
        left, right = self._jump(panel) or [(low + (high - low) * _SHARE).mid()] * 2
        return [self._panel(a, b, function, _FIRST) for a, b in ((low, left), (right, high)) if a < b]

    def _jump(self, panel: Patch) -> tuple[arb, arb] | None:
        """Follow the largest step between two values into the half that keeps it. None if it fades, as a slope does."""
        points = [
            ((panel.high + panel.low + (panel.high - panel.low) * x) / 2).mid()
            for x in chebyshev_points(len(panel.values) - 1)
        ]
        (b, y), (a, x) = max(
            pairwise(zip(points, panel.values, strict=True)), key=lambda ends: abs(ends[0][1] - ends[1][1]).mid()
        )
        size = abs(y - x) / 64
        while abs(y - x) > size:
            if b - a < power_of_two(8 - ctx.prec):
                self.has_jump = True
                return a, b
            z = panel.function((middle := ((a + b) / 2).mid()).sin())
            (a, x), (b, y) = ((a, x), (middle, z)) if abs(z - x).mid() > abs(y - z).mid() else ((middle, z), (b, y))
        return None

    def _sums(self, panel: Patch, request: Request, bits: int) -> list[arb]:
        """Of the fit against each T_j, and of its square: on finer rules, until two agree."""
        goal, mass = power_of_two(self.profile.spread - bits), _mass(panel, request.basis)
        small = (panel.doubt / len(panel.coefficients) / 4).max(goal / 256)
        last = max((j for j, x in enumerate(panel.coefficients) if abs(x) > small), default=0)
        fit, before, peak = in_powers(panel.coefficients[: last + 1]), None, request.basis.peak_density()
        goal = goal.max(panel.doubt * mass * power_of_two(-request.basis.log_multiplicity(request.degree) // 2 - 4))
        for nodes in _rules(panel, request, last, bits + magnitude(mass)):
            request.afford(len(nodes) * (200 + 4 * last + request.degree), ctx.prec)
            found = _on_nodes(panel, fit, nodes, request)
            if before and all(abs(x.mid() - y.mid()) * peak <= goal for x, y in zip(found[:-1], before, strict=False)):
                return [*found[:-1], widened(found[-1], found[-1] - before[-1])]
            before = found
        raise Exhausted

    def sketch(self, request: Request) -> Sketch:
        """Beyond the panels, where T has all but no mass, it keeps their end values."""
        self._fit(request, 32, 0)
        level, formulas = self.profile.centred[0], []
        for low, high, _, _, coefficients, *_ in self.panels:
            x = (2 * sp.asin(T) - as_fraction(low + high)) / as_fraction(high - low)
            body = sp.Add(
                *[
                    sp.Rational(float(c)) * sp.cos(j * U, evaluate=False)
                    for j, c in enumerate(coefficients)
                    if abs(c) > 1e-13 * power_of_two(self.profile.spread)
                ]
            )
            formulas.append(
                level + Layer(body, sp.acos(Switch(x * x - 1, x, x, Switch(x, -sp.S.One, sp.S.One, sp.S.One))))
            )
        return Sketch(tuple(float(x.high.sin()) for x in self.panels[:-1]), tuple(formulas), self.profile.values)


def _mass(panel: Patch, basis: Basis) -> arb:
    """A bound on the chance that the angle lies there."""
    nearest = ZERO if panel.low < 0 < panel.high else abs(panel.low).min(abs(panel.high))
    height = nearest.cos().abs_upper() ** (basis.d - 2) * basis.peak_density()
    return ((panel.high - panel.low) * height).upper().min(arb(1))


def _rules(panel: Patch, request: Request, degree: int, bits: float) -> Iterator[Nodes]:
    """Gauss rules of rising order; or tanh-sinh rules, where a fractional d makes the density singular at a pole."""
    half, basis, bits = float(panel.high - panel.low) / 2, request.basis, max(bits, 8)
    if basis.exact.q > 1 and basis.approximate < bits / 4 and max(-panel.low, panel.high) > 1.57 - half / 4:
        return (tanh_sinh_nodes(panel.low, panel.high, level, int(bits) + 8) for level in range(3, 12))
    order = (degree + request.degree * half) / 2 + half * math.sqrt(0.35 * basis.approximate * bits) + 6
    return (gauss_nodes(panel.low, panel.high, gauss_order(int(order * 1.2**j) + 2 * j)) for j in range(14))


def _on_nodes(panel: Patch, fit: arb_poly, nodes: Nodes, request: Request) -> list[arb]:
    centre, half, power = (panel.high + panel.low) / 2, (panel.high - panel.low) / 2, arb(request.basis.exact - 2)
    places = [((angle - centre) / half).mid() for angle, _ in nodes]
    with ctx.extraprec(2 * fit.length()):
        values = [cast(arb, fit(x)) for x in places]
    points, terms = [], []
    for (angle, weight), value in zip(nodes, values, strict=True):
        t, cosine = angle.sin_cos()
        points.append(t)
        terms.append(value * weight * cosine.abs_upper() ** power)
    return [*chebyshev_sums(Samples(points, terms, terms), request.degree), sum(map(mul, terms, values), ZERO)]
