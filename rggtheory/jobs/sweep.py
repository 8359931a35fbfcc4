"""`sweep`: any command over a grid of its arguments."""

from __future__ import annotations

import inspect
import math
import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product
from typing import IO, Any

import sympy as sp

from .. import limits
from ..declaration import command
from ..errors import InputError
from ..formulas.quantities import Quantity, read_constant, read_digits, read_integer
from ..grids import values_of
from ..isolation import isolated
from ..kernels.kernel import Kernel, read_kernel
from ..parallel import in_order, read_jobs
from ..report.base import Report, View
from ..report.headlines import Asked
from ..report.rows import Layout, Writer, file_writer, label, sweep_latex, sweep_markdown, sweep_report
from ..results import FrozenMap, frozen
from ..thresholds.criteria import CRITERIA
from . import commands, find_command
from .threshold import threshold

Point = dict[str, Any]
_WORDS = ("kernel", "alpha", "graph", "covariance", "data", "latent", "statistic", "format", "columns")
_THRESHOLDS = [criterion.name for criterion in CRITERIA]


@dataclass(frozen=True, eq=False, repr=False)
class Sweep(Report):
    """Each row has the `swept` arguments, the command's keys, and an `error` that is None unless the point failed."""

    view = View(sweep_report, lambda asked: [], "the first answer against the longest range", {"curve": "sweep_curves"})
    command: str
    swept: tuple[str, ...]
    rows: tuple[FrozenMap, ...]
    interrupted: bool
    layout: Layout = field(repr=False)

    @isolated
    def to_latex(self) -> str:
        return sweep_latex(self)

    @isolated
    def _repr_markdown_(self) -> str:
        return sweep_markdown(self)


@command('threshold --kernel "logistic(t)" --kernel "hard(1/2)" -n 1e2:1e8:13 --output table.csv', may_enclose=False)
def sweep(
    command: Any, *, jobs: Quantity | None = None, output: Any = None, overwrite: bool = False, **arguments: Any
) -> Sweep:
    """Any other command, over ranges or lists of its arguments.

    A range is FIRST:LAST:COUNT, on a log scale for n and d, and linear otherwise; add :log or :lin to choose. A list
    has commas, or is an option that is repeated. Parameters are swept too. Ctrl-C returns the rows so far.

    Parameters
    ----------
    command
        The function, or its name.
    output
        Also write each row to this .csv or .json file, as it is done.
    overwrite
        Replace a file that exists.
    arguments
        Those of the command.

    Returns
    -------
    Sweep

    Examples
    --------
    >>> [row.d_test.value for row in sweep("threshold", kernel="logistic(t)", n="1e2:1e6:3", digits=4).rows]
    [10.87, 353.2, 1.118e+4]
    """
    return streamed(command, arguments, jobs, output, overwrite, None)


def streamed(
    command: Any, arguments: Point, jobs: Any, output: Any, overwrite: bool, echo: tuple[type[Writer], IO[str]] | None
) -> Sweep:
    """With `echo`, the rows also go to a stream as they are done."""
    name = getattr(command, "__name__", command)
    (layout, labels, points), workers = _plan(name, arguments), isolated(read_jobs)(jobs)
    rows: list[FrozenMap] = []
    with ExitStack() as stack:
        sinks = [] if output is None else [stack.enter_context(file_writer(layout, output, overwrite))]
        sinks += [(echo[0](layout), echo[1])] if echo else []
        _write(sinks, "start")
        try:
            with suppress(KeyboardInterrupt):
                is_quiet = echo is not None and echo[1].isatty()  # the rows themselves then show the progress
                for answer in in_order(
                    _answer, [(name, point) for point in points], workers, "point", is_quiet=is_quiet
                ):
                    rows.append(FrozenMap({**answer, **labels[len(rows)]}))
                    _write(sinks, "row", rows[-1])
        finally:
            _write(sinks, "end", len(rows) < len(points))
    return Sweep(name, tuple(layout.arguments), tuple(rows), len(rows) < len(points), layout)


@isolated
def _write(sinks: Sequence[tuple[Writer, IO[str]]], step: str, *arguments: Any) -> None:
    for writer, stream in sinks:
        stream.write(getattr(writer, step)(*arguments))
        stream.flush()


@isolated
def _plan(command: str, arguments: Point) -> tuple[Layout, list[Point], list[Point]]:
    """The columns; and for each point its labels, and the arguments of its call."""
    if (declared := find_command(command)) is None or command == "sweep":
        raise InputError(f"sweep runs one of {', '.join(sorted(set(commands()) - {'sweep'}))}; not {command}")
    try:
        inspect.signature(declared.function).bind(**arguments)
    except TypeError as error:
        raise InputError(f"{command}: {error}") from None
    params = arguments.get("params") or {}
    if not isinstance(params, Mapping):
        raise InputError('params must map names to values, as in {"b": "-1:1:5"}')
    axes = {(False, key): values_of(key, x) for key, x in arguments.items() if key != "params"}
    axes |= {(True, str(key)): values_of(f"parameter {key}", x) for key, x in params.items()}
    if not 0 < math.prod(map(len, axes.values())) <= limits.SWEEP_POINTS:
        raise InputError(f"a sweep has from 1 to {limits.SWEEP_POINTS} points")
    varying = [key for key, values in axes.items() if len(values) > 1] or list(axes)[:1]
    columns = {key: f"params.{key[1]}" if key[0] else key[1] for key in varying}
    labels = {key: [_label(key, x, i) for i, x in enumerate(axes[key], 1)] for key in varying}
    widths = {columns[key]: max(len(label(x)) for x in labels[key]) for key in varying}
    places = [dict(zip(axes, place, strict=True)) for place in product(*[range(len(x)) for x in axes.values()])]
    degree = max(read_integer(x, "the degree", 0, limits.DEGREE) for x in axes.get((False, "degree"), [6]))
    digits = max(map(read_digits, axes.get((False, "digits"), [15])))
    asked = Asked(degree, arguments.get("raw") is True, tuple(axes.get((False, "statistic"), Asked().statistics)))
    layout = Layout(command, widths, tuple(declared.view.headlines(asked)), digits)
    return (
        layout,
        [{columns[key]: labels[key][place[key]] for key in varying} for place in places],
        [_call(axes, x) for x in places],
    )


def _call(axes: dict[tuple[bool, str], list[Any]], place: dict[tuple[bool, str], int]) -> Point:
    own, params = ({key[1]: axes[key][i] for key, i in place.items() if key[0] == kind} for kind in (False, True))
    return {**own, "params": params} if params else own


def _label(key: tuple[bool, str], value: Any, number: int) -> sp.Expr | str:
    if key[0] or key[1] not in _WORDS:
        with suppress(InputError):
            return read_constant(value, key[1])
    return (
        " ".join(str(value).split()) if isinstance(value, (str, os.PathLike, sp.Basic, bool)) else f"{key[1]} {number}"
    )


def _answer(command: str, point: Point) -> Point:
    declared = find_command(command)
    assert declared is not None
    try:
        found = _threshold(**point) if command == "threshold" else frozen(declared.function(**point))
    except InputError as refusal:
        return {"error": str(refusal)}
    if found.get("interrupted"):
        raise KeyboardInterrupt
    return {**found, "error": None}


@isolated
def _threshold(
    kernel: Any, n: Any = None, digits: Any = 15, latent: Any = "sphere", params: Any = None, density: Any = None
) -> Point:
    """The values, and the laws that all n share. The other keys would cost several times as much."""
    read = _read_once(kernel, tuple((params or {}).items()), density)
    found, laws = threshold(read, n, digits=digits, latent=latent), _laws(read, read_digits(digits), latent)
    parts = {name: FrozenMap({"value": getattr(found, name).value, **laws[name]}) for name in _THRESHOLDS}
    return {"kernel": found.kernel, "latent": found.latent, "n": found.n, **parts, "notes": found.notes_on_values()}


@lru_cache(maxsize=8, typed=True)
def _read_once(kernel: Any, params: tuple[tuple[str, Any], ...], density: Any) -> Kernel:
    return read_kernel(kernel, dict(params), density)


@lru_cache(maxsize=256)
def _laws(kernel: Kernel, digits: int, latent: str) -> dict[str, Point]:
    try:
        found = threshold(kernel, digits=digits, latent=latent)
    except InputError as refusal:
        return dict.fromkeys(
            _THRESHOLDS, {"law": None, "degree": None, "status": "conjectured", "reason": str(refusal)}
        )
    return {
        name: {key: getattr(getattr(found, name), key) for key in ("law", "degree", "status", "reason")}
        for name in _THRESHOLDS
    }
