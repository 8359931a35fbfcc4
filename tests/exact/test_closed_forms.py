import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

import rggtheory as rgg

from ..compare import close, d, same, t

polynomials = st.lists(st.integers(-9, 9), min_size=2, max_size=9).filter(lambda c: any(c[1:]))


def polynomial(coefficients):
    return sp.Rational(1, 2) + sum(sp.Rational(c, 200) * t**j for j, c in enumerate(coefficients))


@given(polynomials, st.integers(3, 40))
def test_the_expansion_sums_back_to_the_polynomial(coefficients, dimension):
    kernel, order = polynomial(coefficients), sp.Rational(dimension - 2, 2)
    found = rgg.expand(kernel)
    basis = [sp.gegenbauer(k, order, t) for k in range(len(found.gegenbauer))]
    assert sp.expand(sum(g.subs(d, dimension) * c for g, c in zip(found.gegenbauer, basis, strict=True))) == kernel
    scaled = [c.subs(d, dimension) * x / x.subs(t, 1) for c, x in zip(found.coefficients, basis, strict=True)]
    assert sp.expand(sum(scaled)) == kernel


@given(polynomials)
def test_at_d_3_the_moments_are_plain_integrals(coefficients):
    kernel = polynomial(coefficients)
    found = rgg.spectrum(kernel, degree=3, raw=True)
    for k, value in enumerate(found.eigenvalues):
        assert value.subs(d, 3) == sp.integrate(sp.expand(kernel * sp.legendre(k, t)), (t, -1, 1)) / 2
    assert found.traces[2].subs(d, 3) == sp.integrate(sp.expand(kernel**2), (t, -1, 1)) / 2


@pytest.mark.parametrize(
    "kernel",
    ["exp(2t - 2)/2", "exp(-3t - 3)", "(2 + t)*cosh(t)/5", "2^(t - 1)", "hard(1/2)", "t >= 1/3", "t <= -1/4"]
    + ["max(t, 0)^3", "1/4 + abs(t)/2 + t/8", "(t > 1/5)*(t - 1/5)", "abs(t) < 1/2"],
)
@pytest.mark.parametrize("dimension", [2, 5, 12])
def test_closed_forms_agree_with_the_numeric_layer(kernel, dimension):
    exact, numeric = rgg.spectrum(kernel, degree=4), rgg.spectrum(kernel, dimension, degree=4, digits=25)
    pairs = zip(
        (exact.p, *exact.eigenvalues, exact.traces[2]),
        (numeric.p, *numeric.eigenvalues, numeric.traces[2]),
        strict=True,
    )
    for formula, number in pairs:
        assert close(formula.subs(d, dimension), number, 24) if number else formula.subs(d, dimension) == 0


def test_the_hemisphere_has_a_fourth_trace():
    formula = rgg.spectrum("1/4 + (t > 0)/2").traces[4]
    assert close(formula.subs(d, 30), rgg.spectrum("1/4 + (t > 0)/2", 30, digits=20).traces[4], 20)


def test_answers_are_factored_as_one_would_print_them():
    assert str(rgg.spectrum("(t^2 - 1/d)/2 + 1/2").traces[3]) == "4*(d - 1)/(d**3*(d + 2)**2)"
    assert str(rgg.spectrum("p + r*t").eigenvalues[1]) == "r/(d*sqrt(p*(1 - p)))"
    assert rgg.spectrum("1/2 + t^2/4").traces[4] == (d - 1) / ((d + 2) ** 3 * (2 * d - 1) ** 2 * (2 * d + 1) ** 2) * 8


def test_degree_1000():
    assert rgg.spectrum("1/2 + t^1000/2", 3).p == sp.Rational(501, 1001)
    assert rgg.spectrum("t^1000", degree=0, raw=True).p.subs(d, 3) == sp.Rational(1, 1001)


def test_multiplicities_count_harmonic_polynomials():
    counts = [sp.binomial(k + 6, k) - sp.binomial(k + 4, k - 2) for k in range(7)]
    assert list(rgg.spectrum("logistic", 7).multiplicities) == counts
    assert [x.subs(d, 7) for x in rgg.spectrum("logistic").multiplicities] == counts
    assert rgg.spectrum("logistic", 2).multiplicities == (1, 2, 2, 2, 2, 2, 2)


def test_one_dimension_has_two_points():
    found = rgg.spectrum("1/2 + t/4 + t^2/8", 1)
    assert (found.p, found.multiplicities[:3], found.eigenvalues[2]) == (sp.Rational(5, 8), (1, 1, 0), 0)
    assert same(found.traces[3], "(2/sqrt(15))**3")


def test_no_closed_form_is_none_with_a_note():
    found = rgg.spectrum("logistic(t)", degree=2)
    assert (found.p, found.eigenvalues[1:]) == (sp.Rational(1, 2), (None, 0))
    assert "no closed form" in found.notes[0]


def test_a_density_near_one_half_has_a_square_root():
    """p(1 - p) is then a product of two close numbers, on which sympy 1.14 stumbles."""
    a, b = 32771 * 32779, 32749 * 32801
    p = sp.Rational(a, a + b)
    for shift in (p, sp.Rational(3480221437132639, 2 * 3480221437132600)):
        assert close(rgg.spectrum(shift + t / 4, 5).eigenvalues[1] ** 2, 1 / (400 * shift * (1 - shift)), 30)
