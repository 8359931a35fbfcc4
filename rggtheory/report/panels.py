"""Each figure, drawn on one pair of axes."""

from __future__ import annotations

import math
from collections import defaultdict
from itertools import chain, pairwise
from typing import Any

import numpy as np
import sympy as sp
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ..errors import InputError
from ..formulas.numbers import decimal_of
from ..formulas.symbols import N
from ..graphs.models import kernel_at
from ..isolation import isolated
from ..spaces.registry import read_space
from .figures import STYLES, kernel_title, literal
from .headlines import follow
from .rows import label as as_typed
from .text import formula
from .typesetting import mathematics

_BOUNDARIES = (("d_test", r"$d_{\mathrm{test}}$", 2.4), ("d_est", r"$d_{\mathrm{est}}$", 1.2))
_OTHER_TESTS = {
    "four_cycle": ("4-cycles", "#d55e00"),
    "wedge": ("wedges", "#009e73"),
    "scan": ("the scan", "#cc79a7"),
    "doubled_edge": ("squared edges", "#cc79a7"),
}
_RANKED = 16  # graphs in a figure
_REGIONS = (
    ("recoverable", "#9ecae1", "..."),
    ("detectable", "#deebf7", "//"),
    ("detectable, but not by triangles", "#fdd9b5", "\\\\"),
    ("no known test detects", "white", ""),
)


@isolated
def _float(value: Any) -> float:
    return (
        math.nan
        if not isinstance(value, (int, sp.Expr)) or getattr(value, "free_symbols", None)
        else float(value if isinstance(value, int) else decimal_of(value, 17))
    )


@isolated
def _log10(value: sp.Expr | None) -> float:
    """Of the size. It may lie beyond the range of a double."""
    return math.nan if value is None or value == 0 else float(sp.log(abs(decimal_of(value, 17)), 10).evalf())


def _powers_of_ten(ax: Axes) -> None:
    ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    ax.yaxis.set_major_formatter(lambda y, _: f"$10^{{{y:g}}}$")


def _line_style(status: str | None) -> str:
    return "-" if status == "proved" else "--"


def _regions(ax: Axes, x: Any, bottom: float, boundaries: list[Any], top: float) -> None:
    """Those of recovery, of triangles, and of the furthest test."""
    heights = np.maximum.accumulate([np.clip(np.nan_to_num(y, nan=bottom), bottom, top) for y in boundaries])
    for (name, colour, hatch), (a, b) in zip(_REGIONS, pairwise([bottom, *heights, top]), strict=True):
        if np.any(a < b):
            style: dict[str, Any] = {
                "facecolor": colour,
                "hatch": hatch,
                "edgecolor": "#999999",
                "linewidth": 0 if hatch else 0.5,
            }
            ax.fill_between(x, a, b, label=name, **style)
    ax.set(xlim=(x[0], x[-1]), ylim=(bottom, top))


def _other_tests(ax: Axes, x: Any, curves: dict[str, Any], bottom: float) -> Any:
    """Draw each that passes the triangles somewhere, and return the furthest reach."""
    furthest = triangles = np.nan_to_num(curves["d_test"], nan=bottom)
    for name, (label, colour) in _OTHER_TESTS.items():
        if name in curves and np.any(curves[name] > triangles + 1e-9):
            ax.plot(x, curves[name], "-.", color=colour, linewidth=1.6, label=label)
            furthest = np.fmax(furthest, curves[name])
    return furthest


def regions(result: Any, ax: Axes) -> None:
    if len(result.exponent_symbols) == 2:
        from .plane import two_exponents

        two_exponents(result, ax)
        return
    (_plane if result.exponent_symbol is None else _phases)(result, ax)
    ax.set_title(f"$K$ = {kernel_title(result.kernel)}")
    ax.legend(loc="upper left", **({} if result.exponent_symbol is None else {"bbox_to_anchor": (1, 1)}))


def _plane(result: Any, ax: Axes) -> None:
    ns, found = zip(*result.against_n(), strict=True)
    sizes, names = np.array(ns, float), {"d_test", "d_est"}.union(*found)
    curves = {name: np.array([_float(x.get(name)) for x in found]) for name in names}
    if any(np.isinf(x).any() for x in curves.values()):
        raise InputError("the geometry shows in every dimension, so there is no boundary to draw")
    ax.set(xscale="log", yscale="log", xlabel="vertices $n$", ylabel="dimension $d$")
    furthest = _other_tests(ax, sizes, curves, 2)
    _regions(ax, sizes, 2, [curves["d_est"], curves["d_test"], furthest], max(20, *furthest) ** 1.15 * 3)
    for name, symbol, width in _BOUNDARIES:
        status = getattr(result, name).status
        label = f"{symbol}, {'order proved' if status == 'proved' else status}"
        ax.plot(sizes, curves[name], _line_style(status), color="black", linewidth=width, label=label)
    if result.d_test.value is not None:
        ax.plot(float(result.n), _float(result.d_test.value), "o", color="black", label=f"$n$ = {float(result.n):g}")


def _exponents(rows: Any, key: str, symbol: sp.Symbol, x: Any) -> Any:
    """Of n, in each row's formula; NaN where there is none."""
    found = np.full(len(x), math.nan)
    for row in rows:
        inside, exponent = (float(row.low) < x) & (x < float(row.high)), getattr(row, key)
        if exponent not in (None, sp.oo) and inside.any():
            exponent = exponent if key == "exponent" else sp.powsimp(exponent).as_powers_dict()[N]
            found[inside] = [float(sp.S(exponent).subs(symbol, a)) for a in x[inside]]
    return found


def _phases(result: Any, ax: Axes) -> None:
    symbol, brackets = result.exponent_symbol, result.d_test.brackets
    names = ["d_test", "d_est", "four_cycle", "wedge", *["scan"] * any(x.test == "scan" for x in result.reach.phases)]
    phases = {name: getattr(result, name).phases for name in names}
    rows = [*chain(*phases.values()), *brackets]
    ends = [float(x) for row in rows for x in (row.low, row.high) if x.is_finite] or [0]
    margin = max(max(ends) - min(ends), 1) / 4
    beside = [end + y for end in ends for y in (-1e-9, 1e-9)]
    x = np.unique([*np.linspace(min(ends) - margin, max(ends) + margin, 200), *beside])
    curves = {name: _exponents(part, "exponent", symbol, x) for name, part in phases.items()}
    for name, label, width in _BOUNDARIES:
        for phase in phases[name]:
            ax.plot(
                x, _exponents([phase], "exponent", symbol, x), _line_style(phase.status), color="black", linewidth=width
            )
        ax.plot([], [], color="black", linewidth=width, label=label)
    furthest = _other_tests(ax, x, curves, 0)
    lower, upper = (_exponents(brackets, key, symbol, x) for key in ("lower", "upper"))
    _regions(ax, x, 0, [curves["d_est"], curves["d_test"], furthest], np.nanmax([0.5, *furthest, *upper / 1.3]) * 1.5)
    ax.plot(x, upper, ":", color="#0072b2", linewidth=1.8, label="proved undetectable above")
    ax.plot(x, lower, color="#0072b2", linewidth=5, alpha=0.3, label="proved detectable below")
    for phase in phases["d_test"]:
        if phase.exponent is None and phase.low < phase.high and "does not grow" not in str(phase.reason):
            span = (max(float(phase.low), x[0]), min(float(phase.high), x[-1]))
            ax.axvspan(*span, color="#bbbbbb", label="no kernel or law")
    statuses = " or ".join(sorted({phase.status for phase in chain(*phases.values())} & {"conjectured", "refuted"}))
    ax.plot([], [], "--", color="black", label=statuses or None)
    ax.set(xlabel=f"exponent ${mathematics(symbol, 3)}$", ylabel=r"$\log d\,/\log n$")


def ranking(result: Any, ax: Axes) -> None:
    """By the most that was asked for: the signal, the reach at n, or the exponent of the law."""
    key = "law" if result.n is None else "value" if result.d is None else "signal"
    rows = [x for x in result.rows if getattr(x, key) not in (None, sp.oo)][:_RANKED]
    if not rows:
        raise InputError("no graph has a reach to draw")
    if key == "law":
        sizes = [_float(sp.powsimp(x.law).as_powers_dict()[N]) for x in rows]
    else:
        sizes = [abs(_float(getattr(x, key))) for x in rows]
    ax.barh([literal(x.name) for x in rows], sizes, color="#9ecae1", edgecolor="black", log=key != "law")
    ax.invert_yaxis()
    ax.tick_params(axis="y", labelsize="small")
    at = "".join(f", ${name}$ = {_float(x):g}" for name, x in (("n", result.n), ("d", result.d)) if x and key != "law")
    labels = {"law": r"reach, as $\log d\,/\log n$", "value": "reach $d$", "signal": "|signal|, in null deviations"}
    ax.set(xlabel=labels[key], title=f"$K$ = {kernel_title(result.kernel)}{at}")


def kernel(result: Any, ax: Axes) -> None:
    sketch, d = result.sketch(), float(result.d)
    reach = min(1, max(6 / math.sqrt(d), 1.3 * min(map(abs, sketch.cuts), default=0)))
    t = np.linspace(-reach, reach, 1201)[1:-1]
    density, other = np.exp([read_space(result.latent).log_density(x, d) for x in t]), ax.twinx()
    shade = other.fill_between(t, density / density[len(t) // 2], color="#c6dbef", label="density of $T$ (no scale)")
    other.set(yticks=[], ylim=(0, 1.5 if d >= 3 else 4))
    with np.errstate(all="ignore"):
        (line,) = ax.plot(t, kernel_at(sketch, t), color="black", label="$K(t)$")
    ax.set(
        zorder=other.get_zorder() + 1,
        facecolor="none",
        xlabel="inner product $t$",
        ylabel="$K(t)$",
        xlim=(-reach, reach),
    )
    ax.locator_params(axis="x", nbins=5)
    ax.set_title(f"{kernel_title(result.kernel)}, $d$ = {d:g}")
    ax.legend(handles=[line, shade], loc="upper left")


def _by_sign(ax: Axes, values: dict[int, sp.Expr], heights: dict[int, float]) -> None:
    for side, name, face in ((1, "positive", "black"), (-1, "negative", "white")):
        if degrees := [k for k, x in values.items() if side * isolated(decimal_of)(x, 5) > 0]:
            ax.plot(degrees, [heights[k] for k in degrees], "o", color="black", markerfacecolor=face, label=name)
    _powers_of_ten(ax)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set_xlabel("degree $k$ (zeros left out)")
    if values:
        ax.legend(loc="upper right")


def _nonzero(result: Any) -> dict[int, sp.Expr]:
    result.sketch()
    return {k: x for k, x in enumerate(result.eigenvalues) if x}


def eigenvalues(result: Any, ax: Axes) -> None:
    _by_sign(ax, values := _nonzero(result), {k: _log10(x) for k, x in values.items()})
    ax.set(ylabel=r"$|\lambda_k|$", title="Eigenvalues")


def shares(result: Any, ax: Axes) -> None:
    values, whole, name = _nonzero(result), _log10(result.traces[3]), "K" if result.raw else r"\kappa"
    _by_sign(ax, values, {k: _log10(result.multiplicities[k]) + 3 * _log10(x) - whole for k, x in values.items()})
    ax.set(
        ylabel=rf"$N_k|\lambda_k|^3\,/\,|\mathrm{{tr}}\,{name}^3|$",
        title=rf"Each degree's share of $\mathrm{{tr}}\,{name}^3$",
    )


def lemmas(result: Any, ax: Axes) -> None:
    if result.degree is None or result.r.free_symbols:
        raise InputError("the lemmas are about polynomials at a given r: give a degree to cut the kernel to")
    curves: dict[str, list[tuple[int, float]]] = defaultdict(list)
    for d, values in result.against_d():
        for name, value in zip((r"$|a_\ell|$", "Lemma 8", "Lemma 9"), values, strict=True):
            curves[name] += [(d, _log10(value))] if value and value.is_number else []
    if not any(curves.values()):
        raise InputError("a figure needs numbers: set the kernel's parameters")
    for (name, points), style in zip(curves.items(), STYLES, strict=False):
        if points:
            ax.plot(*np.array(points, float).T, label=name, **style)
    _powers_of_ten(ax)
    ax.set(xscale="log", xlabel="dimension $d$", ylabel="size, and bounds where they apply")
    graph = literal(result.graph or "no edge")
    ax.set_title(f"{kernel_title(result.kernel)}\n$k$ = {result.k}, {graph}, $r$ = {formula(result.r)}")
    ax.legend()


def power_curve(result: Any, ax: Axes, trials: int | None = None) -> None:
    n, level, (sizes, chances) = int(result.n or 0), result.level, zip(*result.against_d(), strict=True)
    ax.plot(sizes, curve := list(map(_float, chances)), color="black", label="normal approximation")
    if points := result.simulated(sizes[1 :: len(sizes) // 7 + 1], trials):
        x, y, errors = np.array([(d, _float(power), 2 * _float(error)) for d, _, power, error in points], float).T
        label = f"{points[0][1]} simulated graphs, with 2 standard errors"
        ax.errorbar(x, y, errors, fmt="o", color="#0072b2", markerfacecolor="white", capsize=3, label=label)
    ax.axhline(float(level), color="#777777", linestyle=":", label="level")
    ax.plot(float(result.d), _float(result.power), "s", color="black", label=f"$d$ = {float(result.d):.4g}")
    ax.set(
        xscale="log",
        xlabel="dimension $d$",
        ylabel="power",
        ylim=(0, 1.04),
        title=f"{kernel_title(result.kernel)}, $n$ = {n}",
    )
    ax.legend(loc="upper right" if curve[len(curve) // 2] < 0.7 else "lower left")


def _name(argument: str) -> str:
    is_symbol = argument.startswith("params.") or argument in ("n", "d", "p", "k", "r", "beta", "gamma")
    return f"${mathematics(sp.Symbol(argument.removeprefix('params.')), 3)}$" if is_symbol else argument


def _setting(argument: str, value: sp.Expr | str) -> str:
    return kernel_title(str(value)) if argument == "kernel" else f"{_name(argument)} = {literal(as_typed(value))}"


def sweep_curves(result: Any, ax: Axes, y: str | None = None) -> None:
    layout, rows = result.layout, [row for row in result.rows if not row["error"]]
    numeric = sorted(layout.numeric(rows), key=lambda name: -len({row[name] for row in rows}))
    answers = [
        x
        for x in layout.answers
        if x.path not in layout.arguments
        and any(_float(follow(row, x.path)) > 0 or _float(follow(row, x.path)) < 0 for row in rows)
    ]
    if not numeric or not (y or answers):
        raise InputError("a figure needs a sweep over numbers, with numbers for answers")
    x, path, curves = numeric[0], y or answers[0].path, defaultdict(list)
    for row in rows:
        name = ", ".join(_setting(key, row[key]) for key in layout.arguments if key != x)
        curves[name].append((_float(row[x]), _float(follow(row, path))))
    for i, (name, points) in enumerate(curves.items()):
        ax.plot(*np.array(sorted(points)).T, label=name, **STYLES[i % len(STYLES)])
    everything = np.array([point for points in curves.values() for point in points]).T
    scales = [
        "log" if np.nanmin(values) > 0 and np.nanmax(values) > 50 * np.nanmin(values) else "linear"
        for values in everything
    ]
    symbol = next((f"${answer.symbol}$" for answer in layout.answers if answer.path == path), literal(path))
    ax.set(xscale=scales[0], yscale=scales[1], xlabel=_name(x), ylabel=symbol)
    kernels = {str(row["kernel"]).partition(" with ")[0] for row in rows if row.get("kernel")}
    is_set = any(name.startswith("params.") for name in layout.arguments)
    subject = kernel_title(min(kernels) if is_set else rows[0]["kernel"]) if len(kernels) == 1 else ""
    ax.set_title(f"{symbol} against {_name(x)}" + f", for $K$ = {subject}" * bool(subject))
    if len(curves) > 1:
        ax.legend()
