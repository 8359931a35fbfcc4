"""The reports of `wick` and `moment`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import sympy as sp

from ..spaces.registry import read_space
from .files import reading
from .text import Block, formula, notes, number, pattern, place, series, solved, table, wrapped

if TYPE_CHECKING:
    from ..jobs.moment import Moment
    from ..jobs.wick import Wick
    from ..proof.lemmas import Bound


def _lemma(name: str, lemma: Bound, digits: int) -> Block:
    if lemma.applies is False:
        lines = [f"{name} does not apply. What fails: {'; '.join(lemma.failed)}."]
    else:
        unknown = " and ".join(x.statement for x in lemma.hypotheses if x.holds is None)
        lines = [f"{name} applies{unknown and ' if ' + unknown}: |a| <= {number(lemma.bound, digits)}"]
    if lemma.ratio is not None and lemma.ratio.is_number:
        lines.append(f"  |a|/bound = {formula(lemma.ratio)}")
    if lemma.best_r is not None:
        r, bound = (number(x, digits).rpartition(" = ")[2] for x in (lemma.best_r, lemma.best_bound))
        lines.append(f"  with the least B, tightest at r = {r}, where it is {bound}")
    return lines


def wick_report(result: Wick) -> list[Block]:
    def show(value: sp.Expr | None) -> str:
        return number(value, result.digits)

    heading = [f"Kernel {result.kernel}{place(result.d)}", *solved(result.solved, result.digits)]
    subject = f"Wick coefficient of {pattern(result.graph)} on k = {result.k} vertices, MWX (32)"
    least = f"Condition (17) at r = {formula(result.r)} needs B >= {show(result.least_B)}"
    given = "" if result.least_B == result.B else f"; B = {formula(result.B)} was given"
    rows = [[x.graph or "(empty)", formula(x.count), show(x.a)] for x in result.expansion or ()]
    return [
        [*heading, subject, f"a = {show(result.a)}"],
        [least + given] if result.least_B is not None else [],
        [*_lemma("Lemma 8", result.lemma8, result.digits), *_lemma("Lemma 9", result.lemma9, result.digits)],
        []
        if result.expansion is None
        else [
            "E_x prod kappa(<x_i, x>) is the sum of a * prod <x_i, x_j>^l_ij over these multigraphs and their copies",
            *table([["multigraph", "copies", "a"], *rows]),
        ],
        notes(result.notes),
    ]


def moment_report(result: Moment) -> list[Block]:
    points = "N(0, I)" if result.kernel is None else "N(0, I/d)" if result.place == read_space("gaussian").place else ""
    points = points if result.latent == "gaussian" else f"uniform on the {result.latent}"
    factor = "<x_i, x_j>" if result.kernel is None else "kappa(<x_i, x_j>)"
    lines = [
        f"Graph {pattern(result.graph)} ({result.vertices} vertices, {result.edges} edges)",
        *wrapped(f"{f'Points {points}' if points else f'{result.place},'}{place(result.d)}"),
        *reading(result.read_as),
    ]
    lines += [] if result.kernel is None else [f"Kernel {result.kernel}", *solved(result.solved, result.digits)]
    is_series = result.is_asymptotic and result.moment != 0
    answer = [
        f"E prod {factor} "
        + (f"~ {series(result.moment)}" if is_series else f"= {number(result.moment, result.digits)}")
    ]
    if result.bound is not None and result.moment is not None:
        source = "MWX Lemma 10" + ("" if result.latent == "gaussian" else " with (42)")
        answer.append(f"{source} bounds it by {number(result.bound, result.digits)}")
    return [lines, answer, notes(result.notes)]
