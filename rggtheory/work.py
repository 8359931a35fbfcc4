"""The one budget, in microseconds of modelled work. No clock is read, so that no result depends on the load."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from .errors import Exhausted

_left = [float("inf")]  # entry points hold one lock, so one meter serves all threads


def spend(microseconds: float) -> None:
    _left[0] -= microseconds
    if _left[0] < 0:
        raise Exhausted


@contextmanager
def allowance(microseconds: float) -> Iterator[None]:
    """Within it, no more than this may be spent; and no more than is left of any allowance around it."""
    kept = max(0.0, _left[0] - microseconds)
    _left[0] = min(_left[0], microseconds)
    try:
        yield
    finally:
        _left[0] += kept


@contextmanager
def request(microseconds: float) -> Iterator[None]:
    """A budget of its own, so that each point of a sweep has what it would have alone."""
    outer, _left[0] = _left[0], microseconds
    try:
        yield
    finally:
        _left[0] = outer
