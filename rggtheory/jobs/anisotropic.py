"""`anisotropic`: Gaussian points with unequal variances, after Eldan and Mikulincer (EM)."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import sympy as sp
from flint import arb, ctx

from ..arithmetic.answers import Answer, gather, shown
from ..arithmetic.digits import bits_for
from ..arithmetic.normal import quantile, tail
from ..arithmetic.precision import decide_sign
from ..errors import InputError
from ..files.formats import ReadAs, ReadOptions
from ..formulas.numbers import ball, sign
from ..formulas.quantities import Quantity, read_digits, read_vertices
from ..formulas.symbols import D
from ..gaussian.edges import Edges, read_density
from ..gaussian.ratios import LimitRatios, Ratios
from ..gaussian.reading import Source, read_source
from ..isolation import isolated
from ..kernels.kernel import Parameters
from ..results import EagerResult, FrozenMap, Report, Result, deferred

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
        return self._edges and self._derived(_predictions(self._edges))  # type: ignore[return-value]

    @deferred
    def bounds(self) -> FrozenMap | None:
        """EM Lemmas 4 and 10 to 12, and the `normal_error` that Lemma 4 bounds."""
        return self._edges and self._derived(_bounds(self._edges))  # type: ignore[return-value]

    @deferred
    def notes(self) -> tuple[str, ...]:
        _ = self.wedge_probability, self.triangle_probability, self.signed_triangle
        return *self._notes, *gather(sorted(dict.fromkeys(self._remarks), key=lambda pair: pair[0]))

    def _derived(self, functions: dict[str, Callable[[arb, arb, arb], arb]]) -> FrozenMap:
        assert self._edges is not None
        return FrozenMap({name: self._edges.ratios.derived(function).value for name, function in functions.items()})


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
    """Points from N(0, diag(alpha)), joined where their inner product passes the cutoff that gives density p.

    Give one of `alpha` (a list, an array, or a formula in i), `covariance` and `data` (arrays or files). Geometry shows
    when dim3 << n^3, and is lost when dim4 >> n^3. A formula without d gives leading terms, and laws in n.
    `format`, `header`, `columns` and `comments` settle how a file is read.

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
    ratios = LimitRatios(formula, digits) if variances is None else Ratios(variances, digits)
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
        _by_ratios=_statement(ratios, vertices) if vertices is not None and isinstance(ratios, Ratios) else None,
        cutoff=remarks[2][1].value,
        _edges=edges,
        _notes=() if variances is None else variances.notes,
        _remarks=remarks,
    )


def _ratio(index: int, source: Source, digits: Quantity) -> sp.Expr | None:
    _, variances, formula, *_ = source
    digits = read_digits(digits)
    return (LimitRatios(formula, digits) if variances is None else Ratios(variances, digits)).value(index).value


@isolated
def dim3(
    alpha: Any = None,
    d: Quantity | None = None,
    *,
    covariance: Any = None,
    data: Any = None,
    digits: Quantity = 15,
    params: Parameters = None,
    **reading: Any,
) -> sp.Expr | None:
    """(|alpha|_2/|alpha|_3)^6, from the same sources and options as `anisotropic`, which says how they were read.

    >>> dim3([1, "1/2", "1/3"]), dim3("i^(-1/4)")
    (117649/63001, d/2)
    """
    return _ratio(0, read_source(alpha, covariance, data, d, None, params, ReadOptions.of(reading)), digits)


@isolated
def dim4(
    alpha: Any = None,
    d: Quantity | None = None,
    *,
    covariance: Any = None,
    data: Any = None,
    digits: Quantity = 15,
    params: Parameters = None,
    **reading: Any,
) -> sp.Expr | None:
    """(|alpha|_2/|alpha|_4)^4, which is never above dim3.

    >>> dim4("i^(-1/3)", d=10**18)
    2499346958001.59
    """
    return _ratio(1, read_source(alpha, covariance, data, d, None, params, ReadOptions.of(reading)), digits)


def _crossing(ratios: Ratios | LimitRatios, index: int, n: sp.Expr | None) -> Crossing:
    if isinstance(ratios, LimitRatios):
        law = ratios.law(index)
        return Crossing(None, None, law.value, law.remark or None)
    share = None if n is None else ratios.derived(lambda *found: found[index] / n.p**3).value
    return Crossing(ratios.derived(lambda *found: found[index].root(3)).value, share, None, None)


def _statement(ratios: Ratios, n: sp.Expr) -> str:
    def side(index: int) -> int | None:
        exact = ratios.exact[index]
        return decide_sign(lambda: ratios.balls()[index] - n.p**3, 96) if exact is None else sign(exact - n**3, {})

    return "a" if side(0) == -1 else "b" if side(1) == 1 else "gap"


def _normal(edges: Edges) -> tuple[arb, arb, arb, arb]:
    """p, p(1 - p), z with Phi(-z) = p, and phi(z)."""
    with ctx.extraprec(64):
        p, z = ball(edges.p, {}), edges.side * quantile(ball(edges.rare, {}))
    return p, p * ball(1 - edges.p, {}), z, (-z * z / 2).exp() / (2 * arb.pi()).sqrt()


def _predictions(edges: Edges) -> dict[str, Callable[[arb, arb, arb], arb]]:
    def at(function: Callable[..., arb]) -> Callable[[arb, arb, arb], arb]:
        return lambda dim3, dim4, norm: function(dim3, dim4, norm, *_normal(edges))

    return {
        "cutoff": at(lambda dim3, dim4, norm, p, variance, z, phi: norm * z),
        "wedge_probability": at(lambda dim3, dim4, norm, p, variance, z, phi: p * p + z * z * phi * phi / (2 * dim4)),
        "triangle_probability": at(lambda dim3, dim4, norm, p, variance, z, phi: p**3 + phi**3 / dim3.sqrt()),
        "signed_triangle": at(lambda dim3, dim4, norm, p, variance, z, phi: phi**3 / (dim3 * variance**3).sqrt()),
    }


def _bounds(edges: Edges) -> dict[str, Callable[[arb, arb, arb], arb]]:
    def normal_error(dim3: arb, dim4: arb, norm: arb) -> arb:
        return abs(ball(edges.rare, {}) - tail(abs(edges.cutoff_ball()) / norm))

    return {
        "normal_error": normal_error,
        "lemma4": lambda dim3, dim4, norm: 3 / dim3.sqrt(),
        "lemma10": lambda dim3, dim4, norm: ball(edges.p, {}) ** 2 + 8 / dim4,
        "lemma11": lambda dim3, dim4, norm: 80 / dim4,
        "lemma12": lambda dim3, dim4, norm: 80 / dim4,
    }
