"""The signed weight of a series-parallel multigraph, for any kernel.

A part that meets the rest at two vertices averages to a function of their inner product. In parallel such functions
multiply, and in series their eigenvalues do. Each is kept as a polynomial, with bounds in mean square on what that
misses within its degrees and beyond them, so that the error of the whole is bounded and not guessed.
"""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from functools import partial, reduce
from itertools import islice
from typing import NamedTuple

import sympy as sp
from flint import arb, arb_poly, ctx

from ..errors import Exhausted
from ..exact.gegenbauer import multiplicities, polynomials
from ..kernels.balls import as_fraction, ball
from ..kernels.evaluation import Values
from ..kernels.profile import Profile
from ..numeric.enclosures import EXACT, UNKNOWN, accuracy, error, power_of_two, tighter, widened
from ..numeric.projection import Request
from ..numeric.routes import FormulaRoute, Reading, Route
from ..spectra import Operator
from .multigraph import Multigraph

_DEGREES = (6, 12, 24, 48, 96, 192, 384)
_MEAN = sp.Dummy("p")


class Network(NamedTuple):
    """Its parts in series, or in parallel with `edges` edges."""

    in_series: bool
    parts: tuple[Network, ...]
    edges: int = 0


_WEDGE = Network(True, (Network(False, (), 1),) * 2)


def reduced(block: Multigraph) -> Network | None:
    """A 2-connected multigraph as one network between two of its vertices, if it is series-parallel."""
    around = {i: {j: Network(False, (), m) for j, m in row.items()} for i, row in block.rows().items()}
    degrees = block.degrees
    while len(around) > 2:
        # Plain edges first, so that a diamond ends as an edge beside two wedges.
        inner = (i for i, row in around.items() if len(row) == 2)
        vertex = min(inner, key=lambda i: (any(x.parts for x in around[i].values()), degrees[i]), default=None)
        if vertex is None:
            return None
        (i, first), (j, second) = around.pop(vertex).items()
        del around[i][vertex], around[j][vertex]
        path = _joined(True, first, second)
        around[i][j] = around[j][i] = _joined(False, around[i][j], path) if j in around[i] else path
    return next(network for row in around.values() for network in row.values())


def _joined(in_series: bool, *networks: Network) -> Network:
    parts = [part for x in networks for part in (x.parts if x.in_series == in_series else (x,))]
    return Network(in_series, tuple(sorted(parts)), sum(x.edges for x in networks if not (in_series or x.in_series)))


def signed_weight(network: Network, size: int, operator: Operator, bits: int, enough: float = EXACT) -> arb:
    """E prod kappa over a network of `size` edges, to `bits` right bits or an error under 2^enough."""
    spectrum, m, k = operator.numeric, network.edges, len(network.parts)
    request = spectrum.request(bits + size.bit_length())
    series = partial(_by_polynomials, network, size, operator, bits, enough=enough)
    if set(network.parts) - {_WEDGE}:
        return series(request.budget)
    return spectrum.by_series_or_lenses(
        series, lambda: spectrum.lens_mean(lambda x, eta: x**m * eta**k, request), bits, enough
    )


def _by_polynomials(
    network: Network, size: int, operator: Operator, bits: int, budget: float, enough: float = EXACT
) -> arb:
    """Degree and precision rise together."""
    best, sphere = UNKNOWN, operator.numeric.sphere
    with suppress(Exhausted):
        for degree in _DEGREES:
            # What is left beyond a degree is known only to half the working bits.
            working = 2 * bits + min(size, 3 * degree) * (sphere.bits + 2) + degree // 2
            request = operator.numeric.request(working, 2 * degree)
            precision = working + 9 * degree + int(sphere.log_multiplicity(2 * degree))
            request._replace(budget=budget).afford(6 * degree**2, precision)
            with ctx.workprec(precision):
                basis = _Basis(ball(operator.d, {}), degree)
                found = [_Calculus(basis, operator, values, request) for values in operator.settings(working)]
                enclosure = reduce(arb.union, [calculus.weight(network, size) for calculus in found])
            best = tighter(best, enclosure)
            if accuracy(best) >= bits or error(best) <= enough:
                break
    return best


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
    def __init__(self, d: arb, degree: int) -> None:
        self.degree, self.counts = degree, list(islice(multiplicities(d), 3 * degree + 2))
        self._polynomials = list(islice(polynomials(arb_poly([0, 1]), d), 3 * degree + 1))

    def norm(self, c: list[arb], start: int = 0) -> arb:
        return sum((x * x / n for x, n in zip(c, self.counts[start:], strict=False)), arb(0)).upper().sqrt()

    def function(self, c: list[arb], low: arb, high: arb, top: arb) -> _Function:
        """The radii of the coefficients go into `low`: in the powers of t they would swell."""
        return _Function(
            [x.mid() for x in c], (low + self.norm([x.rad() for x in c])).upper(), high.upper(), top.upper()
        )

    def cut(self, f: _Function) -> _Function:
        length = self.degree + 1
        beyond = f.high + self.norm(f.c[length:], length) + (f.low if len(f.c) > length else 0)
        return _Function(f.c[:length], f.low, beyond, f.top)

    def product(self, a: list[arb], b: list[arb]) -> tuple[list[arb], arb]:
        """The coefficients of the product, and a bound on what rounding left over."""
        rest = self._polynomial(a) * self._polynomial(b)
        found = [arb(0)] * (len(a) + len(b) - 1)
        for k in reversed(range(len(found))):
            found[k] = (rest[k] / self._polynomials[k][k]).mid()
            rest -= self._polynomials[k] * found[k]
        return found, sum(map(abs, rest.coeffs()), arb(0))

    def _polynomial(self, c: list[arb]) -> arb_poly:
        return sum((p * x for x, p in zip(c, self._polynomials, strict=False)), arb_poly())


class _Calculus:
    """Of K - p, at one degree and precision. Edges are known to twice that degree."""

    def __init__(self, basis: _Basis, operator: Operator, values: Values, request: Request) -> None:
        self.basis, self.request = basis, request
        self.profile = None if operator.profile is None else operator.kernel.profile(values)
        route: Route = operator.numeric.route if self.profile is None else FormulaRoute(self.profile)
        self.reading = route.read(request)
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

    def _function(self, network: Network) -> _Function:
        if network not in self._known:
            combine = self._in_series if network.in_series else self._in_parallel
            parts = []
            for part, copies in Counter(network.parts).items():
                square = self.basis.cut(self._function(part))
                for place in range(copies.bit_length()):
                    square = combine(square, square) if place else square
                    parts += [square] * (copies >> place & 1)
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
        c, rounding = self.basis.product(f.c, g.c)
        length, beyond = len(f.c), f.reach * g.high
        error = (f.low + f.high) * g.top + f.reach * g.low + rounding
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
