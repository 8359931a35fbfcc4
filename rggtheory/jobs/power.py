"""`power`: the chance that signed triangles detect geometry at a given n and d, or the n or d that gives a chance."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial, reduce

import sympy as sp
from flint import arb, ctx

import rggtheory

from ..answers import Answer, gather, shown
from ..errors import Exhausted, InputError, NotAKernel
from ..exact.density import settle_density
from ..isolation import isolated
from ..kernels.balls import ball, sign
from ..kernels.kernel import Kernel, KernelSource, Parameters, read_kernel, require_numbers
from ..kernels.quantities import Quantity, read_digits, read_dimension, read_probability, read_vertices
from ..kernels.symbols import D, N
from ..numeric.digits import bits_for
from ..numeric.enclosures import ends
from ..numeric.normal import quantile, tail
from ..results import FrozenMap, Report, Settled, deferred
from ..spectra import Operator
from ..thresholds.divergence import Overflow, divergence_bound
from ..thresholds.planning import Dimensions, least_vertices
from ..thresholds.triangles import Triangles, Weights, margin, why_not_normal

_GUARD = 14  # bits


@dataclass(frozen=True, eq=False, repr=False)
class Power(Settled, Report):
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
    _point: _Point | None = field(repr=False)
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
    solution, blur = Answer(None), None
    if vertices is None:
        vertices = (solution := _solve_for_n(read, dimension, size, target)).value
    elif dimension is None:
        solution, blur = _solve_for_d(read.at(N, vertices), vertices.p, size, target, digits)
        dimension = solution.value
    point = (
        None
        if vertices is None or dimension is None
        else _Point(read.at(N, vertices), vertices.p, dimension, blur, digits)
    )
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
            {name: x.value for name, x in point.operator.solved.items()} if point and blur is None else {}
        ),
        **{key: answers.get(key, Answer(None)).value for key in ("p", "mean", "variance", "tv_lower")},
        null_variance=None if vertices is None else sp.binomial(vertices, 3),
        normal_is_sound=None if point is None else not fault,
        _point=point,
        _again=partial(rggtheory.power, read, level=size),
        _notes=(*(point.operator.notes if point else ()), *notes, *gather(answers.items())),
    )


def _margin(weights: Weights, n: int, level: sp.Expr) -> arb:
    return margin(weights.mean(n), weights.variance(n), math.comb(n, 3), ball(level, {}))


def _surplus(level: sp.Expr, target: sp.Expr, weights: Weights, n: int) -> arb:
    """Positive where the power passes its target."""
    return _margin(weights, n, level) - quantile(ball(1 - target, {}))


def _solve_for_n(kernel: Kernel, d: sp.Expr, level: sp.Expr, target: sp.Expr) -> Answer:
    n = least_vertices(kernel, d, partial(_surplus, level, target))
    return Answer(None, "no n up to 10^30 gives this power") if n is None else Answer(sp.Integer(n))


def _solve_for_d(kernel: Kernel, n: int, level: sp.Expr, target: sp.Expr, digits: int) -> tuple[Answer, arb | None]:
    signal = float(quantile(ball(level, {})) - quantile(ball(target, {})))
    try:
        root = Dimensions(settle_density(kernel)[0], n, max(signal * 0.8, 1e-6)).largest_root(
            partial(_surplus, level, target), bits_for(digits) + _GUARD
        )
    except Exhausted:
        return Answer(None, "the spectrum could not be computed near the root in reasonable time"), None
    except NotAKernel as refusal:
        raise InputError(f"d would lie where K is no kernel: {refusal}") from None
    return (Answer(None, "no d >= 2 gives this power: raise n") if root is None else shown(root, digits)), root


class _Point:
    """At one n and d. A d that was solved for has an error, and everything is then computed at both its ends."""

    def __init__(self, kernel: Kernel, n: int, d: sp.Expr, root: arb | None, digits: int) -> None:
        dimensions = [d] if root is None else [max(end, sp.Integer(2)) for end in ends(root)]
        self.triangles = [Triangles(Operator(kernel, end, False, digits, 1)) for end in dimensions]
        self.operator, self.n, self.digits, self.bits = self.triangles[0].operator, n, digits, bits_for(digits) + _GUARD
        self._varies = D in kernel.symbols
        self.weights = [x.balls(self.bits) for x in self.triangles]

    def answers(self, level: sp.Expr) -> dict[str, Answer]:
        n = self.n
        functions = {
            "p": lambda x: x.p,
            "mean": lambda x: x.mean(n),
            "variance": lambda x: x.variance(n),
            "power": lambda x: tail(-_margin(x, n, level)),
            # Laws with these moments are no closer, by Cauchy-Schwarz on each law less their common part.
            "tv_lower": lambda x: (
                (y := x.mean(n) * x.mean(n)) / (y + (x.variance(n).sqrt() + arb(math.comb(n, 3)).sqrt()) ** 2)
            ),
        }
        with ctx.workprec(self.bits + 64):
            found = {key: self._shown([function(x) for x in self.weights]) for key, function in functions.items()}
        if len(self.triangles) == 1 and (exact := self.triangles[0].exact) is not None:
            found |= {key: Answer(sp.expand(functions[key](exact))) for key in ("p", "mean", "variance")}
        return found | (
            {}
            if (known := self.operator.known_density()) is None or len(self.weights) > 1 and self._varies
            else {"p": Answer(known)}
        )

    @cached_property
    def upper_bounds(self) -> tuple[Answer, Answer]:
        try:
            kl = [divergence_bound(x.operator, self.n, bits_for(self.digits) + 4) for x in self.triangles]
        except Overflow:
            return Answer(None, "the bound overflows, past 1e300, and so says nothing"), Answer(sp.S.One)
        with ctx.workprec(self.bits + 64):
            tv = self._shown([(x / 2).min(-(-x).expm1()).sqrt() for x in kl])
            if tv.value is None or tv.value > 0.99:
                return self._shown(kl), Answer(sp.S.One, "the bound is vacuous at this n and d")
            return self._shown(kl), tv

    def _shown(self, values: list[arb]) -> Answer:
        return shown(reduce(arb.union, values), self.digits)
