"""How unusual a graph's counts are for G(n, p), and whether its degrees already rule out the spherical model too."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import sympy as sp
from flint import arb

from ..arithmetic.answers import shown
from ..arithmetic.digits import bits_for
from ..arithmetic.normal import tail
from ..arithmetic.precision import refine
from ..subgraphs.statistics import TRIANGLES
from .simple import Array, Graph, from_edges

_BUDGET = 4e6  # microseconds of modelled work, for the default number of trials
_TRIALS, _FEWEST_TRIALS = 4999, 199


class NullTest(NamedTuple):
    """The chances of so many signed triangles or more, and of so few or fewer."""

    excess: sp.Expr | None
    deficit: sp.Expr | None
    method: str
    trials: int | None = None
    remark: str = ""

    def p_value(self, alternative: str) -> sp.Expr | None:
        if alternative != "either":
            return getattr(self, alternative)
        return None if self.excess is None or self.deficit is None else min(sp.S.One, 2 * self.excess, 2 * self.deficit)

    def departure(self, level: sp.Expr) -> str | None:
        chances = {side: x for side in ("excess", "deficit") if (x := self.p_value(side)) is not None and x <= level}
        return min(chances, key=chances.__getitem__, default=None)


def standardised(total: Fraction, copies: int, edges: int, p: Fraction) -> arb:
    """A signed sum over its deviation under G(n, p)."""
    variance = copies * (p * (1 - p)) ** edges
    return arb(total.numerator) / total.denominator / (arb(variance.numerator) / variance.denominator).sqrt()


def triangle_z(graph: Graph) -> arb:
    return standardised(graph.signed_triangles(graph.density), math.comb(graph.n, 3), 3, graph.density)


def against_gnp(graph: Graph, trials: int | None, seed: int, digits: int) -> NullTest:
    fault = TRIANGLES.why_not_normal(graph.n, float(graph.density))
    if trials is None and not fault:
        excess, deficit = (_by_normal(graph, side, digits) for side in (1, -1))
        # Cramer's correction to the log of the tail is about this.
        is_far = (TRIANGLES.null_skewness(graph.n, float(graph.density)) + 10 / graph.n) * abs(
            float(triangle_z(graph))
        ) ** 3 > 6
        return NullTest(
            excess, deficit, "normal", None, "this far in the tail, a p-value says only that it is tiny" * is_far
        )
    # The complement has the opposite count, and is quicker to draw if the graph is dense.
    side, edges = (1, graph.edges) if graph.density < 0.5 else (-1, math.comb(graph.n, 2) - graph.edges)
    count = trials or min(_TRIALS, int(_BUDGET / (150 + (graph.n > 200) * 500 + edges / 3 + graph.n / 8)))
    reason = f"the graph is {fault}, so the normal approximation is poor" if fault else ""
    if trials is None and count < _FEWEST_TRIALS:
        return NullTest(*_by_poisson(graph, side), "poisson", None, f"{reason}; it is too large to simulate by default")
    observed, p, rng = (
        graph.signed_triangles(graph.density),
        Fraction(edges, math.comb(graph.n, 2)),
        np.random.default_rng(seed),
    )
    drawn = [side * uniform_graph(graph.n, edges, rng).signed_triangles(p) for _ in range(count)]
    above, below = sum(x >= observed for x in drawn), sum(x <= observed for x in drawn)
    return NullTest(sp.Rational(above + 1, count + 1), sp.Rational(below + 1, count + 1), "simulation", count, reason)


def _by_normal(graph: Graph, side: int, digits: int) -> sp.Expr | None:
    return shown(refine(lambda: tail(side * triangle_z(graph)), bits_for(digits)), digits).value


def uniform_graph(n: int, edges: int, rng: np.random.Generator) -> Graph:
    """Given its number of edges, G(n, p) is uniform whatever p is. So the simulated test is exact."""
    first, second = pairs_at(rng.choice(math.comb(n, 2), edges, replace=False, shuffle=False))
    return from_edges(first, second, n, n)


def pairs_at(places: Array) -> tuple[Array, Array]:
    """The pairs i < j in the order (0, 1), (0, 2), (1, 2), (0, 3), ..."""
    j = ((1 + np.sqrt(1 + 8.0 * places)) / 2).astype(np.int64)
    j += (places >= j * (j + 1) // 2).astype(int) - (places < j * (j - 1) // 2)
    return places - j * (j - 1) // 2, j


def _by_poisson(graph: Graph, side: int) -> tuple[sp.Expr, sp.Expr]:
    """In a large sparse graph the signed count is the number of triangles, which is Poisson, less its mean."""
    rare = min(graph.density, 1 - graph.density)
    mean = math.comb(graph.n, 3) * rare**3
    count, rate = (
        max(0, round(side * graph.signed_triangles(graph.density) + mean)),
        arb(mean.numerator) / mean.denominator,
    )

    tails = (
        lambda: rate.gamma_lower(count, regularized=1) if count else arb(1),
        lambda: rate.gamma_upper(count + 1, regularized=1),
    )
    excess, deficit = (shown(refine(enclose, 16), 3).value for enclose in tails[::side])
    return excess, deficit


def degree_p_value(graph: Graph, wedges: float, triangles: float, squares: float) -> float:
    """A cautious p-value for the spread of the degrees, given the three z. It holds for every spherical model too.

    In each, every degree is binomial, which bounds the extreme ones. And the signed wedges have mean 0, with a variance
    that the other two counts estimate, which bounds them by Cantelli's inequality.
    """
    n, p = graph.n, float(graph.density)
    least = int(graph.degrees.min()) if len(graph.degrees) == n else 0
    extreme = (
        2 * n * min(_binomial_tail(n - 1 - least, n - 1, 1 - p), _binomial_tail(int(graph.degrees.max()), n - 1, p))
    )
    skew = abs(1 - 2 * p) / math.sqrt(p * (1 - p))
    cubes, fourths = abs(triangles) / math.sqrt(math.comb(n, 3)), abs(squares) / math.sqrt(max(3 * math.comb(n, 4), 1))
    spread = 1 / (1 + max(wedges, 0) ** 2 / (1 + 2 * skew * cubes + (n - 3) * fourths))
    return min(1.0, 2 * float(min(extreme, spread)))


def _binomial_tail(k: int, n: int, p: float) -> float:
    """A close bound on the chance of k or more: the later terms fall at least as fast as the first two do."""
    ratio = (n - k) * p / ((k + 1) * (1 - p))
    log_ways = math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
    return math.exp(log_ways + k * math.log(p) + (n - k) * math.log1p(-p)) / (1 - ratio) if ratio < 1 else 1
