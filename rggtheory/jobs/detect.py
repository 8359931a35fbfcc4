"""`detect`: whether a given graph's signed triangles set it apart from G(n, p), and what dimension that would imply."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import sympy as sp
from flint import arb

from .. import limits
from ..answers import shown
from ..errors import InputError
from ..graphs.null import against_gnp, degree_p_value, standardised, triangle_z
from ..graphs.reading import read_graph
from ..graphs.simple import Graph
from ..graphs.trials import PATTERNS, copies
from ..isolation import isolated
from ..kernels.kernel import Kernel, KernelSource, Parameters, read_kernel, require_numbers
from ..kernels.quantities import Quantity, read_digits, read_integer, read_probability, read_seed, read_vertices
from ..kernels.symbols import N
from ..numeric.digits import bits_for
from ..numeric.enclosures import refine
from ..results import Report, Result, Settled, deferred
from ..thresholds.confidence import Inversion, Observation

RULED_OUT = 0.01
_DIMENSION_DIGITS = 6
_ALTERNATIVES = {(): "excess", (1,): "excess", (-1,): "deficit", (-1, 1): "either"}  # by the signs of the mean count


@dataclass(frozen=True, eq=False, repr=False)
class Count(Result):
    """A signed sum, and that over its deviation under G(n, p)."""

    signed: sp.Expr
    z: sp.Expr | None


@dataclass(frozen=True, eq=False, repr=False)
class Dimension(Result):
    """The d at which the kernel's mean count is the observed one. `low` to `high` are those that the count allows."""

    kernel: str
    value: sp.Expr | None
    low: sp.Expr | None
    high: sp.Expr | None
    confidence: sp.Expr
    remark: str | None


@dataclass(frozen=True, eq=False, repr=False)
class Detection(Settled, Report):
    """`p_value` is of the `alternative`: an `excess`; a `deficit`, if the kernel's mean count is negative; or `either`.

    `departure` names the side whose own p-value is within the level, if any is. `method` says how they were found:
    `normal`, `simulation` or `poisson`.
    """

    n: int
    edges: int
    density: sp.Expr
    loops_dropped: int
    weights_ignored: bool
    level: sp.Expr
    digits: int
    triangles: int
    signed_triangles: sp.Expr
    z: sp.Expr | None
    p_value: sp.Expr | None
    alternative: str
    excess_p_value: sp.Expr | None
    deficit_p_value: sp.Expr | None
    departure: str | None
    method: str
    trials: int | None
    dimension: Dimension | None
    notes: tuple[str, ...]
    _graph: Graph = field(repr=False)

    @deferred
    def wedges(self) -> Count:
        return self._count(self._graph.signed_wedges, "wedges")

    @deferred
    def four_cycles(self) -> Count:
        return self._count(self._graph.signed_squares, "four_cycles")

    @deferred
    def degree_p_value(self) -> sp.Expr:
        """For degrees so unequal, under G(n, p) or any spherical model. It errs on the large side."""
        scores = (float(z or 0) for z in (self.wedges.z, self.z, self.four_cycles.z))
        return sp.Float(max(degree_p_value(self._graph, *scores), 1e-300), 2)

    @deferred
    def degrees_rule_out(self) -> bool:
        """Whether they rule out both, at the 1% level. Triangles then prove no geometry."""
        return bool(self.degree_p_value < RULED_OUT)

    def _count(self, signed: Callable[[Fraction], Fraction], pattern: str) -> Count:
        count, edges = copies(pattern, self.n), PATTERNS[pattern]
        total, p = signed(self._graph.density), self._graph.density
        return Count(
            sp.Rational(total), _shown(lambda: standardised(total, count, edges, p), self.digits) if count else None
        )


@isolated
def detect(
    graph: Any,
    kernel: KernelSource | None = None,
    *,
    n: Quantity | None = None,
    level: Quantity = "1/20",
    trials: Quantity | None = None,
    seed: Quantity | None = None,
    digits: Quantity = 15,
    params: Parameters = None,
    density: Quantity | None = None,
) -> Detection:
    """Test a graph against G(n, p) by its signed triangles, with p its observed density.

    The graph is a file's name, a networkx graph, a sparse matrix, an array or a list of pairs. `n` adds isolated
    vertices. `trials` forces a simulated p-value. The test looks for an excess, unless a kernel's mean count is
    negative. A kernel also adds the dimension that the count implies, with an interval of confidence 1 - `level`;
    its one free parameter, if it has one, is set to give the observed density.

    >>> import networkx as nx
    >>> found = detect(nx.les_miserables_graph(), digits=6)
    >>> found.z, found.degrees_rule_out
    (52.8357, True)
    """
    digits, size = read_digits(digits), read_probability(level, "the level")
    count = None if trials is None else read_integer(trials, "the number of trials", 1, limits.TRIALS)
    if kernel is None and (params or density is not None):
        raise InputError("parameters and a density belong to a kernel: give one, or leave them out")
    read = None if kernel is None else read_kernel(kernel, params, density)
    simple, loops, weights_ignored, notes = read_graph(graph, None if n is None else read_vertices(n).p)
    if not 0 < simple.density < 1:
        raise InputError(f"the graph has {'every' if simple.edges else 'no'} edge, so there is nothing to test")
    if is_fitted := read is not None and bool(read.parameters) and density is None:
        read = read_kernel(kernel, params, simple.density)
    test = against_gnp(simple, count, read_seed(0 if seed is None else seed), digits)
    inversion = None if read is None else _inversion(read, simple, is_fitted, size, digits)
    alternative = _ALTERNATIVES[tuple(sorted(inversion.signs())) if inversion else ()]
    is_unseeded = seed is not None and test.trials is None
    remarks = [test.remark, "no graph was drawn, so the seed had no part: give trials to simulate" * is_unseeded]
    return Detection(
        n=simple.n,
        edges=simple.edges,
        density=sp.Rational(simple.density),
        loops_dropped=loops,
        weights_ignored=weights_ignored,
        level=size,
        digits=digits,
        triangles=simple.triangles,
        signed_triangles=sp.Rational(simple.signed_triangles(simple.density)),
        z=_shown(lambda: triangle_z(simple), digits),
        p_value=test.p_value(alternative),
        alternative=alternative,
        excess_p_value=test.excess,
        deficit_p_value=test.deficit,
        departure=test.departure(size),
        method=test.method,
        trials=test.trials,
        dimension=None if inversion is None else _dimension(inversion, size),
        notes=(*notes, *filter(None, remarks)),
        _graph=simple,
    )


def _shown(enclose: Callable[[], arb], digits: int) -> sp.Expr | None:
    return shown(refine(enclose, bits_for(digits)), digits).value


def _inversion(kernel: Kernel, graph: Graph, is_fitted: bool, level: sp.Expr, digits: int) -> Inversion:
    require_numbers(kernel)
    seen = Observation(graph.n, sp.Rational(graph.density), sp.Rational(graph.signed_triangles(graph.density)))
    return Inversion(kernel.at(N, sp.Integer(graph.n)), seen, is_fitted, level, min(digits, _DIMENSION_DIGITS))


def _dimension(inversion: Inversion, level: sp.Expr) -> Dimension:
    found = inversion.limits()
    return Dimension(inversion.kernel.text, found.value, found.low, found.high, 1 - level, found.remark)
