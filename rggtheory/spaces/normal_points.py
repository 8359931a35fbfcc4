"""Gaussian points, from which those on the sphere are drawn too."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

_ROWS = 256


def gaussian_points(n: int, d: float, rng: np.random.Generator) -> NDArray[np.float64]:
    """n points from N(0, I) in R^d. For d >= n, in a basis of their own span: Bartlett's decomposition."""
    if d < n:
        return rng.standard_normal((n, int(d)))
    points = np.zeros((n, n))
    for start in range(0, n, _ROWS):
        rows = points[start : start + _ROWS, : start + _ROWS]
        rows[:] = np.tril(rng.standard_normal(rows.shape), start - 1)
    np.fill_diagonal(points, np.sqrt(rng.chisquare(d - np.arange(n))))
    return points
