"""Solve for the n or the d at which the signed triangle count does something."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache

import sympy as sp
from flint import arb, ctx

from .. import limits
from ..errors import Exhausted, NotAKernel
from ..isolation import mp
from ..kernels.kernel import Kernel
from ..kernels.symbols import N
from ..numeric.enclosures import accuracy, error, log_size
from ..numeric.roots import ROUGH, exp2, largest_root, mpf, signed_point
from ..spectra import Operator
from .criteria import TEST
from .triangles import Triangles, Weights
from .values import Values

_STRIDE = 0.5  # octaves


def least_vertices(kernel: Kernel, d: sp.Expr, surplus: Callable[[Weights, int], arb]) -> tuple[int | None, int | None]:
    """The n from which the surplus may be positive, and that from which it surely is. As a rule they are the same."""

    @cache
    def triangles(at_n: Kernel) -> Triangles:
        return Triangles(Operator(at_n, d, False, 15, 1))

    @cache
    def at(n: int) -> arb:
        with suppress(NotAKernel):
            for bits in (ROUGH, 40, 80, 160):
                with ctx.workprec(bits + 64):
                    found = surplus(weights := triangles(kernel.at(N, sp.Integer(n))).balls(bits), n)
                if found > 0 or found < 0 or accuracy(weights.square) < bits:  # more bits would not be reached
                    break
            return found
        return arb(-1)

    if N not in kernel.symbols:
        triangles(kernel)  # refuses what is no kernel
    return _first(lambda n: not at(n) <= 0), _first(lambda n: at(n) > 0)


def _first(holds: Callable[[int], bool]) -> int | None:
    """By doubling and then halving."""
    low, high = 2, 3
    while not holds(high):
        if high == 10**limits.N_EXPONENT:
            return None
        low, high = high, min(2 * high, 10**limits.N_EXPONENT)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high


class Dimensions:
    """A kernel at one n, over u = log2 d."""

    def __init__(self, kernel: Kernel, n: int, signal: float) -> None:
        """Searches start where the mean is `signal` null deviations: at the d_test of a graph of another size."""
        self.kernel, self.n = kernel, n
        self._triangles: dict[mpf, Triangles] = {}
        equivalent = min(math.ceil((math.comb(n, 3) / signal**2) ** (1 / 3)) + 2, 10 ** (limits.N_EXPONENT + 2))
        values = Values(kernel, equivalent, 1)
        root, self.hint = values.value(TEST).root, values.family.hint
        self.start = 1.0137 + (0 if root is None else _STRIDE * math.ceil((log_size(root.d) - 1) / _STRIDE))

    def weights(self, u: mpf, bits: int) -> Weights:
        if u not in self._triangles:
            d = exp2(u, max(bits, u.bc) + 32)
            self._triangles[u] = Triangles(Operator(self.kernel, d, False, 1, 1, 0.3, self.hint))
        return self._triangles[u].balls(bits)

    def largest_root(self, surplus: Callable[[Weights, int], arb], bits: int) -> arb | None:
        """Of a surplus that is negative for huge d."""

        def at(u: mpf, bits: int) -> arb:
            with ctx.workprec(bits + 64):
                found = surplus(self.weights(u, bits + 4), self.n)
            if error(found) > 0 >= accuracy(found) and bits > ROUGH:
                raise Exhausted
            return found

        start = self.start
        while signed_point(at, mp.mpf(start), bits)[1] > 0:
            if start > 3.3 * limits.D_EXPONENT:
                raise Exhausted
            start += 2
        return largest_root(at, start, _STRIDE, 1, bits)
