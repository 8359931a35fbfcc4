"""The step of MWX section 6 from a smooth kernel to a polynomial, with its error."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import cast

import sympy as sp
from flint import arb, ctx

from .. import limits
from ..arithmetic.answers import Answer, gather, shown
from ..arithmetic.balls import ZERO
from ..arithmetic.digits import bits_for
from ..declaration import documented
from ..errors import InputError, NotAKernel
from ..formulas.numbers import tight
from ..formulas.quantities import Quantity, read_integer, read_vertices
from ..formulas.symbols import N, elementary
from ..isolation import isolated
from ..kernels.checks import check_kernel
from ..kernels.kernel import KernelSource, Parameters, read_kernel
from ..results import Result
from ..spaces.common.operator import Operator
from ..spaces.registry import read_spectrum
from .reading import cut, read_positive
from .truncation import taylor_coefficients

_DIGITS_TO_COMPARE = 12


@dataclass(frozen=True, eq=False, repr=False)
class Approximation(Result):
    """`error` is the root mean square of K - K~.

    If K~ `is_kernel`, then putting it for K moves the total variation between the geometric graph and G(n, p) by at
    most `tv_shift` = n(n - 1) `error`: MWX (50). Otherwise there is no such graph, and no `tv_shift`.
    """

    degree: int
    polynomial: sp.Expr
    is_kernel: bool
    error: sp.Expr | None
    tv_shift: sp.Expr | None
    notes: tuple[str, ...]


@documented
@isolated
def taylor_approximation(
    kernel: KernelSource,
    d: Quantity,
    n: Quantity | None = None,
    *,
    degree: Quantity | None = None,
    tolerance: Quantity | None = None,
    digits: Quantity = 15,
    params: Parameters = None,
) -> Approximation:
    """The Taylor polynomial K~ of K. Without a degree, the first that is a kernel and has `tv_shift` <= `tolerance`.

    That is 1/100 by default.

    Parameters
    ----------
    d
        The dimension.
    n
        The number of vertices.
    tolerance
        In total variation.

    Returns
    -------
    Approximation

    Examples
    --------
    >>> found = taylor_approximation("logistic(t)", d=1000, n=10_000, digits=6)
    >>> found.degree, found.error, found.tv_shift
    (5, 2.39636e-12, 0.000239612)
    """
    if d is None or degree is None and n is None:
        raise InputError("give d, and either the degree or n, from which it is chosen")
    if degree is not None and tolerance is not None:
        raise InputError("a tolerance chooses the degree: give one or the other")
    read = read_kernel(kernel, params)
    operator = cast(Operator, read_spectrum(read, d, n if N in read.symbols else None, None, None, False, digits, 0))
    if operator.is_symbolic:
        raise InputError(f"give a value for {', '.join(sorted(map(str, operator.kernel.symbols)))}")
    pairs = None if n is None else read_vertices(n) * (read_vertices(n) - 1)
    if degree is None:
        degree = _least_degree(
            operator, read_positive("1/100" if tolerance is None else tolerance, "the tolerance", {}) / pairs
        )
    degree = read_integer(degree, "the degree", 1, limits.POLYNOMIAL_DEGREE)
    polynomial = cut(operator, degree)
    is_kernel, error = _is_kernel(polynomial), _error(operator, polynomial, operator.bits + 8)
    with ctx.workprec(operator.bits + 24):
        shift = shown(error * pairs.p, operator.digits) if pairs and is_kernel else Answer(None)
    size = shown(error, operator.digits)
    notes = (*polynomial.notes, *gather([("error", size), ("tv_shift", shift)]))
    return Approximation(degree, elementary(polynomial.kernel.formula), is_kernel, size.value, shift.value, notes)


def _is_kernel(polynomial: Operator) -> bool:
    try:
        return not check_kernel(polynomial.kernel)
    except NotAKernel:
        return False


def _error(operator: Operator, polynomial: Operator, bits: int) -> arb:
    if polynomial is operator:
        return ZERO
    difference = replace(operator.kernel, formula=operator.kernel.formula - polynomial.kernel.formula)
    mean_square = type(operator)(difference, operator.d, True, operator.digits, 0).numeric.trace(2, bits + 8)
    with ctx.workprec(bits + 16):
        return mean_square.nonnegative_part().sqrt()


def _least_degree(operator: Operator, allowed: sp.Expr) -> int:
    if allowed.free_symbols:
        raise InputError("the tolerance must be a number")
    for low, high in ((1, 8), (9, 24), (25, limits.SEARCHED_DEGREE)):
        for degree, coefficient in list(enumerate(taylor_coefficients(operator.kernel, high)))[low:]:
            if coefficient != 0 and _is_kernel(polynomial := cut(operator, degree)):
                error = _error(operator, polynomial, bits_for(_DIGITS_TO_COMPARE))
                if error <= tight(allowed, {}):
                    return degree
    raise InputError(
        f"no Taylor polynomial up to degree {limits.SEARCHED_DEGREE} both stays in [0, 1] and is that close: "
        "give a degree to see its error"
    )
