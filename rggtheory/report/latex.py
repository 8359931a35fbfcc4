"""Results as LaTeX to paste, which needs amsmath; and as Markdown with mathematics, for notebooks."""

from __future__ import annotations

from typing import Any

import sympy as sp

from ..formulas.numbers import decimal_of
from ..formulas.symbols import D
from ..results import print_order, text_of
from .headlines import Headline, follow

_LONGEST_EXACT = 40
_SPECIAL = {
    **{x: rf"\{x}" for x in "#$%&_{}"},
    **{"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
}
STATUS = {
    "proved": "order proved",
    "conjectured": "conjectured",
    "refuted": "refuted: another test reaches further",
    "normal": "normal approximation",
    "poisson": "Poisson approximation",
    "simulation": "simulated",
    True: "",
    None: "if its hypotheses hold",
}


def escaped(text: object) -> str:
    return "".join(_SPECIAL.get(x, x) for x in one_line(text))


def one_line(text: object) -> str:
    """In ASCII. TeX would read ^^ as the start of any character, even a line's end."""
    return " ".join(str(text).encode("ascii", "backslashreplace").decode().split()).replace("^^", "^ ^")


def mathematics(value: Any, digits: int) -> str:
    if isinstance(value, str):
        return rf"\text{{{escaped(value)}}}"
    value = sp.Integer(value) if isinstance(value, int) else value
    if value.is_number and value.is_finite and len(text_of(value)) > _LONGEST_EXACT:
        value = decimal_of(value, digits)
    gap = " \\, " if value.free_symbols else None
    return sp.latex(value, full_prec=True, mul_symbol=gap, inv_trig_style="full", order=print_order(value))


def _lines(result: Any) -> list[str]:
    lines = []
    for headline in result.headlines():
        if (value := follow(result, headline.path)) is not None:
            is_limit = getattr(result, "is_asymptotic", False) and headline.relation == "=" and value.has(D)
            remark, text = _remark(result, headline), mathematics(value, getattr(result, "digits", 15))
            relation = r"\sim" if is_limit else headline.relation
            lines.append(f"{headline.symbol} &{relation} {text}" + rf" && \text{{({remark})}}" * bool(remark))
    return lines


def _remark(result: Any, headline: Headline) -> str:
    at_n = (
        f"at $n = {mathematics(result.n, 15)}$" if headline.path.endswith(".value") and headline.symbol != "d" else ""
    )
    status = STATUS[follow(result, headline.status)] if headline.status else ""
    return ", ".join(filter(None, (at_n, headline.caveat, status)))


def _context(result: Any) -> tuple[str, list[str]]:
    """What the report says first, and every caveat."""
    assumed = getattr(result, "assumptions", ())
    caveats = [*[f"assumed: {', '.join(assumed)}"] * bool(assumed), *result.notes]
    if getattr(result, "degrees_rule_out", False):
        caveats.append("the degrees rule out the spherical model, so the triangles are no evidence of geometry")
    return str(result).split("\n\n")[0], caveats


def comments(result: Any) -> list[str]:
    heading, caveats = _context(result)
    return [f"% {one_line(line)}" for line in (*heading.splitlines(), *[f"Note: {x}." for x in caveats])]


def as_latex(result: Any) -> str:
    lines = _lines(result)
    return "\n".join([*comments(result), *[r"\begin{align*}", " \\\\\n".join(lines), r"\end{align*}"] * bool(lines)])


def as_markdown(result: Any) -> str:
    """Words go into indented blocks, where nothing is markup."""
    heading, caveats = _context(result)
    lines = " \\\\\n".join(_lines(result))
    blocks = ["\n".join(f"    {' '.join(line.split())}" for line in text) for text in (heading.splitlines(), caveats)]
    return "\n\n".join(
        filter(None, [blocks[0], lines and f"$$\n\\begin{{aligned}}\n{lines}\n\\end{{aligned}}\n$$", blocks[1]])
    )
