"""The random graph models, in doubles, small enough to send to another process."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..formulas.evaluation import as_function
from ..formulas.special import SPECIAL
from ..spaces.normal_points import gaussian_points
from ..spaces.protocols import LatentSpace, Sketch
from ..spaces.registry import read_space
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

    def switch(self, condition: Any, below: Any, at: Any, above: Any) -> Any:
        return np.where(condition > 0, above, np.where(condition < 0, below, at))

    def special(self, function: Any, *arguments: Any) -> Any:
        from scipy import special

        found = getattr(special, SPECIAL[name := function.args[0]].in_scipy)
        if name == "betainc_regularized":
            return found(*arguments[:2], arguments[3]) - found(*arguments[:3])
        return found(*arguments)

    def apply(self, name: str, x: Any) -> Any:
        if name == "logistic":  # scipy takes longer to load than a small simulation
            return 1 / (1 + np.exp(np.minimum(-x, 709)))
        if name in ("probit", "erf", "erfc"):
            from scipy import special

            return getattr(special, "ndtr" if name == "probit" else name)(x)
        return getattr(np, f"arc{name[1:]}" if name[0] == "a" else name)(x)


@dataclass(frozen=True)
class Model:
    """G(n, p), and what the others share. `d` is the dimension of isotropic points."""

    p: float
    d: float | None

    @property
    def geometry(self) -> LatentSpace:
        """Whose polynomials the spectral estimator recovers."""
        return read_space()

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


def kernel_at(sketch: Sketch, t: Array) -> Array:
    if sketch.formulas == (0, 1):
        return t >= sketch.cuts[0]
    t = t if sketch.variable == "t" else np.clip(t, None if sketch.variable else -1, 1)
    functions = [as_function(formula, Arrays(), sketch.values) for formula in sketch.formulas]
    if not sketch.cuts:
        return functions[0](t) + 0 * t
    piece = np.searchsorted(sketch.cuts, t, "right")
    return np.piecewise(t, [piece == i for i in range(len(functions))], functions)


@dataclass(frozen=True)
class KernelModel(Model):
    space: LatentSpace
    kernel: Sketch

    @property
    def geometry(self) -> LatentSpace:
        return self.space

    def points(self, n: int, rng: np.random.Generator) -> Array:
        assert self.d is not None
        return self.space.points(n, self.d, rng)

    def chances(self, points: Array) -> Callable[[slice], Array]:
        def over(rows: slice) -> Array:
            is_triangular = not points[: rows.stop, rows.stop :].any()
            t = _inner_products(points[:, : rows.stop] if is_triangular else points, rows)
            if self.kernel.variable == "dist":
                halves = np.einsum("ij,ij->i", points[: rows.stop], points[: rows.stop]) / 2
                t += 1 - halves[rows, None] - halves
            return kernel_at(self.kernel, t)

        return over


@dataclass(frozen=True)
class UnequalModel(KernelModel):
    """Each variance with how often it occurs. One that occurs n times or more costs no more than n do."""

    variances: tuple[tuple[float, int], ...]
    scale: float = 1  # of the points, which are drawn in units that doubles can hold

    def points(self, n: int, rng: np.random.Generator) -> Array:
        few = np.array([alpha for alpha, count in self.variances if count < n for _ in range(count)])
        blocks = [gaussian_points(n, count, rng) * math.sqrt(alpha) for alpha, count in self.variances if count >= n]
        return np.hstack([rng.standard_normal((n, len(few))) * np.sqrt(few), *blocks])


@dataclass(frozen=True)
class NoisyModel(KernelModel):
    """Real-valued edges, whose mean is p."""

    def draw(self, n: int, rng: np.random.Generator) -> tuple[Array, Array]:
        points = self.points(n, rng)
        with np.errstate(all="ignore"):
            edges = np.tril(self.chances(points)(slice(0, n)) + rng.standard_normal((n, n)), -1)
        return edges + edges.T, points
