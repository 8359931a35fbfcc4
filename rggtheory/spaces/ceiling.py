"""How large the weight of a simple graph can be, from little more than tr kappa^2."""

from __future__ import annotations

from flint import arb

from ..arithmetic.roots import ROUGH
from ..subgraphs.multigraph import Multigraph
from .protocols import Balls

_NEARLY_INDEPENDENT = 64  # the dimension from which the couplings are taken to be near their leading terms


def weight_ceiling(block: Multigraph, spectrum: Balls, d: arb) -> arb:
    """With each vertex in at most m edges, it is under the product of their m-norms (Finner's inequality).

    By Cauchy-Schwarz it is also under (tr kappa^2)^(e/2) times the norm of the couplings. A cover by cycles costs
    d^(-1/6) an edge or more, and 2 an edge is a generous estimate of their number. Degrees near d on the cube need no
    cover, but take three edges.
    """
    e, m, (p, q) = block.size, max(block.degrees), spectrum.densities(ROUGH)
    energy, peak = (x.abs_upper() if x < 1 else arb(1) for x in (spectrum.trace(2, ROUGH), spectrum.peak(ROUGH).value))
    bound = (energy * (p.max(q) / p.min(q)) ** (arb(m - 2) / 2)) ** (arb(e) / m)
    if d >= _NEARLY_INDEPENDENT and e == len(block.edges):
        bound = bound.min(2**e * energy ** (arb(e - 3) / 2) * (energy**1.5 * d ** (arb(-e) / 6) + peak**3))
    return bound.upper()
