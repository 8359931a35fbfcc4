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
    from .jobs.anisotropic import anisotropic as anisotropic
    from .jobs.anisotropic import dim3 as dim3
    from .jobs.anisotropic import dim4 as dim4
    from .jobs.detect import detect as detect
    from .jobs.distance import distance as distance
    from .jobs.embed import embed as embed
    from .jobs.expand import expand as expand
    from .jobs.moment import moment as moment
    from .jobs.parse import parse as parse
    from .jobs.power import power as power
    from .jobs.simulate import sample as sample
    from .jobs.simulate import simulate as simulate
    from .jobs.spectrum import spectrum as spectrum
    from .jobs.sweep import sweep as sweep
    from .jobs.threshold import threshold as threshold
    from .jobs.wick import wick as wick

__version__ = "0.3.0.dev0"
_JOBS = (
    "anisotropic",
    "detect",
    "distance",
    "embed",
    "expand",
    "moment",
    "parse",
    "power",
    "simulate",
    "spectrum",
    "sweep",
    "threshold",
    "wick",
)
_HOMES = {
    **{name: f"jobs.{name}" for name in _JOBS},
    **dict.fromkeys(("dim3", "dim4"), "jobs.anisotropic"),
    "sample": "jobs.simulate",
}
__all__ = ["InputError", *sorted(_HOMES)]
__getattr__, __dir__ = loader(__name__, {**_HOMES, "proof": "proof", "thresholds": "thresholds"})
