"""The function F whose mean at eta(T) is the bound of MWX (58): the sum over k >= 2 of C(n, k + 1) x^k."""

from __future__ import annotations

import math

from flint import arb, ctx

from ...arithmetic.balls import magnitude


def summed(x: arb, n: int) -> arb:
    """F at the midpoint of x, with the bits that cancel for small nx."""
    x = x.mid()
    if not -ctx.prec < magnitude(x * n) < math.inf:
        return math.comb(n, 3) * x * x
    with ctx.extraprec(n.bit_length() + 3 * max(0, -int(magnitude(x * n)))):
        power = (n * x.log1p()).expm1() if x > -1 else (1 + x) ** n - 1
        return (power - n * x - math.comb(n, 2) * x * x) / x
