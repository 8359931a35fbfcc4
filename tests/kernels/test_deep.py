"""Kernels of deep ReLU networks, against the recursion itself in mpmath."""

import pickle

import mpmath
import pytest
import sympy as sp
from flint import arb

import rggtheory as rgg
from rggtheory.arithmetic.intervals import INTERVALS, Interval
from rggtheory.formulas.evaluation import as_function
from rggtheory.kernels.kernel import read_kernel

from ..compare import n


def network(layers, tangent=False, lib=sp):
    def kernel(t):
        theta = t
        for _ in range(layers):
            slope, t = 1 - lib.acos(t) / lib.pi, (t * (lib.pi - lib.acos(t)) + lib.sqrt(1 - t**2)) / lib.pi
            theta = t + theta * slope
        return (1 + theta / (layers + 1)) / 2 if tangent else t

    return kernel


def mean(function, d):
    def weighted(angle):
        return function(mpmath.cos(angle)).real * mpmath.sin(angle) ** (d - 2)

    return mpmath.quad(weighted, [0, 1, mpmath.pi]) / mpmath.beta(0.5, (d - 1) / 2)


@pytest.mark.parametrize(("layers", "tangent", "d"), [(2, False, 3), (3, False, 10), (10, False, 4), (10, True, 25)])
def test_spectrum(layers, tangent, d):
    found, kernel = rgg.spectrum(network(layers, tangent), d=d, degree=1, raw=True), network(layers, tangent, mpmath)
    with mpmath.workdps(30):
        assert abs(found.p / mean(kernel, d) - 1) < 1e-14
        assert abs(found.eigenvalues[1] / mean(lambda t: t * kernel(t), d) - 1) < 1e-14


@pytest.mark.parametrize("tangent", [False, True])
def test_law(tangent):
    kernel = network(10, tangent, mpmath)
    with mpmath.workdps(30):
        p, slope = mpmath.taylor(kernel, 0, 1)
        constant = (slope / mpmath.sqrt(p * (1 - p))) ** 1.5
    assert abs(rgg.threshold(network(10, tangent)).d_test.law / n ** sp.Rational(3, 4) / constant - 1) < 1e-14


def test_text_in_another_form_is_the_same_kernel():
    text = "t"
    for _ in range(4):
        text = f"({text} - {text}*acos({text})/pi + sqrt(1 - {text}^2)/pi)"
    found = rgg.spectrum(text, d=30)
    assert found.p == rgg.spectrum(network(4), d=30).p and not found.notes
    assert pickle.loads(pickle.dumps(found)).traces[3] == found.traces[3]


def test_a_deep_kernel_that_passes_one_is_still_refused():
    with pytest.raises(rgg.InputError, match="above 1"):
        rgg.spectrum(lambda t: network(5)(t) + sp.Rational(1, 10**20), d=10)


@pytest.mark.parametrize(("low", "high"), [(-1, 1), (-1, -0.9), (0.3, 0.31), (0.99, 1), (1 - 1e-12, 1)])
def test_enclosures_hold_the_values(low, high):
    enclosure = as_function(read_kernel(network(6, True)).formula, INTERVALS, {})(Interval(arb(low), arb(high)))
    with mpmath.workdps(60):
        values = [network(6, True, mpmath)(t).real for t in mpmath.linspace(low, high, 9)]
    assert float(enclosure.low) <= min(values) and max(values) <= float(enclosure.high) + 1e-20
