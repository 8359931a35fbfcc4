"""Write a kernel as a + q K with a and a + q in [0, 1], so that its graph is that of K with each pair redrawn."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp
from flint import arb

from ..arithmetic.intervals import INTERVALS, hull
from ..formulas.evaluation import as_function
from ..formulas.normal_form import normal_form
from ..formulas.polynomials import degree
from ..formulas.symbols import D, N, Sigmoid, T, as_sigmoid, hard
from ..kernels.kernel import Kernel
from .hypotheses import Facts


def sources(facts: Facts) -> Iterator[Kernel]:
    """Such K, to which other theorems may apply. a and q may hold n."""
    formula = facts.kernel.formula
    if facts.is_calibrated or facts.kernel.hard_density is not None or facts.limit.parameters:
        return
    if degree(formula) == 1:
        yield Kernel("", normal_form(1 - formula))
    level, varying = formula.as_independent(T, hard, as_Add=True)
    weight, shape = varying.as_independent(T, hard, as_Add=False)
    if isinstance(shape, hard):
        source, ends = shape, (0, 1)
    elif isinstance(shape, (Sigmoid, sp.tanh, sp.erf, sp.erfc)):
        low, high, sigmoid = as_sigmoid(shape)
        is_falling = sigmoid.args[0].could_extract_minus_sign()
        source, ends = type(sigmoid)(-sigmoid.args[0]) if is_falling else sigmoid, (low, high)
    elif weight.has(N) and not shape.has(hard) and shape.free_symbols == {T} and (size := _size(shape)) < 64:
        bound = sp.Integer(2) ** (int(size) + 2)
        source, ends = sp.S.Half + shape / (2 * bound), (-bound, bound)
    else:
        return
    chances = [level + weight * end for end in ends]
    if source != formula and not any(x.has(D) or facts.sign(x) < 0 or facts.sign(1 - x) < 0 for x in chances):
        yield Kernel("", source)


def _size(shape: sp.Expr) -> float:
    """log2 of a bound on [-1, 1]."""
    return max(-64, as_function(shape, INTERVALS, {})(hull(arb(-1), arb(1))).magnitude())
