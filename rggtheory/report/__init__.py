"""Results for people: as plain text with the answer first, as LaTeX, and as figures."""

from __future__ import annotations

import importlib
from typing import Any

# Each class of result: its command, and the module that writes its report.
_HOMES = {
    "Thresholds": ("threshold", "threshold"),
    "KernelSpectrum": ("spectrum", "spectrum"),
    "Expansion": ("expand", "spectrum"),
    "Wick": ("wick", "proof"),
    "Moment": ("moment", "proof"),
    "Anisotropic": ("anisotropic", "gaussian"),
    "Distance": ("distance", "gaussian"),
    "Power": ("power", "graphs"),
    "Simulation": ("simulate", "graphs"),
    "Detection": ("detect", "graphs"),
    "Sweep": ("sweep", "rows"),
}
COMMANDS = {name: command for name, (command, _) in _HOMES.items()}


def render(result: Any) -> str:
    """Each class of result has a function named after it, whose module loads on first use."""
    name = type(result).__name__
    blocks = getattr(importlib.import_module(f".{_HOMES[name][1]}", __name__), f"{name.lower()}_report")(result)
    return "\n\n".join("\n".join(block) for block in blocks if block)
