"""Solve for the n or the d at which the signed triangle count does something."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache

import sympy as sp
from flint import arb, ctx

from .. import limits
from ..errors import NotAKernel
from ..isolation import mp
from ..kernels.kernel import Kernel
from ..kernels.symbols import N
from ..numeric.enclosures import estimate_of
from ..numeric.estimate import Estimate, Exhausted, as_rational, mpf, size
from ..numeric.roots import refine_root
from ..spectra import Operator
from .criteria import TEST
from .triangles import Triangles, Weights
from .values import Values

ROUGH = 8  # bits, for a sign
_STRIDE = 0.5  # octaves


def least_vertices(kernel: Kernel, d: sp.Expr, surplus: Callable[[Weights, int], arb]) -> int | None:
    """The n from which the surplus is positive, by doubling and then halving."""

    @cache
    def triangles(at_n: Kernel) -> Triangles:
        return Triangles(Operator(at_n, d, False, 15, 1))

    def suffices(n: int) -> bool:
        with suppress(NotAKernel):
            for bits in (ROUGH, 40, 160):
                with ctx.workprec(bits + 64):
                    found = surplus(triangles(kernel.at(N, sp.Integer(n))).balls(bits), n)
                if found > 0 or found < 0:
                    break
            return bool(found > 0)
        return False

    if N not in kernel.symbols:
        triangles(kernel)  # refuses what is no kernel
    low, high = 2, 3
    while not suffices(high):
        if high == 10**limits.N_EXPONENT:
            return None
        low, high = high, min(2 * high, 10**limits.N_EXPONENT)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if suffices(middle) else (middle, high)
    return high


class Dimensions:
    """A kernel at one n, over u = log2 d."""

    def __init__(self, kernel: Kernel, n: int, signal: float) -> None:
        """Searches start where the mean is `signal` null deviations: at the d_test of a graph of another size."""
        self.kernel, self.n = kernel, n
        self._triangles: dict[mpf, Triangles] = {}
        equivalent = min(math.ceil((math.comb(n, 3) / signal**2) ** (1 / 3)) + 2, 10 ** (limits.N_EXPONENT + 2))
        values = Values(kernel, equivalent, 1)
        root, self._hint = values.value(TEST).root, values.family.hint
        self.start = 1.0137 + (0 if root is None else _STRIDE * math.ceil(math.log2(root.d.value / 2) / _STRIDE))

    def weights(self, u: mpf, bits: int) -> Weights:
        if u not in self._triangles:
            with mp.workprec(max(bits, u.bc) + 32):
                self._triangles[u] = Triangles(
                    Operator(self.kernel, as_rational(mp.power(2, u)), False, 1, 1, 0.3, self._hint)
                )
        return self._triangles[u].balls(bits)

    def largest_root(self, surplus: Callable[[Weights, int], arb], bits: int) -> Estimate | None:
        """Of a surplus that is negative for huge d."""

        def at(u: mpf, bits: int) -> Estimate:
            with ctx.workprec(bits + 64):
                found = estimate_of(surplus(self.weights(u, bits + 4), self.n))
            if found.error > 0 >= found.accuracy and bits > ROUGH:
                raise Exhausted
            return found

        def point(u: mpf) -> tuple[mpf, mpf]:
            found = at(u, ROUGH)
            return u, (found if found.accuracy > 1 else at(u, bits)).value

        upper = point(mp.mpf(self.start))
        while upper[1] > 0:
            if upper[0] > 3.3 * limits.D_EXPONENT:
                raise Exhausted
            upper = point(upper[0] + 2)
        while upper[0] > 1:
            if (lower := point(max(mp.one, upper[0] - _STRIDE)))[1] > 0:
                root = refine_root(at, lower, upper, bits + 2)
                with mp.workprec(bits + 32):
                    return Estimate(d := mp.power(2, root.value), size(d) + max(root.error, -bits - 8))
            upper = lower
        return None
