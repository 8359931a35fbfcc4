"""The bound of MWX (58) on the cube: E F(eta(T)), where eta is the sum of N_k lambda_k^2 Q_k.

At low d every j is listed. At large d, F is cut to a polynomial, whose mean is exact. Either way, what is left out is
bounded at each t.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from operator import add

from flint import arb, arb_poly, ctx

from ... import limits
from ...arithmetic.balls import UNKNOWN, ZERO, accuracy, floor, tighter, widened
from ...arithmetic.combinatorics import Number
from ...errors import Exhausted
from ..common.divergence import summed
from ..common.projection import Request, trace_terms
from ..common.routes import Reading
from .basis import KRAWTCHOUK, CubeBasis
from .routes import CubeNumerics

_LISTED = 5000  # the highest dimension
_DEGREES = (3, 7, 15, 31, 63, 127, 255, 511, 1023)  # as places
_TERMS = (4, 8, 16, 32, 64, 128)


def divergence_bound(spectrum: CubeNumerics, n: int, bits: int) -> arb:
    best, basis = UNKNOWN, spectrum.basis
    with suppress(Exhausted):
        for last in _DEGREES:
            working = bits + n.bit_length() + min(last, 16) * basis.bits // 2 + last + spectrum.cancelled_bits(2)
            with ctx.workprec(working + 2 * last + 32):
                eta = _LatticeEta(spectrum.reading(working, last), basis, n, spectrum.request(working))
                best = tighter(eta.listed() if basis.size <= _LISTED else eta.by_moments(bits), best)
            if accuracy(best) >= bits or last > basis.size or not best.is_finite() and last > 30:
                break
    return best


class _LatticeEta:
    def __init__(self, reading: Reading, basis: CubeBasis, n: int, request: Request) -> None:
        (values, rest), variance = reading.projection, reading.p * reading.q
        self.basis, self.n, self.request, self.rest = basis, n, request, (rest / variance).abs_upper()
        self.c = [x / variance for x in trace_terms([ZERO, *values[1 : basis.size + 1]], 2, basis)]

    def _at(self, t: Number, side: int) -> Number:
        """Where (-1)^j is the side."""
        c = [x + side * y for x, y in zip(self.c[::2], [*self.c[1::2], ZERO], strict=False)]
        return reduce(add, [x * y for y, x in zip(c, KRAWTCHOUK.polynomials(t, self.basis.d), strict=False)])

    def _error(self, t: arb, chance: arb) -> arb:
        """What later degrees add, for |T| <= t and weights of at least this chance.

        N_k w Q_k^2 <= 1; and by Cauchy's estimate |Q_k| <= (4.5 max(t, sqrt(k/d)))^k, which falls until k = d/200.
        """
        d, k = self.basis.size, len(self.c) // 2
        by_weight, far = (1 / (chance * self.basis.chance(x) * arb(2) ** d) for x in (k, max(k, d // 200)))
        by_cauchy = ((4.5 * t.max((k / arb(d)).sqrt())) ** k).max(far.sqrt())
        return self.rest * by_weight.sqrt().upper().min(by_cauchy.upper()).min(arb(1))

    def _change(self, size: arb, error: arb) -> arb:
        """Of F, within this size of 0."""
        size += error
        return math.comb(self.n, 3) * error * size * (2 + self.n * size) * (self.n * size.log1p()).exp()

    def listed(self) -> arb:
        total, basis = ZERO, self.basis
        self.request.afford(basis.size * (300 + 15 * len(self.c)), ctx.prec)
        for j in range(basis.size + 1):
            x, chance = self._at(t := basis.point(j), (-1) ** j), basis.chance(j)
            error = x.rad() + (ZERO if self.rest.is_zero() else self._error(abs(t), chance))
            total += chance * widened(summed(x, self.n), self._change(abs(x), error))
        return total

    def by_moments(self, bits: int) -> arb:
        d, n, best = self.basis.size, self.n, UNKNOWN
        sides = [self._at(arb_poly([0, 1]), side) for side in (1, -1)]
        cells = list(self._cells(arb_poly([max(x[i].abs_upper() for x in sides) for i in range(len(self.c))])))
        doubt = sum((mass * self._change(size, error) for mass, size, error in cells), ZERO)
        for terms in _TERMS:
            if (length := terms * len(self.c) // 2 + 1) >= d or not self.request.allows(100 * terms * length, ctx.prec):
                break
            tails = (mass * size ** (terms + 1) * (n * size.log1p()).exp() for mass, size, _ in cells)
            tail, f = (
                math.comb(n, terms + 2) * sum(tails, ZERO),
                arb_poly([0, 0, *[math.comb(n, k + 1) for k in range(2, terms + 1)]]),
            )
            if tail < 2**limits.LARGEST_DIVERGENCE:
                with ctx.extraprec(length):
                    b = ((f(sides[0]) + f(sides[1])) * arb(0.5)).coeffs()
                    (mean,) = self.basis.of_polynomial([x * arb.fac_ui(i) for i, x in enumerate(b)] or [ZERO], [0])
                best = tighter(widened(mean, tail + doubt), best)
                if tail < doubt or accuracy(best) >= bits:
                    break
        return best

    def _cells(self, majorant: arb_poly) -> Iterator[tuple[arb, arb, arb]]:
        """For stretches of |t| that cover [0, 1]: bounds on their mass, on eta there, and on its error."""
        d, low = self.basis.size, ZERO
        while low < 1:
            high = (low * 1.1 + 1 / arb(4 * d).sqrt()).upper().min(arb(1))
            chance = self.basis.chance(max(0, floor(d * (1 - high) / 2)))
            yield (
                (2 * (-d * low * low / 2).exp()),
                majorant(high).min(sum(self.c, ZERO)).upper(),
                self._error(high, chance),
            )
            low = high
