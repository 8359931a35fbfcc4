"""`power`: the chance that a signed count detects geometry at a given n and d, or the n or d that gives a chance."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, cast

import sympy as sp

from ..arithmetic.answers import Answer, gather
from ..declaration import command
from ..errors import InputError
from ..formulas.numbers import sign
from ..formulas.quantities import Quantity, read_digits, read_probability, read_vertices
from ..formulas.symbols import D, N
from ..inference.operating_point import OperatingPoint
from ..inference.planning import Goal, solve_for_d, solve_for_n
from ..isolation import isolated
from ..kernels.kernel import KernelSource, Parameters, require_numbers
from ..latent import read_model
from ..report.base import Report, View
from ..report.graphs import power_report
from ..report.headlines import of_power
from ..results import EagerResult, FrozenMap, deferred
from ..spaces.registry import read_space
from ..subgraphs.statistics import WEDGES, read_statistic

if TYPE_CHECKING:
    from ..files.formats import ReadAs

_SIMULATED = 400  # vertices, up to which the figure has simulated points by default


@dataclass(frozen=True, eq=False, repr=False)
class Power(EagerResult, Report):
    """`mean` and `variance` are exact. `power` rests on the normal approximation, which `normal_is_sound` judges."""

    view = View(
        power_report, of_power, "the power against d, with simulated points if n <= 400", {"curve": "power_curve"}
    )
    kernel: str
    latent: str
    place: str
    read_as: ReadAs | None
    statistic: str
    n: sp.Expr | None
    d: sp.Expr | None
    power: sp.Expr | None
    solved_for: str
    level: sp.Expr
    digits: int
    solved: FrozenMap
    p: sp.Expr | None
    mean: sp.Expr | None
    variance: sp.Expr | None
    null_variance: sp.Expr | None
    normal_is_sound: bool | None
    _point: OperatingPoint | None = field(repr=False)
    _notes: tuple[str, ...] = field(repr=False)
    _again: partial[Power] = field(repr=False)

    def kind_of(self, key: str, low: sp.Expr, high: sp.Expr) -> str | None:
        return "estimated" if key == self.solved_for else None

    def against_d(self) -> list[tuple[int, sp.Expr | None]]:
        """The power to 3 digits, over the whole dimensions in which it falls: the curve of the figure."""
        if self.n is None or self.d is None:
            raise InputError("no n or d gives this power, so there is no curve around it")
        if getattr(self._again.keywords["latent"], "fixed_d", None) is not None:
            raise InputError("given variances fix d, so there is no curve against it: give a formula in i")
        low, high = (self._key("d", power=x) for x in ("99/100", self.level + (1 - self.level) / 20))
        ends = [max(2, float(x)) for x in (low / 2 if low else 2, high * 2 if high else 8, self.d)]
        sizes = sorted({round(min(ends) * (max(*ends, 8) / min(ends)) ** (i / 24)) for i in range(25)})
        return [(d, self._key("power", d=d)) for d in sizes]

    def simulated(self, sizes: Sequence[int], trials: int | None = None) -> list[tuple[int, int, sp.Expr, sp.Expr]]:
        """In each dimension: the trials, the share of them that detect, and its standard error."""
        from .simulate import simulate

        count, found = 200 * bool(self.n and self.n <= _SIMULATED) if trials is None else trials, []
        for d in sizes if count else ():
            with suppress(InputError):
                options = {"trials": count, "seed": 0, "recovery": False, **self._again.keywords}
                share = simulate(self._again.args[0], self.n, d, **options).tested.power
                found.append((d, count, share.observed, share.standard_error))
        return found

    def _key(self, key: str, **arguments: Any) -> sp.Expr | None:
        with suppress(InputError):
            return getattr(self._again(n=self.n, digits=3, **arguments), key)
        return None

    @deferred
    def tv_lower(self) -> sp.Expr | None:
        """From the mean and the variance of the best statistic, whichever one the power is of."""
        return self._point and self._point.lower_bound[0].value

    @deferred
    def tv_statistic(self) -> str | None:
        return None if self._point is None else self._point.lower_bound[1]

    @deferred
    def kl_upper(self) -> sp.Expr | None:
        """MWX (58)."""
        return self._point and self._point.upper_bounds[0].value

    @deferred
    def tv_upper(self) -> sp.Expr | None:
        """From `kl_upper`, by the better of Pinsker's and Bretagnolle and Huber's inequalities."""
        return self._point and self._point.upper_bounds[1].value

    @deferred
    def notes(self) -> tuple[str, ...]:
        bounds = (self._point.lower_bound[0], *self._point.upper_bounds) if self._point else ()
        return *self._notes, *gather(zip(("tv_lower", "kl_upper", "tv_upper"), bounds, strict=False))


@command('--kernel "logistic(t)" -d 100 --power 0.8')
@isolated
def power(
    kernel: KernelSource,
    n: Quantity | None = None,
    d: Quantity | None = None,
    power: Quantity | None = None,
    *,
    statistic: str = "triangle",
    level: Quantity = "1/20",
    digits: Quantity = 15,
    latent: str | None = None,
    alpha: Any = None,
    covariance: Any = None,
    data: Any = None,
    params: Parameters = None,
    density: Quantity | None = None,
    **reading: Any,
) -> Power:
    """The chance of detecting geometry at one n and d, or the n or d for a chance.

    Give two of n, d and the power. The third is solved for: the least n, or the largest d. The test is by a signed
    count, and looks in the direction of its mean.

    Parameters
    ----------
    n
        The number of vertices.
    d
        The dimension.
    power
        The chance that the test detects the geometry.

    Returns
    -------
    Power

    Examples
    --------
    >>> found = power("(1 + t)/2", n=60, d=4, digits=6)
    >>> found.mean, found.variance, found.power
    (8555/4, 102660, 1.00000)
    >>> power("logistic(t)", d=100, power=0.8).n
    6225
    """
    variances = {"alpha": alpha, "covariance": covariance, "data": data, **reading}
    read, points, d, read_as = read_model(kernel, params, density, latent, None, d, digits, **variances)
    unknown = [name for name, value in (("n", n), ("d", d), ("power", power)) if value is None]
    if len(unknown) != 1:
        raise InputError("give just two of n, d and the power: the third is solved for. Given variances fix d")
    digits, size = read_digits(digits), read_probability(level, "the level")
    require_numbers(read)
    target = None if power is None else read_probability(power, "the power")
    if target is not None and sign(target - size, {}) != 1:
        raise InputError(f"the power must be above the level, {size}, which is the chance of a false alarm")
    vertices, dimension = (
        None if n is None else read_vertices(n),
        None if d is None else points.dimension(d),
    )
    space = read_space(points, dimension)
    solution, point, count = Answer(None), None, read_statistic(statistic)
    if vertices is not None and vertices < count.graph.order:
        raise InputError(f"a count of {count.words} needs n of {count.graph.order} or more")
    if target is not None and count == WEDGES and "homogeneous" in space.traits:
        space.spectrum(read.at(N, vertices or sp.Integer(10**6)), dimension or D)  # refuses what is no kernel
        solution = Answer(None, f"signed wedges have mean 0 on the {space.name}, so nothing gives them this power")
    elif vertices is None:
        vertices = (solution := solve_for_n(space, read, dimension, Goal(count, size, target))).value
    elif dimension is None:
        solution, point = solve_for_d(space, read.at(N, vertices), vertices.p, Goal(count, size, target), digits)
        dimension = solution.value
    if vertices is not None and d is not None:
        point = OperatingPoint(space, read.at(N, vertices), vertices.p, [dimension], count, digits)
    answers = {unknown[0]: solution, **(point.answers(size) if point else {})}
    fault = count.why_not_normal(point.n, float(point.weights[0].p)) if point else ""
    notes = [f"the graph is {fault}, so the normal approximation is poor: simulate instead"] * bool(fault)
    return Power(
        kernel=read.text,
        latent=points.name,
        place=points.place,
        read_as=read_as,
        statistic=count.name,
        n=vertices,
        d=dimension,
        power=target if point is None or len(point.weights) > 1 else answers["power"].value,
        solved_for=unknown[0],
        level=size,
        digits=digits,
        solved=FrozenMap(
            {name: x.value for name, x in point.spectrum.solved.items()} if point and d is not None else {}
        ),
        **{key: answers.get(key, Answer(None)).value for key in ("p", "mean", "variance")},
        null_variance=None if vertices is None else sp.Integer(count.copies(vertices.p)),
        normal_is_sound=None if point is None else not fault,
        _point=point,
        _again=partial(_power, read, statistic=count.name, level=size, latent=cast(str, points)),
        _notes=(*(point.spectrum.notes if point else ()), *notes, *gather(answers.items())),
    )


_power = power  # its own argument hides the name
