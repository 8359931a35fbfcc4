"""Points and weights of the Gauss-Legendre and the tanh-sinh rule, as balls at the current precision."""

from __future__ import annotations

import math
from functools import lru_cache
from itertools import count, repeat
from typing import cast

from flint import acb, arb, arb_poly, ctx, fmpq, fmpq_poly

Nodes = list[tuple[arb, arb]]


def gauss_order(least: int) -> int:
    """One of 2, 4, ..., 16, 20, 24, 28, 32, 40, ..., so that panels share their tables."""
    unit = max(2, 1 << max(least.bit_length() - 3, 0))
    return -(-least // unit) * unit


def gauss_nodes(low: arb, high: arb, order: int) -> Nodes:
    """Of at least this order."""
    centre, half = (low + high) / 2, (high - low) / 2
    rule = [(half * x, half * weight) for x, weight in _gauss_table(gauss_order(order), _table_precision())]
    return [(centre - x, weight) for x, weight in rule] + [(centre + x, weight) for x, weight in rule]


def tanh_sinh_nodes(low: arb, high: arb, level: int, reach: int, only_new: bool = False) -> Nodes:
    """For the step 2^-level, ascending, up to 2^-reach of the width from each end. A singular end does them no harm.

    `only_new` leaves out those of the level before.
    """
    width, rule = high - low, _tanh_sinh_table(level, reach, only_new, _table_precision())
    half = [(width * share, width * weight) for share, weight in rule]
    middle = [] if only_new else [((low + high) / 2, width * arb.pi() / 2 ** (level + 2))]
    return [*[(low + x, weight) for x, weight in reversed(half)], *middle, *[(high - x, weight) for x, weight in half]]


def _table_precision() -> int:
    return -(-ctx.prec // 64) * 64


@lru_cache(maxsize=64)
def _gauss_table(order: int, precision: int) -> Nodes:
    """The positive half, on [-1, 1]."""
    with ctx.workprec(precision):
        return [arb.legendre_p_root(order, i, weight=True) for i in range(order // 2)]


@lru_cache(maxsize=64)
def _tanh_sinh_table(level: int, reach: int, only_new: bool, precision: int) -> Nodes:
    """On [0, 1], from the middle down."""
    with ctx.workprec(precision + 32):
        step, least, rule = arb(2) ** -level, arb(2) ** -reach, []
        for j in count(1, 2 if only_new else 1):
            sinh, cosh = (j * step).sinh_cosh()
            share = 1 / (1 + (arb.pi() * sinh).exp())
            if share < least:
                break
            rule.append((share, step * arb.pi() * cosh * share * (1 - share)))
    return rule


def gauss_rule(betas: list[fmpq], alphas: list[fmpq] | None = None) -> Nodes:
    """With one node more than there are betas, for p_(k+1) = (x - alpha_k) p_k - beta_k p_(k-1)."""
    previous, current = fmpq_poly(), fmpq_poly([1])
    for beta, alpha in zip([fmpq(0), *betas], alphas or repeat(fmpq(0)), strict=False):
        previous, current = current, current * fmpq_poly([-alpha, 1]) - previous * beta
    divisor, norm = arb_poly(previous * current.derivative()), arb(math.prod(betas, start=fmpq(1)))
    roots = cast(list[tuple[acb, int]], current.complex_roots())
    return [(x.real, norm / cast(arb, divisor(x.real))) for x, _ in roots]
