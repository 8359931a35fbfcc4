"""How power series, numeric or asymptotic, get every function from exp, sin, cos and powers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .evaluation import Algebra

Rule = Callable[[Algebra, Any], Any]


def _gaussian(r: Algebra, x: Any, q: int) -> Any:
    """exp(-x^2/q)/sqrt(pi q)."""
    return r.power(r.pi() * r.rational(q, 1), -1, 2) * r.apply("exp", x * x * r.rational(-1, q))


def _root(r: Algebra, one: int, square: Any, q: int) -> Any:
    """(one + square)^(-1/q)."""
    return r.power(r.rational(one, 1) + square, -1, q)


BY_IDENTITY: dict[str, Rule] = {
    "logistic": lambda r, x: _root(r, 1, r.apply("exp", -x), 1),
    "tanh": lambda r, x: r.rational(2, 1) * r.apply("logistic", x + x) + r.rational(-1, 1),
    "tan": lambda r, x: r.apply("sin", x) * r.power(r.apply("cos", x), -1, 1),
    "sinh": lambda r, x: (r.apply("exp", x) + -r.apply("exp", -x)) * r.rational(1, 2),
    "cosh": lambda r, x: (r.apply("exp", x) + r.apply("exp", -x)) * r.rational(1, 2),
}

SLOPES: dict[str, Rule] = {
    "log": lambda r, x: r.power(x, -1, 1),
    "atan": lambda r, x: _root(r, 1, x * x, 1),
    "atanh": lambda r, x: _root(r, 1, -(x * x), 1),
    "asin": lambda r, x: _root(r, 1, -(x * x), 2),
    "acos": lambda r, x: -_root(r, 1, -(x * x), 2),
    "asinh": lambda r, x: _root(r, 1, x * x, 2),
    "acosh": lambda r, x: _root(r, -1, x * x, 2),
    "erf": lambda r, x: r.rational(2, 1) * _gaussian(r, x, 1),
    "erfc": lambda r, x: r.rational(-2, 1) * _gaussian(r, x, 1),
    "probit": lambda r, x: _gaussian(r, x, 2),
}
