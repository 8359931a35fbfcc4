"""`simulate` and `sample`: draw graphs from a model, and set what is seen beside what is predicted."""

from __future__ import annotations

import math
import secrets
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy as sp
from flint import arb

from .. import limits
from ..arithmetic.answers import shown
from ..arithmetic.normal import quantile, tail
from ..declaration import command, documented
from ..errors import InputError
from ..files.formats import ReadAs, ReadOptions
from ..formulas.numbers import ball
from ..formulas.quantities import Quantity, read_digits, read_integer, read_probability, read_seed
from ..graphs.settings import Setting, Theory, read_setting
from ..graphs.trials import run_trials, sample_mean, sample_share, sample_variance, stream
from ..inference.moments import margin
from ..isolation import isolated
from ..kernels.kernel import KernelSource, Parameters
from ..parallel import in_order, read_jobs
from ..report.base import Report, View
from ..report.graphs import simulation_report
from ..report.headlines import Asked, Headline, of_simulate
from ..results import Result
from ..subgraphs.statistics import DOUBLED_EDGES, STATISTICS, SubgraphCount, read_statistic

_DIGITS = 9  # that doubles and the predictions support
_RECOVERED = 1000  # vertices, up to which recovery is tried by default
_RECOVERY_WORK = 8 * 10**9  # n^3 times the graphs in which it is then tried: large graphs differ little


@dataclass(frozen=True, eq=False, repr=False)
class Measured(Result):
    """A figure from the trials, beside what theory gives for it."""

    observed: sp.Expr | None
    standard_error: sp.Expr | None
    predicted: sp.Expr | None


@dataclass(frozen=True, eq=False, repr=False)
class Statistic(Result):
    """Of a sum of products of standardised edges. `power` is of the one-sided test at the normal critical value."""

    mean: Measured
    variance: Measured
    power: Measured


@dataclass(frozen=True, eq=False, repr=False)
class Recovery(Result):
    """The spectral estimator's relative mean squared error for P_k(<x, y>): near 2 with no signal.

    k is the `degree` of the largest eigenvalue, and `signal` is n lambda_k^2. It is of the first `trials` graphs.
    """

    degree: int
    trials: int
    relative_mse: Measured
    signal: sp.Expr | None


@dataclass(frozen=True, eq=False, repr=False)
class Simulation(Report):
    """`trials` counts those that were done, which are fewer than asked if it was `interrupted`."""

    view = View(simulation_report, of_simulate)
    model: str
    read_as: ReadAs | None
    n: int
    d: sp.Expr | None
    trials: int
    interrupted: bool
    seed: int
    level: sp.Expr
    statistic: str
    density: Measured
    triangles: Statistic
    four_cycles: Statistic
    wedges: Statistic
    doubled_edges: Statistic | None
    recovery: Recovery | None
    notes: tuple[str, ...]

    @property
    def tested(self) -> Statistic:
        """That of the `statistic`."""
        return getattr(self, read_statistic(self.statistic).plural)

    def headlines(self) -> list[Headline]:
        return self.view.headlines(Asked(statistics=(self.statistic,)))


@dataclass(frozen=True, eq=False)
class Sample:
    """One graph. Where a variance occurs over n times, `points` uses n coordinates with the same inner products."""

    adjacency_matrix: Any
    points: Any
    p: float
    seed: int

    def to_networkx(self) -> Any:
        import networkx as nx

        graph = nx.Graph()
        graph.add_nodes_from((i, {"point": point}) for i, point in enumerate(self.points))
        graph.add_edges_from(np.argwhere(np.triu(self.adjacency_matrix)).tolist())
        return graph


@isolated
def _read(
    n: Quantity | None, seed: Quantity | None, kernel: Any, d: Any, given: dict[str, Any], reading: dict[str, Any]
) -> tuple[int, int, Setting]:
    if n is None:
        raise InputError("give n, the number of vertices")
    vertices = read_integer(n, "n", 4, limits.SAMPLED_VERTICES)
    return (
        vertices,
        secrets.randbelow(10**9) if seed is None else read_seed(seed),
        read_setting(vertices, kernel, d, ReadOptions(**reading), **given),
    )


@documented
def sample(
    kernel: KernelSource | None = None,
    n: Quantity | None = None,
    d: Quantity | None = None,
    *,
    seed: Quantity | None = None,
    p: Quantity | None = None,
    alpha: Any = None,
    covariance: Any = None,
    data: Any = None,
    gamma: Quantity | None = None,
    beta: Quantity | None = None,
    latent: str | None = None,
    channel: str | None = None,
    params: Parameters = None,
    density: Quantity | None = None,
    **reading: Any,
) -> Sample:
    """One graph from any model of `simulate`, with its latent points: the first that `simulate` draws from the seed.

    Parameters
    ----------
    n
        The number of vertices.
    d
        The dimension.
    p
        The edge density of the anisotropic model, or of G(n, p).
    seed
        Makes the run repeatable (default: a new one, which is reported).

    Returns
    -------
    Sample

    Examples
    --------
    >>> found = sample("hard(1/4)", n=100, d=3, seed=1)
    >>> found.adjacency_matrix.shape, found.points.shape
    ((100, 100), (100, 3))
    """
    given = {"p": p, "alpha": alpha, "covariance": covariance, "data": data, "gamma": gamma, "beta": beta}
    vertices, seed, setting = _read(
        n,
        seed,
        kernel,
        d,
        {**given, "params": params, "density": density, "latent": latent, "channel": channel},
        reading,
    )
    adjacency, points = setting.model.draw(vertices, stream(seed, 0))
    return Sample(adjacency, points * getattr(setting.model, "scale", 1), setting.model.p, seed)


@command('--kernel "hard(1/4)" -n 100 -d 1e4 --trials 500 --seed 1', may_enclose=False)
def simulate(
    kernel: KernelSource | None = None,
    n: Quantity | None = None,
    d: Quantity | None = None,
    *,
    trials: Quantity = 200,
    seed: Quantity | None = None,
    jobs: Quantity | None = None,
    statistic: str = "triangle",
    level: Quantity = "1/20",
    recovery: bool | None = None,
    digits: Quantity = 15,
    p: Quantity | None = None,
    alpha: Any = None,
    covariance: Any = None,
    data: Any = None,
    gamma: Quantity | None = None,
    beta: Quantity | None = None,
    latent: str | None = None,
    channel: str | None = None,
    params: Parameters = None,
    density: Quantity | None = None,
    **reading: Any,
) -> Simulation:
    """Draw graphs, and set their signed triangles, 4-cycles and wedges beside the predictions.

    The model is a kernel with d, or with variances (alpha, a covariance or data); variances with p; gamma and beta with
    d; or p alone, for G(n, p).
    A seed gives the same result for any number of jobs. Ctrl-C returns the trials that are done.

    Parameters
    ----------
    n
        The number of vertices.
    d
        The dimension.
    p
        The edge density of the anisotropic model, or of G(n, p).
    seed
        Makes the run repeatable (default: a new one, which is reported).
    statistic
        The count that the report and a sweep lead with: triangle (default), four_cycle or wedge.
    trials
        How many graphs (default 200).
    recovery
        Try to recover the points of every graph (default: if d < n <= 1000, and of the first 8 (1000/n)^3 graphs).

    Returns
    -------
    Simulation

    Examples
    --------
    >>> found = simulate("(1 + t)/2", n=60, d=4, trials=100, seed=1).triangles.mean
    >>> found.predicted, bool(abs(found.observed - found.predicted) < 3 * found.standard_error)
    (2138.75000, True)
    """
    given = {"p": p, "alpha": alpha, "covariance": covariance, "data": data, "gamma": gamma, "beta": beta}
    (count, workers, size, digits), tested = _options(trials, jobs, level, digits), read_statistic(statistic)
    vertices, seed, setting = _read(
        n,
        seed,
        kernel,
        d,
        {**given, "params": params, "density": density, "latent": latent, "channel": channel},
        reading,
    )
    theory = isolated(setting.theory)(tested)
    degree = _recovered_degree(setting, theory, vertices, recovery)
    length = max(1, min(count // 16, 10**6 // (vertices**2 + 10**4)))  # some tens of milliseconds a task
    batches = [range(start, min(count, start + length)) for start in range(0, count, length)]
    recovered = count if recovery else _RECOVERY_WORK // vertices**3
    tasks, rows = [(setting.model, vertices, seed, batch, degree, recovered) for batch in batches], []
    try:
        for found in in_order(run_trials, tasks, workers, "graph", [len(batch) for batch in batches]):
            rows += found
    except KeyboardInterrupt:
        if not rows:
            raise
    return _summary(setting, theory, vertices, seed, np.array(rows), len(rows) < count, tested, size, digits)


def _recovered_degree(setting: Setting, theory: Theory, n: int, recovery: bool | None) -> int | None:
    d, k = setting.model.d, theory.recovery_degree
    is_possible = d is not None and d < n and setting.model.geometry.multiplicity(k, int(d)) < n
    is_possible &= DOUBLED_EDGES not in theory.means
    if recovery and not is_possible:
        cause = (
            "a graph on isotropic points, and d below n"
            if k == 1
            else f"N_{k} below n, as degree {k} leads for this kernel"
        )
        raise InputError(f"recovery needs {cause}")
    return k if is_possible and (n <= _RECOVERED if recovery is None else recovery) else None


@isolated
def _options(
    trials: Quantity, jobs: Quantity | None, level: Quantity, digits: Quantity
) -> tuple[int, int | None, sp.Expr, int]:
    count = read_integer(trials, "the number of trials", 1, limits.TRIALS)
    return count, read_jobs(jobs), read_probability(level, "the level"), read_digits(digits)


@isolated
def _summary(
    setting: Setting,
    theory: Theory,
    n: int,
    seed: int,
    rows: Any,
    interrupted: bool,
    tested: SubgraphCount,
    level: sp.Expr,
    digits: int,
) -> Simulation:
    limit = [f"a simulation shows {_DIGITS} digits at most, as it works in doubles"] * (digits > 15)
    digits = min(digits, _DIGITS)

    def predicted(x: arb | None) -> sp.Expr | None:
        return None if x is None else shown(x, digits).value

    def measured(value: float, error: float, truth: arb | None) -> Measured:
        observed, spread = (sp.Float(x, k) if math.isfinite(x) else None for x, k in ((value, digits), (error, 3)))
        return Measured(observed, spread, predicted(truth))

    def statistic(pattern: SubgraphCount, values: Any) -> Statistic:
        mean, variance, null = theory.means.get(pattern), theory.variances.get(pattern), pattern.copies(n)
        side, size = -1 if mean is not None and mean < 0 else 1, ball(level, {})
        rejections = side * values > float(quantile(size)) * math.sqrt(null)
        chance = None if mean is None or variance is None else tail(-margin(mean, variance, null, size))
        return Statistic(
            measured(*sample_mean(values), mean),
            measured(*sample_variance(values), variance),
            measured(*sample_share(rejections), chance),
        )

    density, *counts, doubled, errors = rows.T
    is_real = DOUBLED_EDGES in theory.means
    fault = tested.why_not_normal(n, 0.5 if is_real else setting.model.p)
    errors, recovery = errors[~np.isnan(errors)].round(9), None
    if len(errors):
        mse = measured(*sample_mean(errors), None)
        recovery = Recovery(theory.recovery_degree, len(errors), mse, predicted(theory.recovery_signal))
    return Simulation(
        model=setting.text,
        read_as=setting.read_as,
        n=n,
        d=setting.d,
        trials=len(rows),
        interrupted=interrupted,
        seed=seed,
        level=level,
        statistic=tested.name,
        density=measured(*sample_mean(density), arb(setting.model.p)),
        **{x.plural: statistic(x, values) for x, values in zip(STATISTICS, counts, strict=True)},
        doubled_edges=statistic(DOUBLED_EDGES, doubled) if is_real else None,
        recovery=recovery,
        notes=(*setting.notes, *[f"the graph is {fault}, so the normal approximation is poor"] * bool(fault), *limit),
    )
