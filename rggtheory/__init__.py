"""Spectra and detection thresholds of high-dimensional random geometric graphs.

>>> import rggtheory as rgg
>>> rgg.threshold("logistic(t)").d_test.law
sqrt(2)*n**(3/4)/4
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

from .errors import InputError

if TYPE_CHECKING:
    from .jobs.expand import expand
    from .jobs.parse import parse
    from .jobs.spectrum import spectrum
    from .jobs.threshold import threshold

__version__ = "0.1.0"
__all__ = ["InputError", "expand", "parse", "spectrum", "threshold"]


def __getattr__(name: str) -> object:
    """Each job, and sympy with it, loads on first use."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return globals().setdefault(name, getattr(importlib.import_module(f".jobs.{name}", __name__), name))


def __dir__() -> list[str]:
    return list(__all__)
