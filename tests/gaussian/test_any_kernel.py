"""Any kernel on Gaussian points: numbers against determinants and simulation, and laws against numbers."""

import pickle

import mpmath
import numpy as np
import pytest
import sympy as sp
from scipy.special import expit

import rggtheory as rgg

from ..compare import close, n, same
from . import closed


def on_gaussian(kernel, *arguments, **options):
    return rgg.threshold(kernel, *arguments, latent="gaussian", **options)


@pytest.mark.parametrize(("graph", "d", "digits"), [("wedge", 2, 8), ("paw", 40, 20), ("square", 10**12, 50)])
def test_the_closed_forms_of_the_distance_kernel(graph, d, digits):
    found = rgg.moment(graph, d, kernel="exp(-dist^2/2)/2", latent="gaussian", digits=digits)
    assert not found.notes and close(found.moment, rgg.distance("1/2", 1, d, graph=graph, digits=60).moment, digits)


def test_mwx_theorem_9_and_its_root():
    found, truth = on_gaussian("exp(-dist^2/2)/2", 1000, digits=8), rgg.distance("1/2", 1, n=1000).wedge
    assert same(found.wedge.law, str(truth.law)) and close(found.wedge.value, truth.value, 8)
    assert found.d_test.status == "refuted" and found.d_test.proved_lower == n ** sp.Rational(3, 2)


def test_wedges_pass_triangles_for_an_even_kernel():
    found = on_gaussian("exp(-t^2)/2")
    assert same(found.wedge.law, "2**(1/3)*sqrt(n)") and same(
        found.d_test.law, str(rgg.threshold("exp(-t^2)/2").d_test.law)
    )
    assert (found.reach.test, found.d_test.status) == ("wedge", "refuted")


def test_a_ball_is_seen_in_every_dimension():
    assert on_gaussian("dist < sqrt(2)").wedge.law == sp.oo
    found = rgg.moment("wedge", 10**12, kernel="dist < sqrt(2)", latent="gaussian", digits=5).moment
    assert close(found, 2 * sp.asin(sp.Rational(1, 4)) / sp.pi, 5)


def test_mwx_theorem_6_and_remark_1():
    assert on_gaussian("hard(1/5)").d_test.status == "proved"
    found = on_gaussian("logistic(t)").d_test
    assert (found.status, found.proved_lower, found.proved_upper) == ("conjectured", n ** sp.Rational(3, 4), n)


@pytest.mark.parametrize("kernel", ["(1 + t)/2", "exp(t - 1)", "1/2 + atan(t)/3", "1 - dist/100"])
def test_the_range_check_covers_the_whole_line(kernel):
    with pytest.raises(rgg.InputError, match=r"\[0, 1\]"):
        rgg.spectrum(kernel, 10, latent="gaussian")


@pytest.mark.parametrize("graph", ["wedge", "triangle", "square", "paw"])
def test_unequal_variances_against_determinants(graph):
    found = rgg.moment(graph, kernel="(1 + cos(3t + 1))/2", alpha=[3] * 4 + [1] * 20, digits=8)
    with mpmath.workdps(30):
        truth = closed.weight(graph, closed.wave(3, 1), {3: 4, 1: 20})[0]
    assert not found.notes and close(found.moment, sp.Float(truth, 20), 8)


@pytest.mark.parametrize(("p", "digits"), [("1/5", 7), ("1e-5", 3)])
def test_a_step_by_waves_and_by_a_contour(p, digits):
    truth = rgg.anisotropic("i^(-1/3)", 60, p=p)
    cutoff = truth.cutoff / sum(sp.Float(i, 20) ** sp.Rational(-1, 3) for i in range(1, 61))
    for kernel in (f"t > {cutoff}", f"hard({p})"):
        found = rgg.moment("triangle", 60, kernel=kernel, alpha="i^(-1/3)", digits=digits).moment
        assert close(found, truth.signed_triangle, digits)


@pytest.mark.parametrize(
    ("kernel", "alpha", "graph", "key", "d"),
    [
        ("logistic(t - 1)", "i^(-3/4)", "triangle", "d_test", 10**16),
        ("logistic(t - 1)", "i^(-3/4)", "wedge", "wedge", 10**16),
        ("exp(-t^2)/2", "i^(-3/4)", "square", "four_cycle", 10**16),
        ("t > 0", "1 + d^(1/3)*(i <= 5)", "triangle", "d_test", 10**12),
    ],
)
def test_a_law_meets_the_numbers(kernel, alpha, graph, key, d):
    weight = abs(rgg.moment(graph, d, kernel=kernel, alpha=alpha, digits=5).moment)
    vertices = weight ** sp.Rational(-2, 4 if graph == "square" else 3)
    assert abs(getattr(rgg.threshold(kernel, alpha=alpha), key).law.subs(n, vertices) / d - 1) < 0.01


def test_the_ratio_that_decides():
    smooth, step = (rgg.threshold(x, alpha="i^(-1/4)") for x in ("logistic(t)", "hard(1/5)"))
    assert "|alpha|_1" in smooth.norm_ratio.name and same(smooth.norm_ratio.value, "(4/3)**6*d**4/16")
    assert step.norm_ratio.value == rgg.dim3("i^(-1/4)") and rgg.threshold("exp(-t^2)/2", alpha="1").norm_ratio is None
    assert same(step.d_test.proved_upper, "n**3*log(n)")
    assert "log d" in rgg.threshold("logistic(t)", alpha="1/i").d_test.reason


def test_a_root_is_the_last_whole_dimension():
    root = rgg.threshold("logistic(t)", 300, alpha="i^(-1/2)").d_test.value
    at, past = (rgg.moment("C3", d, kernel="logistic(t)", alpha="i^(-1/2)", digits=6).moment for d in (root, root + 1))
    assert at**2 * 300**3 >= 1 > past**2 * 300**3


def test_the_least_n_for_data_has_its_power_in_a_simulation():
    data = np.random.default_rng(0).normal(size=(200, 12)) / np.arange(1, 13) ** 0.2
    found = rgg.power("logistic(2t)", data=data, power=0.8, digits=3)
    drawn = rgg.simulate("logistic(2t)", found.n, data=data, trials=600, seed=1).triangles
    assert (
        abs(drawn.power.observed - 0.8) < 0.07 and abs(drawn.mean.observed - found.mean) < 4 * drawn.mean.standard_error
    )
    assert abs(drawn.variance.observed - found.variance) < 4 * drawn.variance.standard_error


def test_given_variances_have_thresholds_in_n():
    found = rgg.threshold("logistic(3t - 1)", 50, alpha=[2] * 3 + [1] * 9, digits=4)
    mean, error = closed.simulated(
        "triangle", lambda x, y: expit(3 * (x * y).sum(axis=1) - 1), {2: 3, 1: 9}, float(found.p)
    )
    assert abs(found.d_test.critical_n**-1.5 - mean) < 4 * error and found.d_test.law is None
    assert (
        close(found.d_test.at_n, (50 / found.d_test.critical_n) ** 3, 3) and pickle.loads(pickle.dumps(found)) == found
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"latent": "cube"}, "do not go with the cube"),
        ({"channel": "gaussian"}, "does not go"),
        ({"kernel": "dist < 1"}, "of t"),
        ({"params": {"b": 1}}, "no parameter b"),
        ({"alpha": None, "header": True}, "for a file"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(rgg.InputError, match=cause):
        rgg.threshold(**{"kernel": "logistic(t)", "alpha": "1/i", **options})


def test_a_constant_found_by_numbers_lends_a_product_no_digits():
    kernel = "logistic(sqrt(d)*(2 - dist^2)/2 - 1)"
    limit = rgg.moment("triangle", kernel=kernel, latent="gaussian", series=1).moment
    far = rgg.moment("triangle", kernel=kernel, d=10**24, latent="gaussian", digits=9).moment
    assert len(str(limit).lstrip("0.")) == 7 and float(limit / far) == pytest.approx(1, 1e-6)
