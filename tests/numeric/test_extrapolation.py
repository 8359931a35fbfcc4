"""Traces that only extrapolation reaches, against closed forms; and its error estimate, against lenses."""

from itertools import accumulate

import pytest
import sympy as sp
from flint import ctx
from hypothesis import given, settings
from hypothesis import strategies as st

import rggtheory as rgg
from rggtheory.arithmetic.balls import ZERO, accuracy, power_of_two, widened
from rggtheory.isolation import isolated
from rggtheory.kernels.kernel import read_kernel
from rggtheory.spaces.common.projection import Projection, Request, trace_terms
from rggtheory.spaces.sphere.numeric.basis import SphereBasis
from rggtheory.spaces.sphere.numeric.extrapolation import extrapolate
from rggtheory.spaces.sphere.numeric.numerics import SphereNumerics
from rggtheory.spaces.sphere.numeric.quadrature import Quadrature

from ..compare import close


@pytest.mark.parametrize(
    ("kernel", "d", "m", "truth"),
    [
        ("1 - acos(t)/pi", 2, 3, "2/15"),  # the sum over odd k of 2 (4/(pi k)^2)^m
        ("1 - acos(t)/pi", 2, 4, "17/315"),
        ("hard(1/2)", 2, 5, "5/24"),  # and of 2 (2 sin(pi k/2)/(pi k))^m
        ("hard(1/2)", 2, 6, "2/15"),
    ],
)
def test_closed_forms_on_the_circle(kernel, d, m, truth):
    assert close(rgg.spectrum(kernel, d, digits=25).traces[m], truth, 25)


def test_the_arc_cosine_kernel_is_the_square_of_the_sign():
    assert close(rgg.spectrum("1 - acos(t)/pi", 3).traces[3], rgg.spectrum("hard(1/2)", 3, digits=20).traces[6], 15)


@isolated
def extrapolated_and_true(text, d, m, degree):
    spectrum = SphereNumerics(SphereNumerics.route_for(read_kernel(text), {}), SphereBasis(sp.S(d)))
    request = Request(spectrum.basis, 110, degree, 1, 1e9)
    with ctx.workprec(130):
        p, q, (values, rest) = spectrum.route.read(request)
        projection = Projection([ZERO, *values[1:]], rest)
        sums = list(accumulate(trace_terms(projection.values, m, spectrum.basis)))
        limit, doubt = extrapolate(sums, [m], projection, spectrum.route.roughness(), request, 45)
        return widened(limit, power_of_two(doubt)) * (p * q).rsqrt() ** m, spectrum.trace(m, 55)


cuts = st.builds("({} + 1/10^{})".format, st.sampled_from(["0", "-1/2", "1/2", "3/10"]), st.integers(2, 9))


@settings(max_examples=12)
@given(
    st.sampled_from(["t > {}", "(t > 1/5)/2 + (abs(t - {}) < 1/10^4)/2", "min(max(10^4*(t - {}), 0), 1)"]),
    cuts,
    st.sampled_from([2, 3, sp.Rational(5, 2)]),
    st.sampled_from([3, 4]),
)
def test_the_estimate_covers_near_resonances_and_hidden_features(form, cut, d, m):
    found, truth = extrapolated_and_true(form.format(cut), d, m, 160)
    assert accuracy(truth) >= 55 and found.overlaps(truth)


@pytest.mark.parametrize("text", ["logistic(400*t - 100)", "logistic(300*t)/2 + exp(-(300*(t - 1/3))^2)/9"])
@pytest.mark.parametrize("m", [3, 4])
def test_the_estimate_covers_steep_kernels_whose_series_is_summed_in_full(text, m):
    found, truth = extrapolated_and_true(text, 2, m, 110)
    assert accuracy(found) > 0 and found.overlaps(truth)


def test_a_narrow_bump_by_its_recurrence():
    """exp(b (t - 1)) at d = 3: the eigenvalues are Bessel functions of half-integer order, which are finite sums."""
    found = rgg.spectrum("exp(10^5*(t - 1))", 3, degree=1500, digits=20, raw=True).eigenvalues[1500]
    b, terms = sp.Integer(10**5), [sp.S.One]
    for j in range(1, 120):
        terms.append(-terms[-1] * (1500 + j) * (1501 - j) / (2 * b * j))
    assert close(found, sum(terms) / (2 * b), 20)


@isolated
def test_a_steep_step_by_its_derivative():
    quadrature, sphere = Quadrature(read_kernel("logistic(2000*t - 500)/2 + t/9").typical), SphereBasis(sp.S(3))
    by_parts, plain = (
        quadrature._by_parts(Request(sphere, 40, 1500, 1, 1e9)),
        quadrature.project(Request(sphere, 60, 400, 1, 1e9)),
    )
    assert all(x.overlaps(y) and accuracy(x) > 20 for x, y in zip(by_parts.values, plain.values, strict=False))
    assert plain.rest.overlaps(by_parts.rest + sum(trace_terms(by_parts.values, 2, sphere)[401:]))
