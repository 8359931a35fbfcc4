"""Variances in floating point: from an array, a covariance matrix or a table of data.

The norm ratios of a matrix C need no eigenvalues, as the power sums are the traces of C^2, C^3 and C^4.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import NDArray

from .. import limits
from ..errors import Exhausted, InputError
from ..files.tables import require_finite
from .variances import Atom, Group, Variances, all_zero

Array = NDArray[Any]
_UNIT = 2.0**-53
_CHUNK = 2**15  # values, so that every pass finds them in the cache
_NOISE = 1e-9  # of the largest variance: what sums of doubles may leave below zero
_COARSEST = 1e-3  # the same, for a matrix that was saved with few digits


def _unit_of(values: Array) -> float:
    return max(_UNIT, float(np.finfo(values.dtype).eps) / 2)


def _noise_of(values: Array) -> float:
    return min(max(_NOISE, 200 * _unit_of(values)), _COARSEST)


def _scaled(values: Array, exponent: int) -> Array:
    return np.ldexp(values, -exponent, dtype=np.promote_types(values.dtype, float)).astype(float, copy=False)


def _extremes(values: Array) -> tuple[Any, Any]:
    low, high = values.min(), values.max()
    if not (np.isfinite(low) and np.isfinite(high)):
        require_finite(values)
    return low, high


class _Octave(Group):
    """Variances from 2^exponent/2 to 2^exponent, as multiples of the latter."""

    def __init__(self, values: Array, exponent: int) -> None:
        self.values, self.scale = values, arb((1, exponent))
        super().__init__(len(values), self.scale * float(values.max()), 5 + len(values) / 500)

    def _power_sums(self, step: int) -> Iterator[arb]:
        base = self.values**step
        power, scale = base.copy(), self.scale**step
        while True:
            yield float(power.sum()) * scale
            power *= base
            scale *= self.scale**step

    def atoms(self) -> list[Atom]:
        values, counts = np.unique(self.values, return_counts=True)
        if len(values) > limits.LISTED_VARIANCES:
            raise Exhausted
        return [(self.scale * x, count) for x, count in zip(values.tolist(), counts.tolist(), strict=True)]


class Floating(Variances):
    """`sums` and `values` are in units of 2^`exponent`."""

    exponent: int
    sums: list[float]

    @cached_property
    def values(self) -> Array:
        raise NotImplementedError

    def power_sums(self) -> list[arb]:
        return [arb(x) * arb((1, q * self.exponent)) for q, x in enumerate(self.sums, 2)]

    def groups(self) -> list[Group]:
        mantissas, exponents = np.frexp(np.sort(self.values[self.values > 2.0**-200]))
        starts = np.flatnonzero(np.diff(exponents, prepend=2))
        parts = zip(np.split(mantissas, starts[1:]), exponents[starts].tolist(), strict=True)
        return [_Octave(part, exponent + self.exponent) for part, exponent in parts]


class FromArray(Floating):
    def __init__(self, alpha: Array) -> None:
        low, high = _extremes(alpha)
        if low < -_noise_of(alpha) * high:
            raise InputError(f"the alpha are variances, but entry {alpha.argmin() + 1} is negative: {low:.6g}")
        if not high > 0:
            raise all_zero()
        self._alpha, self.d, self.exponent = alpha, len(alpha), int(np.frexp(high)[1])
        self.uncertainty = math.log2(4 * _unit_of(alpha) + 12 * _UNIT)
        self.notes = ("values below zero by rounding count as zero",) if low < 0 else ()
        parts = []
        for start in range(0, self.d, _CHUNK):
            x = _scaled(alpha[start : start + _CHUNK], self.exponent)
            x = np.maximum(x, 0, out=x) if low < 0 else x
            square = x * x
            parts.append([square.sum(), np.multiply(x, square, out=x).sum(), np.square(square, out=square).sum()])
        self.sums = [math.fsum(column) for column in zip(*parts, strict=True)]

    @cached_property
    def values(self) -> Array:
        return np.maximum(_scaled(self._alpha, self.exponent), 0)

    def isotropic_dimension(self) -> int | None:
        count = int(np.count_nonzero(self.values == self.values.max()))
        return count if count == np.count_nonzero(self.values) else None


class FromMatrix(Floating):
    """Symmetric, with no negative eigenvalue but by rounding. `unit` is the relative error of its entries."""

    def __init__(self, matrix: Array, exponent: int, d: int, unit: float) -> None:
        self.matrix, self.exponent, self.d = matrix, exponent, d
        square = matrix @ matrix.T  # BLAS does half the work for this form
        self.sums = [math.fsum(square.diagonal()), *[float((square * x).sum()) for x in (matrix, square)]]
        # A change E moves tr C^3 by at most 3 |E| sqrt(tr C^4), in the Frobenius norm.
        spread = math.sqrt(self.sums[0] * self.sums[2]) / self.sums[1]
        self.uncertainty = math.log2(4 * spread * (unit + (4 + math.sqrt(len(matrix)) / 4) * _UNIT))

    @cached_property
    def values(self) -> Array:
        values = np.linalg.eigvalsh(self.matrix)
        return np.where(values > values[-1] * len(values) * _UNIT, values, 0)

    def isotropic_dimension(self) -> int | None:
        is_diagonal = np.count_nonzero(self.matrix) == np.count_nonzero(self.matrix.diagonal())
        return FromArray(self.matrix.diagonal()).isotropic_dimension() if is_diagonal else None


def from_covariance(given: Array) -> Variances:
    if given.ndim != 2 or given.shape[0] != given.shape[1]:
        shape = f"{given.shape[0]} rows and {given.shape[1]} columns" if given.ndim == 2 else f"the shape {given.shape}"
        raise InputError(f"a covariance must be square, but this has {shape}: for observations in rows, use data")
    _require_small(len(given))
    low, high = _extremes(given)
    if not (low or high):
        raise all_zero()
    exponent, noise = int(np.frexp(max(high, -low))[1]), _noise_of(given)
    matrix = _symmetrised(_scaled(given, exponent), given, noise)
    if _is_positive(matrix, noise):
        return FromMatrix(matrix, exponent, len(matrix), _unit_of(given))
    values, vectors = np.linalg.eigh(matrix)
    allowed = min(max(noise, _rounding_of(given) * math.sqrt(len(matrix))), _COARSEST * values[-1])
    if values[0] < -max(allowed, noise * values[-1]) or matrix.diagonal().min() < -noise:
        least = np.ldexp(values[0], exponent)
        raise InputError(f"the matrix is no covariance: it has the negative eigenvalue {least:.6g}, beyond rounding")
    found = FromMatrix(
        (vectors * np.maximum(values, 0)) @ vectors.T, exponent, len(matrix), _unit_of(given) + 8 * _UNIT
    )
    found.notes = (
        f"eigenvalues down to {np.ldexp(values[0], exponent):.2g} were put down to rounding, and count as zero",
    )
    return found


def _require_small(order: int) -> None:
    if order > limits.MATRIX_ORDER:
        raise InputError(f"the matrix is too large: the limit is {limits.MATRIX_ORDER} rows; pass its eigenvalues")


def _symmetrised(matrix: Array, given: Array, noise: float) -> Array:
    gap = matrix - matrix.T
    if (widest := gap.max()) == 0:
        return matrix
    if widest > noise and widest > min(_rounding_of(given), _COARSEST):
        i, j = np.unravel_index(gap.argmax(), gap.shape)
        raise InputError(
            f"a covariance must be symmetric, but row {i + 1}, column {j + 1} is {given[i, j]:.6g} and row {j + 1}, "
            f"column {i + 1} is {given[j, i]:.6g}: for observations in rows, use data"
        )
    return matrix - gap / 2


def _is_positive(matrix: Array, noise: float) -> bool:
    """But for noise so small that its square is lost in the sums."""
    shifted = matrix.copy()
    shifted.flat[:: len(matrix) + 1] += noise
    try:
        np.linalg.cholesky(shifted)
    except np.linalg.LinAlgError:
        return False
    return True


def _rounding_of(given: Array) -> float:
    """The last place of the entries as they were saved, over the largest entry."""
    sample = given.ravel()[:: given.size // 2000 + 1].tolist()
    digits = max(len(f"{x:.12e}".split("e")[0].strip("-0").replace(".", "")) for x in sample)
    is_single = all(math.frexp(x)[0] * 2**24 % 1 == 0 for x in sample)
    return max(10.0 ** (1 - digits), 2.0**-20 * is_single)


def from_data(given: Array) -> Variances:
    """The sample covariance, with n - 1 below. Of X'X and XX', which share their eigenvalues, the smaller is formed."""
    given = given[:, None] if given.ndim == 1 else given
    if given.ndim != 2 or len(given) < 2:
        raise InputError("the data must be a table with one observation in each of at least 2 rows")
    _require_small(min(given.shape))
    low, high = _extremes(given)
    exponent = int(np.frexp(max(high, -low))[1])
    x = _scaled(given, exponent)
    varies = x.max(axis=0) > x.min(axis=0)
    if not varies.any():
        raise all_zero()
    x = x if varies.all() else x[:, varies]
    peaks = np.maximum(x.max(axis=0), -x.min(axis=0))
    for _ in range(2):  # the second pass removes the rounding of the first mean
        x -= x.mean(axis=0)
    shrink = int(np.frexp(max(x.max(), -x.min()))[1])
    x, peaks = np.ldexp(x, -shrink, out=x), np.ldexp(peaks, -shrink)
    matrix = (x.T @ x if len(x) >= x.shape[1] else x @ x.T) / (len(x) - 1)
    # Centring keeps the absolute error of the entries. It is independent from row to row, and so partly averages out.
    lost = max(1.0, float(np.linalg.norm(peaks)) / math.sqrt(matrix.trace() * math.sqrt(len(x))))
    unit = 2 * _unit_of(given) * lost + math.sqrt(max(x.shape)) / 16 * _UNIT
    return FromMatrix(matrix, 2 * (exponent + shrink), given.shape[1], unit)
