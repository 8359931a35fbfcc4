"""Real-valued edges."""

import pytest
import sympy as sp

import rggtheory as rgg

from ..compare import close, same


def test_mwx_section_2_4():
    found = rgg.threshold("t", 1000, channel="gaussian")
    assert same(found.reach.law, "n/sqrt(2)") and close(found.reach.value, 1000 / sp.sqrt(2), 15)
    assert same(found.d_test.law, "n**(3/4)") and same(found.d_est.law, "sqrt(n)") and found.d_test.status == "refuted"
    signs = rgg.threshold("probit(t)")
    assert same(signs.reach.law, "(2*n/pi)**(3/4)") and signs.doubled_edge.law is None


@pytest.mark.parametrize("latent", ["sphere", "cube", "gaussian"])
def test_weights_are_moments_over_roots_of_factorials(latent):
    rows = rgg.patterns("5t + 7", d=6, vertices=3, channel="gaussian", latent=latent).rows
    assert {"1-2^2", "1-2^4", "triangle"} <= {x.name for x in rows}
    for row in rows:
        moment = rgg.moment(row.graph, 6, latent=latent).moment / (6**row.edges if latent == "gaussian" else 1)
        orders = [int(x.partition("^")[2] or 1) for x in row.graph.split(",")]
        assert close(row.weight, 5**row.edges * moment / sp.sqrt(sp.prod(map(sp.factorial, orders))), 14)


@pytest.mark.parametrize(("kernel", "latent"), [("2*sign(t) + t^2", "sphere"), ("t + t^2", "gaussian")])
def test_a_simulation_meets_its_predictions(kernel, latent):
    found = rgg.simulate(kernel, 30, 10, channel="gaussian", latent=latent, trials=1500, seed=3)
    for count in (found.triangles, found.wedges, found.doubled_edges):
        assert all(abs(x.observed - x.predicted) < 4 * x.standard_error for x in (count.mean, count.variance))
    assert (
        abs(found.four_cycles.mean.observed - found.four_cycles.mean.predicted)
        < 4 * found.four_cycles.mean.standard_error
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"kernel": "exp(t^2)", "latent": "gaussian"}, "no faster than a power"),
        ({"kernel": "b*t", "density": 0.5}, "no density"),
        ({"kernel": "1/t"}, "finite"),
        ({"channel": "poisson"}, "bernoulli or gaussian"),
    ],
)
def test_refusals(options, cause):
    for n in (None, 100):
        with pytest.raises(rgg.InputError, match=cause):
            rgg.threshold(**{"kernel": "t", "n": n, "channel": "gaussian", **options})
