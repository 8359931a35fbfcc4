"""An enclosure over a range holds the values and the slopes that `spectrum` and `moment` give at points within it."""

import math
import random
from functools import partial

import pytest
import sympy as sp
from flint import arb, ctx

import rggtheory as rgg
from rggtheory.errors import Exhausted, NotAKernel
from rggtheory.formulas.symbols import D, N
from rggtheory.isolation import isolated
from rggtheory.kernels.kernel import read_kernel
from rggtheory.spaces.sphere.ranges.curves import SphereFamily
from rggtheory.spaces.sphere.ranges.span import Span

KERNELS = {
    "smooth": ("logistic(4t - 1)", None),
    "kink": ("1/10 + abs(t - 1/5)/2", None),
    "far step": ("t > 2/5", None),
    "singular ends": ("1 - acos(t)/pi", None),
    "hard": ("hard(1/12)", None),
    "dense hard": ("hard(1 - 1/(d + 3))", None),
    "hard across 1/2": ("hard(1/2 + sin(3*log(d))/5)", None),
    "polynomial": ("1/2 + t*sin(2*log(d))/4 + (t^3 - t^2)/(4 + d^(1/3))/2", None),
    "moving link": ("logistic(2*t*cos(log(d)) + sin(3*log(d)))", None),
    "scaled": ("probit(sqrt(d)*t - 1)", None),
    "moving step": ("1/5 + (t > 1/sqrt(d))*(1/2 + t/4)", None),
    "moving band": ("abs(t) < 1/sqrt(d)", None),
    "moving kink": ("1/5 + relu(t - sin(log(d))/sqrt(d))/3", None),
    "cases in d": ("1/2 + t*(1 + 2*(d > 20))/8 + t^2*min(d, 300)/3000", None),
    "solved": ("logistic(3t + b)", "1/5"),
    "solved and scaled": ("probit(sqrt(d)*t + b)", "1/5"),
    "solved cutoff": ("(t > b)*(3 + t)/4", "1/5"),
}


def truths(text, density, d, n=None):
    """lambda_1, lambda_2, tr kappa^3, tr kappa^4 and the diamond."""
    found = rgg.spectrum(text, d, degree=2, density=density, n=n, digits=12)
    diamond = rgg.moment("diamond", d, kernel=text, density=density, n=n, digits=12).moment
    return [arb(str(sp.N(x, 12))) for x in (*found.eigenvalues[1:], found.traces[3], found.traces[4], diamond)]


@isolated
def enclosures(family, low, high, last):
    ways = [Span.by_density, partial(Span.by_flow, last=last)]
    ways += [partial(Span.by_similarity, last=last)] * (family.is_similar and bool(low > 100))
    found = []
    for way in ways:
        try:
            with ctx.workprec(96):
                x = way(Span(family, low, high, raw=False))
                later = x.rivals()[-1]
                eigenvalues = [
                    later if y[0].is_zero() and not x.speed.is_finite() else y for y in (*x.eigenvalues[1:3], later)[:2]
                ]
                found.append([*eigenvalues, x.trace(3), x.trace(4), x.diamond()])
        except (Exhausted, NotAKernel):
            pass
    return found


def count_checks(family, low, high, last, truth_at, rng):
    """The numbers of values and of slopes that were finite, and so were put to the test."""
    jets, checked = enclosures(family, low, high, last), [0, 0]
    x = low + (high - low) * sp.Rational(rng.choice([0, 1, 5, 7]), 8)
    y = x + (high - low) / 8
    for i, (a, b) in enumerate(zip(truth_at(x), truth_at(y), strict=True)):
        noise = arb(0, 1e-10) * a
        secant = (b - a + noise) / math.log1p((y - x) / x)
        for jet in (way[i] for way in jets):
            assert jet[0].overlaps(a + noise) and jet[0].overlaps(b + noise) and jet[1].overlaps(secant), (
                i,
                low,
                high,
                last,
            )
            checked = [count + jet[j].is_finite() for j, count in enumerate(checked)]
    return checked


def ranges(rng, least, count):
    for _ in range(count):
        low = sp.Rational(round(100 * least * rng.choice([1, 1.7, 5, 30, 1000]) * rng.uniform(1, 1.5)), 100)
        yield low, low * (1 + sp.Rational(rng.choice([1, 10, 100, 300, 30_000]), 1000)), rng.choice([3, 5, 7, 15])


@pytest.mark.parametrize("name", KERNELS)
def test_over_a_range_of_d(name, count=4, seed=0):
    (text, density), rng = KERNELS[name], random.Random(f"{name}{seed}")
    family = SphereFamily(read_kernel(text, density=density), D)
    cells = [cell for cell in ranges(rng, 4, count) if name != "far step" or cell[1] < 1000]
    checked = [count_checks(family, *cell, lambda d: truths(text, density, d), rng) for cell in cells]
    assert min(map(sum, zip(*checked, strict=True))) >= 4


@pytest.mark.parametrize("text", ["logistic(300*t/n)", "hard(20/n)", "t > 1/sqrt(n)", "1/2 + t*cos(n/100)/4 + t^2/n"])
def test_over_a_range_of_n(text):
    rng, family = random.Random(text), SphereFamily(read_kernel(text), N, sp.Integer(25))
    cells = [(sp.Integer(n), sp.Integer(n + 8 * step), 7) for n, step in ((100, 1), (400, 2), (50, 100))]
    checked = [count_checks(family, *cell, lambda n: truths(text, None, 25, n), rng) for cell in cells]
    assert min(map(sum, zip(*checked, strict=True))) >= 5
