"""The nodes of the tanh-sinh rule, which crowd towards both ends so fast that singularities there do no harm."""

from __future__ import annotations

from itertools import count

from ..isolation import mp
from .estimate import mpf


def tanh_sinh_nodes(low: mpf, high: mpf, level: int, reach: int, only_new: bool = False) -> list[tuple[mpf, mpf]]:
    """Points and weights for the step 2^-level, ascending, up to 2^-reach of the width from each end.

    `only_new` leaves out those of the level before.
    """
    step, least, width = mp.ldexp(1, -level), mp.ldexp(1, -reach), high - low
    lower, upper = [], []
    for j in count(1, 2 if only_new else 1):
        growth = mp.exp(j * step)
        share = 1 / (1 + mp.exp(mp.pi / 2 * (growth - 1 / growth)))
        if share < least:
            break
        weight = step * mp.pi / 2 * (growth + 1 / growth) * width * share * (1 - share)
        lower.append((low + width * share, weight))
        upper.append((high - width * share, weight))
    middle = [] if only_new else [((low + high) / 2, step * width * mp.pi / 4)]
    return [*reversed(lower), *middle, *upper]
