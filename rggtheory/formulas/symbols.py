"""The symbols of a kernel, and the few functions that sympy lacks."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import sympy as sp
from sympy.core.singleton import Singleton

from ..isolation import isolated, mp

T, D, N = sp.symbols("t d n")
FIXED_N = sp.Symbol("[n]")  # n as a parameter, while d alone grows
UNDEFINED = sp.Dummy("undefined")
"""The value of a Piecewise where none of its conditions holds."""


class Sigmoid(sp.Function):
    """An increasing function onto (0, 1) with f(-x) = 1 - f(x). It is kept whole, so that both tails stay accurate."""

    nargs = 1

    @staticmethod
    def elementary(x: sp.Expr) -> sp.Expr:
        raise NotImplementedError

    def _eval_evalf(self, prec: int) -> sp.Expr | None:
        return self.elementary(self.args[0])._eval_evalf(prec) if self.is_number else None

    def _eval_is_positive(self) -> bool | None:
        return self.args[0].is_real or None

    @classmethod
    def eval(cls, x: sp.Expr) -> sp.Expr | None:
        return sp.S.Half if x is sp.S.Zero else cls.elementary(x) if x.is_number else None


class logistic(Sigmoid):
    @staticmethod
    def elementary(x: sp.Expr) -> sp.Expr:
        return 1 / (1 + sp.exp(-x))

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return self * logistic(-self.args[0])


class probit(Sigmoid):
    @staticmethod
    def elementary(x: sp.Expr) -> sp.Expr:
        return sp.erfc(-x / sp.sqrt(2)) / 2

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return sp.exp(-(self.args[0] ** 2) / 2) / sp.sqrt(2 * sp.pi)


class erfinv(sp.erfinv):
    """sympy's, but it keeps its digits next to -1 and 1, where the laws of sparse graphs need it."""

    def _eval_is_real(self) -> bool | None:
        return (1 - self.args[0] ** 2).is_positive

    @isolated
    def _eval_evalf(self, prec: int) -> sp.Expr | None:
        (x,) = self.args
        if not x.is_number or not (gap := (1 - x**2).evalf(5, maxn=20_000)).is_positive:
            return None
        with mp.workprec(prec + 32 - min(0, mp.mag(mp.mpf(gap)))):
            return sp.Float(mp.erfinv(x.evalf(mp.dps + 3)), precision=prec)


class hard(sp.Function):
    """hard(p): the step kernel whose cutoff gives edge density p in every dimension."""

    nargs = 1


class zonal(sp.Function):
    """zonal(k, x): the polynomial P_k of the latent space, with P_k(1) = 1."""

    nargs = 2


class Handle(sp.AtomicExpr):
    """Stands in a formula for a function of which only values can be had."""

    is_commutative = True
    source: Any

    def __new__(cls, source: Any) -> Handle:
        self = super().__new__(cls)
        self.source = source
        return self

    def __getnewargs__(self) -> tuple[Any]:
        return (self.source,)

    def _hashable_content(self) -> tuple[int]:
        return (id(self.source),)


class Given(sp.Function):
    """Given(handle, ..., t): its value at t, with the further arguments before it."""


class HiddenCases(sp.Function):
    """A Piecewise, or a condition's indicator, hidden from sympy, which folds them into all around and may fail."""

    nargs = 1


class Switch(sp.Function):
    """Switch(x, below, at, above) picks by the sign of x. Every jump and kink is written with it."""

    nargs = 4

    @classmethod
    def eval(cls, x: sp.Expr, below: sp.Expr, at: sp.Expr, above: sp.Expr) -> sp.Expr | None:
        if x.is_Rational:
            return (below, at, above)[(x.p > 0) + (x.p >= 0)]
        return None

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr:
        """Case by case: a jump adds nothing."""
        return Switch(self.args[0], *[case.diff(symbol) for case in self.args[1:]])


class _Argument(sp.AtomicExpr, metaclass=Singleton):
    is_commutative = True


U = _Argument()
"""What the body of a `Layer` is written in. It is bound there, and so is no symbol."""


class Layer(sp.Function):
    """Layer(body, x) is the body at u = x."""

    nargs = 2

    @classmethod
    def eval(cls, body: sp.Expr, x: sp.Expr) -> sp.Expr | None:
        is_simple = all(part.is_Atom for part in sp.Mul.make_args(x)) and x.is_number
        return body.xreplace({U: x}) if is_simple or body.count(U) < 2 else None

    @property
    def is_number(self) -> bool:
        return not self.free_symbols

    def _eval_is_extended_real(self) -> bool | None:
        return self.is_number or None

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr:
        body, x = self.args
        return Layer(slope_of(body), x) * x.diff(symbol) + Layer(body.diff(symbol), x)

    def _eval_evalf(self, prec: int) -> sp.Expr | None:
        body, x = self.args
        return body.xreplace({U: x.evalf(prec // 3 + 20)})._eval_evalf(prec) if self.is_number else None


@lru_cache(maxsize=256)
def slope_of(body: sp.Expr) -> sp.Expr:
    """Multiplied out, so that the poles cancel in the slope of u acos u - sqrt(1 - u^2)."""
    u = sp.Dummy()
    return sp.expand_mul(body.xreplace({U: u}).diff(u)).xreplace({u: U})


def with_cases(formula: sp.Expr, places: Mapping[sp.Expr, int]) -> sp.Expr:
    """With the argument at this place, 1 for below and 3 for above, in place of each switch on these conditions."""
    return formula.replace(lambda x: isinstance(x, Switch) and x.args[0] in places, lambda x: x.args[places[x.args[0]]])


def nodes(formula: sp.Basic, kind: type | tuple[type, ...]) -> list[sp.Expr]:
    """Its distinct parts of this kind. One walk serves all kinds."""
    return [node for node in _parts(formula) if isinstance(node, kind)]


def wave_arguments(formula: sp.Expr) -> list[sp.Expr]:
    """Of each sine, cosine and tangent that holds t."""
    return [x.args[0] for x in nodes(formula, (sp.sin, sp.cos, sp.tan)) if x.has(T)]


@lru_cache(maxsize=64)
def _parts(formula: sp.Basic) -> dict[sp.Expr, None]:
    found, seen = [formula], {formula: None}
    for node in found:
        for part in node.args:
            if part not in seen:
                seen[part] = None
                found.append(part)
    return seen


def as_sigmoid(node: sp.Expr) -> tuple[int, int, Sigmoid]:
    """A `Sigmoid`, tanh, erf or erfc as low + (high - low)*sigmoid."""
    x = node.args[0]
    if isinstance(node, Sigmoid):
        return 0, 1, node
    if isinstance(node, sp.tanh):
        return -1, 1, logistic(2 * x)
    low, high = (-1, 1) if isinstance(node, sp.erf) else (2, 0)
    return low, high, probit(sp.sqrt(2) * x)


def elementary(formula: sp.Expr) -> sp.Expr:
    """The formula in sympy's own functions, as users get it back."""
    spelt = {node: node.elementary(elementary(node.args[0])) for node in formula.atoms(Sigmoid)}
    for node in [node for node in spelt if isinstance(node, logistic)]:
        spelt[1 - node] = sp.exp(-elementary(node.args[0])) * spelt[node]
    return formula.xreplace(spelt)


def typical_values(symbols: Iterable[sp.Symbol]) -> dict[sp.Symbol, sp.Rational]:
    """Large n and d, and parameters that are small, positive and unrelated."""
    return {x: _typical(x) for x in symbols}


def _typical(x: sp.Symbol) -> sp.Rational:
    if x == N or x.name == FIXED_N.name:
        return sp.Integer(1_000_003)
    return sp.Integer(10**12 + 39) if x == D else sp.Rational(50_000 + zlib.crc32(x.name.encode()) % 99_991, 1_000_003)


def step(x: sp.Expr, tie: sp.Expr) -> sp.Expr:
    """1 where x is positive, and 0 where it is negative."""
    return Switch(x, sp.S.Zero, sp.S(tie), sp.S.One)
