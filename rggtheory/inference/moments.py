"""The mean and the variance of a signed count under a kernel, and what the normal approximation makes of them."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from itertools import combinations
from operator import add, mul
from typing import Any, Generic, TypeVar

import sympy as sp
from flint import arb, ctx

from ..arithmetic.balls import UNKNOWN, ZERO, magnitude, tighter
from ..arithmetic.jets import Jet, jet
from ..arithmetic.normal import quantile
from ..arithmetic.roots import ROUGH
from ..formulas.numbers import ball, is_short
from ..spaces.protocols import Spectrum
from ..subgraphs.multigraph import Multigraph
from ..subgraphs.statistics import FOUR_CYCLES, Overlap, SubgraphCount

Weight = TypeVar("Weight", arb, Jet)  # exact sympy numbers serve too


@dataclass(frozen=True)
class Weights(Generic[Weight]):
    """All that one statistic's moments need."""

    statistic: SubgraphCount
    p: Weight
    skew: Weight  # s
    unit: Weight  # the variance of an edge
    blocks: Mapping[Multigraph, Weight]
    terms: Mapping[Overlap, int]

    @classmethod
    def of(
        cls, statistic: SubgraphCount, terms: Mapping[Overlap, int], edge: tuple, weight: Callable[[Multigraph], Any]
    ) -> Weights:
        """`edge` holds p, the skew and the unit."""
        blocks, (p, skew, unit) = dict.fromkeys(block for term in terms for block in term.blocks), edge
        return cls(statistic, p, skew, unit, {block: weight(block) for block in blocks}, terms)

    def as_jets(self: Weights[arb], raw: bool = False) -> Weights[Jet]:
        """If `raw`, of A - p."""
        x = (self.p * (1 - self.p)).sqrt() if raw else arb(1)
        edge = jet(self.p), jet(self.skew * x), jet(self.unit * x * x)
        return Weights.of(self.statistic, self.terms, edge, lambda block: jet(self.blocks[block] * x**block.size))

    @property
    def weight(self) -> Weight:
        """Of one copy."""
        return self.blocks.get(self.statistic.canonical, self.unit - self.unit)

    def mean(self, n: int) -> Weight:
        return self.statistic.copies(n) * self.weight

    def variance(self, n: int) -> Weight:
        return self.statistic.copies(n) * self.variance_per_copy(n)

    def variance_per_copy(self, n: Weight | int) -> Weight:
        by_new = defaultdict[int, list[Weight]](list)
        for (new, skewed, dropped, blocks), ways in self.terms.items():
            factors = [self.skew] * skewed + [self.unit] * dropped + [self.blocks[x] for x in blocks]
            by_new[new].append(reduce(mul, factors) * ways)
        others: Any = n - self.statistic.graph.order
        terms = (
            math.prod((others - i for i in range(new)), start=reduce(add, group)) / math.factorial(new)
            for new, group in by_new.items()
        )
        return reduce(add, terms)

    def separation(self: Weights[arb], n: int) -> arb:
        """The squared mean, over the squared sum of the deviations with geometry and without."""
        deviations = self.variance(n).nonnegative_part().sqrt() + arb(self.statistic.copies(n)).sqrt()
        return self.mean(n) * self.mean(n) / (deviations * deviations)


class CountMoments:
    """Of one statistic, under a kernel in one dimension."""

    def __init__(self, spectrum: Spectrum, statistic: SubgraphCount, n: int | None = None) -> None:
        """If only one n will be asked for, terms that are small at it are found to fewer bits."""
        self.spectrum, self.statistic, self.n = spectrum, statistic, n
        self.terms = statistic.overlaps("homogeneous" in spectrum.traits, spectrum.kernel.is_chance)
        self._balls: dict[int, Weights[arb]] = {}

    @cached_property
    def exact(self) -> Weights | None:
        spectrum = self.spectrum
        if not spectrum.is_algebraic or (p := spectrum.density().value) is None or not _is_exact(p):
            return None
        found = Weights.of(self.statistic, self.terms, (p, (1 - 2 * p) / sp.sqrt(p * (1 - p)), sp.S.One), self._exactly)
        return found if all(map(_is_exact, found.blocks.values())) else None

    def _exactly(self, block: Multigraph) -> sp.Expr | None:
        return (self.spectrum.trace(block.size) if block.is_cycle else self.spectrum.signed_weight(block)).value

    def balls(self, bits: int) -> Weights[arb]:
        """To about this many bits each."""
        if bits not in self._balls:
            with ctx.workprec(bits + 64):
                self._balls[bits] = self._numeric(bits)
        return self._balls[bits]

    def _numeric(self, bits: int) -> Weights[arb]:
        numbers, known = self.spectrum.numeric, self.spectrum.known_density()
        trace = cache(lambda m: numbers.trace(m, bits) if m > 2 else arb(1))
        trace(self.statistic.graph.order)
        p, q = numbers.densities(bits) if known is None else (ball(known, {}), ball(1 - known, {}))
        skew = (q - p) / (p * q).sqrt() if self.spectrum.kernel.is_chance else arb(2).sqrt()

        def cycle_size(m: int) -> arb:
            """Where points are not alike, a long cycle costs more than the weight that it would be set against."""
            if m < 3 or "homogeneous" in self.spectrum.traits:
                return trace(m)
            bound = numbers.trace(4, ROUGH).abs_upper() ** (m / 4)
            return bound if self.n is None else bound.max(arb(self.n) ** (1 - m // 2) / 8)

        def weight(block: Multigraph) -> arb:
            """With k new vertices, it is needed only beside the cycle on 2k + 2. No edge passes 1/sqrt(p(1 - p))."""
            if block.is_cycle and block.size > 2:
                return trace(block.size)
            if block == self.statistic.canonical:
                return self.spectrum.block_weight(block, bits)
            terms = [x for x in self.terms if block in x.blocks and not (x.skewed and skew.is_zero())]
            if not terms:
                return ZERO  # it is multiplied by 0
            enough = min(magnitude(cycle_size(2 * x.new + 2) / skew.abs_upper() ** x.skewed) for x in terms) - bits - 1
            is_bounded = self.spectrum.kernel.is_chance and _has_two_wedges(block)
            crude = trace(4) * arb(0, 1) * (p * q).rsqrt() ** (block.size - 4) if is_bounded else UNKNOWN
            return tighter(crude, self.spectrum.block_weight(block, bits, enough))

        return Weights.of(self.statistic, self.terms, (p, skew, arb(1)), weight)


def doubled_edges(spectrum: Spectrum, n: int, bits: int) -> tuple[arb, arb]:
    """The mean and the variance of the sum of (A^2 - 1)/sqrt(2), over centred real-valued edges."""
    with ctx.workprec(bits + 64):
        pair, fourth = (spectrum.block_weight(Multigraph(2, ((0, 1, m),)), bits) for m in (2, 4))
        variance = 1 + arb(8).sqrt() * pair + arb(6).sqrt() * fourth - pair * pair
        if "homogeneous" not in spectrum.traits:
            variance += 2 * (n - 2) * (spectrum.block_weight(Multigraph(3, ((0, 1, 2), (0, 2, 2))), bits) - pair * pair)
        return math.comb(n, 2) * pair, math.comb(n, 2) * variance


def _is_exact(value: sp.Expr | None) -> bool:
    return value is not None and not value.is_Float and is_short(value)


def _has_two_wedges(block: Multigraph) -> bool:
    """Two vertices of degree 2 that are not neighbours. By Cauchy-Schwarz they then give tr kappa^4 at most."""
    rows = block.rows()
    return any(j not in rows[i] for i, j in combinations([i for i in rows if len(rows[i]) == 2], 2))


def margin(mean: arb, variance: arb, null_variance: int, level: arb) -> arb:
    """By how many deviations the mean passes the critical value of the test that looks in its direction."""
    return (abs(mean) - quantile(level) * arb(null_variance).sqrt()) / variance.sqrt()


def work_share(statistic: SubgraphCount) -> float:
    """Of the usual budget, for each weight. The variance of 4-cycles needs a dozen."""
    return 0.1 if statistic == FOUR_CYCLES else 1
