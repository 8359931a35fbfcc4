"""Draw graphs and count in them. Each trial has a random stream of its own, so it does not matter where it runs."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any

import numpy as np

from ..subgraphs.statistics import STATISTICS
from .embedding import relative_error, spectral_points
from .models import Model, NoisyModel
from .simple import Dense


def stream(seed: int, trial: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(trial,)))


def run_trials(
    model: Model, n: int, seed: int, trials: range, degree: int | None, recovered: int
) -> list[tuple[float, ...]]:
    """For each: the density, the standardised counts of the `STATISTICS` and of doubled edges, and the error of
    recovering this degree, in the trials before number `recovered`.
    """
    draws = (model.draw(n, stream(seed, trial)) for trial in trials)
    if isinstance(model, NoisyModel):
        return [_of_real_edges(edges, model.p) for edges, _ in draws]
    return [
        _of_graph(Dense(adjacency), points, model, degree if trial < recovered else None)
        for trial, (adjacency, points) in zip(trials, draws, strict=True)
    ]


def _of_graph(graph: Dense, points: Any, model: Model, degree: int | None) -> tuple[float, ...]:
    p, deviation, error = Fraction(model.p), math.sqrt(model.p * (1 - model.p)), math.nan
    sums = (graph.signed_triangles(p), graph.signed_squares(p), graph.signed_wedges(p))
    counts = [float(total) / deviation**x.graph.size for total, x in zip(sums, STATISTICS, strict=True)]
    if degree is not None:
        estimate = spectral_points(graph, model.geometry.multiplicity(degree, points.shape[1]), model.p)
        error = relative_error(estimate, points, degree, model.geometry.recurrence)
    return float(graph.density), *counts, math.nan, error


def _of_real_edges(edges: Any, p: float) -> tuple[float, ...]:
    """A closed walk of four steps is a 4-cycle, unless it comes back after two."""
    n, centred = len(edges), edges - p
    np.fill_diagonal(centred, 0)
    paths, squares = centred @ centred, centred * centred
    cycles = (np.vdot(paths, paths) - 2 * (squares.sum(axis=0) ** 2).sum() + np.vdot(squares, squares)) / 8
    wedges, doubled = (paths.sum() - squares.sum()) / 2, (squares.sum() - n * (n - 1)) / math.sqrt(8)
    return edges.sum() / (n * (n - 1)), np.vdot(paths, centred) / 6, cycles, wedges, doubled, math.nan


def sample_mean(values: Any) -> tuple[float, float]:
    """With its standard error, as for the next two."""
    return float(values.mean()), math.sqrt(sample_variance(values)[0] / len(values))


def sample_variance(values: Any) -> tuple[float, float]:
    if (count := len(values)) < 2:
        return math.nan, math.nan
    variance, fourth = float(values.var(ddof=1)), float(((values - values.mean()) ** 4).mean())
    return variance, math.sqrt(max(fourth - variance**2 * (count - 3) / (count - 1), 0) / count)


def sample_share(events: Any) -> tuple[float, float]:
    """Half an event is added on each side, so that a share of 0 or 1 has an error too."""
    guarded = (events.sum() + 0.5) / (len(events) + 1)
    return float(events.mean()), math.sqrt(guarded * (1 - guarded) / len(events))
