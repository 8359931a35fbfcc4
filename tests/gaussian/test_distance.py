from itertools import combinations

import mpmath
import numpy as np
import pytest
import sympy as sp

import rggtheory as rgg
from rggtheory.subgraphs.patterns import read_pattern

from ..compare import close, d, n


def by_eigenvalues(graph, gamma, beta, dimension):
    """Lemmas 25 and 26 as they are written."""
    edges = [edge[:2] for edge in read_pattern(graph).edges]

    def probability(part):
        laplacian = mpmath.zeros(read_pattern(graph).order)
        for i, j in part:
            for a, b in ((i, j), (j, i)):
                laplacian[a, a] += 1
                laplacian[a, b] -= 1
        factors = [(1 + beta * x / dimension) ** (-mpmath.mpf(dimension) / 2) for x in mpmath.eigsy(laplacian, True)]
        return gamma ** len(part) * mpmath.fprod(factors)

    p, size = probability(edges[:1]), len(edges)
    signed = sum(probability(part) * (-p) ** (size - k) for k in range(size + 1) for part in combinations(edges, k))
    return p, probability(edges), signed / (p * (1 - p)) ** (mpmath.mpf(size) / 2)


@pytest.mark.parametrize("graph", ["wedge", "diamond", "1-2-3,4-5-6-4"])
@pytest.mark.parametrize("dimension", [1, 7, 10**12])
def test_lemmas_25_and_26(graph, dimension):
    found, formulas = rgg.distance("3/4", 2, dimension, graph=graph, digits=30), rgg.distance(graph=graph)
    with mpmath.workdps(130):
        for key, truth in zip(
            ("p", "probability", "moment"), by_eigenvalues(graph, mpmath.mpf(0.75), 2, dimension), strict=True
        ):
            assert close(getattr(found, key), truth, 30)
            assert dimension > 7 or close(
                getattr(formulas, key).subs({"gamma": sp.Rational(3, 4), "beta": 2, d: dimension}), truth, 30
            )


@pytest.mark.parametrize("graph", ["triangle", "1-2^3,2-3^2"])
def test_a_simulation_agrees(graph):
    found, rng = rgg.distance(0.9, 1, 2, graph=graph), np.random.default_rng(0)
    x, p, present, signed = rng.standard_normal((3, 300_000, 2)) / 2**0.5, float(found.p), 1, 1
    for i, j, m in read_pattern(graph).edges:
        edge = rng.random(300_000) < 0.9 * np.exp(-((x[i] - x[j]) ** 2).sum(1) / 2)
        present, signed = present * edge, signed * ((edge - p) / (p * (1 - p)) ** 0.5) ** m
    for sample, truth in ((present, found.probability), (signed, found.moment)):
        assert abs(sample.mean() - float(truth)) < 4 * sample.std() / 300_000**0.5


@pytest.mark.parametrize("graph", ["wedge", "triangle", "C4", "claw", "P4"])
def test_lemma_27_and_the_error_of_a_series(graph):
    short, long = (rgg.distance("1/2", 3, graph=graph, series=count).moment for count in (2, 3))
    assert (sp.limit(short * d, d, sp.oo) != 0) == (graph == "wedge")
    error = rgg.distance("1/2", 3, 10**9, graph=graph, digits=40).moment - short.subs(d, 10**9)
    assert close(error, (long - short).subs(d, 10**9), 6)


def test_the_wedge_threshold_solves_its_equation_and_tends_to_its_law():
    near, far = (rgg.distance("1/2", 1, n=size, digits=25) for size in (100, 10**20))
    assert close(100**3 * rgg.distance("1/2", 1, str(near.wedge.value), graph="wedge", digits=25).moment ** 2, 1, 23)
    assert close(far.wedge.value, far.wedge.law.subs(n, 10**20), 24)
    assert (far.wedge.status, far.wedge.proved_lower, far.sphere.status) == (
        "conjectured",
        n ** sp.Rational(3, 2),
        "proved",
    )
    assert far.sphere.value == rgg.threshold("exp(t - 1)/2", 10**20, digits=25).d_test.value


def test_zeros_and_missing_values():
    assert rgg.distance(0.5, 1, 9, graph="1-2,3-4-5").moment == 0
    assert rgg.distance(1, 1).wedge.proved_lower is None
    assert "no root" in rgg.distance(0.01, 0.01, n=3).notes[0]
    large = rgg.distance(0.5, 1, 9, graph="K9")
    assert large.moment is None and "16 edges" in large.notes[0] and large.probability > 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"gamma": 2}, "gamma"), ({"beta": 0}, "positive"), ({"beta": "n"}, "constants"), ({"graph": "1-1"}, "loop")],
)
def test_refusals(options, cause):
    with pytest.raises(rgg.InputError, match=cause):
        rgg.distance(**options)
