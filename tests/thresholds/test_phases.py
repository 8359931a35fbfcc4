import pytest
import sympy as sp

import rggtheory as rgg

from ..compare import n

a = sp.Symbol("a")


def test_where_the_formula_is_unbounded_there_is_no_kernel():
    void, linear, tie, kink = rgg.threshold("1/2 + abs(t)/4 + t/n^a/4").d_test.phases
    assert (void.high, void.reason) == (0, "K is no kernel")
    assert (linear.exponent, tie.low) == (sp.Rational(3, 4) - 3 * a / 2, sp.Rational(1, 10))
    assert kink.law == n ** sp.Rational(3, 5) / (2 * sp.pi ** sp.Rational(3, 5))


@pytest.mark.parametrize(("name", "end"), [("d_test", sp.Rational(3, 2)), ("d_est", sp.S.Half), ("four_cycle", 1)])
def test_an_even_kernel_keeps_its_law_until_the_root_meets_its_scale(name, end):
    """The law holds while d >> n^a, where n^a t^2 is small."""
    phase = getattr(rgg.threshold("logistic(n^a*t^2)"), name).phases[1]
    assert phase.high == end == phase.exponent.subs(a, end)


def test_a_diagram_that_is_past_the_budget_keeps_its_start_and_says_so(monkeypatch):
    monkeypatch.setattr("rggtheory.limits.LAW_WORK", 6e5)
    *_, derived, rest = rgg.threshold("logistic(n^a*t^2 + t/n^5)").d_test.phases
    assert derived.exponent == 3 * a / 4 + sp.Rational(3, 8)
    assert (rest.low, rest.high, rest.law) == (derived.high, sp.oo, None) and rest.reason.startswith("not derived")
