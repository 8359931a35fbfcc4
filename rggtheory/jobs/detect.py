"""`detect`: whether a given graph's signed triangles set it apart from G(n, p), and what dimension that would imply."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import sympy as sp

from .. import limits
from ..declaration import command
from ..errors import InputError
from ..files.formats import ReadAs, ReadOptions
from ..formulas.quantities import Quantity, read_digits, read_integer, read_probability, read_seed, read_vertices
from ..formulas.symbols import N
from ..graphs.counts import Count, SignedCounts, decimal_from
from ..graphs.null import against_gnp, triangle_z
from ..graphs.reading import read_graph
from ..graphs.rewiring import FEWEST_DRAWS, default_draws, rewired_triangles
from ..graphs.simple import Graph
from ..inference.confidence import Inversion, Limits, Observation
from ..isolation import isolated
from ..kernels.kernel import Kernel, KernelSource, Parameters, read_kernel, require_numbers
from ..parallel import read_jobs
from ..report.base import Report, View
from ..report.graphs import detection_report
from ..report.headlines import of_detect
from ..results import EagerResult, Result, deferred

RULED_OUT = 0.01
_UNUSUAL_WEDGES = 3.3  # a z that G(n, p) passes once in 1000 times
_DIMENSION_DIGITS = 6
_ALTERNATIVES = {(): "excess", (1,): "excess", (-1,): "deficit", (-1, 1): "either"}  # by the signs of the mean count


@dataclass(frozen=True, eq=False, repr=False)
class SameDegrees(Result):
    """Of the triangles in random graphs with the same degrees. `p_value` is the chance of as many as seen, or more."""

    z: sp.Expr | None
    p_value: sp.Expr
    mean: sp.Expr
    deviation: sp.Expr | None
    draws: int


@dataclass(frozen=True, eq=False, repr=False)
class Dimension(Result):
    """The d at which the kernel's mean count is the observed one. `low` to `high` are those that the count allows.

    There is none if the model `failed` on the graph's `degrees`, `density`, `triangles` or `four_cycles`.
    """

    kernel: str
    value: sp.Expr | None
    low: sp.Expr | None
    high: sp.Expr | None
    confidence: sp.Expr
    failed: str | None
    remark: str | None


class _Draws(NamedTuple):
    """As the user gave them."""

    asked: int | None
    seed: int | None
    jobs: int | None


@dataclass(frozen=True, eq=False, repr=False)
class Detection(EagerResult, Report):
    """`p_value` is of the `alternative`: an `excess`; a `deficit`, if the kernel's mean count is negative; or `either`.

    `departure` names the side whose own p-value is within the level, if any is. `method` says how they were found:
    `normal`, `simulation` or `poisson`.
    """

    view = View(detection_report, of_detect)
    n: int
    edges: int
    density: sp.Expr
    read_as: ReadAs | None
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
    _counts: SignedCounts = field(repr=False)
    _draws: _Draws = field(repr=False)
    _notes: tuple[str, ...] = field(repr=False)

    @deferred
    def wedges(self) -> Count:
        return self._counts.count("wedges", self.digits)

    @deferred
    def four_cycles(self) -> Count:
        return self._counts.count("four_cycles", self.digits)

    @deferred
    def degree_p_value(self) -> sp.Expr:
        """For degrees so unequal, under G(n, p) or any spherical model. It errs on the large side."""
        return sp.Float(self._counts.degree_p_value, 2)

    @deferred
    def degrees_rule_out(self) -> bool:
        """Whether they rule out both, at the 1% level. Triangles beyond G(n, p)'s are then no evidence of geometry."""
        return self._counts.degree_p_value < RULED_OUT

    @deferred
    def same_degrees(self) -> SameDegrees | None:
        """By default only where the degrees rule out G(n, p)."""
        if not self._draw_count:
            return None
        counts = rewired_triangles(self._counts.graph, self._draw_count, self._draws.seed or 0, self._draws.jobs)
        mean, deviation = counts.mean(), counts.std(ddof=1) if len(counts) > 1 else None
        return SameDegrees(
            z=sp.Float((self.triangles - mean) / deviation, min(self.digits, 3)) if deviation else None,
            p_value=sp.Rational(1 + int((counts >= self.triangles).sum()), 1 + len(counts)),
            mean=sp.Float(mean, min(self.digits, 6)),
            deviation=None if deviation is None else sp.Float(deviation, min(self.digits, 3)),
            draws=len(counts),
        )

    @deferred
    def notes(self) -> tuple[str, ...]:
        notes, (count, seed, jobs) = list(self._notes), self._draws
        if count is None and self._has_unusual_degrees and not self._draw_count:
            notes.append(
                f"the graph is too large to rewire by default: for that test give draws, such as {FEWEST_DRAWS}"
            )
        if seed is not None and not (self.trials or self._draw_count) or jobs is not None and not self._draw_count:
            notes.append(f"no graph was drawn for which {'a seed' if jobs is None else 'jobs'} would matter")
        return tuple(notes)

    @property
    def _has_unusual_degrees(self) -> bool:
        return self.degrees_rule_out or abs(self._counts.score("wedges")) > _UNUSUAL_WEDGES

    @property
    def _draw_count(self) -> int:
        if self._draws.asked is not None:
            return self._draws.asked
        return default_draws(self._counts.graph) if self._has_unusual_degrees else 0


@command('friends.csv --kernel "hard(p)"', file="graph")
@isolated
def detect(
    graph: Any,
    kernel: KernelSource | None = None,
    *,
    n: Quantity | None = None,
    level: Quantity = "1/20",
    trials: Quantity | None = None,
    draws: Quantity | None = None,
    seed: Quantity | None = None,
    jobs: Quantity | None = None,
    digits: Quantity = 15,
    params: Parameters = None,
    density: Quantity | None = None,
    format: str | None = None,
    header: bool | None = None,
    columns: Any = None,
    comments: bool | None = None,
) -> Detection:
    """Test a real network for geometry, by its triangles: against G(n, p), and against graphs with its degrees.

    The test looks for an excess, unless a kernel's mean count is negative.

    Parameters
    ----------
    graph
        A file of edges, an adjacency matrix, Matrix Market, GML, GraphML, GEXF or Pajek. Python also takes a
        networkx or igraph graph, a pandas frame, a matrix or a list of pairs.
    kernel
        Find the dimension that this kernel implies, if it fits. One free parameter is set to give the density.
    n
        The number of vertices, if some are isolated and so not in the file.
    trials
        Simulate the p-value with this many graphs (default: only if it is needed).
    draws
        Test against this many graphs with the same degrees (default: if they are unusual).
    seed
        For both (default 0).
    format
        Of the file: edges, bipartite, matrix, mtx, npy, gml, graphml, gexf or pajek.
    columns
        The two ends of an edge, by name or by number from 1.

    Returns
    -------
    Detection

    Examples
    --------
    >>> import networkx as nx
    >>> found = detect(nx.les_miserables_graph(), draws=99, digits=6)
    >>> found.z, found.degrees_rule_out, found.same_degrees.p_value
    (52.8357, True, 1/100)
    """
    digits, size = read_digits(digits), read_probability(level, "the level")
    count = None if trials is None else read_integer(trials, "the number of trials", 1, limits.TRIALS)
    asked = None if draws is None else read_integer(draws, "the number of draws", 0, limits.TRIALS)
    drawn = _Draws(asked, None if seed is None else read_seed(seed), read_jobs(jobs))
    if kernel is None and (params or density is not None):
        raise InputError("parameters and a density belong to a kernel: give one, or leave them out")
    read = None if kernel is None else read_kernel(kernel, params, density)
    reading, vertices = ReadOptions(format, header, columns, comments), None if n is None else read_vertices(n).p
    simple, loops, weights_ignored, notes, read_as = read_graph(graph, reading, vertices)
    if not 0 < simple.density < 1:
        raise InputError(f"the graph has {'every' if simple.edges else 'no'} edge, so there is nothing to test")
    if is_fitted := read is not None and bool(read.parameters) and density is None:
        read = read_kernel(kernel, params, simple.density)
    test, counts = against_gnp(simple, count, drawn.seed or 0, digits), SignedCounts(simple)
    inversion = None if read is None else _inversion(read, simple, is_fitted, size, digits)
    alternative = _ALTERNATIVES[tuple(sorted(inversion.signs())) if inversion else ()]
    return Detection(
        n=simple.n,
        edges=simple.edges,
        density=sp.Rational(simple.density),
        read_as=read_as,
        loops_dropped=loops,
        weights_ignored=weights_ignored,
        level=size,
        digits=digits,
        triangles=simple.triangles,
        signed_triangles=sp.Rational(simple.signed_triangles(simple.density)),
        z=decimal_from(lambda: triangle_z(simple), digits),
        p_value=test.p_value(alternative),
        alternative=alternative,
        excess_p_value=test.excess,
        deficit_p_value=test.deficit,
        departure=test.departure(size),
        method=test.method,
        trials=test.trials,
        dimension=None if inversion is None else _dimension(inversion, counts, size),
        _counts=counts,
        _draws=drawn,
        _notes=(*notes, *filter(None, [test.remark])),
    )


def _inversion(kernel: Kernel, graph: Graph, is_fitted: bool, level: sp.Expr, digits: int) -> Inversion:
    require_numbers(kernel)
    seen = Observation(graph.n, sp.Rational(graph.density), sp.Rational(graph.signed_triangles(graph.density)))
    return Inversion(kernel.at(N, sp.Integer(graph.n)), seen, is_fitted, level, min(digits, _DIMENSION_DIGITS))


def _dimension(inversion: Inversion, counts: SignedCounts, level: sp.Expr) -> Dimension:
    if counts.degree_p_value < RULED_OUT:
        found = Limits(failed="degrees", remark="no dimension is given, as the degrees fit no spherical model")
    else:
        found = inversion.limits(counts.score("wedges"), counts.score("four_cycles"))
    return Dimension(inversion.kernel.text, found.value, found.low, found.high, 1 - level, found.failed, found.remark)
