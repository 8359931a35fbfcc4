"""Closed forms, as sympy expressions."""

from collections.abc import Iterable

import sympy as sp


def _remember_primes(n: int, factors: Iterable[int]) -> None:
    type(sp.factor_cache).add(sp.factor_cache, n, [factor for factor in factors if sp.isprime(factor)])


# sympy 1.14 raises on the square root of a product of two close composite numbers, which p(1 - p) is when p is
# near 1/2: it files them in a cache of primes (github.com/sympy/sympy/issues/28621).
if sp.__version__.startswith("1.14."):
    sp.factor_cache.add = _remember_primes
