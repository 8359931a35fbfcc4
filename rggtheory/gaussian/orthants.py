"""How far the chance of a wedge or a triangle passes p^2 or p^3, in the anisotropic model.

The transform is inverted on ever finer grids, and the error is estimated from the change between them.
"""

from __future__ import annotations

import math
from contextlib import suppress

import numpy as np
from flint import arb

from ..arithmetic.balls import UNKNOWN, tighter
from ..errors import Exhausted
from .lattice import Grids
from .transform import ROUNDING, Array, Integrand, Transform, window

_BUDGET = 2e8  # points times listed variances, for one grid
_NATS = (4, 6, 9, 14, 20, 27, 32)  # that each grid is planned to give


class _Stretched:
    """A product of three like rules, for few variances: the transform then falls slowly, but is smooth in log |y|.

    So the nodes spread out geometrically, until their gaps are as wide as the oscillation of exp(-ity) allows.
    """

    gain = 0.3

    def __init__(self, f: Integrand, budget: float) -> None:
        self.f, self.budget, self.scale = f, budget, f.saddle
        while self.scale > 1e-6 and f.envelope((f.saddle + self.scale / 2) * f.along) > f.least + 3:
            self.scale *= 0.8

    def run(self, nats: float, share: float, floor: float) -> tuple[float, float, bool]:
        f, (y, weights) = self.f, self._rule(nats)
        order = np.arange(len(y))
        if f.cost(len(y) ** f.m // (2 * math.factorial(f.m)), 2 * y[-1]) > self.budget:
            return 0, math.inf, False
        value = mass = 0.0
        for first in order[: len(y) // 2 + 1]:  # the points in order, and one of each pair that mirror each other
            rest = order[first : len(y) - first]
            others = rest[None, :] if f.m == 2 else rest[np.stack(np.triu_indices(len(rest)))]
            where = np.vstack([np.full(others.shape[1], first), others])
            copies = np.array([math.factorial(f.m), f.m if f.m == 3 else 1, 1])[
                (np.diff(where, axis=0) == 0).sum(axis=0)
            ]
            terms = f(f.saddle + 1j * y, where) * weights[where].prod(axis=0) * copies
            terms *= np.where(where[-1] == rest[-1], 1, 2)
            value, mass = value + terms.real.sum(), mass + np.abs(terms).sum()
        return value, ROUNDING * mass, True

    def _rule(self, nats: float) -> tuple[Array, Array]:
        step, bend = 3 / (nats + 3), max(self.f.t, 1e-30) / 6
        u = np.arange(int(600 / step)) * step
        with np.errstate(over="ignore"):
            z = bend * self.scale * np.sinh(u)
            y, slopes = np.arcsinh(z) / bend, self.scale * np.cosh(u) / np.hypot(1, z)
        reach = nats * math.sqrt(nats + 6) / (6 * bend)  # enough turns for the window
        count = next(j for j, x in enumerate(y) if x >= reach or j % 4 == 3 and self._fall(x) < -nats - 2)
        weights = (slopes * step / (2 * math.pi))[:count] * window(y[:count] / reach)
        return np.concatenate([-y[:count][:0:-1], y[:count]]), np.concatenate([weights[:0:-1], weights])

    def _fall(self, y: float) -> float:
        """The log of |M|, from the saddle point to this height above it."""
        alone, _ = self.f.transform.logs(self.f.saddle + np.array([0, 1j * y]), np.array([[0, 0], [0, 1]]))
        return alone[1].real - alone[0].real


def excess(transform: Transform, m: int, cutoff: arb, bits: int, scale: arb, dim3: arb) -> arb:
    """P(m edges all have side * G > cutoff) less p^m: to `bits` bits of itself, or of `scale` if that is larger."""
    best, previous = UNKNOWN, (0, math.nan)
    with suppress(Exhausted), np.errstate(all="ignore"):
        integrand = Integrand(transform, m, float(cutoff / transform.deviation))
        is_few = dim3 < 9 and integrand.t < 14 or dim3 < 16 and integrand.t < 2.5
        grid = (_Stretched if is_few else Grids)(integrand, _BUDGET / (1 if dim3 >= 9 else 3 if is_few else 8))
        unit = arb(float(integrand.least)).exp()
        floor = min(float(scale / unit), 1e100)
        for nats in _NATS:
            value, error, is_complete = grid.run(nats, max(50 * math.exp(-nats), 2.0**-bits), floor)
            error += abs(value - previous[1]) * math.exp(-grid.gain * (nats - previous[0]))
            if math.isfinite(error):
                best = tighter(best, arb(float(value), 2 * float(error)) * unit)
            if not is_complete or error < max(abs(value), floor) * 2.0 ** (1 - bits):
                break
            previous = (nats, value)
    return best
