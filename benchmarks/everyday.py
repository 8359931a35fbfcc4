"""Every command, at its usual size and at ten times that."""

from __future__ import annotations

import contextlib
import io
import shlex
import tempfile
from functools import partial

import networkx as nx
import numpy as np

from rggtheory.cli.main import main

from .timing import best, process, row

# What stands in braces is the usual size and the large one.
REQUESTS = [
    "threshold --kernel 'probit(3t/2 - 1)' -n 5000 --digits {15 150}",
    "threshold --kernel 'hard(1/20)' -n {3000 30000}",
    "threshold --kernel 'relu(t)/2 + 1/10' -n {200 2000}",
    "threshold --kernel 'probit(sqrt(d)*t + b)' --density 0.1 -n {1000 10000}",
    "spectrum --kernel 'logistic(4t - 2)' -d 12 --degree {10 100}",
    "spectrum --kernel 'logistic(4t - 2)' -d 12 --digits {15 150}",
    "spectrum --kernel 'logistic({100 1000}*t)' -d 20",
    "spectrum --kernel 'abs(t - 1/5)/2' -d 5 --digits {15 150}",
    "spectrum --kernel '1 - acos(t)/pi' -d 3 --degree {10 100}",
    "spectrum --kernel 'abs(t) < 2/5' -d 3 --digits {15 150}",
    "spectrum --kernel '(t > 1/3)*exp(t - 1)' -d 3 --digits {15 150}",
    "spectrum --kernel 'probit(t - 1)' --series {2 20}",
    "expand --kernel '(1 + t)^{8 80}'",
    "wick --kernel 'probit(t - 1)' -k {5 50} --graph 1-2,2-3 -d 500",
    "moment --graph C{5 50}",
    "moment --graph diamond --kernel 'logistic(2t - 1)' -d 20 --digits {15 150}",
    "anisotropic --alpha 'i^(-2/5)' -d {300 3000} -n 50 -p 0.1",
    "anisotropic --alpha i/d -d {3000 30000} -p 0.01",
    "anisotropic --data {2000 20000}.csv",
    "distance --gamma 0.7 --beta 2 -d 50 --graph C4 -n 1000 --digits {15 150}",
    "power --kernel 'probit(2t)' -n {300 3000} --power 0.9",
    "power --kernel 'hard(1/20)' -n {300 3000} -d 1000",
    "power --kernel 'relu(t)/2 + 1/10' -n {300 3000} --power 0.9",
    "power --kernel 'exp(-sqrt(2 - 2t))' -n {300 3000} --power 0.9",
    "simulate --kernel 'probit(2t)' -n {100 1000} -d 30 --trials 20 --seed 0",
    "detect {2000 20000}.edges",
    "sweep threshold --kernel 'probit(3t/2 - 1)' -n 1e3:1e7:{10 100}",
]


def write_files(folder: str) -> None:
    for size in (2000, 20000):
        np.savetxt(f"{folder}/{size}.csv", np.random.default_rng(0).normal(size=(size, 50)), delimiter=",", fmt="%.6f")
        nx.write_edgelist(nx.gnm_random_graph(size, 10 * size, seed=0), f"{folder}/{size}.edges", data=False)


def _run(arguments: list[str]) -> None:
    with contextlib.redirect_stdout(io.StringIO()):
        assert main(arguments) == 0, arguments


def everyday() -> None:
    yardstick = process("-c", "import sympy")[0]
    row("Request", "new process, over `import sympy`", "warm ms", "large: new process", "large: warm ms")
    with tempfile.TemporaryDirectory() as folder:
        write_files(folder)
        for request in REQUESTS:
            start, sizes, end = request.replace("}", "{").split("{")
            cells = []
            for size in sizes.split():
                words = shlex.split(start + size + end)
                arguments = [f"{folder}/{x}" if x.endswith((".csv", ".edges")) else x for x in words]
                cold = process("-m", "rggtheory", *arguments, repeats=1)[0]
                cells += [cold / yardstick, best(partial(_run, arguments), 1 if cold > 2 else 2) * 1e3]
            row(f"`{request.replace(sizes, sizes.replace(' ', ', '))}`", *cells)
    print()
