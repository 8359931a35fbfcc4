"""From balls to the digits that may be shown."""

from __future__ import annotations

import math

import sympy as sp
from flint import arb
from mpmath.libmp import MPZ, dps_to_prec

from .balls import accuracy, magnitude


def bits_for(digits: int) -> int:
    """The accuracy that leaves a thirtieth of a unit in the last place, before rounding."""
    return math.ceil(digits * math.log2(10)) + 5


def right_digits(x: arb, digits: int) -> int:
    """How many of the digits asked for may be shown."""
    bits = accuracy(x)
    if bits < 0 or not x.is_zero() and abs(magnitude(x)) > 2**900:  # exponents are clipped not far beyond this
        return 0
    return digits if bits >= bits_for(digits) else max(0, math.floor((bits - 3) * math.log10(2)))


def as_float(x: arb, digits: int) -> sp.Expr:
    mantissa, exponent = map(int, x.mid().man_exp())
    return sp.Float._new((int(mantissa < 0), MPZ(abs(mantissa)), exponent, mantissa.bit_length()), dps_to_prec(digits))
