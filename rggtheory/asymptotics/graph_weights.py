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
from typing import Any

import sympy as sp
from flint import fmpq
from gmpy2 import mpq

from .. import limits, work
from ..errors import Exhausted, TooLarge
from ..subgraphs.catalogue import shape_of
from ..subgraphs.covers import Cell, Covers, Loads
from ..subgraphs.multigraph import Multigraph
from .limit_spectrum import LimitSpectrum
from .regimes import Monomial, NoLaw
from .series import Series

Factors = tuple[tuple[int, int], ...]  # each edge's multiplicity and load, sorted


def graph_weight(spectrum: LimitSpectrum, graph: Multigraph, count: int = 1) -> Series:
    """Of kappa, to `count` terms if the spectrum is deep enough."""
    parts = graph.parts(spectrum.is_homogeneous)
    if any(part.size == 1 for part in parts) or any(j % 2 for j in graph.degrees) and spectrum.is_odd:
        return spectrum.space.order(None)
    scale = spectrum.space.term(1 if spectrum.is_chance else 1 / sp.sqrt(graph.edge_symmetry))
    try:
        return reduce(mul, [_part_weight(spectrum, part, count) for part in parts], scale)
    except Exhausted:
        raise NoLaw("the graph has too many covers by cycles") from None


def _part_weight(spectrum: LimitSpectrum, part: Multigraph, count: int) -> Series:
    if part.order > 2 and part.is_cycle and spectrum.is_homogeneous:
        return spectrum.trace(part.size)
    return (
        spectrum.of_power(part.size, 0) if part.order == 2 else spectrum.by_covers(part, count)
    ) * spectrum.standardiser**part.size


def by_cycles(spectrum: LimitSpectrum, block: Multigraph, count: int) -> Series:
    """Where all points are alike."""
    covers, unseen = Covers(block, spectrum.bears), spectrum.space.order(spectrum.unseen_weight(block))
    total = (counting := _CycleSum(spectrum, covers, count, False)).upon(unseen)
    if len(total.terms) < count and total.error is not None and total.error == counting.doubt:
        with suppress(TooLarge, Exhausted, NoLaw), work.allowance(min(count, 4) * limits.LAW_WORK):
            total = _CycleSum(spectrum, covers, count, True).upon(unseen)
    return total


class CoverSum:
    """A piece of a cover is worth d, or less by the factor `worth` for each that is missing from the most."""

    def __init__(self, spectrum: LimitSpectrum, covers: Any, count: int, worth: Monomial) -> None:
        self.spectrum, self.space, self.covers, self.count, self.worth = spectrum, spectrum.space, covers, count, worth
        self.orders = tuple(m for *_, m in covers.graph.edges)

    def upon(self, total: Series) -> Series:
        """Far past the first cover, it is the bound that is too loose: a deeper spectrum will tighten it."""
        longest = math.inf
        for length, pieces, bound in self._cells():
            if self._is_negligible(bound, total) or length > longest:
                return (total + self.space.order(bound)).settled()
            if cell := self.covers.of(length, pieces):
                total = self.with_cell(total, cell).settled()
                longest = min(longest, length + self.space.depth + 3 * self.count)
        return total

    def with_cell(self, total: Series, cell: Cell) -> Series:
        raise NotImplementedError

    def factors(self, loads: Loads) -> Factors:
        return tuple(sorted(zip(self.orders, loads, strict=True)))

    def product(self, factors: Factors) -> Series:
        return reduce(mul, [self.spectrum.of_power(*x) ** r for x, r in Counter(factors).items()])

    def _is_negligible(self, size: Monomial, total: Series) -> bool:
        compare, wanted = self.space.regime.compare, total.terms[self.count - 1 : self.count]
        return (
            total.error is not None and compare(size, total.error) <= 0 or any(compare(size, x) < 0 for x, _ in wanted)
        )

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
                cells[length, mpq(fewer)] = bound.times(self.worth.power(fewer - cycles))
            if cycles.denominator == 1:
                yield length, int(cycles), bound


class _CycleSum(CoverSum):
    """Couplings are exact, or else only counted. `doubt` is the part of the error that exact ones would remove."""

    def __init__(self, spectrum: LimitSpectrum, covers: Covers, count: int, is_exact: bool) -> None:
        super().__init__(spectrum, covers, count, spectrum.space.d().lead.monomial)
        self.is_exact, self._seen = is_exact, set[Loads]()
        self.doubt: Monomial | None = None

    def with_cell(self, total: Series, cell: Cell) -> Series:
        """Loads that were met with more cycles are done."""
        groups = defaultdict[Factors, dict[Loads, Fraction]](lambda: defaultdict(Fraction))
        cycles = len(next(iter(cell))[1])
        for (loads, _), ways in cell.items():
            if loads not in self._seen:
                groups[self.factors(loads)][loads] += ways
        self._seen.update(loads for loads, _ in cell)
        for factors, group in groups.items():
            product = self.product(factors)
            lead = product * self.space.d(cycles) * fmpq(*sum(group.values()).as_integer_ratio())
            doubt = (lead * self.space.d(-1)).size
            if self.is_exact and doubt is not None and not self._is_negligible(doubt, total):
                total += product * self._couplings(group)
            else:
                total, self.doubt = total + lead + self.space.order(doubt), self.space.regime.largest(self.doubt, doubt)
        return total

    def _couplings(self, group: Iterable[Loads]) -> Series:
        edges, total = self.covers.graph.edges, self.space.order(None)
        loaded = (Multigraph.of((i, j, k) for (i, j, _), k in zip(edges, loads, strict=True)) for loads in group)
        for (graph, _), copies in Counter(map(shape_of, loaded)).items():
            total += reduce(mul, map(self.spectrum.coupling, graph.blocks()), self.space.term(copies))
        return total
