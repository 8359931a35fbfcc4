"""`distance`: the Gaussian distance kernel, whose wedges show its geometry far beyond the sphere's threshold."""

from __future__ import annotations

import math
from dataclasses import dataclass

import sympy as sp

from .. import limits
from ..arithmetic.answers import Answer, gather, shown
from ..arithmetic.digits import bits_for
from ..arithmetic.search import Search, Undecided
from ..errors import InputError
from ..formulas.numbers import ball
from ..formulas.products import product
from ..formulas.quantities import Quantity, read_digits, read_dimension, read_series, read_vertices
from ..formulas.symbols import D, N, T
from ..gaussian.distance import BETA, DENSITY, GAMMA, WEDGE, determinant
from ..gaussian.distance_values import FormulaWriter, moment_of, read_parameters
from ..isolation import isolated
from ..results import Report, Result
from ..spaces.sphere.ranges.curves import FormulaCurve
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
    """Points from N(0, I/d), joined with probability gamma exp(-beta |x - y|^2/2).

    `probability` is that of the graph's edges all being present, and `moment` is E prod (A - p)/sqrt(p(1 - p)) over
    them. Without d they are formulas, or the first `series` terms in 1/d.

    >>> distance("1/2", 1).wedge.law
    n**(3/2)/(2*(-1 + 2*E))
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
        "wedge": _wedge_root(values, vertices, writer.digits),
    }
    law, root = _wedge_law(values), answers["wedge"].value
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


def _wedge_law(values: dict[sp.Symbol, sp.Expr]) -> sp.Expr:
    """Lemma 27 gives the standardised wedge as p beta^2/(2(1 - p) d), with p = gamma e^-beta in the limit."""
    gamma, beta = values[GAMMA], values[BETA]
    return product(beta**2 / 2 * N ** sp.Rational(3, 2), [(sp.exp(beta) / gamma - 1, -1)])


def _wedge_root(values: dict[sp.Symbol, sp.Expr], n: sp.Expr | None, digits: int) -> Answer:
    """The largest d with n^3 moment^2 = 1. The search starts above it, as the moment is under beta^2/d + 1/d^2."""
    if n is None or not all(x.is_number for x in values.values()):
        return Answer(None, "" if n is None else "a value needs gamma and beta")
    curve = FormulaCurve(WEDGE * N ** sp.Rational(3, 2), {**values, N: n})
    try:
        root = Search(curve, bits_for(digits)).first_root(
            sp.Integer(4 * (math.isqrt(n.p**3) + 1) * limits.DISTANCE_BETA**2), sp.S.One
        )
    except Undecided as reason:
        return Answer(None, str(reason))
    if root is None:
        return Answer(None, "there is no root: n^3 times the squared wedge stays below 1 for every d >= 1")
    return shown(root.x, digits)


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
