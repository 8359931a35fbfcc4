"""Spectra, thresholds and laws beside Arb, mpmath and sympy."""

from __future__ import annotations

import compileall
import pathlib
import sys
from collections.abc import Callable
from functools import partial

import mpmath
from flint import arb, ctx

import rggtheory as rgg

from . import baselines
from .timing import best, import_time, process, row, side_by_side, summary

# Text for rggtheory, and the same function on Arb's balls and on mpmath's floats.
SMOOTH = {
    "logistic(t)": (lambda t: 1 / (1 + (-t).exp()), lambda t: 1 / (1 + mpmath.exp(-t))),
    "1/(1+exp(1-3*t))": (lambda t: 1 / (1 + (1 - 3 * t).exp()), lambda t: 1 / (1 + mpmath.exp(1 - 3 * t))),
    "probit(2*t + 1/2)": (lambda t: (-(4 * t + 1) / arb(8).sqrt()).erfc() / 2, lambda t: mpmath.ncdf(2 * t + 0.5)),
    "exp(2*t - 2)": (lambda t: (2 * t - 2).exp(), lambda t: mpmath.exp(2 * t - 2)),
    "1/(3 - t)": (lambda t: 1 / (3 - t), lambda t: 1 / (3 - t)),
    "(2 + sin(3*t + 1))/4": (lambda t: (2 + (3 * t + 1).sin()) / 4, lambda t: (2 + mpmath.sin(3 * t + 1)) / 4),
    "1/(1 + 4*t^2)": (lambda t: 1 / (1 + 4 * t * t), lambda t: 1 / (1 + 4 * t * t)),
}
ROUGH = {
    "logistic(100*t - 1)": lambda t: (1 + (50 * t - 0.5).tanh()) / 2,
    "logistic(10^6*t - 1)": lambda t: (1 + (500_000 * t - 0.5).tanh()) / 2,
    "abs(t - 1/50)/2": baselines.Broken(lambda t: (1 - 50 * t) / 100, lambda t: (50 * t - 1) / 100, 50),
    "(t > 1/40)*exp(t - 1)": baselines.Broken(None, lambda t: (t - 1).exp(), 40),
    "t > 1/30": baselines.Broken(None, lambda t: 1, 30),
}
LAWS = [
    *("logistic(3*t - 2)", "1/2 + (t^3 - 3*t/(d+2))/2", "p + r*t", "probit(n^(1/4)*t)", "probit(n^2*t)"),
    *("probit(sqrt(d)*t - 1)", "logistic(sqrt(d)*t)", "(1 + t)/sqrt(n)", "hard(1/10)", "hard(n^(-1/2))", "hard(5/n)"),
    *("1/2 + abs(t)/2", "t >= 1/2", "1/2 + (4^(1/3)*t/d^(2/3) - t^2 + 1/d)/4", "probit(n^a*t)", "hard(n^(-a))"),
]
SERIES = [
    "logistic(t)",
    "probit(2*t + 1/2)",
    "logistic(3*t - 2)",
    "1/2 + t^3/2",
    "1/2 + abs(t)/2",
    "hard(1/2)",
    "hard(1/10)",
]


def _beside_arb(text: str, on_balls: Callable, d: int) -> tuple[float, float, list[int], list[int]]:
    """Our seconds and Arb's, and the degrees and precisions that it was given."""
    with ctx.workprec(400):
        values = {k: arb(str(x)) for k, x in enumerate(rgg.spectrum(text, d, degree=16, digits=60).eigenvalues) if x}
    degrees = list(values)  # the alternatives skip those that vanish by symmetry
    precisions = baselines.least_precisions(on_balls, d, degrees, list(values.values()), 50)
    ours = partial(rgg.spectrum, text, d, degree=16, digits=50)
    theirs = partial(baselines.arb_eigenvalues, on_balls, d, degrees, precisions)
    return *side_by_side(ours, theirs), degrees, precisions


def rough() -> None:
    row("16 eigenvalues, 50 digits", "d", "rggtheory ms", "acb.integral ms", "ratio")
    ratios = []
    for text, on_balls in ROUGH.items():
        for d in (10, 2000):
            ours, theirs, *_ = _beside_arb(text, on_balls, d)
            ratios.append(theirs / ours)
            row(f"`{text}`", d, ours * 1e3, theirs * 1e3, ratios[-1])
    summary("rough", ratios)


def eigenvalues() -> None:
    row("16 eigenvalues, 50 digits", "d", "rggtheory ms", "acb.integral ms", "ratio", "mpmath.quad ms")
    ratios = []
    for text, (on_balls, on_floats) in SMOOTH.items():
        for d in (10, 100, 10**4, 10**8):
            ours, theirs, degrees, precisions = _beside_arb(text, on_balls, d)
            slow = (
                best(partial(baselines.mpmath_eigenvalues, on_floats, d, degrees, precisions), 1)
                if "--quick" not in sys.argv
                else 0.0
            )
            ratios.append(theirs / ours)
            row(f"`{text}`", f"{d:g}", ours * 1e3, theirs * 1e3, ratios[-1], slow * 1e3)
    summary("eigenvalues", ratios)


def _agrees(search: Callable, found) -> bool:
    return abs(float(search() / arb(str(found.value))) - 1) < 1e-14


def _secant(text: str, n: int, found, informed: bool) -> Callable:
    """The search at the least precision that gives 15 digits.

    The plain one sums the 16 degrees of the first table, less those that vanish, and starts from n^(3/4). The
    informed one is handed what rggtheory found: it starts from the law, and sums only the degrees that matter.
    """
    start = float(found.law.subs("n", n)) if informed else n**0.75
    live = [k for k, x in enumerate(rgg.spectrum(text, 100, degree=16).eigenvalues) if x]
    for count in range(1 if informed else len(live), len(live) + 1):
        for bits in (56, 64, 72, 88, 120):
            search = partial(baselines.arb_threshold, SMOOTH[text][0], n, live[:count], start, bits)
            if _agrees(search, found):
                return search
    raise AssertionError(f"the two sides disagree on {text} at n = {n}")


def thresholds() -> None:
    row("d_test, 15 digits", "n", "rggtheory ms", "secant ms", "ratio", "informed secant ms", "ratio", "every key ms")
    ratios: tuple[list[float], list[float]] = ([], [])
    for text in list(SMOOTH)[:5]:
        for n in (10**4, 10**8):
            ours = best(lambda text=text, n=n: rgg.threshold(text, n).d_test.value, 9)
            cells = []
            for informed, found in enumerate(ratios):
                theirs = best(_secant(text, n, rgg.threshold(text, n).d_test, bool(informed)), 3)
                found.append(theirs / ours)
                cells += [theirs * 1e3, found[-1]]
            whole = best(lambda text=text, n=n: rgg.threshold(text, n).to_dict(), 3)
            row(f"`{text}`", f"{n:g}", ours * 1e3, *cells, whole * 1e3)
    summary("against the plain search", ratios[0])
    summary("against the informed search", ratios[1])


def exact() -> None:
    row("exact eigenvalues in d", "rggtheory ms", "sympy.integrate ms", "ratio")
    ratios = []
    for text, degree in (("1/2 + t/4 + t^2/8", 2), ("1/3 + t/5 + t^2/7 - t^3/11", 3), ("(1 + t)^6/64", 6)):
        ours, theirs = (
            partial(rgg.spectrum, text, degree=degree),
            partial(baselines.sympy_eigenvalues, rgg.parse(text), degree),
        )
        p, *raw = (x.subs(dict.fromkeys(x.free_symbols, 7)) for x in theirs())
        for x, y in zip(ours().eigenvalues[1:], raw, strict=True):
            assert x.subs("d", 7) ** 2 == y**2 / (p * (1 - p))
        times = best(ours), best(theirs, 2)
        ratios.append(times[1] / times[0])
        row(f"`{text}`", times[0] * 1e3, times[1] * 1e3, ratios[-1])
    summary("exact", ratios)


def command() -> None:
    compileall.compile_dir(pathlib.Path(rgg.__file__).parent, quiet=1)
    yardstick = process("-c", "import sympy")
    ours = process("-m", "rggtheory", "threshold", "--kernel", "logistic(t)", "-n", "10000")
    row("new process", "seconds", "MB")
    row("`import sympy`", *yardstick)
    row("`threshold --kernel logistic(t) -n 10000`", *ours)
    print(f"\ncommand: {ours[0] / yardstick[0]:.2f} times the import\n")


def laws() -> None:
    yardstick = import_time()
    row("d_test law and status, or series of 10 terms", "ms", "share of `import sympy`")
    for text in LAWS:
        seconds = best(lambda text=text: (lambda found: (found.law, found.status))(rgg.threshold(text).d_test), 3)
        row(f"law of `{text}`", seconds * 1e3, seconds / yardstick)
    for text in SERIES:
        seconds = best(lambda text=text: dict(rgg.spectrum(text, series=10).traces), 3)
        one = best(lambda text=text: rgg.spectrum(text, series=10, degree=0).traces[3], 3)
        row(f"series of `{text}`: p and tr κ³", one * 1e3, one / yardstick)
        row("the same with six eigenvalues and three traces", seconds * 1e3, seconds / yardstick)
    print(f"\n`import sympy` takes {yardstick * 1e3:.0f} ms\n")


def sweep() -> None:
    yardstick = process("-c", "import sympy")[0]
    row("100 thresholds, n from 10^2 to 10^8, new process", "seconds", "over `import sympy`")
    for text in list(SMOOTH)[:5]:
        seconds = process("-m", "rggtheory", "sweep", "threshold", "--kernel", text, "-n", "1e2:1e8:100", repeats=3)[0]
        row(f"`{text}`", seconds, seconds / yardstick)
    print()
