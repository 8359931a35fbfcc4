"""A formula that is free of t, as a ball, a sign or a decimal."""

from __future__ import annotations

from functools import partial

import sympy as sp
from flint import arb, ctx
from mpmath.libmp import prec_to_dps

from ..arithmetic.algebras import REAL
from ..arithmetic.digits import as_float, bits_for
from ..arithmetic.precision import HEADROOM, decide_sign, raise_precision, shortfall
from ..errors import Exhausted
from .evaluation import PRIMITIVES, Values, constant
from .special import SPECIAL
from .symbols import U

LONGEST_NUMBER = 3300  # bits; past 1000 digits a decimal serves better


def is_plain_number(node: sp.Basic) -> bool:
    """Whether `ball` can evaluate it with no values."""
    if not node.args:
        return node.is_Rational or node is sp.pi or node is sp.E or node is U
    known = node.is_Add or node.is_Mul or node.is_Pow or type(node).__name__ in (*PRIMITIVES, *SPECIAL, "Layer")
    return known and all(map(is_plain_number, node.args))


def ball(number: sp.Expr, values: Values) -> arb:
    """An enclosure of a formula that is free of t, at the current precision."""
    return constant(number, REAL, values)


def sign(number: sp.Expr, values: Values) -> int | None:
    if number.is_Rational:
        return (number.p > 0) - (number.p < 0)
    return decide_sign(lambda: ball(number, values))


def tight(number: sp.Expr, values: Values) -> arb:
    """An exact number, to the current precision, however much cancels within it."""
    bits = ctx.prec + 1
    found = raise_precision(
        lambda _: ball(number, values), partial(shortfall, bits=bits), bits + 15, 2 * bits + HEADROOM
    )
    if not found.is_finite():
        raise Exhausted
    return found


def rounded(number: sp.Expr, digits: int) -> sp.Expr:
    with ctx.workprec(bits_for(digits)):
        return as_float(tight(number, {}), digits)


def decimal_of(number: sp.Expr, digits: int) -> sp.Expr:
    """An exact number to this many digits. Floats, zero and formulas are left as they are."""
    if number.free_symbols or number.is_Float or number is sp.oo:
        return number
    digits = digits_of(number, digits)
    return rounded(number, digits) if is_plain_number(number) else number.evalf(digits)


def digits_of(number: sp.Expr, most: int) -> int:
    """It has no more than the shortest decimal in it."""
    return min([most, *[prec_to_dps(x._prec) for x in number.atoms(sp.Float)]])


def is_short(number: sp.Expr) -> bool:
    """Whether its fractions have no more than 1000 digits in all."""
    return sum(max(abs(x.p), x.q).bit_length() for x in number.atoms(sp.Rational)) <= LONGEST_NUMBER


def shortened(number: sp.Expr, digits: int) -> sp.Expr:
    return number if is_short(number) else decimal_of(number, digits)
