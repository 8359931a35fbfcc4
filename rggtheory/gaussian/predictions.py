"""What Eldan and Mikulincer's results say of the anisotropic model at one d."""

from __future__ import annotations

from collections.abc import Callable

import sympy as sp
from flint import arb, ctx

from ..arithmetic.normal import quantile, tail
from ..arithmetic.precision import decide_sign
from ..formulas.numbers import ball, sign
from .edges import Edges
from .ratios import Ratios


def side_of_theorem2(ratios: Ratios, n: sp.Expr) -> str:
    def side(index: int) -> int | None:
        exact = ratios.exact[index]
        return decide_sign(lambda: ratios.balls()[index] - n.p**3, 96) if exact is None else sign(exact - n**3, {})

    return "a" if side(0) == -1 else "b" if side(1) == 1 else "gap"


def _normal(edges: Edges) -> tuple[arb, arb, arb, arb]:
    """p, p(1 - p), z with Phi(-z) = p, and phi(z)."""
    with ctx.extraprec(64):
        p, z = ball(edges.p, {}), edges.side * quantile(ball(edges.rare, {}))
    return p, p * ball(1 - edges.p, {}), z, (-z * z / 2).exp() / (2 * arb.pi()).sqrt()


def leading_orders(edges: Edges) -> dict[str, Callable[[arb, arb, arb], arb]]:
    def at(function: Callable[..., arb]) -> Callable[[arb, arb, arb], arb]:
        return lambda dim3, dim4, norm: function(dim3, dim4, norm, *_normal(edges))

    return {
        "cutoff": at(lambda dim3, dim4, norm, p, variance, z, phi: norm * z),
        "wedge_probability": at(lambda dim3, dim4, norm, p, variance, z, phi: p * p + z * z * phi * phi / (2 * dim4)),
        "triangle_probability": at(lambda dim3, dim4, norm, p, variance, z, phi: p**3 + phi**3 / dim3.sqrt()),
        "signed_triangle": at(lambda dim3, dim4, norm, p, variance, z, phi: phi**3 / (dim3 * variance**3).sqrt()),
    }


def lemma_bounds(edges: Edges) -> dict[str, Callable[[arb, arb, arb], arb]]:
    def normal_error(dim3: arb, dim4: arb, norm: arb) -> arb:
        return abs(ball(edges.rare, {}) - tail(abs(edges.cutoff_ball()) / norm))

    return {
        "normal_error": normal_error,
        "lemma4": lambda dim3, dim4, norm: 3 / dim3.sqrt(),
        "lemma10": lambda dim3, dim4, norm: ball(edges.p, {}) ** 2 + 8 / dim4,
        "lemma11": lambda dim3, dim4, norm: 80 / dim4,
        "lemma12": lambda dim3, dim4, norm: 80 / dim4,
    }
