"""Build sympy expressions, refusing numbers that sympy would spend minutes writing out, such as 9^9^9."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import cmp_to_key, reduce
from operator import add, mul
from typing import Any

import sympy as sp

from .. import limits
from ..arithmetic.balls import magnitude
from ..errors import TooLarge
from .evaluation import PRIMITIVES
from .numbers import ball, is_plain_number
from .polynomials import degree
from .special import SPECIAL
from .symbols import HiddenCases, Switch, T

_BITS = math.ceil(limits.NUMBER_DIGITS * math.log2(10))


def too_large() -> TooLarge:
    return TooLarge(f"a number in the formula is too large: the limit is {limits.NUMBER_DIGITS} digits")


def build(function: Callable[..., sp.Expr], *arguments: sp.Expr) -> sp.Expr:
    """function(*arguments), unless it would be too large."""
    if function is sp.Add or function is sp.Mul:
        result = _combined(function, arguments)
    else:
        _check_arguments(function, arguments)
        is_final = _is_final(function, arguments) and function is not sp.betainc_regularized  # which never evaluates
        result = function(*arguments, evaluate=False) if is_final else function(*arguments)
    if result.is_Rational and _bits(result) > _BITS:
        raise too_large()
    return result


def _combined(function: Any, arguments: tuple[sp.Expr, ...]) -> sp.Expr:
    """A sum or a product. The plainest skip sympy's search for what might simplify, which can take milliseconds."""
    fractions, others = [x for x in arguments if x.is_Rational], [x for x in arguments if not x.is_Rational]
    number = reduce(add if function is sp.Add else mul, fractions) if fractions else function.identity
    if not others or function is sp.Mul and number is sp.S.Zero and all(x.has(T) for x in others):
        return number
    if len(others) == 1 and number is function.identity:
        return others[0]
    if not (_are_unlike_terms(others) if function is sp.Add else _are_unlike_factors(number, others)):
        return function(number, *others)
    ordered = sorted(others, key=cmp_to_key(sp.Basic.compare))
    return function(*[number] * (number is not function.identity), *ordered, evaluate=False)


def _are_unlike_terms(terms: list[sp.Expr]) -> bool:
    bare = {x.as_coeff_Mul()[1] for x in terms}
    return len(bare) == len(terms) and all(map(_is_whole, bare))


def _are_unlike_factors(number: sp.Expr, factors: list[sp.Expr]) -> bool:
    """One alone; or a function and its condition, as in (t > 0)*exp(t)."""
    guards = sorted(isinstance(x, (HiddenCases, Switch)) for x in factors)
    is_guarded = guards == [False, True] and all(x.is_Function for x in factors)
    return number is not sp.S.Zero and (is_guarded or len(factors) == 1 and _is_whole(factors[0]))


def _is_whole(x: sp.Expr) -> bool:
    return x.is_Function or x.is_Symbol or x.is_Pow and not x.base.is_number


def _check_arguments(function: Callable[..., sp.Expr], arguments: tuple[sp.Expr, ...]) -> None:
    if function is sp.Pow or function is sp.exp:
        _check_power(*(sp.E, *arguments)[-2:])
    for argument in arguments:
        is_number = not argument.is_Atom and is_plain_number(argument) and argument.is_number
        if is_number and _BITS < magnitude(ball(argument, {})) < math.inf:
            raise too_large()


def _is_final(function: Callable[..., sp.Expr], arguments: tuple[sp.Expr, ...]) -> bool:
    """Whether there is nothing to simplify in a power or a function."""
    if function is sp.Pow:
        base, exponent = arguments
        return exponent.is_Integer and exponent.p not in (0, 1) and (base == T or base.is_Add and base.has(T))
    if (name := getattr(function, "__name__", "")) in SPECIAL:  # sympy would write out any factorial
        is_small = all(x.is_Rational and abs(x) < 50 for x in arguments)
        return not is_small or name == "polygamma" or name.startswith("bessel") and arguments[1] != 0
    return name in PRIMITIVES and bool(degree(arguments[0])) and len(arguments) == 1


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
