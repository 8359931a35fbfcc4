"""Interpolation at Chebyshev's points on [-1, 1], ends included."""

from __future__ import annotations

from functools import lru_cache

from flint import acb, arb, arb_poly, ctx, fmpq, fmpz_poly


def chebyshev_points(n: int) -> list[arb]:
    """n + 1 of them, descending."""
    return [arb.cos_pi_fmpq(fmpq(j, n)) for j in range(n + 1)]


def chebyshev_coefficients(values: list[arb]) -> list[arb]:
    """Of the polynomial through the midpoints of the values."""
    n = len(values) - 1
    found = acb.dft([acb(x.mid()) for x in (*values, *values[-2:0:-1])])
    return [(x.real / (n if 0 < j < n else 2 * n)).mid() for j, x in enumerate(found[: n + 1])]


def in_powers(coefficients: list[arb]) -> arb_poly:
    """It cancels 1.3 bits a degree, which the precision of its use must allow for."""
    with ctx.extraprec(2 * len(coefficients)):
        return sum((arb_poly(_chebyshev(j)) * x for j, x in enumerate(coefficients)), arb_poly())


_chebyshev = lru_cache(maxsize=512)(fmpz_poly.chebyshev_t)
