"""`expand`: a kernel in Gegenbauer polynomials."""

from __future__ import annotations

from dataclasses import dataclass

import sympy as sp

from ..arithmetic.answers import Answer, gather
from ..declaration import command
from ..formulas.quantities import Quantity
from ..formulas.symbols import D
from ..isolation import isolated
from ..kernels.kernel import KernelSource, Parameters
from ..report.base import Report, View
from ..report.headlines import Asked, Headline, of_expand
from ..report.spectrum import expansion_report
from ..results import FrozenMap
from ..spaces.registry import read_space, read_spectrum

_WHOLE_POLYNOMIAL = 50


@dataclass(frozen=True, eq=False, repr=False)
class Expansion(Report):
    """K is the sum of coefficients[k] P_k, with P_k(1) = 1; and on the sphere, of gegenbauer[k] C_k^((d-2)/2)."""

    view = View(expansion_report, of_expand)
    kernel: str
    latent: str
    d: sp.Expr
    digits: int
    solved: FrozenMap
    coefficients: tuple[sp.Expr | None, ...]
    gegenbauer: tuple[sp.Expr | None, ...]
    notes: tuple[str, ...]

    def headlines(self) -> list[Headline]:
        return of_expand(Asked(len(self.coefficients) - 1))


@command('--kernel "1/2 + t^2/2"')
@isolated
def expand(
    kernel: KernelSource,
    d: Quantity | None = None,
    *,
    degree: Quantity | None = None,
    digits: Quantity = 15,
    n: Quantity | None = None,
    latent: str = "sphere",
    params: Parameters = None,
    density: Quantity | None = None,
) -> Expansion:
    """A kernel in the orthogonal polynomials of its space: Gegenbauer's on the sphere, and Krawtchouk's on the cube.

    K may be any bounded function.

    Parameters
    ----------
    degree
        The highest degree: by default 6, or that of a polynomial, up to 50.

    Returns
    -------
    Expansion

    Examples
    --------
    >>> expansion = expand("1/2 + t^2/2")
    >>> expansion.coefficients[:3], expansion.gegenbauer[2]
    (((d + 1)/(2*d), 0, (d - 1)/(2*d)), 1/(d*(d - 2)))
    """
    operator = read_spectrum(kernel, d, n, params, density, True, digits, 6 if degree is None else degree, latent)
    if degree is None and operator.polynomial_degree is not None:
        operator.degree = max(6, min(operator.polynomial_degree, _WHOLE_POLYNOMIAL))
    coefficients = operator.eigenvalues(operator.multiplicities())
    notes = [*operator.notes, *gather([*operator.solved.items(), *[(f"c_{k}", x) for k, x in enumerate(coefficients)]])]
    if scales := read_space(latent, operator.d).classical_scales(operator.d, operator.degree):
        classical = operator.eigenvalues(scales)
    else:
        classical = [coefficients[0], *[Answer(None)] * operator.degree]
        if read_space(latent).classical_scales(D, 0):
            notes.append(f"the classical polynomials C_k^((d-2)/2) are no basis at d = {operator.d}")
    return Expansion(
        kernel=operator.kernel.text,
        latent=read_space(latent).name,
        d=operator.d,
        digits=operator.digits,
        solved=FrozenMap({name: answer.value for name, answer in operator.solved.items()}),
        coefficients=tuple(answer.value for answer in coefficients),
        gegenbauer=tuple(answer.value for answer in classical),
        notes=tuple(notes),
    )
