import mpmath
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

import rggtheory as rgg

from ..compare import close, d, t


@pytest.mark.parametrize("n", [5, 16, 1000, 10**18])
@pytest.mark.parametrize("digits", [1, 15, 100])
def test_a_linear_kernel_has_closed_roots(n, digits):
    found = rgg.threshold("(1 + t)/2", n, digits=digits)
    for part, power in ((found.d_test, "3/4"), (found.d_est, "1/2"), (found.four_cycle, "2/3")):
        assert close(part.value, sp.Integer(n) ** sp.Rational(power), digits)


def test_a_root_at_exactly_two():
    assert close(rgg.threshold("(1 + t)/2", 4).d_est.value, 2, 15)


def largest_root(kernel, n):
    """From the exact rational function, by sympy's root isolation."""
    equation = sp.numer(sp.together(n**3 * rgg.spectrum(kernel).traces[3] ** 2 - 1))
    roots = [x for x in sp.Poly(equation, d).real_roots() if x >= 2]
    return roots[-1].evalf(25) if roots else None


@given(st.lists(st.integers(-12, 12), min_size=3, max_size=3).filter(any), st.integers(3, 10**6))
def test_the_search_finds_the_largest_of_all_roots(coefficients, n):
    kernel = sp.Rational(1, 2) + sum(sp.Rational(c, 72) * t**j for j, c in enumerate(coefficients, 1))
    found, truth = rgg.threshold(kernel, n).d_test.value, largest_root(kernel, n)
    assert found is None if truth is None else close(found, truth, 15)


@pytest.mark.parametrize("n", [30_000, 45_000, 50_000, 52_000, 53_000, 54_000, 56_000, 60_000, 200_000])
def test_a_hump_beyond_a_sign_change(n):
    assert close(rgg.threshold("3/4 + t/20 - t^2/2", n).d_test.value, largest_root("3/4 + t/20 - t^2/2", n), 15)


def test_a_hump_that_only_just_reaches_one():
    trace = rgg.spectrum("3/4 + t/20 - t^2/2").traces[3]
    top = sp.nsolve(sp.diff(sp.log(trace**2), d), d, (90, 130), solver="anderson", prec=30)
    n = int(abs(trace.subs(d, top)) ** sp.Rational(-2, 3))
    below, above = (rgg.threshold("3/4 + t/20 - t^2/2", x).d_test.value for x in (n, n + 1))
    assert below < 0.8 * top < top < above < 1.02 * top


def test_the_hemisphere_against_its_geometry():
    """tr kappa^3 = (2/pi) E|arcsin T|."""
    with mpmath.workdps(25):
        root = mpmath.mpf(str(rgg.threshold("hard(1/2)", 10).d_test.value))
        grid = mpmath.linspace(0, mpmath.pi / 2, 17)
        first, mass = (mpmath.quad(lambda x, j=j: x**j * mpmath.cos(x) ** (root - 2), grid) for j in (1, 0))
        assert abs(1000 * (2 / mpmath.pi * first / mass) ** 2 - 1) < 2e-14


def test_no_root_is_said_plainly():
    found = rgg.threshold("logistic(t)", 3)
    assert found.d_test.value is None and "d_test: there is no root" in found.notes[0]


def test_dimensions_where_there_is_no_kernel_are_passed_over():
    root = rgg.threshold("1/2 + t/4 + d*t/10^6", 10**4).d_test.value
    assert close(10**12 * (sp.Rational(1, 2) + 2 * root / 10**6) ** 6 / root**4, 1, 13)
    assert rgg.threshold("hard(10/d)", 100).d_test.value > 10


@pytest.mark.parametrize(
    ("kernel", "n"),
    [("1/2 + 10*t/sqrt(d)", 30), ("1/2 + d*t/100", 10**6), ("hard(5/n)", 4), ("1/2 + sqrt(d)*t/4", None)],
)
def test_a_root_where_there_is_no_kernel_is_refused(kernel, n):
    with pytest.raises(rgg.InputError, match=r"\[0, 1\]|between 0 and 1"):
        rgg.threshold(kernel, n)


def test_a_solved_parameter_follows_the_dimension():
    found = rgg.threshold("c*exp(t)", 1000, density="1/10")
    there = rgg.spectrum("c*exp(t)", str(found.d_test.value), params={"c": str(found.solved["c"])})
    assert close(there.p, "1/10", 13) and close(10**9 * there.traces[3] ** 2, 1, 12)


def test_values_at_the_root():
    found = rgg.threshold("1/2 + t/4 + t^2/8", 1000)
    exact, root = rgg.spectrum("1/2 + t/4 + t^2/8"), largest_root("1/2 + t/4 + t^2/8", 1000)
    assert close(found.p, exact.p.subs(d, root), 15) and found.b_values[3] == 0
    assert close(found.b_values[2], (d**2 * exact.eigenvalues[2]).subs(d, root), 15)


def test_a_far_limit_is_noted():
    assert any("has not set in" in note for note in rgg.threshold("logistic(1000*t)", 100).notes)
    assert rgg.threshold("logistic(t)", 10_000).notes == ()


@pytest.mark.parametrize("n", [1000, None])
def test_a_density_that_no_dimension_gives_is_refused(n):
    """As |b| grows, the density of logistic(bt + 1) only falls from logistic(1) to 1/2."""
    with pytest.raises(rgg.InputError, match="cannot solve for b"):
        rgg.threshold("logistic(b*t + 1)", n, density="1/100")


def test_no_root_is_claimed_only_where_there_is_a_kernel():
    assert "wherever K is a kernel" in rgg.threshold("b*relu(t)", 8, density="1/10").notes[0]


def test_a_solved_parameter_may_be_as_large_as_a_power_of_d():
    b = [rgg.spectrum("logistic(b*t - 2)", 10**e, density="1/5", degree=1).solved["b"] for e in (40, 100)]
    assert close(b[1] / b[0], 10**30, 14)


def test_a_faint_kernel_is_searched_down_to_d_2():
    """Its one eigenvalue that counts is 1e-12/(2d), so n lambda^2 = 1 at d = sqrt(n)/2e12."""
    assert "no root" in rgg.threshold("logistic(1e-12*t)", 1000).notes[1]
    assert close(rgg.threshold("logistic(1e-12*t)", 10**26).d_est.value, 5, 15)


def test_a_cutoff_whose_constant_cancels_is_reported():
    """lambda_1^2 falls like (1 - tau^2)^d, so d_est is log(n)/tau^2."""
    found = rgg.threshold("1/4 + (t > 1e-40)/2", 1000)
    assert "1.00000e+80 log(n)" in str(found) and found.four_cycles_reach_further is not None


def test_a_solved_cutoff_has_the_law_of_the_hard_kernel():
    solved, hard = rgg.threshold("t > b/sqrt(d)", density="1/10"), rgg.threshold("hard(1/10)")
    assert close((solved.d_test.law / hard.d_test.law).evalf(20), 1, 18)


def test_a_law_is_never_complex():
    """The cutoff is 0.3 to 30 digits, but sympy takes a factor in the 4-cycle's rate for negative."""
    law, plain = (rgg.threshold(x).four_cycle.law for x in ("t > 0.3e30*(exp(1e-30) - 1)", "t > 0.3"))
    assert law is None or close(rgg.parse(str(law / plain)).evalf(80), 1, 25)
