"""The signed weight of a series-parallel multigraph, for any kernel.

A part that meets the rest at two vertices averages to a function of their inner product. In parallel such functions
multiply, and in series their eigenvalues do. Each is kept as a polynomial, with bounds in mean square on what that
misses within its degrees and beyond them, so that the error of the whole is bounded and not guessed. For rough kernels
at low d that bound falls slowly, and the weight of three paths in parallel is also extrapolated.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial, reduce
from typing import NamedTuple

import sympy as sp
from flint import arb, ctx

from ...arithmetic.balls import (
    EXACT,
    UNKNOWN,
    ZERO,
    accuracy,
    as_fraction,
    error,
    power_of_two,
    raised,
    tighter,
    widened,
)
from ...arithmetic.combinatorics import repeated
from ...errors import Exhausted
from ...formulas.evaluation import Values
from ...kernels.profile import Profile
from ...subgraphs.networks import EDGE, WEDGE, Network
from ..sphere.numeric.extrapolation import extrapolate, may_extrapolate
from ..sphere.numeric.products import rounding, times_series, triple_sums
from ..sphere.numeric.sphere import Sphere
from .numeric import next_degree
from .operator import Operator
from .projection import Projection, Request, trace_terms
from .routes import FormulaRoute, Reading, Route

_FIRST_DEGREE, _LAST_DEGREE = 6, 900
_MEAN = sp.Dummy("p")


def signed_weight(network: Network, size: int, operator: Operator, bits: int, enough: float = EXACT) -> arb:
    """E prod kappa over a network of `size` edges, to `bits` right bits or an error under 2^enough."""
    spectrum, m, k = operator.numeric, network.edges, len(network.parts)
    request = spectrum.request(bits + size.bit_length())
    series = partial(_by_polynomials, network, size, operator, bits, enough=enough)
    if set(network.parts) - {WEDGE}:
        return series(request.budget)
    lenses = partial(spectrum.geometry.mean, lambda x, eta: raised(x, m) * raised(eta, k), request)
    return spectrum.geometry.or_series(series, lenses, request, bits, enough)


def _by_polynomials(
    network: Network, size: int, operator: Operator, bits: int, budget: float, enough: float = EXACT
) -> arb:
    """Degree and precision rise together."""
    best, sphere, paths = UNKNOWN, operator.numeric.sphere, _three_paths(network)
    degree, fit_leads, cancelled = _FIRST_DEGREE, False, 0
    with suppress(Exhausted):
        while degree <= _LAST_DEGREE:
            before, is_fitted = error(best), paths is not None and may_extrapolate(degree, sphere)
            # What is left beyond a degree is known only to half the working bits, but plain paths square it.
            working = bits * (1 if paths and not is_fitted else 2) + min(size, 3 * degree) * (sphere.bits + 2)
            with _calculi(operator, degree, working + cancelled, budget) as found:
                if not fit_leads:
                    best = tighter(best, reduce(arb.union, [x.weight(network, size) for x in found]))
                if accuracy(best) < bits and error(best) > enough and paths and is_fitted:
                    fit = reduce(arb.union, [x.extrapolated(paths, bits) for x in found])
                    # For a rough kernel the bound gains a fixed few bits as the degree doubles, and stays behind.
                    fit_leads = error(fit) < error(best) and found[0].route.roughness().is_rough
                    best = tighter(best, fit)
            if accuracy(best) >= bits or error(best) <= enough:
                break
            if not error(best) < before:  # rounding may be what holds it back
                cancelled = cancelled or operator.numeric.cancelled_bits(size)
            degree = next_degree(degree, best, bits)
    return best


@contextmanager
def _calculi(operator: Operator, degree: int, bits: int, budget: float) -> Iterator[list[_Calculus]]:
    """One for each end of a solved parameter, under the precision that they need."""
    sphere, request = operator.numeric.sphere, operator.numeric.request(bits, 2 * degree)
    precision = bits + 4 * degree.bit_length() + int(sphere.log_multiplicity(3 * degree) / 2) + 16
    request._replace(budget=budget).afford(300 * degree + 20 * degree**2, precision)
    with ctx.workprec(precision):
        yield [_Calculus(_Basis(sphere, degree), operator, x, request) for x in operator.settings(bits)]


def _three_paths(network: Network) -> list[int] | None:
    """Their lengths, ascending, if the network is no more than that: as the diamond, the house and K2,3 are."""
    lengths = [1] * network.edges + [len(part.parts) for part in network.parts]
    is_plain = network.edges < 2 and all(set(part.parts) == {EDGE} for part in network.parts)
    return sorted(lengths) if is_plain and len(lengths) == 3 else None


class _Function(NamedTuple):
    """The sum of c_k P_k, with c_k = N_k lambda_k; and bounds on what it stands for."""

    c: list[arb]
    low: arb  # the root mean square of the error within these degrees
    high: arb  # and beyond them
    top: arb  # the largest absolute value

    @property
    def reach(self) -> arb:
        """Of the polynomial, as |P_k| <= 1."""
        return sum(map(abs, self.c), arb(0))


class _Basis:
    def __init__(self, sphere: Sphere, degree: int) -> None:
        self.degree, self.d, self.counts = degree, sphere.d, sphere.multiplicities(3 * degree + 2)

    def norm(self, c: list[arb], start: int = 0) -> arb:
        return sum((x * x / n for x, n in zip(c, self.counts[start:], strict=False)), arb(0)).upper().sqrt()

    def function(self, c: list[arb], low: arb, high: arb, top: arb) -> _Function:
        """The radii of the coefficients go into `low`, as products are taken of midpoints."""
        return _Function(
            [x.mid() for x in c], (low + self.norm([x.rad() for x in c])).upper(), high.upper(), top.upper()
        )

    def cut(self, f: _Function) -> _Function:
        length = self.degree + 1
        beyond = f.high + self.norm(f.c[length:], length) + (f.low if len(f.c) > length else 0)
        return _Function(f.c[:length], f.low, beyond, f.top)

    def product(self, a: list[arb], b: list[arb]) -> tuple[list[arb], arb]:
        """The coefficients of the product, and the root mean square of what rounding adds to it."""
        values = [x / n for x, n in zip(b, self.counts, strict=False)]
        found = [x * n for x, n in zip(times_series(a, values, self.d), self.counts, strict=False)]
        blur = rounding(values, len(a)) * sum(map(abs, a), ZERO)
        return found, blur * sum(self.counts[: len(found)], ZERO).sqrt()


class _Calculus:
    """Of K - p, at one degree and precision. Edges are known to twice that degree."""

    def __init__(self, basis: _Basis, operator: Operator, values: Values, request: Request) -> None:
        self.basis, self.request = basis, request
        self.profile = None if operator.profile is None else operator.kernel.profile(values)
        route: Route = operator.numeric.route if self.profile is None else FormulaRoute(self.profile)
        self.route, self.reading = route, route.read(request)
        self.p, self.q = self.reading.p, self.reading.q
        self.top = self.p.max(self.q).upper()
        if self.profile is not None:
            self.top = min(self.top, power_of_two(self.profile.spread + 1))
        self._known: dict[Network, _Function] = {}

    def weight(self, network: Network, size: int) -> arb:
        if not network.parts:
            f = self._edges(network.edges)
            return widened(f.c[0], f.low) / (self.p * self.q).sqrt() ** size
        # The shortest path is the roughest part. What it misses counts only against what the others miss.
        first, others = network.parts[0], network._replace(parts=network.parts[1:])
        f, g = (self.basis.cut(self._function(x)) for x in (first, others))
        inner = sum(x * y / n for x, y, n in zip(f.c, g.c, self.basis.counts, strict=False))
        error = f.low * (self.basis.norm(g.c) + g.low) + g.low * self.basis.norm(f.c) + f.high * g.high
        return widened(inner, error) / (self.p * self.q).sqrt() ** size

    def extrapolated(self, lengths: list[int], bits: int) -> arb:
        """The weight of three paths in parallel, from those with the longer two cut at each degree."""
        sphere, (values, rest) = self.request.sphere, self.reading.projection
        values = [ZERO, *values[1:]]
        f, g = (trace_terms(values[: self.basis.degree + 1], m, sphere) for m in lengths[1:])
        sums = triple_sums(f, g, [raised(x, lengths[0]) for x in values], sphere.d)
        powers, roughness = range(3, lengths[2] + 3), self.route.roughness()
        try:
            limit, doubt = extrapolate(sums, powers, Projection(values, rest), roughness, self.request, bits)
        except Exhausted:
            return UNKNOWN
        # The means of the shortest path were taken of midpoints.
        blur = sum(x.rad() for x in values) + rounding(values, len(f))
        blur *= lengths[0] * sum(map(abs, f)) * sum(map(abs, g)) * self.top ** (lengths[0] - 1)
        return widened(limit, power_of_two(doubt) + blur) / (self.p * self.q).sqrt() ** sum(lengths)

    def _function(self, network: Network) -> _Function:
        if network not in self._known:
            combine = self._in_series if network.in_series else self._in_parallel
            parts = [repeated(combine, self.basis.cut(self._function(x)), n) for x, n in Counter(network.parts).items()]
            parts += [self._edges(network.edges)] if network.edges else []
            self._known[network] = reduce(combine, parts)
        return self._known[network]

    def _in_series(self, f: _Function, g: _Function) -> _Function:
        basis = self.basis
        a, b = (max(abs(x / n).upper() for x, n in zip(h.c, basis.counts, strict=False)) for h in (f, g))
        c = [x * y / n for x, y, n in zip(f.c, g.c, basis.counts, strict=False)]
        top = (basis.norm(f.c) + f.low + f.high) * (basis.norm(g.c) + g.low + g.high)
        high = f.high * g.high / basis.counts[len(c)].sqrt()
        return basis.function(c, f.low * (b + g.low) + g.low * a, high, top)

    def _in_parallel(self, f: _Function, g: _Function) -> _Function:
        """If g is known to twice the degree, what lies beyond in g cannot come back down, however rough g is."""
        c, blur = self.basis.product(f.c, g.c)
        length, beyond = len(f.c), f.reach * g.high
        error = (f.low + f.high) * g.top + f.reach * g.low + blur
        high = error + beyond + self.basis.norm(c[length:], length)
        return self.basis.function(c[:length], error + (0 if len(g.c) > length else beyond), high, f.top * g.top)

    def _edges(self, m: int) -> _Function:
        """(K - p)^m."""
        if m == 1 or self.profile is None or self.profile.is_indicator:
            slope = self.q**m - (-self.p) ** m if m > 1 else arb(1)
            mean = self.p * self.q**m + self.q * (-self.p) ** m if m > 1 else arb(0)
            return self._read(self.reading, mean, slope, arb(0), m)
        power = Profile((self.profile.formula - _MEAN) ** m, {**self.profile.values, _MEAN: as_fraction(self.p)})
        reading = FormulaRoute(power).read(self.request)
        return self._read(reading, reading.p, arb(1), m * (self.top + self.p.rad()) ** (m - 1) * self.p.rad(), m)

    def _read(self, reading: Reading, mean: arb, slope: arb, error: arb, m: int) -> _Function:
        values, rest = reading.projection
        c = [mean, *[slope * x * n for x, n in zip(values[1:], self.basis.counts[1:], strict=False)]]
        return self.basis.function(c, error, abs(slope) * rest.abs_upper().sqrt() + error, self.top**m)
