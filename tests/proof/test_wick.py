import pickle
from fractions import Fraction
from itertools import combinations, permutations

import mpmath
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

import rggtheory as rgg
from rggtheory.subgraphs.isomorphism import classes

from ..compare import close, d, same
from . import literal

# K = 1/2 + these, so that it stays in [0, 1].
slopes = st.lists(st.integers(-9, 9), min_size=1, max_size=5).filter(lambda x: x[-1])
multigraphs = st.integers(2, 4).flatmap(
    lambda k: st.tuples(st.just(k), st.lists(st.sampled_from(list(combinations(range(k), 2))), max_size=5))
)


def kernel_of(numerators):
    c = [Fraction(1, 2), *[Fraction(x, 100) for x in numerators]]
    return c, " + ".join(f"({x})*t^{j}" for j, x in enumerate(c))


def text_of(edges):
    return ",".join(f"{i + 1}-{j + 1}" for i, j in edges)


@given(slopes, multigraphs, st.sampled_from([1, 2, 7, 10**12]))
def test_a_is_the_literal_sum(numerators, graph, dimension):
    (c, text), (k, edges) = kernel_of(numerators), graph
    b, p = literal.centred(c, Fraction(dimension))
    truth = sp.Rational(literal.coefficient(b, k, edges, dimension)) / sp.sqrt(sp.Rational(p * (1 - p))) ** k
    assert close(rgg.wick(text, k, text_of(edges), dimension).a, truth, 30)
    assert close(rgg.wick(text, k, text_of(edges)).a.subs(d, dimension), truth, 30)


def test_a_long_number_comes_by_balls_with_every_digit():
    c = [Fraction(1, 3), Fraction(1, 5), Fraction(1, 7)]
    b, p = literal.centred(c, Fraction(10**90))
    truth = literal.coefficient(b, 14, [], 10**90) / (p * (1 - p)) ** 7
    found = rgg.wick("1/3 + t/5 + t^2/7", 14, d=10**90, digits=60).a
    assert found.is_Float and close(found, sp.Rational(truth), 60)


def test_symbolic_coefficients():
    assert same(rgg.wick("b0 + b1*t + b2*t^2", 2, raw=True).a, "b0**2 + 2*b0*b2/d + b2**2/(d*(d + 2))")
    assert same(rgg.wick("p + s*t", 4, "1-2,3-4").a, "s**4/(p**2*(1 - p)**2*d*(d + 2))")


@pytest.mark.parametrize(("numerators", "k"), [([7, -3, 5], 3), ([4, 9], 4), ([0, 3, 0, 2], 2)])
def test_the_expansion_is_that_of_every_pairing(numerators, k):
    c, text = kernel_of(numerators)
    b, p = literal.centred(c, Fraction(5))
    truth, listed = literal.expansion(b, k, 5), {}
    for term in rgg.wick(text, k, d=5, expansion=True).expansion:
        edges = []
        for item in filter(None, term.graph.split(",")):
            pair, _, power = item.partition("^")
            edges += [[int(x) - 1 for x in pair.split("-")]] * int(power or 1)
        copies = {tuple(sorted(tuple(sorted((f[i], f[j]))) for i, j in edges)) for f in permutations(range(k))}
        assert len(copies) == term.count
        listed.update(dict.fromkeys(copies, term.a * sp.sqrt(sp.Rational(p * (1 - p))) ** k))
    assert listed == {edges: sp.Rational(x) for edges, x in truth.items()}


def test_the_classes_of_multigraphs_are_counted_right():
    found = list(classes(12, 6, 6))
    assert [sum(x.size == size for x, _ in found) for size in range(7)] == [1, 1, 3, 8, 23, 66, 212]  # OEIS A050535
    assert sum(count for x, count in found if x.size == 6) == sp.binomial(66 + 5, 6)


def test_wicks_formula_is_the_sum_over_pairings():
    powers = [3, 0, 2, 1, 2]
    truth = sum(
        sp.Mul(*[sp.Symbol(f"t_{i}_{j}") for i, j in pairing if i != j])
        for pairing in literal.pairings([i for i, count in enumerate(powers, 1) for _ in range(count)])
    )
    assert sp.expand(rgg.proof.wick_formula(powers) * literal.rising(d, 4)) == truth
    assert rgg.proof.wick_formula([1, 2]) == 0


@pytest.mark.parametrize(
    ("kernel", "k", "graph", "dimension"),
    [("logistic(t - 1)", 3, "1-2", 4), ("exp(2t - 2)", 5, "", 10**12), ("probit(t + 1/2)", 3, "1-2^3,2-3", 30)],
)
def test_an_analytic_kernel_is_the_limit_of_its_taylor_polynomials(kernel, k, graph, dimension):
    limit, low, high = (rgg.wick(kernel, k, graph, dimension, degree=x, digits=12).a for x in (None, 4, 40))
    assert close(limit, high, 12) and not close(low, rgg.wick(kernel, k, graph, dimension, digits=60).a, 50)


def test_two_vertices_give_the_slope_of_eta():
    """eta is the sum of N_k lambda_k^2 P_k. The arcsine kernel's Taylor series has radius 1."""
    found = rgg.spectrum("1 - acos(t)/pi", 60, degree=31, digits=25)
    with mpmath.workdps(40):
        slopes = [2 * 29 * mpmath.gegenbauer(k - 1, 30, 0) / mpmath.gegenbauer(k, 29, 1) for k in range(1, 32, 2)]
    truth = sum(
        n * x**2 * y for n, x, y in zip(found.multiplicities[1::2], found.eigenvalues[1::2], slopes, strict=True)
    )
    assert close(rgg.wick("1 - acos(t)/pi", graph="1-2", d=60, digits=18).a, truth, 18)


def test_a_slow_limit_shows_only_right_digits():
    """For k = 2 the coefficient is E[kappa'(x) kappa'(y)]/d in dimension d + 2, for two coordinates x and y."""
    found = rgg.wick("1/2 + t/(2 + 2t^2)", graph="1-2", d=70, digits=60)
    truth = rgg.wick("1/2 + t/(2 + 2t^2)", graph="1-2", d=70, degree=99, digits=30).a
    shown = len(str(found.a).lstrip("0."))
    assert 3 < shown < 60 and "radius about 1" in found.notes[0] and close(found.a, truth, min(shown, 12))


def test_zeros_by_symmetry_are_exact():
    assert rgg.wick("logistic(t)", 3, "1-2", d=9).a == 0
    assert rgg.wick("exp(-t^2)", 2, "1-2", d=9).a == 0
    assert rgg.wick("logistic(t - 1)", 1, d=9).a == 0


def test_a_solved_density_gives_what_its_parameter_does():
    found = rgg.wick("logistic(t + b)", 3, d=30, density="1/10", digits=40)
    assert close(rgg.wick("logistic(t + b)", 3, d=30, params={"b": str(found.solved["b"])}, digits=35).a, found.a, 35)


@given(slopes, multigraphs, st.sampled_from(["1/4", "1", "3"]), st.sampled_from([1, 3, 10**6]))
def test_lemmas_8_and_9_hold_where_they_apply(numerators, graph, r, room):
    (_, text), (k, edges) = kernel_of(numerators), graph
    dimension = room * max(sp.ceiling(8 * sp.Rational(r) ** 2), k * len(numerators))
    for graph_text, lemma in ((text_of(edges), "lemma8"), ("", "lemma9")):
        found = rgg.wick(text, k, graph_text, dimension, r=r)
        bound = getattr(found, lemma)
        assert bound.applies and abs(found.a) <= bound.best_bound <= bound.bound * (1 + sp.Rational(1, 10**12))
        assert close(bound.ratio, abs(found.a) / bound.bound, 15)


@given(slopes, st.sampled_from(["1/3", "1", "2"]))
def test_the_least_b_is_that_of_condition_17(numerators, r):
    c, text = kernel_of(numerators)
    (b, p), scale = literal.centred(c, Fraction(50)), sp.Rational(r)
    terms = [abs(b[0]) * 50 / scale**2, *[abs(x) * sp.sqrt(sp.factorial(j)) / scale**j for j, x in enumerate(b) if j]]
    truth = sp.Max(*terms) / sp.sqrt(sp.Rational(p * (1 - p)))
    assert close(rgg.wick(text, 2, d=50, r=r).B, truth, 30)
    assert close(rgg.wick(text, 2, r="r").B.subs({"d": 50, "r": scale}), truth, 30)


@pytest.mark.parametrize("graph", ["", "1-2", "1-2^2,2-3", "1-2,3-4", "1-2^3,3-4^3"])
def test_no_r_is_better_than_the_best(graph):
    def lemma(r):
        return rgg.wick("1/3 + t/5 + t^2/7 - t^3/11 + t^4/99", 4, graph, 400, r=r).lemma8

    best = lemma(1)
    assert close(lemma(best.best_r).bound, best.best_bound, 14)
    assert all(lemma(sp.Rational(x, 10)).bound >= best.best_bound * 0.999999 for x in (1, 4, 7, 9, 12, 20, 50, 100))


@pytest.mark.parametrize(
    ("options", "lemma", "failed"),
    [
        ({"d": 15, "r": 2}, "lemma8", "d >= 4 r^2"),
        ({"d": 100, "B": "0.49"}, "lemma8", "condition (17)"),
        ({"d": 7}, "lemma9", "d >= 8 r^2"),
        ({"d": 9, "k": 10}, "lemma9", "d >= k L = 10"),
        ({"d": 100, "graph": "1-2"}, "lemma9", "the multigraph is empty"),
        ({"d": 100, "raw": True}, "lemma9", "E kappa = 0"),
        ({"d": 100, "kernel": "logistic(t)"}, "lemma8", "kappa is a polynomial"),
    ],
)
def test_a_failed_hypothesis_is_named_and_leaves_no_bound(options, lemma, failed):
    found = getattr(rgg.wick(**{"kernel": "1/2 + t/4", "k": 2, **options}), lemma)
    assert (found.applies, found.failed, found.bound, found.ratio) == (False, (failed,), None, None)


def test_a_hypothesis_on_a_symbol_is_left_open():
    found = rgg.wick("1/2 + t/4", 2, "1-2")
    assert found.lemma8.applies is None and "applies if d >= 4 r^2" in str(found)
    assert rgg.wick("1/2 + t/4", 2, "1-2", 16, r=2, B="1/4").lemma8.applies
    assert pickle.loads(pickle.dumps(found)) == found


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"kernel": "logistic(5t)"}, "about 0.628"),
        ({"kernel": "exp(-1/t^2)"}, "singular point"),
        ({"kernel": "1/2 + abs(t)/2"}, "kink"),
        ({"kernel": "hard(1/10)", "degree": 3}, "jump"),
        ({"kernel": "1/2 + t^3/2", "degree": 2}, "constant"),
        ({"graph": "1-1"}, "loop"),
        ({"graph": "1-5"}, "needs 5 vertices"),
        ({"k": None}, "give k"),
        ({"r": 0}, "positive"),
        ({"kernel": "(1 + t)^100/2^100", "k": 1000}, "limits"),
        ({"kernel": "(1 + t)^40/2^40", "k": 100, "d": None}, "give d"),
        ({"kernel": "(1 + t)^5/32", "k": 9, "expansion": True}, "k = 5"),
        ({"kernel": "logistic(t)", "expansion": True}, "no end"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(rgg.InputError, match=cause):
        rgg.wick(**{"kernel": "1/2 + t/4", "k": 3, "d": 100, **options})
