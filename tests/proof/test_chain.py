from itertools import combinations, product

import mpmath
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

import rggtheory as rgg
from rggtheory import proof

from ..compare import close, d, n
from .test_wick import kernel_of, multigraphs, slopes, text_of

C = sp.Symbol("C")


@given(multigraphs, st.sampled_from([1, 2, 5, 1000]))
def test_lemma_11_lies_above_the_moment_that_it_bounds(graph, dimension):
    sharp, crude = (proof.posterior_moment_bound(text_of(graph[1]), dimension, jensen=x) for x in (True, False))
    assert 0 < sharp <= crude


def test_the_bound_on_g_is_the_sum_over_every_multigraph():
    kernel, total = "1/3 + t/5 + t^2/7 - t^3/11", 0
    for counts in product(range(4), repeat=3):
        graph = dict(zip(combinations((1, 2, 3), 2), counts, strict=True))
        total += proof.beta(graph) * rgg.wick(kernel, 3, graph, 9).a ** 2 * proof.posterior_moment_bound(graph, 9)
    truth = total * (sp.E / (sp.E - 1)) ** 3
    assert close(proof.g_bound(kernel, 3, 9, digits=30).bound, truth, 30)
    assert close(proof.g_bound(kernel, 3).bound.subs(d, 9), truth, 30)


@given(slopes, st.integers(1, 5), st.sampled_from([2, 10, 10**6]))
def test_the_bound_on_g_never_beats_the_moment_of_eta(numerators, k, dimension):
    found = proof.g_bound(kernel_of(numerators)[1], k, dimension)
    assert found.bound >= found.eta_moment >= 0
    assert found.loss is None or close(found.loss, found.bound / found.eta_moment, 11)


def test_the_second_moment_of_eta_is_the_fourth_trace():
    assert close(proof.eta_moment("probit(t - 1)", 2, 8), rgg.spectrum("probit(t - 1)", 8).traces[4], 14)


@pytest.mark.parametrize("k", [2, 4, 6])
def test_lemma_15_bounds_a_linear_kernel(k):
    assert proof.eta_moment("1/2 + t/4", k, 30) <= proof.lemma15(k=k, d=30, b1="1/2").bound


@pytest.mark.parametrize("name", ["proposition1", "corollary1", "lemma12", "lemma13", "lemma14", "lemma17"])
def test_a_rate_never_turns_into_a_number(name):
    rate = getattr(proof, name)()
    symbols = (rate.bound.free_symbols | rate.least_d.free_symbols) - set(rate.constants)
    found = getattr(proof, name)(**{x.name: 10**9 if x == d else 3 for x in symbols})
    assert found.bound.free_symbols and found.bound.free_symbols <= set(rate.constants)
    with pytest.raises(rgg.InputError, match="no symbol C"):
        getattr(proof, name)(C=1)


def test_the_rates_give_the_threshold_of_theorem_8():
    """n^3 g(2) stays bounded just at d = n^(3/4)."""
    size = sp.Symbol("size", positive=True)
    general = proof.lemma14(k=2, B=1, r=1, L=3, d="n^(3/4)").bound
    linear = proof.lemma15(bounded_k=True, k=2, b1=1, d="n^(3/4)").bound
    assert sp.limit((n**3 * general / C).subs(n, size), size, sp.oo) == 4
    assert (n**3 * linear / C).subs(n, 10**40) == 1


def test_the_error_of_a_taylor_polynomial_is_its_integral():
    found = proof.taylor_approximation("logistic(t)", 5, 100, degree=3, digits=20)
    with mpmath.workdps(40):
        square = mpmath.quad(lambda t: (mpmath.tanh(t / 2) / 2 - t / 4 + t**3 / 48) ** 2 * (1 - t * t) * 3 / 4, [-1, 1])
        assert close(found.error, mpmath.sqrt(square), 20) and close(found.tv_shift, 9900 * mpmath.sqrt(square), 20)


def test_the_degree_is_the_first_that_is_a_kernel_and_close_enough():
    found = proof.taylor_approximation("logistic(t)", 1000, 10**4)
    earlier = proof.taylor_approximation("logistic(t)", 1000, 10**4, degree=found.degree - 1)
    assert found.tv_shift <= sp.Rational(1, 100) < earlier.tv_shift
    outside = proof.taylor_approximation("probit(3t)", 1000, 10**4, degree=3)
    assert not outside.is_kernel and outside.tv_shift is None
    with pytest.raises(rgg.InputError, match="stays in"):
        proof.taylor_approximation("logistic(9t)", 1000, 100)
