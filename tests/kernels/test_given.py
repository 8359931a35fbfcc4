"""Kernels of which only values can be had, against the same as formulas; and the door for mpmath's numbers."""

import mpmath
import numpy as np
import pytest
from scipy.special import expit

import rggtheory as rgg

from ..compare import close


def smooth(t):
    return 1 / (1 + mpmath.exp(1 - 2 * t))


def agree(found, truth, least):
    """To as many digits as each value shows, which must be at least so many."""
    pairs = zip((found.p, *found.eigenvalues[1:]), (truth.p, *truth.eigenvalues[1:]), strict=True)
    return all(close(x, y, digits := mpmath.libmp.prec_to_dps(x._prec)) and digits >= least for x, y in pairs)


@pytest.mark.parametrize(("d", "digits"), [(2, 15), ("7/2", 30), (100, 50), (10**12, 20)])
def test_a_function_in_mpmath(d, digits):
    found = rgg.spectrum(smooth, d, digits=digits)
    truth = rgg.spectrum("logistic(2t - 1)", d, digits=digits + 5)
    assert agree(found, truth, digits) and close(found.traces[3], truth.traces[3], digits)
    assert set(found.kinds.values()) == {"exact", "estimated"}


@pytest.mark.parametrize(
    ("function", "text"),
    [
        (lambda t: smooth(t) / 2 + (t > mpmath.mpf(3) / 10) / mpmath.mpf(4), "logistic(2t - 1)/2 + (t > 3/10)/4"),
        (lambda t: smooth(t) + (mpmath.mpf(t) > 0.25) / mpmath.mpf(10) ** 14, "logistic(2t - 1) + (t > 1/4)/10^14"),
        (lambda t: smooth(t) * (1 - (0.25 < mpmath.mpf(t) < 0.28125)), "logistic(2t - 1)*(1 - (1/4 < t < 9/32))"),
        (lambda t: mpmath.fabs(t - 0.25) / 2, "abs(t - 1/4)/2"),
        (lambda t: mpmath.sqrt(1 - t) / 2, "sqrt(1 - t)/2"),
    ],
)
def test_a_break_that_was_not_declared(function, text):
    assert agree(rgg.spectrum(function, 12, degree=2, digits=18), rgg.spectrum(text, 12, degree=2, digits=25), 10)


def test_a_declared_break_saves_the_search():
    calls = []

    def kink(t):
        calls.append(t)
        return mpmath.fabs(t - mpmath.mpf(1) / 5) / 2

    found = rgg.spectrum(kink, 12, degree=2, digits=30, breaks=[0.2])
    assert agree(found, rgg.spectrum("abs(t - 1/5)/2", 12, degree=2, digits=35), 30) and len(calls) < 2000


@pytest.mark.parametrize(
    ("kernel", "least"),
    [
        (lambda t: expit(2 * t - 1), 10),
        (lambda t: mpmath.mpf(expit(2 * float(t) - 1)) + mpmath.mpf(0), 10),
        (lambda t: np.float32(expit(2 * t - 1)), 2),
        ([(t, expit(2 * t - 1)) for t in np.linspace(-1, 1, 201)], 4),
        (np.array([(t, round(expit(2 * t - 1), 5)) for t in np.linspace(-1, 1, 41)]), 1),
    ],
)
def test_floats_and_tables_get_the_digits_that_they_support(kernel, least):
    found = rgg.spectrum(kernel, 10, degree=2, digits=30)
    assert agree(found, rgg.spectrum("logistic(2t - 1)", 10, degree=2, digits=30), least)


def test_every_job_takes_a_function():
    def both(job):
        return job(smooth), job("logistic(2t - 1)")

    assert close(*both(lambda x: rgg.threshold(x, 1000).d_test.value), 15)
    assert close(*both(lambda x: rgg.power(x, 100, 10).power), 15)
    assert close(*both(lambda x: rgg.wick(x, 3, "1-2", 20).a), 15)
    assert np.array_equal(*both(lambda x: rgg.sample(x, 80, 5, seed=1).adjacency_matrix))
    found = rgg.threshold(smooth, 1000).d_test
    assert (found.law, found.status, found.proved_lower) == (None, "conjectured", None)


@pytest.mark.parametrize(
    ("kernel", "options", "cause"),
    [
        (lambda t: mpmath.exp(t), {}, r"leaves \[0, 1\]"),
        (mpmath.sqrt, {}, "no real number"),
        (smooth, {"latent": "cube"}, "for the sphere"),
        (smooth, {"breaks": [2]}, "from -1 to 1"),
        ("logistic(t)", {"breaks": [0]}, "shows its own"),
        ([(0, 0), (0.5, 0.5), (1, 1)], {}, "from t = -1"),
    ],
)
def test_refusals(kernel, options, cause):
    with pytest.raises(rgg.InputError, match=cause):
        rgg.spectrum(kernel, 5, **options)


@mpmath.workdps(40)
def test_the_door_follows_the_callers_precision():
    d = mpmath.mpf(10) + mpmath.pi
    found = rgg.mp.eigenvalue("1/2 + b*t", 1, d, params={"b": 1 / mpmath.e})
    assert isinstance(found, mpmath.mpf) and abs(found * d * mpmath.e / 2 - 1) < 4 * mpmath.eps
    assert abs(mpmath.diff(lambda x: rgg.mp.trace("(1 + t)/2", 3, x), d) * d**3 + 2) < 1e-35
    assert abs(rgg.mp.density(lambda t: mpmath.exp(t - 1), 3) - mpmath.sinh(1) / mpmath.e) < mpmath.eps
    kernel = "1/2 + t/4 + t^2/8"
    assert 0 < abs(rgg.mp.wick_coefficient(kernel, 3, "1-2", d)) < rgg.mp.lemma8_bound(kernel, 3, "1-2", d)
    assert 0 < abs(rgg.mp.wick_coefficient(kernel, 3, "empty", 100)) < rgg.mp.lemma9_bound(kernel, 3, 100)
    with pytest.raises(rgg.InputError, match="no value to 40 digits"):
        rgg.mp.density(lambda t: expit(t - 1), 5)
    assert mpmath.mp.dps == 40
