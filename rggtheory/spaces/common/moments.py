"""Moments of the inner products over a multigraph, and the signed weights E prod kappa."""

from __future__ import annotations

import math
from collections import Counter
from functools import reduce
from operator import mul

import sympy as sp
from flint import arb, ctx

from ... import limits
from ...arithmetic.answers import Answer, shown
from ...arithmetic.combinatorics import pairings
from ...errors import InputError, TooLarge
from ...formulas.field import Field
from ...formulas.symbols import T
from ...subgraphs.multigraph import Multigraph
from ...subgraphs.networks import reduced
from ..sphere.exact.elimination import Averaging, steps_for
from ..sphere.exact.moments import rising
from .operator import Operator
from .polynomial import PolynomialKernel
from .series_parallel import signed_weight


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


def require_affordable(averaging: Averaging, cure: str = "take a smaller or a sparser graph") -> None:
    if (work := averaging.work()) > limits.ELIMINATION_WORK:
        raise TooLarge(
            f"the moment is too large a job: it may take {work:.0e} operations, and the limit is "
            f"{limits.ELIMINATION_WORK:.0e}; {cure}"
        )


def kernel_moment(graph: Multigraph, operator: Operator) -> Answer:
    """E prod kappa(<x_i, x_j>). A raw operator stands for a Taylor polynomial, which may leave [0, 1]."""
    if graph.has_loop:
        raise InputError("with a kernel the graph may have no loop: leave it out")
    blocks, is_odd = graph.blocks(), any(j % 2 for j in graph.degrees)
    # Turning one side of a bridge, or one point to its opposite, shows that these vanish.
    if any(block.size == 1 for block in blocks) or is_odd and (operator.d == 1 or _is_odd(operator)):
        return Answer(sp.S.Zero)
    if operator.polynomial_degree is not None:
        try:
            return _of_polynomial(graph, PolynomialKernel(operator, False))
        except TooLarge:
            if operator.is_symbolic or operator.raw or None in map(reduced, blocks):
                raise
    if operator.d == 1:
        slope = operator.eigenvalues()[1].value  # at t = 1 and -1, kappa is lambda_1 t
        return Answer(slope and slope**graph.size)
    if None in map(reduced, blocks):
        raise InputError(
            "the graph is not series-parallel, as it has K4 as a minor, so only a polynomial kernel will do: "
            "give a degree to cut the kernel to"
        )
    return _of_blocks(blocks, operator)


def _is_odd(operator: Operator) -> bool:
    return operator.profile is not None and operator.profile.vanishes(2)


def _of_polynomial(graph: Multigraph, kappa: PolynomialKernel) -> Answer:
    averaging = Averaging(graph, kappa.field, kappa.centred, kappa.d, steps_for(graph))
    cure = "give d and every parameter" if kappa.operator.is_symbolic else "take a smaller graph"
    require_affordable(averaging, f"{cure}, or a lower degree")
    return kappa.standardised(averaging.mean(), graph.size)


def _is_cycle(block: Multigraph) -> bool:
    return block.size == block.order


def _of_blocks(blocks: list[Multigraph], operator: Operator) -> Answer:
    """Blocks are independent, as each can be turned about its cut vertex."""
    if len(blocks) == 1 and _is_cycle(blocks[0]):
        return operator.trace(blocks[0].size)
    if operator.is_symbolic or not blocks:
        traces = [operator.trace(block.size).value if _is_cycle(block) else None for block in blocks]
        missing = Answer(None, "no closed form is known for this kernel: give d and every parameter for a number")
        return missing if None in traces else Answer(sp.Mul(*traces))
    bits = operator.bits + 2 + len(blocks).bit_length()
    shapes = Counter((reduced(block), block.size, _is_cycle(block)) for block in blocks)
    total = arb(1)
    for (network, size, is_cycle), copies in shapes.items():
        assert network is not None
        weight = operator.numeric.trace(size, bits) if is_cycle else signed_weight(network, size, operator, bits)
        with ctx.workprec(bits + 16):
            total *= math.prod([weight] * copies)
    return shown(total, operator.digits)
