"""`power`: the chance that signed triangles detect geometry at a given n and d, or the n or d that gives a chance."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import sympy as sp

import rggtheory

from .. import limits, work
from ..arithmetic.answers import Answer, gather, shown
from ..arithmetic.balls import ends
from ..arithmetic.jets import jet
from ..arithmetic.search import Undecided
from ..errors import InputError
from ..formulas.numbers import sign
from ..formulas.quantities import Quantity, read_digits, read_dimension, read_probability, read_vertices
from ..formulas.symbols import N
from ..inference.operating_point import OperatingPoint, bracket_bits
from ..inference.planning import PowerCurve, least_vertices
from ..inference.triangles import Weights, why_not_normal
from ..isolation import isolated
from ..kernels.kernel import Kernel, KernelSource, Parameters, read_kernel, require_numbers
from ..results import EagerResult, FrozenMap, Report, deferred
from ..spaces.common.density import settle_density
from ..spaces.common.family import Family
from ..thresholds.values import JUMP


@dataclass(frozen=True, eq=False, repr=False)
class Power(EagerResult, Report):
    """`mean` and `variance` are exact. `power` rests on the normal approximation, which `normal_is_sound` judges."""

    kernel: str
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
    tv_lower: sp.Expr | None
    _point: OperatingPoint | None = field(repr=False)
    _notes: tuple[str, ...] = field(repr=False)
    _again: Callable[..., Power] = field(repr=False)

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
        bounds = self._point.upper_bounds if self._point else ()
        return *self._notes, *gather(zip(("kl_upper", "tv_upper"), bounds, strict=False))


@isolated
def power(
    kernel: KernelSource,
    n: Quantity | None = None,
    d: Quantity | None = None,
    power: Quantity | None = None,
    *,
    level: Quantity = "1/20",
    digits: Quantity = 15,
    params: Parameters = None,
    density: Quantity | None = None,
) -> Power:
    """Give two of n, d and the power of the one-sided test by signed triangles, and the third is solved for.

    That is the least whole n, or the largest real d, that gives the power. The test looks in the direction of the mean.

    >>> found = power("(1 + t)/2", n=60, d=4, digits=6)
    >>> found.mean, found.variance, found.power
    (8555/4, 102660, 1.00000)
    >>> power("logistic(t)", d=100, power=0.8).n
    6225
    """
    unknown = [name for name, value in (("n", n), ("d", d), ("power", power)) if value is None]
    if len(unknown) != 1:
        raise InputError("give just two of n, d and the power: the third is solved for")
    read, digits, size = read_kernel(kernel, params, density), read_digits(digits), read_probability(level, "the level")
    require_numbers(read)
    target = None if power is None else read_probability(power, "the power")
    if target is not None and sign(target - size, {}) != 1:
        raise InputError(f"the power must be above the level, {size}, which is the chance of a false alarm")
    vertices, dimension = None if n is None else read_vertices(n), None if d is None else read_dimension(d)
    solution, point = Answer(None), None
    if vertices is None:
        vertices = (solution := _solve_for_n(read, dimension, size, target)).value
    elif dimension is None:
        solution, point = _solve_for_d(read.at(N, vertices), vertices.p, size, target, digits)
        dimension = solution.value
    if vertices is not None and d is not None:
        point = OperatingPoint(read.at(N, vertices), vertices.p, [dimension], digits)
    answers = {unknown[0]: solution, **(point.answers(size) if point else {})}
    fault = why_not_normal(point.n, float(point.weights[0].p)) if point else ""
    notes = [f"the graph is {fault}, so the normal approximation is poor: simulate instead"] * bool(fault)
    return Power(
        kernel=read.text,
        n=vertices,
        d=dimension,
        power=target if unknown == ["d"] or point is None else answers["power"].value,
        solved_for=unknown[0],
        level=size,
        digits=digits,
        solved=FrozenMap(
            {name: x.value for name, x in point.operator.solved.items()} if point and d is not None else {}
        ),
        **{key: answers.get(key, Answer(None)).value for key in ("p", "mean", "variance", "tv_lower")},
        null_variance=None if vertices is None else sp.binomial(vertices, 3),
        normal_is_sound=None if point is None else not fault,
        _point=point,
        _again=partial(rggtheory.power, read, level=size),
        _notes=(*(point.operator.notes if point else ()), *notes, *gather(answers.items())),
    )


def _solve_for_n(kernel: Kernel, d: sp.Expr, level: sp.Expr, target: sp.Expr) -> Answer:
    try:
        with work.allowance(limits.SEARCH_WORK):
            root = least_vertices(settle_density(kernel)[0], d, level, target)
    except Undecided as reason:
        return Answer(None, str(reason))
    if root is None:
        return Answer(None, "no n up to 10^30 gives this power")
    if root.is_edge:
        return Answer(root.point)
    least, sure = (sp.ceiling(x) for x in ends(root.x))
    return Answer(None, f"too few digits of the spectrum could be reached to settle it; it is from {least} to {sure}")


def _solve_for_d(
    kernel: Kernel, n: int, level: sp.Expr, target: sp.Expr, digits: int
) -> tuple[Answer, OperatingPoint | None]:
    curve = PowerCurve(Family(settle_density(kernel)[0]), level, target, n)
    try:
        root = curve.largest_dimension(bracket_bits(digits))
    except Undecided as reason:
        return Answer(None, str(reason)), None
    if root is None:
        return Answer(None, "no d >= 2 gives this power: raise n"), None
    if root.is_edge:
        solution = shown(root.x, digits)._replace(remark=JUMP)
        return solution, OperatingPoint(kernel, n, [root.point], digits, curve.family.hint)
    point = OperatingPoint(kernel, n, [max(end, sp.Integer(2)) for end in ends(root.x)], digits, curve.family.hint)
    solution = point.settle(lambda weights: curve.of_weights([Weights(*map(jet, weights))], root.point) - 1, root.width)
    return solution, None if solution.value is None else point
