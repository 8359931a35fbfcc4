"""Traces of kernels with several jumps or kinks come by geometry. Their eigenvalue series is an independent route."""

import mpmath
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

import rggtheory as rgg

from ..compare import close
from ..reference import multiplicity

steps = st.lists(
    st.tuples(st.integers(-8, 8), st.sampled_from("<>")), min_size=2, max_size=3, unique_by=lambda step: step[0]
)


@settings(max_examples=4)
@given(steps, st.sampled_from([8, 9]))
def test_a_staircase_has_the_traces_that_its_eigenvalues_add_up_to(steps, d):
    kernel = " + ".join(f"(t {side} {cut}/10)/{3 + i}" for i, (cut, side) in enumerate(steps))
    found = rgg.spectrum(kernel, d, degree=300)
    for m, tail in ((3, 1e-8), (4, 1e-13)):
        terms = [float(multiplicity(k, d)) * float(found.eigenvalues[k]) ** m for k in range(1, 301)]
        assert float(found.traces[m]) == pytest.approx(sum(terms), abs=tail)
    assert not found.notes


@pytest.mark.parametrize(
    "kernel", ["abs(t - 1/5)/2", "relu(-t - 0.3)/2 + 1/10", "min(max(2t + 1/3, 0), 1)", "1/2 + t/5 - abs(t + 0.7)/7"]
)
def test_a_ramp_has_the_traces_that_its_eigenvalues_add_up_to(kernel):
    found = rgg.spectrum(kernel, 4, degree=600, digits=20)
    for m, tail in ((3, 1e-13), (4, 1e-19)):
        terms = [(k + 1) ** 2 * found.eigenvalues[k] ** m for k in range(1, 601)]
        assert abs(found.traces[m] - sum(terms)) < tail
    assert not found.notes


@pytest.mark.parametrize("kernel", ["abs(t - 0.3) < 1/100", "max(1/20 - abs(t + 0.4), 0)", "relu(t - 0.999)"])
def test_the_digits_by_geometry_stay_when_more_are_asked_for(kernel):
    rough, fine = (rgg.spectrum(kernel, 2, digits=digits).traces for digits in (6, 14))
    assert all(close(rough[m], fine[m], 5) for m in (3, 4))


def test_a_ramp_on_the_circle():
    """|cos| has the Fourier coefficients -2 (-1)^j/(pi (4 j^2 - 1))."""
    found = rgg.spectrum("abs(t)", 2, digits=40, raw=True).traces
    with mpmath.workdps(50):
        truth = mpmath.nsum(lambda j: (2 / (mpmath.pi * (4 * j * j - 1))) ** 4, [-mpmath.inf, mpmath.inf])
    assert close(found[4], sp.Float(truth, 50), 39)


def test_a_band_on_the_circle():
    """kappa's Fourier coefficients are -3 sqrt(2) sin(k pi/3)/(k pi) for even k, so the traces are Clausen sums."""
    found = rgg.spectrum("abs(t) < 1/2", 2, digits=30).traces
    with mpmath.workdps(40):
        x = 2 * mpmath.pi / 3
        cubes = (3 * mpmath.clsin(3, x) - mpmath.clsin(3, 3 * x)) / 4
        truth = 2 * (-3 * mpmath.sqrt(2) / (2 * mpmath.pi)) ** 3 * cubes
    assert close(found[3], sp.Float(truth, 40), 29)


@pytest.mark.parametrize("d", [2, 3])
def test_two_tiny_caps_at_the_poles_act_as_one_of_both_their_masses(d):
    """In projective space they are one cap. Its triangles are those of either cap alone, over a space half as large."""
    both, one = (rgg.spectrum(text, d) for text in ("abs(t) > 1 - 1/10^80", "t > 1 - 1/10^80"))
    assert close(both.traces[3] ** 2, 2 * one.traces[3] ** 2, 13)
