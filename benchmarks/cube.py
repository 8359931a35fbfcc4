"""Spectra on the cube beside the direct sum in Arb."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

from flint import arb, ctx

import rggtheory as rgg

from .spectra import SMOOTH
from .timing import best, row, summary, timed

DIGITS, DEGREE, D = 50, 16, 10**5


def ours(text: str, d: int) -> list:
    found = rgg.spectrum(text, d, degree=DEGREE, digits=DIGITS, latent="cube")
    return [*found.eigenvalues[1:], found.traces[3], found.traces[4]]


def direct(kernel: Callable, d: int, is_cut: bool) -> list[arb]:
    """Over every j; or only over those whose weight can reach the last digit of the last eigenvalue."""
    bits = round(3.33 * DIGITS + DEGREE * math.log2(d)) + 24
    first = max(0, d // 2 - math.isqrt(round(0.35 * bits * d))) if is_cut else 0
    with ctx.workprec(bits):
        weight, sums = arb.bin_uiui(d, first) / arb(2) ** d, [arb(0)] * (DEGREE + 1)
        for j in range(first, d - first + 1):
            previous = term = weight * kernel(arb(d - 2 * j) / d)
            for k in range(DEGREE + 1):
                sums[k] += term
                previous, term = term, ((d - 2 * j) * term - k * previous) / (d - k)
            weight = weight * (d - j) / (j + 1)
        values = [x / (sums[0] * (1 - sums[0])).sqrt() for x in sums[1:]]
        return values + [sum(math.comb(d, k) * math.prod([x] * m) for k, x in enumerate(values, 1)) for m in (3, 4)]


def cube() -> None:
    row("16 eigenvalues, 2 traces", "rggtheory ms", "at d = 10^15", "direct sum ms", "ratio", "cut short ms", "ratio")
    ratios: list[list[float]] = [[], []]
    for text, (on_balls, _) in SMOOTH.items():
        near, far = (best(partial(ours, text, d), 10) for d in (D, 10**15))
        cells = []
        for is_cut in (False, True):
            seconds, truth = timed(partial(direct, on_balls, D, is_cut))
            with ctx.workprec(400):
                assert all(
                    abs(arb(str(x)) / y.mid() - 1) < 1e-48 for x, y in zip(ours(text, D), truth, strict=True) if x
                )
            ratios[is_cut].append(seconds / near)
            cells += [1000 * seconds, seconds / near]
        row(f"`{text}`", 1000 * near, 1000 * far, *cells)
    summary("the direct sum", ratios[0])
    summary("the sum cut short", ratios[1])
