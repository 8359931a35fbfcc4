"""The bound of MWX (58) on the divergence of the geometric graph from G(n, p).

It is E F(eta(T)), where F(x) is the sum over k >= 2 of C(n, k + 1) x^k, and eta is the sum of N_k lambda_k^2 P_k. For
large n the integrand may peak anywhere, so panels in u = atanh t are taken heaviest first by a bound on each, and are
halved until two Gauss rules agree. What later degrees add to eta is bounded pointwise by Laplace's integral for P_k.
"""

from __future__ import annotations

import heapq
import math
from contextlib import suppress
from functools import partial
from itertools import count
from operator import mul

from flint import arb, arb_poly, ctx

from .... import limits
from ....arithmetic.balls import UNKNOWN, ZERO, accuracy, error, magnitude, power_of_two, tighter, widened
from ....arithmetic.nodes import gauss_nodes, gauss_order
from ....errors import Exhausted
from ...common.divergence import summed
from ...common.numeric import Numerics
from ...common.projection import Request, next_degree, trace_terms
from ..exact.gegenbauer import polynomials
from .numerics import SphereNumerics

_FIRST_DEGREE, _LAST_DEGREE = 4, 320
_MOST_PANELS = 3000
_PANEL_COST = 100  # microseconds


def divergence_bound(spectrum: SphereNumerics, n: int, bits: int) -> arb:
    request = spectrum.request(bits + min(n.bit_length(), 12))

    def by_lenses() -> arb:
        found = spectrum.geometry.mean(lambda _, eta: summed(eta, n), request)
        with ctx.workprec(bits + 16):
            return widened(found, found * power_of_two(-bits - 8))

    return spectrum.geometry.or_series(partial(_by_series, spectrum, n, bits), by_lenses, request, bits)


def _by_series(spectrum: Numerics, n: int, bits: int, budget: float) -> arb:
    best, sphere, degree, cancelled = UNKNOWN, spectrum.basis, _FIRST_DEGREE, 0
    with suppress(Exhausted):
        while degree <= _LAST_DEGREE:
            working = bits + 2 * sphere.bits + min(degree, 16) * sphere.bits // 4 + degree // 2 + 16 + cancelled
            found = _at_degree(spectrum, spectrum.request(working, degree), n, bits, budget)
            if not error(found) < error(best):  # rounding may be what holds it back
                cancelled = cancelled or spectrum.cancelled_bits(2)
            if accuracy(best := tighter(best, found)) >= bits:
                break
            degree = next_degree(degree, best, bits)
    return best


def _at_degree(spectrum: Numerics, request: Request, n: int, bits: int, budget: float) -> arb:
    sphere, precision = spectrum.basis, request.bits + 3 * request.degree + 32
    request._replace(budget=budget).afford(6000 * request.degree, precision - 48)
    with ctx.workprec(precision):
        reading = spectrum.route.read(request)
        variance, (values, rest) = reading.p * reading.q, reading.projection
        if not variance > 0:
            return UNKNOWN
        c = [x / variance for x in trace_terms([ZERO, *values[1:]], 2, sphere)]
        eta = _Eta(c, (rest / variance).abs_upper(), sphere.d)
        return _integral(eta, n, bits, min(_MOST_PANELS, int(budget / _PANEL_COST))) * sphere.peak_density()


class _Eta:
    def __init__(self, c: list[arb], rest: arb, d: arb) -> None:
        self.d, self.rest, self.length = d, rest, len(c)
        self.polynomial = sum(map(mul, polynomials(arb_poly([0, 1]), d), map(arb.mid, c)), arb_poly())
        self.rounding, self.top = sum(x.rad() for x in c), sum(c, rest).upper().min(arb(1))
        self.slope = sum((k * x for k, x in enumerate(c)), arb(0)).upper()  # in the angle, by Bernstein's inequality
        self.equator = self.length / (d + (self.length - 2))

    def error(self, t: arb) -> arb:
        """P_k(t)^2 <= (t^2 + (1 - t^2) k/(d + k - 2))^k for the first degree left out, which bounds later ones too."""
        return (
            self.rounding + self.rest * (self.equator + (1 - self.equator) * t.abs_upper() ** 2) ** (self.length / 2)
        ).upper()

    def weight(self, u: arb) -> arb:
        return (-(self.d - 1) * (u.sinh() ** 2).log1p() / 2).exp()

    def envelope(self, x: arb, n: int) -> arb:
        """F(x) <= C(n, 3) x^2 (1 + max(x, 0))^n."""
        size, growth = x.abs_upper().min(self.top), x.upper().min(self.top).max(arb(0))
        return math.comb(n, 3) * size**2 * (n * growth.log1p()).exp()

    def heaviest(self, low: arb, high: arb, n: int) -> arb:
        """A bound on the integral over a panel on one side of 0."""
        ends = low.tanh().union(high.tanh())
        by_slope = widened(self.polynomial(((low + high) / 2).tanh()), self.slope * (high - low) / 2)
        x = widened(min(by_slope, self.polynomial(ends), key=arb.rad), self.error(ends))
        return self.envelope(x, n) * self.weight(min(abs(low), abs(high))) * (high - low)

    def gauss(self, low: arb, high: arb, n: int, order: int) -> tuple[arb, arb]:
        """The integral, and what the error in eta may add to it."""
        value = doubt = arb(0)
        for u, weight in gauss_nodes(low, high, order):
            x, mass = self.polynomial(t := u.tanh()), weight * self.weight(u)
            blur = self.error(t) + x.rad()
            size, growth = abs(x) + blur, (x.upper() + blur).max(arb(0))
            value += mass * summed(x, n)
            doubt += mass * blur * size * (2 + n * growth) * (n * growth.log1p()).exp()
        return value, doubt * math.comb(n, 3)


def _integral(eta: _Eta, n: int, bits: int, panels: int) -> arb:
    """Over u, less the constant of the density."""
    reach = ((n * eta.top.log1p() + 3 * bits + 64) / (eta.d - 1)).mid()
    reach = (reach + 2 * reach.sqrt()).mid()
    heap: list[tuple[float, int, arb, arb]] = []
    order, serial = gauss_order(bits // 4 + 4), count()
    pending, total, blur = [(-reach, arb(0)), (arb(0), reach)], arb(0), arb(0)
    for _ in range(panels):
        for low, high in pending:
            heapq.heappush(heap, (-magnitude(eta.heaviest(low, high, n)), next(serial), low, high))
        if not heap or total > 0 and -heap[0][0] < magnitude(total) - bits - 8 - len(heap).bit_length():
            return widened(total, blur + total * arb(2) ** (-bits - 6))
        lightness, _, low, high = heapq.heappop(heap)
        middle = ((low + high) / 2).mid()
        pending = [(low, middle), (middle, high)]
        t = middle.tanh()
        sample = summed(x := eta.polynomial(t), n) * eta.weight(middle)
        if x > 2 * eta.error(t) and magnitude(sample) > 2 * limits.LARGEST_DIVERGENCE:
            raise OverflowError
        # Halving brings the bound down to its value at a point, which may lie far above the integrand.
        floor = eta.envelope(widened(x, eta.error(t)), n) * eta.weight(middle) * (high - low)
        if -lightness <= max(magnitude(floor), magnitude(total) - bits // 2) + 24:
            (rough, _), (value, doubt) = (eta.gauss(low, high, n, k) for k in (order, order + 1))
            if abs(value - rough) <= (total + abs(value)) * arb(2) ** (-bits - 8) + doubt / 16:
                pending, total, blur = [], total + value, blur + doubt + abs(value - rough)
    raise Exhausted
