"""Whether a formula is an edge probability."""

from __future__ import annotations

import sympy as sp

from ..errors import NotAKernel
from ..formulas.evaluation import Values
from ..formulas.polynomials import degree
from ..formulas.symbols import D, N, Switch, T, nodes
from .kernel import Kernel, constant_kernel
from .line import is_proved_on_line, require_moments, stretched

_UNPROVED_RANGE = "0 <= K <= 1 held wherever it was tested, but interval arithmetic could not prove it everywhere"
_ONLY_VALUES = "only values of K are known: its range was sampled, and every error is estimated"
_SPREAD = ((10**6, 1000), (10**30, 10**6), (100, 10**30), (10**30, 10**60), (10**30, 3), (3, 3))  # of n and d
_MOST_NUMBERS = 10


def check_kernel(kernel: Kernel, raw: bool = False) -> list[str]:
    """Refuse what is no kernel, as far as that can be told before its symbols have values. Returns notes."""
    raw = raw or not kernel.is_chance
    if kernel.on_line and not raw and degree(kernel.formula):
        raise NotAKernel("a polynomial leaves [0, 1] on Gaussian points: use a sigmoid, or clip it with min and max")
    if kernel.parameters or kernel.on_line and kernel.hard_density is not None:
        return []
    if kernel.symbols:
        return _check_somewhere(kernel, raw)
    profile = kernel.typical
    if not kernel.is_chance:
        return _check_mean(kernel)
    if raw:
        return [] if profile.spread < float("inf") else [_UNPROVED_RANGE]
    notes = [] if is_in_range(kernel, {}) else [_ONLY_VALUES if kernel.is_given else _UNPROVED_RANGE]
    if (stretched(kernel, {}) if kernel.on_line else profile).is_constant:
        raise constant_kernel()
    return notes


def _check_mean(kernel: Kernel) -> list[str]:
    """Of a real-valued edge."""
    if kernel.hard_density is not None:
        return []
    profile = stretched(kernel, {}) if kernel.on_line else kernel.typical
    if not profile.spread < float("inf"):
        raise NotAKernel("the mean of an edge must be a finite real number for every t, and could not be shown to be")
    if profile.is_constant:
        raise constant_kernel()
    if kernel.on_line:
        require_moments(kernel)
    return []


def is_in_range(kernel: Kernel, values: Values) -> bool:
    """Whether it is proved to lie in [0, 1] with these values for its symbols. If it is seen not to, it is refused."""
    if kernel.on_line:
        return not kernel.is_chance or is_proved_on_line(kernel, values)
    return not kernel.is_chance or bool((kernel.profile(values) if values else kernel.typical).validity)


def _check_somewhere(kernel: Kernel, raw: bool) -> list[str]:
    """A formula in n or d is of use if it is a kernel for some of them. Its own numbers may mark where."""
    numbers = sorted({x for x in map(abs, nodes(kernel.formula, sp.Rational)) if x >= 2})[:_MOST_NUMBERS]
    marked = [
        (x, x)
        for number in numbers
        for x in (number, number * sp.Rational(1001, 1000), number * sp.Rational(999, 1000))
    ]
    refusals, is_constant = [], False
    for n, d in [*_SPREAD, *marked]:
        try:
            return check_kernel(kernel.at(N, sp.S(n)).at(D, sp.S(d)), raw)
        except NotAKernel as refusal:
            where = " and ".join(f"{x} = {float(value):g}" for x, value in ((N, n), (D, d)) if x in kernel.symbols)
            refusals.append(f"at {where}, and wherever else it was tried, {refusal}")
            is_constant |= refusal.args == constant_kernel().args
    if is_constant and any(not node.args[0].has(T) for node in nodes(kernel.formula, Switch)):
        return []  # it has other cases
    raise NotAKernel(refusals[0])
