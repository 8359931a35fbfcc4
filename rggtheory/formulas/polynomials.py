"""Polynomial form, read off the formula."""

from __future__ import annotations

from typing import NoReturn

import sympy as sp
from flint import fmpq, fmpq_poly

from .. import limits
from .evaluation import Values, as_function
from .symbols import Switch, T, hard


def degree(formula: sp.Expr) -> int | None:
    """A bound on the degree in t, or None if the formula is not written as a polynomial."""
    if not formula.args:
        return int(formula.is_Symbol and formula == T)
    if isinstance(formula, (Switch, hard)):
        return None
    degrees = []
    for argument in formula.args:
        if (part := degree(argument)) is None:
            return None
        degrees.append(part)
    if formula.is_Add or formula.is_Mul or not any(degrees):
        return max(degrees) if formula.is_Add else sum(degrees)
    return degrees[0] * formula.exp.p if formula.is_Pow and formula.exp.is_Integer and formula.exp.p > 0 else None


class _Irrational(Exception):
    pass


class _RationalPolynomials:
    def rational(self, p: int, q: int) -> fmpq_poly:
        return fmpq_poly([fmpq(p, q)])

    def pi(self) -> NoReturn:
        raise _Irrational

    def between(self, *ends: object) -> NoReturn:
        raise _Irrational

    def power(self, x: fmpq_poly, p: int, q: int) -> fmpq_poly:
        if q > 1 or abs(p) > limits.POLYNOMIAL_DEGREE or p < 0 and x.degree() != 0:
            raise _Irrational
        return x**p if p > 0 else fmpq_poly([x[0] ** p])

    def apply(self, name: str, x: fmpq_poly) -> NoReturn:
        raise _Irrational

    special = between


def rational_polynomial(formula: sp.Expr, values: Values) -> fmpq_poly | None:
    """The formula as a polynomial with rational coefficients, if it is written as one."""
    if degree(formula) is None:
        return None
    try:
        return as_function(formula, _RationalPolynomials(), values)(fmpq_poly([0, 1]))
    except _Irrational:
        return None
