"""The cube, against sums over its whole lattice, over all its points, and by simulation."""

import math
import pickle
from itertools import combinations

import pytest
import sympy as sp
from flint import arb, ctx

import rggtheory as rgg
from rggtheory.isolation import isolated
from rggtheory.kernels.kernel import read_kernel
from rggtheory.spaces.common.projection import Request
from rggtheory.spaces.cube.basis import CubeBasis
from rggtheory.spaces.cube.routes import LatticeRoute
from rggtheory.spaces.cube.sums import Summation

from ..audit.cube import agrees, criteria, hard, logistic, mp, over_all_points, pointwise, trace, transform

CUBE = {"latent": "cube"}
PARITY = "(3 + t + 2*cos(pi*d*(1 - t)/2))/6"
d, n = sp.symbols("d n")


@pytest.mark.parametrize("size", [1, 2, 9, 14, 200, 1201])
@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("t > 0", pointwise(lambda s, d: s > 0)),
        ("t >= 0", pointwise(lambda s, d: s >= 0)),
        ("hard(1/2)", hard((1, 2))),
        ("hard(7/8)", hard((7, 8))),
        ("1/4 + t/8 + (t >= 1)/2", pointwise(lambda s, d: 0.25 + s / d / 8 + (s == d) / 2)),
        ("logistic(sqrt(d)*t - 1)", pointwise(lambda s, d: logistic(s / mp.sqrt(d) - 1))),
        (PARITY, pointwise(lambda s, d: (3 + s / d + 2 * (-1) ** ((d - s) / 2)) / 6)),
    ],
)
def test_against_the_whole_lattice(text, values, size):
    (p, eigenvalues), found = transform(values(size)), rgg.spectrum(text, size, degree=4, digits=30, **CUBE)
    pairs = [(found.p, p), *zip(found.eigenvalues, [*eigenvalues, 0, 0, 0], strict=False)]
    assert all(agrees(*pair, 30) for pair in pairs + [(found.traces[m], trace(eigenvalues, m)) for m in (2, 3, 4)])


@pytest.mark.parametrize("text", ["t > 1/1000", "abs(t - 1/3000)/2", "probit(3*t - 1)"])
@pytest.mark.parametrize("size", [10**6 + 1, 10**15])
def test_at_large_d_closed_forms_and_series_agree_with_panels(text, size):
    @isolated
    def both():
        route, basis = LatticeRoute(read_kernel(text).typical), CubeBasis(sp.Integer(size))
        request = Request(basis, 80, 7, 7, 1e9)
        with ctx.workprec(200):
            return route.read(request).projection.values, Summation(basis, 3, 300, request).over(
                route.runs(size)[0], {}
            )

    values, (plain, mirrored) = both()
    assert all(
        x.overlaps(y) and y.rad() < (abs(plain[0]) + abs(plain[1])) * 1e-70
        for x, y in zip(values[::2], plain[:-1], strict=False)
    )
    assert all(map(arb.overlaps, values[1::2], mirrored[:-1]))


def test_a_zero_that_the_cutoff_makes_is_exact():
    assert rgg.spectrum("t > 1/10", 101, **CUBE).eigenvalues[3] == 0  # Q_2 vanishes at s^2 = d - 1
    assert abs(transform(pointwise(lambda s, d: 10 * s > d)(101))[1][3]) < 1e-100


@pytest.mark.parametrize("text", ["logistic(2*t - 1)", "probit(sqrt(d)*t + 1)", "1/2 + (t^3 - 3*t/(d + 2))/8"])
def test_series_against_numbers(text):
    series, found = rgg.spectrum(text, series=3, degree=2, **CUBE), rgg.spectrum(text, 10**8, digits=30, **CUBE)
    for x, y in [(series.eigenvalues[1], found.eigenvalues[1]), (series.traces[4], found.traces[4])]:
        assert abs((x.subs(d, 10**8) / y - 1).evalf(30)) < 1e-20


def test_a_series_ends_where_the_lattice_zigzags():
    found = rgg.spectrum("t > 0", series=3, degree=1, **CUBE)
    assert found.p == sp.S.Half and "O(1/sqrt(d))" in " ".join(found.notes)


def test_the_expansion_gives_the_kernel_back():
    found, t = rgg.expand("t^3 - t^2/2", 7, **CUBE).coefficients, sp.Rational(3, 7)
    rows = [sum((-1) ** i * math.comb(2, i) * math.comb(5, k - i) for i in range(k + 1)) for k in range(4)]
    assert sum(c * x / math.comb(7, k) for k, (c, x) in enumerate(zip(found, rows, strict=False))) == t**3 - t**2 / 2


def test_moments_against_all_points():
    edges = list(combinations(range(4), 2))
    formula = rgg.moment("K4", kernel="1/2 + t/4 + t^3/8", **CUBE).moment
    assert agrees(formula.subs(d, 3), over_all_points(pointwise(lambda s, d: 0.5 + s / 12 + s**3 / 216)(3), edges), 40)
    assert agrees(rgg.moment("K4", 3, kernel="hard(1/3)", **CUBE).moment, over_all_points(hard((1, 3))(3), edges), 40)
    assert sp.cancel(rgg.moment("1-2^4", **CUBE).moment - (3 * d - 2) / d**3) == 0


@pytest.mark.parametrize("size", [30, 301])
def test_the_diamond_and_the_divergence_against_the_lattice(size):
    values = hard((1, 5))(size)
    (p, eigenvalues), diamond, kl = transform(values), 0, 0
    for j, x in enumerate(values):
        rows = [1, size - 2 * j]
        for k in range(1, size):
            rows.append(((size - 2 * j) * rows[k] - (size - k + 1) * rows[k - 1]) // (k + 1))
        eta, weight = (
            mp.fsum(y * y * row for y, row in zip(eigenvalues, rows, strict=True)),
            math.comb(size, j) / mp.mpf(2**size),
        )
        diamond += weight * (x - p) / mp.sqrt(p * (1 - p)) * eta**2
        kl += weight * mp.fsum(math.comb(12, k + 1) * eta**k for k in range(2, 12))
    assert agrees(rgg.moment("diamond", size, kernel="hard(1/5)", **CUBE).moment, diamond, 15)
    assert agrees(rgg.power("hard(1/5)", 12, size, **CUBE).kl_upper, kl, 15)


def test_the_divergence_is_smooth_across_its_two_routes():
    a, b, c, e = (rgg.power("logistic(3*t)", 200, x, **CUBE).kl_upper for x in range(4999, 5003))
    assert abs((a - 3 * b + 3 * c - e) / a) < 1e-9


@pytest.mark.parametrize(
    ("text", "values", "size"),
    [
        ("t > 1/sqrt(d)", pointwise(lambda s, d: s > 0 and s * s > d), 16),
        ("abs(t) < 1/sqrt(d)", pointwise(lambda s, d: s * s < d), 60),
        ("hard(1/10)", hard((1, 10)), 18),
    ],
)
def test_the_root_is_the_last_of_many_crossings(text, values, size):
    found = rgg.threshold(text, size, **CUBE)
    table = {x: criteria(values(x), size) for x in range(1, 600)}
    for i, part in enumerate((found.d_test, found.d_est, found.four_cycle)):
        assert part.value == max((x for x, row in table.items() if row[i] >= 1 - 1e-12), default=None)


def test_a_criterion_of_just_1_counts():
    found = rgg.threshold("(1 + t)/2", 10_000, **CUBE)
    assert (found.d_test.value, found.d_est.value) == (1000, 100)


def test_where_crossings_are_many_only_their_common_digits_show():
    found = rgg.threshold("t > 1/sqrt(d)", 2000, **CUBE)
    assert 10 < found.d_test.value._prec < 20 and "zigzags" in found.notes[0]
    assert abs(found.d_test.value / found.d_test.law.subs(n, 2000) - 1) < 2e-3


def test_degrees_near_d_may_lead():
    found = rgg.threshold(PARITY, 100, **CUBE).d_test
    assert (found.law, found.value, found.status) == (sp.oo, sp.oo, "proved")
    faint = rgg.threshold("1/2 + t/4 + cos(pi*d*(1 - t)/2)/8/d^(1/10)", 100, **CUBE).d_test
    assert (faint.law, faint.value, faint.degree, faint.proved_upper) == (
        n**5 / 4**10,
        9536,
        9536,
        n ** sp.Rational(15, 2),
    )
    assert "lattice" in rgg.threshold("abs(t) < 1/sqrt(d)", **CUBE).d_est.reason


def test_theorems_about_the_sphere_prove_nothing_here():
    found = rgg.threshold("logistic(t)", **CUBE)
    assert (found.d_test.status, found.d_test.proved_upper, found.d_est.theorems) == ("conjectured", n, ())
    assert [x.status for x in rgg.threshold("probit(n^a*t)", **CUBE).d_test.phases[1:]] == [
        "conjectured",
        *["proved"] * 2,
    ]


def test_power_solves_for_whole_numbers():
    found = rgg.power("hard(1/4)", n=50, power=0.8, **CUBE)
    assert found.power >= 0.8 > max(rgg.power("hard(1/4)", 50, found.d + x, digits=6, **CUBE).power for x in (1, 2, 3))
    least = rgg.power("logistic(1000*t/n)", d=122, power=0.8, **CUBE).n
    assert [rgg.power("logistic(1000*t/n)", x, 122, **CUBE).power > 0.8 for x in (least - 1, least)] == [False, True]


@pytest.mark.parametrize("text", ["t > 0", "t >= 0", "hard(1/4)", PARITY])
def test_simulation_meets_the_predictions(text):
    found = rgg.simulate(text, 30, 10, trials=400, seed=3, **CUBE)
    for x in (found.density, found.triangles.mean, found.triangles.variance, found.four_cycles.mean):
        assert abs(x.observed - x.predicted) < 4 * x.standard_error
    assert {*(rgg.sample(text, 9, 4, seed=0, **CUBE).points * 2).ravel()} == {-1, 1}


def test_results_pickle_and_sweep():
    assert pickle.loads(pickle.dumps(found := rgg.spectrum("hard(1/3)", 50, **CUBE))) == found
    rows = rgg.sweep("threshold", kernel="logistic(t)", n=10**4, latent="sphere,cube", digits=5).rows
    assert [float(row.d_test.value) for row in rows] == pytest.approx([353.18, 353], rel=1e-5)


def test_each_value_says_how_its_error_is_known():
    assert dict(rgg.spectrum("logistic(t)", 50, degree=2).kinds)["lambda_1"] == "proved"
    assert rgg.spectrum("1 - acos(t)/pi", 4).kinds["tr kappa^3"] == "estimated"
    assert [rgg.spectrum("t > 0", 50, **CUBE).kinds[x] for x in ("p", "tr kappa^2")] == ["proved", "exact"]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: rgg.spectrum("logistic(t)", 2.5, **CUBE), "whole"),
        (lambda: rgg.spectrum("t > b/sqrt(d)", 50, density=0.1, **CUBE), "hard"),
        (lambda: rgg.spectrum("1/2 + t/4 + 2*((t >= 0) - (t > 0))", 50, **CUBE), r"leaves \[0, 1\]"),
        (lambda: rgg.spectrum("t^2", 1), "no edge density"),
        (lambda: rgg.sample("logistic(t)", 100, 10**9, **CUBE), "limited"),
        (lambda: rgg.simulate(n=10, p=0.5, **CUBE), "does not go with"),
        (lambda: rgg.moment("K7", **CUBE), "too large"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(rgg.InputError, match=cause):
        call()
