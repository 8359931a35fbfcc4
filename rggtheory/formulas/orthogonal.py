"""Write out the orthogonal polynomials that a formula names."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import islice

import sympy as sp
from sympy.polys import orthopolys

from ..arithmetic.recurrences import Recurrence
from ..errors import InputError
from .field import Field
from .guarded import substitute
from .normal_form import normal_form
from .symbols import D, T, zonal

POLYNOMIALS = (zonal, sp.legendre, sp.chebyshevt, sp.chebyshevu, sp.gegenbauer, sp.hermite)
_HIGHEST = 200
_HIGHEST_IN_SYMBOLS = 40


def written_out(formula: sp.Basic, recurrence: Recurrence, fixed: Mapping[sp.Symbol, sp.Expr]) -> sp.Basic:
    """`recurrence` is that of the latent space, and `fixed` may hold the degrees."""
    if not formula.args or not formula.has(*POLYNOMIALS):
        return formula
    arguments = [written_out(x, recurrence, fixed) for x in formula.args]
    if not isinstance(formula, POLYNOMIALS):
        with sp.evaluate(formula.is_Add or formula.is_Mul):
            return formula.func(*arguments)
    k, *others, x = arguments
    most = _HIGHEST_IN_SYMBOLS if isinstance(formula, zonal) or any(not y.is_Rational for y in others) else _HIGHEST
    if not ((k := substitute(normal_form(k), fixed)).is_Integer and 0 <= k <= most):
        raise InputError(f"the degree of {formula.func} must be a whole number from 0 to {most}: set it")
    if isinstance(formula, zonal):
        field = Field(2)
        found = next(islice(recurrence.polynomials(field(T), field(D)), k, None))
        coefficients = [field.expression(y) if y else sp.S.Zero for y in field.coefficients(found, T)]
    else:
        coefficients = getattr(orthopolys, f"{formula.func}_poly")(k.p, *others, T, polys=True).all_coeffs()[::-1]
    return sp.Add(*[y * x**j for j, y in enumerate(coefficients)])
