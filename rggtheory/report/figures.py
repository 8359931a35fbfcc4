"""What all figures share. Lines differ in style and regions in hatching, so that grey loses nothing."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from .rows import create
from .typesetting import kernel_in_dollars

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Panel = Callable[..., None]
_WIDEST_TITLE = 350  # points
STYLES: list[dict[str, Any]] = [
    {"color": colour, "marker": marker, "linestyle": line, "markersize": 4}
    for colour, marker, line in zip(
        ("black", "#0072b2", "#d55e00", "#009e73", "#777777"),
        "os^Dv",
        ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1))),
        strict=True,
    )
]


def require_matplotlib() -> Any:
    try:
        return importlib.import_module("matplotlib.figure")
    except ImportError:
        raise InputError("figures need matplotlib: run pip install matplotlib") from None


def literal(text: object) -> str:
    """matplotlib would read what lies between dollars as mathematics."""
    return (str(text) if len(str(text)) <= 70 else f"{str(text)[:67]}...").replace("$", r"\$")


def kernel_title(text: str) -> str:
    """As mathematics, unless it is too long for a title, or matplotlib lacks a command in it, as it does for cases."""
    from matplotlib.mathtext import MathTextParser

    title = kernel_in_dollars(text, literal)
    try:
        return title if MathTextParser("path").parse(title).width < _WIDEST_TITLE else literal(text)
    except ValueError:
        return literal(text)


def _panels(result: Any, kind: str | None) -> list[Panel]:
    from . import panels

    if not (names := result.view.panels):
        raise InputError("this result has no figure: sweep it over an argument, and plot that")
    if kind is not None and kind not in names:
        raise InputError(f"the kinds of figure here are {', '.join(names)}")
    return [getattr(panels, name) for key, name in names.items() if kind in (None, key)]


def _draw(result: Any, panels: list[Panel], new_figure: Callable[..., Any], options: Mapping[str, Any]) -> Any:
    figure = new_figure(figsize=(6.4 if len(panels) == 1 else 4.4 * len(panels), 4.2), layout="constrained")
    for panel, ax in zip(panels, figure.subplots(1, len(panels), squeeze=False)[0], strict=True):
        panel(result, ax, **options)
    return figure


def plot(result: Any, ax: Axes, kind: str | None, options: Mapping[str, Any]) -> Any:
    require_matplotlib()
    panels = _panels(result, kind)
    if ax is not None:
        panels[0](result, ax, **options)
        return ax
    axes = _draw(result, panels, importlib.import_module("matplotlib.pyplot").figure, options).axes
    return axes[0] if len(panels) == 1 else axes[: len(panels)]


def check_destination(path: str, overwrite: bool) -> None:
    """Before the work starts."""
    require_matplotlib()
    if Path(path).suffix.lower() not in (".png", ".pdf", ".svg", ".eps"):
        raise InputError("the figure's name must end in .png, .pdf, .svg or .eps")
    if not overwrite and Path(path).expanduser().exists():
        create(path, False)


def save(result: Any, path: str, overwrite: bool) -> None:
    figure = _draw(result, _panels(result, None), require_matplotlib().Figure, {})
    with create(path, overwrite, "b") as file:
        figure.savefig(file, format=Path(path).suffix[1:].lower(), dpi=150)
