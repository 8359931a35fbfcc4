"""Each route's stated error must cover its true error, and not by an absurd margin."""

import mpmath
import pytest
import sympy as sp
from flint import arb, ctx
from hypothesis import given
from hypothesis import strategies as st

from rggtheory.arithmetic.balls import accuracy, error
from rggtheory.arithmetic.roots import refine_root
from rggtheory.formulas.evaluation import PRIMITIVES
from rggtheory.formulas.power_series import taylor_series
from rggtheory.formulas.symbols import T, elementary
from rggtheory.isolation import isolated, mp
from rggtheory.kernels.kernel import read_kernel
from rggtheory.spaces.common.projection import Request
from rggtheory.spaces.common.taylor import Taylor
from rggtheory.spaces.sphere.numeric.basis import SphereBasis
from rggtheory.spaces.sphere.numeric.caps import PiecewisePolynomial
from rggtheory.spaces.sphere.numeric.numerics import SphereNumerics
from rggtheory.spaces.sphere.numeric.quadrature import Quadrature

dimensions = st.sampled_from([2, sp.Rational(5, 2), 3, sp.Rational(73, 10), 40, 1000, 10**9])


@isolated
def project(route, text, d, bits, degree=5):
    with ctx.workprec(bits + 16):
        return route(read_kernel(text).typical).project(Request(SphereBasis(sp.S(d)), bits, degree, degree, 1e9))


def assert_covers(rough, fine):
    for x, y in zip([*rough.values, rough.rest], [*fine.values, fine.rest], strict=True):
        assert x.is_finite() and y.is_finite() and x.overlaps(y)


@given(
    st.sampled_from(["logistic(t - 1)", "probit(2t + 1)", "1/(3 - t)", "log(3 + t)/2", "exp(-t^2)"]),
    dimensions,
    st.integers(20, 90),
)
def test_taylor_and_quadrature_cover_each_other(text, d, bits):
    assert_covers(rough := project(Taylor, text, d, bits), project(Quadrature, text, d, bits + 60))
    assert_covers(project(Quadrature, text, d, bits), project(Taylor, text, d, bits + 60))
    assert accuracy(rough.values[4]) > bits - 30


@given(
    st.sampled_from(["logistic(3t - 1)", "1/(1 + 4t^2)", "logistic(9t - 8)", "sqrt(1.2 + t)/10^20", "tanh(4t)*10^9"]),
    dimensions.filter(lambda d: d < 2000),
    st.integers(20, 90),
    st.sampled_from([0, 1, 5, 14]),
)
def test_the_bound_on_panels_covers_near_poles(text, d, bits, degree):
    assert_covers(rough := project(Quadrature, text, d, bits, degree), project(Quadrature, text, d, bits + 130, degree))
    assert degree < 5 or max(accuracy(x) for x in rough.values[1:3] if not x.is_zero()) > bits - 10


@given(
    st.sampled_from(["t > 0", "abs(t)", "max(t + 1/100000, 0)^2/2", "abs(t) < 1/30000"]),
    dimensions,
    st.integers(20, 90),
)
def test_caps_and_quadrature_cover_each_other(text, d, bits):
    assert_covers(project(PiecewisePolynomial, text, d, bits), project(Quadrature, text, d, bits + 60))
    assert_covers(project(Quadrature, text, d, bits), project(PiecewisePolynomial, text, d, bits + 60))


@given(
    st.sampled_from(["acos(t)/pi", "sqrt(abs(t))", "((1 - t)/2)^(1/3)", "(1 - cos(t))/t^2"]),
    dimensions,
    st.integers(20, 70),
)
def test_the_tanh_sinh_estimate_covers_singular_ends(text, d, bits):
    assert_covers(project(Quadrature, text, d, bits), project(Quadrature, text, d, 2 * bits + 40))


@given(st.sampled_from(["logistic(10^6*t - 1)", "probit(10^9*t)", "logistic(3000*(t - 1/1000))"]), dimensions)
def test_a_saturated_sigmoid_may_be_taken_as_level(text, d):
    assert_covers(project(Quadrature, text, d, 30), project(Quadrature, text, d, 150))


@pytest.mark.parametrize("name", sorted(PRIMITIVES))
@isolated
def test_power_series_are_within_their_error(name):
    formula = read_kernel(f"{name}({2 if name == 'acosh' else '1/3'} + t/5 + t^2/7)").formula
    series = taylor_series(formula, {}, 7)
    with mpmath.workprec(400):
        truth = mpmath.taylor(sp.lambdify(T, elementary(formula), "mpmath"), 0, 6)
    assert all(x.contains(arb(y)) and error(x) < -50 for x, y in zip(series, truth, strict=True))


@pytest.mark.parametrize(
    ("text", "d"), [("logistic(9t - 1)", 4), ("hard(1/20)", 30), ("abs(t)", 9), ("exp(t - 1)", 300)]
)
@pytest.mark.parametrize("m", [2, 3, 5])
@isolated
def test_the_tail_bound_covers_a_truncated_trace(text, d, m):
    rough, fine = (
        SphereNumerics(SphereNumerics.route_for(read_kernel(text), {}), SphereBasis(sp.S(d))).trace(m, bits)
        for bits in (6, 50)
    )
    assert accuracy(rough) >= 6 and rough.contains(fine.mid())


@pytest.mark.parametrize("text", ["hard(1/20)", "hard(3/5)", "1/4 + (t < -1/10)/2", "1/2 - (t > 1/5)/3"])
@pytest.mark.parametrize("m", [3, 4])
@isolated
def test_lenses_and_eigenvalues_cover_each_other(text, m):
    spectrum = SphereNumerics(SphereNumerics.route_for(read_kernel(text), {}), SphereBasis(sp.Rational(121, 2)))
    by_lenses, by_series = spectrum.geometry.trace(m, spectrum.request(40)), spectrum.trace(m, 201)
    assert accuracy(by_lenses) >= 40 and by_lenses.contains(by_series)


@pytest.mark.parametrize("noise", [-20, -70, -400])
@isolated
def test_a_root_is_as_good_as_it_claims(noise):
    def function(x, bits):
        return arb(mp.exp(x) - 3 + mp.ldexp(mp.sin(1e9 * x), noise), mp.ldexp(1, max(noise, -mp.prec + 4)))

    root = refine_root(function, (mp.mpf(0), mp.mpf(-2)), (mp.mpf(4), mp.exp(4) - 3), 200)
    with ctx.workprec(400):
        assert root.contains(arb(3).log()) and error(root) <= max(noise + 13, -199)
