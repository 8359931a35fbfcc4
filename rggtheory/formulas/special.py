"""The special functions that a formula may hold. Only the last argument of each may depend on t."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import sympy as sp
from flint import acb, arb

_NAN = acb(arb.nan())


class Special(NamedTuple):
    """`at` is finite only on a box where the function is analytic. The zeros of `critical` are where it may not be."""

    at: Callable[..., acb]
    critical: Callable[..., list[sp.Expr]]
    in_scipy: str


def _off_cut(*places: acb) -> bool:
    """Whether each avoids the negative numbers, or is a real number that is not negative."""
    return all(x.imag.is_zero() and x.real >= 0 or x.sqrt(analytic=True).is_finite() for x in places)


def _bessel(kind: str) -> Special:
    def at(order: acb, x: acb) -> acb:
        is_entire = kind in "ij" and order.is_exact() and order.contains_integer()
        return getattr(x, f"bessel_{kind}")(order) if is_entire or _off_cut(x) else _NAN

    return Special(at, lambda order, x: [] if kind in "ij" and order.is_Integer else [x], f"{kind}v")


def _erfinv(x: acb) -> acb:
    """Its Taylor coefficients are positive, so on a disc its slope is largest at the radius."""
    if x.imag.is_zero():
        return acb(x.real.erfinv())
    slope = (abs(x).upper().erfinv() ** 2).exp() * arb.pi().sqrt() / 2
    change = arb(0, abs(x - x.real.mid()) * slope) if slope.is_finite() else arb.nan()
    return acb(x.real.mid().erfinv() + change, change)


def _incomplete_beta(a: acb, b: acb, low: acb, high: acb) -> acb:
    if not _off_cut(low, 1 - low, high, 1 - high):
        return _NAN
    return high.beta_lower(a, b, regularized=1) - low.beta_lower(a, b, regularized=1)


def _zeta(s: acb, *start: acb) -> acb:
    return s.zeta(*start) if all(x.real > 0 for x in start) else _NAN


SPECIAL: dict[str, Special] = {
    **{f"bessel{kind}": _bessel(kind) for kind in "ijky"},
    "gamma": Special(acb.gamma, lambda x: [x], "gamma"),
    "polygamma": Special(lambda k, x: x.polygamma(k), lambda k, x: [x], "polygamma"),
    "zeta": Special(_zeta, lambda *x: [x[-1] - (len(x) == 1) * 1], "zeta"),
    "erfinv": Special(_erfinv, lambda x: [x - 1, x + 1], "erfinv"),
    "betainc_regularized": Special(_incomplete_beta, lambda a, b, low, x: [x, x - 1], "betainc"),
}


def special_at(name: str, *arguments: Any) -> acb:
    """Of balls. A function that is only `Given` has values on the real line alone."""
    if name == "Given":
        source, *others = arguments
        return acb(source.at(*others)) if all(isinstance(x, arb) for x in others) else _NAN
    boxes = list(map(acb, arguments))
    return SPECIAL[name].at(*boxes) if all(x.is_finite() for x in boxes) else _NAN
