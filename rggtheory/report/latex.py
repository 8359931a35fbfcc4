"""Results as LaTeX to paste, which needs amsmath; and as Markdown with mathematics, for notebooks."""

from __future__ import annotations

from typing import Any

import sympy as sp

from ..formulas.symbols import D
from .headlines import Headline, follow
from .quantiles import Quantiles, naming_quantiles
from .typesetting import mathematics, one_line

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


def definitions(quantiles: Quantiles, text: str) -> list[str]:
    """Of the quantiles that the text shows, as lines to align."""
    return [
        rf"{mathematics(z, 15)} &= \Phi^{{-1}}\left({mathematics(level, 15)}\right) && \text{{($\varphi = \Phi'$)}}"
        for z, level in quantiles.levels(text).items()
    ]


def aligned(lines: list[str]) -> list[str]:
    return [r"\begin{align*}", " \\\\\n".join(lines), r"\end{align*}"] * bool(lines)


def _lines(result: Any) -> list[str]:
    with naming_quantiles(getattr(result, "kernel", "")) as quantiles:
        lines = [line for headline in result.headlines() for line in _answer(result, headline)]
    return lines + definitions(quantiles, " ".join(lines))


def _answer(result: Any, headline: Headline) -> list[str]:
    def line(value: Any, remark: str) -> str:
        is_limit = getattr(result, "is_asymptotic", False) and headline.relation == "=" and value.has(D)
        relation, text = r"\sim" if is_limit else headline.relation, mathematics(value, getattr(result, "digits", 15))
        return f"{headline.symbol} &{relation} {text}" + rf" && \text{{({remark})}}" * bool(remark)

    if headline.path.endswith(".law") and (cases := _cases(result, follow(result, headline.path.removesuffix(".law")))):
        return [
            line(x.law, ", ".join([f"${mathematics(where, 15)}$", *[STATUS[x.status]] * bool(headline.status)]))
            for where, x in cases
            if x.law is not None
        ]
    return [] if (value := follow(result, headline.path)) is None else [line(value, _remark(result, headline))]


def _cases(result: Any, part: Any) -> list[tuple[sp.Basic, Any]]:
    """Each range or region of the exponents, as it has a status of its own."""
    if len(getattr(result, "exponent_symbols", ())) == 2:
        return [(x.condition, x) for x in part.regions]
    phases = [(x.condition(result.exponent_symbol), x) for x in getattr(part, "phases", ())]
    return [] if any(where is sp.true for where, _ in phases) else phases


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
    return "\n".join([*comments(result), *aligned(_lines(result))])


def as_markdown(result: Any) -> str:
    """Words go into indented blocks, where nothing is markup."""
    heading, caveats = _context(result)
    lines = " \\\\\n".join(_lines(result))
    blocks = ["\n".join(f"    {' '.join(line.split())}" for line in text) for text in (heading.splitlines(), caveats)]
    return "\n\n".join(
        filter(None, [blocks[0], lines and f"$$\n\\begin{{aligned}}\n{lines}\n\\end{{aligned}}\n$$", blocks[1]])
    )
