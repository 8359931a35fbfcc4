"""Turn a formula into a function of t, over any kind of number.

Balls, intervals, power series, residues and arrays each supply an `Algebra`; this is the one
walk over the formula that they share. No code is generated.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial, reduce
from operator import add, mul
from typing import Any, Protocol

import sympy as sp
from flint import ctx

from ..arithmetic.algebras import Function
from ..errors import NotAKernel
from .special import SPECIAL, special_at
from .symbols import Given, Handle, Layer, Switch, T, U, slope_of

Values = Mapping[sp.Symbol, Any]  # each a fraction; or, for algebras that have `between`, a pair of ends

PRIMITIVES = frozenset(
    {"exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh", "erf", "erfc", "logistic", "probit"}
    | {"asin", "acos", "atan", "asinh", "acosh", "atanh"}
)


class Algebra(Protocol):
    """Numbers with + and *, and these further operations.

    One that has `switch` also takes formulas with cases. One that has `layer` encloses a `Layer` by its slope.
    `special` is given a special function of complex balls, whose one fixed argument is its name, and its arguments.
    """

    def rational(self, p: int, q: int) -> Any: ...

    def pi(self) -> Any: ...

    def power(self, x: Any, p: int, q: int) -> Any: ...

    def apply(self, name: str, x: Any) -> Any: ...


def as_function(formula: sp.Expr, algebra: Algebra, values: Values) -> Function:
    """t -> formula. What does not depend on t is computed once, now."""
    varies, built = _build(formula, algebra, values, {})
    return built if varies else lambda t: built


def constant(formula: sp.Expr, algebra: Algebra, values: Values) -> Any:
    """The value of a formula that is free of t."""
    return _build(formula, algebra, values, {})[1]


def longest_number(formula: sp.Expr, values: Values) -> int:
    """Its length in bits, up to 1000: a guide to how fine the formula's features can be."""
    numbers = [*formula.atoms(sp.Rational), *[x for x in values.values() if not isinstance(x, tuple)]]
    return min(max(((abs(x.p) * x.q).bit_length() for x in numbers), default=0), 1000)


def _build(node: sp.Expr, algebra: Any, values: Values, layers: dict[Layer, tuple[bool, Any]]) -> tuple[bool, Any]:
    """(True, a function of t) or (False, a value). Each layer is built, and later evaluated, once."""
    if node.is_Rational:
        return False, algebra.rational(node.p, node.q)
    if node.is_Symbol:
        if node == T:
            return True, _variable
        value = values[node]
        return (False, algebra.between(*value)) if isinstance(value, tuple) else _build(value, algebra, values, layers)
    if node is sp.pi:
        return False, algebra.pi()
    if node is sp.E:
        return False, algebra.apply("exp", algebra.rational(1, 1))
    if isinstance(node, Handle):
        return False, node.source
    if not node.args:  # a case has put a zero under a fraction bar, or the like
        raise NotAKernel("the kernel is not a finite real number on part of [-1, 1]: look for a division by zero")
    if node.is_Pow and node.exp.is_Rational:
        p, q = node.exp.p, node.exp.q
        return _compose(lambda x: algebra.power(x, p, q), _build(node.base, algebra, values, layers))
    if isinstance(node, Layer):
        if node not in layers:
            outer, inner = _body(node.args[0], algebra, values), _build(node.args[1], algebra, values, layers)
            varies, built = _compose(outer, inner)
            layers[node] = varies, _remembering(built) if varies else built
        return layers[node]
    parts = [_build(argument, algebra, values, layers) for argument in node.args]
    if node.is_Add or node.is_Mul:
        return _combine(add if node.is_Add else mul, parts)
    if node.is_Pow:
        logarithm = _compose(lambda x: algebra.apply("log", x), parts[0])
        return _compose(lambda x: algebra.apply("exp", x), _combine(mul, [logarithm, parts[1]]))
    if isinstance(node, Switch):
        return _joined(algebra.switch, parts)
    name = type(node).__name__
    if name in SPECIAL or isinstance(node, Given):
        return _joined(partial(algebra.special, partial(special_at, name)), parts)
    return _compose(partial(algebra.apply, name), parts[0])


def _body(body: sp.Expr, algebra: Any, values: Values) -> Function:
    def over(kind: Algebra, formula: sp.Expr = body) -> Function:
        return as_function(formula.xreplace({U: T}), kind, values)

    return algebra.layer(over, over(algebra, slope_of(body))) if hasattr(algebra, "layer") else over(algebra)


def _remembering(function: Function) -> Function:
    last: list[Any] = [None, None, None]

    def remembered(t: Any) -> Any:
        if t is not last[0] or ctx.prec != last[1]:
            last[:] = t, ctx.prec, function(t)
        return last[2]

    return remembered


def _variable(t: Any) -> Any:
    return t


def _compose(outer: Function, part: tuple[bool, Any]) -> tuple[bool, Any]:
    varies, inner = part
    if inner is _variable:
        return True, outer
    return (True, lambda t: outer(inner(t))) if varies else (False, outer(inner))


def _joined(outer: Callable[..., Any], parts: list[tuple[bool, Any]]) -> tuple[bool, Any]:
    def function(t: Any) -> Any:
        return outer(*[built(t) if varies else built for varies, built in parts])

    return (True, function) if any(varies for varies, _ in parts) else (False, function(None))


def _combine(operation: Callable[[Any, Any], Any], parts: list[tuple[bool, Any]]) -> tuple[bool, Any]:
    functions = [built for varies, built in parts if varies]
    fixed = [built for varies, built in parts if not varies]
    fixed = [reduce(operation, fixed)] if fixed else []
    if not functions:
        return False, fixed[0]
    if len(functions) == len(fixed) == 1:
        (function,), (value,) = functions, fixed
        return _compose(partial(operation, value), (True, function))
    return True, lambda t: reduce(operation, [function(t) for function in functions] + fixed)
