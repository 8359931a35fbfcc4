"""Every command: damaged input ends in an answer or a refusal, and a call is unmoved by threads or by pickling."""

import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import flint
import mpmath
import networkx as nx
import numpy as np
import pytest
import scipy.io

import rggtheory as rgg
from rggtheory.cli.main import main

JUNK = [
    *("0", "-1", "1e400", "nan", "10^10^10", "1/0", "1.5", "sqrt(-1)", "__import__('os')", "9" * 30, ""),
    *"(),;:^-.dnKé²\"'[<&%#=\\ \n\t\0",
]
COMMANDS = [
    "threshold --kernel (1+t)/2 -n 1000 --digits 8",
    "spectrum --kernel abs(t)/2 -d 30 --degree 3",
    "wick --kernel 1/2+t/4+t^2/8 -k 3 --graph 1-2,2-3 -d 100",
    "moment --graph K2,3 -d 10",
    "anisotropic --alpha i^(-1/3) -d 50 -n 100",
    "distance --gamma 1/2 --beta 1 -d 10 --graph C4",
    "power --kernel (1+t)/2 -n 100 -d 30 --level 0.05",
    "sweep spectrum --kernel (1+t)/2 -d 3:9:3",
]
WRITERS = {
    "graph.gml": nx.write_gml,
    "graph.graphml": nx.write_graphml,
    "graph.txt": nx.write_edgelist,
    "graph.mtx": lambda graph, path: scipy.io.mmwrite(path, nx.to_scipy_sparse_array(graph)),
    "table.npy": lambda graph, path: np.save(path, nx.to_numpy_array(graph)[:, :4]),
    "table.csv": lambda graph, path: np.savetxt(path, nx.to_numpy_array(graph)[:, :4], "%.1f", ","),
}
CALLS = [
    lambda digits: rgg.threshold("probit(2t - 1)", 500, digits=digits),
    lambda digits: rgg.spectrum("t > 1/3", 40, digits=digits),
    lambda digits: rgg.wick("logistic(t)", 4, "1-2", d=50, digits=digits),
    lambda digits: rgg.moment("diamond", d=9, kernel="exp(t - 1)", digits=digits),
    lambda digits: rgg.anisotropic("i^(-1/3)", 10**6, n=50, digits=digits),
    lambda digits: rgg.distance("1/2", 1, d=1000, n=100, graph="C4", digits=digits),
    lambda digits: rgg.power("logistic(t)", n=100, d=30, digits=digits),
    lambda digits: rgg.simulate("logistic(t)", 20, 5, trials=5, seed=0, digits=digits),
]


def damaged(rng, data):
    at = rng.randrange(min(len(data), rng.choice([90, 10**6])) + 1)
    return data[:at] + rng.choice(JUNK).encode() + data[at + rng.choice([0, 1, 3, 10**6]) :]


def status(arguments):
    try:
        return main(arguments)
    except SystemExit as refusal:  # argparse's own
        return refusal.code


@pytest.mark.parametrize("command", COMMANDS)
def test_a_damaged_argument_is_answered_or_refused(command):
    rng = random.Random(command)
    assert status(command.split()) == 0
    for _ in range(20):
        words = command.split()
        k = rng.choice([k for k in range(2, len(words)) if words[k - 1].startswith("-")])
        words[k] = damaged(rng, words[k].encode()).decode()
        assert status(words) in (0, 2), words


@pytest.mark.parametrize("name", WRITERS)
def test_a_damaged_file_is_answered_or_refused(name, tmp_path):
    rng, whole = random.Random(name), str(tmp_path / name)
    WRITERS[name](nx.gnm_random_graph(12, 30, seed=1), whole)
    command = ["detect"] if name.startswith("graph") else ["anisotropic", "--data"]
    assert status([*command, whole]) == 0
    for i in range(15):
        (path := tmp_path / f"{i}{name}").write_bytes(damaged(rng, (tmp_path / name).read_bytes()))
        assert status([*command, str(path)]) in (0, 2), path.read_bytes()


def test_threads_at_several_precisions_leave_each_other_and_the_caller_alone():
    jobs = [(call, digits) for digits in (6, 25) for call in CALLS]
    with mpmath.workprec(17), flint.ctx.workprec(19), ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda job: job[0](job[1]).to_dict(), jobs))
        assert (mpmath.mp.prec, flint.ctx.prec) == (17, 19)
    assert together == [call(digits).to_dict() for call, digits in jobs]


@pytest.mark.parametrize("call", CALLS)
def test_a_result_reads_the_same_after_pickling(call):
    result = call(12)
    unread, shown = pickle.dumps(result), str(result)
    assert str(pickle.loads(unread)) == shown == str(pickle.loads(pickle.dumps(result)))


def test_a_huge_power_does_not_exhaust_the_memory():
    with pytest.raises(rgg.InputError, match="power of a parameter"):
        rgg.wick("1/2 + b^(10^10)*t/4 + t^2/8", 3, "1-2", d=100)
    assert "too high" in str(rgg.spectrum("1/2 + 1/d^(10^10) + t^2/8").notes)


def test_a_number_that_sympy_cannot_factor_costs_only_the_law():
    found = rgg.threshold("(1 + t)/1e400", 1000)
    assert found.d_test.value is None and "no root" in str(found)
