"""Moments of the inner products of points from N(0, I)."""

from __future__ import annotations

import sympy as sp

from ..spaces.sphere.exact.inner_products import inner_product_moment, pairing_bound
from ..subgraphs.multigraph import Multigraph


def normal_moment(graph: Multigraph, d: sp.Expr) -> tuple[sp.Expr, sp.Expr | None]:
    """With the bound of MWX Lemma 10."""
    return inner_product_moment(graph, d, True), pairing_bound(graph, d, True)
