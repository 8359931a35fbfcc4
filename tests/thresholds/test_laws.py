import pytest
import sympy as sp
from gmpy2 import mpq
from hypothesis import given, settings
from hypothesis import strategies as st

import rggtheory as rgg
from rggtheory.isolation import isolated
from rggtheory.kernels.kernel import read_kernel
from rggtheory.spaces.registry import read_space
from rggtheory.thresholds.criteria import TEST
from rggtheory.thresholds.values import far_constant

from ..compare import close, n, same

small = st.fractions("1/8", 1, max_denominator=8)
shift = st.fractions(-1, 1, max_denominator=4)
link = st.sampled_from(["logistic", "probit"])
power = st.sampled_from(["-1/4", "-1/8", "1/4", "1/2", "1", "2", "3"])

FAMILIES = {
    "smooth": st.builds("{}({}*t + {})".format, link, small, shift),
    "any degree": st.builds("1/2 + {}*t^{}/2".format, small, st.integers(1, 4)),
    "cancelling": st.builds("1/2 + {0}*(4^(1/3)*t/d^(2/3) - t^2 + 1/d)/4".format, small),
    "scaled by n": st.builds("{}({}*n^({})*t + {})".format, link, small, power, shift),
    "scaled by d": st.builds("probit({}*d^({})*t + {})".format, small, st.sampled_from(["-1/4", "1/4", "1/2"]), shift),
    "sparse linear": st.builds("(1 + {}*t)/n^({})".format, small, st.sampled_from(["1/4", "1/2"])),
    "kink": st.builds("1/4 + {}*abs(t)/4 + {}*max(t, 0)^2/4".format, small, shift),
    "step": st.builds("1/4 + {}*(t >= {}/sqrt(d))/2".format, small, shift),
    "hard": st.builds("hard({}/2)".format, small),
    "tie": st.builds("1/2 + {}*t/(4*n^(1/4)) + t^2/4".format, small),
}
SLOW_FAMILIES = {
    "sparse hard": st.builds("hard({}*n^(-{}))".format, small, st.sampled_from(["1/4", "1/2", "3/4"])),
    "constant degree": st.builds("hard({}/n)".format, st.integers(2, 20)),
    "far step": st.sampled_from(["t >= 1/2", "t <= -1/3", "1/4 + (t >= 2/5)/2", "max(t - 1/2, 0)"]),
}


def gaps(kernel, name, sizes):
    law = getattr(rgg.threshold(kernel), name).law
    return [
        abs(sp.log(getattr(rgg.threshold(kernel, x, digits=8), name).value / law.subs(n, x).evalf())) for x in sizes
    ]


@pytest.mark.parametrize("family", FAMILIES)
@settings(max_examples=4)
@given(data=st.data(), name=st.sampled_from(["d_test", "d_est", "four_cycle"]))
def test_the_root_over_the_law_tends_to_one(family, data, name):
    near, far = gaps(data.draw(FAMILIES[family]), name, (10**12, 10**30))
    assert far < 0.02 and far < near / 2 + 1e-6


@pytest.mark.parametrize("family", SLOW_FAMILIES)
@settings(max_examples=4)
@given(data=st.data(), name=st.sampled_from(["d_test", "d_est", "four_cycle"]))
def test_logarithmic_laws_set_in_like_log_log_n_over_log_n(family, data, name):
    near, far = gaps(data.draw(SLOW_FAMILIES[family]), name, (10**10, 10**30))
    assert far < 0.5 and far < 0.75 * near + 0.02


@pytest.mark.parametrize(
    ("kernel", "law", "degree"),
    [
        ("1/2 + t^3/2", "3**(3/5)*n**(3/10)", 1),
        ("1/2 + (t^3 - 3*t/(d + 2))/2", "6**(1/3)*n**(1/4)", 3),
        ("1/2 + abs(t)/2", "(2/pi**3)**(1/5)*n**(3/5)", 2),
        ("1/(1 + e^(-beta*t))", "(beta/2)**(3/2)*n**(3/4)", 1),
        ("logistic(t + 1 + 1/d)", "(E*n/(1 + E)**2)**(3/4)", 1),
        ("logistic(logistic(t) - 1/2)", "(n/64)**(3/4)", 1),
        ("probit(n^2*t)", "8*n**3/pi**3", 1),
        ("t >= tau", "3*log(n)/log((1 - tau**2)**(3/2)/((1 - tau)**2*(1 + 2*tau)))", None),
        ("hard(1/n)", "8*log(n)**3/log(2)**2", 1),
        ("hard(1/(10*n))", "8*log(n)**3/log(1 + 10**(3/2))**2", 3),
        ("hard(log(n)/n)", "8*log(n)**6", 1),
        ("(1 + t)*log(n)^2/n", "log(n)**(3/2)", 1),
        ("logistic(t - log(n)/2)", "n**(3/8)", 1),
        ("1/2 + t/4 + (t > 1/2)/8", "(n/4)**(3/4)", 1),
    ],
)
def test_laws_worked_on_paper(kernel, law, degree):
    found = rgg.threshold(kernel).d_test
    assert same(found.law, law) and found.degree == degree


def test_a_constant_that_solves_a_quartic():
    constant = rgg.threshold("probit(n^(3/2)*t)", digits=30).d_test.law / n**3
    assert close(constant * (1 + constant) ** 3, "8/pi**3", 29)


def test_a_constant_that_is_a_gaussian_integral():
    slope = sp.Integral(sp.exp(-(n**2) / 2) / sp.sqrt(2 * sp.pi) / sp.cosh(n / 2) ** 2 / 2, (n, -12, 0)) * 2
    assert close(rgg.threshold("logistic(sqrt(d)*t)").d_test.law / n**3, slope.evalf(20) ** 6, 15)


def test_a_constant_from_far_roots_shows_only_right_digits():
    """For K = Phi(r t), the closed form is the check on the route that other links must take."""
    exact = rgg.threshold("probit(n^(3/2)*t)", digits=30).d_test.law / n**3
    found, root, *_ = isolated(far_constant)(read_space(), read_kernel("probit(n^(3/2)*t)"), TEST, (mpq(3), mpq(0)), 12)
    assert close(found.value, exact, 12) and root.degree == 1
    assert rgg.threshold("logistic(n^(1/2)*t)", digits=5).d_est.law.has(sp.Float)


def test_a_tiny_fixed_density_evaluates_truly():
    found = rgg.threshold("hard(1e-20)", 10**30)
    assert close(found.d_test.value, found.d_test.law.subs(n, 10**30).evalf(), 8)


@pytest.mark.parametrize("kernel", ["logistic(t - 600)", "logistic(t + 600)", "probit(t - 40)", "probit(t + 40)"])
def test_a_law_deep_in_a_tail_evaluates_truly(kernel):
    b1 = rgg.spectrum(kernel, 10**30, degree=1).eigenvalues[1] * 10**30
    assert close(rgg.threshold(kernel).d_est.law.subs(n, 1).evalf(), b1, 14)


def test_a_solved_parameter_has_a_law():
    assert same(rgg.threshold("logistic(t + b)", density="1/10").d_test.law, "(9*n/100)**(3/4)")


@pytest.mark.parametrize("kernel", ["logistic(logistic(t + 1))", "probit(tanh(2t + 1))/2", "logistic(t - tanh(9))"])
def test_a_link_within_a_link(kernel):
    found = rgg.threshold(kernel, 10**20).d_test
    assert close(found.value, found.law.subs(n, 10**20), 12)


def test_signs_of_parameters_are_stated():
    assert rgg.threshold("p + r*t").assumptions == ("p > 0", "r > 0", "1 - p > 0")


def test_a_root_that_does_not_grow():
    found = rgg.threshold("1/2 + t/sqrt(n)").d_test
    assert (found.law, found.reason, found.local_exponent_estimate) == (None, "d_test does not grow with n", None)


def test_without_a_law_there_is_a_reason_and_an_estimate():
    found = rgg.threshold("1/2 + t*exp(-d/10)/4", 1000).d_test
    assert found.law is None and "no leading term" in found.reason and found.status == "conjectured"
    assert close(found.local_exponent_estimate, 3 / (4 + 0.6 * found.value), 2)  # n^3 = 64 d^4 exp(0.6 d)


@pytest.mark.parametrize("kernel", ["probit(t + n^(-1/20))", "logistic(2*t - 1 + n^(-1/8))", "exp(t - 2 + 1/log(n))"])
def test_a_slowly_vanishing_shift_does_not_hide_the_slope(kernel):
    near, far = (rgg.threshold(kernel, size, digits=8).d_test for size in (10**15, 10**30))
    misses = [abs(x.value / x.law.subs(n, size) - 1) for x, size in ((near, 10**15), (far, 10**30))]
    assert misses[1] < min(0.02, 0.6 * misses[0])


@pytest.mark.parametrize("kernel", ["n^(-a)*logistic(t)", "d^(-a)*probit(t)", "n^(-a)*exp(t - 1)"])
def test_a_product_is_a_kernel_where_its_factor_is_at_most_one(kernel):
    first, second, *_ = rgg.threshold(kernel).d_test.phases
    assert (first.high, first.includes_high, first.reason) == (0, False, "K is no kernel") and second.law is not None


def test_four_cycles_reach_further_when_degrees_cancel():
    found = rgg.threshold("1/2 + (4^(1/3)*t/d^(2/3) - t^2 + 1/d)/4")
    assert found.four_cycles_reach_further is True and "Furthest reach: signed 4-cycles" in str(found)
    assert rgg.threshold("logistic(t)").four_cycles_reach_further is False
    near_a_sign_change = rgg.threshold("3/4 + t/20 - t^2/2", 40_000)
    assert not near_a_sign_change.four_cycles_reach_further and "AT THIS n" in str(near_a_sign_change)


@pytest.mark.parametrize(
    "kernel", ["probit(n^a*t)", "hard(n^(-a))", "1/2 + n^a*t^2/2", "probit(d^a*t)", "logistic(t - n^a)"]
)
def test_each_phase_is_the_law_at_an_exponent_inside_it(kernel):
    found = rgg.threshold(kernel)
    for phase in found.d_test.phases:
        low, high = (
            max(phase.low, phase.high - 1) if phase.high.is_finite else phase.low,
            min(phase.high, phase.low + 1),
        )
        a = phase.high - 1 if phase.low.is_infinite else (2 * low + high) / 3
        if phase.reason == "K is no kernel":
            with pytest.raises(rgg.InputError):
                rgg.threshold(kernel, params={"a": a})
            continue
        there = rgg.threshold(kernel, params={"a": a}).d_test
        assert (there.law is None) == (phase.law is None)
        if phase.law is not None:
            assert close(found.d_test.law.subs({"a": a, "n": 10**6}), there.law.subs(n, 10**6), 14)
            assert phase.status == there.status
