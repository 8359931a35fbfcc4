"""The functions that a formula may name."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

import sympy as sp

from ..errors import InputError
from .symbols import erfinv, hard, logistic, probit, zonal


class Named(NamedTuple):
    build: Callable[..., sp.Expr]
    fewest: int = 1
    most: int = 1


def _inert(function: type) -> Callable[..., sp.Expr]:
    """Left unevaluated: sympy would take t to be complex, and is slow to compare, and writes out any factorial."""
    return partial(function, evaluate=False)


def _step(x: sp.Expr, at_zero: sp.Expr = sp.S.Half) -> sp.Expr:
    return sp.Heaviside(x, at_zero)


_CIRCULAR = [name + suffix for name in ("sin", "cos", "tan", "cot", "sec", "csc") for suffix in ("", "h")]

KERNEL_FUNCTIONS: dict[str, Named] = {
    **{name: Named(getattr(sp, name)) for name in ("exp", "sqrt", "erf", "erfc", *_CIRCULAR)},
    **{prefix + name: Named(getattr(sp, "a" + name)) for name in _CIRCULAR for prefix in ("a", "arc")},
    **{"ar" + name: Named(getattr(sp, "a" + name)) for name in _CIRCULAR if name.endswith("h")},
    **dict.fromkeys(("logistic", "sigmoid", "expit"), Named(logistic)),
    **dict.fromkeys(("probit", "phi"), Named(probit)),
    **dict.fromkeys(("step", "heaviside"), Named(_step, 1, 2)),
    **dict.fromkeys(("sign", "sgn"), Named(_inert(sp.sign))),
    "log": Named(sp.log, 1, 2),
    "ln": Named(sp.log),
    "abs": Named(_inert(sp.Abs)),
    "min": Named(_inert(sp.Min), 2, 100),
    "max": Named(_inert(sp.Max), 2, 100),
    "relu": Named(partial(_inert(sp.Max), sp.S.Zero)),
    "hard": Named(hard),
    "eq": Named(_inert(sp.Eq), 2, 2),
    "ne": Named(_inert(sp.Ne), 2, 2),
}


def _beta(a: sp.Expr, b: sp.Expr) -> sp.Expr:
    return _inert(sp.gamma)(a) * _inert(sp.gamma)(b) / _inert(sp.gamma)(a + b)


SPECIAL_FUNCTIONS: dict[str, Named] = {
    **{x: Named(_inert(getattr(sp, x)), 2, 2) for x in ("besseli", "besselj", "besselk", "bessely", "polygamma")},
    **{x: Named(_inert(getattr(sp, x)), 2, 2) for x in ("legendre", "chebyshevt", "chebyshevu", "hermite")},
    "gegenbauer": Named(_inert(sp.gegenbauer), 3, 3),
    "zonal": Named(zonal, 2, 2),
    "gamma": Named(_inert(sp.gamma)),
    "beta": Named(_beta, 2, 2),
    "zeta": Named(_inert(sp.zeta), 1, 2),
    "erfinv": Named(_inert(erfinv)),
    "betainc_regularized": Named(sp.betainc_regularized, 4, 4),
}
"""Without a bracket, these names are parameters."""
KERNEL_FUNCTIONS |= SPECIAL_FUNCTIONS


def suggestion(name: str, known: Mapping[str, object] | list[str]) -> str:
    close = difflib.get_close_matches(name.lower(), [word for word in known if word != "phi"], 1, 0.7)
    return f"did you mean {close[0]}?" if close else ""


def look_up(name: str, functions: Mapping[str, Named]) -> Named:
    if name == "phi":
        raise InputError("phi(t) may mean the normal density: write Phi(t) or probit(t) for the distribution function")
    if name.lower() not in functions:
        cure = suggestion(name, {**functions, "piecewise": None}) or f"for a product, write {name}*(...)"
        raise InputError(f"unknown function {name}: {cure}")
    return functions[name.lower()]
