"""Read the kernel that the proof's quantities are of: as it is, or cut to a Taylor polynomial."""

from __future__ import annotations

from typing import cast

import sympy as sp

from .. import limits
from ..errors import InputError, NotAKernel
from ..formulas.guarded import substitute
from ..formulas.numbers import sign
from ..formulas.quantities import Quantity, read_constant, read_integer
from ..kernels.checks import check_kernel
from ..kernels.kernel import KernelSource, Parameters
from ..spaces.common.operator import Operator
from ..spaces.protocols import LatentSpace
from ..spaces.registry import read_spectrum
from .truncation import truncated


def read_cut_operator(
    kernel: KernelSource,
    d: Quantity | None,
    n: Quantity | None,
    params: Parameters,
    density: Quantity | None,
    raw: bool,
    digits: Quantity,
    degree: Quantity | None,
    latent: str | LatentSpace = "sphere",
) -> Operator:
    operator = cast(Operator, read_spectrum(kernel, d, n, params, density, raw, digits, 1, latent))
    return (
        operator if degree is None else cut(operator, read_integer(degree, "the degree", 1, limits.POLYNOMIAL_DEGREE))
    )


def cut(operator: Operator, degree: int) -> Operator:
    """K is cut, and kappa is that of the polynomial, as in MWX section 6. The polynomial may leave [0, 1]."""
    if operator.polynomial_degree is not None and operator.polynomial_degree <= degree:
        return operator
    if operator.kernel.density is not None:
        raise InputError("a kernel whose density is solved by numbers cannot be cut: set its parameter instead")
    kernel = truncated(operator.kernel, degree)
    polynomial = type(operator)(kernel, operator.d, True, operator.digits, 1)
    polynomial.solved, polynomial.notes = operator.solved, list(operator.notes)
    try:
        check_kernel(kernel, operator.raw)
    except NotAKernel:
        polynomial.notes.append("the Taylor polynomial leaves [0, 1], so it is no edge probability itself")
    return polynomial


def read_positive(value: Quantity, name: str, known: dict[sp.Symbol, sp.Expr]) -> sp.Expr:
    """A positive number, or a formula."""
    number = substitute(read_constant(value, name), known)
    if not number.free_symbols and sign(number, {}) != 1:
        raise InputError(f"{name} must be a positive number")
    return number
