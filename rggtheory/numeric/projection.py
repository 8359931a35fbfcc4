"""What every route to the eigenvalues is asked for, and what it returns."""

from __future__ import annotations

import math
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
    """The sum of N_k values[k]^m. A term that is under another's error is only bounded."""
    rounding = (4 * len(values)).bit_length() + 1
    logs = {k: math.ceil(sphere.log_multiplicity(k)) + 1 for k, x in enumerate(values) if x.upper > EXACT}
    noise = max((log + (m - 1) * values[k].upper + values[k].error for k, log in logs.items()), default=EXACT) - 2 * m
    heavy = {k for k, log in logs.items() if log + m * values[k].upper > noise - rounding}
    counts = enumerate(islice(multiplicities(sphere.d), max(heavy, default=0) + 1))
    terms = [values[k].power(m).scaled(count, rounding) for k, count in counts if k in heavy]
    return total([*terms, Estimate(mp.zero, noise if len(heavy) < len(logs) else EXACT)])


def by_parseval(values: list[Estimate], mean_square: Estimate, sphere: Sphere) -> Projection:
    return Projection(values, mean_square - power_sum(values, 2, sphere))
