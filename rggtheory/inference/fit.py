"""Whether a kernel, in the dimensions that a graph's triangles allow, also explains its other counts."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..spaces.protocols import Balls

_BITS = 8
_DEVIATIONS = 4.5  # at d = 2 a count may be like chi-squared on two degrees, which passes this 4 times in 1000


class Moments(NamedTuple):
    mean: float
    deviation: float


def predicted(spectrum: Balls | None, n: int, density: float) -> dict[str, Moments]:
    """Of the density, and of the z of signed wedges and of signed 4-cycles. With no spectrum, in G(n, p).

    The variance of 4-cycles has a term for each number of vertices that two of them share, bounded by traces.
    """
    p = density if spectrum is None else float(spectrum.density(_BITS))
    two, three, four, six = (0 if spectrum is None else float(spectrum.trace(m, _BITS)) for m in (2, 3, 4, 6))
    s = (1 - 2 * p) / math.sqrt(p * (1 - p))
    cycles = 1 + s**4 * four + 4 * n * four * (1 + s * s * two) + n * n * (4 * six / min(p, 1 - p) + two * two * four)
    return {
        "density": Moments(p, math.sqrt(p * (1 - p) / math.comb(n, 2))),
        "degrees": Moments(0, math.sqrt(max(1 + 2 * s * three, 0) + (n - 3) * four)),
        "four_cycles": Moments(math.sqrt(3 * math.comb(n, 4)) * four, math.sqrt(cycles)),
    }


def misfit(observed: dict[str, float], models: Sequence[dict[str, Moments]]) -> str | None:
    """The first count that lies outside the range of all the models."""
    for name, value in observed.items():
        ends = [x[name].mean + side * _DEVIATIONS * x[name].deviation for x in models for side in (-1, 1)]
        if value < min(ends) or value > max(ends):
            return name
    return None
