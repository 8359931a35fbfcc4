"""`expand`: a kernel in Gegenbauer polynomials."""

from __future__ import annotations

from dataclasses import dataclass

import sympy as sp

from ..arithmetic.answers import Answer, gather
from ..formulas.quantities import Quantity
from ..isolation import isolated
from ..kernels.kernel import KernelSource, Parameters
from ..results import FrozenMap, Report
from ..spaces.common.operator import read_operator

_WHOLE_POLYNOMIAL = 50


@dataclass(frozen=True, eq=False, repr=False)
class Expansion(Report):
    kernel: str
    d: sp.Expr
    digits: int
    solved: FrozenMap
    coefficients: tuple[sp.Expr | None, ...]
    gegenbauer: tuple[sp.Expr | None, ...]
    notes: tuple[str, ...]


@isolated
def expand(
    kernel: KernelSource,
    d: Quantity | None = None,
    *,
    degree: Quantity | None = None,
    digits: Quantity = 15,
    n: Quantity | None = None,
    params: Parameters = None,
    density: Quantity | None = None,
) -> Expansion:
    """K(t) = sum of coefficients[k] P_k(t), with P_k(1) = 1; and = sum of gegenbauer[k] C_k^((d-2)/2)(t).

    K may be any bounded function. The degree defaults to 6, or to that of a polynomial, up to 50.

    >>> expansion = expand("1/2 + t^2/2")
    >>> expansion.coefficients[:3], expansion.gegenbauer[2]
    (((d + 1)/(2*d), 0, (d - 1)/(2*d)), 1/(d*(d - 2)))
    """
    operator = read_operator(kernel, d, n, params, density, True, digits, 6 if degree is None else degree)
    if degree is None and operator.polynomial_degree is not None:
        operator.degree = max(6, min(operator.polynomial_degree, _WHOLE_POLYNOMIAL))
    coefficients = operator.eigenvalues(operator.multiplicities())
    notes = [*operator.notes, *gather([*operator.solved.items(), *[(f"c_{k}", x) for k, x in enumerate(coefficients)]])]
    if operator.d in (1, 2):
        classical = [coefficients[0], *[Answer(None)] * operator.degree]
        notes.append(f"the classical polynomials C_k^((d-2)/2) are no basis at d = {operator.d}")
    else:
        # C_k(1) = (d - 2)_k / k!, and N_k over that is (d + 2k - 2)/(d - 2).
        classical = operator.eigenvalues(
            [(operator.d + 2 * k - 2) / (operator.d - 2) for k in range(len(coefficients))]
        )
    return Expansion(
        kernel=operator.kernel.text,
        d=operator.d,
        digits=operator.digits,
        solved=FrozenMap({name: answer.value for name, answer in operator.solved.items()}),
        coefficients=tuple(answer.value for answer in coefficients),
        gegenbauer=tuple(answer.value for answer in classical),
        notes=tuple(notes),
    )
