"""`patterns`: which small graph's signed count sees a kernel's geometry furthest."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import sympy as sp

from .. import limits
from ..arithmetic.answers import Answer, gather
from ..declaration import command
from ..formulas.quantities import Quantity, read_digits, read_integer, read_vertices
from ..isolation import isolated
from ..kernels.kernel import KernelSource, Parameters
from ..latent import channel_of, read_model
from ..parallel import with_progress
from ..report.base import Report, View
from ..report.headlines import of_patterns
from ..report.patterns import patterns_latex, patterns_report
from ..results import EagerResult, deferred
from ..thresholds.ranking import Ranked, Ranking


@dataclass(frozen=True, eq=False, repr=False)
class PatternRow(EagerResult):
    """A graph on v vertices, with the `weight` Phi. `law` and `value` solve n^v Phi^2 = 1 for d.

    `signal` is Phi times the root of the number of copies: the shift of its signed count, in null deviations.
    """

    name: str
    graph: str
    vertices: int
    edges: int
    weight: sp.Expr | None
    law: sp.Expr | None
    signal: sp.Expr | None
    reason: str | None  # why there is no law
    _root: Callable[[], Answer] = field(repr=False)

    @deferred
    def value(self) -> sp.Expr | None:
        return self._root().value

    @deferred
    def remark(self) -> str | None:
        """Why the value lacks digits, or is missing."""
        return self._root().remark or None


@dataclass(frozen=True, eq=False, repr=False)
class Patterns(Report):
    """`rows` has the furthest reach first. `advantage` sums the squared signals of all graphs, connected or not."""

    view = View(patterns_report, of_patterns, "the reach or the signal of the best graphs", {"ranking": "ranking"})
    kernel: str
    latent: str
    channel: str
    place: str
    vertices: int
    n: sp.Expr | None
    d: sp.Expr | None
    digits: int
    rows: tuple[PatternRow, ...]
    advantage: sp.Expr | None
    assumptions: tuple[str, ...]
    notes: tuple[str, ...]

    def kind_of(self, key: str, low: sp.Expr, high: sp.Expr) -> str | None:
        return "estimated" if key.endswith(".value") else None

    def to_dict(self, floats: bool = False) -> dict[str, Any]:
        _ = [row.value for row in with_progress(self.rows, "root")]
        return super().to_dict(floats)

    @isolated
    def to_latex(self) -> str:
        """The table, ready to paste. Notes become comments. It needs amsmath."""
        return patterns_latex(self)


@command('--kernel "logistic(2t - 1)" -n 1000 -d 30 --vertices 4')
@isolated
def patterns(
    kernel: KernelSource,
    n: Quantity | None = None,
    d: Quantity | None = None,
    *,
    vertices: Quantity = 5,
    digits: Quantity = 15,
    latent: str = "sphere",
    channel: str | None = None,
    params: Parameters = None,
    density: Quantity | None = None,
) -> Patterns:
    """Every small graph, ranked by how far its signed count sees the geometry.

    A graph is listed if its weight is not 0, and is no product of smaller graphs' weights. For real-valued edges,
    so is each multigraph with at most one edge more than `vertices`.

    Parameters
    ----------
    n
        The number of vertices of the random graph. It gives each root; and with d, the signals and the advantage.
    d
        The dimension; without it, the weights' leading terms.
    vertices
        The most that a pattern may have: from 3 to 7 (default 5).

    Returns
    -------
    Patterns

    Examples
    --------
    >>> for row in patterns("(1 + t)/2", vertices=4).rows:
    ...     print(row.name, row.weight, row.law)
    triangle d**(-2) n**(3/4)
    square d**(-3) n**(2/3)
    """
    (read, space, *_), digits = read_model(kernel, params, density, latent, channel), read_digits(digits)
    size, dimension = None if n is None else read_vertices(n), None if d is None else space.dimension(d)
    most = read_integer(vertices, "the number of vertices of a pattern", 3, limits.RANKED_VERTICES)
    ranking = Ranking(space, read, most, size and size.p, dimension, digits)
    ranking.refuse_early()
    found = {x: answers for x in with_progress(ranking.candidates(), "graph") if (answers := ranking.answers(x))}
    rows, advantage = ranking.ranked(list(found)), ranking.advantage()
    named = [(f"{key} of {x.criterion.name}", found[x][key]) for x in rows for key in ("weight", "signal")]
    return Patterns(
        read.text,
        space.name,
        channel_of(space),
        space.place,
        most,
        size,
        dimension,
        digits,
        tuple(_row(ranking, x, found[x]) for x in rows),
        advantage.value,
        ranking.assumptions(),
        (*ranking.notes(), *gather([("advantage", advantage), *named])),
    )


def _row(ranking: Ranking, ranked: Ranked, answers: dict[str, Answer]) -> PatternRow:
    graph, (weight, law, signal) = ranked.shape.graph, (x.value for x in answers.values())
    about = (ranked.criterion.name, str(graph), graph.order, graph.size)
    return PatternRow(*about, weight, law, signal, answers["law"].remark or None, partial(ranking.root, ranked))
