"""The Laplace transform of the inner products of a wedge or a triangle, in doubles.

For a triangle, E exp(a G12 + b G13 + c G23) = prod (1 - alpha^2 Q - 2 alpha^3 abc)^(-1/2) with Q = a^2 + b^2 + c^2. A
wedge has c = 0. Write that as M(a) M(b) M(c) exp(D). The chance that every edge is there, less its value for
independent edges, is the inverse transform of M(a) M(b) M(c) (exp(D) - 1)/(abc). So what cancels is never formed,
however large the dimension.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arithmetic.balls import ZERO, magnitude
from .cutoff import Split
from .variances import Variances, norm

Array = NDArray[Any]
_SHARE = 0.3  # alpha |s| up to which a variance is left to the power series
_ORDER = 32  # of that series
_CHUNK = 8192  # points, which stay in the cache
ROUNDING = 4e-15  # of the sum of the terms' sizes


def _log(z: Array) -> Array:
    """Several times as quick as numpy's, which guards against overflow."""
    x, y, found = z.real.copy(), z.imag.copy(), np.empty_like(z)
    found.real, found.imag = np.log(x * x + y * y) / 2, np.arctan2(y, x)
    return found


class _SplitVariances(NamedTuple):
    alphas: Array  # the variances that are listed
    counts: Array
    sums: list[float]  # from the power 0 on


class Transform:
    """In units of |alpha|_2. With `side` -1 it is of the inner products' negatives."""

    def __init__(self, variances: Variances, side: int) -> None:
        self.groups, self.side = variances.groups(), side
        self.deviation = norm(self.groups)
        # D may be as small as the sum of the fourth powers, and needs all its bits.
        self.fourth = sum((group.sums(2, 2)[1] for group in self.groups), ZERO) / self.deviation**4
        self._bits = 48 - int(magnitude(self.fourth))
        self._parts: dict[int, _SplitVariances] = {}

    def part(self, radius: float) -> _SplitVariances:
        level = math.ceil(2 * math.log2(radius))
        if level not in self._parts:
            split = Split(self.groups, 2 ** (level / 2) / self.deviation, _SHARE, 1, self._bits)
            sums = [float(x / self.deviation**q) for q, x in enumerate(split.sums[:_ORDER], 1)]
            alphas = np.array([float(x / self.deviation) for x, _ in split.atoms])
            self._parts[level] = _SplitVariances(alphas, np.array([float(k) for _, k in split.atoms]), [0.0, *sums])
        return self._parts[level]

    def logs(self, line: Array, where: Array) -> tuple[Array, Array]:
        """log M(a) M(b) M(c), and D. The columns of `where` pick a, b and c, or just a and b, from the `line`."""
        s = line[where]
        squares = s * s
        part, (a, b, c) = self.part(math.sqrt(np.abs(squares).sum(axis=0).max())), [*squares, 0 * s[0]][:3]
        total, product = a + b + c, s.prod(axis=0) * 2 * self.side if len(s) == 3 else c
        alone, joint = _by_series(part.sums, total, a * b + c * (a + b), a * b * c, product)
        if not len(part.alphas):
            return alone, joint
        own = (_log(1 - np.outer(line * line, part.alphas**2)) @ part.counts)[where].sum(axis=0)
        both = _log_determinants(part, a, total, product, line.real.max())
        return alone - own / 2, joint - (both - own) / 2

    def is_inside(self, s: Array) -> bool:
        """Whether the transform converges at this real point."""
        a, b, c = [*s, 0][:3]
        top = self.part(math.hypot(*s)).alphas.max(initial=0)
        return (
            min(s) > 0 and top * max(s) < 1 and top**2 * (a * a + b * b + c * c + 2 * self.side * top * a * b * c) < 1
        )


def _log_determinants(part: _SplitVariances, a: Array, total: Array, product: Array, reach: float) -> Array:
    """Summed over the listed variances, for real parts up to `reach`. The fewer the points, the more go at once."""
    found, size = np.zeros_like(total), 2 * max(1, _CHUNK // len(total))
    for i in range(0, len(part.alphas), size):
        alpha, counts = part.alphas[i : i + size, None], part.counts[i : i + size, None]
        determinant = 1 - alpha**2 * total - alpha**3 * product
        if 2 * alpha.max() * reach > 1:  # it may wind past the negative axis, but neither of its pivots does
            first = 1 - alpha**2 * a
            logs = counts * (_log(first) + _log(determinant / first))
        elif counts.max() > 1 or len(counts) % 2:
            logs = counts * _log(determinant)
        else:  # the real parts are positive, so two can share a logarithm
            logs = _log(determinant[::2] * determinant[1::2])
        found += logs.sum(axis=0)
    return found


def _by_series(sums: list[float], total: Array, pairs: Array, triple: Array, product: Array) -> tuple[Array, Array]:
    """The same for the small variances. Newton's identities give Q^j less the j-th powers of a^2, b^2, c^2 directly."""
    alone = joint = 0 * total
    powers, gaps = [joint, joint + 3, total], [joint] * 3  # for j - 2, j - 1 and j
    for j in range(1, (len(sums) + 1) // 2):
        alone, joint = alone + sums[2 * j] / (2 * j) * powers[2], joint + sums[2 * j] / (2 * j) * gaps[2]
        change = triple * powers[0] - pairs * (2 if j == 1 else powers[1])
        powers, gaps = [*powers[1:], total * powers[2] + change], [*gaps[1:], total * gaps[2] - change]
    mixed = 0 * total
    for m in range((len(sums) - 1) // 3 if np.ndim(product) else 0, 0, -1):
        row = 0
        for j in range((len(sums) - 1 - 3 * m) // 2, -1, -1):
            row = row * total + math.comb(j + m, m) / (j + m) * sums[2 * j + 3 * m] / 2
        mixed = (mixed + row) * product
    return alone, joint + mixed


class Integrand:
    """Of m = 2 or 3 edges, each beyond t."""

    def __init__(self, transform: Transform, m: int, t: float) -> None:
        self.transform, self.m, self.t, self.along = transform, m, t, np.ones(m)
        self.saddle = self._lowest()
        self.least = self.envelope(self.saddle * self.along)

    def __call__(self, line: Array, where: Array) -> Array:
        """Over its envelope at the saddle point."""
        own, parts = self.t * line + _log(line), []
        for chunk in np.array_split(where, where.shape[1] // _CHUNK + 1, axis=1):
            low = chunk.min()
            alone, joint = self.transform.logs(line[low : chunk.max() + 1], chunk - low)
            parts.append(np.exp(alone - own[chunk].sum(axis=0) - self.least) * np.expm1(joint))
        return np.concatenate(parts)

    def cost(self, points: int, radius: float) -> float:
        return points * (12 + len(self.transform.part(radius).alphas))

    def envelope(self, s: Array) -> float:
        """The log of a bound on the integrand along the contour through this real point."""
        if not self.transform.is_inside(s):
            return math.inf
        alone, joint = (x[0].real for x in self.transform.logs(s + 0j, np.arange(self.m)[:, None]))
        return alone + np.logaddexp(joint, 0) - self.t * s.sum() - np.log(s).sum()

    def _lowest(self) -> float:
        low, high = 0.0, 2 * self.t + 4
        for _ in range(32):
            left, right = (2 * low + high) / 3, (low + 2 * high) / 3
            is_left = not self.envelope(right * self.along) < self.envelope(left * self.along)
            low, high = (low, right) if is_left else (left, high)
        return low


def window(x: Array) -> Array:
    """From 1 at 0 to 0 at 1, to within rounding, and smooth."""
    z = (x - 0.55) * 10
    return (1 - np.tanh(z * (1 + z * z / 10))) / 2
