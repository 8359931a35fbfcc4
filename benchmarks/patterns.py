"""The weight of K4 beside a Gauss rule in six dimensions, and the table of laws as a new process."""

from __future__ import annotations

from functools import partial

import numpy as np
from scipy.special import expit, ndtr

import rggtheory as rgg
from tests.patterns.direct import k4_by_gauss

from .timing import import_time, process, row, side_by_side, summary

KERNELS = {
    "logistic(2t - 1)": lambda t: expit(2 * t - 1),
    "probit(t + 1/2)": lambda t: ndtr(t + 0.5),
    "exp(t - 1)": lambda t: np.exp(t - 1),
}


def k4() -> None:
    """The rule has the least order that gives 10 digits, which is found beforehand."""
    row("K4", "d", "rggtheory ms, 15 digits", "order", "numpy ms, 10 digits", "ratio")
    ratios = []
    for text, kernel in KERNELS.items():
        for d in (5, 20, 100):
            ours = partial(rgg.moment, "K4", d, kernel=text)
            truth = float(ours().moment)
            order = next(x for x in range(3, 20) if abs(k4_by_gauss(kernel, d, x) / truth - 1) < 1e-10)
            mine, theirs = side_by_side(ours, partial(k4_by_gauss, kernel, d, order))
            ratios.append(theirs / mine)
            row(f"`{text}`", d, mine * 1e3, order, theirs * 1e3, ratios[-1])
    summary("K4", ratios)


def patterns() -> None:
    yardstick = import_time()
    row("laws, over `import sympy`", "5 vertices", "6 vertices")
    for kernel in ("logistic(t - 1)", "hard(1/4)", "exp(-t^2)/2", "probit(n^(1/4)*t - 1)"):
        command = ("-m", "rggtheory", "patterns", "--kernel", kernel, "--vertices")
        row(f"`{kernel}`", *[process(*command, str(v), repeats=3)[0] / yardstick for v in (5, 6)])
    print()
