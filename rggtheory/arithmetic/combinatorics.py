"""Two counts, and powers by squaring."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from math import factorial, prod
from typing import Any, Protocol, TypeVar

from gmpy2 import double_fac

X = TypeVar("X")
Number = TypeVar("Number", bound="FieldElement")


class FieldElement(Protocol):
    """A ball, a fraction, a rational function, a series or an array. Each mixes with whole numbers."""

    def __add__(self: Number, other: Any, /) -> Number: ...
    def __sub__(self: Number, other: Any, /) -> Number: ...
    def __mul__(self: Number, other: Any, /) -> Number: ...
    def __truediv__(self: Number, other: Any, /) -> Number: ...
    def __pow__(self: Number, exponent: int, /) -> Number: ...


def pairings(count: int) -> int:
    """(count - 1)!!"""
    return int(double_fac(count - 1)) if count else 1


def arrangements(items: Sequence[Hashable]) -> int:
    """The number of distinct orders."""
    return factorial(len(items)) // prod(map(factorial, Counter(items).values()))


def repeated(times: Callable[[X, X], X], x: X, copies: int) -> X:
    """The product of one or more copies of x."""
    result = x
    for bit in bin(copies)[3:]:
        result = times(result, result)
        result = times(result, x) if bit == "1" else result
    return result
