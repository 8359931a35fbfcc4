"""The test against graphs with the same degrees, and the checks before a dimension is given."""

import random
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import rggtheory as rgg


def chung_lu(n, seed):
    return nx.expected_degree_graph(3 * (n / np.arange(3, n + 3)) ** 0.55, seed=seed, selfloops=False)


@pytest.mark.parametrize("is_dense", [False, True])
def test_the_draws_have_the_mean_of_all_graphs_with_those_degrees(is_dense):
    graph = nx.Graph([(0, 1), (0, 2), (0, 3), (1, 2), (1, 4), (3, 5), (4, 5)])
    graph = nx.complement(graph) if is_dense else graph
    every = (nx.Graph(edges) for edges in combinations(combinations(range(6), 2), len(graph.edges)))
    counts = [sum(nx.triangles(x).values()) // 3 for x in every if dict(x.degree) == dict(graph.degree)]
    found = rgg.detect(graph, trials=1, draws=4000).same_degrees
    assert abs(found.mean - np.mean(counts)) < 4 * np.std(counts) / 4000**0.5
    assert float(found.deviation) == pytest.approx(np.std(counts), rel=0.1)


def with_product_odds(n, seed):
    """Chung and Lu's weights, as odds. Such a graph is exactly uniform given its degrees."""
    weights = 3 * (n / np.arange(3, n + 3)) ** 0.55
    odds = np.outer(weights, weights) / weights.sum()
    upper = np.triu(np.random.default_rng(seed).random((n, n)) < odds / (1 + odds), 1)
    return upper | upper.T


def test_hubs_alone_give_uniform_p_values():
    found = [rgg.detect(with_product_odds(120, seed), trials=1, draws=19, seed=seed) for seed in range(100)]
    assert stats.kstest([float(x.same_degrees.p_value) - 0.025 for x in found], "uniform").pvalue > 0.01


def test_chung_lu_graphs_are_seldom_significant():
    found = [rgg.detect(chung_lu(120, seed), trials=1, draws=19, seed=seed) for seed in range(60)]
    assert np.mean([bool(x.z > 2) for x in found]) > 0.3  # against G(n, p)
    assert np.mean([bool(x.same_degrees.p_value < 0.051) for x in found]) < 0.15


def test_it_leads_the_report_where_degrees_are_unequal():
    state, found = random.getstate(), rgg.detect(nx.les_miserables_graph())
    assert found.same_degrees.p_value < 0.002 and found.same_degrees.z > 10 and random.getstate() == state
    assert str(found).split("\n\n")[1].startswith("The graph has clustering beyond its degrees")
    assert rgg.detect(nx.gnp_random_graph(100, 0.3, seed=0)).same_degrees is None


def test_a_seed_gives_one_result_for_any_jobs():
    one, two, other = (
        rgg.detect(chung_lu(300, 0), trials=1, draws=99, **x).same_degrees
        for x in ({"seed": 1}, {"seed": 1, "jobs": 2}, {"seed": 2})
    )
    assert one == two != other


def test_a_graph_that_is_too_large_is_told_so(monkeypatch):
    monkeypatch.setattr("rggtheory.graphs.rewiring._MOST", 1)
    found = rgg.detect(nx.les_miserables_graph())
    assert found.same_degrees is None and "give draws" in found.notes[-1]


@pytest.mark.parametrize(
    ("graph", "failed"),
    [
        (chung_lu(300, 0), "degrees"),
        (nx.stochastic_block_model([150, 150], [[0.4, 0.2], [0.2, 0.4]], seed=0), "four_cycles"),
        (nx.random_regular_graph(30, 200, seed=0), "degrees"),
    ],
)
def test_no_dimension_for_a_model_that_does_not_fit(graph, failed):
    found = rgg.detect(graph, "hard(p)", digits=3).dimension
    assert (found.value, found.low, found.high, found.failed) == (None, None, None, failed)


@pytest.mark.parametrize(("kernel", "n", "d"), [("(1 + t)/2", 300, 2), ("t^2", 150, 3), ("(1 + t)/20", 300, 3)])
def test_graphs_from_the_kernel_pass(kernel, n, d):
    found = [
        rgg.detect(rgg.sample(kernel, n, d, seed=seed), kernel, digits=3, trials=1).dimension for seed in range(60)
    ]
    assert sum(x.failed is None for x in found) >= 58


def test_the_interval_holds_d_where_the_mean_count_peaks_there():
    """With the density fixed, the mean is largest at d = 4, and K is no kernel past d = 5."""
    graphs = (rgg.sample("1/4 + 3*t^2/5", 200, 4, seed=seed) for seed in (0, 1, 6, 7))
    found = [rgg.detect(graph, "1/4 + b*t^2", digits=3).dimension for graph in graphs]
    assert all(x.low < 4 < x.high < 6 for x in found)
