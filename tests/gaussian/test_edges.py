import pickle

import mpmath
import numpy as np
import pytest
import sympy as sp
from flint import arb, ctx

import rggtheory as rgg
from rggtheory.files.formats import ReadOptions
from rggtheory.gaussian import lattice, orthants, transform
from rggtheory.gaussian.reading import read_source

from ..compare import close
from .test_ratios import shown_digits


@pytest.mark.parametrize("p", ["1e-30", "1e-3", "3/10", "1/2 - 1e-25", "9/10"])
def test_paired_variances_give_a_sum_of_exponentials(p):
    """Each pair gives a Laplace variable, and partial fractions give the tail of their sum."""
    alpha, p = [sp.Integer(3), sp.Integer(2), sp.Rational(1, 2)], rgg.parse(p)
    t = abs(rgg.anisotropic(alpha * 2, p=p, digits=40).cutoff)

    def tail(x):
        return sum(sp.exp(-x / a) / 2 / sp.prod(1 - b**2 / a**2 for b in alpha if b != a) for a in alpha).evalf(120)

    low, high = (sp.Rational(str(t)) * (1 + sp.Rational(side, 10**39)) for side in (-1, 1))
    assert tail(high) < min(p, 1 - p) < tail(low)


def isotropic(power, t, d):
    """Given one point, of length r, its edges are independent, each with probability Phi(-t/r)."""

    def integrand(r):
        return mpmath.ncdf(-t / r) ** power * r ** (d - 1) * mpmath.exp(-r * r / 2)

    scale = max(integrand(mpmath.mpf(r)) for r in range(1, 26))  # quad's tolerance is absolute
    return (
        scale
        * mpmath.quad(lambda r: integrand(r) / scale, mpmath.linspace(0, 26, 27), maxdegree=6)
        / (2 ** (mpmath.mpf(d) / 2 - 1) * mpmath.gamma(d / 2))
    )


@pytest.mark.parametrize(("d", "p"), [(1, "1/5"), (3, "9/10"), (10, "1e-30"), (12, "1/100"), (60, "1e-8")])
def test_isotropic_cutoffs_and_wedges_are_single_integrals(d, p):
    found = rgg.anisotropic("1", d, p=p, digits=16)
    with mpmath.workdps(24):
        t = mpmath.mpf(str(found.cutoff))
        assert close(isotropic(1, t, d), rgg.parse(p), 13) and close(found.wedge_probability, isotropic(2, t, d), 8)


def test_the_cutoff_of_a_formula_is_that_of_its_terms():
    formula, terms = (
        rgg.anisotropic("i^(-1/3)", 10**5, p=1e-9),
        rgg.anisotropic(np.arange(1, 10**5 + 1) ** (-1 / 3), p=1e-9),
    )
    assert close(formula.cutoff, terms.cutoff, 12) and close(formula.signed_triangle, terms.signed_triangle, 8)


@pytest.mark.parametrize("d", [2, 5, 20, 3000])
def test_the_inversion_agrees_with_the_sphere_at_one_half(d):
    exact = rgg.anisotropic("1", d, p="1/2", digits=30)
    found = rgg.anisotropic("1 + (i == 1)/10^12", d, p="1/2")
    assert close(exact.signed_triangle, rgg.spectrum("hard(1/2)", d, digits=30).traces[3], 29)
    assert shown_digits(found.signed_triangle) >= (8 if d >= 10 else 4)
    for key in ("signed_triangle", "triangle_probability"):
        assert close(getattr(found, key), getattr(exact, key), shown_digits(getattr(found, key)))


@pytest.mark.parametrize("side", [1, -1])
def test_the_two_grids_agree(side):
    variances = read_source("i^(-1/4)", None, None, 20, None, None, ReadOptions()).variances
    with ctx.workprec(80), np.errstate(all="ignore"):
        integrand = transform.Integrand(transform.Transform(variances, side), 3, 1.2)
        even, stretched = (grid(integrand, 1e9).run(24, 1e-10, 0)[0] for grid in (lattice.Grids, orthants._Stretched))
    assert even == pytest.approx(stretched, rel=3e-9) and arb(even) * side > 0


@pytest.mark.parametrize(("alpha", "p"), [([1, 0.5, 0.2], 0.15), ([1] * 3 + [0.3] * 9, 0.8)])
def test_probabilities_match_a_simulation(alpha, p):
    found, trials = rgg.anisotropic(alpha, p=p, digits=4), 400_000
    x, y, z = np.random.default_rng(2).standard_normal((3, trials, len(alpha))) * np.sqrt(alpha)
    a, b, c = ((u * v).sum(1) > float(found.cutoff) for u, v in ((x, y), (x, z), (y, z)))
    signed = (a - p) * (b - p) * (c - p) / (p * (1 - p)) ** 1.5
    pairs = [
        (a, p),
        (a & b, found.wedge_probability),
        (a & b & c, found.triangle_probability),
        (signed, found.signed_triangle),
    ]
    assert all(abs(sample.mean() - float(truth)) < 4 * sample.std() / trials**0.5 for sample, truth in pairs)


@pytest.mark.parametrize("p", ["1/10", "99/100"])
def test_the_predictions_set_in_with_nothing_lost_to_cancellation(p):
    found = rgg.anisotropic("1 + (i <= d/3)", 10**18, p=p)
    assert all(close(getattr(found, key), value, 7) for key, value in found.predicted.items())
    near = rgg.anisotropic("1 + (i <= d/3)", 3000, p=p, digits=8)
    square = rgg.parse(p) ** 2
    assert close(near.wedge_probability - square, near.predicted["wedge_probability"] - square, 2)


def test_the_lemmas_bound_what_they_speak_of():
    found = rgg.anisotropic("i^(-1/3)", 5000, p=0.2)
    assert 0 < found.bounds["normal_error"] < found.bounds["lemma4"] < 1
    assert 0.04 < found.wedge_probability < found.bounds["lemma10"] < 1
    assert pickle.loads(pickle.dumps(found)) == found


def test_numbers_that_cancel_as_typed_lose_nothing():
    found = rgg.anisotropic("1, 1e34*log(1 + 1e-34)/2, 1/4", p="2e39*(exp(1e-40) - 1)", digits=4)
    plain = rgg.anisotropic("1, 1/2, 1/4", p="1/5", digits=4)
    assert (found.cutoff, found.wedge_probability) == (plain.cutoff, plain.wedge_probability)


@pytest.mark.parametrize(("p", "statement"), [("1e-4", "gap"), ("1/2", "a")])
def test_a_sparse_graph_is_no_evidence_of_detection(p, statement):
    found = rgg.anisotropic(1, 10**9, n=10_000, p=p)
    assert found.theorem2 == statement and ("evidence that geometry can be" in " ".join(str(found).split())) == (
        p == "1/2"
    )
    assert float(found.triangle_signal) == pytest.approx(float(found.signed_triangle) ** 2 * 1e12, rel=1e-6)
