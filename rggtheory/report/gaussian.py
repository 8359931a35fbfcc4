"""The reports of `anisotropic` and `distance`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import sympy as sp

from ..formulas.symbols import D
from .files import reading
from .text import Block, brief, formula, notes, number, pattern, place, rough, series, table, wrapped

if TYPE_CHECKING:
    from ..jobs.anisotropic import Anisotropic
    from ..jobs.distance import Distance

_THEOREM = (
    "EM Theorem 2, for fixed p as n -> oo: (a) geometry is detectable if dim3 << n^3, and (b) it is not if "
    "dim4 >> n^3. EM is Eldan and Mikulincer."
)
_GAP = (
    "EM leave the range between open, and conjecture that dim3 decides. Brennan, Bresler and Huang "
    "(doi:10.1002/rsa.21178) report a proof of that."
)
_AT_N = {
    "a": "dim3 is below n^3, on the side of (a): evidence that geometry can be detected",
    "b": "dim4 is above n^3, on the side of (b): evidence that geometry cannot be detected",
    "gap": "n^3 lies from dim4 to dim3, in the gap where neither (a) nor (b) speaks. By the later result, it is "
    "evidence that geometry cannot be detected",
}


def _ratios(result: Anisotropic) -> Block:
    rows = [("dim3", result.dim3, result.detectable), ("dim4", result.dim4, result.undetectable)]
    if result.d == D:
        cells = [[name, brief(value), brief(side.law)] for name, value, side in rows]
        reasons = [line for name, _, side in rows if side.reason for line in wrapped(f"{name}: {side.reason}.")]
        return [*table([["", "as d -> oo", "meets n^3 at d ~"], *cells]), *(reasons if result.dim3 is not None else [])]
    share = "" if result.n is None else f"over n^3 at n = {formula(result.n)}"
    cells = [
        [name, number(value, result.digits), rough(x.n), share and rough(x.over_n_cubed)] for name, value, x in rows
    ]
    return table([["", "effective dimension", "meets n^3 at n =", share], *cells])


def _edges(result: Anisotropic) -> list[Block]:
    if result.predicted is None or result.bounds is None:
        return []
    rows = [[key, number(getattr(result, key), result.digits), rough(x)] for key, x in result.predicted.items()]
    bounds = {key: rough(value) for key, value in result.bounds.items()}
    return [
        table([[f"At p = {formula(result.p)}", "value", "to leading order"], *rows]),
        [
            f"EM Lemma 4: |p - Phi(-cutoff/|alpha|_2)| <= {bounds['lemma4']}. It is {bounds['normal_error']}.",
            f"EM Lemma 10: the wedge probability is at most {bounds['lemma10']}.",
            *wrapped(
                "EM Lemmas 11 and 12: the mean product of two signed triangles, not standardised, that share an edge "
                f"or a vertex is at most {bounds['lemma11']}."
            ),
        ],
    ]


def _overruled(result: Anisotropic) -> str:
    """What the ratios alone would say, if the triangle at this p says otherwise."""
    three, four = result.detectable.over_n_cubed, result.undetectable.over_n_cubed
    if result.theorem2 != "gap" or result.p is None or three is None or four is None:
        return ""
    return "dim3 is below n^3" if three < 1 else "dim4 is above n^3" if four > 1 else ""


def _at_n(result: Anisotropic) -> str:
    if result.theorem2 is None:
        return ""
    signal = f"n^3 signed_triangle^2 is {rough(result.triangle_signal, 3)} at this p"
    if side := _overruled(result):
        text = f"{side}, but {signal}, and triangles start to detect where that passes 1. So the theorem is no guide"
    else:
        text = _AT_N[result.theorem2] + (f"; {signal}" if result.triangle_signal is not None else "")
    return f"At n = {formula(result.n)}, {text}. One n proves nothing about a limit."


def anisotropic_report(result: Anisotropic) -> list[Block]:
    is_open = result.theorem2 == "gap" and not _overruled(result) or result.detectable.law != result.undetectable.law
    return [
        wrapped(f"Gaussian points with {result.source}{'' if result.d == D else f', d = {formula(result.d)}'}")
        + reading(result.read_as),
        _ratios(result),
        *_edges(result),
        [
            *wrapped(_at_n(result)),
            *wrapped(_THEOREM),
            *(wrapped(_GAP) if is_open else []),
        ],
        notes(result.notes),
    ]


def distance_report(result: Distance) -> list[Block]:
    def show(value: sp.Expr | None) -> str:
        return series(value) if result.series else number(value, result.digits)

    at_n = "" if result.n is None else f"at n = {formula(result.n)}"
    sides = (("Gaussian points, by wedges", result.wedge), ("on the sphere, by triangles", result.sphere))
    rows = [[name, at_n and formula(x.value), brief(x.law), x.status] for name, x in sides]
    proved = (
        "MWX Theorem 9 proves that wedges detect geometry for d << n^(3/2). No converse is known."
        if result.wedge.proved_lower is not None
        else "MWX Theorem 9 needs gamma < 1, so nothing is proved of the wedge law here."
    )
    graph = [
        f"Graph {pattern(result.graph)}",
        f"probability = {show(result.probability)}",
        f"moment = {show(result.moment)}",
    ]
    return [
        [
            f"Kernel gamma exp(-beta |x - y|^2/2), gamma = {formula(result.gamma)}, beta = {formula(result.beta)}",
            f"Points from N(0, I/d){place(result.d)}" + (f", to {result.series} terms in 1/d" if result.series else ""),
            f"Edge density p = {show(result.p)}",
        ],
        graph if result.graph else [],
        table([["Detectable up to d =", at_n, "law as n -> oo", "status"], *rows]),
        [proved, "The status is of the order of growth as n -> oo, never of the constant or of one n."],
        notes(result.notes),
    ]
