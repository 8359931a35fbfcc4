"""Raise Arb's precision until a ball is tight enough, for quantities that are finite sums and products."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress

from flint import arb, ctx

from .estimate import EXACT, UNKNOWN, Estimate, Exhausted, from_ball

_MOST_BITS = 500_000


def refine(enclose: Callable[[], arb], bits: int) -> Estimate:
    """To `bits` right bits; or as near as it gets, if more precision stops helping."""
    best, precision = UNKNOWN, bits + 32
    with suppress(Exhausted):
        while precision < _MOST_BITS:
            with ctx.workprec(precision):
                enclosure = enclose()
            found = estimate_of(enclosure)
            stalled = found.error > best.error - 8 or found is UNKNOWN and precision > 8 * bits + 4096
            best = min(found, best, key=lambda x: x.error)
            if best.accuracy >= bits or stalled:
                break
            precision += bits - int(best.accuracy) + 24 if best.accuracy > 0 else precision + 64
    return best


def estimate_of(x: arb) -> Estimate:
    return from_ball(x) if x.is_finite() else UNKNOWN


def as_ball(x: Estimate) -> arb:
    sign, mantissa, exponent, _ = x.value._mpf_
    centre = arb((int(-mantissa if sign else mantissa), exponent))
    return centre if x.error == EXACT else widened(centre, power_of_two(x.error))


def power_of_two(exponent: float) -> arb:
    """At least 2^exponent."""
    return arb(0) if exponent == EXACT else arb.pos_inf() if exponent == math.inf else arb((1, math.ceil(exponent)))


def widened(centre: arb, error: arb) -> arb:
    return centre + error * arb(0, 1)
