"""Spectra and detection thresholds of high-dimensional random geometric graphs.

Join n random points in d dimensions, each pair with probability K(<x, y>). Start with `threshold`:

>>> import rggtheory as rgg
>>> rgg.threshold("logistic(t)").d_test.law
sqrt(2)*n**(3/4)/4

Up to which d geometry shows    threshold; anisotropic, dim3, dim4 and distance for Gaussian points
Which test sees furthest        patterns
The mathematics behind that     spectrum, expand, moment, wick, and the functions of `proof`
Graphs of a given size          power, simulate, sample
Your own network                detect, embed
mpf in and out                  the functions of `mp`
Tables, and stored values       sweep, parse

Each has its own help. Most return a frozen result, which prints as a report, and has `to_dict`, `to_latex` and `plot`.
Bad input raises `InputError`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from .errors import InputError
from .jobs import HOMES
from .lazy import loader

if TYPE_CHECKING:
    from . import mp as mp
    from . import proof as proof
    from .jobs.anisotropic import *  # noqa: F403
    from .jobs.detect import *  # noqa: F403
    from .jobs.distance import *  # noqa: F403
    from .jobs.embed import *  # noqa: F403
    from .jobs.expand import *  # noqa: F403
    from .jobs.moment import *  # noqa: F403
    from .jobs.parse import *  # noqa: F403
    from .jobs.patterns import *  # noqa: F403
    from .jobs.power import *  # noqa: F403
    from .jobs.simulate import *  # noqa: F403
    from .jobs.spectrum import *  # noqa: F403
    from .jobs.sweep import *  # noqa: F403
    from .jobs.threshold import *  # noqa: F403
    from .jobs.wick import *  # noqa: F403
    from .thresholds.norm_ratios import *  # noqa: F403


__version__ = "0.3.0.dev0"
_HOMES = {name: f"jobs.{module}" for module, names in HOMES.items() for name in (module, *names.split())}
_HOMES |= dict.fromkeys(("dim3", "dim4"), "thresholds.norm_ratios")
__all__ = ["InputError"]
__all__ += sorted(_HOMES)
__getattr__, __dir__ = loader(__name__, {**_HOMES, "mp": "mp", "proof": "proof", "thresholds": "thresholds"})
