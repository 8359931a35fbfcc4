"""The reports of `spectrum` and `expand`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import sympy as sp

from .text import Block, formula, notes, number, place, series, solved, table

if TYPE_CHECKING:
    from ..jobs.expand import Expansion
    from ..jobs.spectrum import KernelSpectrum


def _heading(result: KernelSpectrum | Expansion) -> Block:
    points = "Gaussian points" if result.latent == "gaussian" else f"the {result.latent}"
    return [f"Kernel {result.kernel} on {points}{place(result.d)}", *solved(result.solved, result.digits)]


def spectrum_report(result: KernelSpectrum) -> list[Block]:
    def show(value: sp.Expr | None) -> str:
        return series(value) if result.series else number(value, result.digits)

    name, first = ("K", 0) if result.raw else ("kappa", 1)
    subject = "K itself" if result.raw else "kappa = (K - p)/sqrt(p(1 - p))"
    extent = f", to {result.series} terms in 1/d" if result.series else ""
    rows = [[str(k), formula(result.multiplicities[k]), show(x)] for k, x in enumerate(result.eigenvalues)][first:]
    return [
        [*_heading(result), f"{'Mean' if result.raw else 'Edge density'} p = {show(result.p)}"],
        [f"Spectrum of {subject}{extent}", *table([["k", "multiplicity", "eigenvalue"], *rows])] * bool(rows),
        [f"tr {name}^{m} = {show(value)}" for m, value in result.traces.items()],
        notes(result.notes),
    ]


def expansion_report(result: Expansion) -> list[Block]:
    columns, text = {"c_k": result.coefficients}, "K(t) = sum of c_k P_k(t) with P_k(1) = 1"
    if any(x is not None for x in result.gegenbauer[1:]):
        columns["g_k"], text = result.gegenbauer, f"{text}, or sum of g_k C_k^((d-2)/2)(t)"
    rows = [
        [str(k), *[number(x, result.digits) for x in row]] for k, row in enumerate(zip(*columns.values(), strict=True))
    ]
    return [[*_heading(result), text], table([["k", *columns], *rows]), notes(result.notes)]
