"""The nodes of the tanh-sinh rule, which crowd towards both ends so fast that singularities there do no harm."""

from __future__ import annotations

from functools import lru_cache
from itertools import count

from ..isolation import mp
from .estimate import mpf


def tanh_sinh_nodes(low: mpf, high: mpf, level: int, reach: int, only_new: bool = False) -> list[tuple[mpf, mpf]]:
    """Points and weights for the step 2^-level, ascending, up to 2^-reach of the width from each end.

    `only_new` leaves out those of the level before.
    """
    width, rule = high - low, _unit_rule(level, reach, only_new, mp.prec)
    half = [(width * share, width * weight) for share, weight in rule]
    middle = [] if only_new else [((low + high) / 2, mp.ldexp(width * mp.pi, -level - 2))]
    return [*[(low + x, weight) for x, weight in reversed(half)], *middle, *[(high - x, weight) for x, weight in half]]


@lru_cache(maxsize=32)
def _unit_rule(level: int, reach: int, only_new: bool, precision: int) -> list[tuple[mpf, mpf]]:
    """On [0, 1], from the middle down."""
    step, least, rule = mp.ldexp(1, -level), mp.ldexp(1, -reach), []
    for j in count(1, 2 if only_new else 1):
        growth = mp.exp(j * step)
        share = 1 / (1 + mp.exp(mp.pi / 2 * (growth - 1 / growth)))
        if share < least:
            break
        rule.append((share, step * mp.pi / 2 * (growth + 1 / growth) * share * (1 - share)))
    return rule
