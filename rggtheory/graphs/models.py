"""The random graph models, in doubles, small enough to send to another process."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy as sp

from ..formulas.evaluation import Values, as_function
from ..spaces.common.closed_forms import two_point_values
from ..spaces.common.operator import Operator
from .simple import Array

_ROWS = 256


class Arrays:
    """The `Algebra` of numpy's doubles."""

    def rational(self, p: int, q: int) -> Any:
        return np.float64(p / q if abs(p) < q << 1023 else math.copysign(math.inf, (p > 0) - 0.5))

    def pi(self) -> Any:
        return np.float64(np.pi)

    def power(self, x: Any, p: int, q: int) -> Any:
        return x**p if q == 1 else np.abs(x) ** (p / q)

    def apply(self, name: str, x: Any) -> Any:
        if name in ("logistic", "probit", "erf", "erfc"):
            from scipy import special

            return getattr(special, {"logistic": "expit", "probit": "ndtr"}.get(name, name))(x)
        return getattr(np, f"arc{name[1:]}" if name[0] == "a" else name)(x)


def gaussian_points(n: int, d: float, rng: np.random.Generator) -> Array:
    """n points from N(0, I) in R^d. For d >= n, in a basis of their own span: Bartlett's decomposition."""
    if d < n:
        return rng.standard_normal((n, int(d)))
    points = np.zeros((n, n))
    for start in range(0, n, _ROWS):
        rows = points[start : start + _ROWS, : start + _ROWS]
        rows[:] = np.tril(rng.standard_normal(rows.shape), start - 1)
    np.fill_diagonal(points, np.sqrt(rng.chisquare(d - np.arange(n))))
    return points


@dataclass(frozen=True)
class Model:
    """G(n, p), and what the others share. `d` is the dimension of isotropic points."""

    p: float
    d: float | None

    def points(self, n: int, rng: np.random.Generator) -> Array:
        return np.empty((n, 0))

    def chances(self, points: Array) -> Callable[[slice], Array]:
        """Rows -> the probabilities of their edges to the vertices up to the last of them."""
        return lambda rows: np.array(self.p)

    def draw(self, n: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """An adjacency matrix, and the points behind it."""
        points, adjacency = self.points(n, rng), np.zeros((n, n), bool)
        chances = self.chances(points)
        for rows in _strips(n):
            with np.errstate(all="ignore"):
                chance = chances(rows)
            is_sure = getattr(chance, "dtype", None) == np.dtype(bool)
            strip = np.tril(
                chance if is_sure else rng.random((rows.stop - rows.start, rows.stop)) < chance, rows.start - 1
            )
            adjacency[rows, : rows.stop] = strip
            adjacency[: rows.stop, rows] |= strip.T
        return adjacency, points


def _strips(n: int) -> Iterator[slice]:
    return (slice(start, min(n, start + _ROWS)) for start in range(0, n, _ROWS))


def _inner_products(points: Array, rows: slice) -> Array:
    return points[rows] @ points[: rows.stop].T


@dataclass(frozen=True)
class ArrayKernel:
    """It is `formulas[i]` between `cuts[i - 1]` and `cuts[i]`."""

    cuts: tuple[float, ...]
    formulas: tuple[sp.Expr, ...]
    values: Values

    def __call__(self, t: Array) -> Array:
        if self.formulas == (0, 1):
            return t >= self.cuts[0]
        t, functions = np.clip(t, -1, 1), [as_function(formula, Arrays(), self.values) for formula in self.formulas]
        if not self.cuts:
            return functions[0](t) + 0 * t
        piece = np.searchsorted(self.cuts, t, "right")
        return np.piecewise(t, [piece == i for i in range(len(functions))], functions)


def kernel_of(operator: Operator) -> ArrayKernel:
    if operator.d == 1:  # only K(1) and K(-1) count, and a cut may lie just there
        return ArrayKernel((0,), two_point_values(operator.kernel)[::-1], dict(operator.kernel.values))
    if operator.profile is None:
        ((cap, side, _),) = operator.numeric.route.outline(operator.numeric.sphere).steps
        return ArrayKernel((side * float(cap.cutoff),), (sp.S.Zero, sp.S.One), {})
    profile = operator.kernel.profile(operator.settings(64)[0])
    cuts = tuple(float(piece.high.ball()) for piece in profile.pieces[:-1])
    return ArrayKernel(cuts, tuple(piece.formula for piece in profile.pieces), profile.values)


@dataclass(frozen=True)
class Spherical(Model):
    kernel: ArrayKernel

    def points(self, n: int, rng: np.random.Generator) -> Array:
        assert self.d is not None
        points = gaussian_points(n, self.d, rng)
        points /= np.sqrt(np.einsum("ij,ij->i", points, points))[:, None]
        return points

    def chances(self, points: Array) -> Callable[[slice], Array]:
        is_triangular = self.d is not None and self.d >= len(points)
        return lambda rows: self.kernel(_inner_products(points[:, : rows.stop] if is_triangular else points, rows))


@dataclass(frozen=True)
class AnisotropicModel(Model):
    """Each variance with how often it occurs. One that occurs n times or more costs no more than n do."""

    variances: tuple[tuple[float, int], ...]
    cutoff: float
    scale: float  # of the points, which are drawn in units that doubles can hold

    def points(self, n: int, rng: np.random.Generator) -> Array:
        few = np.array([alpha for alpha, count in self.variances if count < n for _ in range(count)])
        blocks = [gaussian_points(n, count, rng) * math.sqrt(alpha) for alpha, count in self.variances if count >= n]
        return np.hstack([rng.standard_normal((n, len(few))) * np.sqrt(few), *blocks])

    def chances(self, points: Array) -> Callable[[slice], Array]:
        return lambda rows: _inner_products(points, rows) >= self.cutoff


@dataclass(frozen=True)
class DistanceModel(Model):
    gamma: float
    beta: float

    def points(self, n: int, rng: np.random.Generator) -> Array:
        assert self.d is not None
        return gaussian_points(n, self.d, rng) / math.sqrt(self.d)

    def chances(self, points: Array) -> Callable[[slice], Array]:
        halves = np.einsum("ij,ij->i", points, points) / 2
        return lambda rows: (
            self.gamma * np.exp(self.beta * (_inner_products(points, rows) - halves[rows, None] - halves[: rows.stop]))
        )
