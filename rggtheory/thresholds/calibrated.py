"""The limit of a kernel whose parameter is solved, in each dimension, for a given edge density."""

from __future__ import annotations

from dataclasses import replace

import sympy as sp
from sympy.solvers.solveset import invert_real

from ..arithmetic.balls import as_fraction
from ..arithmetic.digits import bits_for
from ..asymptotics.coefficients import plain_symbols
from ..asymptotics.regimes import HUGE, UNIT, NoLaw, Regime
from ..formulas.symbols import D, N, elementary, erfinv
from ..kernels.kernel import Kernel
from ..spaces.protocols import LatentSpace

_MOST_DIGITS = 30


def limiting_kernel(space: LatentSpace, kernel: Kernel, digits: int) -> tuple[Kernel, int | None]:
    """The kernel at the parameter's limit as d grows; and the digits that it supports, if it is not exact."""
    if N in kernel.symbols or kernel.density is None or kernel.density.has(D):
        raise NoLaw("a solved parameter is followed to its limit only if neither it nor the density holds n")
    free, (parameter,) = replace(kernel, density=None), kernel.parameters
    limit = space.limit(free)
    monomial, coefficient = limit.decide(Regime(HUGE), lambda spectrum: spectrum.density.lead)
    mean = sp.cancel(elementary(plain_symbols(limit.field.expression(coefficient))))
    if monomial != UNIT or not mean.has(parameter):
        raise NoLaw(f"{parameter} has no limit as d grows, as it must change with d to keep the density")
    digits = min(digits, _MOST_DIGITS)
    value = as_fraction(space.family(kernel).at(sp.Integer(10**100)).parameter(bits_for(digits + 10)))
    for candidate in _solutions(mean, parameter, kernel.density):
        if candidate.is_number and abs((candidate / value - 1).evalf(30)) < 1e-12:
            return replace(free, formula=free.formula.xreplace({parameter: candidate})), None
    return replace(free, formula=free.formula.xreplace({parameter: value})), digits


def _solutions(mean: sp.Expr, parameter: sp.Symbol, density: sp.Expr) -> list[sp.Expr]:
    """Those found by undoing one operation at a time."""
    unknown = sp.Dummy(real=True)
    equation = sp.expand_mul(sp.numer(sp.together(mean.xreplace({parameter: unknown}) - density)))
    for node in equation.atoms(sp.erf):
        if (inner := sp.solve(equation, node)) and not inner[0].has(unknown):
            equation = node.args[0] - erfinv(inner[0])
    left, values = invert_real(equation, 0, unknown)
    values = values.args[-1] if isinstance(values, sp.Intersection) else values
    return list(values) if left == unknown and isinstance(values, sp.FiniteSet) else []
