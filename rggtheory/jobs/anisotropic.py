"""`anisotropic`: Gaussian points with unequal variances, after Eldan and Mikulincer (EM)."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import sympy as sp
from flint import arb, ctx

from ..arithmetic.answers import Answer, gather, shown
from ..arithmetic.digits import bits_for
from ..declaration import command
from ..errors import InputError
from ..files.formats import ReadAs, ReadOptions
from ..formulas.quantities import Quantity, read_digits, read_vertices
from ..formulas.symbols import D
from ..gaussian.edges import Edges, read_density
from ..gaussian.predictions import leading_orders, lemma_bounds, side_of_theorem2
from ..gaussian.ratios import LimitRatios, Ratios, ratios_of
from ..gaussian.reading import read_source
from ..isolation import isolated
from ..kernels.kernel import Parameters
from ..report.base import Report, View
from ..report.gaussian import anisotropic_report
from ..report.headlines import of_anisotropic
from ..results import EagerResult, FrozenMap, Result, deferred

_NAMES = ("dim3", "dim4")


@dataclass(frozen=True, eq=False, repr=False)
class Crossing(Result):
    """One ratio against n^3. They meet at `n`, for this d; or at d ~ `law`, which is given when d is not."""

    n: sp.Expr | None
    over_n_cubed: sp.Expr | None
    law: sp.Expr | None
    reason: str | None


@dataclass(frozen=True, eq=False, repr=False)
class Anisotropic(EagerResult, Report):
    """`theorem2` is `a` if dim3 < n^3, `b` if dim4 > n^3, and else `gap`. It is evidence about a limit at fixed p.

    With p, `a` also needs a `triangle_signal`, n^3 signed_triangle^2, above 1; and `b` needs one below 1.
    """

    view = View(anisotropic_report, of_anisotropic)
    source: str
    read_as: ReadAs | None
    d: sp.Expr
    n: sp.Expr | None
    p: sp.Expr | None
    digits: int
    dim3: sp.Expr | None
    dim4: sp.Expr | None
    detectable: Crossing
    undetectable: Crossing
    cutoff: sp.Expr | None
    _by_ratios: str | None = field(repr=False)
    _edges: Edges | None = field(repr=False)
    _notes: tuple[str, ...] = field(repr=False)
    _remarks: list[tuple[str, Answer]] = field(repr=False)

    @property
    def is_asymptotic(self) -> bool:
        return self.d == D

    def _kept(self, name: str, answer: Answer) -> sp.Expr | None:
        self._remarks.append((name, answer))
        return answer.value

    @deferred
    def wedge_probability(self) -> sp.Expr | None:
        return self._edges and self._kept("wedge_probability", self._edges.probabilities[0])

    @deferred
    def triangle_probability(self) -> sp.Expr | None:
        return self._edges and self._kept("triangle_probability", self._edges.probabilities[1])

    @deferred
    def signed_triangle(self) -> sp.Expr | None:
        """E prod (A - p)/sqrt(p(1 - p)) over a triangle."""
        return self._edges and self._kept("signed_triangle", self._edges.probabilities[2])

    @deferred
    def triangle_signal(self) -> sp.Expr | None:
        """n^3 signed_triangle^2, which passes 1 where signed triangles start to detect the geometry."""
        if self.n is None or self.signed_triangle is None:
            return None
        with ctx.workprec(bits_for(self.digits) + 32):
            weight = self._edges.standardised[1]  # type: ignore[union-attr]
            return shown(weight * weight * self.n.p**3, self.digits).value

    @deferred
    def theorem2(self) -> str | None:
        if self._edges is None or self._by_ratios is None:
            return self._by_ratios
        is_seen = self.triangle_signal is not None and self.triangle_signal > 1
        return self._by_ratios if is_seen == (self._by_ratios == "a") else "gap"

    @deferred
    def predicted(self) -> FrozenMap | None:
        """The same four to leading order in 1/dim3 and 1/dim4."""
        return self._edges and self._derived(leading_orders(self._edges))  # type: ignore[return-value]

    @deferred
    def bounds(self) -> FrozenMap | None:
        """EM Lemmas 4 and 10 to 12, and the `normal_error` that Lemma 4 bounds."""
        return self._edges and self._derived(lemma_bounds(self._edges))  # type: ignore[return-value]

    @deferred
    def notes(self) -> tuple[str, ...]:
        _ = self.wedge_probability, self.triangle_probability, self.signed_triangle
        return *self._notes, *gather(sorted(dict.fromkeys(self._remarks), key=lambda pair: pair[0]))

    def _derived(self, functions: dict[str, Callable[[arb, arb, arb], arb]]) -> FrozenMap:
        assert self._edges is not None
        return FrozenMap({name: self._edges.ratios.derived(function).value for name, function in functions.items()})


@command('--alpha "i^(-1/3)" -d 1000 -n 20 -p 0.1')
@isolated
def anisotropic(
    alpha: Any = None,
    d: Quantity | None = None,
    *,
    covariance: Any = None,
    data: Any = None,
    p: Quantity | None = None,
    n: Quantity | None = None,
    digits: Quantity = 15,
    params: Parameters = None,
    format: str | None = None,
    header: bool | None = None,
    columns: Any = None,
    comments: bool | None = None,
) -> Anisotropic:
    """The effective dimension of Gaussian points with unequal variances.

    Points from N(0, diag(alpha)) are joined where their inner product passes the cutoff that gives density p. Geometry
    shows when dim3 << n^3, and is lost when dim4 >> n^3. Give one of alpha, a covariance and data.

    Parameters
    ----------
    d
        The dimension, for a formula; without it, leading terms in d and laws in n.
    p
        The edge density, for the cutoff and the chances of a wedge and a triangle.
    n
        The number of vertices.

    Returns
    -------
    Anisotropic

    Examples
    --------
    >>> anisotropic("i^(-1/3)").dim3, anisotropic("i^(-1/3)").detectable.law
    (27*d/log(d)**2, n**3*log(n)**2/3)
    >>> anisotropic([1, 1], p="1e-18").cutoff
    40.7533844933329
    """
    digits, vertices = read_digits(digits), None if n is None else read_vertices(n)
    density = None if p is None else read_density(p)
    reading = ReadOptions(format, header, columns, comments)
    text, variances, formula, holds_n, read_as = read_source(alpha, covariance, data, d, vertices, params, reading)
    if variances is None and (p is not None or n is not None and not holds_n):
        raise InputError(f"{'n' if p is None else 'p'} needs d: without d there are only leading terms, and laws in n")
    ratios = ratios_of(variances, formula, digits)
    edges = Edges(ratios, density) if density is not None and isinstance(ratios, Ratios) else None
    remarks = [(name, ratios.value(index)) for index, name in enumerate(_NAMES)]
    remarks += [("cutoff", edges.cutoff() if edges else Answer(None))]
    return Anisotropic(
        source=text,
        read_as=read_as,
        d=D if variances is None else sp.Integer(variances.d),
        n=vertices,
        p=density,
        digits=digits,
        dim3=remarks[0][1].value,
        dim4=remarks[1][1].value,
        detectable=_crossing(ratios, 0, vertices),
        undetectable=_crossing(ratios, 1, vertices),
        _by_ratios=side_of_theorem2(ratios, vertices) if vertices is not None and isinstance(ratios, Ratios) else None,
        cutoff=remarks[2][1].value,
        _edges=edges,
        _notes=() if variances is None else variances.notes,
        _remarks=remarks,
    )


def _crossing(ratios: Ratios | LimitRatios, index: int, n: sp.Expr | None) -> Crossing:
    if isinstance(ratios, LimitRatios):
        law = ratios.law(index)
        return Crossing(None, None, law.value, law.remark or None)
    share = None if n is None else ratios.derived(lambda *found: found[index] / n.p**3).value
    return Crossing(ratios.derived(lambda *found: found[index].root(3)).value, share, None, None)
