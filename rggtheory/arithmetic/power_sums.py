"""Sums of powers over a range of whole numbers, at a cost that does not depend on its length."""

from __future__ import annotations

from functools import lru_cache

from flint import arb, arb_series, ctx

from ..isolation import series_length
from .balls import ZERO


@lru_cache(maxsize=64)
def power_sums(count: int, length: int, bits: int) -> tuple[list[arb], list[arb]]:
    """Of x^i for i < length, where x = (j - centre)/(count/2); and the same with signs that alternate from +.

    The sums of exp(xz) come to sinh(z)/sinh(z/count), and to cosh(z) or -sinh(z) over cosh(z/count).
    """
    with ctx.workprec(bits + length), series_length(length + 2):
        wide, narrow = (arb_series([0, x], prec=length + 2) for x in (arb(1), 1 / arb(count)))
        (sinh, cosh), (step, bend) = map(_odd_and_even, (wide.exp(), narrow.exp()))
        plain, signed = (
            arb_series(sinh[1:]) / arb_series(step[1:]),
            arb_series(cosh if count % 2 else sinh) / arb_series(bend),
        )
        side, factorials = 1 if count % 2 else -1, list(map(arb.fac_ui, range(length)))
        return [plain[i] * x for i, x in enumerate(factorials)], [
            side * signed[i] * x for i, x in enumerate(factorials)
        ]


def _odd_and_even(series: arb_series) -> list[list[arb]]:
    return [[x if i % 2 == parity else ZERO for i, x in enumerate(series.coeffs())] for parity in (1, 0)]
