import math

import pytest
import sympy as sp
from flint import acb, arb, ctx
from hypothesis import given
from hypothesis import strategies as st

import rggtheory as rgg
from rggtheory.arithmetic.algebras import COMPLEX, REAL, analytic_bound
from rggtheory.arithmetic.intervals import INTERVALS, Interval
from rggtheory.formulas.evaluation import PRIMITIVES, as_function
from rggtheory.kernels.bounds import Verdict
from rggtheory.kernels.kernel import read_kernel


def profile(text):
    return read_kernel(text).typical


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("2*t", "t = 1 .* above 1"),
        ("1/2 + t/2 + t^2/10^9", "t = 1 .*1.00e-9 above 1"),
        ("(1 + t)/2 - 1e-300", "t = -1 .* below 0"),
        ("1 - (t - 1/3)^2/2 + exp(-10^6)", "t = 1/3 .*above 1"),
        ("1/4 + 0.7500001*exp(-10^6*(t - 3/10)^2)", r"t = 0\.(3000|2999)"),
        ("(1 + 1e-40)*(1 + sin(10*t))/2", "above 1"),
        ("(t^2 - 1/2)^2 - 1e-60", r"t = -?0\.7071.* below 0"),
        ("1/2 + log(1 - t)/1000", "below 0"),
        ("1/2 + (abs(t - 1/7) < 1e-30)", "above 1"),
        ("sqrt(t)", "not a real number"),
        ("acos(2*t)/pi", "not a real number"),
    ],
)
def test_leaving_the_range_is_refused_with_the_place(text, place):
    with pytest.raises(rgg.InputError, match=place):
        rgg.spectrum(text, 10)


@pytest.mark.parametrize("text", ["logistic(acos(t/(t > 2)))", "logistic(log(t > 2) > t)"])
def test_a_case_that_divides_by_zero_is_refused(text):
    with pytest.raises(rgg.InputError, match="real number"):
        rgg.spectrum(text, 10)


@pytest.mark.parametrize(
    "text", ["(1 + t)/2", "1/3 + 2t^2/3", "4t^2(1 - t^2)", "(1 + sin(10t))/2", "1 - acos(t)/pi", "(t > 0)*sqrt(t)"]
)
def test_touching_the_bounds_is_allowed_and_noticed(text):
    assert profile(text).verdict(Verdict.POSITIVE) == Verdict.NONNEGATIVE


@pytest.mark.parametrize(
    "text", ["probit(1e6*t)", "(1 + tanh(100t))/2", "1/2 + t/2 - t^3/10^20", "exp(t)/(1 + exp(t))"]
)
def test_staying_inside_is_proved(text):
    assert profile(text).verdict(Verdict.POSITIVE) == Verdict.POSITIVE


@pytest.mark.parametrize(
    ("text", "cuts"),
    [
        ("abs(t) < 1/3", [-1 / 3, 1 / 3]),
        ("t^2 > 1/2", [-math.sqrt(0.5), math.sqrt(0.5)]),
        ("abs(sin(4t))", [-math.pi / 4, 0, math.pi / 4]),
        ("min(1, exp(t)/2)", [math.log(2)]),
        ("max(logistic(t), 0)", []),
    ],
)
def test_jumps_and_kinks_are_found(text, cuts):
    assert [float(jump.cut.ball()) for jump in profile(text).jumps] == pytest.approx(cuts, abs=1e-15)


@pytest.mark.parametrize(
    ("text", "zeros"),
    [
        ("exp(3t)/(1 + exp(3t))", [2, 4]),
        ("exp(-t^2)", [1, 3, 5]),
        ("max(t, 0)", [3, 5]),
        ("log(1 + e^t)/2", [3, 5]),
        ("(1 + t*probit(t))/2", [3, 5]),
        ("(sqrt(1 - t^2) + t*(pi - acos(t)))/pi", [3, 5]),
        ("logistic(t) + t^2/10^200", [4]),
        ("logistic(t + exp(-10^6*(t - 3/10)^2))", []),
        ("1/2 + t*abs(t)/2", [2, 4]),
    ],
)
def test_exactly_the_symmetric_degrees_vanish(text, zeros):
    assert [k for k in range(1, 6) if profile(text).vanishes(k)] == zeros


@pytest.mark.parametrize("name", sorted(PRIMITIVES))
@given(ends=st.lists(st.floats(-3, 3), min_size=3, max_size=3))
def test_intervals_hold_the_values_inside_them(name, ends):
    low, inside, high = map(arb, sorted(ends))
    with ctx.workprec(64):
        enclosure = INTERVALS.apply(name, Interval(low, high))
    with ctx.workprec(200):
        value = REAL.apply(name, inside)
        assert not value.is_finite() or not (value < enclosure.low or value > enclosure.high)


@pytest.mark.parametrize(
    ("text", "radius"), [("logistic(t)", math.pi), ("1/(1 + 4t^2)", 0.5), ("atan(t)", 1), ("asin(t/2)", 2)]
)
def test_discs_are_analytic_up_to_the_nearest_singularity(text, radius):
    function = as_function(read_kernel(text).formula, COMPLEX, {})
    inside, outside = (analytic_bound(function, arb(0), arb(x * radius), arb(x * radius), 9) for x in (0.7, 1.01))
    assert outside == math.inf
    assert float(abs(function(acb(0, 0.7 * radius)))) <= 2**inside < math.inf


def test_a_staircase_of_many_steps():
    stairs = "+".join(f"(t > {j}/100)/200" for j in range(-99, 100))
    assert abs(rgg.spectrum(stairs, 3, degree=0).p - sp.Rational(199, 400)) < 1e-15  # T is uniform at d = 3


def test_typical_values_do_not_leak_into_formulas():
    assert rgg.spectrum("1/2 + r*t").eigenvalues[1] == 2 * sp.Symbol("r") / sp.Symbol("d")
