"""Average a polynomial in the inner products t_ij over uniform points, one point at a time.

Write u_i for the inner product of the point x with x_i. Wick's formula on the sphere, MWX (33), says

    E_x prod u_i^a_i = W_a(t) / (d (d + 2) ... (d + |a| - 2)),

where W_a sums over pairings. None is listed: pairing off one copy of i gives W_a = sum of a'_j t_ij W_{a' - e_j}, with
a' = a - e_i and t_ii = 1. Only the factors that hold x are multiplied out, and so a long and thin graph costs little.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from flint import fmpq_mpoly, fmpq_mpoly_ctx

from .... import limits
from ....arithmetic.combinatorics import pairings
from ....arithmetic.ratio import Ratio, height
from ....errors import TooLarge
from ....formulas.field import Field, by_power
from ....formulas.symbols import T
from ....subgraphs.multigraph import Multigraph
from .moments import over_the_sphere

Index = dict[tuple[int, int], int]  # of each t_ij among the ring's variables


class Elimination(NamedTuple):
    """A vertex to average over, and those that it shares a factor with by then."""

    vertex: int
    others: tuple[int, ...]


def steps_for(graph: Multigraph) -> list[Elimination]:
    """Always the vertex with the fewest neighbours, which then become neighbours of each other."""
    degrees, steps = graph.degrees, []
    around = {i: set(row) for i, row in graph.rows().items()}
    while around:
        vertex = min(around, key=lambda i: (len(around[i]), degrees[i]))
        others = around.pop(vertex)
        for i in others:
            around[i] = (around[i] | others) - {i, vertex}
        steps.append(Elimination(vertex, tuple(sorted(others))))
    return steps


class Averaging:
    """Of the product over a loopless multigraph's edges of one polynomial in t, whose coefficients lie in a field."""

    def __init__(
        self, graph: Multigraph, field: Field, polynomial: Ratio, d: Ratio, steps: Sequence[Elimination]
    ) -> None:
        self.graph, self.field, self.polynomial, self.d, self.steps = graph, field, polynomial, d, steps
        (self._t,) = (i for i, degree in enumerate(field.atom(T).numerator.degrees()) if degree)

    def mean(self) -> Ratio:
        """Over all the points."""
        top, bottom = (x.project_to_context(self.field.ring) for x in self.run()[:2])
        return Ratio(top, math.prod((self.on_edge(m).denominator for *_, m in self.graph.edges), start=bottom))

    def on_edge(self, m: int) -> Ratio:
        """Of this multiplicity."""
        return Ratio(self.polynomial.numerator**m, self.polynomial.denominator**m, is_reduced=True)

    def run(self) -> tuple[fmpq_mpoly, fmpq_mpoly, Index]:
        """A numerator and a denominator in a wider ring."""
        pairs = {(i, j) for step in self.steps for i, j in combinations(sorted((step.vertex, *step.others)), 2)}
        index = {pair: i for i, pair in enumerate(sorted(pairs), self.field.ring.nvars())}
        ring = fmpq_mpoly_ctx.get(("x", self.field.ring.nvars() + len(index)), "lex")
        d, bottom = self.d.numerator.project_to_context(ring), ring.constant(1)
        kept: dict[str | int, str | int] = {i: i for i in range(self.field.ring.nvars())}
        factors = [
            ({i, j}, self.on_edge(m).numerator.project_to_context(ring, {**kept, self._t: index[i, j]}))
            for i, j, m in self.graph.edges
        ]
        for step in self.steps:
            held = sorted((x for scope, x in factors if step.vertex in scope), key=len)
            top, divisor = _average(math.prod(held, start=ring.constant(1)), step, index, d)
            factors = [pair for pair in factors if step.vertex not in pair[0]] + [(set(step.others), top)]
            bottom *= divisor
        return math.prod((x for _, x in factors), start=ring.constant(1)), bottom, index

    def work(self) -> float:
        """An estimate of the operations on words, from the degrees alone, before any is done."""
        degrees = [max(int(x), 0) for x in self.polynomial.numerator.degrees()]
        degree, total = degrees.pop(self._t), 0.0
        bits = height(self.polynomial) + degree * (height(self.d) + 8) / 2
        for step, held, result in self._shapes():
            # Each term comes with a polynomial in the other atoms, and in d from the denominators.
            spread: float = math.prod(x * held.edges + 1 for x in degrees if x)
            spread *= 1 if self.d.numerator.is_constant() else 1 + degree * held.edges / (2 if spread == 1 else 16)
            words = 1 + bits * held.edges / 500 + len(self.steps) / 20
            each = min(_log_pairings(held.degrees[step.vertex], len(step.others)), _log_multigraphs(result.degrees))
            slack = 1.1 * (min(len(step.others), 8) - 3)  # measured: the bounds loosen threefold with each neighbour
            total += math.exp(min(held.terms + each - slack, 200)) * min(spread, 1e100) * words
        return total

    def terms(self) -> float:
        """A bound on the monomials in the inner products, at any step."""
        return max(math.exp(min(result.terms, 200)) for _, _, result in self._shapes())

    def _shapes(self) -> Iterator[tuple[Elimination, _Shape, _Shape]]:
        """Of what each step is given, and of what it leaves."""
        powers = {int(x[self._t]) for x in self.polynomial.numerator.monoms()}
        low, high = min(powers), max(powers)
        stride = math.gcd(*[x - low for x in powers]) or 1
        factors = [
            _Shape(Counter({i: high * m, j: high * m}), math.log((high - low) // stride * m + 1), m)
            for i, j, m in self.graph.edges
        ]
        for step in self.steps:
            held = _joined([x for x in factors if step.vertex in x.degrees])
            left = Counter({i: held.degrees[i] for i in step.others})
            outcomes = held.terms + _log_pairings(held.degrees[step.vertex], len(left))
            result = _Shape(left, min(outcomes, _log_multigraphs(left)), held.edges)
            factors = [x for x in factors if step.vertex not in x.degrees] + [result]
            yield step, held, result


def _average(f: fmpq_mpoly, step: Elimination, index: Index, d: fmpq_mpoly) -> tuple[fmpq_mpoly, fmpq_mpoly]:
    """E_x f, as a numerator and a denominator."""
    ring, wick = f.context(), _Wick(f.context(), step.others, index)
    variables = [index[min(i, step.vertex), max(i, step.vertex)] for i in step.others]
    by_half: defaultdict[int, list[fmpq_mpoly]] = defaultdict(list)
    for a, coefficient in _by_powers(f, variables):
        if sum(a) % 2 == 0:
            by_half[sum(a) // 2].append(coefficient * wick(a))
    halves = range(min(by_half, default=0), max(by_half, default=0) + 1)
    return over_the_sphere([_total(by_half[s], ring) for s in halves], halves.start, d)


def _total(terms: list[fmpq_mpoly], ring: fmpq_mpoly_ctx) -> fmpq_mpoly:
    """In halves, so that the long sum is not copied for each short term."""
    if len(terms) < 2:
        return terms[0] if terms else ring.constant(0)
    return _total(terms[: len(terms) // 2], ring) + _total(terms[len(terms) // 2 :], ring)


def _by_powers(f: fmpq_mpoly, variables: list[int]) -> list[tuple[tuple[int, ...], fmpq_mpoly]]:
    parts: list[tuple[tuple[int, ...], fmpq_mpoly]] = [((), f)]
    for i in variables:
        u, degree = f.context().gen(i), int(f.degrees()[i])
        parts = [((*a, j), x) for a, part in parts for j, x in by_power(part, u, degree + 1)]
    return parts


class _Wick:
    """a -> W_a, for the points with these numbers."""

    def __init__(self, ring: fmpq_mpoly_ctx, points: Sequence[int], index: Index) -> None:
        self.t = [
            [ring.constant(1) if i == j else ring.gen(index[min(i, j), max(i, j)]) for j in points] for i in points
        ]
        self.ring, self._known = ring, {(0,) * len(points): ring.constant(1)}

    def __call__(self, a: tuple[int, ...]) -> fmpq_mpoly:
        if a not in self._known:
            live = sorted((i for i, x in enumerate(a) if x), key=a.__getitem__)
            terms = self._of_two(a, live[0], live[-1]) if len(live) <= 2 else self._paired_off(a, live)
            self._known[a] = _total(terms, self.ring)
        return self._known[a]

    def _paired_off(self, a: tuple[int, ...], live: list[int]) -> list[fmpq_mpoly]:
        i, rest = live[0], _less_one(a, live[0])
        return [self(_less_one(rest, j)) * (self.t[i][j] * rest[j]) for j in live if rest[j]]

    def _of_two(self, a: tuple[int, ...], i: int, j: int) -> list[fmpq_mpoly]:
        """By the number m of pairs that cross."""
        x, y = a[i], a[j] * (i != j)
        return [
            self.t[i][j] ** m * (math.comb(x, m) * math.perm(y, m) * pairings(x - m) * pairings(y - m))
            for m in range(x % 2, min(x, y) + 1, 2)
        ]


def _less_one(a: tuple[int, ...], i: int) -> tuple[int, ...]:
    return *a[:i], a[i] - 1, *a[i + 1 :]


class _Shape(NamedTuple):
    """Bounds for one factor: its degree at each vertex, the log of its number of monomials, and the edges within it."""

    degrees: Counter[int]
    terms: float
    edges: int


def _joined(shapes: list[_Shape]) -> _Shape:
    degrees: Counter[int] = Counter()
    for shape in shapes:
        degrees.update(shape.degrees)
    return _Shape(degrees, min(sum(x.terms for x in shapes), _log_multigraphs(degrees)), sum(x.edges for x in shapes))


def _log_multigraphs(degrees: Counter[int]) -> float:
    """Of those within these degrees, by Shearer's inequality: the rows of the matrix cover each entry twice."""
    others = len(degrees) - 1
    return sum(math.lgamma(x + others + 1) - math.lgamma(x + 1) - math.lgamma(others + 1) for x in degrees.values()) / 2


def _log_pairings(degree: int, neighbours: int) -> float:
    """Of the multigraphs that pairing up one monomial can give."""
    half, pairs = degree // 2, neighbours * (neighbours - 1) // 2
    matchings = math.lgamma(2 * half + 1) - math.lgamma(half + 1) - half * math.log(2)
    return min(matchings, math.lgamma(half + pairs + 1) - math.lgamma(half + 1) - math.lgamma(pairs + 1))


def require_affordable(averaging: Averaging, cure: str = "take a smaller or a sparser graph") -> None:
    if (work := averaging.work()) > limits.ELIMINATION_WORK:
        raise TooLarge(
            f"the moment is too large a job: it may take {work:.0e} operations, and the limit is "
            f"{limits.ELIMINATION_WORK:.0e}; {cure}"
        )
