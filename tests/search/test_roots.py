"""The largest root in d, and the least n, on kernels that are built to hide them."""

import math

import mpmath
import numpy as np
import pytest
import sympy as sp
from flint import arb

import rggtheory as rgg
from rggtheory import limits
from rggtheory.arithmetic.jets import jet
from rggtheory.arithmetic.search import Curve, Search
from rggtheory.isolation import isolated

from ..compare import close, d

POWERS = {"d_test": (1.5, 3), "d_est": (0.5, 1), "four_cycle": (2, 4)}


def last_crossing(slope, n, name, top):
    """For K = (1 + slope(d) t)/2, where lambda_1 = slope/d. On a grid of four million points, and then by bisection."""
    power, m = POWERS[name]

    def excess(x):
        return n**power * np.abs(slope(x) / x) ** m * (x if m > 1 else 1) - 1

    grid = np.geomspace(2, top, 4_000_000)
    low, high = grid[np.flatnonzero(excess(grid) >= 0)[-1] :][:2]
    for _ in range(60):
        low, high = (middle, high) if excess(middle := (low + high) / 2) >= 0 else (low, middle)
    return low


@pytest.mark.parametrize(
    ("text", "slope", "n"),
    [
        ("sin(2*log(d))", lambda x: np.sin(2 * np.log(x)), 12115),
        ("cos(sqrt(d))", lambda x: np.cos(np.sqrt(x)), 10**5),
        ("cos(d)", np.cos, 10**4),
        ("1/10 + 9/10*exp(-(d - 700)^2)", lambda x: 0.1 + 0.9 * np.exp(-((x - 700) ** 2)), 10**4),
        ("1/10 + 9/10*(d > 300)*(d < 1000)", lambda x: 0.1 + 0.9 * (x > 300) * (x < 1000), 4641),
        ("1/5 + (sin(d/7) > 0.99)/2", lambda x: 0.2 + (np.sin(x / 7) > 0.99) / 2, 10**4),
        ("1/2 + sin(3000*d)/10^4", lambda x: 0.5 + np.sin(3000 * x) / 10**4, 300),
    ],
)
@pytest.mark.parametrize("name", POWERS)
def test_a_slope_that_swings_or_spikes_with_d(text, slope, n, name):
    found = getattr(rgg.threshold(f"1/2 + t*({text})/2", n), name).value
    assert close(found, last_crossing(slope, n, name, 1.1 * n**0.75), 10)


@pytest.mark.parametrize("kernel", ["logistic({}*t)", "1/4 + {}*relu(t)/2", "hard({}/4)", "t > 1/({}*sqrt(d))"])
def test_a_window_in_d_has_the_root_of_the_kernel_within_it(kernel):
    truth = rgg.threshold(kernel.format(1), 3000).d_test.value
    low, high = (sp.Rational(str(truth.evalf(6))) * x for x in (sp.Rational(999, 1000), sp.Rational(1001, 1000)))
    assert close(rgg.threshold(kernel.format(f"(1/2 + (d > {low})*(d < {high})/2)"), 3000).d_test.value, truth, 14)


@pytest.mark.parametrize(
    ("window", "edge"), [("(d > 500)*(d < 700)", 700), ("(d == 600)", 600), ("(d^2 < 10^5)", sp.sqrt(10**5))]
)
def test_a_criterion_that_jumps_past_one_says_so(window, edge):
    found = rgg.threshold(f"1/2 + t*{window}/2", 10**4)
    assert close(found.d_test.value, edge, 15) and "jumps" in found.notes[0]
    assert close(rgg.power(f"1/2 + t*{window}/2", 10**5, power=0.8).d, edge, 15)


@pytest.mark.parametrize("digits", [1, 2, 5, 8])
@pytest.mark.parametrize("n", [10**4, 10**26, 10**30])
def test_few_digits_lose_no_root(n, digits):
    few, many = (rgg.threshold("logistic(t)", n, digits=x) for x in (digits, 20))
    assert all(close(getattr(few, name).value, getattr(many, name).value, digits) for name in POWERS)


def test_where_larger_roots_cannot_be_ruled_out_there_is_no_value(monkeypatch):
    monkeypatch.setattr(limits, "SEARCH_WORK", 3e5)
    found = rgg.threshold("1/2 + t*(1 + sin(d)^2 + cos(d)^2 - 2*cos(2*d)^2 + cos(4*d))/4", 10**8)
    assert found.d_test.value is None and "neither found nor ruled out" in found.notes_on_values()[0]


def normal_power(spectrum, diamond, n, x):
    p, cube, fourth, diamond = (y.subs(d, x) for y in (spectrum.p, spectrum.traces[3], spectrum.traces[4], diamond))
    s, triples = (1 - 2 * p) / sp.sqrt(p * (1 - p)), math.comb(n, 3)
    variance = triples * (1 + s**3 * cube - cube**2) + 12 * math.comb(n, 4) * (fourth + s * diamond - cube**2)
    return mpmath.ncdf(float((triples * abs(cube) - 1.6448536269514722 * triples**0.5) / sp.sqrt(variance)))


def test_the_largest_d_for_a_power_lies_beyond_a_sign_change():
    kernel = "1/2 + (t/5 - t^2)/3"
    found, formulas = (
        rgg.power(kernel, 27400, power=0.8).d,
        (rgg.spectrum(kernel), rgg.moment("diamond", kernel=kernel).moment),
    )
    assert close(found, "32.0927220523841", 14) and close(normal_power(*formulas, 27400, found), 0.8, 12)
    assert normal_power(*formulas, 27400, 22.0) < 0.8


@pytest.mark.parametrize(
    ("kernel", "dimension"),
    [
        ("logistic(1000*t/n)", 122),
        ("1/2 + t*(n > 60)*(n < 63)/2", 3),
        ("1/2 + t*cos(n)/2", 9),
        ("1/2 + t*sin(n/9)/4", 1),
    ],
)
def test_the_least_n_is_the_first_that_a_count_upwards_meets(kernel, dimension):
    def gives(n):
        try:
            return rgg.power(kernel, n, dimension, digits=5).power >= 0.8
        except rgg.InputError:  # the kernel is constant there
            return False

    assert rgg.power(kernel, d=dimension, power=0.8).n == next(filter(gives, range(3, 200)))


class Line(Curve):
    """x/1000.5, known only to this error."""

    def __init__(self, error):
        self.error = error

    def at(self, x, bits):
        return arb(x.p) / x.q / 1000.5 + arb(0, self.error)

    def over(self, low, high):
        return [jet(value := self.at(low, 0).union(self.at(high, 0)), value)]


def test_a_whole_root_that_the_errors_leave_open_comes_as_a_range():
    sure, unsure = (isolated(Search(Line(x), 50, True).first_root)(sp.S(3), sp.S(10**6)) for x in (0, 0.003))
    assert (sure.point, sure.is_edge, unsure.is_edge) == (1001, True, False) and unsure.x.contains(arb(1000.5, 3))
