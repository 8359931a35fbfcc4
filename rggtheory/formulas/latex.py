r"""Rewrite LaTeX as the plain text that the grammar reads. Nothing is run, and only the commands below are known.

As in print, each letter is a symbol of its own, and symbols side by side multiply. Every operand comes out in brackets.
"""

from __future__ import annotations

import re
from contextlib import suppress

from .. import limits
from ..errors import InputError
from .vocabulary import KERNEL_FUNCTIONS

_POINT = r"(?:[xyzuvXYZ]|\\(?:mathbf|boldsymbol|bm|vec)\s*\{[xyzuvXYZ]\})(?:_\w|_\{\w\})?'?"
_NORM = r"(?:\\\||\\[lr]?[Vv]ert|\|\|?)"
_SPACING = "left|right|middle|[bB]igg?[lrm]?|q?quad|(?:display|text)style|(?:no)?limits|nonumber|notag"
_SILENT = rf"left\.|right\.|(?:{_SPACING})(?![A-Za-z])"
_REWRITES = [  # in this order
    (r"(?<!\\)%.*", ""),
    (r"\\\\(?:\[[^\]]*\])?", r" \\row "),
    (rf"\\(?:{_SILENT}|[,;:! ()\[\]])|[$~]|\\(?:label|tag|hspace)\*?\{{[^{{}}]*\}}", " "),
    (r"\\(?:begin|end)\{(?:equation|align|aligned|gather|displaymath|math|split)\*?\}", " "),
    (
        rf"\\langle\s*{_POINT}\s*,\s*{_POINT}\s*\\rangle|{_POINT}\s*\^\s*\{{?\s*(?:\\top|\\intercal|T)\s*\}}?\s*{_POINT}",
        " t ",
    ),
    (rf"{_NORM}\s*{_POINT}\s*-\s*{_POINT}\s*{_NORM}(?:_2|_\{{2\}})?", " dist "),
    (rf"\\angle\s*\(\s*{_POINT}\s*,\s*{_POINT}\s*\)", " angle "),
    (r"\\(?:mathbf|mathbb|mathbbm|mathds|boldsymbol|bm)\s*(?:\{\s*[1I]\s*\}|[1I])", r" \\indicator "),
    (r"[.,;]\s*(?=\\row|\\end)", " "),
    (r",?\s*(?:\\forall\s*)?t\s*\\in\s*\[\s*-1\s*,\s*1\s*\][ .,]{0,4}$|[ .,;]{1,4}$", ""),
]
_HEAD = re.compile(r"^[^=<>+]*?(?:\(\s*([a-z])\s*\))?\s*&?\s*(?::?=|\\triangleq|\\coloneqq|\\equiv)(?!=)")
_TOKEN = re.compile(r"\\(?:begin|end)\{\w+\*?\}|\\[A-Za-z]+|\\.|[A-Za-z]+|[<>]=|\S", re.DOTALL)
_GREEK = "alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi pi rho sigma tau phi chi psi omega"
_LETTERS = {rf"\{x}{y}": y for y in (*_GREEK.split(), "ell", "Delta", "Theta", "Lambda", "Omega") for x in ("", "var")}
_SIGNS = {
    **{x: x for x in (*"+-*/<>,|", "<=", ">=")},
    **{rf"\{x}": "<=" for x in ("le", "leq", "leqslant")},
    **{rf"\{x}": ">=" for x in ("ge", "geq", "geqslant")},
    **{rf"\{x}": "|" for x in ("vert", "lvert", "rvert")},
    **{r"\cdot": "*", r"\times": "*", r"\div": "/", r"\lt": "<", r"\gt": ">", r"\ne": "!=", r"\neq": "!=", "=": "=="},
    **{"and": "and", "or": "or", r"\land": "and", r"\lor": "or", "if": "", "for": "", "when": ""},
    **{"otherwise": "true", "else": "true"},
}
_BRACKETS = {"(": ")", "[": "]", "{": "}", r"\{": r"\}", r"\lbrace": r"\rbrace", r"\lbrack": r"\rbrack"}
_FONTS = {rf"\{x}" for x in ("mathrm", "text", "textrm", "operatorname", "mathop", "mathit", "mathsf", "mbox")}
_WORDS = {*KERNEL_FUNCTIONS, *filter(str.isalpha, _SIGNS), "dist", "angle"} - {
    "eq",
    "ne",
    "phi",
    "gamma",
    "beta",
    "zeta",
}
_NAMES_OF_FUNCTIONS = re.compile(r"(?:[A-Zfgh]|sigma|phi|psi|kappa)(?:_\w+)?")
_CASES = {rf"\begin{{{x}}}": rf"\end{{{x}}}" for x in ("cases", "dcases")}


def from_latex(text: str) -> str:
    r"""
    >>> from_latex(r"$K(t) = \frac{1}{2} + rt$")
    '((1)/(2)) + (r) (t)'
    """
    for pattern, replacement in _REWRITES:
        text = " ".join(re.sub(pattern, replacement, text).split())
    head = _HEAD.match(text[:200]) if not re.match(r"[^=]*\\(?:indicator|begin)", text[:200]) else None
    reader = _Translator(_tokens(text[head.end() :] if head else text), head and head[1] or "t")
    return reader.until("")[0]


def _tokens(text: str) -> list[str]:
    """A font is dropped with its braces, if it holds one word or a phrase. Any other run of letters is split."""
    fonts = "|".join(map(re.escape, _FONTS))
    text = re.sub(rf"(?:{fonts})\*?\s*\{{(?:\s*\\rm\b)?([A-Za-z\s,]*)\}}|\{{\s*\\rm\b([A-Za-z\s]*)\}}", r" \1\2 ", text)
    found = _TOKEN.findall(text)
    return [y for x in found for y in (x if x.isalpha() and x.lower() not in _WORDS and x != "Phi" else [x])]


class _Translator:
    def __init__(self, tokens: list[str], variable: str) -> None:
        self.tokens, self.variable, self.depth = tokens[::-1], variable, 0

    @property
    def next(self) -> str:
        return self.tokens[-1] if self.tokens else ""

    def take(self, *texts: str) -> bool:
        return self.next in texts and bool(self.tokens.pop())

    def until(self, *closings: str) -> tuple[str, str]:
        """And the closing that was met. The empty one is the end."""
        parts: list[str] = []
        while self.next not in closings:
            if not self.tokens:
                raise InputError(f"the formula lacks a closing {closings[0]}")
            if self.take(r"\in"):
                parts = [self.within(" ".join(parts))]
            elif self.next.lower() in _SIGNS:
                parts += [sign + self.scripts() if (sign := _SIGNS[self.tokens.pop().lower()]) == "|" else sign]
            else:
                parts.append(self.operand())
        return " ".join(parts).strip(" ,"), self.tokens.pop() if self.tokens else ""

    def within(self, x: str) -> str:
        """An interval, whose brackets say which ends it holds."""
        if (opening := self.next) not in ("(", "[") or not self.take(opening):
            raise InputError(r"\in needs an interval, as in t \in [0, 1/2]")
        (low, _), (high, closing) = self.until(","), self.until("]", ")")
        return f"({low}) {'<' if opening == '(' else '<='} ({x}) {'<' if closing == ')' else '<='} ({high})"

    def operand(self) -> str:
        base = self.atom()
        if self.tokens[-2:] == ["+", "_"] or self.tokens[-4:] == ["}", "+", "{", "_"]:
            base, _ = f"(relu{base})", (self.tokens.pop(), self.script())
        return base + self.scripts()

    def scripts(self) -> str:
        if not self.take("^"):
            return ""
        if len(self.tokens) > 1 and all(map(str.isdigit, self.tokens[-2:])):
            raise InputError("LaTeX raises only one digit to the exponent: put it in braces, as in t^{10}")
        return f"^{self.argument()}"

    def argument(self) -> str:
        """Of a command or a power: a group, or else one token."""
        return f"({self.tokens.pop()})" if self.next.isdigit() else self.atom(is_single=True)

    def script(self) -> str:
        """A subscript, as part of a name."""
        parts = [] if self.take("{") else [self.tokens.pop() if self.tokens else "", "}"]
        while "}" not in parts and self.tokens:
            parts.append(self.tokens.pop())
        return "".join(_LETTERS.get(x, x) for x in parts[:-1])

    def atom(self, is_single: bool = False) -> str:
        self.depth += 1
        if self.depth > limits.NESTING:
            raise InputError(f"the formula is nested too deeply: the limit is {limits.NESTING} levels")
        if not self.tokens:
            raise InputError("the formula ends where a number, a name or a bracket is needed")
        found = self._atom(self.tokens.pop(), is_single)
        self.depth -= 1
        return found if re.fullmatch(r"\(\w+\)", found) else f"({found})"

    def _atom(self, token: str, is_single: bool) -> str:
        name = token.removeprefix("\\")
        if token in _BRACKETS:
            return self.until(_BRACKETS[token])[0]
        if token.isdigit() or token == ".":
            while self.next.isdigit() or self.next == ".":
                token += self.tokens.pop()
            return token
        if token in _LETTERS or len(token) == 1 and token.isalpha() or token in ("dist", "angle"):
            return self.symbol(_LETTERS.get(token, token), is_single)
        if name in ("frac", "dfrac", "tfrac", "nicefrac"):
            return f"{self.argument()}/{self.argument()}"
        if name == "sqrt":
            order = self.until("]")[0] if self.take("[") else "2"
            return f"{self.argument()}^(1/({order}))"
        if name.lower() in _WORDS - _SIGNS.keys() or name in ("Phi", "Gamma"):
            return self.call(name)
        if token in _CASES:
            return self.cases(_CASES[token])
        if token == r"\indicator":
            return self.indicator()
        if token in _FONTS:
            return self.argument()
        if token.startswith("\\"):
            raise InputError(f"the LaTeX command {token[:40]} is not known here: write the formula without it")
        raise InputError(f"unexpected {token[:40]!r} in the LaTeX: check the formula")

    def symbol(self, name: str, is_single: bool) -> str:
        if not is_single and self.take("_"):
            name += f"_{self.script()}"
        if not re.fullmatch(r"\w+", name):
            raise InputError(f"cannot read the subscript of {name[:40]}")
        if self.next == "(" and _NAMES_OF_FUNCTIONS.fullmatch(name) and not is_single:
            raise InputError(
                rf"{name}(...) may be a function, which is not known: for a product write {name} \cdot (...)"
            )
        return "t" if name == self.variable else name

    def call(self, name: str) -> str:
        base, power = self.argument() if name == "log" and self.take("_") else "", self.scripts()
        if "-" in power:
            raise InputError(f"{name}^-1 may be an inverse or a reciprocal: write it out")
        if (opening := self.next) in _BRACKETS and self.take(opening):
            argument = self.until(_BRACKETS[opening])[0]
        else:
            argument = self.bare_argument(name)
        if opening == "{" and re.fullmatch(r"\([^()]*(?:\([^()]*\)[^()]*)*\)", argument):
            argument = argument[1:-1]
        return f"{name}({argument}{base and f', {base}'}){power}"

    def bare_argument(self, name: str) -> str:
        """Numbers and one more factor, as in cos 2 pi t."""
        factors = [self.operand()]
        while re.fullmatch(r"\(([\d.]+|pi)\)", factors[-1]) and self.is_factor():
            factors.append(self.operand())
        if self.is_factor():
            raise InputError(f"it is not clear where the argument of {name} ends: put it in brackets")
        return " ".join(factors)

    def is_factor(self) -> bool:
        return self.next in _LETTERS or len(self.next) == 1 and self.next.isalpha()

    def indicator(self) -> str:
        """Of a condition; or of an interval, with its argument after it."""
        self.take("_")
        start, is_grouped = list(self.tokens), self.take("{")
        if is_grouped and self.next in ("(", "["):
            with suppress(InputError):
                condition = self.within("\0")
                if self.take("}"):
                    return condition.replace("\0", self.atom() if self.next == "(" else "t")
        self.tokens = start
        if not re.search(r"[<>=]", condition := self.atom()):
            raise InputError(r"an indicator needs a condition, as in \mathbf{1}\{t \ge 0\}")
        return condition

    def cases(self, end: str) -> str:
        rows, closing = [], ""
        while closing != end and not self.take(end):
            (value, _), (condition, closing) = self.until("&"), self.until(end, r"\row")
            rows.append(f"({value}, {condition})")
        return f"Piecewise({', '.join(rows)})"
