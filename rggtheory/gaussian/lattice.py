"""Invert the transform on an even lattice: for many variances, or far in a tail.

The lattice has one step along (1, 1, 1) and another across it, as in a tail the two differ widely. By Poisson's formula
the trapezoid rule's error is a sum of tail probabilities, so Chernoff's bound sets the steps. The lattice grows in
shells until they no longer count. Where the integrand falls slowly, a smooth window lets its oscillation cancel.
"""

from __future__ import annotations

import math

import numpy as np

from .transform import ROUNDING, Array, Integrand, window


class Grids:
    gain = 0.7  # of the nats that a finer lattice is planned to add, the share that is counted on

    def __init__(self, f: Integrand, budget: float) -> None:
        self.f, self.m, self.budget, self.along = f, f.m, budget, f.along
        self.across = np.array([1, -1.0] if f.m == 2 else [1, -0.5, -0.5])
        self.x = min([f.saddle, *self._shifted(f.saddle, 1), *self._shifted(f.saddle, -1)], key=self._cost)

    def _shifted(self, saddle: float, side: int) -> list[float]:
        """Further from a singularity the steps can be longer, and doubles have a few digits to spare for that."""
        found, shift = [], saddle / 2
        for loss in (4.5, 2):
            while shift > 1e-6 and not self.f.envelope((saddle + side * shift) * self.along) < self.f.least + loss:
                shift *= 0.8
            found.append(saddle + side * shift)
        return found

    def _cost(self, x: float) -> float:
        """The log of the number of points, roughly. What is lost to cancellation calls for a wider lattice."""
        along, across = (math.log(self._step(x, direction, 24)) for direction in (self.along, self.across))
        return (self.f.envelope(x * self.along) - self.f.least) / 6 - along - (self.m - 1) * across

    def _step(self, x: float, direction: Array, nats: float) -> float:
        """2 pi over the distance at which a shifted copy of the probability has fallen by e^-nats."""
        distances = []
        for side in (1, -1):
            shift, best = 2 * x + 8, math.inf
            while shift > 1e-9:
                distance = (nats + self.f.envelope(x * self.along + side * shift * direction) - self.f.least) / shift
                if distance > best:
                    break
                shift, best = shift * 0.85, distance
            distances.append(best)
        return 2 * math.pi / max(distances)

    def _integrand(self, index: Array, unit: float) -> Array:
        """At the points x + i index unit."""
        low, high = index.min(), index.max()
        places, where = (
            (np.arange(low, high + 1), index - low)
            if high - low < index.size
            else np.unique(index, return_inverse=True)
        )
        return self.f(self.x + 1j * unit * places, where.reshape(index.shape))

    def _extent(self, direction: Array, unit: float, nats: float) -> float:
        """In multiples of the direction, to where the integrand has lost half the digits that are wanted."""
        extent, least = 2, abs(self._integrand(0 * direction[:, None], unit)[0]) * math.exp(-nats / 2)
        while extent < 10**6 and abs(self._integrand(extent * direction[:, None], unit)[0]) > least:
            extent += 1 + extent // 4
        return extent

    def _sections(self, radius: float) -> tuple[Array, Array]:
        """The lattice across (1, 1, 1) within a radius: a point of each orbit of the permutations, and its size."""
        if self.m == 2:
            i = np.arange(int(radius) + 1)
            return np.stack([i, -i]), np.where(i, 2, 1)
        reach = int(1.16 * radius) + 1
        i, j = (x.ravel() for x in np.meshgrid(np.arange(reach + 1), np.arange(-reach, reach + 1)))
        v = np.stack([i, j, -i - j])
        v = v[:, (v[0] >= v[1]) & (v[1] >= v[2])]
        return v, np.array([6, 3, 1])[(v[0] == v[1]).astype(int) + (v[1] == v[2])]

    def _shell(self, low: float, high: float, extents: list[float]) -> tuple[Array, Array, Array, Array]:
        """For low <= radius < high: steps along and across, weights and radii. Negative steps mirror these."""
        v, orbits = self._sections(high * extents[1])
        across = (v * v).sum(axis=0) / (2 * extents[1] ** 2)
        first, last = (np.ceil(extents[0] * np.sqrt(np.maximum(r * r - across, 0))).astype(int) for r in (low, high))
        which = np.repeat(np.arange(len(across)), last - first)
        u = np.arange(len(which)) + (last - np.cumsum(last - first))[which]
        return u, v[:, which], orbits[which] * np.where(u, 2, 1), np.sqrt(across[which] + (u / extents[0]) ** 2)

    def run(self, nats: float, share: float, floor: float) -> tuple[float, float, bool]:
        """The excess over the envelope, the error from cutting the lattice off, and whether that met its share."""
        steps = [self._step(self.x, direction, nats) for direction in (self.along, self.across)]
        # Whole multiples of one unit, so that M is needed only along one line.
        unit = min(steps) / 8
        along, across = (int(step / unit + 1e-9) for step in steps)
        diagonal = (np.ones(self.m, int) * along, np.array([1, -1, 0][: self.m]) * across)
        extents = [self._extent(direction, unit, nats) for direction in diagonal]
        # Once the window spans enough turns of exp(-t(a + b + c)), it has done its work.
        extents[0] = min(extents[0], 4 + 8 * nats / (self.m * self.f.t * along * unit + 1e-9))
        cell = self.m * along * across ** (self.m - 1) * (unit / (2 * math.pi)) ** self.m
        low, high, work = 0.0, min(0.5, (2e4 / (extents[0] * extents[1] ** (self.m - 1))) ** (1 / self.m)), 0.0
        shells = _Shells()
        while True:
            u, v, weights, radii = self._shell(low, high, extents)
            index = u * along + v * across
            radius = unit * math.sqrt((index * index).sum(axis=0).max(initial=0)) + self.x
            work += self.f.cost(len(u), radius)
            if work > self.budget:
                return *shells.estimate(low), False
            if len(u):
                shells.add(radii, self._integrand(index, unit) * weights * cell)
            value, error = shells.estimate(high)
            if error < max(abs(value), floor) * share + 2 * shells.rounding:
                return value, error, True
            low, high = high, high * 1.2


class _Shells:
    def __init__(self) -> None:
        self.radii: list[Array] = []
        self.terms: list[Array] = []
        self.masses: list[float] = []

    def add(self, radii: Array, terms: Array) -> None:
        self.radii.append(radii)
        self.terms.append(terms.real)
        self.masses.append(float(np.abs(terms).sum()))

    @property
    def rounding(self) -> float:
        return ROUNDING * sum(self.masses)

    def estimate(self, radius: float) -> tuple[float, float]:
        """The plain sum, with what further shells would add at this rate; or the windowed sum, if that is surer."""
        if len(self.masses) < 4:
            return 0, math.inf
        radii, terms = np.concatenate(self.radii), np.concatenate(self.terms)
        rate = max(self.masses[-i] / max(self.masses[-i - 1], 1e-300) for i in (1, 2))
        plain = (float(terms.sum()), 2 * self.masses[-1] * rate / (1 - rate) if rate < 1 else math.inf)
        wide, middle, narrow = (float(terms @ window(radii / (radius * x))) for x in (1, 0.85, 0.7))
        # At the slowest the error falls like 1/radius, and is then 6 times the first of these changes.
        windowed = (wide, max(8 * abs(wide - middle), abs(middle - narrow)) if radius > 0.3 else math.inf)
        value, error = min(plain, windowed, key=lambda pair: pair[1])
        return value, error + self.rounding
