"""Cut a kernel to its Taylor polynomial at t = 0, with exact coefficients."""

from __future__ import annotations

from dataclasses import replace

import sympy as sp
from gmpy2 import mpq

from .. import limits, work
from ..asymptotics.coefficients import Coefficients
from ..asymptotics.expansion import Expander
from ..asymptotics.regimes import NoLaw, Regime
from ..asymptotics.series import SeriesRing, TooShallow
from ..errors import InputError
from ..formulas.field import Field
from ..formulas.layers import unfolded
from ..formulas.polynomials import degree as degree_of
from ..formulas.symbols import D, N, T, hard, nodes
from ..kernels.kernel import Kernel


def truncated(kernel: Kernel, degree: int) -> Kernel:
    """
    >>> from rggtheory.kernels.kernel import read_kernel
    >>> truncated(read_kernel("logistic(t)"), 4).formula
    -t**3/48 + t/4 + 1/2
    """
    coefficients = taylor_coefficients(kernel, degree)
    if not any(coefficients[1:]):
        raise InputError(f"the kernel's Taylor polynomial of degree {degree} is constant: raise the degree")
    formula = sp.Add(*[c * T**j for j, c in enumerate(coefficients)])
    return replace(kernel, text=f"{kernel.text} (cut to degree {degree})", formula=formula)


def taylor_coefficients(kernel: Kernel, degree: int) -> list[sp.Expr]:
    if kernel.is_given:
        raise InputError("only a formula can be cut to a Taylor polynomial")
    if (
        nodes(kernel.formula, hard)
        or kernel.typical.is_indicator
        or kernel.typical.folds[0].left != kernel.typical.folds[0].right
    ):
        raise InputError("the kernel has a jump or a kink at or near t = 0, and so no Taylor polynomial: smooth it")
    formula = kernel.typical.folds[0].left
    if degree_of(formula) is not None:
        field = Field.around(formula, 2)
        return [field.expression(x) for x in field.coefficients(field(formula), T)[: degree + 1]]
    if degree > limits.TAYLOR_DEGREE:
        raise InputError(f"a kernel that is no polynomial is cut at degree {limits.TAYLOR_DEGREE} at most")
    try:
        with work.allowance(limits.LAW_WORK):
            return _expanded(unfolded(formula), degree)
    except NoLaw as reason:
        raise InputError(
            f"the kernel has no Taylor polynomial of degree {degree} that can be found: {reason}"
        ) from None


def _expanded(formula: sp.Expr, degree: int) -> list[sp.Expr]:
    """The expansion as d grows serves, with 1/d standing in for t."""
    renamed = {D: sp.Dummy(), N: sp.Dummy()}
    formula = formula.xreplace({**renamed, T: 1 / D})
    field = Coefficients(formula)
    for depth in (degree + 1, degree + 9, 2 * degree + 32):
        try:
            series = Expander(SeriesRing(field, Regime((mpq(1), mpq(0))), depth)).expand(formula)
        except TooShallow:
            continue
        terms = {-x.d: c for x, c in series.terms if -x.d <= degree}
        if any(power.denominator > 1 or power < 0 for power in terms):
            raise NoLaw("it is not smooth enough at t = 0")
        if series.error is None or -series.error.d > degree:
            restored = {dummy: symbol for symbol, dummy in renamed.items()}
            return [field.plain(terms[j]).xreplace(restored) if j in terms else sp.S.Zero for j in range(degree + 1)]
    raise NoLaw("it is not smooth enough at t = 0")
