"""A polynomial kernel as the coefficients b_j of kappa, and the writing out of what is derived from them."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

import sympy as sp
from flint import arb

from ...arithmetic.answers import Answer, shown
from ...arithmetic.ratio import Ratio, height
from ...errors import NotAKernel, TooLarge
from ...formulas.evaluation import Values
from ...formulas.field import absolute
from ...formulas.guarded import substitute
from ...formulas.numbers import LONGEST_NUMBER, ball, is_short, sign
from ...formulas.symbols import T, elementary
from ...kernels.kernel import Kernel
from .closed_forms import NoClosedForm

if TYPE_CHECKING:
    from .operator import Operator

DEVIATION = sp.Dummy("deviation")
Definitions = Mapping[sp.Symbol, sp.Expr]


class PolynomialKernel:
    """kappa is `centred`/sqrt(`variance`). If it is `raw`, the kernel itself is taken for kappa."""

    def __init__(self, operator: Operator, raw: bool) -> None:
        self.operator, self.raw, formula = operator, raw, operator.as_polynomial()
        self.exact = operator.forms(Kernel(operator.kernel.text, formula), operator.d, raw, 0)
        self.field, self.d = self.exact.field, self.exact.field(operator.d)
        self.centred = self.field.reduced(self.field(formula) - (0 if raw else self.exact.mean))
        self.variance = sp.S.One if raw else self.field.plain(self.exact.variance)
        self._root = sp.Pow(self.variance, sp.S.Half, evaluate=False)
        self.is_closed = not operator.kernel.values and operator.kernel.density is None
        if not operator.is_symbolic and sign(self.variance, self.values) != 1:
            raise NotAKernel("the polynomial's mean is not strictly between 0 and 1: try another degree")

    @cached_property
    def coefficients(self) -> list[Ratio]:
        return self.field.coefficients(self.centred, T)

    @cached_property
    def formulas(self) -> list[sp.Expr]:
        """The coefficients of `centred`."""
        return [self.field.plain(x) if x else sp.S.Zero for x in self.coefficients]

    def absolute(self, x: Ratio) -> sp.Expr:
        if self.operator.is_symbolic and not self.is_number(self.field.plain(x)):
            return absolute(self.field.expression(x))
        number = self.field.expression(x) if self.operator.is_symbolic else self.field.plain(x)
        return number * sign(number, self.values)

    @property
    def degree(self) -> int:
        return len(self.coefficients) - 1

    @cached_property
    def values(self) -> Values:
        """Of the symbols that stand for numbers."""
        return (
            dict(self.operator.kernel.values)
            if self.operator.is_symbolic
            else self.operator.settings(self.operator.bits + 64)[0]
        )

    def is_number(self, formula: sp.Expr) -> bool:
        return formula.free_symbols <= self.values.keys()

    def deviation(self, values: Values) -> arb:
        return ball(self._root, values)

    def standardised(self, value: Ratio, power: int) -> Answer:
        """value/variance^(power/2)."""
        if not self.field.reduced(value):
            return Answer(sp.S.Zero)
        if self.operator.is_symbolic and not self.is_closed:
            return Answer(None, "no closed form is known for this kernel: give d and every parameter for a number")
        with suppress(NoClosedForm):
            if self.is_closed and (self.operator.is_symbolic or height(value) * len(value.numerator) <= LONGEST_NUMBER):
                return Answer(self.exact.standardised(value, power))
        top = sp.Dummy()
        estimate = self.estimate(top / DEVIATION**power, {top: self.field.plain(value)})
        return shown(estimate, self.operator.digits)

    def state(self, formula: sp.Expr, definitions: Definitions) -> Answer:
        """A formula in `DEVIATION` and other stand-ins: exact while it is short, and else a decimal."""
        used = {x: y for x, y in {DEVIATION: self._written_deviation, **definitions}.items() if formula.has(x)}
        if not all(map(self.is_number, [*used.values(), *(formula.free_symbols - used.keys())])):
            return Answer(elementary(formula.xreplace(used)))
        with suppress(TooLarge):
            if self.is_closed and all(map(is_short, used.values())) and is_short(exact := substitute(formula, used)):
                return Answer(elementary(exact))
        return shown(self.estimate(formula, definitions), self.operator.digits)

    def estimate(self, formula: sp.Expr, definitions: Definitions) -> arb:
        return self.operator.enclose(lambda values: ball(formula, {**values, DEVIATION: self._root, **definitions}))

    @cached_property
    def _written_deviation(self) -> sp.Expr:
        """sympy would search a long number for squares."""
        if self.raw or not (self.operator.is_symbolic or is_short(self.variance)):
            return sp.S.One if self.raw else self._root
        outside, inside = self.exact.deviation
        return self.field.expression(outside) * sp.sqrt(inside)
