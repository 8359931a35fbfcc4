"""Keep a computation apart from the caller's precision settings and from other threads."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import ParamSpec, TypeVar

import flint
import mpmath
import sympy as sp

from . import limits, work
from .errors import Exhausted, InputError, NotAKernel, TooLarge

P = ParamSpec("P")
R = TypeVar("R")

mp = mpmath.MPContext()
"""The package's own mpmath context. The caller's `mpmath.mp` is never read."""

# flint's precision is process-wide, and neither sympy's evalf nor mpmath's caches are thread-safe.
_LOCK = threading.RLock()


@contextmanager
def series_length(length: int) -> Iterator[None]:
    """FLINT cuts every series to a length that is set for the whole process."""
    cap, flint.ctx.cap = flint.ctx.cap, length
    try:
        yield
    finally:
        flint.ctx.cap = cap


@contextmanager
def _no_composite_primes() -> Iterator[None]:
    """sympy 1.14 raises on the square root of a product of two close composite numbers, such as p(1 - p) for p near
    1/2, as it files them in its cache of primes (github.com/sympy/sympy/issues/28621). Our calls file nothing there.
    """
    cache = vars(sp.factor_cache)
    is_outermost = sp.__version__.startswith("1.14.") and "add" not in cache
    if is_outermost:
        cache["add"] = lambda n, factors: None
    try:
        yield
    finally:
        if is_outermost:
            del cache["add"]


def isolated(function: Callable[P, R]) -> Callable[P, R]:
    """Run an entry point under the one lock and budget, from a fixed precision. Callers see one kind of refusal."""

    @functools.wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        with _LOCK, flint.ctx.workprec(64), mp.workprec(64), series_length(2), work.request(limits.REQUEST_WORK):
            try:
                with _no_composite_primes():
                    return function(*args, **kwargs)
            except (NotAKernel, TooLarge) as refusal:
                raise InputError(str(refusal)) from None
            except Exhausted:
                raise InputError("this is past the limit on work: simplify the formula, or ask for less") from None

    return wrapper
