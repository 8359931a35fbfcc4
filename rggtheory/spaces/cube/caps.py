"""Steps and piecewise polynomials in closed form. A cap is the set of j <= m.

With h = w_m (d - m)/d, and Q' the polynomials of dimension d - 1 at j = m, a cap's projection on degree k >= 1 is
h Q'_(k-1), and that on degree d - k is (-1)^m h Q'_k.
"""

from __future__ import annotations

from itertools import accumulate, islice, pairwise

from flint import acb, arb, arb_poly, ctx

from ... import work
from ...arithmetic.balls import UNKNOWN, ZERO, accuracy, floor, power_of_two, widened
from ...arithmetic.normal import quantile
from ...formulas.evaluation import Values
from ...formulas.polynomials import degree
from ...formulas.power_series import taylor_series
from ..common.projection import Request
from .basis import KRAWTCHOUK, CubeBasis
from .lattice import Run
from .sums import Sums

_LONGEST_WALK = 1000  # steps from a cap whose mass is known


class Caps:
    def __init__(self, basis: CubeBasis, request: Request) -> None:
        self.basis, self.request = basis, request
        middle = (basis.size - 1) // 2
        self._masses = {-1: ZERO, middle: (1 - (ZERO if basis.size % 2 else basis.chance(middle + 1))) / 2}

    def mass(self, m: int) -> arb:
        """For m up to d/2. It comes from that of a cap nearby, unless too much cancels in that."""
        if m not in self._masses:
            found = self._walked(min(self._masses, key=lambda j: abs(j - m)), m)
            self._masses[m] = found if accuracy(found) >= ctx.prec - 32 else self._afresh(m)
        return self._masses[m]

    def _walked(self, start: int, m: int) -> arb:
        first, last = min(start, m) + 1, max(start, m)
        if last - first > _LONGEST_WALK + ctx.prec:
            return UNKNOWN
        with ctx.extraprec(16):
            return self._masses[start] + sum(self.basis.chances(first, last), ZERO) * (1 if start < m else -1)

    def _afresh(self, m: int) -> arb:
        """Term by term, if few count. Else it is (d - m) w_m times the integral of (1 - u^2)^m (1 - u)^s over [0, 1].

        That integrand is under exp(-m u^2 - s u).
        """
        d, s, fall = self.basis.size, self.basis.size - 2 * m - 1, arb(0.7 * ctx.prec)
        reach = (2 * fall / (s + (s * s + 4 * m * fall).sqrt())).upper()
        if (count := min(m, floor(reach * d) + 1)) < _LONGEST_WALK + 20 * ctx.prec:
            self.request.afford(3 * count, ctx.prec)
            terms = list(
                accumulate(range(m, m - count, -1), lambda w, j: w * j / (d - j + 1), initial=self.basis.chance(m))
            )
            return widened(sum(terms, ZERO), terms[-1] * (m - count))
        self.request.afford(60 * ctx.prec, 3 * ctx.prec)

        def integrand(v: acb, analytic: bool) -> acb:
            u = v * reach
            return (m * (-u * u).log1p() + s * (-u).log1p()).exp() if abs(u.real) < 1 else acb(UNKNOWN)

        tolerance = power_of_two(20 - ctx.prec)
        found = acb.integral(integrand, 0, 1, rel_tol=tolerance, abs_tol=tolerance / fall).real
        return widened(found, (-fall).exp()) * reach * (d - m) * self.basis.chance(m)

    def of_mass(self, mass: arb) -> tuple[int, arb]:
        """The m at which the caps pass this mass of 1/2 or less, and the share of j = m that makes it up.

        The logarithm of a cap's mass is concave in m, so Newton's method is safe.
        """
        d = self.basis.size
        m = min(max(floor((d + 1 - quantile(mass) * arb(d).sqrt()) / 2), 0), d // 2)
        while True:
            work.spend(100)
            chance = self.basis.chance(m)
            share = 1 + (mass - self.mass(m)) / chance
            if not (share < 0 or share > 1):
                return m, share
            below, side = self.mass(m), 1 if share > 1 else -1
            rate = (below / self.mass(m - 1)).log() if m else arb(d + 1).log()
            m = min(max(m + side * max(1, floor(abs((mass / below).log() / rate).mid())), 0), d // 2)

    def over(self, runs: list[Run], values: Values, last: int) -> Sums:
        """The central polynomial on the whole cube, and each change of it on its cap."""
        d, orders = self.basis.size, [degree(run.formula) or 0 for run in runs]
        pieces = [arb_poly(taylor_series(x.formula, values, k + 1)) for x, k in zip(runs, orders, strict=True)]
        length = max(last + max(orders), 2 * max(orders)) + 2
        self.request.afford(len(runs) * length * (10 * max(orders) + 150), ctx.prec)
        central = next(i for i, run in enumerate(runs) if run.last >= d // 2)
        total = self._times(pieces[central], arb_poly(), [[arb(1)] + [ZERO] * length, [ZERO] * (length + 1)], last)
        for i, (upper, lower) in enumerate(pairwise(pieces)):
            if i < central:
                total = total.plus(self._times(upper, lower, self._cap(runs[i].last, 1, length), last))
            else:
                total = total.plus(self._times(lower, upper, self._cap(d - runs[i].last - 1, -1, length), last))
        return total

    def _cap(self, m: int, side: int, length: int) -> list[list[arb]]:
        """Its plain and its mirrored projections; or those of the opposite cap, if the side is -1."""
        d = self.basis.size
        height, t = self.basis.chance(m) * (d - m) / d, arb(d - 1 - 2 * m) / (d - 1)
        edge = [height * x for x in islice(KRAWTCHOUK.polynomials(t, arb(d - 1)), length)]
        turn = (-1) ** (m % 2) * side ** (d % 2)
        rows = [self.mass(m), *edge[:-1]], [turn * x for x in edge]
        return [[x * side**k for k, x in enumerate(row)] for row in rows]

    def _times(self, outer: arb_poly, inner: arb_poly, rows: list[list[arb]], last: int) -> Sums:
        def times(polynomial: arb_poly, row: list[arb], count: int) -> list[arb]:
            b = polynomial.coeffs() or [ZERO]
            return KRAWTCHOUK.times_polynomial(b, row[: count + len(b) - 1], self.basis.d)

        return Sums(*[times(outer - inner, row, last + 1) + times(outer**2 - inner**2, row, 1) for row in rows])
