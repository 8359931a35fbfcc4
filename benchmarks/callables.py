"""Sixteen eigenvalues of a function in mpmath at 50 digits, beside mpmath.quad with splits placed by hand."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

import mpmath

import rggtheory as rgg

from .timing import best, row, summary, timed

FUNCTIONS = {
    "hyp1f1(1, 3, t - 1)": lambda t: mpmath.hyp1f1(1, 3, t - 1),
    "1/(1 + exp(1 - 2t))": lambda t: 1 / (1 + mpmath.exp(1 - 2 * t)),
}


def by_quad(function: Callable, d: int) -> list:
    """With the digits that cancel, in the angle, and split where the weight has fallen by each 25 digits."""
    with mpmath.workdps(digits := 70 + int(8 * math.log10(d))):
        reaches = [mpmath.acos(mpmath.mpf(10) ** (-x / (d - 2))) for x in range(25, digits + 25, 25)]
        splits = [0, *(reaches if d > 50 else [mpmath.pi / 2])]

        def integrand(k: int, angle: mpmath.mpf) -> mpmath.mpf:
            t, cosine = mpmath.sin(angle), mpmath.cos(angle)
            previous, current = 1, t
            for j in range(1, k):
                previous, current = current, ((2 * j + d - 2) * t * current - j * previous) / (j + d - 2)
            return (function(t) + (-1) ** k * function(-t)) * (current if k else 1) * cosine ** (d - 2) * d ** (k // 2)

        mass = mpmath.beta(0.5, mpmath.mpf(d - 1) / 2)
        p, *means = (mpmath.quad(partial(integrand, k), splits, method="gauss-legendre") / mass for k in range(17))
        return [x / d ** (k // 2) / mpmath.sqrt(p * (1 - p)) for k, x in enumerate(means, 1)]


def callables() -> None:
    """mpmath's nodes are computed before it is timed."""
    row("function", "d", "rggtheory ms", "mpmath.quad ms", "ratio")
    ratios = []
    for name, function in FUNCTIONS.items():
        for d in (10, 100, 10**4):
            ours = partial(rgg.spectrum, function, d, degree=16, digits=50)
            truth, mine = by_quad(function, d), best(ours, 3)
            with mpmath.workdps(60):
                assert all(
                    abs(mpmath.mpf(str(x)) / y - 1) < 1e-48 for x, y in zip(ours().eigenvalues[1:], truth, strict=True)
                )
            theirs = timed(partial(by_quad, function, d))[0]
            ratios.append(theirs / mine)
            row(f"`{name}`", d, mine * 1e3, theirs * 1e3, ratios[-1])
    summary("callables", ratios)
