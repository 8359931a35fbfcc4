"""a_l of a kernel of which only values can be had: that of ever longer Chebyshev fits, until they agree."""

from __future__ import annotations

from flint import arb, ctx

from ..arithmetic.algebras import REAL
from ..arithmetic.answers import Answer, shown
from ..arithmetic.balls import UNKNOWN, ZERO, accuracy, rational, tighter, widened
from ..arithmetic.chebyshev import chebyshev_coefficients, chebyshev_points, in_powers
from ..errors import InputError
from ..formulas.evaluation import as_function
from ..spaces.common.operator import Operator
from ..subgraphs.multigraph import Multigraph
from .coefficients import enclose_weight

_DEGREES = (6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256)


class FitLimit:
    def __init__(self, operator: Operator, raw: bool) -> None:
        if len(operator.kernel.typical.pieces) > 1:
            raise InputError("a kernel with a break has no Wick coefficients: give an analytic one")
        self.operator, self.raw = operator, raw

    def value(self, graph: Multigraph) -> Answer:
        if self.operator.is_symbolic:
            return Answer(None, "only polynomials give a formula: give d and every parameter")
        return shown(self.estimate(graph), self.operator.digits)

    def estimate(self, graph: Multigraph) -> arb:
        degrees, operator = graph.degrees, self.operator
        if not self.raw and (len(degrees) == 1 or any(operator.kernel.typical.vanishes(j or 2) for j in degrees)):
            return ZERO
        bits, best, found = operator.bits + (2 + len(degrees)) * (int(operator.d).bit_length() + 4) + 32, UNKNOWN, []
        for n in (x + max(degrees) for x in _DEGREES):
            with ctx.workprec(bits + 3 * n):
                found.append(self._of_fit(n, degrees) / graph.edge_symmetry)
                if len(found) > 2:
                    gaps = [abs(x.mid() - found[-1].mid()) for x in found[-3:-1]]
                    best = tighter(best, widened(found[-1], 8 * (gaps[0] + gaps[1])))
            if accuracy(best) >= operator.bits:
                break
        return best

    def _of_fit(self, n: int, degrees: list[int]) -> arb:
        operator, d = self.operator, rational(self.operator.d)
        function = as_function(operator.kernel.typical.pieces[0].formula, REAL, operator.settings(ctx.prec)[0])
        values = [function(x) for x in chebyshev_points(n + 1 - n % 2)]  # none at 0, where a formula may fail
        b = in_powers(chebyshev_coefficients(values)).coeffs() + [ZERO] * (2 * n + 4)
        if self.raw:
            return enclose_weight(b, degrees, d, len(degrees) * n // 2 + 2)
        p = enclose_weight(b, [0], d, n // 2 + 2)
        return enclose_weight([b[0] - p, *b[1:]], degrees, d, len(degrees) * n // 2 + 2) * (p * (1 - p)).rsqrt() ** len(
            degrees
        )
