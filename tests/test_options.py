"""No option is ignored: beside any other, it changes the answer, or the call is refused."""

import contextlib
import functools
import io
import json
from itertools import permutations

import networkx as nx
import numpy as np
import pytest

from rggtheory.cli.main import main
from rggtheory.jobs import commands

KERNEL = "--kernel logistic(t+b)|--kernel logistic(t+1/n)|--set b=1|--density 1/3"
READING = "--header|--columns 2,3|--format npy"
SOURCES = f"--alpha 1/i|--covariance c.csv|--data x.csv|-p 1/2|{READING}"
CASES = {  # what each call starts with, and the options that are added in pairs
    "threshold": (["--kernel 1/2+t/4+b*t^2", "--kernel 1/2+t/4"], "-n 100|--set b=1/8|--density 0.52"),
    "patterns": (["--vertices 3", "--kernel 1/2+t/4"], f"{KERNEL}|-n 9|-d 5|--vertices 4|--channel gaussian"),
    "spectrum": (["-d 5", "--kernel logistic(t+b) --series 1"], f"{KERNEL}|-n 9|-d 5|--degree 2|--raw|--series 2"),
    "expand": (["-d 5", "--kernel logistic(t+b) -d 5"], f"{KERNEL}|-n 9|--degree 2"),
    "wick": (
        ["--kernel 1/2+t/4+t^2/8 -k 2", "--kernel logistic(t+b) -k 2 -d 9 --set b=1"],
        "--graph 1-2|-n 9|-d 4|--degree 1|-r 2|-B 30|--expansion|--raw|--density 1/3",
    ),
    "moment": (["--graph C3", "--graph C3 -d 4"], f"{KERNEL}|-d 5|-n 9|--latent gaussian|--degree 1|--series 1"),
    "anisotropic": (["", "--alpha i^(-b) -d 4"], f"{SOURCES}|-d 4|-n 10|--set b=1"),
    "distance": (["--gamma 1/2 --beta 2", ""], "--gamma 1/3|--beta 1|-d 5|-n 100|--graph wedge|--series 2"),
    "power": (
        ["-n 100 -d 5", "--kernel 1/2+t/4 -n 100"],
        f"{KERNEL}|-d 5|--power 0.5|--level 0.1|--statistic four_cycle",
    ),
    "simulate": (
        ["-n 20 --trials 3 --seed 1", "-n 20 --trials 3 --seed 1 -d 3"],
        f"{KERNEL}|{SOURCES}|--gamma 1/2 --beta 1|--level 0.4|--no-recovery",
    ),
    "detect": (
        ["g.txt", "g.txt --trials 199"],
        f"-n 50|--kernel p+t/4|--set p=1/3|--density 1/3|--trials 299|--seed 3|--draws 19|{READING}",
    ),
}
ECHOES = {"n", "kernel", "model", "seed", "level", "latent", "channel", "place", "series", "degree", "raw"}


@functools.cache
def answer(line):
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()):
        if main([*line.split(), "--json"]):
            return None
    return {key: x for key, x in json.loads(out.getvalue()).items() if key not in ECHOES}


@pytest.mark.parametrize("command", [x for x in commands() if x != "sweep"])
def test_each_pair_of_options(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nx.write_edgelist(nx.gnp_random_graph(45, 0.4, seed=2), "g.txt", data=False)
    np.savetxt("c.csv", np.diag([3.0, 2.0, 1.0]), delimiter=",")
    np.savetxt("x.csv", np.random.default_rng(0).normal(size=(9, 3)), delimiter=",")
    (starts, options), compared = CASES[command], 0
    for start in starts:
        for option, other in permutations(["", *options.split("|")], 2):
            without = answer(" ".join([command, start, "", other]))
            both = without and option and answer(" ".join([command, start, *sorted([option, other])]))
            is_default = option == "--no-recovery" and without and without["recovery"] is None
            assert not both or is_default or both != without, (start, option, other)
            compared += bool(both)
    assert compared > 2


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("simulate --kernel nonsense((( --alpha 1/i -d 50 -n 60 -p 0.5", "does not go with kernel"),
        ("spectrum --kernel logistic(t) -d 5 -d 6", "twice"),
        ("simulate -n 9 -p 0.5 --recovery --no-recovery", "twice"),
        ("threshold --kernel logistic(t) --overwrite", "needs a file"),
        ("spectrum --kernel logistic(t) -d 5 -n 100", "holds n"),
        ("anisotropic --alpha 1/i -p 0.1", "needs d"),
        ("anisotropic --alpha i^(-1/n) -d 9 -n 10 --set n=3", "twice"),
    ],
)
def test_an_option_with_no_use_is_refused(line, cause, capsys):
    assert main(line.split()) == 2 and cause in capsys.readouterr().err
