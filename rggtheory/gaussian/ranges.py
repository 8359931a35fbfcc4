"""Cut i = 1, ..., d into the ranges on which a formula in i has no cases left."""

from __future__ import annotations

from math import isqrt
from typing import NamedTuple

import sympy as sp
from flint import arb, ctx

from .. import limits
from ..arithmetic.intervals import INTERVALS, Interval
from ..errors import InputError
from ..formulas.evaluation import Values, as_function
from ..formulas.numbers import sign
from ..formulas.symbols import UNDEFINED, Switch, T

I = sp.Symbol("i")  # noqa: E741
_MOST_SPLITS = 50_000


class IndexRange(NamedTuple):
    """From `low` to `high`, both included. Its formula is in t, which is what `as_function` takes for the variable."""

    low: int
    high: int
    formula: sp.Expr

    @property
    def size(self) -> int:
        return self.high - self.low + 1

    def halves(self) -> list[IndexRange]:
        """By ratio while the range is wide."""
        middle = isqrt(self.low * self.high) if self.high > 4 * self.low else (self.low + self.high) // 2
        return [self._replace(high=middle), self._replace(low=middle + 1)]


def ranges_of(formula: sp.Expr, d: int, values: Values, first: int = 1) -> list[IndexRange]:
    found: list[IndexRange] = []
    pending = [IndexRange(first, d, formula.xreplace({I: T}))]
    with ctx.workprec(2 * d.bit_length() + 128):
        for _ in range(_MOST_SPLITS):
            if not pending or len(found) > limits.PIECES:
                break
            part = pending.pop()
            node = next((x for x in sp.postorder_traversal(part.formula) if isinstance(x, Switch)), None)
            if node is None:
                is_same = found and found[-1].formula == part.formula
                found.append(_defined(part._replace(low=found.pop().low) if is_same else part))
            elif (side := _side(node.args[0], part, values)) is None:
                pending += reversed(part.halves())
            else:
                pending.append(part._replace(formula=part.formula.xreplace({node: node.args[side + 2]})))
    if pending:
        raise InputError(f"alpha changes between cases too often: the limit is {limits.PIECES} ranges of i")
    return found


def _defined(part: IndexRange) -> IndexRange:
    if part.formula.has(UNDEFINED, sp.nan, sp.zoo):
        raise not_real(part.low)
    return part


def not_real(i: int) -> InputError:
    return InputError(f"alpha is not a finite real number at i = {i}: shift the formula, as in 1/log(i + 1)")


def _side(condition: sp.Expr, part: IndexRange, values: Values) -> int | None:
    """The sign that holds on the whole range, if one can be proved."""
    if part.size == 1 or not condition.has(T):
        if (side := sign(condition.xreplace({T: I}), {**values, I: sp.Integer(part.low)})) is None:
            raise not_real(part.low)
        return side
    enclosure = as_function(condition, INTERVALS, values)(Interval(arb(part.low), arb(part.high)))
    return 1 if enclosure.low > 0 else -1 if enclosure.high < 0 else None
