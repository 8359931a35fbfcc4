import math
from itertools import combinations, permutations

import numpy as np
import pytest
import sympy as sp
from scipy.special import expit

import rggtheory as rgg

from ..compare import n
from . import direct

CANCELLING = "1/2 + (4^(1/3)*t/d^(2/3) - t^2 + 1/d)/4"
VANISHING = "1/2 + 2*((4*(d - 1)/(d*(d + 2)^2))^(1/3)*t - t^2 + 1/d)/5"
PURE = "1/2 + (t^4 - 6*t^2/(d+4) + 3/((d+2)*(d+4)))/4"
KERNELS = {"logistic(3t - 1)": lambda t: expit(3 * t - 1), "1/10 + (t > 0)/2": lambda t: 0.1 + (t > 0) / 2}


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(("size", "d"), [(4, 4), (5, 3), (5, 1)])
def test_with_all_vertices_the_advantage_is_chi_squared(kernel, size, d):
    p, law = direct.cube_law(KERNELS[kernel], d, size)
    null = math.prod(np.ix_(*[[1 - p, p]] * law.ndim))
    found = rgg.patterns(kernel, size, d, vertices=size, latent="cube").advantage
    assert found == pytest.approx((law * law / null).sum() - 1, rel=1e-10)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(
    ("statistic", "path"), [("triangle", (0, 1, 2, 0)), ("four_cycle", (0, 1, 2, 3, 0)), ("wedge", (0, 1, 2))]
)
def test_moments_of_each_count_against_the_law_of_all_graphs(kernel, statistic, path):
    p, law = direct.cube_law(KERNELS[kernel], 2, 6)
    axes = np.ix_(*[np.array([-p, 1 - p]) / math.sqrt(p * (1 - p))] * 15)
    edge = dict(zip(map(frozenset, combinations(range(6), 2)), axes, strict=True))
    copies = {
        frozenset(frozenset((x[i], x[j])) for i, j in zip(path, path[1:], strict=False))
        for x in permutations(range(6), 4)
    }
    count = sum(math.prod(edge[pair] for pair in copy) for copy in copies)
    found, mean = rgg.power(kernel, 6, 2, statistic=statistic, latent="cube"), (law * count).sum()
    assert found.null_variance == len(copies) and float(found.mean) == pytest.approx(mean, rel=1e-11, abs=1e-12)
    assert float(found.variance) == pytest.approx((law * count**2).sum() - mean**2, rel=1e-11)
    assert found.tv_lower <= abs(law - math.prod(np.ix_(*[[1 - p, p]] * 15))).sum() / 2


def test_a_signal_is_the_shift_that_a_simulation_shows():
    rows = {x.name: x for x in rgg.patterns("hard(1/5)", 60, 400, vertices=4, digits=6).rows}
    found = rgg.simulate("hard(1/5)", 60, 400, trials=1500, seed=2, statistic="four_cycle")
    for name, part, copies in (("triangle", found.triangles, 34220), ("square", found.tested, 1462905)):
        assert abs(part.mean.observed - rows[name].signal * copies**0.5) < 4 * part.mean.standard_error
        assert abs(part.variance.observed - part.variance.predicted) < 4 * part.variance.standard_error


def test_each_value_is_a_root_and_near_its_law():
    size = 10**12
    for row in rgg.patterns("logistic(2t - 1)", size, vertices=4, digits=10).rows:
        weight = rgg.moment(row.graph, sp.Rational(row.value), kernel="logistic(2t - 1)").moment
        assert abs(size**row.vertices * weight**2 - 1) < 1e-7 and abs(row.value / row.law.subs(n, size) - 1) < 0.01


def test_a_whole_root_is_the_last_dimension_that_meets_the_criterion():
    (row,) = (x for x in rgg.patterns("hard(1/4)", 40, vertices=4, latent="cube").rows if x.name == "diamond")
    weights = {d: rgg.moment("diamond", d, kernel="hard(1/4)", latent="cube", digits=5).moment for d in range(200, 290)}
    assert row.value == max(d for d, x in weights.items() if 40**4 * x * x >= 1) < 270


@pytest.mark.parametrize(
    ("kernel", "names"),
    [
        ("(1 + t)/2", ["triangle", "square", "pentagon", "1-2,1-3,1-4,1-5,2-3,2-4,2-5", "K5"]),
        ("t > 0", ["triangle", "square", "1-2,1-3,1-4,1-5,2-3,2-4,2-5", "pentagon", "K5"]),
    ],
)
def test_an_odd_kernel_has_only_graphs_with_even_degrees(kernel, names):
    assert sorted(x.name for x in rgg.patterns(kernel).rows) == sorted(names)


def test_the_ranking_finds_what_passes_the_triangle():
    assert [x.name for x in rgg.patterns(CANCELLING).rows[:2]] == ["square", "pentagon"]


@pytest.mark.parametrize(
    ("kernel", "latent", "test", "status", "lower", "upper"),
    [
        (CANCELLING, "sphere", "four_cycle", "refuted", "n**(6/17)", "n**(9/17)"),
        (VANISHING, "sphere", "four_cycle", "refuted", "n**(6/17)", "n**(9/17)"),
        (PURE, "sphere", "scan", "refuted", "n**(1/5)/log(n)**(1/5)", "n**(1/4)"),
        ("1/2 + (t^4 - (6d - 8)*t^2/d^2 + 3*(d - 2)/d^3)/40", "cube", "scan", "refuted", "n**(1/5)", "n**(1/4)"),
        ("1/2 + sign(t)/(2*n^(1/4))", "sphere", "triangle", "conjectured", "n**(3/2)", "n**2"),
        ("1/2 + sign(t)/n^2", "sphere", "triangle", "conjectured", "None", "1"),
        ("1/2 + sin(t)/n^(1/100)/4", "sphere", "triangle", "conjectured", "n**(147/200)", "n**(3/4)"),
        ("hard(5/n)", "sphere", "triangle", "conjectured", "log(n)**3", "polylog"),  # n tr kappa^2 = d says nothing
        (f"1/2 + ({CANCELLING} - 1/2)*(d > n^(1/10))", "sphere", "four_cycle", "refuted", "None", "n**(9/17)"),
    ],
)
def test_reach_status_and_bracket(kernel, latent, test, status, lower, upper):
    found = rgg.threshold(kernel, latent=latent)
    part = found.d_test
    assert (found.reach.test, part.status, str(part.proved_lower), str(part.proved_upper)) == (
        test,
        status,
        lower,
        upper,
    )
    assert (found.wedge.law, found.wedge.value) == (None, None)
    assert ("FAILS" in str(found) and "no published paper" in str(found)) == (status == "refuted")


@pytest.mark.parametrize(
    "kernel", ["logistic(t)", "hard(1/5)", "1/4 + (t > 1/10)/2", "relu(t)", "1/2 + t*sin(2*log(d))/2"]
)
@pytest.mark.parametrize("latent", ["sphere", "cube"])
def test_the_root_of_the_scan(kernel, latent):
    value = rgg.threshold(kernel, 3000, latent=latent, digits=10).scan.value
    places = [sp.Rational(value)] if latent == "sphere" else [value, value + 1, value + 2]
    ratios = [3000 * rgg.spectrum(kernel, d, latent=latent).traces[2] / d for d in places]
    assert abs(ratios[0] - 1) < 1e-8 if latent == "sphere" else ratios[0] >= 1 > max(ratios[1:])


@pytest.mark.parametrize("kernel", ["logistic(2t - 1)", "logistic(t*n^(1/10))"])
def test_solving_for_the_power_of_four_cycles(kernel):
    least = rgg.power(kernel, d=40, power=0.8, statistic="4-cycles")
    assert rgg.power(kernel, least.n - 1, 40, statistic="four_cycle").power < 0.8 <= least.power
    d = rgg.power(kernel, least.n, power=0.8, statistic="four_cycle", digits=8).d
    assert 40 <= d < 40.3 and abs(rgg.power(kernel, least.n, sp.Rational(d), statistic="four_cycle").power - 0.8) < 1e-6


def test_wedges_have_no_power_to_solve_for():
    found = rgg.power("logistic(t)", d=10, power=0.8, statistic="wedge")
    assert found.n is None and "mean 0" in found.notes[0]


def test_the_lower_bound_takes_the_best_statistic():
    """tr kappa^3 vanishes at d = 10."""
    found = rgg.power("1/2 + (t/40^(1/3) - t^2 + 1/10)/4", 20_000, 10)
    assert found.tv_statistic == "four_cycle" and found.tv_lower > 0.9 and found.power < 0.5
    assert rgg.power("logistic(t)", 5000, 100).tv_statistic == "triangle"


def test_latex_figure_and_sweep():
    found = rgg.patterns("hard(1/4)", 100, 1000, vertices=4, digits=4)
    assert found.to_latex().partition("end{tabular}")[0].count(r"\\") == 5 and len(found.plot().patches) == 4
    rows = rgg.sweep("patterns", kernel="hard(1/4)", n=100, d="1e3,1e4", vertices=4, digits=4).rows
    assert rows[0].advantage == found.advantage > rows[1].advantage and rows[0].rows[0].name == "triangle"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"kernel": "logistic(t)", "vertices": 8}, "7"),
        ({"kernel": "probit(n^a*t)"}, "set a"),
        ({"kernel": "logistic(t/n)", "d": 5}, "need n"),
        ({"kernel": "logistic(b*t)", "n": 50}, "set each"),
        ({"kernel": "2*t"}, "leaves"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(rgg.InputError, match=cause):
        rgg.patterns(**options)
