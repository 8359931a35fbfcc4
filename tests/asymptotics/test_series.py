import pytest
import sympy as sp

import rggtheory as rgg

from ..compare import d


def values(found):
    return [found.p, *found.eigenvalues, *found.traces.values()]


@pytest.mark.parametrize(
    "kernel",
    [
        "logistic(t)",
        "probit(2t + 1/2)",
        "exp(t - 1)",
        "1 - acos(t)/pi",
        "1/2 + t^3/2",
        "t^2",
        "1/2 + abs(t)/2",
        "max(t, 0)",
    ]
    + [
        "sqrt(abs(t))",
        "hard(1/2)",
        "hard(1/10)",
        "t >= 1/sqrt(d)",
        "probit(sqrt(d)*t - 1)",
        "1/2 + t/4 + t^2/d",
        "abs(t - 1/d)/2",
        "t >= 1/sqrt(d + 2)",
    ],
)
def test_the_error_of_a_series_is_its_next_term(kernel):
    size = sp.Integer(10**16)
    short, longer = (values(rgg.spectrum(kernel, series=count, degree=3, digits=50)) for count in (2, 3))
    for two, three, truth in zip(short, longer, values(rgg.spectrum(kernel, size, degree=3, digits=70)), strict=True):
        following, error = ((x - two).subs(d, size).evalf(30, maxn=300) for x in (three, sp.N(truth, 70)))
        assert abs(error - following) <= 1e-3 * abs(following) + 1e-65 * abs(truth)


def test_integrals_that_cancel_leave_no_term_of_noise():
    """lambda_2 vanishes by symmetry, so tr kappa^3 has no term in 1/d."""
    plain = rgg.spectrum("logistic(sqrt(d)*t)", series=2, degree=1).traces[3]
    assert {term.as_coeff_exponent(d)[1] for term in plain.args} == {-sp.S.Half, -3 * sp.S.Half}
    assert abs(plain.subs(d, 10**8) / rgg.spectrum("logistic(sqrt(d)*t)", 10**8).traces[3] - 1) < 1e-14


def test_a_series_ends_before_a_coefficient_that_cannot_be_told_from_zero():
    """By Stein's identity, E Z g(Z) = E g'(Z), the term in 1/d of this density is zero."""
    s = "logistic(sqrt(d)*t - 1)"
    found = rgg.spectrum(f"1/d^(1/2) + (sqrt(d)*t*{s} - {s}*(1 - {s}))/d", series=2, degree=0, digits=5, raw=True)
    assert found.p == 1 / sp.sqrt(d) and "the rest is O(1/d)" in found._notes[1][0][1].remark


def test_terms_are_counted_and_a_series_may_end():
    assert len(rgg.spectrum("logistic(t)", series=10).traces[3].args) == 10
    found = rgg.spectrum("1/2 + t/4", series=5)
    assert (found.eigenvalues[1], found.notes) == (1 / (2 * d), ())


def test_an_exponentially_small_spectrum_has_no_series():
    found = rgg.spectrum("t >= 1/2", series=2, degree=1)
    assert found.eigenvalues[1] is None and "exponentially small" in found.notes[0]


@pytest.mark.parametrize("kernel", ["1/2 + cos(sqrt(d)*t)/2", "1/2 + sin(2*sqrt(d)*t + 1)*cos(sqrt(d)*t)/2"])
def test_waves_in_the_scaled_inner_product(kernel):
    series, numbers = rgg.spectrum(kernel, series=3), rgg.spectrum(kernel, d=10**12, digits=30)
    for x, y in [(series.p, numbers.p), (series.traces[3], numbers.traces[3])]:
        assert not x.has(sp.Float) and abs(x.subs(d, 10**12).evalf(30) / y - 1) < 1e-14


def test_an_integral_that_cannot_be_told_from_zero_ends_the_series():
    found = rgg.spectrum("1/2 + cos(sqrt(d)*t)*(t > 0)/2", series=3)
    assert abs(found.p - (2 + sp.exp(-sp.S.Half)) / 4) < 1e-14 and "fewer terms" in found.notes[0]
