from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

import rggtheory as rgg
from rggtheory.thresholds.norm_ratios import dim3, dim4

from ..compare import close, d, n, same


def ratios(sums):
    two, three, four = sums
    return two**3 / three**2, two**2 / four


def shown_digits(x):
    return len(str(x).split("e")[0].replace(".", "").lstrip("-0"))


def test_a_list_is_exact_however_it_is_typed():
    truth = ratios([1 + Fraction(1, 2) ** q + Fraction(1, 5) ** q for q in (2, 3, 4)])
    for alpha in (
        "1,1/2,1/5",
        "[1, 0.5, .2]",
        "10 5 2",
        "1;0,5;0,2",
        [1, 0.5, 0.2],
        "1e200,5e199,2e199,0",
        np.array([10, 5, 2]),
    ):
        assert (dim3(alpha), dim4(alpha)) == truth


@pytest.mark.parametrize("exponent", ["1/3", "2/5", "3/2"])
def test_power_laws_are_differences_of_zeta_functions(exponent):
    with mpmath.workdps(90):
        a, size = mpmath.mpf(sp.Rational(exponent).p) / sp.Rational(exponent).q, 10**18
        sums = [
            mpmath.harmonic(size) if q * a == 1 else mpmath.zeta(q * a) - mpmath.zeta(q * a, size + 1)
            for q in (2, 3, 4)
        ]
        found = rgg.anisotropic(f"i^(-({exponent}))", size, digits=40)
        assert all(close(x, y, 40) for x, y in zip((found.dim3, found.dim4), ratios(sums), strict=True))


@pytest.mark.parametrize(
    ("formula", "function"),
    [
        ("1/log(i + 1)", lambda i: 1 / np.log(i + 1)),
        ("1 - i/d", lambda i: 1 - i / i[-1]),
        ("exp(-i/3000) + 50*(i <= 7)", lambda i: np.exp(-i / 3000) + 50 * (i <= 7)),
        ("max(1, sqrt(d)/i)", lambda i: np.maximum(1, i[-1] ** 0.5 / i)),
        ("2 + sin(i/900)", lambda i: 2 + np.sin(i / 900)),
        ("1 + 30*exp(-(i - 70000)^2)", lambda i: 1 + 30 * np.exp(-((i - 70000) ** 2))),
        ("atan(1/i)^(1/3)*tanh(i/50)", lambda i: np.arctan(1 / i) ** (1 / 3) * np.tanh(i / 50)),
        ("abs(i - 12345.5)", lambda i: abs(i - 12345.5)),
    ],
)
def test_a_formula_gives_what_its_terms_do(formula, function):
    alpha, found = function(np.arange(1, 200_001.0)), rgg.anisotropic(formula, 200_000)
    truth = ratios([(alpha**q).sum() for q in (2, 3, 4)])
    assert close(found.dim3, truth[0], 13) and close(found.dim4, truth[1], 13)


def test_signs_may_alternate():
    assert close(dim3("2 + (-1)^i", 1000), dim3([1, 3] * 500), 15)


@given(st.integers(0, 10**6), st.sampled_from([1, 1e200, 1e-200]), st.sampled_from([3, 100, 5000]))
def test_every_digit_shown_for_an_array_is_right(seed, scale, size):
    alpha = np.random.default_rng(seed).pareto(2, size) * scale
    truth = ratios([sum(Fraction(x) ** q for x in alpha / 2.0 ** np.frexp(scale)[1]) for q in (2, 3, 4)])
    for found, exact in zip((dim3(alpha, digits=30), dim4(alpha, digits=30)), truth, strict=True):
        assert 12 <= shown_digits(found) <= 15 and close(found, sp.Rational(exact), shown_digits(found))


def test_single_precision_shows_few_digits():
    found = rgg.anisotropic(np.float32([1, 0.7, 0.3]))
    assert 3 <= shown_digits(found.dim3) <= 6 and close(found.dim3, dim3("1,0.7,0.3"), shown_digits(found.dim3))
    assert "floating-point" in found.notes[0]


@pytest.mark.parametrize("scale", [1, 1e150, 1e-150])
@pytest.mark.parametrize("shape", [(40, 6), (6, 40)])
def test_data_and_covariance_agree_with_their_eigenvalues(scale, shape):
    x = np.random.default_rng(3).standard_normal(shape) * np.arange(1, shape[1] + 1) + 100
    covariance = np.cov(x.T)  # singular if there are few rows, with eigenvalues just below zero
    truth = rgg.anisotropic(np.linalg.eigvalsh(covariance), p=0.1)
    for found in (rgg.anisotropic(data=x * scale, p=0.1), rgg.anisotropic(covariance=covariance * scale**2, p=0.1)):
        assert close(found.dim3, truth.dim3, 10) and close(found.dim4, truth.dim4, 10) and found.d == shape[1]
        assert close(found.cutoff, truth.cutoff * scale**2, 10)


def test_a_large_mean_costs_digits_and_not_truth():
    x = np.random.default_rng(0).integers(0, 1000, (30, 3)) / 1000
    found = dim3(data=x + 1e9)
    assert shown_digits(found) < 8 and close(found, dim3(data=x), shown_digits(found))


def test_a_covariance_saved_with_few_digits_is_taken():
    x = np.random.default_rng(1).standard_normal((5, 30))
    found = rgg.anisotropic(covariance=np.cov(x.T).round(4))
    assert close(found.dim3, dim3(data=x), 4) and "rounding" in found.notes[0]


@pytest.mark.parametrize(
    ("formula", "three", "four"),
    [
        ("i^(-1/3)", "27*d/log(d)**2", "9*d**(2/3)/zeta(4/3)"),  # EM's example
        ("5/sqrt(i)", "log(d)**3/zeta(3/2)**2", "log(d)**2/zeta(2)"),
        ("3^(-i)", "169/128", "5/4"),
        ("1/log(i + 1)", "d", "d"),
        ("Piecewise((d^(2/5), i <= 3), (1, True))", "d**(3/5)/9", "d**(2/5)/3"),
        ("1 + (i <= d/10)", "2197*d/2890", "169*d/250"),
        ("1 - i/d", "16*d/27", "5*d/9"),
    ],
)
def test_leading_terms(formula, three, four):
    assert same(dim3(formula), three) and same(dim4(formula), four)


@pytest.mark.parametrize(
    "formula",
    [
        "(i + 2)^(-2/5)",
        "1/(1 + i^2)",
        "i*2^(-i)",
        "1 + d^(1/3)/i",
        "max(1, sqrt(d)/i)",
        "exp(-i/sqrt(d))",
        "1/(1 + i/d)",
    ],
)
def test_a_leading_term_is_the_limit_of_the_numbers(formula):
    limit, far = rgg.anisotropic(formula, digits=8), rgg.anisotropic(formula, 10**60, digits=8)
    assert close(limit.dim3.subs(d, 10**60), far.dim3, 7) and close(limit.dim4.subs(d, 10**60), far.dim4, 7)


def test_a_constant_with_a_logarithm_is_a_derivative_of_zeta():
    truth = 9 / (mpmath.zeta(mpmath.mpf(4) / 3, 1, 4))
    assert close(dim4("i^(-1/3)*log(i)", digits=10).subs(d, sp.E) / sp.E ** sp.Rational(2, 3), truth, 10)


def test_a_law_is_where_the_ratio_meets_n_cubed():
    found, size = rgg.anisotropic("i^(-1/3)"), sp.Symbol("size", positive=True)
    for ratio, side in ((found.dim3, found.detectable), (found.dim4, found.undetectable)):
        assert sp.limit((ratio.subs(d, side.law) / n**3).subs(n, size), size, sp.oo) == 1
    bounded = rgg.anisotropic("2^(-i)").detectable
    assert bounded.law is None and "bounded" in bounded.reason


@pytest.mark.parametrize(("vertices", "statement"), [(29, "b"), (30, "gap"), (50, "gap"), (51, "a")])
def test_which_side_of_theorem_2(vertices, statement):
    found = rgg.anisotropic("i^(-1/3)", 10**6, n=vertices)
    assert (
        found.theorem2 == statement and "evidence" in str(found) and ("Brennan" in str(found)) == (statement == "gap")
    )
    assert close(found.detectable.n**3, found.dim3, 14) and close(
        found.undetectable.over_n_cubed * vertices**3, found.dim4, 14
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"alpha": "1,-1/2"}, "negative"),
        ({"alpha": np.array([1, -1e-4])}, "entry 2 is negative"),
        ({"alpha": "1 - 2i/d", "d": 10**18}, "negative"),
        ({"alpha": "1 - 2/i"}, "negative at i = 1"),
        ({"alpha": "1/log(i)", "d": 10**6}, "i = 1"),
        ({"alpha": "0,0"}, "zero"),
        ({"alpha": "1,,2"}, "entry 2"),
        ({"alpha": "k^(-1)"}, "index i"),
        ({"alpha": "1,2", "d": 3}, "leave out d"),
        ({"alpha": "1", "data": [[1], [2]]}, "just one"),
        ({"alpha": "1", "d": 5, "p": 1}, "between"),
        ({"alpha": np.array([1, np.nan])}, "entry 2 is missing"),
        ({"covariance": [[1, 2], [2, 1]]}, "negative eigenvalue -1"),
        ({"covariance": [[1, 0], [0, -0.001]]}, "negative"),
        ({"covariance": [[1, 0.5], [0.2, 1]]}, "row 1, column 2"),
        ({"covariance": np.ones((3, 2))}, "3 rows and 2 columns"),
        ({"data": [[1, 2]]}, "at least 2"),
        ({"data": [[1, 2], [1, 2]]}, "zero"),
        ({"data": [[1, 2], [1]]}, "one length"),
        ({"data": "no such file.csv"}, "cannot read"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(rgg.InputError, match=cause):
        rgg.anisotropic(**options)


@pytest.mark.parametrize(
    ("alpha", "constant"),
    [("2 + cos(2*pi*i/d)", 729 / 968), ("1 + cos(2*pi*i/d)", 27 / 50), ("2 + cos(2*pi*i/d) + 1/d", 729 / 968)],
)
def test_a_profile_whose_terms_change_sign(alpha, constant):
    law = rgg.dim3(alpha)
    assert float(law / law.free_symbols.pop()) == pytest.approx(constant, rel=1e-14)
    assert float(rgg.dim3(alpha, d=10**12)) == pytest.approx(constant * 1e12, rel=1e-10)
