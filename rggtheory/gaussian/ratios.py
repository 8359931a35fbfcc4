"""The norm ratios dim3 = (|alpha|_2/|alpha|_3)^6 and dim4 = (|alpha|_2/|alpha|_4)^4: numbers, or leading terms."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

import sympy as sp
from flint import arb, ctx

from .. import limits, work
from ..arithmetic.answers import Answer, shown
from ..arithmetic.balls import EXACT, power_of_two, widened
from ..arithmetic.digits import bits_for
from ..arithmetic.precision import refine
from ..asymptotics.regimes import NoLaw
from ..errors import InputError, TooLarge
from ..formulas.numbers import is_short
from ..formulas.symbols import D
from .growth import Growth, critical_dimension
from .variances import Variances

FLOATING = "floating-point input supports no more digits than are shown"


class Ratios:
    """Of given variances. Index 0 is dim3, and 1 is dim4."""

    def __init__(self, variances: Variances, digits: int) -> None:
        self.variances, self.digits = variances, digits
        self._sums: dict[int, list[arb]] = {}

    def value(self, index: int) -> Answer:
        exact = self.exact[index]
        if exact is not None:
            return Answer(exact)
        answer = self.derived(lambda *ratios: ratios[index])
        if answer.value is None and self.variances.uncertainty == EXACT:
            raise InputError(
                f"alpha swings too fast to be summed but term by term, and the limit for that is about "
                f"{limits.LISTED_VARIANCES} terms: lower d or the digits"
            )
        return answer

    def smooth(self) -> Answer:
        """(|alpha|_1/|alpha|_3)^6, which takes the place of dim3 for a smooth kernel."""

        def ratio(dim3: arb, dim4: arb, norm: arb) -> arb:
            total = self.variances.total()
            return dim3 * (widened(total, total * power_of_two(self.variances.uncertainty)) / norm) ** 6

        return self.derived(ratio)

    def derived(self, function: Callable[[arb, arb, arb], arb]) -> Answer:
        """A function of dim3, dim4 and |alpha|_2."""
        return self.shown(refine(lambda: function(*self.balls()), bits_for(self.digits)))

    def shown(self, estimate: arb) -> Answer:
        answer = shown(estimate, self.digits)
        return answer._replace(remark=FLOATING) if answer.remark and self.variances.uncertainty > EXACT else answer

    def balls(self) -> tuple[arb, arb, arb]:
        if ctx.prec not in self._sums:
            self._sums[ctx.prec] = self.variances.power_sums()
        two, three, four = (widened(x, x * power_of_two(self.variances.uncertainty)) for x in self._sums[ctx.prec])
        return two**3 / three**2, two**2 / four, two.sqrt()

    @cached_property
    def exact(self) -> list[sp.Expr | None]:
        if self.variances.uncertainty == EXACT and (count := self.variances.isotropic_dimension()):
            return [sp.Integer(count)] * 2
        sums = self.variances.exact_sums()
        if sums is None or any(x.q.bit_length() > 10**5 for total in sums for x in total.atoms(sp.Rational)):
            return [None, None]
        two, three, four = sums
        return [x if is_short(x) else None for x in (two**3 / three**2, two**2 / four)]


class LimitRatios:
    """Of a formula in i, as d grows."""

    def __init__(self, formula: sp.Expr, digits: int) -> None:
        self.digits, self.growth, self.reason = digits, None, ""
        try:
            with work.allowance(limits.LAW_WORK):
                self.growth = Growth(formula, digits)
        except (NoLaw, TooLarge) as reason:
            self.reason = f"no leading term was found: {reason}"

    def value(self, index: int) -> Answer:
        return Answer(None, self.reason) if self.growth is None else self.rounded(self.growth.ratios()[index].at(D))

    def smooth(self) -> Answer:
        with suppress(NoLaw, TooLarge):
            if self.growth is not None:
                return self.rounded(self.growth.power_sum(1).power(6).times(self.growth.power_sum(3).power(-2)).at(D))
        return Answer(None, self.reason)

    def law(self, index: int) -> Answer:
        if self.growth is None:
            return Answer(None, self.reason)
        try:
            return self.rounded(critical_dimension(self.growth.ratios()[index]))
        except NoLaw as reason:
            return Answer(None, f"there is no critical d as a power of n: {reason}")

    def rounded(self, formula: sp.Expr) -> Answer:
        """A constant that was found by numbers keeps only its right digits. Powers of it may cost three."""
        if self.growth is None or not formula.has(sp.Float):
            return Answer(formula)
        right = min(self.digits, self.growth.right - 3)
        constant, rest = (
            formula.as_independent(*formula.free_symbols, as_Add=False) if formula.free_symbols else (formula, 1)
        )
        remark = f"the constant has only {right} digits" * (right < self.digits)
        return Answer(constant.evalf(right + 10).evalf(right) * rest, remark)


def ratios_of(variances: Variances | None, formula: sp.Expr | None, digits: int) -> Ratios | LimitRatios:
    """In the limit, where there is only a formula and no d."""
    return LimitRatios(formula, digits) if variances is None else Ratios(variances, digits)
