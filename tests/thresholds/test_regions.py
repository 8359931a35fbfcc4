"""Phase diagrams in two exponents, against laws at single points; and enclosures, against closed forms."""

import random

import pytest
import sympy as sp

import rggtheory as rgg

from ..compare import same

a, b = sp.symbols("a b")


@pytest.mark.parametrize("kernel", ["n^(-a)*(1 + n^(-b)*t)/2", "(1 - n^(-b))*n^(-a) + n^(-b)*hard(n^(-a))"])
def test_each_point_has_the_law_and_the_status_of_its_region(kernel):
    regions, rng, with_law = rgg.threshold(kernel).d_test.regions, random.Random(0), 0
    for _ in range(25):
        point = {a: sp.Rational(2 * rng.randint(-3, 20) + 1, 34), b: sp.Rational(2 * rng.randint(-3, 10) + 1, 38)}
        (region,) = [x for x in regions if x.condition.subs(point)]
        try:
            found = rgg.threshold(kernel, params={str(x): y for x, y in point.items()}).d_test
        except rgg.InputError:
            assert region.reason == "K is no kernel"
            continue
        assert (found.law is None) == (region.law is None)
        assert found.law is None or same(region.law.subs(point), str(found.law)) and region.status == found.status
        with_law += found.law is not None
    assert with_law > 3


def test_mwx_theorem_3_as_a_triangle():
    found = rgg.threshold("n^(-a)*(1 + n^(-b)*t)/2")
    (region,) = [x for x in found.d_test.regions if x.law]
    assert set(region.corners) == {(0, 0), (1, 0), (0, sp.S.Half)} and region.status == "proved"
    assert sp.expand(region.exponent - 3 * (1 - a - 2 * b) / 4) == 0 and len(found.plot().patches) == 2


@pytest.mark.parametrize("latent", ["sphere", "cube"])
def test_a_root_is_enclosed(latent):
    found = rgg.threshold("(1 + t)/2", 1001, latent=latent, enclose=True).enclosures["d_test.value"]
    truth = 1001 ** sp.Rational(3, 4)
    assert found.kind == {"sphere": "proved", "cube": "exact"}[latent]
    assert found.low <= (truth if latent == "sphere" else sp.floor(truth)) <= found.high < found.low * (1 + 1e-13)


def test_what_was_estimated_is_never_called_proved():
    kinds = {key: x.kind for key, x in rgg.spectrum("t > 1/3", 3, degree=2, enclose=True, digits=8).enclosures.items()}
    assert (kinds["p"], kinds["traces.2"], kinds["traces.3"]) == ("proved", "exact", "estimated")
    assert rgg.spectrum("t > 1/3", 40, enclose=True).enclosures["traces.3"].kind == "proved"
    assert rgg.spectrum("sqrt(1 - t)/2", 3, enclose=True).enclosures["p"].kind == "estimated"
    found = rgg.threshold("logistic(t)", 100, latent="gaussian", digits=3, enclose=True)
    assert found.enclosures["d_test.value"].kind == "estimated" and "enclosures" in found.to_dict()
