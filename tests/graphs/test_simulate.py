import json
import pickle

import joblib
import networkx as nx
import numpy as np
import pytest

import rggtheory as rgg
from rggtheory.cli.main import main
from rggtheory.graphs import embedding
from rggtheory.jobs import simulate as job
from rggtheory.spaces.registry import read_space


@pytest.mark.parametrize(
    "model",
    [
        {"kernel": "logistic(5t - 1)", "d": 4},
        {"kernel": "hard(9/10)", "d": 300},
        {"kernel": "probit(sqrt(d)*t)/2", "d": 10**20},
        {"kernel": "Piecewise((1/5, t < 0), (1/5 + t^2/2, True))", "d": 30},
        {"kernel": "logistic(2t + b)", "d": 20, "density": 0.2},
        {"kernel": "(t >= 0)*3/4", "d": 1},
        {"alpha": "1 + 5*(i <= 3)", "d": 500, "p": 0.3},
        {"covariance": np.diag([3e100, 2e100, 1e100]), "p": 0.7},
        {"gamma": 0.8, "beta": 1, "d": 5},
        {"gamma": 0.8, "beta": 1, "d": 60},
        {"p": 0.2},
    ],
)
def test_what_is_observed_is_what_is_predicted(model):
    found = rgg.simulate(n=40, trials=600, seed=7, recovery=False, **model)
    counts = (found.triangles, found.four_cycles, found.wedges)
    known = [x for x in (found.density, *[y for c in counts for y in (c.mean, c.variance)]) if x.predicted is not None]
    assert len(known) >= 3 and all(abs(x.observed - x.predicted) < 4.5 * x.standard_error for x in known)


def test_power_and_false_alarms():
    d = int(rgg.power("hard(1/3)", 60, power=0.5).d)
    half, null = (
        rgg.simulate(n=60, trials=800, seed=1, **x).triangles.power
        for x in ({"kernel": "hard(1/3)", "d": d}, {"p": 0.3})
    )
    assert abs(half.observed - 0.5) < 3 * half.standard_error and abs(null.observed - 0.05) < 3 * null.standard_error


def test_the_standard_errors_are_the_spread_between_runs():
    runs = [rgg.simulate(n=12, p=0.4, trials=100, seed=seed).wedges for seed in range(40)]
    for key in ("mean", "variance"):
        observed, errors = np.array([[getattr(x, key).observed, getattr(x, key).standard_error] for x in runs], float).T
        assert 0.65 < observed.std() / errors.mean() < 1.45


def test_a_seed_gives_one_result_wherever_the_trials_run():
    from dask.distributed import Client, LocalCluster

    options = {"kernel": "probit(3t)", "n": 50, "d": 4, "trials": 40, "seed": 3}
    alone = rgg.simulate(**options)
    assert (
        rgg.simulate(**options, jobs=2)
        == alone
        == pickle.loads(pickle.dumps(alone))
        != rgg.simulate(**{**options, "seed": 4})
    )
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1") as cluster,
        Client(cluster) as client,
    ):
        with joblib.parallel_config(backend="dask"):
            assert rgg.simulate(**options) == alone
        assert any(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_ctrl_c_reports_the_trials_done(monkeypatch, capsys):
    run = job.run_trials

    def interrupted(model, n, seed, trials, *recovery):
        if trials.start >= 30:
            raise KeyboardInterrupt
        return run(model, n, seed, trials, *recovery)

    monkeypatch.setattr(job, "run_trials", interrupted)
    assert main(["simulate", "-p", "0.5", "-n", "20", "--trials", "160", "--seed", "1", "--json"]) == 130
    found = json.loads(capsys.readouterr().out)
    assert (
        found["interrupted"]
        and found["triangles"] == rgg.simulate(n=20, p=0.5, trials=30, seed=1).to_dict()["triangles"]
    )


@pytest.mark.parametrize("d", [3, 10**9])
def test_a_sample_is_the_graph_of_its_points(d):
    drawn = rgg.sample("t >= 1/sqrt(d)", 300, d, seed=2)
    products = drawn.points @ drawn.points.T
    assert drawn.points.shape == (300, min(d, 300)) and np.allclose(products.diagonal(), 1)
    assert (drawn.adjacency_matrix == (products >= d**-0.5) & ~np.eye(300, dtype=bool)).all()
    assert np.var(products[np.triu_indices(300, 1)]) * d == pytest.approx(1, abs=0.03)
    assert drawn.to_networkx().number_of_edges() == rgg.detect(drawn).edges


def test_recovery_sets_in_at_d_est():
    kernel, d_est = "(1 + t)/2", rgg.threshold("(1 + t)/2", 400).d_est.value
    low, high = (rgg.simulate(kernel, 400, int(d_est * x), trials=2, seed=0).recovery for x in (0.2, 4))
    assert low.relative_mse.observed < 0.15 < 1.3 < high.relative_mse.observed and low.signal > 1 > high.signal


def test_the_embedding_is_the_papers_estimator(monkeypatch):
    drawn = rgg.sample("1/2 - t/2", 250, 3, seed=0)
    centred = drawn.adjacency_matrix - 0.5 + np.eye(250) / 2
    u = np.linalg.svd(centred)[0][:, :3]
    direct = rgg.embed(drawn.to_networkx(), 3, p=0.5)
    monkeypatch.setattr(embedding, "_DIRECT", 10)
    assert np.allclose(direct @ direct.T, u @ u.T * 250 / 3) and np.allclose(
        rgg.embed(drawn, 3, p=0.5), direct, atol=1e-6
    )
    truth, off = drawn.points @ drawn.points.T, ~np.eye(250, dtype=bool)
    error = ((direct @ direct.T - truth)[off] ** 2).sum() / (truth[off] ** 2).sum()
    assert embedding.relative_error(direct, drawn.points, 1, read_space().recurrence) == pytest.approx(error)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "one model"),
        ({"kernel": "logistic(t)", "d": 3, "p": 0.5}, "one model"),
        ({"kernel": "logistic(t)"}, "needs d"),
        ({"kernel": "logistic(t)", "d": 2.5}, "whole number"),
        ({"alpha": "1,2"}, "needs p"),
        ({"alpha": "1/log(i + 1)", "d": 10**12, "p": 0.5}, "too many"),
        ({"gamma": 0.5, "d": 3}, "both"),
        ({"p": 0.5, "n": 10**6}, "10000"),
        ({"p": 0.5, "recovery": True}, "isotropic"),
        ({"p": 0.5, "jobs": 0}, "jobs"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(rgg.InputError, match=cause):
        rgg.simulate(**{"n": 20, **options})


@pytest.mark.parametrize(("graph", "d"), [(nx.circulant_graph(1501, range(1, 101)), 2), (nx.hypercube_graph(11), 12)])
def test_repeated_eigenvalues_are_all_found(graph, d):
    """The circle's largest comes twice. The cube's centred matrix has -11 once, and then 9 and -9 eleven times each."""
    points, matrix = rgg.embed(graph, d), nx.to_numpy_array(graph)
    centred = matrix - nx.density(graph) * (1 - np.eye(len(graph)))
    sizes = np.linalg.norm(centred @ points, axis=0) / np.linalg.norm(points, axis=0)
    assert np.allclose(sizes, np.sort(abs(np.linalg.eigvalsh(centred)))[::-1][:d])
    assert d != 2 or np.allclose(np.linalg.norm(points, axis=1), 1)


def test_an_even_kernel_is_recovered_at_its_leading_degree():
    drawn = rgg.sample("t^2", 600, 3, seed=0)
    features, legendre = rgg.embed(drawn, 3, kernel="t^2"), (3 * (drawn.points @ drawn.points.T) ** 2 - 1) / 2
    assert np.corrcoef((features @ features.T).ravel(), legendre.ravel())[0, 1] > 0.97
    assert np.array_equal(features, rgg.embed(drawn, 3, degree=2))
    found = rgg.simulate("t^2", 600, 3, trials=2, seed=0).recovery
    assert found.degree == 2 and found.relative_mse.observed < 0.1
    assert float(found.signal) == pytest.approx(600 * (2 / 15) ** 2 / (2 / 9))
    with pytest.raises(rgg.InputError, match="not both"):
        rgg.embed(drawn, 3, kernel="t^2", degree=2)


def test_a_back_end_that_returns_only_lists():
    options = {"kernel": "logistic(t)", "n": 30, "d": 3, "trials": 40, "seed": 1}
    with joblib.parallel_config("multiprocessing", n_jobs=2):
        found = rgg.simulate(**options), rgg.sweep("spectrum", kernel="1/2 + t/4", d=[3, 4])
    assert found == (rgg.simulate(**options), rgg.sweep("spectrum", kernel="1/2 + t/4", d=[3, 4]))


def test_large_graphs_are_recovered_a_few_times_unless_all_are_asked_for(monkeypatch):
    monkeypatch.setattr(job, "_RECOVERY_WORK", 3 * 40**3)
    few, first, every = (
        rgg.simulate("(1 + t)/2", 40, 2, seed=0, **options)
        for options in ({"trials": 9}, {"trials": 3}, {"trials": 9, "recovery": True})
    )
    assert few.recovery == first.recovery != every.recovery and (few.recovery.trials, every.recovery.trials) == (3, 9)
    assert few.triangles == every.triangles and "first 3 graphs" in " ".join(str(few).split())
