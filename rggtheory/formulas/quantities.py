"""Read the numbers that users pass: 1e6, 10^6, 1_000_000, 1/3, and Python's own."""

from __future__ import annotations

import decimal
import numbers
from typing import Any, TypeAlias

import sympy as sp

from .. import limits
from ..errors import InputError
from .grammar import read_formula
from .normal_form import normal_form
from .numbers import is_plain_number, sign
from .symbols import T

Quantity: TypeAlias = str | int | float | numbers.Real | decimal.Decimal | sp.Expr


def read_constant(value: Quantity, name: str) -> sp.Expr:
    """An exact number, or a formula that is free of t. A decimal is exact: the float 0.1 is 1/10."""
    if isinstance(value, bool) or not isinstance(value, (str, numbers.Real, decimal.Decimal, sp.Expr)):
        raise InputError(f"{name} must be a number, not {type(value).__name__}")
    if isinstance(value, numbers.Rational):
        return sp.Rational(int(value.numerator), int(value.denominator))
    try:
        constant = normal_form(value if isinstance(value, sp.Expr) else read_formula(str(value)))
    except InputError as error:
        raise InputError(f"cannot read {name}: {error}") from None
    if constant.has(T):
        raise InputError(f"{name} must not depend on t")
    return constant


def exactly(value: Any) -> Any:
    """One of mpmath's numbers as the fraction that it is. Anything else is left as it is."""
    if isinstance(value, sp.Basic) or not hasattr(value, "_mpf_"):
        return value
    side, mantissa, exponent, _ = value._mpf_
    if not mantissa and exponent or abs(exponent) > 4 * limits.NUMBER_DIGITS:
        raise InputError(f"{value} is not a finite number of a size that can be used")
    return (-1) ** side * sp.Integer(int(mantissa)) * sp.Integer(2) ** exponent


def read_integer(value: Quantity, name: str, least: int, most: int, most_text: str = "") -> int:
    if type(value) is int and least <= value <= most:
        return value
    number = read_constant(value, name)
    if not (number.is_Integer and least <= number.p <= most):
        raise InputError(f"{name} must be a whole number from {least} to {most_text or most}")
    return number.p


def read_digits(value: Quantity) -> int:
    return read_integer(value, "digits", 1, limits.DIGITS)


def read_vertices(value: Quantity) -> sp.Integer:
    return sp.Integer(read_integer(value, "n", 3, 10**limits.N_EXPONENT, f"10^{limits.N_EXPONENT}"))


def read_series(series: Quantity | None, d: Quantity | None) -> int | None:
    """The number of terms in 1/d, if a series is asked for."""
    if series is not None and d is not None:
        raise InputError("a series is in 1/d: leave out d, or the series")
    return None if series is None else read_integer(series, "the number of terms", 1, limits.SERIES_TERMS)


def read_seed(value: Quantity) -> int:
    return read_integer(value, "the seed", 0, 2**128 - 1, "2^128 - 1")


def read_probability(value: Quantity, name: str) -> sp.Expr:
    """A number strictly between 0 and 1, which may be typed as 5%."""
    is_percent = isinstance(value, str) and value.strip().endswith("%")
    p = read_constant(f"({str(value).strip()[:-1]})/100" if is_percent else value, name)
    if not is_plain_number(p) or sign(p, {}) != 1 or sign(1 - p, {}) != 1:
        raise InputError(f"{name} must be a number strictly between 0 and 1")
    return p


def read_dimension(value: Quantity) -> sp.Rational:
    d = read_constant(value, "d")
    if not (d.is_Rational and (d == 1 or 2 * d.q <= d.p <= 10**limits.D_EXPONENT * d.q)):
        raise InputError(f"d must be 1, or a whole number, decimal or fraction from 2 to 10^{limits.D_EXPONENT}")
    return d
