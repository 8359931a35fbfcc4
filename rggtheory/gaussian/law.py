"""The law of Z = <X, Y>/|alpha|_2, and the joint characteristic function of several such products, in doubles.

For a graph with the number w_e on each edge, let S be their symmetric matrix. Then E exp(i sum w_e Z_e) is the product
of det(I - i alpha S)^(-1/2). So its logarithm is that of independent normal edges, plus one function `excess` of each
eigenvalue of S.
"""

from __future__ import annotations

import math
from functools import cache, cached_property, partial
from itertools import count
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev, polynomial

from .transform import Array, Transform
from .variances import Variances

NEGLIGIBLE = 1e-17
_STEP, _RAY = 1 / 21, complex(math.cos(math.pi / 8), math.sin(math.pi / 8))  # of the inversion, in log |w|
_FARTHEST = 1e16  # frequency


class ProductLaw:
    def __init__(self, variances: Variances) -> None:
        self.transform = Transform(variances, 1)
        groups, unit = self.transform.groups, self.transform.deviation
        self.deviation = unit / variances.total()  # of t
        self._top = float(min(self.transform.fourth.root(4).upper(), max(x.reach for x in groups) / unit))  # >= alpha
        self._tables = cache(self._table)

    def _part(self, radius: float) -> Any:
        return self.transform.part(2 ** math.ceil(math.log2(max(radius, 8))))

    def tail(self, z: float) -> float:
        """Chernoff's bound on P(|Z| > z). No variances give a larger transform than equal ones of the top size."""
        s = 2 * z / (1 + math.hypot(1, 2 * self._top * z))
        x = min((self._top * s) ** 2, 1 - 1e-16)
        return 2 * math.exp(-s * z - s * s / 2 * (math.log1p(-x) / x if x else -1))

    def characteristic(self, w: Array) -> Array:
        """Of Z."""
        part, squares = self._part(np.abs(w).max()), w * w
        small = polynomial.polyval(-squares, [x / max(q, 1) for q, x in enumerate(part.sums)][::2])
        return np.exp(small - np.log(1 + np.outer(squares, part.alphas**2)) @ part.counts / 2)

    def density(self, z: Array) -> Array:
        """For z > 0. The ray of the inversion leans upwards, so that its integrand falls even for one variance."""
        w, terms = self._ray
        return (np.exp(1j * np.outer(z, w)) @ terms).real

    @cached_property
    def _ray(self) -> tuple[Array, Array]:
        nodes, terms = [], []
        for start in count(-80, 8):
            u = np.arange(start, start + 8) * _STEP
            nodes.append(w := np.exp(u - np.exp(-u)) / 64 * _RAY)
            terms.append(self.characteristic(w) * w * (1 + np.exp(-u)) * _STEP / math.pi)
            if abs(w[-1]) > 1 and abs(terms[-1][-1]) < NEGLIGIBLE or abs(w[-1]) > _FARTHEST:
                break
        return np.concatenate(nodes), np.concatenate(terms)

    def excess(self, eigenvalues: Array, is_even: bool) -> Array:
        """Summed over each row. Its imaginary part is odd, and cancels if the eigenvalues are symmetric."""
        real, imaginary = self._tables(max(0, math.ceil(math.log2(np.abs(eigenvalues).max() + 1))))
        squares = eigenvalues * eigenvalues
        x = np.log1p(squares * self._top**2)
        found = (real(x) * squares * squares / (1 + squares * self._top**2)).sum(axis=1)
        return found if is_even else found + 1j * (imaginary(x) * squares * eigenvalues / np.exp(x)).sum(axis=1)

    def _table(self, octave: int) -> list[Chebyshev]:
        """Its two parts up to 2^octave, each over its growth, as polynomials in log(1 + (top lambda)^2)."""

        def scaled(side: int, x: Array) -> Array:
            found = self._excess(size := np.sqrt(np.expm1(x)) / self._top)
            return (found.imag / size**3 if side else found.real / size**4) * np.exp(x)

        width = math.log1p((self._top * 2**octave) ** 2)
        tables = [Chebyshev.interpolate(partial(scaled, side), int(14 + 7 * width), (0, width)) for side in (0, 1)]
        return [x.trim(abs(x.coef[0]) * 1e-15) for x in tables]

    def _excess(self, size: Array) -> Array:
        part = self._part(size.max())
        small = polynomial.polyval(1j * size, [x / (2 * q) if q > 2 else 0 for q, x in enumerate(part.sums)])
        x = 1j * np.outer(size, part.alphas)
        near = polynomial.polyval(np.where(abs(x) < 0.3, x, 0), [0, 0, 0, *1 / np.arange(3, 34)])
        return small + np.where(abs(x) < 0.3, near, -np.log(1 - x) - x - x * x / 2) @ part.counts / 2
