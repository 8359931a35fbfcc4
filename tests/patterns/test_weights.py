import math
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
import sympy as sp
from flint import arb, ctx
from scipy.special import expit

import rggtheory as rgg
from rggtheory.formulas.field import Field
from rggtheory.spaces.cube import truncated
from rggtheory.spaces.cube.forms import coupling as on_cube
from rggtheory.spaces.registry import read_spectrum
from rggtheory.spaces.sphere.exact.inner_products import coupling as on_sphere
from rggtheory.subgraphs.catalogue import shapes
from rggtheory.subgraphs.covers import Covers
from rggtheory.subgraphs.multigraph import Multigraph
from rggtheory.subgraphs.networks import reduced
from rggtheory.subgraphs.patterns import read_pattern

from . import direct

d = sp.Symbol("d")
BLOCKS = [x.graph for x in shapes(5) if len(x.graph.blocks()) == 1 and x.graph.size > 1]
DENSE = [str(x) for x in BLOCKS if reduced(x) is None]


def test_the_graphs_are_those_that_others_have_counted():
    """OEIS A002218, and the labelled graphs by their orbits."""
    counts = [sum(x.graph.order == v and len(x.graph.blocks()) == 1 for x in shapes(6)) for v in range(3, 7)]
    assert counts == [1, 3, 10, 56] and 1 + sum(x.copies(6) for x in shapes(6)) == 2**15


@pytest.mark.parametrize("dimension", [4, 20, 300])
def test_k4_against_a_six_dimensional_rule(dimension):
    found = rgg.moment("K4", dimension, kernel="logistic(2t - 1)")
    assert not found.notes
    assert found.moment == pytest.approx(direct.k4_by_gauss(lambda t: expit(2 * t - 1), dimension, 14), rel=1e-8)


@pytest.mark.parametrize("graph", [*DENSE, "1-2^2,1-3,1-4,2-3,2-4,3-4^3", "K3,3"])
@pytest.mark.parametrize(
    ("latent", "dimension"), [("sphere", 2), ("sphere", 3), ("sphere", "15/2"), ("cube", 5), ("cube", 31)]
)
def test_apexes_agree_with_exact_elimination(graph, latent, dimension):
    kernel = "1/2 + t/5 - t^2/7" + " + t^3/9" * (latent == "sphere")
    spectrum = read_spectrum(kernel, dimension, None, None, None, False, 30, 1, latent)
    exact, found = spectrum.signed_weight(read_pattern(graph)).value, spectrum.block_weight(read_pattern(graph), 100)
    with ctx.workprec(200):
        assert abs(found - arb(str(exact.evalf(50)))) < 1e-28 * abs(float(exact)) + 1e-45


@pytest.mark.parametrize("graph", [*DENSE, "K6"])
def test_the_cube_against_a_sum_over_its_corners(graph):
    edges = [edge[:2] for edge in read_pattern(graph).edges]
    found = rgg.moment(graph, 3, kernel="logistic(3t - 1)", latent="cube").moment
    assert found == pytest.approx(direct.cube_weight(lambda t: expit(3 * t - 1), 3, edges), rel=1e-11)


@pytest.mark.parametrize("kernel", ["hard(1/4)", "1/2 + t/4 + cos(pi*d*(1 - t)/2)*(1 + t)/10"])
def test_mirrored_degrees_agree_with_all_degrees(kernel, monkeypatch):
    whole = rgg.moment("K4", 50, kernel=kernel, latent="cube", digits=3)
    monkeypatch.setitem(truncated._WHOLE, 1, 12)
    assert whole.moment == rgg.moment("K4", 50, kernel=kernel, latent="cube", digits=3).moment


@pytest.mark.parametrize(
    ("kernel", "dimension"),
    [
        ("(2 + sin(9t + 1))/4", 10),
        ("1/2 + t^5/5 + t^6/5 + sin(t + 1)/10^9", 6),
        ("logistic(t - 1) + t^30/10^6", 4),
        ("logistic(8t - 1)", 3),
        ("1/2 + abs(t)/2", 12),
        ("hard(1/100)", 40),
    ],
)
def test_each_error_estimate_holds_on_kernels_built_to_break_it(kernel, dimension):
    spectrum = read_spectrum(kernel, dimension, None, None, None, False, 15, 1)
    *found, truth = (spectrum.block_weight(read_pattern("K4"), bits) for bits in (1, 4, 8, 13, 26))
    assert all(x.contains(truth.mid()) for x in found)


@pytest.mark.parametrize("graph", ["K4", "diamond", "house", "K2,3"])
def test_a_coupling_is_led_by_its_covers_on_both_spaces(graph):
    graph, seen, field = read_pattern(graph), set(), Field(2)
    covers = Covers(graph, lambda m, k: k > 0)
    for length, count in [(x, c) for x in range(graph.size, graph.size + 5) for c in range(x // 3, 0, -1)]:
        found = Counter()
        for (loads, _), ways in covers.of(length, count).items():
            found[loads] += ways
        for loads, ways in found.items():
            loaded = Multigraph.of((i, j, k) for (i, j, _), k in zip(graph.edges, loads, strict=True))
            for coupling in (on_sphere, on_cube) if loads not in seen else ():
                top, bottom = (sp.Poly(x, d) for x in sp.fraction(field.expression(coupling(loaded, field))))
                assert (top.LC() / bottom.LC(), top.degree() - bottom.degree()) == (ways, count)
            seen.add(loads)
    assert seen


@pytest.mark.parametrize("graph", ["K4", "diamond^2", "1-2-3-4-1-5-2,3-5-4", "K3,3", "1-2-3-1-4-5-1,2-4"])
@pytest.mark.parametrize(
    ("kernel", "latent"),
    [(x, "sphere") for x in ("logistic(2t - 1)", "probit(sqrt(d)*t - 1)", "hard(1/4)", "1/2 + abs(t)/3", "exp(-t^2)/2")]
    + [("logistic(2t - 1)", "cube")],
)
def test_a_series_meets_the_numbers_at_large_d(graph, kernel, latent):
    """With its second term the error falls by as much again."""
    size = 10**10
    number = rgg.moment(graph, size, kernel=kernel, latent=latent, digits=30).moment
    first, second = (rgg.moment(graph, kernel=kernel, latent=latent, series=k, digits=30).moment for k in (1, 2))
    errors = [abs(x.subs(d, size).evalf(40) / number - 1) for x in (first, second)]
    assert errors[0] < 1e-3 and errors[1] < errors[0] / 300


def test_leading_terms_in_closed_form():
    """K7 is covered by each of the 30 Fano planes."""
    b, c = sp.symbols("b c")
    assert rgg.moment("K7", kernel="logistic(t)", series=1).moment == 30 / (2**21 * d**14)
    found = rgg.moment("K4", kernel="(1 + b*t + c*t^2)/2", series=1).moment
    assert sp.expand(found * d**6) == 32 * b**3 * c**3 + 12 * b**4 * c**2


def test_a_step_on_the_cube_has_the_leading_term_of_the_sphere():
    sphere, cube = (rgg.moment("K4", kernel="hard(1/4)", series=1, latent=x).moment for x in ("sphere", "cube"))
    number = rgg.moment("K4", 10**6, kernel="hard(1/4)", latent="cube", digits=4).moment
    assert cube == sphere and abs(cube.subs(d, 10**6) / number - 1) < 0.01


def test_k4_with_a_step_against_a_simulation():
    points = np.random.default_rng(5).normal(size=(4, 1_000_000, 6))
    points /= np.linalg.norm(points, axis=2, keepdims=True)
    edges = [(points[i] * points[j]).sum(axis=1) >= 0.4 for i, j in combinations(range(4), 2)]
    p = float(rgg.spectrum("t >= 0.4", 6).p)
    drawn, found = (
        math.prod((x - p) / math.sqrt(p * (1 - p)) for x in edges),
        rgg.moment("K4", 6, kernel="t >= 0.4", digits=2),
    )
    assert not found.notes and abs(drawn.mean() - found.moment) < 4 * drawn.std() / len(drawn) ** 0.5 < found.moment
