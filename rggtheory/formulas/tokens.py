"""Split a formula, as typed or pasted, into numbers, names and operators."""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

import sympy as sp
from gmpy2 import mpz

from .. import limits
from ..errors import InputError
from .guarded import too_large

_SIGNS = str.maketrans(
    {"−": "-", "–": "-", "×": "*", "·": "*", "⋅": "*", "∗": "*", "÷": "/", "⁄": "/", "≥": ">=", "≤": "<="}
    | {"⩾": ">=", "⩽": "<=", "≠": "!=", "[": "(", "]": ")", "{": "(", "}": ")"}
)
_SUPERSCRIPT = re.compile("[⁺⁻]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_VULGAR_FRACTION = re.compile("[¼-¾⅐-⅞]")
_GREEK = re.compile("([Α-Ωα-ω])(_?[0-9]*)")
_POINTS = r"\s*(?:x\s*{0}\s*y|y\s*{0}\s*x|x_?i\s*{0}\s*x_?j)\s*"
_INNER_PRODUCT = re.compile(f"[<⟨〈]{_POINTS.format(',')}[>⟩〉]")
_DISTANCE = re.compile(rf"(\|\|?|‖){_POINTS.format('-')}\1(?:_2)?")
_TOKEN = re.compile(
    r"""\s*(?:(?P<number>(?:\d+(?:_\d+)*\.?(?:\d+(?:_\d+)*)?|\.\d+(?:_\d+)*)(?:[eE][-+]?\d+)?)
      |(?P<name>[A-Za-z][A-Za-z0-9_]*)|(?P<sign>\*\*|[<>=!]=|[-+*/^()<>=,|&~√])|(?P<stray>\S))""",
    re.VERBOSE | re.ASCII,
)


class Token(NamedTuple):
    kind: str
    text: str


END = Token("end", "")


def tokenize(text: str) -> list[Token]:
    if len(text) > limits.FORMULA_LENGTH:
        raise InputError(f"the formula is too long: the limit is {limits.FORMULA_LENGTH} characters")
    if any(x in text for x in ("\\", "$", ")_+", "_{")):
        from .latex import from_latex

        text = from_latex(text)
    tokens = []
    for match in _TOKEN.finditer(_DISTANCE.sub(" dist ", _INNER_PRODUCT.sub(" t ", _plain(text))).strip()):
        kind = str(match.lastgroup)
        if kind == "stray":
            raise InputError(f"{match[kind]!r} has no meaning in a formula: remove it")
        tokens.append(Token(kind, "^" if match[kind] == "**" else match[kind]))
    return [*tokens, END]


def split_list(text: str) -> list[str]:
    """At the commas and semicolons outside brackets. One may end the list."""
    depth, items = 0, [""]
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if character in ",;" and not depth:
            items.append("")
        else:
            items[-1] += character
    return items[:-1] if len(items) > 1 and not items[-1].strip() else items


def decimal(text: str) -> sp.Rational:
    """The exact value of a number token: 0.1 is 1/10."""
    mantissa, _, exponent = text.replace("_", "").lower().partition("e")
    whole, _, places = mantissa.partition(".")
    if len(exponent) > 9 or len(mantissa) + abs(int(exponent or 0)) > limits.NUMBER_DIGITS + 1:
        raise too_large()
    whole_number, shift = int(mpz(whole + places)), int(exponent or 0) - len(places)
    return sp.Integer(whole_number * 10**shift) if shift >= 0 else sp.Rational(whole_number, 10**-shift)


def _plain(text: str) -> str:
    if not text.isascii():
        text = _VULGAR_FRACTION.sub(lambda match: f"({match[0]})", _SUPERSCRIPT.sub(r"^(\g<0>)", text))
        text = _GREEK.sub(_spell, unicodedata.normalize("NFKC", text))
    return text.translate(_SIGNS)


def _spell(match: re.Match[str]) -> str:
    words = unicodedata.name(match[1], "?").split()
    name = words[-1].lower().replace("lamda", "lambda")
    return f" {name.title() if 'CAPITAL' in words else name}{match[2]} "
