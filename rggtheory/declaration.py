"""A public function is declared once: by its signature, its docstring and the class of its result.

The command's options and help, its sweep and its report all follow from those.
"""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple, TypeVar, cast

from .enclosures import enclosures
from .errors import InputError
from .isolation import isolated
from .kernels.sources import WithBreaks

F = TypeVar("F", bound=Callable[..., Any])
_SHARED = {  # what a parameter means, unless a docstring says otherwise
    "kernel": "The edge probability, as a formula in the inner product t or the distance dist: "
    'such as "logistic(2t - 1)", "t >= 1/2" or '
    '"hard(1/10)". It may hold d, n and parameters of any other name.',
    "latent": "Where the points lie: sphere (default), cube, or gaussian for N(0, I/d).",
    "channel": "bernoulli (default) for a graph; or gaussian, where an edge is the kernel plus N(0, 1) noise.",
    "d": "The dimension; without it, formulas in d.",
    "n": "The number of vertices, for a kernel that holds n.",
    "params": "Values for parameters, by name.",
    "density": "Solve for the one free parameter so that p is this.",
    "digits": "Significant digits (default 15, and 6 in the command's text and LaTeX).",
    "degree": "Cut K to its Taylor polynomial of this degree.",
    "series": "Give this many non-zero terms in 1/d.",
    "graph": "A multigraph: edges such as 1-2^3,2-3, or a name such as triangle, diamond, C5, P4, K2,3 or K5^2.",
    "alpha": 'The variances: a list, a formula in i such as "i^(-1/3)", or a file of them.',
    "covariance": "A covariance matrix, or its file.",
    "data": "Observations in rows, which are centred; or their file.",
    "gamma": "The distance kernel's edge probability at distance 0.",
    "beta": "How fast it falls.",
    "statistic": "The signed count to test by: triangle (default), four_cycle or wedge.",
    "level": "The chance of a false alarm (default 0.05).",
    "jobs": "How many processes; -1 for every core.",
    "format": "Of the file, if its content does not tell: table, npy or mtx.",
    "header": "Whether its first row names the columns.",
    "columns": "Those to use, by name or by number from 1, as in 2-5.",
    "comments": "Whether lines that start with # or % are comments.",
    "breaks": "The values of t at which a callable or a table jumps or kinks.",
    "enclose": "Also give each number as an interval: exact, proved or estimated.",
    "linear": "The form for a linear kernel.",
    "values": "Numbers or formulas for the symbols.",
}


def _option(name: str, annotation: str, default: object = None) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


_READING = [  # what `**reading` stands for
    _option("format", "str | None"),
    _option("header", "bool | None"),
    _option("columns", "Any"),
    _option("comments", "bool | None"),
]
_BREAKS, _ENCLOSE = _option("breaks", "Any"), _option("enclose", "bool", False)
_SECTION = "Parameters\n----------\n"


class Parameter(NamedTuple):
    name: str
    meaning: str
    annotation: str
    is_required: bool


def parameters(function: Callable[..., Any]) -> list[Parameter]:
    section = (inspect.getdoc(function) or "").partition(_SECTION)[2].partition("\n\n")[0]
    meanings = _SHARED | {x: " ".join(y.split()) for x, y in re.findall(r"^(\w+)((?:\n .*)+)", section, re.MULTILINE)}
    found: list[Parameter] = []
    for name, x in inspect.signature(function).parameters.items():
        is_required = x.default is x.empty and x.kind != x.VAR_KEYWORD
        found.append(Parameter(name, meanings.get(name, ""), x.annotation, is_required))
    return found


def documented(function: F, may_enclose: bool = False) -> F:
    """Give it the options that many functions share, and complete its docstring's Parameters."""
    signature = inspect.signature(function)
    own = [y for x in signature.parameters.values() for y in (_READING if x.name == "reading" else [x])]
    signature = signature.replace(parameters=own)
    shared = [_BREAKS] * ("kernel" in signature.parameters) + [_ENCLOSE] * may_enclose

    @wraps(function)
    def declared(*arguments: Any, **options: Any) -> Any:
        breaks, enclose = (options.pop(x.name, None) if x in shared else None for x in (_BREAKS, _ENCLOSE))
        if unknown := options.keys() - signature.parameters.keys() if own[-1] in _READING else ():
            raise InputError(f"there is no argument {min(unknown)}")
        if breaks is not None:
            given = signature.bind(*arguments, **options)
            given.arguments["kernel"] = WithBreaks(given.arguments.get("kernel"), breaks)
            arguments, options = given.args, given.kwargs
        result = function(*arguments, **options)
        if enclose:
            vars(result)["enclosures"] = isolated(enclosures)(result)
        return result

    listed = sorted([*signature.parameters.values(), *shared], key=lambda x: x.kind)
    vars(declared)["__signature__"] = signature.replace(parameters=listed)
    head, returns, tail = (inspect.getdoc(function) or "").partition("Returns\n-------\n")
    lines = "\n".join(f"{x.name}\n    {x.meaning}" for x in parameters(declared))
    declared.__doc__ = f"{head.partition(_SECTION)[0]}{_SECTION}{lines}\n\n{returns}{tail}"
    return cast(F, declared)


class Command(NamedTuple):
    function: Callable[..., Any]
    example: str
    file: str | None  # the parameter that is given with no flag

    @property
    def view(self) -> Any:
        return vars(inspect.getmodule(self.function))[self.function.__annotations__["return"]].view


def command(example: str, file: str | None = None, may_enclose: bool = True) -> Callable[[F], F]:
    """Make a function a command too, with these arguments as the example in its help."""

    def declare(function: F) -> F:
        declared = documented(function, may_enclose)
        vars(declared)["command"] = Command(declared, example, file)
        return declared

    return declare
