"""Eigenvalues of any kernel by quadrature in ball arithmetic. Each node is evaluated once, and serves all degrees."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import count

from flint import arb, ctx

from ....arithmetic.algebras import REAL
from ....arithmetic.balls import ZERO, error, magnitude, power_of_two, widened
from ....arithmetic.intervals import Interval
from ....arithmetic.nodes import Nodes, gauss_nodes, gauss_order, tanh_sinh_nodes
from ....arithmetic.precision import HEADROOM, raise_precision
from ....errors import Exhausted
from ....formulas.evaluation import as_function, longest_number
from ....formulas.symbols import T
from ....kernels.profile import Profile
from ...common.projection import Projection, Request, by_parseval, trace_terms
from ..exact.gegenbauer import polynomials
from .basis import SphereBasis
from .cosines import Samples, by_recurrence, chebyshev_sums, gegenbauer_sums, lost_bits
from .panels import TANH_SINH, Plan, Rule

_MANY_DEGREES = 1000
_FINEST = 2.5e-4  # radians; a finer feature needs more degrees than any budget allows


class Quadrature:
    def __init__(self, profile: Profile) -> None:
        self.profile, self.is_proved = profile, False

    def project(self, request: Request) -> Projection:
        if self.profile.is_blurred:
            return _BlurredIntegration(self.profile, request).run()
        integration = _Integration(self.profile, request)
        self.is_proved = all(x.order != TANH_SINH for x in integration.plan.rules)
        is_wide = request.degree > _MANY_DEGREES and not integration.is_narrow
        if is_wide and self.profile.is_analytic and all(x.panel.half_width > _FINEST for x in integration.plan.rules):
            with suppress(Exhausted):
                return self._by_parts(request)
        return integration.run()

    def _by_parts(self, request: Request) -> Projection:
        """A steep step has a narrow derivative, and E f P_k is E f' P_(k-1) in dimension d + 2, over d."""
        slope = Profile(self.profile.pieces[0].formula.diff(T), self.profile.values)
        higher = request._replace(basis=SphereBasis(request.basis.exact + 2), degree=request.degree - 1)
        if slope.spread == -math.inf or not (integration := _Integration(slope, higher)).is_narrow:
            raise Exhausted
        slopes, (first, rest) = integration.run().values, _Integration(self.profile, request._replace(degree=1)).run()
        with ctx.workprec(integration.precision):
            values = [*first, *[x / request.basis.d for x in slopes[1:]]]
            return by_parseval(dict(enumerate(values)), rest + sum(trace_terms(first, 2, request.basis)), request)


class _Integration:
    """The last of each list of sums is that of f^2. Sizes are logarithms to base 2."""

    def __init__(self, profile: Profile, request: Request) -> None:
        self.profile, self.request, sphere, self.work = profile, request, request.basis, 0.0
        self.values = profile.values
        bits = request.bits + 4 + min(2 * request.depth, 32)  # a first guess at how far the eigenvalues fall
        fineness = 96 + 2 * sphere.bits + longest_number(profile.formula, profile.values)
        self.half_logs = [math.floor(sphere.log_multiplicity(k) / 2) for k in range(request.degree + 1)]
        request.afford(500 * request.degree, bits)
        with ctx.workprec(fineness + bits):
            self.plan = Plan(profile, request, bits, 2 * (bits + max(self.half_logs) + fineness))
        self.nodes = sum(gauss_order(rule.order) for rule in self.plan.rules)
        self.is_narrow = 0 < 3 * self.nodes < request.degree and all(
            rule.order != TANH_SINH for rule in self.plan.rules
        )
        lost = 2 * request.degree.bit_length() + 4 if self.is_narrow else lost_bits(request.degree)
        self.rounding = int(self.plan.tolerance) - max(self.half_logs) - lost
        heaviest = max([self.plan.scale, *[rule.mass for rule in self.plan.rules]])
        self.precision = int(heaviest) - self.rounding + sphere.bits + 16
        request.afford(1, min(self.precision, 10**9))

    def run(self) -> Projection:
        with ctx.workprec(self.precision):
            return by_parseval(*self._means(), self.request)

    def _means(self) -> tuple[dict[int, arb], arb]:
        """E f P_k for each k that does not vanish, and E f^2."""
        plan, live = self.plan, self.profile.live_degrees(self.request.degree)
        *sums, square = self._gegenbauer_sums(live)
        bound, peak = plan.tolerance + (2 * plan.count).bit_length(), self.request.basis.peak_density()
        values = {
            k: widened(x, power_of_two(bound - self.half_logs[k])) * peak for k, x in zip(live, sums, strict=True)
        }
        return values, widened(square, power_of_two(bound + plan.peak + 2 * self.profile.is_blurred)) * peak

    def _gegenbauer_sums(self, degrees: list[int]) -> list[arb]:
        """Against P_k for each of the degrees."""
        singular, smooth = ([x for x in self.plan.rules if (x.order == TANH_SINH) == kind] for kind in (True, False))
        degree, sphere = self.request.degree, self.request.basis
        self._spend(self.nodes, self.precision, degree * (self.nodes + 600 if self.is_narrow else len(degrees)))
        samples, square = self._gather([(x, partial(gauss_nodes, *x.panel[1:], x.order)) for x in smooth])
        if self.is_narrow:
            return [*by_recurrence(samples, degrees, sphere), square]
        parts = [[*self._sums(samples), square], *map(self._tanh_sinh, singular)]
        *sums, square = (sum(column, ZERO) for column in zip(*parts, strict=True))
        return [*self._converted(sums, degrees), square]

    def _sums(self, samples: Samples) -> list[arb]:
        """Against each T_j."""
        return chebyshev_sums(samples, self.request.degree)

    def _converted(self, sums: list[arb], degrees: list[int]) -> list[arb]:
        return gegenbauer_sums(sums, degrees, self.request.basis)

    def _spend(self, nodes: int, precision: int, more: int = 0) -> None:
        degree = self.request.degree
        operations = more + nodes * (120 * (precision / self.precision) ** 1.6 + 12 * math.sqrt(degree) + 0.4 * degree)
        self.request.afford(operations, self.precision, self.work)
        self.work += operations

    def _tanh_sinh(self, rule: Rule) -> list[arb]:
        """Halve the step until the change, which then squares each time, is small enough."""
        reach = max(8, int(rule.mass) - self.rounding + 8)  # nodes nearer an end than 2^-reach add nothing

        def new_sums(level: int) -> list[arb]:
            self._spend(int(2**level * math.log(reach)), 2 * self.precision)
            samples, square = self._gather([(rule, partial(tanh_sinh_nodes, *rule.panel[1:], level, reach, level > 0))])
            return [*self._sums(samples), square]

        sums = new_sums(0)
        gains: list[float] = []  # bits by which each change is below the sums
        for level in count(1):
            refined = [x / 2 + y for x, y in zip(sums, new_sums(level), strict=True)]
            change = self._size([x - y for x, y in zip(refined, sums, strict=True)])
            sums, gains = refined, [*gains, self._size(refined) - change]
            settled = level > 3 and gains[-1] >= 1.6 * gains[-2] >= 24
            if level > 2 and change - (gains[-1] / 2 if settled else 0) <= self._tolerance(sums):
                break
        return sums

    def _tolerance(self, sums: list[arb]) -> float:
        return self.plan.tolerance

    def _size(self, sums: list[arb]) -> float:
        """In the units of the plan's tolerance, by the lowest, the middle and the highest degrees."""
        last = self.request.degree
        degrees = sorted({max(0, k - j) for k in (min(1, last), last // 2, last) for j in (0, 1)})
        values = self._converted(sums[:-1], degrees)
        sizes = [magnitude(x.mid()) + self.half_logs[k] for k, x in zip(degrees, values, strict=True)]
        return max(*sizes, magnitude(sums[-1].mid()) - self.plan.peak, self.rounding)

    def _gather(self, panels: Sequence[tuple[Rule, Callable[[], Nodes]]]) -> tuple[Samples, arb]:
        samples, square = Samples([], [], []), arb(0)
        for rule, nodes in panels:
            found, part = self._precise_samples(rule, nodes)
            samples, square = Samples(*[x + y for x, y in zip(samples, found, strict=True)]), square + part
        return samples, square

    def _precise_samples(self, rule: Rule, nodes: Callable[[], Nodes]) -> tuple[Samples, arb]:
        """At a precision that makes cancellation within the formula harmless."""

        def lost(found: tuple[Samples, arb]) -> float:
            if (bits := error(sum(found[0].even, ZERO)) - self.rounding) > 0:
                self._spend(len(found[0].points), ctx.prec + int(min(bits, ctx.prec)) + 32)
            return min(bits + 16, ctx.prec) if bits > 0 else 0

        start = self.precision + (rule.order == TANH_SINH) * (self.precision + 32)
        found = raise_precision(lambda _: self._samples(rule, nodes()), lost, start, 8 * self.precision + HEADROOM)
        with ctx.workprec(start + 64):
            if lost(found):
                raise Exhausted
        return found

    def _samples(self, rule: Rule, nodes: Nodes) -> tuple[Samples, arb]:
        right, left = (as_function(side, REAL, self.values) for side in rule.panel.stretch.sides)
        power, samples, square = arb(self.request.basis.exact - 2), Samples([], [], []), arb(0)
        is_even = rule.panel.stretch.is_even
        for angle, weight in nodes:
            t, cosine = angle.sin_cos()
            weight *= cosine**power
            a = right(t)
            b = a if is_even else left(-t)
            x, y = weight * a, weight * b
            samples.points.append(t)
            samples.even.append(x + y)
            samples.odd.append(x - y)
            square += self._squares(a, b) * weight
        return samples, square

    def _squares(self, a: arb, b: arb) -> arb:
        return a * a + b * b


class _BlurredIntegration(_Integration):
    """Its samples are wide balls, whose radii would not cancel among the T_j. So they are summed against P_k itself."""

    def __init__(self, profile: Profile, request: Request) -> None:
        super().__init__(profile, request)
        self.is_narrow, self.precision = False, self.precision + 2 * request.degree

    def run(self) -> Projection:
        """Nor would they cancel in Parseval's identity. So the rest is that at the centre, widened by the radii."""
        with ctx.workprec(self.precision):
            values, distance = self._means()
            self.values = {x: (y.ball().mid(),) * 2 if isinstance(y, Interval) else y for x, y in self.values.items()}
            centre = by_parseval(*self._means(), self.request)
            rest = (centre.rest.abs_upper().sqrt() + distance.abs_upper().sqrt()) ** 2
        if not rest.is_finite():
            raise Exhausted
        return Projection([values.get(k, x) for k, x in enumerate(centre.values)], arb(0, rest))

    def _squares(self, a: arb, b: arb) -> arb:
        return 4 * super()._squares(a.rad(), b.rad()) if self.values is self.profile.values else super()._squares(a, b)

    def _sums(self, samples: Samples) -> list[arb]:
        sums, d = [arb(0)] * (self.request.degree + 1), self.request.basis.d
        for t, *parts in zip(*samples, strict=True):
            sums = [x + y * parts[k % 2] for k, (x, y) in enumerate(zip(sums, polynomials(t, d), strict=False))]
        return sums

    def _converted(self, sums: list[arb], degrees: list[int]) -> list[arb]:
        return [sums[k] for k in degrees]

    def _tolerance(self, sums: list[arb]) -> float:
        return max(self.plan.tolerance, self._size([*[x.rad() for x in sums[:-1]], arb(0)]) - 8)

    def _precise_samples(self, rule: Rule, nodes: Callable[[], Nodes]) -> tuple[Samples, arb]:
        with ctx.workprec(self.precision * (1 + (rule.order == TANH_SINH))):
            return self._samples(rule, nodes())
