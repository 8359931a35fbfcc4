import gzip
import pickle
from fractions import Fraction
from itertools import combinations, permutations
from math import comb, prod

import networkx as nx
import numpy as np
import pytest
import scipy.io
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

import rggtheory as rgg
from rggtheory.graphs import null, simple


@given(st.integers(0, 10**6), st.floats(0.2, 0.8))
def test_signed_counts_are_the_literal_sums(seed, density):
    graph, p = nx.gnp_random_graph(7, density, seed), Fraction(2, 7)

    def total(length, closed):
        walks = ([*walk, *walk[:closed]] for walk in permutations(range(8), length))
        return sum(prod(graph.has_edge(*pair) - p for pair in zip(x, x[1:], strict=False)) for x in walks)

    first, second = np.array(graph.edges, int).reshape(-1, 2).T
    for kind in (simple.from_edges, simple.Sparse):
        found = kind(first, second, 7, 8)  # one more vertex, which is isolated
        assert found.signed_triangles(p) == total(3, 1) / 6 and found.signed_wedges(p) == total(3, 0) / 2
        assert found.signed_squares(p) == total(4, 1) / 8


def test_blocks_add_up(monkeypatch):
    monkeypatch.setattr(simple, "_ENTRIES", 5000)
    graph = nx.powerlaw_cluster_graph(900, 9, 0.5, 1)
    a = nx.to_numpy_array(graph)
    common = a @ a - np.diag(a.sum(1))
    for found in (simple.Dense(a > 0), simple.Sparse(*np.array(graph.edges).T, 900, 900)):
        assert (
            found.triangles == sum(nx.triangles(graph).values()) // 3
            and found.squares == (common * (common - 1)).sum() / 8
        )


def test_pairs_are_numbered_right():
    assert list(zip(*null.pairs_at(np.arange(45)), strict=True)) == sorted(
        combinations(range(10), 2), key=lambda x: x[::-1]
    )
    assert [x[0] for x in null.pairs_at(np.array([comb(10**8, 2) - 1]))] == [10**8 - 2, 10**8 - 1]


@pytest.mark.parametrize(
    ("n", "p", "options"), [(80, 0.4, {}), (150, 0.02, {"trials": 19}), (20, 0.85, {"trials": 19})]
)
def test_false_alarms_on_gnp(n, p, options):
    found = [rgg.detect(rgg.sample(n=n, p=p, seed=seed), seed=seed, **options) for seed in range(300)]
    assert 6 <= sum(bool(x.p_value <= sp.Rational(1, 20)) for x in found) <= 27
    assert sum(x.degrees_rule_out for x in found) <= 3


def test_the_method_follows_the_graph(monkeypatch):
    sparse = nx.gnm_random_graph(3000, 6000, 1)
    sparse.add_edges_from(edge for i in range(0, 12, 3) for edge in combinations(range(i, i + 3), 2))
    monkeypatch.setattr(null, "_TRIALS", 600)
    simulated = rgg.detect(sparse)
    monkeypatch.setattr(null, "_BUDGET", 1)
    approximated = rgg.detect(sparse)
    assert (simulated.method, approximated.method) == ("simulation", "poisson") and "too sparse" in simulated.notes[0]
    assert (
        abs(simulated.p_value - approximated.p_value) < 0.07
        and rgg.detect(nx.gnp_random_graph(60, 0.5, 1)).method == "normal"
    )


def test_degrees_rule_out_hubs_and_blocks_but_no_sphere():
    blocks = nx.stochastic_block_model([300, 300], [[0.52, 0.5], [0.5, 0.44]], seed=1)
    assert all(rgg.detect(graph, trials=1).degrees_rule_out for graph in (nx.barabasi_albert_graph(300, 3, 1), blocks))
    spheres = [
        rgg.sample(kernel, 200, d, seed=seed)
        for kernel, d in (("hard(1/5)", 2), ("hard(1/20)", 3))
        for seed in range(40)
    ]
    assert sum(rgg.detect(drawn, trials=1).degrees_rule_out for drawn in spheres) <= 2


@pytest.mark.parametrize(("kernel", "d"), [("hard(1/4)", 5000), ("1/2 - t/2", 12)])
def test_the_interval_covers_the_dimension(kernel, d):
    found = [
        rgg.detect(rgg.sample(kernel, 120, d, seed=seed), kernel, level=0.2, digits=3).dimension for seed in range(40)
    ]
    assert 26 <= sum(bool(x.low <= d <= x.high) for x in found) <= 38 and all(x.low <= x.value <= x.high for x in found)


def test_the_implied_dimension_gives_the_observed_count():
    found = rgg.detect(rgg.sample("hard(1/4)", 150, 500, seed=0), "hard(p)")
    mean = rgg.power(f"hard({found.density})", 150, str(found.dimension.value)).mean
    assert abs(mean / (found.z * comb(150, 3) ** 0.5) - 1) < 1e-5 and pickle.loads(pickle.dumps(found)) == found
    assert "does not fit" in rgg.detect(rgg.sample("hard(1/4)", 150, 500, seed=0), "hard(1/2)").dimension.remark
    assert rgg.detect(rgg.sample(n=60, p=0.5, seed=2), "hard(p)").dimension.high == sp.oo


GRAPH = nx.Graph([(1, 2), (2, 3), (1, 3), (3, 4), (4, 5), (5, 6), (4, 6), (2, 6)])
PAIRS = list(GRAPH.edges)


def lines(form):
    return "".join(form.format(a, b, a=chr(64 + a), b=chr(64 + b)) + "\n" for a, b in PAIRS)


def counts(source, **options):
    found = rgg.detect(source, trials=1, **options)
    return found.n, found.edges, found.signed_triangles, found.four_cycles.signed


@pytest.mark.parametrize(
    "text",
    [
        lines("{} {}") + lines("{1} {0}"),
        "# made by hand\n% and more\n\n" + lines("  {}\t{}  # a remark").replace("\n", "\r\n"),
        "\ufeffSource,Target,Type,Weight\n" + lines("{a},{b},Undirected,2.5"),
        "My network\n\nid;to;from\n" + lines("e{0}{1};{b};{a}") + ";;\n",
        "node1,node2\n" + lines('"{a}, Jr","{b}, Jr"'),
        "first person\tsecond person\tyears\n" + lines("{a} x\t{b} x\t3"),
        ",0,1\n" + lines("9,{},{}"),
        lines("{}.0 {}.0 {{'weight': 4}}"),
        lines("{a} {b} {{}}"),
        lines("{}000000000000000000007 {}000000000000000000007"),
        lines("{a}|{b}"),
        "\n".join(",".join(str(int(x)) for x in row) for row in nx.to_numpy_array(GRAPH)),
        "\n".join(nx.generate_gml(GRAPH)).replace("]\n]", "]\n edge [ source 1 target 0 ]\n]"),
        "\n".join(nx.generate_graphml(GRAPH.to_directed())),
        "%%MatrixMarket matrix coordinate pattern general\n% remark\n6 6 8\n" + lines("{} {}"),
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    (path := tmp_path / "graph").write_bytes(text.encode())
    assert counts(path) == counts(GRAPH)


def test_other_containers(tmp_path):
    matrix = nx.to_scipy_sparse_array(GRAPH)
    scipy.io.mmwrite(tmp_path / "dense.mtx", matrix.toarray())
    (tmp_path / "graph.txt.gz").write_bytes(gzip.compress(lines("{} {}").encode()))
    sources = [
        matrix,
        matrix.toarray(),
        np.triu(matrix.toarray()) * 0.5,
        PAIRS,
        np.array(PAIRS),
        nx.MultiDiGraph(PAIRS * 2),
    ]
    assert {counts(x) for x in (*sources, tmp_path / "dense.mtx", tmp_path / "graph.txt.gz")} == {counts(GRAPH)}


def test_loops_weights_and_isolated_vertices_are_told(tmp_path):
    (path := tmp_path / "graph.txt").write_text(lines("{} {} 0.5") + "1 1 2\n7 7 1\n")
    found, larger = rgg.detect(path, n=9, trials=1), nx.compose(GRAPH, nx.empty_graph(range(7, 10)))
    assert counts(path, n=9) == counts(larger) and "2 loops dropped; weights ignored" in str(found)
    assert not rgg.detect(GRAPH, trials=1).weights_ignored
    assert "look alike" in rgg.detect([("Ann", "Bo"), ("ann", "Cy")], trials=1).notes[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# nothing\n", "no edge"),
        ("source,target\n", "no edge"),
        (lines("{} {}") + "7\n", "line 9"),
        ("# one\n" + lines("{} {}") + "7 x8\n1 4\n", "line 10"),
        (lines("{a} {b}") + "this is no edge\n", "line 9"),
        (lines("{a},{b}") + "A,\n", "line 9"),
        ("1 2\n2 3\n1 3\n", "every edge"),
        ("1 2\n", "2 vertices"),
        ("a\nb\n", "line 1"),
        ("%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 2\n2 x\n", "Line 4"),
        ("%%MatrixMarket matrix coordinate pattern general\n3 4 1\n1 2\n", "square"),
        ("%%MatrixMarket matrix coordinate pattern general\n3 3 99999999999\n1 2\n", "cut short"),
        ("graph [\n node [ id 0 ]\n edge [ source @ ]\n]", "line 3"),
        ("<graphml>\n<graph>\n</graphml>", "line 3"),
        ('{"nodes": []}', "format"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, text, cause):
    (path := tmp_path / "graph").write_text(text)
    with pytest.raises(rgg.InputError, match=cause):
        rgg.detect(path)


@pytest.mark.parametrize("trials", [None, 99])
def test_the_p_value_follows_the_kernels_sign(trials):
    drawn = rgg.sample("(1 - t)/2", 200, 4, seed=0)
    told, untold, wrong = (rgg.detect(drawn, kernel, trials=trials) for kernel in ("(1 - t)/2", None, "(1 + t)/2"))
    assert told.alternative == "deficit" and told.p_value <= 0.01 and "fewer signed triangles" in str(told)
    assert told.dimension.low < 4 < told.dimension.high
    for found in (untold, wrong):
        assert (found.alternative, found.departure, found.deficit_p_value) == ("excess", "deficit", told.p_value)
        assert found.p_value > 0.99 and "significant deficit" in str(found)


def test_a_kernel_whose_sign_turns_with_d_is_tested_on_both_sides():
    found = rgg.detect(rgg.sample(n=300, p=0.5, seed=3), "1/2 + t*cos(log(d))/2")
    assert found.alternative == "either"
    assert float(found.p_value) == pytest.approx(float(sp.erfc(abs(found.z) / sp.sqrt(2))))


@pytest.mark.parametrize("side", [1, -1])
def test_both_poisson_tails(side):
    """With no triangle among the rarer pairs, the one tail is 1 and the other exp(-mean)."""
    rare = next(x for seed in range(99) if not any(nx.triangles(x := nx.gnm_random_graph(300, 300, seed)).values()))
    graph = rgg.detect(rare if side > 0 else nx.complement(rare), trials=1)._counts.graph
    many, few = null._by_poisson(graph, side)[::side]
    assert many > 0.999 and float(few) == pytest.approx(np.exp(-comb(300, 3) * (300 / comb(300, 2)) ** 3), rel=0.01)
