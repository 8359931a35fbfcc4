"""The spectral estimator of MWX section 7.2."""

from __future__ import annotations

import numpy as np

from .. import limits
from ..errors import InputError
from .simple import Array, Graph

_DIRECT = 1500  # vertices, up to which all eigenvectors are quicker than a few


def spectral_points(graph: Graph, d: int, p: float) -> Array:
    """sqrt(n/d) U, for the eigenvectors U of A - p, with zero diagonal, whose d eigenvalues are largest in size."""
    n = len(graph.degrees)

    def centred(vectors: Array) -> Array:
        return graph.times(vectors) - p * (vectors.sum(axis=0) - vectors)

    if n <= _DIRECT or 10 * d > n:
        if n > limits.SAMPLED_VERTICES:
            raise InputError(f"d is too large: past {limits.SAMPLED_VERTICES} vertices the limit is n/10")
        values, vectors = np.linalg.eigh(graph.matrix() - p * (1 - np.eye(n)))
    else:
        from scipy.sparse.linalg import LinearOperator, eigsh

        operator = LinearOperator((n, n), centred, dtype=float)
        values, vectors = eigsh(operator, d, v0=np.random.default_rng(0).standard_normal(n), tol=1e-10)
    vectors = vectors[:, np.argsort(-np.abs(values), kind="stable")[:d]]
    # The sign of each is free. This choice makes the result repeatable.
    return vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(d)]) * np.sqrt(n / d)


def relative_error(estimate: Array, truth: Array) -> float:
    """The squared error of the inner products between distinct points, over their own squares."""

    def product(a: Array, b: Array) -> float:
        return float(np.square(a.T @ b).sum() - np.square(a).sum(axis=1) @ np.square(b).sum(axis=1))

    return 1 + (product(estimate, estimate) - 2 * product(estimate, truth)) / product(truth, truth)
