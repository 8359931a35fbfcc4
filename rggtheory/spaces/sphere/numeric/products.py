"""Products of Gegenbauer series, from the means E h P_i P_j of one factor h.

As t P_j is a weighted mean of P_(j-1) and P_(j+1), the recurrence in i gives them all from the E h P_j. It is stable,
but balls would widen by a bit a step. So it runs on midpoints, and `rounding` bounds what it loses.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count, repeat
from operator import add, mul, sub

from flint import arb, ctx

from ....arithmetic.balls import ZERO, power_of_two


def mixed_means(values: list[arb], d: arb, length: int) -> Iterator[list[arb]]:
    """For i = 0, 1, ...: the list of E h P_i P_j for j < length - i. Values that are not listed are zero."""
    down = [ZERO, *[(j / (d + (2 * j - 2))).mid() for j in range(1, length)]]
    previous = current = [x.mid() for x in values]
    for i in count():
        yield current
        above = [*current[1:], ZERO, ZERO][: length - i - 1]
        shifted = list(map(add, above, map(mul, down, map(sub, [ZERO, *current], above))))
        change = map(mul, repeat((i / (d + (i - 2))).mid() if i else ZERO), map(sub, shifted, [*previous, ZERO, ZERO]))
        previous, current = current, list(map(arb.mid, map(add, shifted, change)))


def rounding(values: list[arb], steps: int) -> arb:
    """Of each mean in that many rows, if the values are exact."""
    return max(x.abs_upper() for x in values) * (steps + 1) ** 3 * power_of_two(4 - ctx.prec)


def times_series(c: list[arb], values: list[arb], d: arb) -> list[arb]:
    """E f h P_j for every j, where f is the sum of c_i P_i, and h has no later values than these."""
    total: list[arb] = []
    for x, row in zip(c, mixed_means(values, d, len(values) + 2 * len(c)), strict=False):
        total = list(map(add, [*total, *[ZERO] * (len(row) - len(total))], map(mul, repeat(x), row)))
    return total


def triple_sums(f: list[arb], g: list[arb], values: list[arb], d: arb) -> list[arb]:
    """E f g h, with the series f and g cut at each degree in turn. h has values up to twice the last."""
    sums = [ZERO]
    for i, row in zip(range(len(f)), mixed_means(values, d, len(values)), strict=False):
        sums.append(sums[-1] + f[i] * sum(map(mul, g[: i + 1], row)) + g[i] * sum(map(mul, f[:i], row)))
    return sums[1:]
