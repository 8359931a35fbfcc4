"""A simple undirected graph, with exact counts of its small subgraphs and their signed sums."""

from __future__ import annotations

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from functools import cached_property
from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import limits

Array = NDArray[Any]
_BLOCK = 256  # rows of a dense product
_WORDS = 2**15  # that the cache holds
_ENTRIES = 2**21  # of a sparse product
_THREADS = 4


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

    def pairs(self) -> Array:
        """The ends of each edge, in some numbering of the stored vertices."""
        raise NotImplementedError

    def matrix(self) -> Array:
        return self.times(np.eye(len(self.degrees)))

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
    def __init__(self, adjacency: Array, n: int | None = None) -> None:
        self.adjacency, self.n = adjacency, n or len(adjacency)
        self.degrees = adjacency.sum(axis=1, dtype=np.int32).astype(np.int64)
        self._blocks = [slice(i, i + _BLOCK) for i in range(0, len(adjacency), _BLOCK)]

    @cached_property
    def triangles(self) -> int:
        """For each edge i < j, their common neighbours k > j, 64 at a time. The j come in blocks."""
        upper, total = np.pad(self.adjacency, ((0, 0), (0, -len(self.adjacency) % 64))), 0
        for block in self._blocks:
            upper[block, block] = np.triu(upper[block, block])
        words = np.packbits(upper, axis=1).view(np.uint64)
        for block in self._blocks:
            strip, later = upper[: block.stop, block], words[: block.stop, block.start // 64 :].copy()
            i, j = np.divmod(np.flatnonzero(strip), strip.shape[1])
            for start in range(0, len(i), step := _WORDS // later.shape[1]):
                common = later.take(i[start : start + step], 0)
                common &= later[block].take(j[start : start + step], 0)
                total += int(np.bitwise_count(common).sum(dtype=np.uint32))
        return total

    @cached_property
    def squares(self) -> int:
        """tr A^4 counts each 8 times, beside the walks that turn back. Single precision is exact up to 2^24."""
        matrix, total = self.adjacency.astype(np.float32), 0
        for block in self._blocks:
            common = (matrix[block] @ matrix[block.start :].T).astype(float)
            total += 2 * int(np.vdot(common, common)) - int(np.square(common[:, :_BLOCK]).sum())
        return (total - 2 * self.edges - 4 * self.wedges) // 8

    def times(self, vectors: Array) -> Array:
        return np.concatenate([self.adjacency[block].astype(float) @ vectors for block in self._blocks])

    def pairs(self) -> Array:
        return np.argwhere(np.triu(self.adjacency))

    def matrix(self) -> Array:
        return self.adjacency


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
        return _over_product(
            self._up, self._up, lambda rows, paths: int(paths.multiply(self._up[rows]).sum(dtype=np.int64))
        )

    @cached_property
    def squares(self) -> int:
        """From the vertex of highest rank, two paths lead to the one opposite."""

        def count(rows: slice, paths: Any) -> int:
            repeated = np.flatnonzero(paths.data > 1)
            starts = np.searchsorted(paths.indptr, repeated, "right") - 1 + rows.start
            counts = paths.data[repeated[paths.indices[repeated] < starts]].astype(np.int64)
            return exact_sum(counts * (counts - 1) // 2)

        down = self._up.T.tocsr()
        return _over_product(down, self._up + down, count)

    def pairs(self) -> Array:
        return np.stack(self._up.nonzero(), 1)

    def times(self, vectors: Array) -> Array:
        ranked = np.empty_like(vectors)
        ranked[self._rank] = vectors
        return (self._up @ ranked + self._up.T @ ranked)[self._rank]


def _over_product(left: Any, right: Any, count: Callable[[slice, Any], int]) -> int:
    """The sum of a count over a few rows at a time, to bound the memory. scipy lets threads share them."""
    work = np.cumsum(left @ np.diff(right.indptr).astype(np.int64))
    starts = np.unique([0, *np.searchsorted(work, np.arange(_ENTRIES, work[-1], _ENTRIES)), len(work)]).tolist()
    if len(starts) == 2:
        return count(slice(*starts), left @ right)
    with ThreadPoolExecutor(min(_THREADS, os.cpu_count() or 1)) as pool:
        return sum(pool.map(lambda rows: count(rows, left[rows] @ right), map(slice, starts, starts[1:])))


def from_edges(first: Array, second: Array, stored: int, n: int) -> Graph:
    """Each edge once, and no loop."""
    if stored > limits.DENSE_VERTICES or stored > 200 and len(first) < stored**2 / 80:
        return Sparse(first, second, stored, n)
    adjacency = np.zeros((stored, stored), bool)
    adjacency[first, second] = adjacency[second, first] = True
    return Dense(adjacency, n)
