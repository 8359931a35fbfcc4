"""Moments of the inner products over a multigraph, on the sphere and for N(0, I)."""

from __future__ import annotations

import math
from collections import Counter
from functools import reduce
from itertools import islice
from operator import mul

import sympy as sp

from ....arithmetic.combinatorics import pairings
from ....arithmetic.ratio import Ratio
from ....asymptotics.regimes import spend
from ....formulas.field import Field
from ....formulas.symbols import D, T
from ....subgraphs.multigraph import Multigraph
from .elimination import Averaging, require_affordable, steps_for
from .gegenbauer import multiplicities, polynomials
from .moments import rising


def inner_product_moment(graph: Multigraph, d: sp.Expr, is_gaussian: bool) -> sp.Expr:
    """E prod <x_i, x_j>. A Gaussian point is a uniform one times an independent length: MWX (42)."""
    degrees, field = graph.degrees, Field(2)
    if any(j % 2 for j in degrees):
        return sp.S.Zero
    loopless = Multigraph(graph.order, tuple(edge for edge in graph.edges if edge[0] != edge[1]))
    averaging = Averaging(loopless, field, field(T), field(d), steps_for(loopless))
    require_affordable(averaging)
    lengths = [rising(field(d), j // 2) ** copies for j, copies in Counter(degrees).items() if is_gaussian]
    return field.expression(reduce(mul, lengths, averaging.mean()))


def pairing_bound(graph: Multigraph, d: sp.Expr, is_gaussian: bool) -> sp.Expr | None:
    """MWX Lemma 10: d^(edges/2) prod (degree - 1)!!, and the same over d^edges on the sphere. Loops would break it."""
    if graph.has_loop:
        return None
    return math.prod(map(pairings, graph.degrees)) * d ** sp.Rational(graph.size if is_gaussian else -graph.size, 2)


class _Harmonics(Averaging):
    def on_edge(self, m: int) -> Ratio:
        pairs = zip(multiplicities(self.d), polynomials(self.polynomial, self.d), strict=True)
        return mul(*next(islice(pairs, m, None)))


def coupling(graph: Multigraph, field: Field) -> Ratio:
    """E prod N_m P_m over the edges, where m is the multiplicity."""
    averaging = _Harmonics(graph, field, field(T), field(D), steps_for(graph))
    require_affordable(averaging)
    spend(2000 + averaging.work() / 1000)
    return averaging.mean()
