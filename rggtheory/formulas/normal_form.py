"""Rewrite any sympy expression in the few forms that the rest of the package knows.

Those are rationals, pi, E, plain symbols, sums, products, powers, the `PRIMITIVES`, the `SPECIAL` functions,
`Switch`, `hard` and `Given`.
"""

from __future__ import annotations

from functools import lru_cache, reduce
from typing import Any

import sympy as sp
from mpmath.libmp import prec_to_dps, to_str

from .. import limits
from ..errors import InputError
from .evaluation import PRIMITIVES
from .grammar import is_condition
from .guarded import build
from .special import SPECIAL
from .symbols import UNDEFINED, Given, Handle, Layer, Switch, T, U, erfinv, hard, logistic
from .tokens import decimal
from .vocabulary import KERNEL_FUNCTIONS

_ZERO, _ONE = sp.S.Zero, sp.S.One
_MOST_TURNS = 100
_RECIPROCALS = {"sec": sp.cos, "csc": sp.sin, "sech": sp.cosh, "csch": sp.sinh, "coth": sp.tanh}
_INVERSES = {"asec": sp.acos, "acsc": sp.asin, "acot": sp.atan, "asech": sp.acosh, "acsch": sp.asinh, "acoth": sp.atanh}
_REWRITES: dict[str, Any] = {
    "Abs": lambda x: Switch(x, -x, _ZERO, x),
    "sign": lambda x: Switch(x, -_ONE, _ZERO, _ONE),
    "Heaviside": lambda x, at=sp.S.Half: Switch(x, _ZERO, at, _ONE),
    "Max": lambda *xs: reduce(lambda x, y: _within_limit(Switch(x - y, y, y, x)), xs),
    "Min": lambda *xs: reduce(lambda x, y: _within_limit(Switch(x - y, x, y, y)), xs),
    "cot": lambda x: sp.cos(x) / sp.sin(x),
    "sinc": lambda x: Switch(x, sp.sin(x) / x, _ONE, sp.sin(x) / x),
    "re": lambda x: x,
    "HiddenCases": lambda x: x,
}
# Whether each relation holds when its left side is below, at and above its right side.
_RELATIONS = {"<": (1, 0, 0), "<=": (1, 1, 0), ">": (0, 0, 1), ">=": (0, 1, 1), "==": (0, 1, 0), "!=": (1, 0, 1)}


@lru_cache(maxsize=4096, typed=True)  # a composition repeats its parts
def normal_form(node: sp.Basic) -> sp.Expr:
    if is_condition(node):
        return _choose(node, _ONE, _ZERO)
    if not node.args:
        return _atom(node)
    if isinstance(node, sp.Piecewise):
        return reduce(lambda rest, case: _choose(case.cond, normal_form(case.expr), rest), node.args[::-1], UNDEFINED)
    name, arguments = type(node).__name__, [normal_form(argument) for argument in node.args]
    if name in _REWRITES:
        return _within_limit(_REWRITES[name](*arguments))
    if name in _RECIPROCALS:
        return 1 / _RECIPROCALS[name](*arguments)
    if name in _INVERSES:
        return _INVERSES[name](1 / arguments[0])
    if name in ("sin", "cos") and _is_multiple_angle(arguments[0]):  # Chebyshev's polynomials, whose zeros are exact
        return sp.expand_trig(node.func(*arguments), deep=False)
    if node.is_Pow and (simpler := _power(*arguments)) is not None:
        return simpler
    if name in SPECIAL:
        if any(x.has(T) for x in arguments[:-1]):
            raise InputError(f"only the last argument of {name} may depend on t")
        return build(erfinv if name == "erfinv" else node.func, *arguments)
    if name == "beta":
        return normal_form(KERNEL_FUNCTIONS["beta"].build(*arguments))
    is_own = isinstance(node, (hard, Switch, Layer, Given))
    if not (node.is_Add or node.is_Mul or node.is_Pow or name in PRIMITIVES or is_own):
        raise InputError(f"a formula cannot hold {name}: to use any function, pass it as a callable in mpmath")
    return node if tuple(arguments) == node.args else build(node.func, *arguments)


def exact_float(number: sp.Float) -> sp.Rational:
    """The decimal that was typed to make this float."""
    text = repr(float(number)) if number._prec == 53 else to_str(number._mpf_, prec_to_dps(number._prec))
    return -decimal(text[1:]) if text.startswith("-") else decimal(text)


def _atom(node: sp.Basic) -> sp.Expr:
    if node.is_Symbol:
        return node if node is T or node is UNDEFINED else sp.Symbol(node.name)
    if node is sp.EulerGamma:
        return -sp.polygamma(0, 1, evaluate=False)
    if node is sp.Catalan:
        return (sp.polygamma(1, sp.Rational(1, 4), evaluate=False) - sp.pi**2) / 8
    if node.is_Float:
        return exact_float(node)
    if node.is_Rational or node is sp.pi or node is sp.E or node is U or isinstance(node, Handle):
        return node
    raise InputError("the formula is not a finite real number: look for a division by zero or a negative root")


def _is_multiple_angle(x: sp.Expr) -> bool:
    times, angle = x.as_coeff_Mul()
    return (
        times.is_Integer and abs(times.p) <= _MOST_TURNS and isinstance(angle, (sp.acos, sp.asin)) and T in angle.args
    )


def _power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr | None:
    """Recognise |x| in sqrt(x^2), and the logistic function in 1/(a + b*exp(x))."""
    if base.is_Pow and base.exp.is_Integer and base.exp.p % 2 == 0 and not exponent.is_Integer:
        return _REWRITES["Abs"](base.base) ** (base.exp * exponent)
    if exponent.is_Integer and exponent.p < 0 and base.is_Add and len(base.args) == 2:
        a, rest = base.as_coeff_Add()
        b, growth = rest.as_coeff_Mul()
        if isinstance(growth, sp.exp) and a.p * b.p > 0 and growth.has(T):
            sigmoid = build(logistic, -growth.args[0] if a == b else sp.log(a / b) - growth.args[0])
            return build(sp.Mul, sigmoid, sp.S.One / a) ** -exponent
    return None


def _choose(condition: sp.Basic, yes: sp.Expr, no: sp.Expr) -> sp.Expr:
    if condition in (sp.true, sp.false):
        return yes if condition else no
    if condition.is_Relational:
        difference = normal_form(condition.lhs) - normal_form(condition.rhs)
        return _within_limit(Switch(difference, *[yes if holds else no for holds in _RELATIONS[condition.rel_op]]))
    if isinstance(condition, sp.And):
        return reduce(lambda inner, part: _choose(part, inner, no), condition.args, yes)
    if isinstance(condition, sp.Or):
        return reduce(lambda inner, part: _choose(part, yes, inner), condition.args, no)
    if isinstance(condition, sp.Not):
        return _choose(condition.args[0], no, yes)
    return _choose(condition.to_nnf(), yes, no)


def _within_limit(formula: sp.Expr) -> sp.Expr:
    """Cases repeat their parts, so nesting them multiplies the size of a formula."""
    pending, count = [formula], 0
    while pending:
        pending.extend(pending.pop().args)
        count += 1
        if count > limits.FORMULA_NODES:
            raise InputError("the formula nests too many cases (abs, min, max, Piecewise): write it as a sum of steps")
    return formula
