"""The commands and their options. Each option is the Python argument of the same name."""

from __future__ import annotations

from argparse import BooleanOptionalAction
from typing import Any, NamedTuple

Options = dict[str, dict[str, Any]]


class Command(NamedTuple):
    summary: str
    details: str
    example: str
    options: Options


def _value(text: str, name: str | None = None, **more: Any) -> dict[str, Any]:
    return {"help": text, "metavar": name, **more}


def _switch(text: str) -> dict[str, Any]:
    return {"help": text, "action": "store_true"}


_SET = {"--set": _value("fix a parameter; may be repeated", "NAME=VALUE", action="append")}


def _kernel(text: str = "the edge probability as a formula in t", required: bool = True) -> Options:
    return {
        "--kernel": _value(text, "K", required=required),
        **_SET,
        "--density": _value("solve for the one free parameter so that p = P", "P"),
    }


_KERNELS = """\
A kernel is a formula in the inner product t, such as "logistic(2t - 1)", "1/2 + t^3/2", "t >= 1/2" or
"hard(1/10)". It may hold d, n and parameters of any other name. Numbers may be typed as 1e6, 10^6 or 1/3."""
_PATTERNS = """\
A graph is a list of edges: 1-2^3,2-3 has the edge 1-2 three times. It may also be a name such as triangle,
diamond, C5, P4, K4 or K2,3; K5^2 doubles every edge."""
_VARIANCES = """\
The variances alpha are a list such as 1,1/2,1/3, or a formula in i such as "i^(-1/3)" or "1 + 9*(i <= 5)".
They may also come from a file in CSV, text or .npy: a covariance matrix, or data with one observation a row."""

_MODELS = """\
The model is --kernel with -d, on the sphere; --alpha, --covariance or --data, with -p; --gamma and --beta,
with -d; or -p alone, for G(n, p)."""

_LEVEL = {"--level": _value("the chance of a false alarm (default 0.05)")}
_JOBS = {"--jobs": _value("how many processes; -1 for every core")}


def _reading(formats: str, columns: str) -> Options:
    return {
        "--format": _value(f"of the file, if its content does not tell: {formats}"),
        "--header": {"help": "whether its first row names the columns", "action": BooleanOptionalAction},
        "--columns": _value(f"{columns}, by name or by number from 1", "A,B"),
        "--comments": {"help": "whether lines that start with # or %% are comments", "action": BooleanOptionalAction},
    }


_SOURCES = {
    "--alpha": _value("the variances: a list, a formula in i, or a file of them"),
    "--covariance": _value("a covariance matrix", "FILE"),
    "--data": _value("observations in rows, which are centred", "FILE"),
    **_reading("table, npy or mtx", "the columns to use, such as 2-5"),
}
_DISTANCE = {"--gamma": _value("the edge probability at distance 0"), "--beta": _value("how fast it falls")}
_SERIES = {"--series": _value("the first N non-zero terms in 1/d", "N")}
_SIZES = {
    "-d": _value("the dimension; without it, formulas in d"),
    "-n": _value("the number of vertices, for a kernel that holds n"),
}
_DEGREE = {"--degree": _value("the highest degree (default 6)")}
_CUT = {"--degree": _value("cut K to its Taylor polynomial of this degree", "L")}

EVERY_COMMAND = {
    "--digits": _value("significant digits (default 15)"),
    "--json": _switch("print every key as JSON"),
    "--latex": _switch("print the main answers as LaTeX"),
}
_OVERWRITE = {"--overwrite": _switch("replace a file that exists")}


def _plot(what: str) -> Options:
    return {"--plot": _value(f"draw {what}, as .png, .pdf or .svg", "FILE"), **_OVERWRITE}


SWEEP = Command(
    "any other command, over ranges or lists of its arguments",
    """\
A range is FIRST:LAST:COUNT. It is on a log scale for -n and -d, and linear otherwise; add :log or :lin to choose.
A list has commas, as in -d 10,100, or is an option that is repeated. --set b=-1:1:5 sweeps a parameter.""",
    'threshold --kernel "logistic(t)" --kernel "hard(1/2)" -n 1e2:1e8:13 --output table.csv',
    {
        "--csv": _switch("print the rows as CSV"),
        "--output": _value("also write each row to this .csv or .json file, as it is done", "FILE"),
        **_JOBS,
        **_plot("the first answer against the longest range"),
    },
)

COMMANDS = {
    "threshold": Command(
        "up to which dimension geometry can be detected or recovered",
        _KERNELS,
        '--kernel "logistic(t)" -n 10000',
        {**_kernel(), "-n": _value("the number of vertices; without it, laws only"), **_plot("the regions of n and d")},
    ),
    "spectrum": Command(
        "edge density, eigenvalues and traces",
        _KERNELS,
        '--kernel "probit(2t)" -d 1e6 --digits 30',
        {
            **_kernel(),
            **_SIZES,
            **_DEGREE,
            "--raw": _switch("of the function itself, which need not lie in [0, 1]"),
            **_plot("the kernel, its eigenvalues, and their shares of tr kappa^3"),
            **_SERIES,
        },
    ),
    "expand": Command(
        "a kernel in Gegenbauer polynomials", _KERNELS, '--kernel "1/2 + t^2/2"', {**_kernel(), **_SIZES, **_DEGREE}
    ),
    "wick": Command(
        "a Wick coefficient of Mao, Wu and Xu's proof, beside the bounds of their Lemmas 8 and 9",
        f"{_KERNELS}\n\n{_PATTERNS}",
        '--kernel "1/2 + t/4 + t^2/8" -k 3 --graph 1-2 -d 100',
        {
            **_kernel(),
            "-k": _value("the number of vertices of the multigraph"),
            "--graph": _value("the multigraph (default: empty)"),
            **_SIZES,
            **_CUT,
            "-r": _value("the r of condition (17) (default 1)"),
            "-B": _value("its B (default: the least that is valid)"),
            "--expansion": _value("list all terms, or those with up to EDGES edges", "EDGES", nargs="?", const=True),
            "--raw": _switch("take the formula for kappa itself"),
            **_plot("a and the lemmas' bounds against d"),
        },
    ),
    "moment": Command(
        "the mean of a product of inner products, or of kernels, over a graph",
        f"{_PATTERNS}\n\n{_KERNELS}",
        '--graph diamond --kernel "logistic(3t - 2)" -d 5',
        {
            "--graph": _value("the multigraph (default: empty)"),
            **_SIZES,
            "--latent": _value("sphere (default), or gaussian for N(0, I)"),
            **_kernel("average the standardised kernel in place of the inner product", required=False),
            **_CUT,
        },
    ),
    "anisotropic": Command(
        "the effective dimension of Gaussian points with unequal variances",
        _VARIANCES,
        '--alpha "i^(-1/3)" -d 1000 -n 20 -p 0.1',
        {
            **_SOURCES,
            "-d": _value("the dimension, for a formula; without it, leading terms in d and laws in n"),
            "-n": _value("the number of vertices"),
            "-p": _value("the edge density, for the cutoff and the chances of a wedge and a triangle"),
            **_SET,
        },
    ),
    "distance": Command(
        "the kernel gamma exp(-beta |x - y|^2/2) on points from N(0, I/d)",
        _PATTERNS,
        "--gamma 1/2 --beta 1 -d 100 -n 1000 --graph wedge",
        {
            **_DISTANCE,
            "-d": _SIZES["-d"],
            "-n": _value("the number of vertices; without it, laws only"),
            "--graph": _value("a subgraph, for its probability and its signed weight"),
            **_SERIES,
        },
    ),
    "power": Command(
        "the chance of detecting geometry at one n and d, or the n or d for a chance",
        f"Give two of -n, -d and --power, and the third is solved for.\n\n{_KERNELS}",
        '--kernel "logistic(t)" -d 100 --power 0.8',
        {
            **_kernel(),
            "-n": _value("the number of vertices"),
            "-d": _value("the dimension"),
            "--power": _value("the chance that the test by signed triangles detects the geometry"),
            **_plot("the power against d, with simulated points if n <= 400"),
            **_LEVEL,
        },
    ),
    "simulate": Command(
        "draw graphs, and set their signed counts beside the predictions",
        f"{_MODELS}\n\n{_KERNELS}",
        '--kernel "hard(1/4)" -n 100 -d 1e4 --trials 500 --seed 1',
        {
            "-n": _value("the number of vertices", required=True),
            "-d": _value("the dimension"),
            **_kernel(required=False),
            **_SOURCES,
            "-p": _value("the edge density of the anisotropic model, or of G(n, p)"),
            **_DISTANCE,
            "--trials": _value("how many graphs (default 200)"),
            "--seed": _value("makes the run repeatable (default: a new one, which is printed)"),
            **_JOBS,
            **_LEVEL,
            "--recovery": {
                "help": "try to recover the points (default: if d < n <= 1000)",
                "action": BooleanOptionalAction,
            },
        },
    ),
    "detect": Command(
        "test a real network for geometry, by its signed triangles",
        "The file is an edge list, CSV, an adjacency matrix, Matrix Market, GML, GraphML, GEXF or Pajek.",
        'friends.csv --kernel "hard(p)"',
        {
            "graph": _value("the graph", "FILE"),
            "-n": _value("the number of vertices, if some are isolated and so not in the file"),
            **_kernel("a kernel, to find the dimension that the count implies", required=False),
            "--trials": _value("simulate the p-value with this many graphs (default: only if it is needed)"),
            "--draws": _value("test against this many graphs with the same degrees (default: if they are unusual)"),
            "--seed": _value("for both (default 0)"),
            **_JOBS,
            **_LEVEL,
            **_reading("edges, bipartite, matrix, mtx, npy, gml, graphml, gexf or pajek", "the two ends of an edge"),
        },
    ),
}
