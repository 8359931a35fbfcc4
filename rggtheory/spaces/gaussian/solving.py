"""The cutoff, or the parameter, that gives a density on Gaussian points."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from operator import mul, truediv
from typing import cast

import sympy as sp
from flint import arb, ctx

from ...arithmetic.balls import ZERO, accuracy, as_fraction, magnitude, power_of_two, rational
from ...arithmetic.normal import quantile, tail
from ...errors import NotAKernel
from ...formulas.guarded import substitute
from ...formulas.numbers import tight
from ...formulas.symbols import T, hard, nodes, step
from ...kernels.kernel import CUTOFF, Kernel
from ..protocols import Sketch
from ..registry import read_space
from .radii import by_steps

_MOST_SECANTS = 40


def with_unknown(kernel: Kernel) -> tuple[Kernel, sp.Symbol]:
    """hard(p) becomes a step at an unknown cutoff. The symbol counts only if a density is known."""
    if kernel.hard_density is not None:
        return replace(kernel, formula=step(T - CUTOFF, sp.S.One)), CUTOFF
    for x in kernel.inner_steps:
        return replace(kernel, formula=substitute(kernel.with_cutoffs, {x.tie: sp.S.Half})), x.cutoff
    return kernel, next(iter(kernel.parameters), CUTOFF)


def sketch_of(given: Kernel, parameter: Callable[[int], arb]) -> Sketch:
    (kernel, unknown), values = with_unknown(given), dict(given.values)
    if given.known_density is not None:
        values[unknown] = as_fraction(parameter(32))
    return Sketch((), (kernel.formula,), values, "dist" if kernel.is_radial else "t")


def solve_for_odds(miss: Callable[[arb], arb], start: tuple[arb, arb], bits: int) -> tuple[arb, arb]:
    """By secants, from a place and a slope to the same at the zero. `miss` is a log of odds, less the wanted one."""
    (x, slope), y = start, miss(start[0])
    for _ in range(_MOST_SECANTS):
        if not y.is_finite() or y.contains(0) or abs(y) < power_of_two(-bits):
            return x, slope
        later = (x - y.max(arb(-2)).min(arb(2)) / slope).mid()
        x, y, run, before = later, miss(later), later - x, y
        slope = ((y - before) / run).mid() if accuracy(y - before) > 4 else slope
    raise NotAKernel("the density could not be solved for on Gaussian points: set the parameter")


def cutoff_of_step(kernel: Kernel, d: sp.Rational, bits: int) -> sp.Rational:
    """For hard(p). Given the length r of one point, T is normal with the deviation r/sqrt(d)."""
    density, values = cast(sp.Expr, kernel.hard_density), dict(kernel.values)
    if (bias := tight(2 * density - 1, values)).contains(0):
        return sp.S.Zero
    bits += 8 - int(magnitude(bias))  # a cutoff near 0 needs them
    depth = bits + 8 - int(magnitude(tight(density * (1 - density), values)))
    with ctx.workprec(depth + int(d).bit_length() + 32):
        radii, odds = by_steps(d, depth), tight(density, values) / tight(1 - density, values)
        scales = [rational(d).sqrt() / rational(r) for r in radii.lengths]

        def miss(x: arb) -> arb:
            p, q = (sum(map(mul, radii.chances, [tail(x * y * side) for y in scales]), ZERO) for side in (1, -1))
            return (p / q / odds).log()

        return as_fraction(solve_for_odds(miss, solution_on_sphere(kernel, d), bits)[0])


def solution_on_sphere(kernel: Kernel, d: sp.Rational) -> tuple[arb, arb]:
    """And the slope of the log odds there."""
    for node in nodes(kernel.formula, hard):
        root, z = rational(d).sqrt(), quantile(tight(node.args[0], dict(kernel.values)))
        height = (-z * z / 2).exp() / (2 * arb.pi()).sqrt()
        return (z / root).mid(), (-root * height / (tail(z) * tail(-z))).mid()
    on_sphere, d = replace(kernel, on_line=False), max(d, sp.Integer(3))
    x = read_space("sphere").spectrum(on_sphere, d).numeric.parameter(24).mid()
    run = (abs(x) / 2**16 + arb(2) ** -40 / rational(d)).mid()
    near = (replace(on_sphere, density=None).at(kernel.parameters[0], as_fraction(y)) for y in (x, x + run))
    low, high = (truediv(*read_space("sphere").spectrum(y, d).numeric.densities(96)) for y in near)
    return x, ((high / low).log() / run).mid()
