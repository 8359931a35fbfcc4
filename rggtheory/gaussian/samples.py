"""A kernel at the nodes of a rule for the law of Z, as its even and its odd part."""

from __future__ import annotations

import math
from bisect import bisect
from functools import cached_property
from itertools import count, pairwise

import numpy as np
from flint import acb, arb, ctx
from numpy.polynomial.legendre import leggauss

from ..arithmetic.algebras import COMPLEX, REAL
from ..arithmetic.balls import ZERO, magnitude, widened
from ..errors import Exhausted
from ..formulas.evaluation import Values, as_function
from ..kernels.kernel import Kernel
from ..kernels.line import pieces_on_line
from .law import NEGLIGIBLE, ProductLaw
from .transform import ROUNDING

_NODES, _CHANCES = leggauss(24)
_MOST_PANELS = 600
_HIGHEST = 40  # frequency that a panel must resolve
_MOST_GROWTH = 1e4  # of K in a complex box around a panel


class KernelOnRule:
    """`even` and `odd` are of K - p at z > 0, in a common `unit`. `blur` is their relative error."""

    def __init__(self, kernel: Kernel, values: Values, law: ProductLaw) -> None:
        self.law, self._sigma = law, law.deviation.mid()
        with ctx.workprec(128 - 8 * min(0, int(magnitude(self._sigma)))):
            self._cuts, formulas = pieces_on_line(kernel, values)
            self._real, self._complex = ([as_function(x, y, values) for x in formulas] for y in (REAL, COMPLEX))
            low, high = np.array(self._panels()).T[:, :, None]
            self.z = ((high + low + (high - low) * _NODES) / 2).ravel()
            self.lengths = ((high - low) * _CHANCES).ravel()
            self.chances = np.maximum(law.density(self.z), 0) * self.lengths
            self._read()

    def _parts(self, z: float) -> tuple[arb, arb]:
        right, left = (self._real[bisect(self._cuts, t)](t) for t in (self._sigma * z, self._sigma * -z))
        return (right + left) / 2, (right - left) / 2

    def _read(self) -> None:
        """What cancels is done in balls, so that each part keeps the precision of doubles, however small it is."""
        far = [self._end * 1.25**j for j in range(1, 200) if self.law.tail(self._end * 1.25 ** (j - 1)) > 0]
        even, odd = zip(*map(self._parts, [*self.z, *far]), strict=True)
        level = even[int(self.chances.argmax())].mid()
        parts = [[ZERO if x.contains(0) else x for x in part] for part in ([x - level for x in even], odd)]
        self.unit = max([abs(x).mid() for part in parts for x in part[: len(self.z)]]) or arb(1)
        rows = np.array([[float(x / self.unit) for x in part] for part in parts])
        if not all(x.is_finite() for x in (*even, *odd)):
            raise Exhausted
        near, beyond = rows[:, : len(self.z)], np.abs(rows[:, len(self.z) :])
        noise = np.abs(near) @ ((ROUNDING + self._miss) * (self.chances + self.lengths / 20))
        noise += beyond @ [self.law.tail(x / 1.25) for x in far]
        mean = float(near[0] @ self.chances)
        self.even, self.odd = near[0] - mean, near[1]
        sizes = np.abs([self.even, self.odd]) @ self.chances
        self.blur = float(max(x / y if y else math.inf if x else 0 for x, y in zip(noise, sizes, strict=True)))
        self.spread = math.sqrt((self.even**2 + self.odd**2) @ self.chances)
        self.energy = (self.spread * self.unit) ** 2
        shift = widened(arb(mean, float(noise[0])) * self.unit, arb(1e-300))
        self.p, self.q = level + shift, 1 - level - shift

    def share_beyond(self, z: float) -> float:
        """Of the mass, plus that of the energy."""
        return float((self.chances * (1 + (self.even**2 + self.odd**2) / self.spread**2))[self.z >= z].sum())

    @property
    def _miss(self) -> float:
        """How far the rule is from the mass and the variance that it should have."""
        return float(abs(self.chances.sum() - 1) + abs(self.chances @ self.z**2 - 1))

    @cached_property
    def _end(self) -> float:
        return next(z for z in count(8) if self.law.tail(z) < NEGLIGIBLE)

    def _panels(self) -> list[tuple[float, float]]:
        """With few variances the density has a cusp at 0. Any panel is halved until K is analytic around it."""
        frequencies = (x for x in range(8, _HIGHEST, 4) if self.law.characteristic(np.array([float(x)]))[0] < 1e-15)
        width = min(1.5, 20 / (highest := next(frequencies, _HIGHEST)))
        ends = {*np.arange(0, self._end, width), self._end, *[abs(float(x / self._sigma)) for x in self._cuts]}
        ends |= {width / 4**j for j in range(25 * (highest == _HIGHEST))}
        pending, done = list(pairwise(sorted(x for x in ends if x <= self._end))), []
        top = max((abs(x) + abs(y)).upper() for x, y in (self._parts(sum(z) / 2) for z in pending)) * _MOST_GROWTH
        while pending:
            low, high = pending.pop()
            if high - low < 1e-15 * max(1, high) or all(self._is_analytic(low, high, side, top) for side in (1, -1)):
                done.append((low, high))
            else:
                pending += [(low, (low + high) / 2), ((low + high) / 2, high)]
            if len(done) + len(pending) > _MOST_PANELS:
                raise Exhausted
        return sorted(done)

    def _is_analytic(self, low: float, high: float, side: int, top: arb) -> bool:
        middle, radius = side * (low + high) / 2, (high - low) / 2
        piece = self._complex[bisect(self._cuts, self._sigma * middle)]
        found = acb(piece(acb(arb(middle, 1.3 * radius), arb(0, 0.8 * radius)) * self._sigma))
        return bool(found.is_finite() and found.abs_upper() <= top)
