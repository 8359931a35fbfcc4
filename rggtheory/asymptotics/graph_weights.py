"""The signed weight of a graph as an asymptotic series.

With kappa = sum of lambda_k N_k P_k on each edge, the weight is a sum over the edges' degrees, or loads, of
prod lambda times a coupling E prod N_k P_k, which does not depend on the kernel. To leading order the coupling counts
the ways to split the loads into as many cycles as possible, times d for each cycle. So covers by cycles are listed, by
their total length and their number, in the order of a bound on what they can add.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from operator import mul

from flint import fmpq
from gmpy2 import mpq

from .. import limits, work
from ..errors import Exhausted, TooLarge
from ..subgraphs.catalogue import shape_of
from ..subgraphs.covers import Covers, Loads
from ..subgraphs.multigraph import Multigraph
from .limit_spectrum import LimitSpectrum
from .regimes import Monomial, NoLaw
from .series import Series

Factors = tuple[tuple[int, int], ...]  # each edge's multiplicity and load, sorted


def graph_weight(spectrum: LimitSpectrum, graph: Multigraph, count: int = 1) -> Series:
    """Of kappa, to `count` terms if the spectrum is deep enough. Blocks are independent."""
    blocks = graph.blocks()
    if any(block.size == 1 for block in blocks) or any(j % 2 for j in graph.degrees) and spectrum.is_odd:
        return spectrum.space.order(None)
    try:
        return reduce(mul, [_block_weight(spectrum, block, count) for block in blocks], spectrum.space.term(1))
    except Exhausted:
        raise NoLaw("the graph has too many covers by cycles") from None


def _block_weight(spectrum: LimitSpectrum, block: Multigraph, count: int) -> Series:
    scale = spectrum.standardiser**block.size
    if block.order == 2:
        return spectrum.of_power(block.size, 0) * scale
    if block.is_cycle:
        return spectrum.trace(block.size)
    covers = Covers(block, lambda m, k: m > 1 or k > 0 and not spectrum.vanishes(k))
    unseen = spectrum.space.order(spectrum.unseen_weight(block))
    total, counted = _CoverSum(spectrum, covers, count, False).upon(unseen)
    if len(total.terms) < count and total.error is not None and total.error == counted:
        with suppress(TooLarge, Exhausted, NoLaw), work.allowance(min(count, 4) * limits.LAW_WORK):
            total = _CoverSum(spectrum, covers, count, True).upon(unseen)[0]
    return total * scale


class _CoverSum:
    """Couplings are exact, or else only counted."""

    def __init__(self, spectrum: LimitSpectrum, covers: Covers, count: int, is_exact: bool) -> None:
        self.spectrum, self.space, self.covers = spectrum, spectrum.space, covers
        self.count, self.is_exact = count, is_exact
        self.orders = tuple(m for *_, m in covers.graph.edges)

    def upon(self, total: Series) -> tuple[Series, Monomial | None]:
        """The sum, and the part of its error that exact couplings would remove."""
        seen, counted = set[Loads](), None
        for length, cycles, bound in self._cells():
            if self._is_negligible(bound, total):
                return (total + self.space.order(bound)).settled(), counted
            found = {x: ways for x, ways in self.covers.of(length, cycles).items() if x not in seen}
            seen.update(found)
            for factors, group in self._by_factors(found).items():
                product = reduce(mul, [self.spectrum.of_power(*x) ** r for x, r in Counter(factors).items()])
                lead = product * self.space.d(cycles) * fmpq(*sum(group.values()).as_integer_ratio())
                doubt = (lead * self.space.d(-1)).size
                if self.is_exact and doubt is not None and not self._is_negligible(doubt, total):
                    total += product * self._couplings(group)
                else:
                    total, counted = total + lead + self.space.order(doubt), self.space.regime.largest(counted, doubt)
            total = total.settled() if found else total
        return total, counted

    def _is_negligible(self, size: Monomial, total: Series) -> bool:
        compare, wanted = self.space.regime.compare, total.terms[self.count - 1 : self.count]
        return (
            total.error is not None and compare(size, total.error) <= 0 or any(compare(size, x) < 0 for x, _ in wanted)
        )

    def _by_factors(self, found: dict[Loads, Fraction]) -> dict[Factors, dict[Loads, Fraction]]:
        groups = defaultdict[Factors, dict[Loads, Fraction]](dict)
        for loads, ways in found.items():
            groups[tuple(sorted(zip(self.orders, loads, strict=True)))][loads] = ways
        return groups

    def _couplings(self, group: Iterable[Loads]) -> Series:
        edges, total = self.covers.graph.edges, self.space.order(None)
        loaded = (Multigraph.of((i, j, k) for (i, j, _), k in zip(edges, loads, strict=True)) for loads in group)
        for (graph, _), copies in Counter(map(shape_of, loaded)).items():
            total += reduce(mul, map(self.spectrum.coupling, graph.blocks()), self.space.term(copies))
        return total

    def _cells(self) -> Iterator[tuple[int, int, Monomial]]:
        """A total length and a number of cycles, with a bound that holds for all later cells too."""
        girth, regime = self.covers.girth, self.space.regime
        envelope = self.spectrum.envelope(girth)
        orders, longest = tuple(sorted(self.orders)), self.orders.count(1)
        cells: dict[tuple[int, mpq], Monomial] = {}

        def open_length(length: int) -> None:
            if (bound := envelope.of(orders, length)) is not None:
                cells[length, mpq(length, girth)] = bound

        open_length(longest)
        while cells:
            top = regime.largest(*cells.values())
            length, cycles = next(cell for cell, bound in cells.items() if bound == top)
            bound = cells.pop((length, cycles))
            if length == longest:
                open_length(longest := longest + 1)
            if (fewer := math.ceil(cycles) - 1) * self.covers.circumference >= length:
                cells[length, mpq(fewer)] = bound.times(self.space.d(fewer - cycles).lead.monomial)
            if cycles.denominator == 1:
                yield length, int(cycles), bound
