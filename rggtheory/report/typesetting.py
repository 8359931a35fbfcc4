"""Words, formulas and kernels in LaTeX."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import sympy as sp
from sympy.printing.latex import LatexPrinter

from ..errors import InputError
from ..formulas.grammar import is_condition, read_formula
from ..formulas.numbers import decimal_of
from ..formulas.symbols import T, hard
from ..isolation import isolated
from ..kernels.kernel import ANGLE, DISTANCE
from ..results import print_order, text_of
from .quantiles import with_quantiles

_LONGEST_EXACT = 40
_SPECIAL = {
    **{x: rf"\{x}" for x in "#$%&_{}"},
    **{"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
}
_GEOMETRY = {DISTANCE: r"\|x - y\|", ANGLE: r"\angle(x, y)"}
_SETTING = re.compile(r"( with |, (?=\w+ = )| such that )")  # the words in a kernel's text


def escaped(text: object) -> str:
    return "".join(_SPECIAL.get(x, x) for x in one_line(text))


def one_line(text: object) -> str:
    """In ASCII. TeX would read ^^ as the start of any character, even a line's end."""
    return " ".join(str(text).encode("ascii", "backslashreplace").decode().split()).replace("^^", "^ ^")


class _Typesetter(LatexPrinter):
    def _print_Float(self, number: sp.Float) -> str:
        return re.sub(r"\.(?!\d)", "", super()._print_Float(number))

    def _print_And(self, both: sp.And) -> str:
        if len(both.args) == 2 and all(hasattr(x, "lts") for x in both.args):
            for a, b in (both.args, both.args[::-1]):
                if a.gts == b.lts:
                    return f"{self._print(a.lts)} {_less(a)} {self._print(a.gts)} {_less(b)} {self._print(b.gts)}"
        return r",\ ".join(f"({self._print(x)})" if isinstance(x, sp.Or) else self._print(x) for x in both.args)

    def _print_Or(self, either: sp.Or) -> str:
        return r"\ \mathrm{or}\ ".join(
            f"({self._print(x)})" if isinstance(x, sp.And) else self._print(x) for x in either.args
        )

    def _print_Function(self, node: Any, exp: str | None = None) -> str:
        if node.func.__name__ != "HiddenCases":
            return super()._print_Function(node, exp)
        inner = self._print(node.args[0])
        text = rf"\mathbf{{1}}\left\{{{inner}\right\}}" if is_condition(node.args[0]) else rf"\left({inner}\right)"
        return text if exp is None else f"{text}^{{{exp}}}"

    def _print_log(self, node: sp.log, exp: str | None = None) -> str:
        return super()._print_log(node) if exp is None else rf"\left({super()._print_log(node)}\right)^{{{exp}}}"

    def _hprint_Function(self, name: str) -> str:
        return {"probit": r"\Phi", "phi": r"\varphi"}.get(name) or super()._hprint_Function(name)


def _less(relation: Any) -> str:
    return r"\leq" if "=" in relation.rel_op else "<"


def _typeset(value: sp.Basic) -> str:
    gap = " \\, " if value.free_symbols else None
    settings = {"full_prec": True, "mul_symbol": gap, "inv_trig_style": "full", "order": print_order(value)}
    return _Typesetter({**settings, "fold_frac_powers": True, "symbol_names": _GEOMETRY}).doprint(value)


def mathematics(value: Any, digits: int) -> str:
    if isinstance(value, str):
        return rf"\text{{{escaped(value)}}}"
    value = sp.Integer(value) if isinstance(value, int) else value
    if value.is_number and value.is_finite and len(text_of(value)) > _LONGEST_EXACT:
        value = decimal_of(value, digits)
    return _typeset(with_quantiles(value))


@isolated
def kernel_in_dollars(text: str, as_words: Callable[[str], str] = escaped) -> str:
    """A kernel's text, with each formula in it as mathematics. The name of a callable stays words."""
    head, *settings = _SETTING.split(text)
    try:
        kernel = read_formula(head)
        if not kernel.has(T, hard, *_GEOMETRY):
            return as_words(text)
        parts = [f"${_typeset(kernel)}$"]
        for words, setting in zip(settings[::2], settings[1::2], strict=True):
            parts += [words, f"${' = '.join(_typeset(read_formula(x)) for x in setting.split(' = '))}$"]
    except InputError:
        return as_words(text)
    return "".join(parts) if "".join(parts).isascii() else as_words(text)
