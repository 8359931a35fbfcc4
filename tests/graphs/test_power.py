import pickle
from itertools import combinations, product
from math import comb, prod

import mpmath
import pytest
import sympy as sp

import rggtheory as rgg

from ..compare import close


def graph_probabilities(kernel, n, d):
    """Each graph's probability, from the signed weights of its subgraphs; and its standardised triangle count."""
    p, pairs = rgg.spectrum(kernel, d).p, list(combinations(range(n), 2))
    weights = {
        part: rgg.moment(list(part), d, kernel=kernel).moment
        for k in range(len(pairs) + 1)
        for part in combinations(pairs, k)
    }
    p, weights = float(p), {part: float(x) for part, x in weights.items() if x}
    for present in product((0, 1), repeat=len(pairs)):
        edge = {pair: (x - p) / (p * (1 - p)) ** 0.5 for pair, x in zip(pairs, present, strict=True)}
        null = prod(p if x else 1 - p for x in present)
        ratio = sum(x * prod(edge[pair] for pair in part) for part, x in weights.items())
        yield null * ratio, null, sum(edge[a, b] * edge[a, c] * edge[b, c] for a, b, c in combinations(range(n), 3))


@pytest.mark.parametrize(("kernel", "d"), [("(1 + t)^3/8", 2), ("1/5 + t/10 - t^2/10", 3), ("9/10 - (1 + t)^2/5", 2)])
def test_moments_and_the_bracket_against_every_graph_on_four_vertices(kernel, d):
    rows, found = list(graph_probabilities(kernel, 4, d)), rgg.power(kernel, 4, d)
    mean = sum(x * count for x, _, count in rows)
    assert close(found.mean, mean, 11) and close(
        found.variance, sum(x * (count - mean) ** 2 for x, _, count in rows), 11
    )
    assert 0 < found.tv_lower < sum(abs(x - y) for x, y, _ in rows) / 2 < found.tv_upper
    assert sum(x * mpmath.log(x / y) for x, y, _ in rows) < found.kl_upper and not found.normal_is_sound


def test_at_d_1_the_points_are_signs():
    """Given the signs, the edges are independent, and each triangle's product of signs is 1."""
    found = rgg.power("1/2 + t/4", 5, 1)
    assert (found.mean, found.variance) == (sp.Rational(10, 8), 10 * (1 - sp.Rational(1, 64)) + 60 * sp.Rational(3, 64))
    assert close(found.kl_upper, sp.Rational(10, 16) + sp.Rational(1, 256), 15)


def test_the_variance_counts_twice_the_pairs_that_theorem_7_does():
    assert rgg.power("(1 + t)/2", 60, 4).variance == 102660


@pytest.mark.parametrize(
    ("kernel", "d"),
    [("(1 + t)^3/8", 2), ("logistic(3t - 2)", "9/2"), ("hard(1/5)", 3), ("hard(1/5)", 400), ("1/2 + t^2/4", 10**9)],
)
def test_the_divergence_bound_is_its_sum(kernel, d):
    truth = sum(comb(7, k + 1) * rgg.proof.eta_moment(kernel, k, d, digits=24) for k in range(2, 7))
    assert close(rgg.power(kernel, 7, d, digits=20).kl_upper, truth, 20)


@pytest.mark.parametrize(("n", "d"), [(300, 40), (10**5, 10**4), (10**12, 10**10)])
def test_the_divergence_bound_of_a_linear_kernel_is_a_series_in_moments(n, d):
    """There eta = t/(4d), and the peak may lie far from t = 0."""
    with mpmath.workdps(40):
        terms = [
            mpmath.binomial(n, k + 1) * mpmath.fac2(k - 1) / mpmath.rf(d / 2, k // 2) / (32 * d * d) ** (k // 2)
            for k in range(2, 300, 2)
        ]
        assert close(rgg.power("1/2 + t/4", n, d).kl_upper, mpmath.fsum(terms), 15)


def test_a_bound_that_says_nothing_says_so():
    vacuous, overflowing = rgg.power("logistic(t)", 6000, 100), rgg.power("hard(1/2)", 10**6, 1000)
    assert vacuous.tv_upper == 1 and "vacuous" in vacuous.notes[-1]
    assert overflowing.kl_upper is None and overflowing.tv_upper == 1 and "overflows" in overflowing.notes[-1]
    assert pickle.loads(pickle.dumps(vacuous)) == vacuous


@pytest.mark.parametrize("kernel", ["logistic(3t - 1)", "hard(1/10)", "1/2 - t/3", "hard(n^(-1/3))"])
def test_solving_for_n_or_d_inverts_the_power(kernel):
    n = rgg.power(kernel, d=60, power=0.9, level=0.01).n
    assert rgg.power(kernel, n - 1, 60, level=0.01).power < 0.9 <= rgg.power(kernel, n, 60, level=0.01).power
    found = rgg.power(kernel, 10 * n, power=0.9, level="1%", digits=20)
    again = rgg.power(kernel, 10 * n, str(found.d), level=0.01, digits=20)
    assert found.d > 60 and close(again.power, "9/10", 18) and close(again.variance, found.variance, 18)
    assert close(again.kl_upper or 1, found.kl_upper or 1, 15) and pickle.loads(pickle.dumps(found)) == found


def test_the_power_at_d_test_is_about_eleven_percent():
    d = rgg.threshold("logistic(t)", 10**6).d_test.value
    assert close(rgg.power("logistic(t)", 10**6, str(d)).power, mpmath.ncdf(6**-0.5 - 1.644853627), 5)


def test_what_cannot_be_had():
    assert "raise n" in rgg.power("1/2 + t/100", 20, power=0.9).notes[0]
    assert "too sparse" in rgg.power("hard(3/n)", 1000, 10**4).notes[0]
    for options, cause in (
        ({"n": 9}, "two of"),
        ({"n": 9, "power": 0.01}, "above the level"),
        ({"n": 9, "d": 3, "level": 1}, "level"),
    ):
        with pytest.raises(rgg.InputError, match=cause):
            rgg.power("logistic(t)", **options)
    with pytest.raises(rgg.InputError, match="holds b"):
        rgg.power("logistic(t + b)", 9, 3)


def test_the_bound_of_a_kernel_whose_variance_cancels():
    """cos(et) is 1 - (et)^2/2 to 60 digits."""
    found, twin = (rgg.power(kernel, 10**8, 1000) for kernel in ("cos(1e-30*t)", "1 - 1e-60*t^2/2"))
    assert close(found.kl_upper, twin.kl_upper, 14) and close(found.variance, twin.variance, 14)


def test_the_divergence_bound_outlasts_a_crude_first_tail():
    """For K = (1 + cos(a t))/2 on the 2-sphere, lambda_k is a spherical Bessel function."""
    n, a = 20, 9
    p = (1 + mpmath.sinc(a)) / 2
    squares = {k: (2 * k + 1) * mpmath.pi / (8 * a) * mpmath.besselj(k + 0.5, a) ** 2 for k in range(2, 36, 2)}

    def summed(t):
        eta = sum(x * mpmath.legendre(k, t) for k, x in squares.items()) / (p * (1 - p))
        return sum(comb(n, k + 1) * eta**k for k in range(2, n))

    expected = mpmath.quad(summed, mpmath.linspace(0, 1, 9), method="gauss-legendre")
    assert float(rgg.power(f"(1 + cos({a}*t))/2", n=n, d=3).kl_upper) == pytest.approx(float(expected), rel=1e-11)
    assert rgg.power("probit(sqrt(d)*t)", n=20, d=30).kl_upper is not None
