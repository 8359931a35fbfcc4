"""The kernel gamma exp(-beta |x - y|^2/2) on points from N(0, I/d): MWX Appendix E.

A subgraph F with Laplacian L is present with probability gamma^|F| det(I + beta L/d)^(-d/2). That is p^|F| times a
ratio which tends to 1, and a signed weight is an alternating sum of such ratios.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import sympy as sp
from flint import fmpz_mat, fmpz_poly

from .. import limits
from ..errors import TooLarge
from ..formulas.symbols import D
from ..subgraphs.multigraph import Multigraph

P, GAMMA, BETA = sp.Dummy("p"), sp.Symbol("gamma"), sp.Symbol("beta")
_X = BETA / D


class Determinant(NamedTuple):
    """det(I + xL) from the constant term up, for a graph with this many edges."""

    coefficients: tuple[int, ...]
    size: int

    def formula(self) -> sp.Expr:
        content, factors = fmpz_poly(list(self.coefficients)).factor()
        parts = [(sp.Add(*[int(c) * _X**j for j, c in enumerate(x.coeffs())]), power) for x, power in factors]
        return sp.Mul(*[(x * x.as_coeff_Add()[0]) ** power for x, power in parts])

    def probability(self) -> sp.Expr:
        return GAMMA**self.size * self.formula() ** (-D / 2)

    def ratio(self) -> sp.Expr:
        """The probability over p^size."""
        return (self.formula() / (1 + 2 * _X) ** self.size) ** (-D / 2)


DENSITY = GAMMA * (1 + 2 * _X) ** (-D / 2)
# The signed weight of the wedge, written so that its terms do not cancel over a range of d.
WEDGE = DENSITY / (1 - DENSITY) * ((1 + 1 / ((1 + 1 / _X) * (3 + 1 / _X))) ** (D / 2) - 1)


def determinant(order: int, edges: list[tuple[int, int]]) -> Determinant:
    negated = fmpz_mat(order, order)
    for edge in edges:
        _add_edge(negated, edge, 1)
    return _of_matrix(negated, len(edges))


def _add_edge(negated: fmpz_mat, edge: tuple[int, int], change: int) -> None:
    for i, j in (edge, edge[::-1]):
        negated[i, i] -= change
        negated[i, j] += change


def _of_matrix(negated: fmpz_mat, size: int) -> Determinant:
    return Determinant(tuple(int(c) for c in negated.charpoly().coeffs()[::-1] if c), size)


def signed_weight(component: Multigraph) -> sp.Expr:
    """E prod ((A - p)/sqrt(p(1 - p)))^m over a connected multigraph, in `P`: Lemma 26 before it is expanded.

    As A is 0 or 1, (A - p)^m = (-p)^m + ((1 - p)^m - (-p)^m) A.
    """
    if len(component.edges) > limits.SIGNED_EDGES:
        raise TooLarge(
            f"it sums over all subgraphs, and the limit is {limits.SIGNED_EDGES} edges in one connected part"
        )
    powers = Counter(m for _, _, m in component.edges)
    terms = []
    for (found, present), count in Counter(_subgraphs(component, sorted(powers))).items():
        weights = [
            _weight(m) ** k * ((-1) ** m * P ** (m - 1)) ** (powers[m] - k)
            for m, k in zip(sorted(powers), present, strict=True)
        ]
        terms.append(count * math.prod(weights) * found.ratio())
    return sp.Add(*terms) * P ** len(component.edges) / (P * (1 - P)) ** sp.Rational(component.size, 2)


def _weight(m: int) -> sp.Expr:
    return (1 - P) ** m - (-P) ** m


def _subgraphs(graph: Multigraph, powers: list[int]) -> Iterator[tuple[Determinant, tuple[int, ...]]]:
    """Each with how many edges of each multiplicity it has. Gray's code changes one edge at a time."""
    negated, present, chosen = fmpz_mat(graph.order, graph.order), [0] * len(powers), 0
    yield _of_matrix(negated, 0), tuple(present)
    for step in range(1, 2 ** len(graph.edges)):
        bit = step & -step
        (i, j, m), change = graph.edges[bit.bit_length() - 1], -1 if chosen & bit else 1
        chosen ^= bit
        present[powers.index(m)] += change
        _add_edge(negated, (i, j), change)
        yield _of_matrix(negated, sum(present)), tuple(present)
