"""One module a job: read the arguments, ask the layers below, and return a frozen result."""

from __future__ import annotations

import importlib

from ..declaration import Command

HOMES = {  # each module, with the function of that name; and its further public names
    "threshold": "Thresholds Threshold FurthestReach Phase ProvedBracket FurthestTest TheoremCheck",
    "patterns": "Patterns PatternRow",
    "spectrum": "KernelSpectrum",
    "expand": "Expansion",
    "wick": "Wick Bound WickTerm",
    "moment": "Moment",
    "anisotropic": "Anisotropic Crossing",
    "distance": "Distance Reach",
    "power": "Power",
    "simulate": "Simulation Statistic Measured Recovery Sample sample",
    "detect": "Detection SameDegrees Dimension Count ReadAs",
    "sweep": "Sweep",
    "embed": "",
    "parse": "",
}


def find_command(name: object) -> Command | None:
    """Only that job is loaded."""
    module = importlib.import_module(f".{name}", __name__) if isinstance(name, str) and name in HOMES else None
    return getattr(getattr(module, str(name), None), "command", None)


def commands() -> dict[str, Command]:
    return {name: found for name in HOMES if (found := find_command(name))}
