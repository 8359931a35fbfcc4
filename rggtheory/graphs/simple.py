"""A simple undirected graph, with exact counts of its small subgraphs and their signed sums."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from math import comb
from typing import Any

import numpy as np

from .. import limits

Array = Any
_BLOCK = 384  # rows of a dense product
_ENTRIES = 2**22  # of a sparse one


def exact_sum(values: Array) -> int:
    """Of whole numbers, however large the sum."""
    return (int((values >> 31).sum()) << 31) + int((values & (2**31 - 1)).sum())


class Graph:
    """The signed sums are of products of A - p over the copies of a pattern among all n vertices."""

    n: int
    degrees: Array  # of the vertices that are stored; any others are isolated

    @cached_property
    def edges(self) -> int:
        return int(self.degrees.sum()) // 2

    @property
    def density(self) -> Fraction:
        return Fraction(self.edges, comb(self.n, 2))

    @cached_property
    def wedges(self) -> int:
        return exact_sum(self.degrees * (self.degrees - 1) // 2)

    @cached_property
    def triangles(self) -> int:
        raise NotImplementedError

    @cached_property
    def squares(self) -> int:
        raise NotImplementedError

    def times(self, vectors: Array) -> Array:
        """A @ vectors, in doubles."""
        raise NotImplementedError

    def signed_wedges(self, p: Fraction) -> Fraction:
        return self.wedges - 2 * p * self.edges * (self.n - 2) + 3 * p**2 * comb(self.n, 3)

    def signed_triangles(self, p: Fraction) -> Fraction:
        return self.triangles - p * self.wedges + p**2 * self.edges * (self.n - 2) - p**3 * comb(self.n, 3)

    def signed_squares(self, p: Fraction) -> Fraction:
        n, others = self.n, self.degrees - 1
        paths = exact_sum(others * self.times(others.astype(float)).astype(np.int64)) // 2 - 3 * self.triangles
        pairs = self.wedges * (n - 3) + 2 * (comb(self.edges, 2) - self.wedges)
        return self.squares - p * paths + p**2 * pairs - p**3 * self.edges * (n - 2) * (n - 3) + 3 * p**4 * comb(n, 4)


class Dense(Graph):
    """Single precision is exact for whole numbers up to 2^24, and twice as quick."""

    def __init__(self, adjacency: Array, n: int | None = None) -> None:
        self.adjacency, self.n = adjacency, n or len(adjacency)
        self.degrees = adjacency.sum(axis=1, dtype=np.int32).astype(np.int64)
        self._blocks = [slice(i, i + _BLOCK) for i in range(0, len(adjacency), _BLOCK)]

    @cached_property
    def triangles(self) -> int:
        """With i < j < k, block by block: a sixth of the work of one full product."""
        total, rows = 0, []
        for block in self._blocks:
            row = self.adjacency[block, block.start :].astype(np.float32)
            row[:, :_BLOCK] = np.triu(row[:, :_BLOCK])
            rows.append(row)
            for i, earlier in enumerate(rows):
                later = earlier[:, block.start - i * _BLOCK :]
                total += int(np.einsum("ij,ij->i", later @ row.T, later[:, :_BLOCK]).sum(dtype=float))
        return total

    @cached_property
    def squares(self) -> int:
        """tr A^4 counts each 8 times, beside the walks that turn back."""
        matrix, total = self.adjacency.astype(np.float32), 0
        for block in self._blocks:
            common = (matrix[block] @ matrix[block.start :].T).astype(float)
            total += 2 * int(np.vdot(common, common)) - int(np.square(common[:, :_BLOCK]).sum())
        return (total - 2 * self.edges - 4 * self.wedges) // 8

    def times(self, vectors: Array) -> Array:
        return np.concatenate([self.adjacency[block].astype(float) @ vectors for block in self._blocks])


class Sparse(Graph):
    """Vertices are ranked by degree, so that a hub costs no more than its edges (Chiba and Nishizeki)."""

    def __init__(self, first: Array, second: Array, stored: int, n: int) -> None:
        from scipy import sparse

        self.n, self.degrees = n, np.bincount(first, minlength=stored) + np.bincount(second, minlength=stored)
        self._rank = np.empty(stored, np.int32)
        self._rank[np.argsort(self.degrees, kind="stable")] = np.arange(stored)
        a, b = self._rank[first], self._rank[second]
        self._up = sparse.csr_array((np.ones(len(a), np.int32), (np.minimum(a, b), np.maximum(a, b))), (stored, stored))

    @cached_property
    def triangles(self) -> int:
        return sum(
            int(paths.multiply(self._up[rows]).sum(dtype=np.int64)) for rows, paths in _product(self._up, self._up)
        )

    @cached_property
    def squares(self) -> int:
        """From the vertex of highest rank, two paths lead to the one opposite."""
        down, total = self._up.T.tocsr(), 0
        for rows, paths in _product(down, self._up + down):
            repeated = np.flatnonzero(paths.data > 1)
            starts = np.searchsorted(paths.indptr, repeated, "right") - 1 + rows.start
            counts = paths.data[repeated[paths.indices[repeated] < starts]].astype(np.int64)
            total += exact_sum(counts * (counts - 1) // 2)
        return total

    def times(self, vectors: Array) -> Array:
        ranked = np.empty_like(vectors)
        ranked[self._rank] = vectors
        return (self._up @ ranked + self._up.T @ ranked)[self._rank]


def _product(left: Any, right: Any) -> Iterator[tuple[slice, Any]]:
    """A few rows at a time, to bound the memory."""
    work = np.cumsum(left @ np.diff(right.indptr).astype(np.int64))
    starts = np.unique([0, *np.searchsorted(work, np.arange(_ENTRIES, work[-1], _ENTRIES)), len(work)]).tolist()
    for rows in map(slice, starts, starts[1:]):
        yield rows, left[rows] @ right


def from_edges(first: Array, second: Array, stored: int, n: int) -> Graph:
    """Each edge once, and no loop."""
    if stored > limits.DENSE_VERTICES or stored > 200 and len(first) < stored**2 / 80:
        return Sparse(first, second, stored, n)
    adjacency = np.zeros((stored, stored), bool)
    adjacency[first, second] = adjacency[second, first] = True
    return Dense(adjacency, n)
