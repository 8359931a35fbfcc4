"""The report of `patterns`, as text and as LaTeX."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..arithmetic.answers import Answer, gather
from ..formulas.symbols import D
from ..parallel import with_progress
from .latex import aligned, comments, definitions
from .quantiles import naming_quantiles
from .text import Block, brief, notes, number, place, rough, table, wrapped
from .typesetting import escaped, mathematics

if TYPE_CHECKING:
    from ..jobs.patterns import PatternRow, Patterns

_SHOWN = 20  # rows of the text


def _columns(result: Patterns) -> list[str]:
    return ["weight", "law", *["value"] * (result.n is not None), *["signal"] * (None not in (result.n, result.d))]


def patterns_report(result: Patterns) -> list[Block]:
    vertices = "" if result.n is None else f", n = {result.n} vertices"
    heading = [f"Kernel {result.kernel} on {result.place}{place(result.d or D)}{vertices}"]
    titles = {"weight": "weight" if result.d else "weight as d -> oo", "law": "reach as n -> oo", "value": "at this n"}
    rows = [[*[_cell(x, key) for key in _columns(result)], x.name] for x in with_progress(result.rows[:_SHOWN], "root")]
    lines = table([[*[titles.get(key, key) for key in _columns(result)], "graph"], *rows])
    if len(result.rows) > _SHOWN:
        lines.append(f"... and {len(result.rows) - _SHOWN} more, which --json and --latex list.")
    meaning = "A graph on v vertices with the weight Phi reaches the largest d with n^v Phi^2 >= 1."
    if "signal" in _columns(result):
        meaning += " Its signal is the shift of its signed count, in deviations under G(n, p)."
    meaning += " These are means: a count detects only if its variance allows, which `threshold` and `power` judge."
    unknown = [(x.name, Answer(None, x.reason or "")) for x in result.rows[:_SHOWN] if "not grow" not in str(x.reason)]
    assumed = wrapped(f"Assumed: {', '.join(result.assumptions)}.") if result.assumptions else []
    roots = [(x.name, Answer(None, x.remark or "")) for x in result.rows[:_SHOWN]]
    remarks = (
        [f"no law for {x}" for x in gather(unknown)] + [f"the root of {x}" for x in gather(roots)] + list(result.notes)
    )
    return [heading, _answer(result), lines, wrapped(meaning, later=""), assumed + notes(remarks)]


def _cell(row: PatternRow, key: str) -> str:
    value = getattr(row, key)
    return rough(value) if value is not None and value.is_number and value.is_finite else brief(value)


def _answer(result: Patterns) -> Block:
    among, lines = f"Of the graphs on up to {result.vertices} vertices", []
    if result.rows and (best := result.rows[0]).law is not None:
        is_open = any(x.law is None and "not grow" not in str(x.reason) for x in result.rows)
        lines += wrapped(f"{among}{' that have a law' * is_open}, {best.name} reaches furthest: d ~ {brief(best.law)}.")
    if result.advantage is not None:
        is_graph = result.channel == "bernoulli"
        degree, null = ("", "G(n, p)") if is_graph else (f" and degree {result.vertices + 1}", "pure noise")
        lines += wrapped(
            f"The advantage is {number(result.advantage, result.digits)}. No polynomial in the edges whose terms "
            f"have up to {result.vertices} vertices{degree} shifts by more than its root, in deviations under {null}."
        )
    return lines


def patterns_latex(result: Patterns) -> str:
    titles = {"weight": r"$\Phi$", "law": r"reach as $n \to \infty$", "value": "reach at $n$", "signal": "signal"}
    columns = _columns(result)
    lines = [" & ".join(["graph", *[titles[key] for key in columns]]) + r" \\ \hline"]
    with naming_quantiles(result.kernel) as quantiles:
        for row in with_progress(result.rows, "root"):
            values = (getattr(row, key) for key in columns)
            cells = ["--" if x is None else f"${mathematics(x, result.digits)}$" for x in values]
            lines.append(" & ".join([escaped(row.name), *cells]) + r" \\")
    closing = [rf"\mathrm{{advantage}} &= {mathematics(x, result.digits)}" for x in [result.advantage] if x is not None]
    body = [rf"\begin{{tabular}}{{l{'l' * len(columns)}}}", *lines, r"\end{tabular}"]
    return "\n".join([*comments(result), *body, *aligned(closing + definitions(quantiles, " ".join(lines)))])
