"""a_l of an analytic kernel: the limit along its Taylor polynomials, with a bound on what the later ones add.

If |K - c| <= A on the disc |t| <= R, then |b_j| <= A/R^j. The terms of (32) with total M are then at most

    A^k R^(-J-2M) prod(j_i!)/(d (d+2) ... (d+J-2)) * (alpha)_M (beta)_M / (M! (gamma)_M),

where alpha = (J + k)/2, beta = 1 + max(j_i)/2 and gamma = (d + J)/2: a term of Gauss's hypergeometric series. Its tail
is bounded by a geometric series if R > 1, and by a telescoping one if gamma > alpha + beta.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import count

import sympy as sp
from flint import acb, arb, ctx

from ..arithmetic.algebras import COMPLEX, analytic_bound
from ..arithmetic.answers import Answer, shown
from ..arithmetic.balls import ZERO, magnitude, power_of_two, widened
from ..errors import Exhausted, InputError
from ..formulas.evaluation import Values, as_function
from ..formulas.numbers import ball
from ..formulas.power_series import taylor_series
from ..spaces.common.operator import Operator
from ..spaces.sphere.exact.moments import rising
from ..subgraphs.multigraph import Multigraph
from .coefficients import enclose_weight

# A singular point this near the unit circle counts as on it. No Taylor polynomial of degree under 10^6 can tell.
_RIM = 1 - 2.0**-24
_RADII = (1 + 2**-6, 1 + 2**-4, 1.25, 1.5, 2, 3, 4, 6, 8, 16, 64, 256, 4096)
_MOST_BOXES = 20_000
_MOST_TERMS = 1000  # in M, beyond those that cancel or that the digits ask for


class TaylorLimit:
    def __init__(self, operator: Operator, raw: bool) -> None:
        profile = operator.kernel.typical
        if len(profile.pieces) > 1:
            raise InputError(
                "the kernel's formula has a jump, a kink or a singular point, so its Taylor polynomials need not "
                "converge to it, and no limit along them is taken: give an analytic kernel"
            )
        self.operator, self.raw, self.profile = operator, raw, profile
        self.level = sp.S.Zero if raw else profile.centred[0]
        self.formula = profile.pieces[0].formula if raw else profile.centred[1][profile.pieces[0].formula]
        self._series: dict[tuple, list[arb]] = {}
        # With a symbol left, the radius of convergence is not known.
        self.discs = [] if operator.is_symbolic else self._discs(operator.settings(32)[0])

    def value(self, graph: Multigraph) -> Answer:
        if not self.operator.is_symbolic:
            value, remark, _ = shown(self.estimate(graph), self.operator.digits)
            is_slow = remark and len(self.discs) == 1
            return Answer(
                value, f"{remark}, as the Taylor series has radius about 1 and d is low" if is_slow else remark
            )
        return Answer(None, "only polynomials give a formula: give a degree to cut to, or d and every parameter")

    def estimate(self, graph: Multigraph) -> arb:
        degrees = graph.degrees
        if self._vanishes(degrees):
            return ZERO
        return self.operator.enclose(lambda values: self._enclose(degrees, values) / graph.edge_symmetry)

    def _vanishes(self, degrees: list[int]) -> bool:
        isolated_vanish = self.profile.symmetric_mean == 0 if self.raw else self.profile.vanishes(2)
        is_mean = len(degrees) == 1 and not self.raw
        return is_mean or any(self.profile.vanishes(j) if j else isolated_vanish for j in set(degrees))

    def _enclose(self, degrees: list[int], values: Values) -> arb:
        d = ball(self.operator.d, {})
        length, tail = self._truncation(degrees, d)
        b = self._coefficients(max(degrees) + 2 * length, values)
        if self.raw:
            return widened(enclose_weight(b, degrees, d, length), tail)
        mean = widened(enclose_weight(b, [0], d, length), self._tail([0], d, length))
        variance = (ball(self.level, values) + mean) * (ball(1 - self.level, values) - mean)
        weight = widened(enclose_weight([b[0] - mean, *b[1:]], degrees, d, length), tail)
        return weight / variance.sqrt() ** len(degrees)

    def _coefficients(self, length: int, values: Values) -> list[arb]:
        key = (ctx.prec, *values.values())
        if len(self._series.get(key, [])) < length:
            self._series[key] = taylor_series(self.formula, values, length)
        return self._series[key]

    def _truncation(self, degrees: list[int], d: arb) -> tuple[int, arb]:
        """The number of terms that the precision calls for, and a bound on the rest."""
        goal = min(magnitude(self._term(degrees, d, 0, *disc)) for disc in self.discs) - ctx.prec
        length, most = 2, _MOST_TERMS + 2 * len(degrees) + self.operator.bits // 4
        while magnitude(tail := self._tail(degrees, d, length)) > goal and length < most:
            length = min(most, length + 2 + length // 4)
        if not tail.is_finite() or (max(degrees) + 2 * length) * (ctx.prec + 500) > 4e7:
            raise Exhausted
        return length, tail

    def _term(self, degrees: Sequence[int], d: arb, m: int, radius: float, bound: float) -> arb:
        alpha, beta, gamma = _parameters(degrees, d)
        # One more bit, as b_0 is K(0) - p.
        scale = power_of_two(bound + 1) ** len(degrees) * math.prod(map(math.factorial, degrees))
        gauss = alpha.rising(m) * beta.rising(m) / (arb.fac_ui(m) * gamma.rising(m))
        return scale * gauss / (rising(d, sum(degrees) // 2) * arb(radius) ** (sum(degrees) + 2 * m))

    def _tail(self, degrees: Sequence[int], d: arb, m: int) -> arb:
        """Of the terms from M = m on."""
        with ctx.workprec(64 + int(magnitude(d))):
            (alpha, beta, gamma), bounds = _parameters(degrees, d), [arb.pos_inf()]
            surplus = gamma - alpha - beta - ((alpha - 1) * (beta - 1) / (m + 1)).max(arb(0))
            ratio = (beta + m) / (m + 1) * ((alpha + m) / (gamma + m)).max(arb(1))
            for radius, bound in self.discs:
                first, gap = self._term(degrees, d, m, radius, bound), 1 - ratio / radius**2
                bounds += [first / gap] * (gap > 0) + [first * (m + gamma - 1) / surplus] * (surplus > 0)
            return min(x.upper() for x in bounds)

    def _discs(self, values: Values) -> list[tuple[float, float]]:
        """Radii from 1 up, each with log2 of a bound on the function there."""
        if (bound := self._bound(_RIM, 56, values)) == math.inf:
            raise InputError(self._why_no_limit(values))
        discs = [(1.0, bound)]
        for radius in _RADII:
            if (bound := self._bound(radius, 18, values)) > discs[0][1] + 4 * self.operator.bits + 400:
                break
            discs.append((radius, bound))
        return discs

    def _bound(self, radius: float, depth: int, values: Values) -> float:
        function, calls = as_function(self.formula, COMPLEX, values), count()

        def counted(z: acb) -> acb:
            return function(z) if next(calls) < _MOST_BOXES else acb(arb.nan())

        return analytic_bound(counted, arb(0), arb(radius), arb(radius), depth)

    def _why_no_limit(self, values: Values) -> str:
        low, high = -64.0, 0.0
        if self._bound(2**low, 4, values) == math.inf:
            return "the kernel is not analytic at t = 0 as it is written, so its Taylor series need not converge to it"
        while high - low > 0.002:
            middle = (low + high) / 2
            low, high = (middle, high) if self._bound(2**middle, 24, values) < math.inf else (low, middle)
        return (
            f"the kernel is analytic only for |t| < about {2**low:.3g}, so its Taylor polynomials do not converge on "
            "[-1, 1] and a has no limit along them: give a degree to cut it to"
        )


def _parameters(degrees: Sequence[int], d: arb) -> tuple[arb, arb, arb]:
    return arb(sum(degrees) + len(degrees)) / 2, arb(max(degrees)) / 2 + 1, (d + sum(degrees)) / 2
