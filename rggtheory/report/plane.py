"""The figure of a phase diagram in two exponents."""

from __future__ import annotations

from typing import Any

import sympy as sp

from ..errors import InputError
from ..thresholds.phases import NO_KERNEL
from .figures import kernel_title
from .typesetting import mathematics

_COLOURS = ("#9ecae1", "#fdd0a2", "#a1d99b", "#dadaeb", "#fcbba1", "#fff7bc")
_HATCHES = {"conjectured": "..", "refuted": "xx"}


def two_exponents(result: Any, ax: Any) -> None:
    """Each law of d_test has a colour, and each status but `proved` a hatching."""
    regions = [x for x in result.d_test.regions if x.reason != NO_KERNEL]
    if not regions:
        raise InputError("no exponents give a kernel, so there is nothing to draw")
    orders = list(dict.fromkeys((x.exponent, x.log_exponent) for x in regions if x.exponent))
    labels = set[str]()
    for x in regions:
        order = (x.exponent, x.log_exponent)
        colour = (
            _COLOURS[orders.index(order) % len(_COLOURS)] if x.exponent else "#f0f0f0" if x.exponent == 0 else "#bbbbbb"
        )
        name = _order(*order) if x.exponent else "bounded" if x.exponent == 0 else "no law"
        label = ", ".join(filter(None, [name, x.status]))
        style = {"facecolor": colour, "edgecolor": "#555555", "hatch": _HATCHES.get(x.status), "linewidth": 0.8}
        ax.fill(
            *[list(map(float, y)) for y in zip(*x.corners, strict=True)],
            label=None if label in labels else label,
            **style,
        )
        labels.add(label)
    near = [(0.0, 0.0), *[(float(a), float(b)) for x in regions for a, b in x.corners if max(abs(a), abs(b)) < 100]]
    across, up = ((min(x) - 0.25, max(x) + 0.5) for x in zip(*near, strict=True))
    a, b = (f"${mathematics(x, 3)}$" for x in result.exponent_symbols)
    ax.set(xlim=across, ylim=up, xlabel=a, ylabel=b, title=f"$K$ = {kernel_title(result.kernel)}")
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), title=r"$d_{\mathrm{test}}$")


def _order(exponent: sp.Expr, log_exponent: sp.Expr) -> str:
    log = rf"(\log n)^{{{mathematics(log_exponent, 3)}}}" if log_exponent else ""
    return r"$\infty$" if exponent is sp.oo else f"$n^{{{mathematics(exponent, 3)}}}{log}$"
