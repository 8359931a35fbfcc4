"""What users give for a kernel, as a formula: text, sympy, a callable in sympy, mpmath or floats, or a table."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

import sympy as sp

from .. import limits
from ..errors import InputError
from ..formulas.grammar import read_formula
from ..formulas.numbers import is_plain_number, sign
from ..formulas.quantities import exactly, read_constant
from ..formulas.symbols import Given, Handle, Switch, T, nodes


class WithBreaks(NamedTuple):
    """A callable or a table, with the places where it jumps or kinks."""

    source: Any
    breaks: Any


def written_form(source: Any) -> tuple[sp.Basic, str]:
    """And its text, unless that is the formula's."""
    source, breaks = source if isinstance(source, WithBreaks) else (source, None)
    if isinstance(source, str) or isinstance(source, sp.Basic) and not isinstance(source, sp.Lambda):
        formula = read_formula(source) if isinstance(source, str) else source
    elif callable(source) or isinstance(source, (list, tuple)) or hasattr(source, "shape"):
        formula = _in_sympy(source) if callable(source) else None
    else:
        raise InputError(f"a kernel is text, a sympy expression, a callable or a table, not {type(source).__name__}")
    if formula is None:
        return _given(source, _places(breaks))
    if breaks is not None:
        raise InputError("breaks are for a table, or a callable that gives only numbers: a formula shows its own")
    return formula, " ".join(source.split()) if isinstance(source, str) else ""


def _in_sympy(function: Callable[..., object]) -> sp.Basic | None:
    """None if it fails on a symbol, or computes a constant in floats."""
    try:
        result = function(T, *_further_arguments(function))
    except Exception:
        return None
    if not isinstance(result, sp.Basic):
        return None
    # Nobody types 15 digits, but math.sqrt(2), 1/3 and mpmath's numbers leave them.
    return (
        None if any(float(f"{float(x):.14g}") != float(x) for x in nodes(result, sp.Float) if x._prec == 53) else result
    )


def _further_arguments(function: Callable[..., object]) -> list[sp.Symbol]:
    """`lambda t, d, beta: ...` gets a symbol of each name."""
    if not inspect.isfunction(function):
        return []
    wanted = list(inspect.signature(function).parameters.values())[1:]
    return [sp.Symbol(x.name) for x in wanted if x.default is x.empty and x.kind == x.POSITIONAL_OR_KEYWORD]


def _places(breaks: Any) -> list[sp.Expr]:
    """One of mpmath's numbers is taken as it is, and a float as the decimal that it shows."""
    listed = (
        []
        if breaks is None
        else list(breaks)
        if hasattr(breaks, "__iter__") and not isinstance(breaks, str)
        else [breaks]
    )
    places = [read_constant(exactly(x), "a break") for x in listed]
    if len(places) > limits.PIECES or not all(is_plain_number(x) and sign(1 - x**2, {}) in (0, 1) for x in places):
        raise InputError(f"breaks are values of t from -1 to 1, and at most {limits.PIECES}")
    return places


def _given(source: Any, places: list[sp.Expr]) -> tuple[sp.Basic, str]:
    from .given import Computed, Tabulated

    others = _further_arguments(source) if callable(source) else []
    found = Computed(source, others) if callable(source) else Tabulated(source, [float(x) for x in places])
    marks = [Switch(T - x, sp.S.Zero, sp.S.Zero, sp.S.Zero) for x in places]
    return sp.Add(Given(Handle(found), *others, T), *marks), found.text
