"""The spectral estimator of MWX section 7.2, for any degree k.

The N_k eigenvectors of that degree estimate P_k(<x, y>), by the addition theorem. For k = 1 that is the inner product.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice

import numpy as np

from .. import limits
from ..arithmetic.recurrences import Recurrence
from ..errors import InputError
from .simple import Array, Graph

_DIRECT = 1500  # vertices, up to which all eigenvectors are quicker than a few
_ROUGH, _FINE = 0.02, 1e-10  # relative errors of eigenvalues
_ROWS = 256


def spectral_points(graph: Graph, count: int, p: float) -> Array:
    """sqrt(n/count) U, for the eigenvectors U of A - p, with zero diagonal, whose eigenvalues are largest in size."""
    n = len(graph.degrees)
    if n <= _DIRECT or 10 * count > n:
        if n > limits.SAMPLED_VERTICES:
            raise InputError(f"d is too large: past {limits.SAMPLED_VERTICES} vertices the limit is n/10 coordinates")
        values, vectors = np.linalg.eigh(graph.matrix() - p * (1 - np.eye(n)))
        vectors = _largest(values, vectors, count)[1]
    else:
        vectors = _by_lanczos(lambda x: graph.times(x) - p * (x.sum(axis=0) - x), n, count)
    # The sign of each is free. This choice makes the result repeatable.
    return vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(count)]) * np.sqrt(n / count)


def _largest(values: Array, vectors: Array, count: int) -> tuple[Array, Array]:
    order = np.argsort(-np.abs(values), kind="stable")[:count]
    return values[order], vectors[:, order]


def _by_lanczos(times: Callable[[Array], Array], n: int, count: int) -> Array:
    """One run sees a repeated eigenvalue only once. So the space that is left is searched, until it holds no larger."""
    from scipy.sparse.linalg import LinearOperator, eigsh

    values, vectors, rng = np.empty(0), np.empty((n, 0)), np.random.default_rng(0)

    def beside(x: Array) -> Array:
        return x - vectors @ (vectors.T @ x)

    def search(wanted: int, tolerance: float) -> tuple[Array, Array]:
        operator = LinearOperator((n, n), lambda x: beside(times(beside(x))), dtype=float)
        return eigsh(operator, wanted, v0=beside(rng.standard_normal(n)), tol=tolerance)

    values, vectors = _largest(*search(count, _FINE), count)
    while abs(search(1, _ROUGH)[0][0]) * (1 + 2 * _ROUGH) > abs(values[-1]):
        value, vector = search(1, _FINE)
        if abs(value[0]) <= abs(values[-1]) + abs(values[0]) * 10 * _FINE:
            break
        values, vectors = _largest(np.append(values, value), np.hstack([vectors, vector]), count)
    return vectors


def relative_error(estimate: Array, truth: Array, k: int, recurrence: Recurrence) -> float:
    """The squared error of P_k(<x, y>) between distinct points, over its own square."""
    error = size = 0.0
    for start in range(0, len(truth), _ROWS):
        rows, seen = slice(start, start + _ROWS), slice(start + _ROWS)
        target: Array = next(islice(recurrence.polynomials(truth[rows] @ truth[seen].T, truth.shape[1]), k, None))
        error += np.square(np.tril(estimate[rows] @ estimate[seen].T - target, start - 1)).sum()
        size += np.square(np.tril(target, start - 1)).sum()
    return float(error / size)
