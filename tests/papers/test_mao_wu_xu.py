"""Each scaling that Mao, Wu and Xu state (arXiv:2602.14998)."""

import pytest
import sympy as sp

import rggtheory as rgg

from ..compare import n, same


def has_order(law, order):
    return not sp.simplify(
        law.subs(n, sp.Symbol("n", positive=True)) / sp.sympify(order).subs(n, sp.Symbol("n", positive=True))
    ).free_symbols


def applies(threshold, source):
    return any(check.applies and check.source.startswith(source) for check in threshold.theorems)


@pytest.mark.parametrize(
    ("source", "kernel", "order"),
    [
        ("MWX Theorem 1", "logistic(t)", "n**(3/4)"),
        ("MWX Theorem 1", "probit(t)", "n**(3/4)"),  # the one-bit Gaussian channel of section 2.4
        ("MWX Theorem 1", "exp(t - 1)/2", "n**(3/4)"),  # the distance kernel of Appendix E, on the sphere
        ("MWX Theorem 2", "logistic(t/n^(1/3))", "n**(3/4)*(n**(-1/3))**(3/2)"),
        ("MWX Theorem 3", "1/sqrt(n) + t/n^(2/3)", "(n*n**(-4/3)/n**(-1/2))**(3/4)"),
        ("MWX Theorem 3", "(1 + t)*log(n)^2/n", "log(n)**(3/2)"),
        ("MWX Theorem 4", "probit(n^(1/15)*t)", "n**(3/4 + 1/10)"),
        ("MWX Theorem 8", "1/2 + t/4 + t^2/8", "n**(3/4)"),
        ("Bubeck", "hard(1/3)", "n**3"),
        ("MWX (31)", "logistic(d*t)", "n**3"),  # r >> sqrt(d) gives the hard graph, section 2.2
    ],
)
def test_proved_detection_thresholds(source, kernel, order):
    found = rgg.threshold(kernel).d_test
    assert has_order(found.law, order) and found.status == "proved" and applies(found, source)


def test_theorem_3_with_symbols():
    assert same(rgg.threshold("p + r*t").d_test.law, "(n*r**2/(p*(1 - p)))**(3/4)")


def test_theorem_5():
    found = rgg.threshold("probit(t - 1)").d_est
    assert has_order(found.law, "sqrt(n)") and applies(found, "MWX Theorem 5")


def test_recovery_in_the_hard_graph_is_linear():
    assert has_order(rgg.threshold("hard(1/3)").d_est.law, "n")


def test_below_n_to_the_minus_one_half_nothing_is_detected():
    assert "does not grow" in rgg.threshold("logistic(t/n^(3/5))").d_test.reason


def test_the_sparse_hard_conjecture_and_its_bounds():
    found = rgg.threshold("hard(n^(-1/3))")
    assert same(found.d_test.law, "8*(n*n**(-1/3)*log(n**(1/3)))**3") and found.d_test.status == "conjectured"
    assert same(found.b[1], "sqrt(2*d*n**(-1/3)*log(n**(1/3)))")
    assert sp.Symbol("polylog") * n ** sp.Rational(7, 3) in [x.order for x in found.d_test.theorems]
    assert found.d_test.proved_upper == n ** sp.Rational(7, 3) * sp.log(n) ** 2
    assert rgg.threshold("hard(3/n)").d_test.proved_upper == sp.Symbol("polylog")


@pytest.mark.parametrize(
    ("kernel", "b1"), [("logistic(n^(1/20)*t)", "n**(1/20)/2"), ("1/sqrt(n) + t/n^(2/3)", "n**(1/4 - 2/3)")]
)
def test_equations_5_and_6(kernel, b1):
    found = rgg.threshold(kernel)
    assert same(found.b[1], b1)
    assert same(found.simplified["eq5"], f"({b1})**(3/2)*n**(3/4)") and found.simplified["eq5"] == found.d_test.law
    assert same(found.simplified["eq6"], f"({b1})*sqrt(n)") and found.simplified["eq6"] == found.d_est.law


def test_equation_7_lacks_the_factorial_of_the_multiplicity():
    found = rgg.threshold("(t^2 - 1/d)/2 + 1/2")
    assert found.b[1:3] == (0, 2) and found.simplified["eq5"] is None
    assert same(found.simplified["eq7"], "2**(3/4)*n**(3/8)") and same(found.d_test.law, "sqrt(2)*n**(3/8)")


def test_the_traces_in_the_proof_of_theorem_1():
    found = rgg.spectrum("logistic(t)", series=1)
    assert same(found.traces[3], "1/(8*d**2)") and same(found.traces[4], "1/(16*d**3)")
