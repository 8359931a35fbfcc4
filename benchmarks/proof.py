"""Wick coefficients and moments beside the paper's sums as they are written."""

from __future__ import annotations

from functools import partial
from itertools import combinations

import sympy as sp
from gmpy2 import mpq

import rggtheory as rgg
from tests.proof import literal

from .timing import best, import_time, process, row, summary, timed


def _kernel(degree: int) -> tuple[list, str]:
    c = [mpq(1, 2), *[mpq((-1) ** (j // 2), (j + 2) ** 2) for j in range(1, degree + 1)]]
    return c, " + ".join(f"({x})*t^{j}" for j, x in enumerate(c))


def wick() -> None:
    row("a at k = 8, degree 12, d = 1000", "rggtheory ms", "term by term ms", "ratio", "every key ms")
    (c, text), ratios = _kernel(12), []
    b, p = literal.centred(c, mpq(1000))
    for edges in ([], [(0, 1), (2, 3)], [(0, 1), (0, 1), (1, 2), (2, 3), (4, 5)]):
        ours = partial(rgg.wick, text, 8, [(i + 1, j + 1) for i, j in edges], 1000)
        theirs, truth = timed(partial(literal.coefficient, b, 8, edges, mpq(1000)))
        assert abs(ours().a / sp.Rational(str(truth / (p * (1 - p)) ** 4)) - 1) < 1e-14
        seconds = best(lambda ours=ours: ours().a, 9)
        whole = best(lambda ours=ours: ours().to_dict())
        ratios.append(theirs / seconds)
        row(f"`{ours().graph}`" if edges else "empty", seconds * 1e3, theirs * 1e3, ratios[-1], whole * 1e3)
    summary("wick", ratios)
    degrees = (5, 10, 20, 40)
    row("a_0 at d = 10^12, ms", *[f"degree {x}" for x in degrees])
    for k in (6, 12, 25, 50, 100):
        row(f"k = {k}", *[best(lambda k=k, x=x: rgg.wick(_kernel(x)[1], k, d=10**12).a, 3) * 1e3 for x in degrees])
    print()


def moments() -> None:
    row("12 edges", "rggtheory ms, in d", "partitions ms, at d = 7", "ratio")
    octahedron, ratios = [(i, j) for i, j in combinations(range(6), 2) if i + j != 5], []
    for name, edges in (("octahedron", octahedron), ("K4 doubled", [*combinations(range(4), 2)] * 2)):
        ours = partial(rgg.moment, edges, latent="gaussian")
        theirs, truth = timed(partial(literal.gaussian_moment, edges, 7))
        assert ours().moment.subs("d", 7) == truth
        ratios.append(theirs / best(ours))
        row(name, theirs / ratios[-1] * 1e3, theirs * 1e3, ratios[-1])
    summary("moments", ratios)
    yardstick = import_time()
    row("in d", "call ms", "whole command, over `import sympy`")
    for graph in ("K7", "K5^2", "K9", "K6^2"):
        command = process("-m", "rggtheory", "moment", "--graph", graph)[0]
        row(f"`{graph}`", best(partial(rgg.moment, graph)) * 1e3, command / yardstick)
    print()
