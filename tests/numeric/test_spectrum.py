import pickle
from concurrent.futures import ThreadPoolExecutor

import flint
import mpmath
import pytest
import sympy as sp

import rggtheory as rgg

from ..compare import close


@pytest.mark.parametrize(
    ("kernel", "d", "p"),
    [
        ("t >= 1/3", 3, "1/3"),
        ("t >= 1/2", 4, "1/3 - sqrt(3)/(4*pi)"),
        ("1/4 + exp(-10^6*(t - 3/10)^2)/2", 3, "1/4 + sqrt(pi)/4000"),
        ("sqrt((1 - t)/2)", 3, "2/3"),
        ("sin(t)/t", 3, "Si(1)"),
        ("logistic(10^6*(t - 1/2))", 3, "1/4"),
        ("cos(5t) > 0", 3, "1 - pi/5"),
        ("exp(-1/t^2)", 3, "exp(-1) - sqrt(pi)*erfc(1)"),
    ],
)
def test_densities_with_awkward_features(kernel, d, p):
    assert close(rgg.spectrum(kernel, d, degree=0, digits=30).p, p, 30)


def test_a_series_that_converges_to_another_function_is_not_trusted():
    with mpmath.workdps(30):
        weight = lambda t: (1 - t * t) ** 48.5  # noqa: E731
        grid = mpmath.linspace(0, 1, 21)
        truth = mpmath.quad(lambda t: mpmath.exp(-1 / t**2) * weight(t), grid) / mpmath.quad(weight, grid)
    assert close(rgg.spectrum("exp(-1/t^2)", 100, degree=0).p, sp.Float(truth, 30), 15)


def test_a_bump_far_from_the_mass_whose_square_peaks_elsewhere():
    with mpmath.workdps(30):
        log = lambda t: -(10**6) * (t - mpmath.mpf(3) / 10) ** 2 + mpmath.mpf(10**8 - 3) / 2 * mpmath.log1p(-t * t)  # noqa: E731
        top, grid = log(mpmath.mpf(0.00588)), mpmath.linspace(0.004, 0.008, 21)
        area = mpmath.quad(lambda t: mpmath.exp(log(t) - top), grid)
        truth = area * mpmath.exp(top) / mpmath.beta(0.5, (10**8 - 1) / 2)
    assert close(rgg.spectrum("exp(-10^6*(t - 3/10)^2)", 10**8, degree=0).p, sp.Float(truth, 30), 15)


def test_small_terms_followed_by_large_ones():
    assert close(rgg.spectrum("exp(t)/8 + t^100/4", 3, degree=0, digits=40).p, "sinh(1)/8 + 1/404", 40)


@pytest.mark.parametrize("d", [2, 3, 10**6, 10**15, 10**60])
def test_a_thousand_digits(d):
    found = rgg.spectrum("exp(t - 1)", d, degree=15, digits=1000, raw=True).eigenvalues[15]
    with mpmath.workdps(1100):
        half = mpmath.mpf(d) / 2
        truth = mpmath.hyp0f1(half + 15, 0.25) / mpmath.fprod(2 * half + 2 * i for i in range(15)) / mpmath.e
    assert close(found, sp.Float(truth, 1100), 1000)


@pytest.mark.parametrize("d", [2, 10, 1000, 10**15])
def test_a_tiny_density_and_its_complement_mirror_each_other(d):
    rare, common = (rgg.spectrum(f"hard({p})", d, degree=2, digits=20).eigenvalues for p in ("1e-30", "1 - 1e-30"))
    assert close(rare[1], common[1], 20) and close(rare[2], -common[2], 20)


@pytest.mark.parametrize(
    ("kernel", "d", "third", "fourth"),
    [
        ("hard(1/2)", 2, "1/2", "1/3"),
        ("hard(1/2)", 3, "1 - 2/pi", "1 - 8/pi**2"),
        # On the circle, with p <= 1/3: a triangle has probability 3p^2/4, and a 4-cycle 2p^3/3.
        ("hard(1/5)", 2, "11/32", "7/48"),
        ("t <= -cos(pi/5)", 2, "-1/8", "7/48"),
        ("hard(1e-30)", 2, "3/4*10**-15", "2/3*10**-30"),
    ],
)
def test_steps_in_low_dimensions_have_all_their_digits(kernel, d, third, fourth):
    traces = rgg.spectrum(kernel, d, degree=1, digits=28).traces
    assert close(traces[3], third, 28) and close(traces[4], fourth, 28)


def test_a_density_next_to_one_keeps_its_complement():
    high, low = (rgg.spectrum(f"logistic(1000*(t {side} 1/2))", 10**6, degree=1).eigenvalues[1] for side in "+-")
    assert high == low and high < 1e-100


@pytest.mark.parametrize(
    ("kernel", "d", "k"),
    [
        ("t >= 1/2", 2, 3),
        ("t >= 1/3", 7, 3),
        ("hard(1/4)", 2, 4),
        ("t^3 - t/3", 7, 1),
        ("(t > -1/2)/3 + (t < 0)/4", 3, 1),
        ("relu(t - 1/2) - 5t/32", 3, 1),
        ("cos(3*acos(t))", 2, 1),
        ("sin(5*asin(t))", 9, 6),
        ("relu(t - 1/2) - t/3 + sqrt(3)*t/(4*pi)", 2, 1),
    ],
)
def test_zeros_in_one_dimension_are_exact(kernel, d, k):
    assert rgg.spectrum(kernel, d, raw=True).eigenvalues[k] is sp.S.Zero


def test_a_value_short_of_digits_says_so_and_is_right():
    """The Fourier coefficients of logistic(b t) are a step's, times x/sinh(x) with x = pi k/b, to second order."""
    found = rgg.spectrum("logistic(10^8*t)", 2, degree=1, digits=30)
    digits = len(str(found.traces[4]).lstrip("0."))
    assert 15 < digits < 23 and f"only {digits} of the 30 digits" in " ".join(found.notes)
    assert close(found.traces[4], "1/3 - 8/3/10**16", digits) and close(found.traces[3], "1/2 - 2/10**16", 29)


@pytest.mark.parametrize(
    ("kernel", "density"), [("logistic(t + b)", "1/100"), ("c*exp(t)", "1e-20"), ("exp(-b*t^2)", "1/2")]
)
def test_a_solved_parameter_gives_the_density(kernel, density):
    solved = rgg.spectrum(kernel, 20, density=density, digits=30)
    direct = rgg.spectrum(kernel, 20, params={name: str(x) for name, x in solved.solved.items()}, digits=30)
    assert close(direct.p, sp.Rational(density), 28) and close(direct.eigenvalues[2], solved.eigenvalues[2], 28)


def test_a_solved_parameter_keeps_symmetry():
    assert rgg.spectrum("logistic(t + b)", 20, density="1/2").eigenvalues[2] is sp.S.Zero


@pytest.mark.parametrize(
    ("kernel", "message"), [("logistic(b*t)", "whatever b"), ("c*exp(t)", "cannot solve"), ("a + b*t", "one free")]
)
def test_an_unreachable_density_is_refused(kernel, message):
    with pytest.raises(rgg.InputError, match=message):
        rgg.spectrum(kernel, 10, density=0.9)


def test_the_callers_precision_neither_matters_nor_changes():
    def answers():
        return rgg.spectrum("probit(3t - 1)", 9, digits=30).to_dict(), rgg.threshold("hard(1/10)", 50).to_dict()

    expected = answers()
    with mpmath.workdps(3), flint.ctx.workprec(11):
        assert answers() == expected
        assert (mpmath.mp.dps, flint.ctx.prec) == (3, 11)


def test_threads_give_the_digits_that_each_gives_alone():
    def answer(digits):
        return rgg.spectrum("logistic(5t - 1)", 8, degree=3, digits=digits).to_dict()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(answer, range(5, 45, 5))) == list(map(answer, range(5, 45, 5)))


def test_results_pickle_and_go_on_working():
    for result in (rgg.expand("t^2"), rgg.threshold("hard(1/10)", 100), rgg.spectrum("abs(t)", series=2)):
        assert pickle.loads(pickle.dumps(result)) == result
    found = rgg.spectrum("abs(t - 1/3)/2", 40)
    assert pickle.loads(pickle.dumps(found)).traces[5] == found.traces[5]
    with pytest.raises(AttributeError):
        found.p = 0


def test_plain_floats():
    found = rgg.spectrum("1/2 + t/4", 10).to_dict(floats=True)
    assert (found["p"], found["eigenvalues"][1], found["traces"]["3"]) == (0.5, 0.05, 0.00125)


def test_a_raw_function_whose_constant_cancels_its_mean():
    shifted, plain = (rgg.spectrum(text, 10, raw=True).traces for text in ("logistic(t) - 1/2", "tanh(t/2)/2"))
    assert all(close(shifted[m], plain[m], 14) for m in (2, 3, 4))


@pytest.mark.parametrize(
    ("kernel", "zeros"),
    [
        ("acos(t) < pi/4", [4, 8, 12]),
        ("t > cos(2*pi/7)", [7]),
        ("max(0, 1 - 3*acos(t)/pi)", [6, 12]),
        ("acos(t) < 1", []),
    ],
)
def test_an_arc_or_a_ramp_on_the_circle_has_exact_zeros(kernel, zeros):
    """Their Fourier coefficients are multiples of sin(kx), and of 1 - cos(kx), for the half-width x."""
    found = rgg.spectrum(kernel, 2, degree=12)
    assert [k for k in range(1, 13) if found.eigenvalues[k] == 0] == zeros and None not in found.eigenvalues


@pytest.mark.parametrize("kernel", ["acos(t) < 1", "sqrt(2 - 2t) < sqrt(2 - 2*cos(1))", "exp(t) > exp(cos(1))"])
def test_a_cutoff_behind_a_function_has_the_closed_form_of_a_plain_one(kernel):
    formula = rgg.spectrum(kernel, degree=2).eigenvalues[2]
    assert close(formula.subs("d", 9).evalf(25), rgg.spectrum("t > cos(1)", 9, digits=22).eigenvalues[2], 20)


@pytest.mark.parametrize("digits", range(14, 25))
def test_a_step_whose_height_cancels_is_standardised_in_full(digits):
    """At some precision 1 - p is just told from 0. The twin differs by one part in 10^28."""
    found, twin = (rgg.spectrum(x, 2, digits=digits) for x in ("cos(1e-14*(t > 2/3))^2", "1 - 1e-28*(t > 2/3)"))
    assert close(found.traces[3], twin.traces[3], digits - 1) and close(found.traces[4], twin.traces[4], digits - 1)
