"""Build sympy expressions, refusing numbers that sympy would spend minutes writing out, such as 9^9^9."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping

import sympy as sp

from .. import limits
from ..errors import TooLarge
from .balls import ball, is_plain_number, magnitude
from .evaluation import PRIMITIVES
from .polynomials import degree
from .symbols import T

_BITS = math.ceil(limits.NUMBER_DIGITS * math.log2(10))


def too_large() -> TooLarge:
    return TooLarge(f"a number in the formula is too large: the limit is {limits.NUMBER_DIGITS} digits")


def build(function: Callable[..., sp.Expr], *arguments: sp.Expr) -> sp.Expr:
    """function(*arguments), unless it would be too large."""
    if function is sp.Mul:
        arguments = tuple(sorted((x for x in arguments if x is not sp.S.One), key=lambda x: not x.is_Rational))
        if len(arguments) < 2:
            return arguments[0] if arguments else sp.S.One
    elif function is sp.Pow:
        _check_power(*arguments)
    elif function is sp.exp:
        _check_power(sp.E, *arguments)
    if function not in (sp.Add, sp.Mul):
        for argument in arguments:
            if not argument.is_Atom and is_plain_number(argument) and _BITS < magnitude(ball(argument, {})) < math.inf:
                raise too_large()
    result = function(*arguments, evaluate=False) if _is_final(function, arguments) else function(*arguments)
    if result.is_Rational and _bits(result) > _BITS:
        raise too_large()
    return result


def _is_final(function: Callable[..., sp.Expr], arguments: tuple[sp.Expr, ...]) -> bool:
    """Whether there is nothing to simplify. sympy would take milliseconds to find that out."""
    if function is sp.Pow:
        base, exponent = arguments
        return (base.is_Add or base == T) and exponent.is_Integer and exponent.p not in (0, 1) and base.has(T)
    if function is sp.Mul:
        scale, factor = arguments[:2]
        is_whole = factor.is_Function or factor.is_Pow and not factor.base.is_number
        return len(arguments) == 2 and scale.is_Rational and scale not in (0, 1) and is_whole
    return getattr(function, "__name__", "") in PRIMITIVES and bool(degree(arguments[0])) and len(arguments) == 1


def substitute(formula: sp.Expr, values: Mapping[sp.Expr, sp.Expr]) -> sp.Expr:
    if not formula.args or formula in values:
        return values.get(formula, formula)
    arguments = [substitute(argument, values) for argument in formula.args]
    if all(new is old for new, old in zip(arguments, formula.args, strict=True)):
        return formula
    return build(formula.func, *arguments)


def _check_power(base: sp.Expr, exponent: sp.Expr) -> None:
    """sympy raises each rational factor of the base to the power, and turns exp(a*log(b)) into b^a."""
    for term in sp.Add.make_args(exponent):
        scale, rest = term.as_coeff_Mul()
        if base is sp.E and isinstance(rest, sp.log):
            _check_power(rest.args[0], scale)
        elif scale.is_Rational and (rest == 1 or base.is_Rational) and abs(scale.p) * _bits(base) > _BITS * scale.q:
            raise too_large()
        elif scale.is_Rational and scale.q * _bits(base) > 4 * _BITS and _swells(base, scale):
            raise TooLarge(f"the exponent {scale} has too many digits for an exact power: write it as a short fraction")


def _swells(base: sp.Expr, exponent: sp.Rational) -> bool:
    """sympy writes 12^(p/q) as a root of a number with some q digits, once 2p passes q. It leaves 36^(p/q) short."""
    number = abs(base.as_coeff_Mul()[0])
    parts = [
        (set(sp.factorint(x, limit=2**15).values()), e % 1) for x, e in ((number.p, exponent), (number.q, -exponent))
    ]
    return any(len(powers) > 1 and max(powers) * share >= 1 for powers, share in parts)


def _bits(base: sp.Expr) -> int:
    """The length of the rational factors."""
    if base.is_Rational:
        return (abs(base.p) * base.q).bit_length() - 1 if base.p else 0
    if base.is_Pow and base.base.is_Rational:
        return _bits(base.base)
    return sum(map(_bits, base.args)) if base.is_Mul else 0
