"""Spectra and detection thresholds of high-dimensional random geometric graphs.

>>> import rggtheory as rgg
>>> rgg.threshold("logistic(t)").d_test.law
sqrt(2)*n**(3/4)/4
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from .errors import InputError
from .lazy import loader

if TYPE_CHECKING:
    from . import proof as proof
    from .jobs.expand import expand
    from .jobs.moment import moment
    from .jobs.parse import parse
    from .jobs.spectrum import spectrum
    from .jobs.threshold import threshold
    from .jobs.wick import wick

__version__ = "0.1.0"
__all__ = ["InputError", "expand", "moment", "parse", "spectrum", "threshold", "wick"]
__getattr__, __dir__ = loader(__name__, {**{name: f"jobs.{name}" for name in __all__[1:]}, "proof": "proof"})
