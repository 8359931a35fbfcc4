import pytest
import sympy as sp

import rggtheory as rgg

from ..compare import n

PROVED = [
    *("logistic(3t - 1)", "1/2 + sin(t)/4", "logistic(beta*t)", "(1 + t)/2", "(1 + t)^2/4", "hard(1/10)", "t > 0"),
    *("1/2 + sin(t/n^(1/4))/4", "(1 + erf(n^(1/20)*t))/2", "probit(d^(1/13)*t)", "probit(sqrt(d)*t)", "probit(n^2*t)"),
    *("(1 + t)*log(n)^2/n", "1/4 + (t > 0)/2", "probit(n^(1/20)*t)/3 + 2*probit(2*n^(1/20)*t - 1)/3"),
    # By the theorems of docs/arguments.md.
    *("1 - acos(t)/pi", "exp(t - 1)", "1/4 + probit(n^(1/20)*t)/2", "1/2 + r*sin(t)", "1/2 + t/4 + (t > 0.999)/10^30"),
    *("1 - (1 + t)*log(n)^2/n", "probit(-n^(1/20)*t)", "hard(1/2 - (d > n^(10^7))*(1/2 - 1/d))"),
]
CONJECTURED = [
    *("1/2 + t^3/4", "1/2 + t/4 + abs(t)/8", "max(t, 0)", "t >= 1/2", "sin(t)/t"),
    *("logistic(n^(1/20)*t)", "probit(n^(1/14)*t)", "probit(d^(1/12)*t)"),
    *(
        "logistic(d^(1/3)*t/n^(1/3))",
        "hard(n^(-1/2))",
        "hard(5/n)",
        "(1 + t)*log(n)/n",
        "logistic(t - log(n)/2)",
    ),
    # Each meets a theorem's hypotheses at the threshold, and breaks them at some other d.
    *("logistic(t/(n^(1/4) + n^3/d^9))", "logistic(t*(n^(-1/4) + n^(1/4)*(d > n^(6/5))))"),
    *("1/2 + t/4*(1 - d/n^(1/10))^2/(1 + d/n^(1/10))^2", "1/2 + t/4*(1 - (d > n^(1/10))*(d < 2*n^(1/10)))"),
]


@pytest.mark.parametrize("kernel", PROVED + CONJECTURED)
def test_status_and_a_bracket_that_holds_the_law(kernel):
    found = rgg.threshold(kernel).d_test
    assert found.status == ("proved" if kernel in PROVED else "conjectured")

    def exponent(formula):
        """A little over the power of n; the constants are lost in it."""
        point = {x: sp.Rational(1, 5) for x in formula.free_symbols} | {n: sp.Float(10) ** 10**5}
        return sp.log(formula.subs(point)).evalf() / sp.log(point[n])

    for check in found.theorems:
        if check.applies and "detectable" in check.sides:
            assert exponent(check.order) < exponent(found.law) + 1e-4, check
        if check.applies and "undetectable" in check.sides:
            assert exponent(check.order) > exponent(found.law) - 1e-3, check


@pytest.mark.parametrize(
    ("kernel", "source", "reason"),
    [
        ("1/2 + t^3/4", "MWX Theorem 1", "K'(0) = 0"),
        ("exp(t - 1)", "MWX Theorem 1", "K reaches 0 or 1"),
        ("1/2 + t/4 + abs(t)/8", "MWX Theorem 1", "K changes formula at t = 0"),
        ("1/2 + asin(t)/4", "MWX Theorem 1", "K could not be shown to be smooth on all of [-1, 1]"),
        ("1/2 + r*sin(t)", "MWX Theorem 1", "whether K stays away from 0 and 1 depends on its parameters"),
        ("logistic(n^(1/20)*t)", "MWX Theorem 4", "the logistic characteristic function falls only exponentially"),
        ("probit(n^(1/4)*t)", "MWX Theorem 4", "r passes d^(1/12)"),
        ("(1 + t)*log(n)/n", "MWX Theorem 3", "r is too small"),
        ("hard(5/n)", "MWX Theorem 7", "at low d the variance is too large, or could not be bounded"),
        ("hard(1/10)", "MWX Theorem 8", "K is not a polynomial"),
    ],
)
def test_the_failing_hypothesis_is_named(kernel, source, reason):
    (check,) = (x for x in rgg.threshold(kernel).d_test.theorems if x.source == source)
    assert (check.applies, check.reason, check.order) == (False, reason, None)


def test_a_conjectured_law_has_a_proved_bracket():
    found = rgg.threshold("1/2 + t^3/2").d_test
    assert (found.proved_lower, found.proved_upper) == (n ** sp.Rational(3, 10), n ** sp.Rational(3, 7))


def test_recovery_is_proved_only_under_theorem_5():
    assert rgg.threshold("logistic(t)").d_est.status == "proved"
    hard = rgg.threshold("hard(1/2)").d_est
    assert (hard.status, hard.proved_lower, hard.proved_upper) == ("conjectured", None, None)
    (mao_zhang,) = (x for x in hard.theorems if x.applies)
    assert (mao_zhang.sides, mao_zhang.order) == (("not consistently recoverable",), n)


@pytest.mark.parametrize("window", ["(1 - d/n^(1/10))^2/(1 + d/n^(1/10))^2", "(1 - (d > n^(1/10))*(d < 2*n^(1/10)))"])
def test_detection_is_proved_only_below_a_d_at_which_the_geometry_vanishes(window):
    assert rgg.threshold(f"1/2 + t/4*{window}").d_test.proved_lower == n ** sp.Rational(1, 10)


def test_no_law_is_given_below_a_window_in_which_the_criterion_returns():
    found = rgg.threshold("logistic(t*(1 + n*(d > n^2)*(d < 2*n^2)))", n=1000).d_test
    assert found.law is None and 10**6 < found.value < 2 * 10**6 and "n**2" in found.reason


def test_only_signs_that_the_law_needs_are_assumed():
    assert rgg.threshold("hard(p)").assumptions == ("p > 0", "1 - p > 0")


def test_the_reason_for_a_nearly_complete_graph_speaks_of_its_missing_edges():
    assert "missing edges" in rgg.threshold("hard(1 - 1/n)").d_test.reason


@pytest.mark.parametrize(
    ("kernel", "recovers", "is_even"),
    [("logistic(t)", "<x, y>", False), ("t^2", "P_2(<x, y>)", True), ("1/2 + abs(t)/4 + t/n", "P_2(<x, y>)", False)],
)
def test_what_d_est_recovers(kernel, recovers, is_even):
    found = rgg.threshold(kernel)
    assert (found.recovers, found.is_even) == (recovers, is_even)
