"""Lay out numbers, tables and notes."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Mapping, Sequence

import sympy as sp
from mpmath.libmp import prec_to_dps

from ..formulas.numbers import decimal_of
from ..formulas.symbols import D
from ..results import text_of
from .quantiles import with_quantiles

Block = list[str]
WIDTH = 100
_LONGEST_EXACT_NUMBER = 40
_LONGEST_BRIEF = 28
_WIDEST_COLUMN = 48


def formula(value: sp.Expr | None) -> str:
    """As a kernel would be typed, but for the quantiles that a report names."""
    return "-" if value is None else text_of(with_quantiles(value)).replace("**", "^")


def number(value: sp.Expr | None, digits: int) -> str:
    """An exact number gets its decimal beside it, or in its place if it is long."""
    text = formula(value)
    if value is None or value.free_symbols or value.is_Float or value.is_Integer:
        return text
    decimal = formula(decimal_of(value, digits))
    if value.is_Rational and 10**digits % value.q == 0 and abs(value) < 1:
        decimal = decimal.rstrip("0") if "e" not in decimal else decimal
    return decimal if len(text) > _LONGEST_EXACT_NUMBER else f"{text} = {decimal}"


def _length(value: sp.Expr) -> int:
    return len(text_of(value).replace("**", "^"))


def brief(value: sp.Expr | None) -> str:
    """A formula whose constant factor, if it is long, is rounded to six digits."""
    if value is None or _length(value) <= _LONGEST_BRIEF:
        return formula(value)
    constant, rest = value.as_independent(*value.free_symbols, as_Add=False) if value.free_symbols else (value, 1)
    if constant.is_Float or _length(constant) <= _LONGEST_BRIEF // 2 or sp.S(rest).has(sp.erfinv):
        return formula(value)
    return formula(decimal_of(constant, 6)) + ("" if rest == 1 else f" {formula(rest)}")


def series(value: sp.Expr | None) -> str:
    """From the largest term down."""
    if value is None or not value.has(D):
        return formula(value)
    terms = sorted(sp.Add.make_args(value), key=lambda term: -term.as_powers_dict()[D])
    return " + ".join(map(formula, terms)).replace("+ -", "- ")


def pattern(text: str) -> str:
    return "the empty multigraph" if not text else text if len(text) < 60 else f"{text[:48].rpartition(',')[0]},..."


def rough(value: sp.Expr | None, digits: int = 6) -> str:
    """A number to a few digits, and to no more than it has."""
    if value is None or value.free_symbols or value.is_Integer and abs(value) < 10**digits:
        return formula(value)
    digits = min(digits, prec_to_dps(value._prec)) if value.is_Float else digits
    rounded = sp.Float(value, digits + 3) if value.is_Float else decimal_of(value, digits + 3)
    if 1e-4 <= abs(rounded) < 10 ** max(digits, 6):
        return f"{float(f'{float(rounded):.{digits}g}'):.15g}"
    return formula(sp.Float(rounded, digits))


def place(d: sp.Expr) -> str:
    return "" if d.is_Symbol else f" in dimension d = {formula(d)}"


def table(rows: Sequence[Sequence[str]]) -> Block:
    """A very long cell overflows its row, and does not widen the column."""
    widths = [
        max(len(cell) for cell in (*column, "") if len(cell) <= _WIDEST_COLUMN) for column in zip(*rows, strict=True)
    ]
    return ["  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows]


def wrapped(text: str, first: str = "", later: str = "  ") -> Block:
    return textwrap.wrap(
        text, WIDTH, initial_indent=first, subsequent_indent=later, break_long_words=False, break_on_hyphens=False
    )


def notes(texts: Iterable[str]) -> Block:
    return [line for text in texts for line in wrapped(f"Note: {text}.")]


def legend(levels: Mapping[sp.Symbol, sp.Expr]) -> Block:
    quantiles = ", ".join(f"{z} = Phi^-1({formula(level)})" for z, level in levels.items())
    return wrapped(f"Here {quantiles}, and phi is the standard normal density.") if levels else []


def solved(values: Mapping[str, sp.Expr | None], digits: int) -> Block:
    return [f"Solved: {name} = {number(value, digits)}" for name, value in values.items()]
