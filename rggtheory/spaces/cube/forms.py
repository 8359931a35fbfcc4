"""The spectrum on the cube in closed form: of polynomials, and of any kernel in the lowest dimensions."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from fractions import Fraction
from functools import cached_property, reduce
from itertools import accumulate, islice
from operator import add, mul

import sympy as sp

from ...arithmetic.ratio import Ratio
from ...errors import TooLarge
from ...formulas.field import Field
from ...formulas.guarded import substitute
from ...formulas.numbers import sign
from ...formulas.polynomials import degree
from ...formulas.products import product
from ...formulas.symbols import D, T, elementary
from ...kernels.kernel import Kernel
from ...subgraphs.multigraph import Multigraph
from ..common.closed_forms import ClosedForms, NoClosedForm
from .basis import KRAWTCHOUK, binomials
from .lattice import Lattice, by_parity

_TABULATED = 12  # the highest dimension
_MOST_STEPS = 10**7


def table(kernel: Kernel, d: sp.Expr) -> list[sp.Expr] | None:
    """K for each j, if that makes short formulas."""
    if d == D or d > _TABULATED or kernel.values or kernel.density is not None or kernel.inner_steps:
        return None
    points = [1 - sp.Integer(2 * j) / d for j in range(d + 1)]
    if (p := kernel.hard_density) is None:
        runs = Lattice(kernel.typical).runs(int(d))
        found = [elementary(substitute(x.formula, {T: t})) for x in runs for t in points[x.first : x.last + 1]]
    elif kernel.symbols:
        return None
    else:
        counts = [math.comb(d, j) for j in range(d + 1)]
        shares = [(p * 2**d - below) / x for below, x in zip(accumulate(counts, initial=0), counts, strict=False)]
        found = [sp.S.Zero if sign(x, {}) != 1 else sp.S.One if sign(1 - x, {}) != 1 else x for x in shares]
    return found if kernel.symbols or sum(not x.is_Rational for x in found) <= 2 else None


def polynomial_parts(kernel: Kernel, d: sp.Expr) -> list[sp.Expr] | None:
    """The polynomials f and g, if K is f + (-1)^j g."""
    even, *odd = by_parity(kernel.formula, d, {})
    parts = [(even + side * x) / 2 for x in odd for side in (1, -1)] or [even, sp.S.Zero]
    return None if None in map(degree, parts) else parts


class CubeForms(ClosedForms):
    def __init__(self, kernel: Kernel, d: sp.Expr, raw: bool, degree: int) -> None:
        self.parts = polynomial_parts(kernel, d)
        self.table = None if self.parts else table(kernel, d)
        super().__init__(kernel, d, raw, degree, 12 + sum(len(x.atoms(sp.Function, sp.Pow)) for x in self.table or ()))
        if not (self.parts or self.table):
            raise NoClosedForm

    @staticmethod
    def degree_of(kernel: Kernel, d: sp.Expr) -> int | None:
        return degree(kernel.formula)

    @staticmethod
    def symmetric_mean(kernel: Kernel, d: sp.Expr) -> sp.Expr | None:
        mean = kernel.typical.symmetric_mean
        return mean if mean is not None and Lattice(kernel.typical).is_fair(D if kernel.symbols else d, 0) else None

    @staticmethod
    def multiplicities(d: sp.Expr, degree: int) -> list[sp.Expr]:
        if d != D:
            return [sp.Integer(math.comb(int(d), k)) for k in range(degree + 1)]
        return [product(1 / sp.factorial(k), [(D - i, 1) for i in range(k)]) for k in range(degree + 1)]

    @cached_property
    def levels(self) -> dict[sp.Expr, Ratio]:
        """E K Q_k by degree, for all that may not vanish. A symbolic d is taken to exceed twice the degree of K."""
        found = defaultdict[sp.Expr, Ratio](lambda: self.field(0))
        for part, is_mirrored in zip(self.parts or (), (False, True), strict=False):
            for k, x in enumerate(self.projections(self.field(part))):
                found[self.d - k if is_mirrored else sp.Integer(k)] += x
        for j, value in enumerate(self.table or ()):
            d = int(self.d)
            for k, y in zip(range(d + 1), KRAWTCHOUK.polynomials(Fraction(d - 2 * j, d), Fraction(d)), strict=False):
                found[sp.Integer(k)] += self.field(value * y * math.comb(d, j) / 2**d)
        return dict(found)

    @cached_property
    def values(self) -> list[Ratio]:
        return [self.levels.get(sp.Integer(k), self.field(0)) for k in range(self.degree + 1)]

    def projections(self, polynomial: Ratio) -> list[Ratio]:
        """Up to its degree, or to d."""
        b = self.field.coefficients(polynomial, T)
        found = KRAWTCHOUK.times_polynomial(b, [self.field(1)] + [self.field(0)] * (2 * len(b) - 2), self.field(self.d))
        return found if self.d == D else found[: min(self.d, len(found)) + 1]

    def _mean_square(self) -> Ratio:
        return self.mean**2 + self.sum_over_degrees(2)

    def sum_over_degrees(self, m: int) -> Ratio:
        nearest = {k: int(D - k if k.has(D) else k if self.d == D else min(k, self.d - k)) for k in self.levels}
        counts = list(islice(binomials(self.field(self.d)), max(nearest.values()) + 1))
        return sum((counts[nearest[k]] * x**m for k, x in self.levels.items() if k != 0 and x), self.field(0))

    def graph_mean(self, graph: Multigraph, polynomial: Ratio, cure: str) -> Ratio:
        """An edge is the sum of lambda_k times the characters of the sets of k coordinates.

        A product of characters has mean 1 if each coordinate's edges have even degrees, and else 0.
        """
        levels = {m: self.projections(polynomial**m) for m in {m for *_, m in graph.edges}}
        if self.d == 1 and all(sum(map(bool, x)) == 1 for x in levels.values()):  # the one coordinate has no choice
            odd = Multigraph.of(edge for edge in graph.edges if not levels[edge[2]][0])
            factors = [self.field(0) if any(j % 2 for j in odd.degrees) else self.field(1)]
            return reduce(mul, factors + [next(filter(None, levels[m])) for *_, m in graph.edges])
        return reduce(mul, [self.block_mean(block, levels, cure) for block in graph.blocks()], self.field(1))

    def block_mean(self, block: Multigraph, levels: dict[int, list[Ratio]], cure: str) -> Ratio:
        """Layer r counts the ways for r coordinates to take an even subgraph each, by how many take each edge."""
        orders, total, steps = [m for *_, m in block.edges], self.field(0), 0
        layer, subgraphs = Counter({(0,) * len(orders): 1}), _even_subgraphs(block)
        for choices in binomials(self.field(self.d)):
            if not (choices and layer):
                break
            shapes, later = Counter[tuple](), Counter[tuple]()
            if (steps := steps + len(layer) * len(subgraphs or ())) > _MOST_STEPS or subgraphs is None:
                raise TooLarge(f"the moment is too large a job on the cube: {cure}")
            for loads, ways in layer.items():
                shapes[tuple(sorted(zip(orders, loads, strict=True)))] += ways
                full = sum((k == len(levels[m]) - 1) << i for i, (m, k) in enumerate(zip(orders, loads, strict=True)))
                for mask, edges in subgraphs:
                    if not mask & full:
                        later[tuple(map(add, loads, edges))] += ways
            for shape, ways in shapes.items():
                total += reduce(mul, [levels[m][k] for m, k in shape]) * choices * ways
            layer = later
        return total


def _even_subgraphs(block: Multigraph) -> list[tuple[int, tuple[int, ...]]] | None:
    """Those with an edge, each as a mask and as a list of 0 and 1. None if there are too many."""
    count = len(block.edges)
    if 4 ** (count - block.order + 1) > 4 * _MOST_STEPS:
        return None
    return [(x, tuple(x >> i & 1 for i in range(count))) for x in block.even_subgraphs()[1:]]


def coupling(graph: Multigraph, field: Field) -> Ratio:
    """E prod C(d, m) Q_m over the edges of a block, where m is the multiplicity."""
    forms = CubeForms(Kernel("", T), D, True, 0)
    levels = {m: [forms.field(int(k == m)) for k in range(m + 1)] for *_, m in graph.edges}
    return field(forms.field.plain(forms.block_mean(graph, levels, "ask for fewer terms")))
