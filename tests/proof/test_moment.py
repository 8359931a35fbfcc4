import math
from itertools import combinations, combinations_with_replacement

import networkx as nx
import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

import rggtheory as rgg
from rggtheory.arithmetic.balls import accuracy
from rggtheory.arithmetic.digits import as_float
from rggtheory.proof.reading import read_cut_operator
from rggtheory.spaces.common import series_parallel
from rggtheory.spaces.sphere.numeric.numerics import ThreePaths
from rggtheory.subgraphs.networks import reduced
from rggtheory.subgraphs.patterns import read_pattern

from ..compare import close, d, same
from . import literal

closed_walks = st.lists(st.lists(st.integers(0, 4), min_size=2, max_size=4), min_size=1, max_size=2).map(
    lambda walks: [tuple(sorted(pair)) for walk in walks for pair in zip(walk, walk[1:] + walk[:1], strict=True)]
)
SERIES_PARALLEL = ["diamond", "K2,3", "house", "1-2^2,2-3,1-3^3", "1-2^3", "1-2-3-1,1-4-2,2-5-3", "bowtie"]


@given(closed_walks | st.lists(st.sampled_from(list(combinations_with_replacement(range(3), 2))), max_size=7))
def test_moments_are_lemma_10s_sum_and_under_its_bound(edges):
    gaussian, sphere = (rgg.moment(edges, latent=latent) for latent in ("gaussian", "sphere"))
    for dimension in (1, 2, 3, 11):
        truth = literal.gaussian_moment(edges, dimension)
        lengths = sp.prod(literal.rising(dimension, j // 2) for j in literal.degrees_of(edges, 5))
        assert gaussian.moment.subs(d, dimension) == truth
        assert sphere.moment.subs(d, dimension) == sp.Rational(truth, lengths) == rgg.moment(edges, dimension).moment
        assert all(x.bound is None or (x.bound - x.moment).subs(d, dimension) >= 0 for x in (gaussian, sphere))


def test_k7_counts_its_euler_circuits():
    """The term linear in d counts the pairings that make one circuit: OEIS A007082, with each direction once."""
    polynomial = sp.Poly(rgg.moment("K7", latent="gaussian").moment, d)
    assert polynomial.eval(1) == 15**7 and polynomial.coeff_monomial(d) == 1015440 * 2**7 // 2


def test_high_multiplicities():
    assert rgg.moment("1-2^400", 3).moment == sp.Rational(1, 401)
    assert rgg.moment("C200").moment == d**-199


def test_polynomial_weights_are_sums_of_moments():
    edges, b = list(combinations(range(4), 2)), [-1 / (8 * d), sp.Rational(1, 4), sp.Rational(1, 8)]
    p, total = sp.Rational(1, 2) + 1 / (8 * d), 0
    for powers in np.ndindex(*[3] * 6):
        if not any(
            j % 2 for j in literal.degrees_of([e for e, m in zip(edges, powers, strict=True) for _ in range(m)], 4)
        ):
            total += sp.prod(b[m] for m in powers) * rgg.moment(dict(zip(edges, powers, strict=True))).moment
    assert same(rgg.moment("K4", kernel="1/2 + t/4 + t^2/8").moment, str(total / (p * (1 - p)) ** 3))


@pytest.mark.parametrize("graph", SERIES_PARALLEL[:-1])
@pytest.mark.parametrize("dimension", [2, "7/2", 10**9])
def test_series_parallel_reduction_agrees_with_elimination(graph, dimension):
    kernel, pattern = "(1 + t)^9/600", read_pattern(graph)
    operator = read_cut_operator(kernel, dimension, None, None, None, False, 30, None)
    found = operator.block_weight(pattern, 110)
    assert close(as_float(found, 35), rgg.moment(graph, dimension, kernel=kernel, digits=35).moment, 30)


def by_series(pattern, operator, bits, budget):
    """With no help from lenses."""
    network, numbers = reduced(pattern), operator.numeric
    fit = (paths := series_parallel.three_paths(network)) and ThreePaths(paths, numbers.route.roughness(), bits)
    options = (lambda _: [numbers.route], bits, -math.inf, fit, budget)
    return series_parallel.by_polynomials(network, pattern.size, numbers, *options)


@pytest.mark.parametrize(("graph", "kernel"), [("diamond", "hard(1/5)"), ("1-2^2,2-3,1-3", "1/4 + (t < 0.2)/2")])
@pytest.mark.parametrize("dimension", [3, 12])
def test_the_error_bound_of_the_reduction_holds_for_steps(graph, kernel, dimension):
    """Lenses give the truth, and a small budget leaves a large error."""
    pattern, operator = read_pattern(graph), read_cut_operator(kernel, dimension, None, None, None, False, 15, None)
    found = by_series(pattern, operator, 50, 3e4)
    truth = rgg.moment(graph, dimension, kernel=kernel, digits=20).moment
    assert 0 < accuracy(found) < 50 and abs(as_float(found, 30) - truth) <= float(found.rad())


@pytest.mark.parametrize("graph", SERIES_PARALLEL)
@pytest.mark.parametrize(
    ("kernel", "function"),
    [("logistic(5t - 1)", lambda t: 1 / (1 + np.exp(1 - 5 * t))), ("max(t, 0)", lambda t: np.maximum(t, 0))],
)
def test_signed_weights_match_a_simulation(graph, kernel, function):
    pattern, p = read_pattern(graph), float(rgg.spectrum(kernel, 3, degree=0).p)
    x = np.random.default_rng(1).standard_normal((pattern.order, 200_000, 3))
    x /= np.linalg.norm(x, axis=2, keepdims=True)
    factors = [((function((x[i] * x[j]).sum(1)) - p) / (p * (1 - p)) ** 0.5) ** m for i, j, m in pattern.edges]
    sample, found = np.prod(factors, axis=0), float(rgg.moment(graph, 3, kernel=kernel, digits=2).moment)
    assert abs(sample.mean() - found) < 4 * sample.std() / 200_000**0.5 + 0.03 * abs(found)


@pytest.mark.parametrize(
    ("graph", "kernel", "dimension"),
    [("diamond", "t > 0.4", 3), ("diamond", "abs(t - 0.4)/2", "5/2"), ("K2,3", "t > 0.4", 2)],
)
def test_three_paths_extrapolate_to_what_lenses_give(graph, kernel, dimension):
    pattern, operator = read_pattern(graph), read_cut_operator(kernel, dimension, None, None, None, False, 15, None)
    found = by_series(pattern, operator, 36, 3e6)
    truth = rgg.moment(graph, dimension, kernel=kernel, digits=30).moment
    assert accuracy(found) >= 36 and abs(as_float(found, 40) - truth) <= float(found.rad())


def test_a_house_on_the_circle():
    """There paths are convolutions. On a grid through the jumps their error is a series in the squared step."""

    def on_grid(size):
        distance = np.minimum(np.arange(size), size - np.arange(size))
        kappa = ((np.sign(size // 6 - distance) + 1) / 2 - 1 / 3) / (2 / 9) ** 0.5
        wedge, path = (np.fft.ifft((np.fft.fft(kappa) / size) ** m).real * size for m in (2, 3))
        return (kappa * wedge * path).mean()

    found = rgg.moment("house", 2, kernel="t > 1/2")
    assert not found.notes and float(found.moment) == pytest.approx((4 * on_grid(24_000) - on_grid(12_000)) / 3, 1e-10)


def test_the_diamond_of_hemispheres_on_the_circle():
    """There eta = 1 - 2 theta/pi, and kappa is its sign."""
    assert rgg.moment("diamond", 2, kernel="hard(1/2)").moment == 0
    assert close(rgg.moment("1-2,1-3-2,1-4-2,1-5-2", 2, kernel="hard(1/2)", digits=30).moment, "1/4", 30)


def test_cycles_leaves_and_blocks():
    traces = rgg.spectrum("logistic(3t - 2)", 6, digits=20).traces
    assert close(rgg.moment("C5", 6, kernel="logistic(3t - 2)").moment, traces[5], 15)
    assert close(rgg.moment("1-2-3-1,3-4^2,5-6^2", 6, kernel="logistic(3t - 2)").moment, traces[3] * traces[2] ** 2, 15)
    assert rgg.moment([*combinations(range(4), 2), (0, 9)], kernel="hard(1/10)").moment == 0
    assert rgg.moment("K4", kernel="logistic(t)").moment == 0
    assert rgg.moment("", kernel="logistic(t)").moment == 1
    assert close(rgg.moment("K5", 1, kernel="logistic(t)").moment, sp.tanh(sp.S.Half) ** 10, 30)


@pytest.mark.parametrize(
    "graph",
    [
        *("K2,3", "k_{2,3}", " K2, 3", nx.complete_bipartite_graph(2, 3)),
        *("a–x, a–y, a–z; b–x b–y b–z", "1-3-2-4-1-5-2", "[(1, 3), (1, 4), (1, 5), (2, 3), (2, 4), (2, 5)]"),
        "1--3,1--4,1--5,2--3,2--4,2--5,",
    ],
)
def test_spellings_of_a_graph(graph):
    assert nx.is_isomorphic(nx.Graph(edge[:2] for edge in read_pattern(graph).edges), nx.complete_bipartite_graph(2, 3))


@pytest.mark.parametrize(
    "graph", ["1-2^2", "1-2²", "1-2**2", "2-1,1-2", "C2", "edge^2", {(1, 2): 2}, nx.MultiGraph([(1, 2)] * 2)]
)
def test_spellings_of_a_double_edge(graph):
    assert rgg.moment(graph).moment == 1 / d


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"graph": "triangel"}, "did you mean triangle"),
        ({"graph": "1-2,3"}, "cannot read '3'"),
        ({"graph": "1-2^-1"}, "cannot read"),
        ({"graph": "K999"}, "limit"),
        ({"graph": "K15"}, "too large a job"),
        ({"graph": nx.DiGraph([(1, 2)])}, "directed"),
        ({"graph": 5}, "not int"),
        ({"graph": "K4", "kernel": "logistic(t - 1)", "d": 9, "series": 1}, "leave out d"),
        ({"graph": "C3", "kernel": "logistic(t)", "latent": "gaussian", "degree": 2}, "polynomial"),
        ({"graph": "C3", "latent": "torus"}, "sphere, cube"),
        ({"graph": "C3", "degree": 3}, "kernel"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(rgg.InputError, match=cause):
        rgg.moment(**options)


@pytest.mark.parametrize("graph", ["diamond", "house"])
def test_a_weight_whose_kernel_is_within_1e_60_of_1(graph):
    """cos(et) is 1 - (et)^2/2 to 60 digits, and a polynomial's weight is exact."""
    found, exact = (rgg.moment(graph, d=50, kernel=x).moment for x in ("cos(1e-30*t)", "1 - 1e-60*t^2/2"))
    assert close(found, exact, 15)
