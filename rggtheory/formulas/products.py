"""Put sympy products together from factors that are already in their final form."""

from __future__ import annotations

from collections import defaultdict
from functools import cmp_to_key

import sympy as sp


def product(scale: sp.Expr, factors: list[tuple[sp.Expr, int | sp.Rational]]) -> sp.Expr:
    """scale times powers of factors.

    Sums are put in place as they are: sympy would spend milliseconds on the sign of each, to no effect, and would
    multiply a number into a lone one.
    """
    powers: dict[sp.Expr, int | sp.Rational] = defaultdict(int)
    for base, k in factors:
        powers[base] += k
    bulky = [pair for pair in powers.items() if pair[1] and _is_bulky(pair[0])]
    number, rest = sp.Mul(scale, *[base**k for base, k in factors if not _is_bulky(base)]).as_coeff_Mul()
    parts = [*sp.Mul.make_args(rest), *[base if k == 1 else sp.Pow(base, k, evaluate=False) for base, k in bulky]]
    ordered = [x for x in (number, *sorted(parts, key=cmp_to_key(sp.Basic.compare))) if x != 1]
    return sp.Mul(*ordered, evaluate=False) if number else number


def _is_bulky(base: sp.Expr) -> bool:
    if base.is_Mul:
        return all(_is_bulky(x.as_base_exp()[0]) for x in base.args)
    return base.is_Add and (len(base.args) > 2 or not base.is_number)


def scaled(scale: sp.Rational, monomial: sp.Expr) -> sp.Expr:
    """The product, without simplifying the monomial all over again."""
    number, rest = monomial.as_coeff_Mul()
    number *= scale
    return (
        number * rest
        if number == 1 or rest == 1 or rest.is_Add
        else sp.Mul(number, *sp.Mul.make_args(rest), evaluate=False)
    )
