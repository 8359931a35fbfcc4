"""`distance`: the Gaussian distance kernel, whose wedges show its geometry far beyond the sphere's threshold."""

from __future__ import annotations

import math
from dataclasses import dataclass

import sympy as sp

from .. import limits
from ..arithmetic.answers import Answer, gather
from ..declaration import command
from ..errors import InputError
from ..formulas.numbers import ball
from ..formulas.quantities import Quantity, read_digits, read_dimension, read_series, read_vertices
from ..formulas.symbols import D, N, T
from ..gaussian.distance import BETA, DENSITY, GAMMA, determinant
from ..gaussian.distance_values import FormulaWriter, moment_of, read_parameters
from ..gaussian.wedges import wedge_law, wedge_root
from ..isolation import isolated
from ..report.base import Report, View
from ..report.gaussian import distance_report
from ..report.headlines import Headline, of_distance
from ..results import Result
from ..subgraphs.patterns import Pattern, read_pattern
from .threshold import threshold


@dataclass(frozen=True, eq=False, repr=False)
class Reach(Result):
    """The dimension up to which a count shows geometry: its `law` as n grows, and its `value` at n."""

    law: sp.Expr | None
    value: sp.Expr | None
    status: str
    proved_lower: sp.Expr | None
    proved_upper: sp.Expr | None


@dataclass(frozen=True, eq=False, repr=False)
class Distance(Report):
    """`wedge` is for these Gaussian points, and `sphere` is d_test of the same kernel on the sphere."""

    view = View(distance_report, of_distance)
    gamma: sp.Expr
    beta: sp.Expr
    d: sp.Expr
    n: sp.Expr | None
    graph: str
    series: int | None
    digits: int
    p: sp.Expr | None
    probability: sp.Expr | None
    moment: sp.Expr | None
    wedge: Reach
    sphere: Reach
    notes: tuple[str, ...]

    @property
    def is_asymptotic(self) -> bool:
        return self.series is not None

    def headlines(self) -> list[Headline]:
        return [x for x in super().headlines() if self.graph or x.path not in ("probability", "moment")]


@command("--gamma 1/2 --beta 1 -d 100 -n 1000 --graph wedge")
@isolated
def distance(
    gamma: Quantity = "gamma",
    beta: Quantity = "beta",
    d: Quantity | None = None,
    *,
    n: Quantity | None = None,
    graph: Pattern = None,
    series: Quantity | None = None,
    digits: Quantity = 15,
) -> Distance:
    """The kernel gamma exp(-beta |x - y|^2/2) on points from N(0, I/d).

    Parameters
    ----------
    n
        The number of vertices; without it, laws only.

    Returns
    -------
    Distance
        With the `probability` that all the graph's edges are there, and their signed `moment`.

    Examples
    --------
    >>> distance("1/2", 1).wedge.law.evalf(6)
    0.1127*n**1.5
    >>> distance(0.9, 2, 10**12, graph="triangle").moment
    1.03305029662283e-24
    """
    count = read_series(series, d)
    values, pattern = read_parameters(gamma, beta), read_pattern(graph)
    if pattern.has_loop or pattern.order > limits.DISTANCE_VERTICES:
        raise InputError(f"the graph must have no loop, and at most {limits.DISTANCE_VERTICES} vertices")
    writer = FormulaWriter({**values, D: D if d is None else read_dimension(d)}, count, read_digits(digits))
    vertices = None if n is None else read_vertices(n)
    answers = {
        "p": writer.write(DENSITY),
        "probability": writer.write(determinant(pattern.order, [edge[:2] for edge in pattern.edges]).probability()),
        "moment": moment_of(pattern, writer),
        "wedge": wedge_root(values, vertices, writer.digits),
    }
    law, root = wedge_law(values), answers["wedge"].value
    if root is not None and not abs(ball(law, {N: vertices}).log() - math.log(root)) < math.log(2):
        answers["wedge.law"] = Answer(None, "it differs from the value by over a factor of 2: the limit has not set in")
    proved = N ** sp.Rational(3, 2) if values[GAMMA] != 1 else None
    sphere, remark = _on_the_sphere(values, vertices, writer.digits)
    return Distance(
        gamma=values[GAMMA],
        beta=values[BETA],
        d=writer.values[D],
        n=vertices,
        graph=str(pattern),
        series=count,
        digits=writer.digits,
        p=answers["p"].value,
        probability=answers["probability"].value,
        moment=answers["moment"].value,
        wedge=Reach(law, root, "conjectured", proved, None),
        sphere=sphere,
        notes=tuple(gather([*answers.items(), ("sphere", Answer(None, remark))])),
    )


def _on_the_sphere(values: dict[sp.Symbol, sp.Expr], n: sp.Expr | None, digits: int) -> tuple[Reach, str]:
    kernel = values[GAMMA] * sp.exp(values[BETA] * (T - 1))
    try:
        found = threshold(kernel, n if kernel.free_symbols == {T} else None, digits=digits).d_test
        remark = (
            "" if found.value is not None or n is None or kernel.free_symbols != {T} else "no root was found at this n"
        )
        return Reach(found.law, found.value, found.status, found.proved_lower, found.proved_upper), remark
    except InputError as refusal:
        return Reach(None, None, "conjectured", None, None), str(refusal)
