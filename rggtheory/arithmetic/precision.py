"""The one loop that raises precision, and its commonest uses."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from flint import arb, ctx

from ..errors import Exhausted
from .balls import UNKNOWN, accuracy, error, tighter

R = TypeVar("R")
HEADROOM = 40_000  # bits that a formula may cancel
_MOST_BITS = 500_000
_SIGN_BITS = 16_384


def raise_precision(compute: Callable[[int], R], missing: Callable[[R], float], start: int, most: int) -> R:
    """compute(bits) under a precision of as many bits, from `start` up until none is `missing`, or to the `most`.

    Where the number that is missing is not known, it is infinite.
    """
    bits = start
    while True:
        with ctx.workprec(bits):
            found = compute(bits)
            if (lack := missing(found)) <= 0 or bits >= most:
                return found
        bits = min(most, bits + int(lack) + 16 if lack < math.inf else 2 * bits + 32)


def shortfall(x: arb, bits: float) -> float:
    """Of its right bits. That is not known while even its size is in doubt."""
    return bits - reached if (reached := accuracy(x)) > 0 else math.inf


def refine(enclose: Callable[[], arb], bits: int) -> arb:
    """To `bits` right bits, or until more precision stops helping."""
    best = UNKNOWN

    def missing(found: arb) -> float:
        nonlocal best
        is_stalled = error(found) > error(best) - 8 or not found.is_finite() and ctx.prec > 8 * bits + 4096
        best = tighter(found, best)
        return 0 if is_stalled else shortfall(best, bits)

    with suppress(Exhausted):
        raise_precision(lambda _: enclose(), missing, bits + 32, _MOST_BITS)
    return best


def decide_sign(enclose: Callable[[], arb], most: int = _SIGN_BITS) -> int | None:
    """0 if the number never parts from zero, and None if it is undefined."""
    x = raise_precision(lambda _: enclose(), lambda x: 0 if x > 0 or x < 0 or x.is_zero() else 3 * ctx.prec, 64, most)
    return 1 if x > 0 else -1 if x < 0 else 0 if x.is_finite() else None
