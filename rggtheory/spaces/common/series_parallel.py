"""The signed weight of a series-parallel multigraph, for any kernel.

A part that meets the rest at two vertices averages to a function of their inner product. In parallel such functions
multiply, and in series their eigenvalues do. Each is kept as a polynomial, with bounds in mean square on what that
misses within its degrees and beyond them, so that the error of the whole is bounded and not guessed.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from typing import NamedTuple, Protocol

from flint import arb, ctx

from ...arithmetic.balls import UNKNOWN, ZERO, accuracy, as_fraction, error, power_of_two, tighter, widened
from ...arithmetic.combinatorics import repeated
from ...errors import Exhausted
from ...subgraphs.networks import EDGE, Network
from .basis import Basis
from .projection import Request, next_degree
from .routes import Reading, Route

Routes = Callable[[int], list[Route]]  # at these bits: one for each end of a solved parameter
_FIRST_DEGREE, _LAST_DEGREE = 6, 900


class Fit(Protocol):
    """A second estimate, by extrapolation in the degree."""

    @property
    def is_rough(self) -> bool: ...
    def applies(self, degree: int, basis: Basis) -> bool: ...
    def weight(self, calculus: Calculus) -> arb: ...


class Numbers(Protocol):
    basis: Basis

    def request(self, bits: int, degree: int = 0) -> Request: ...
    def cancelled_bits(self, factors: int) -> int: ...


def by_polynomials(
    network: Network,
    size: int,
    source: Numbers,
    routes: Routes,
    bits: int,
    enough: float,
    fit: Fit | None,
    budget: float,
) -> arb:
    """To `bits` right bits, or an error under 2^enough. The precision rises with the degree."""
    best, basis, is_plain = UNKNOWN, source.basis, three_paths(network) is not None
    degree, fit_leads, cancelled = _FIRST_DEGREE, False, 0
    with suppress(Exhausted):
        while degree <= _LAST_DEGREE:
            before, is_fitted = error(best), fit is not None and fit.applies(degree, basis)
            # What is left beyond a degree is known only to half the working bits, but plain paths square it.
            working = bits * (1 if is_plain and not is_fitted else 2) + min(size, 3 * degree) * (basis.bits + 2)
            request = source.request(working := working + cancelled, 2 * degree)
            precision = working + 4 * degree.bit_length() + int(basis.log_multiplicity(3 * degree) / 2) + 16
            request._replace(budget=budget).afford(300 * degree + 20 * degree**2, precision)
            with ctx.workprec(precision):
                found = [Calculus(route, request, degree) for route in routes(working)]
                if not fit_leads:
                    best = tighter(best, reduce(arb.union, [x.weight(network, size) for x in found]))
                if accuracy(best) < bits and error(best) > enough and fit and is_fitted:
                    fitted = reduce(arb.union, map(fit.weight, found))
                    # For a rough kernel the bound gains a fixed few bits as the degree doubles, and stays behind.
                    fit_leads, best = error(fitted) < error(best) and fit.is_rough, tighter(best, fitted)
            if accuracy(best) >= bits or error(best) <= enough:
                break
            if degree > 2 * basis.approximate and found[0].reading.projection.rest.is_zero():  # no degree is left out
                cancelled = 2 * cancelled + working
            elif not error(best) < before:  # rounding may be what holds it back
                cancelled = cancelled or source.cancelled_bits(size)
            degree = next_degree(degree, best, bits)
    return best


def three_paths(network: Network) -> list[int] | None:
    """Their lengths, ascending, if the network is no more than that: as the diamond, the house and K2,3 are."""
    lengths = [1] * network.edges + [len(part.parts) for part in network.parts]
    is_plain = network.edges < 2 and all(set(part.parts) == {EDGE} for part in network.parts)
    return sorted(lengths) if is_plain and len(lengths) == 3 else None


class ZonalFunction(NamedTuple):
    """The sum of c_k P_k, with c_k = N_k lambda_k; and bounds on what it stands for."""

    c: list[arb]
    low: arb  # the root mean square of the error within these degrees
    high: arb  # and beyond them
    top: arb  # the largest absolute value

    @property
    def reach(self) -> arb:
        """Of the polynomial, as |P_k| <= 1."""
        return sum(map(abs, self.c), arb(0))


class Calculus:
    """Of K - p, at one degree and precision. Edges are known to twice that degree."""

    def __init__(self, route: Route, request: Request, degree: int) -> None:
        self.route, self.request, self.degree, self.reading = route, request, degree, route.read(request)
        self.counts, self.p, self.q = request.basis.multiplicities(3 * degree + 4), self.reading.p, self.reading.q
        self.top = min(self.p.max(self.q).upper(), power_of_two(route.spread + 1))
        self._known: dict[Network, ZonalFunction] = {}

    def norm(self, c: list[arb], start: int = 0) -> arb:
        return sum((x * x / n for x, n in zip(c, self.counts[start:], strict=False)), arb(0)).upper().sqrt()

    def function(self, c: list[arb], low: arb, high: arb, top: arb) -> ZonalFunction:
        """The radii of the coefficients go into `low`, as products are taken of midpoints."""
        return ZonalFunction(
            [x.mid() for x in c], (low + self.norm([x.rad() for x in c])).upper(), high.upper(), top.upper()
        )

    def cut(self, f: ZonalFunction) -> ZonalFunction:
        length = self.degree + 1
        beyond = f.high + self.norm(f.c[length:], length) + (f.low if len(f.c) > length else 0)
        return ZonalFunction(f.c[:length], f.low, beyond, f.top)

    def weight(self, network: Network, size: int) -> arb:
        if not network.parts:
            f = self.edges(network.edges)
            return widened(f.c[0], f.low) / (self.p * self.q).sqrt() ** size
        # The shortest path is the roughest part. What it misses counts only against what the others miss.
        first, others = network.parts[0], network._replace(parts=network.parts[1:])
        f, g = (self.cut(self._function(x)) for x in (first, others))
        inner = sum((x * y / n for x, y, n in zip(f.c, g.c, self.counts, strict=False)), ZERO)
        error = f.low * (self.norm(g.c) + g.low) + g.low * self.norm(f.c) + f.high * g.high
        return widened(inner, error) / (self.p * self.q).sqrt() ** size

    def _function(self, network: Network) -> ZonalFunction:
        if network not in self._known:
            combine = self._in_series if network.in_series else self._in_parallel
            parts = [repeated(combine, self.cut(self._function(x)), n) for x, n in Counter(network.parts).items()]
            parts += [self.edges(network.edges)] if network.edges else []
            self._known[network] = reduce(combine, parts)
        return self._known[network]

    def _in_series(self, f: ZonalFunction, g: ZonalFunction) -> ZonalFunction:
        a, b = (max(abs(x / n).upper() for x, n in zip(h.c, self.counts, strict=False)) for h in (f, g))
        c = [x * y / n for x, y, n in zip(f.c, g.c, self.counts, strict=False)]
        top = (self.norm(f.c) + f.low + f.high) * (self.norm(g.c) + g.low + g.high)
        high = f.high * g.high / self.counts[len(c)].sqrt()
        return self.function(c, f.low * (b + g.low) + g.low * a, high, top)

    def _in_parallel(self, f: ZonalFunction, g: ZonalFunction) -> ZonalFunction:
        """If g is known to twice the degree, what lies beyond in g cannot come back down, however rough g is."""
        c, blur = self.request.basis.product(f.c, g.c)
        length, beyond = len(f.c), f.reach * g.high
        error = (f.low + f.high) * g.top + f.reach * g.low + blur
        high = error + beyond + self.norm(c[length:], length)
        return self.function(c[:length], error + (0 if len(g.c) > length else beyond), high, f.top * g.top)

    def edges(self, m: int) -> ZonalFunction:
        """(K - p)^m."""
        if m == 1 or self.route.is_indicator:
            slope = self.q**m - (-self.p) ** m if m > 1 else arb(1)
            mean = self.p * self.q**m + self.q * (-self.p) ** m if m > 1 else arb(0)
            return self._read(self.reading, mean, slope, arb(0), m)
        reading = self.route.power(m, as_fraction(self.p)).read(self.request)
        return self._read(reading, reading.p, arb(1), m * (self.top + self.p.rad()) ** (m - 1) * self.p.rad(), m)

    def _read(self, reading: Reading, mean: arb, slope: arb, error: arb, m: int) -> ZonalFunction:
        values, rest = reading.projection
        c = [mean, *[slope * x * n for x, n in zip(values[1:], self.counts[1:], strict=False)]]
        return self.function(c, error, abs(slope) * rest.abs_upper().sqrt() + error, self.top**m)
