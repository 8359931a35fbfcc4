"""What every route to the eigenvalues is asked for, and what it returns."""

from __future__ import annotations

from itertools import islice
from typing import NamedTuple

from ..exact.gegenbauer import multiplicities
from ..isolation import mp
from .estimate import EXACT, Estimate, Exhausted, total
from .sphere import Sphere


class Request(NamedTuple):
    """Degrees 0 to `degree`, aiming at `bits` right bits in a value of the size that degree `depth` has.

    `budget` is in microseconds of modelled work. No clock is read, so that a result never depends on the load.
    """

    sphere: Sphere
    bits: int
    degree: int
    depth: int
    budget: float

    def afford(self, operations: float, bits: float) -> None:
        """Refuse this many multiplications at this precision, if they pass the budget."""
        if operations * (0.1 + (max(bits, 0) / 2500) ** 1.6) > self.budget:
            raise Exhausted


class Projection(NamedTuple):
    """values[k] = E f(T) P_k(T) for a function f, and rest = the sum of N_k values[k]^2 over all later degrees."""

    values: list[Estimate]
    rest: Estimate


def power_sum(values: list[Estimate], m: int, sphere: Sphere) -> Estimate:
    """The sum of N_k values[k]^m."""
    rounding = (4 * len(values)).bit_length() + 1
    terms = []
    with mp.extraprec(rounding):
        counts = islice(multiplicities(sphere.d), len(values))
        for x, count in zip(values, counts, strict=True):
            if x.error > EXACT or x.value:
                terms.append(x.power(m).scaled(count, rounding))
    return total(terms)


def by_parseval(values: list[Estimate], mean_square: Estimate, sphere: Sphere) -> Projection:
    return Projection(values, mean_square - power_sum(values, 2, sphere))
