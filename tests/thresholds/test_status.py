import pytest
import sympy as sp

import rggtheory as rgg

from ..compare import n

PROVED = [
    *("logistic(3t - 1)", "1/2 + sin(t)/4", "logistic(beta*t)", "(1 + t)/2", "(1 + t)^2/4", "hard(1/10)", "t > 0"),
    *("1/2 + sin(t/n^(1/4))/4", "(1 + erf(n^(1/20)*t))/2", "probit(d^(1/13)*t)", "probit(sqrt(d)*t)", "probit(n^2*t)"),
    *("(1 + t)*log(n)^2/n", "1/4 + (t > 0)/2", "probit(n^(1/20)*t)/3 + 2*probit(2*n^(1/20)*t - 1)/3"),
]
CONJECTURED = [
    *("1 - acos(t)/pi", "exp(t - 1)", "1/2 + t^3/4", "1/2 + t/4 + abs(t)/8", "max(t, 0)", "t >= 1/2", "sin(t)/t"),
    *("logistic(n^(1/20)*t)", "probit(n^(1/14)*t)", "probit(d^(1/12)*t)", "1/4 + probit(n^(1/20)*t)/2"),
    *(
        "logistic(d^(1/3)*t/n^(1/3))",
        "hard(n^(-1/2))",
        "hard(5/n)",
        "(1 + t)*log(n)/n",
        "logistic(t - log(n)/2)",
        "1/2 + r*sin(t)",
    ),
    "1/2 + t/4 + (t > 0.999)/10^30",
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
        ("hard(5/n)", "MWX Theorem 7", "the variance is too large"),
        ("hard(1/10)", "MWX Theorem 8", "K is not a polynomial"),
    ],
)
def test_the_failing_hypothesis_is_named(kernel, source, reason):
    (check,) = (x for x in rgg.threshold(kernel).d_test.theorems if x.source == source)
    assert (check.applies, check.reason, check.order) == (False, reason, None)


def test_a_conjectured_law_has_a_proved_bracket():
    found = rgg.threshold("1/2 + t^3/2").d_test
    assert (found.proved_lower, found.proved_upper) == (n ** sp.Rational(3, 10), n ** sp.Rational(3, 4))


def test_recovery_is_proved_only_under_theorem_5():
    assert rgg.threshold("logistic(t)").d_est.status == "proved"
    hard = rgg.threshold("hard(1/2)").d_est
    assert (hard.status, hard.proved_lower, hard.proved_upper) == ("conjectured", None, n)
