"""The `Kernel`: what the user gave, read once into a formula."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, reduce
from typing import Any, NamedTuple, TypeAlias

import sympy as sp

from .. import limits
from ..arithmetic.recurrences import GEGENBAUER, Recurrence
from ..errors import InputError, NotAKernel, TooLarge
from ..formulas.evaluation import Values
from ..formulas.guarded import substitute
from ..formulas.layers import described, folded
from ..formulas.normal_form import normal_form
from ..formulas.numbers import sign
from ..formulas.orthogonal import POLYNOMIALS, written_out
from ..formulas.pieces import find_pieces
from ..formulas.polynomials import degree
from ..formulas.quantities import Quantity, read_constant
from ..formulas.special import SPECIAL
from ..formulas.symbols import UNDEFINED, D, Given, Layer, N, Switch, T, hard, nodes, step, typical_values
from ..formulas.symmetry import part_degrees
from ..formulas.tokens import tokenize
from ..formulas.vocabulary import KERNEL_FUNCTIONS, suggestion
from .profile import Profile
from .sampled import SampledProfile
from .sources import written_form

KernelSource: TypeAlias = "str | sp.Basic | Callable[..., object] | Sequence[Any] | Kernel"
Parameters = Mapping[str, Quantity] | None
DISTANCE, ANGLE = sp.symbols("dist angle")
CUTOFF = sp.Symbol("tau")  # of hard(p)
_MOST_STEPS = 4


class InnerStep(NamedTuple):
    node: hard
    cutoff: sp.Symbol
    tie: sp.Symbol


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
        """p, where the user gave it; or the mean of a step that only noise is added to."""
        return step_mean(self.formula) or self.density

    @cached_property
    def inner_steps(self) -> list[InnerStep]:
        """Each hard(p) that is a part of the formula."""
        found = [] if self.hard_density is not None else nodes(self.formula, hard)
        names = [f"[{i}]" * (i > 0 or CUTOFF in self.symbols) for i in range(len(found))]
        return [
            InnerStep(x, sp.Symbol(f"{CUTOFF}{i}"), sp.Symbol(f"[tie]{i}")) for x, i in zip(found, names, strict=True)
        ]

    @cached_property
    def with_cutoffs(self) -> sp.Expr:
        """The formula with a cutoff for each inner step. At a tie, it is 1 with some chance."""
        return reduce(lambda formula, x: _stepped(formula, *x), self.inner_steps, self.formula)

    @cached_property
    def is_given(self) -> bool:
        """Whether only its values can be had."""
        return bool(nodes(self.formula, Given))

    @cached_property
    def is_plain(self) -> bool:
        """Whether its formula can be enclosed over a range of d."""
        is_special = any(x.func.__name__ in SPECIAL and x.has(D) for x in nodes(self.formula, sp.Function))
        return not (self.inner_steps or self.is_given or is_special)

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
            not nodes(self.formula, hard)
            and not self.is_radial
            and part_degrees(((self.formula, self.formula),))[1] == -1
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
        """An inner step whose cutoff is not among the values gets a typical one."""
        cutoffs = typical_values([y for x in self.inner_steps for y in x[1:]])
        kind = SampledProfile if self.is_given else Profile
        return kind(self.with_cutoffs, {**cutoffs, **dict(self.values), **(values or {})})

    @cached_property
    def typical(self) -> Profile:
        """The kernel with each free symbol at a typical value, which settles its shape for formulas."""
        if self.hard_density is not None:
            return Profile(step(T - CUTOFF, sp.S.Half), typical_values([CUTOFF]))
        return self.profile(typical_values(self.symbols))


def read_kernel(
    source: KernelSource, params: Parameters = None, density: Quantity | None = None, zonal: Recurrence = GEGENBAUER
) -> Kernel:
    """`zonal` gives the polynomials of the latent space.

    >>> read_kernel("1/(1 + e^(-beta*t))", {"beta": 2}).formula
    logistic(2*t)
    """
    if isinstance(source, Kernel):
        return source
    written, text = written_form(source)
    fixed = fixed_values(params, written) if params else {}
    held = [x.name for x in (T, DISTANCE, ANGLE) if x in written.free_symbols or x == T and nodes(written, hard)]
    if nodes(written, POLYNOMIALS):
        written = written_out(written, zonal, fixed)
    geometry = {} if held == ["t"] else {DISTANCE: sp.sqrt(2 - 2 * T), ANGLE: sp.acos(T)}
    formula = folded(normal_form(written.xreplace(geometry)))
    text = text or (described(formula) if nodes(formula, Layer) else str(written))
    _require_variable(formula)
    if fixed:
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


def step_mean(formula: sp.Expr) -> sp.Expr | None:
    """If t enters only by one hard(p)."""
    if isinstance(formula, hard):
        return formula.args[0]
    if len(steps := nodes(formula, hard)) != 1 or formula.has(T):
        return None
    low, high = (substitute(formula, {steps[0]: x}) for x in (sp.S.Zero, sp.S.One))
    return sp.expand_mul(low + (high - low) * steps[0].args[0])


def _stepped(formula: sp.Expr, node: hard, cutoff: sp.Expr, tie: sp.Expr) -> sp.Expr:
    low, high = (substitute(formula, {node: x}) for x in (sp.S.Zero, sp.S.One))
    return Switch(T - cutoff, low, low + tie * (high - low), high)


def _is_binary(node: sp.Expr) -> bool:
    parts = node.args[1:] if isinstance(node, Switch) else node.args if node.is_Mul else None
    return node in (0, 1) if parts is None else all(map(_is_binary, parts))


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
    names = sorted(symbol.name for symbol in formula.free_symbols - {T, D, DISTANCE, ANGLE, UNDEFINED})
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
    if kernel.inner_steps:
        raise InputError("no density is solved for where hard(p) is part of a formula: set the parameter")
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
    steps = nodes(kernel.formula, hard)
    if any(x.args[0].has(T, hard) for x in steps) or len(steps) > _MOST_STEPS:
        raise InputError(
            f"the p of hard(p) is a density, which cannot depend on t; a kernel may hold {_MOST_STEPS} such steps"
        )
    for number, name in (*[(x.args[0], "the p of hard(p)") for x in steps], (kernel.density, "the density")):
        if number is not None and not number.free_symbols & kernel.symbols:
            probability(number, dict(kernel.values), name)
    powers = [x for x in nodes(kernel.formula, sp.Pow) if x.exp.is_Rational and abs(x.exp) > limits.POLYNOMIAL_DEGREE]
    if any(x.free_symbols.intersection(kernel.parameters) for x in powers):
        raise TooLarge(f"a power of a parameter is too large: set it, or keep to {limits.POLYNOMIAL_DEGREE}")
    if (half := hard(sp.S.Half)) in steps:
        return replace(kernel, formula=_stepped(kernel.formula, half, sp.S.Zero, sp.S.Half))
    if any((degree(x) or 0) > limits.POLYNOMIAL_DEGREE for x in [kernel.formula, *nodes(kernel.formula, sp.Pow)]):
        raise TooLarge(f"a power of t is too large: the limit is degree {limits.POLYNOMIAL_DEGREE}")
    return kernel
