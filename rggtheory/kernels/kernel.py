"""The `Kernel`: what the user gave, read once into a formula."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TypeAlias

import sympy as sp

from .. import limits
from ..errors import InputError, NotAKernel, TooLarge
from ..formulas.evaluation import Values
from ..formulas.grammar import read_formula
from ..formulas.guarded import substitute
from ..formulas.layers import described, folded
from ..formulas.normal_form import normal_form
from ..formulas.numbers import sign
from ..formulas.pieces import find_pieces
from ..formulas.polynomials import degree
from ..formulas.quantities import Quantity, read_constant
from ..formulas.symbols import UNDEFINED, D, Layer, N, Switch, T, hard, nodes, step, typical_values
from ..formulas.symmetry import part_degrees
from ..formulas.tokens import tokenize
from ..formulas.vocabulary import KERNEL_FUNCTIONS, suggestion
from .profile import Profile

KernelSource: TypeAlias = "str | sp.Basic | Callable[..., object] | Kernel"
Parameters = Mapping[str, Quantity] | None
DISTANCE = sp.Symbol("dist")
CUTOFF = sp.Symbol("tau")  # of hard(p)


@dataclass(frozen=True)
class Kernel:
    """A formula in t, and perhaps in d, n and parameters.

    With a `density`, the one parameter takes whatever value gives that edge density in each dimension.
    `values` holds the symbols that were fixed but are too large to write into the formula.
    """

    text: str
    formula: sp.Expr
    density: sp.Expr | None = None
    values: tuple[tuple[sp.Symbol, sp.Rational], ...] = ()
    variables: str = "t"  # or "dist", or "t and dist". The formula has sqrt(2 - 2t) for the distance
    on_line: bool = False  # whether t takes every value; or for a kernel of the distance, every value up to 1
    is_chance: bool = True  # whether it must lie in [0, 1]

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Kernel, tuple(getattr(self, x.name) for x in fields(self))  # not the cached balls

    @cached_property
    def symbols(self) -> frozenset[sp.Symbol]:
        """All that are still free, apart from t."""
        held = set(nodes(self.formula, sp.Symbol)) | (self.density.free_symbols if self.density is not None else set())
        return frozenset(held - {T, UNDEFINED} - dict(self.values).keys())

    @property
    def parameters(self) -> list[sp.Symbol]:
        return sorted(self.symbols - {D, N}, key=lambda symbol: symbol.name)

    @property
    def hard_density(self) -> sp.Expr | None:
        """The p of hard(p)."""
        return self.formula.args[0] if isinstance(self.formula, hard) else None

    @property
    def known_density(self) -> sp.Expr | None:
        """p, where the user gave it."""
        return self.hard_density or self.density

    @property
    def has_moving_cases(self) -> bool:
        """Whether a free symbol decides where it changes formula."""
        return any(x.args[0].free_symbols & self.symbols for x in nodes(self.formula, Switch))

    @property
    def is_indicator(self) -> bool:
        """Whether it is 0 or 1 as written: at each cut too, and whatever its symbols are."""
        return _is_binary(self.formula)

    @property
    def is_radial(self) -> bool:
        """Whether its t stands for 1 - dist^2/2, where that is not the inner product."""
        return self.on_line and self.variables == "dist"

    @property
    def is_even(self) -> bool:
        """In t, whatever its other symbols are."""
        return (
            self.hard_density is None and not self.is_radial and part_degrees(((self.formula, self.formula),))[1] == -1
        )

    def at(self, symbol: sp.Symbol, value: sp.Rational) -> Kernel:
        if symbol not in self.symbols:
            return self
        try:
            formula = substitute(self.formula, {symbol: value})
            density = None if self.density is None else substitute(self.density, {symbol: value})
            if formula.has(sp.nan, sp.zoo, sp.I):
                raise NotAKernel(f"the kernel is not a finite real number at {symbol} = {value}")
            return _checked(replace(self, formula=normal_form(formula), density=density))
        except TooLarge:
            return _checked(replace(self, values=(*self.values, (symbol, value))))

    def profile(self, values: Values | None = None) -> Profile:
        return Profile(self.formula, {**dict(self.values), **(values or {})})

    @cached_property
    def typical(self) -> Profile:
        """The kernel with each free symbol at a typical value, which settles its shape for formulas."""
        if self.hard_density is not None:
            return Profile(step(T - CUTOFF, sp.S.Half), typical_values([CUTOFF]))
        return self.profile(typical_values(self.symbols))


def read_kernel(source: KernelSource, params: Parameters = None, density: Quantity | None = None) -> Kernel:
    """
    >>> read_kernel("1/(1 + e^(-beta*t))", {"beta": 2}).formula
    logistic(2*t)
    """
    if isinstance(source, Kernel):
        return source
    written = _written(source)
    held = [x.name for x in (T, DISTANCE) if x in written.free_symbols or x == T and nodes(written, hard)]
    formula = folded(normal_form(written.xreplace({DISTANCE: sp.sqrt(2 - 2 * T)}) if "dist" in held else written))
    text = " ".join(source.split()) if isinstance(source, str) else _text(written, formula)
    _require_variable(formula)
    if params:
        fixed = fixed_values(params, formula)
        formula = normal_form(substitute(formula, fixed))
        text += " with " + ", ".join(f"{symbol} = {value}" for symbol, value in fixed.items())
    kernel = Kernel(text, formula, variables=" and ".join(held) or "t")
    return _checked(kernel if density is None else _with_density(kernel, read_constant(density, "the density")))


def require_numbers(kernel: Kernel) -> None:
    """Refuse a parameter that is neither set nor fixed by a density."""
    if kernel.parameters and kernel.density is None:
        raise InputError(f"the kernel holds {', '.join(map(str, kernel.parameters))}: set each, or give a density")


def probability(p: sp.Expr, values: Values, name: str) -> sp.Expr:
    """The number p with its cases resolved, if it lies strictly between 0 and 1."""
    p = find_pieces(p, values)[0].formula if p.has(Switch) else p
    if sign(p, values) != 1 or sign(1 - p, values) != 1:
        raise NotAKernel(f"{name} must lie strictly between 0 and 1, and {p} does not")
    return p


def _is_binary(node: sp.Expr) -> bool:
    parts = node.args[1:] if isinstance(node, Switch) else node.args if node.is_Mul else None
    return node in (0, 1) if parts is None else all(map(_is_binary, parts))


def _written(source: KernelSource) -> sp.Basic:
    if isinstance(source, str):
        return read_formula(source)
    if isinstance(source, sp.Basic) and not isinstance(source, sp.Lambda):
        return source
    if not callable(source):
        raise InputError(f"a kernel is text, a sympy expression or a callable, not {type(source).__name__}")
    cure = "build it from sympy functions, or pass the formula as text"
    try:
        result = source(T, *_further_arguments(source))
    except Exception as error:
        raise InputError(f"the callable fails on a sympy symbol, as code on floats does ({error}): {cure}") from error
    if not isinstance(result, sp.Basic):
        raise InputError(f"the callable returns {type(result).__name__}, not a formula that depends on t: {cure}")
    for number in nodes(result, sp.Float):
        # Nobody types 15 digits, but math.sqrt(2) and 1/3 leave them.
        if number._prec == 53 and float(f"{float(number):.14g}") != float(number):
            raise InputError(f"the callable computes {number} in floats, which loses digits: {cure}")
    return result


def _text(written: sp.Basic, formula: sp.Expr) -> str:
    return described(formula) if nodes(formula, Layer) else str(written)


def _further_arguments(function: Callable[..., object]) -> list[sp.Symbol]:
    """`lambda t, d, beta: ...` gets a symbol of each name."""
    if not inspect.isfunction(function):
        return []
    wanted = list(inspect.signature(function).parameters.values())[1:]
    return [sp.Symbol(x.name) for x in wanted if x.default is x.empty and x.kind == x.POSITIONAL_OR_KEYWORD]


def _require_variable(formula: sp.Expr) -> None:
    if T in nodes(formula, sp.Symbol) or nodes(formula, hard):
        return
    names = sorted(symbol.name for symbol in formula.free_symbols - {D, N, UNDEFINED})
    if not names:
        raise constant_kernel()
    cure = suggestion(names[0], KERNEL_FUNCTIONS) or "call the inner product t, and write products as r*t"
    raise InputError(f"the kernel holds {', '.join(names)} but does not depend on t: {cure}")


def constant_kernel() -> NotAKernel:
    return NotAKernel("the kernel is constant, so the graph is G(n, p) with no geometry: make it depend on t")


def fixed_values(params: Parameters, formula: sp.Expr, kind: str = "kernel") -> dict[sp.Symbol, sp.Expr]:
    params = params or {}
    if not isinstance(params, Mapping):
        raise InputError('params must map names to values, as in {"beta": 2}')
    names = sorted(symbol.name for symbol in formula.free_symbols - {T, D, UNDEFINED})
    fixed = {}
    for key, value in params.items():
        name = tokenize(str(key))[0].text
        if name in ("t", "d"):
            raise InputError(f"{name} is no parameter: t is the inner product, and d has an argument of its own")
        if name not in names:
            cure = f"its parameters are {', '.join(names)}" if names else "it has none"
            raise InputError(f"the {kind} has no parameter {key}: {cure}")
        fixed[sp.Symbol(name)] = read_constant(value, name)
    return fixed


def _with_density(kernel: Kernel, density: sp.Expr) -> Kernel:
    if len(kernel.parameters) != 1:
        found = ", ".join(map(str, kernel.parameters)) or "none"
        raise InputError(f"a density needs exactly one free parameter, as in logistic(t + b); this kernel has {found}")
    if density.free_symbols - {N, D}:
        raise InputError("the density must be a number, or a formula in n and d")
    (free,) = kernel.parameters
    text = f"{kernel.text} with {free} such that p = {density}"
    if (
        kernel.hard_density is not None
        or kernel.variables == "t"
        and kernel.formula in (step(T - free, x) for x in (0, 1))
    ):
        return Kernel(text, hard(density))
    return replace(kernel, text=text, density=density)


def _checked(kernel: Kernel) -> Kernel:
    p = kernel.hard_density
    if nodes(kernel.formula if p is None else p, hard) or p is not None and p.has(T):
        raise InputError("hard(p) is a whole kernel and p is its density: for other steps write, say, 1/4 + (t >= 0)/2")
    for number, name in ((p, "the p of hard(p)"), (kernel.density, "the density")):
        if number is not None and not number.free_symbols & kernel.symbols:
            probability(number, dict(kernel.values), name)
    if p == sp.S.Half:
        return replace(kernel, formula=step(T, p))
    if any((degree(x) or 0) > limits.POLYNOMIAL_DEGREE for x in [kernel.formula, *nodes(kernel.formula, sp.Pow)]):
        raise TooLarge(f"a power of t is too large: the limit is degree {limits.POLYNOMIAL_DEGREE}")
    return kernel
