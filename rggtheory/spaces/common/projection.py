"""What every route to the eigenvalues is asked for, and what it returns."""

from __future__ import annotations

from typing import NamedTuple

from flint import arb

from ... import work
from ...arithmetic.balls import EXACT, ZERO, accuracy, raised
from ...errors import Exhausted
from .basis import Basis


class Request(NamedTuple):
    """Degrees 0 to `degree`, aiming at `bits` right bits in a value of the size that degree `depth` has.

    `budget` is in microseconds of modelled work. No clock is read, so that a result never depends on the load.
    """

    basis: Basis
    bits: int
    degree: int
    depth: int
    budget: float
    scale: float = EXACT  # log2 of a size; smaller values need no more than its absolute accuracy

    @property
    def allowance(self) -> float:
        """By how much the budget stretches for the bits and the degrees that were asked for."""
        return 1 + (self.bits / 700) ** 2 + self.depth / 50

    def allows(self, operations: float, bits: float) -> bool:
        """Whether this many multiplications at this precision are within the budget."""
        return _cost(operations, bits) <= self.budget

    def afford(self, operations: float, bits: float, done: float = 0) -> None:
        """Charge them to the whole request too. `done` are those that came before in the same reading."""
        if not self.allows(operations + done, bits):
            raise Exhausted
        work.spend(_cost(operations, bits) / self.allowance)


def _cost(operations: float, bits: float) -> float:
    return operations * (0.1 + (max(bits, 0) / 2500) ** 1.6)


class Projection(NamedTuple):
    """values[k] = E f(T) P_k(T) for a function f, and rest = the sum of N_k values[k]^2 over all later degrees."""

    values: list[arb]
    rest: arb


def trace_terms(values: list[arb], m: int, basis: Basis) -> list[arb]:
    """N_k values[k]^m."""
    return [raised(x, m) * count for x, count in zip(values, basis.multiplicities(len(values)), strict=False)]


def by_parseval(values: dict[int, arb], mean_square: arb, request: Request) -> Projection:
    """The degrees that are left out vanish."""
    listed = [values.get(k, ZERO) for k in range(request.degree + 1)]
    rest = mean_square - sum(trace_terms(listed, 2, request.basis))
    if not rest.is_finite():
        raise Exhausted
    return Projection(listed, rest)


def next_degree(degree: int, reached: arb, bits: int) -> int:
    """Twice as many; or four times, while they are few and doubling could not do."""
    return (degree + 1) * (4 if degree < 32 and 0 < 2 * accuracy(reached) < bits - 8 else 2) - 1
