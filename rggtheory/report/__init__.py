"""Results for people: as plain text with the answer first, as LaTeX, and as figures."""

from __future__ import annotations

import importlib
from typing import Any

_MODULES = {
    "Thresholds": "threshold",
    **dict.fromkeys(("Spectrum", "Expansion"), "spectrum"),
    **dict.fromkeys(("Wick", "Moment"), "proof"),
    **dict.fromkeys(("Anisotropic", "Distance"), "gaussian"),
    **dict.fromkeys(("Power", "Simulation", "Detection"), "graphs"),
}


def render(result: Any) -> str:
    """Each class of result has a function named after it, whose module loads on first use."""
    name = type(result).__name__
    blocks = getattr(importlib.import_module(f".{_MODULES[name]}", __name__), f"{name.lower()}_report")(result)
    return "\n\n".join("\n".join(block) for block in blocks if block)
