"""The standard normal tail and its inverse, on balls."""

from __future__ import annotations

from flint import arb


def quantile(p: arb) -> arb:
    """The z that a standard normal variable passes with probability p."""
    return arb(2).sqrt() * (2 * p).erfcinv() if p < 0.75 else -arb(2).sqrt() * (2 - 2 * p).erfcinv()


def tail(z: arb) -> arb:
    return (z / arb(2).sqrt()).erfc() / 2
