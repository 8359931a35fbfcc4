"""Check each theorem on a kernel, and combine those that apply into a status and a proved bracket."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import sympy as sp

from ..asymptotics.regimes import NoLaw
from ..asymptotics.series import TooShallow
from ..errors import InputError
from ..results import Result
from .hypotheses import Facts
from .laws import growth
from .theorems import SIDES, THEOREMS, UNDETECTABLE, Reach, Theorem

PROVED, CONJECTURED = "proved", "conjectured"
POLYLOG = sp.Symbol("polylog")


@dataclass(frozen=True)
class TheoremCheck(Result):
    """`failed` is the first hypothesis that is not met, and `reason` says why. `order` is what the claim comes to."""

    source: str
    claim: str
    sides: tuple[str, ...]
    hypotheses: tuple[str, ...]
    applies: bool
    failed: str | None
    reason: str | None
    order: sp.Expr | None


class Evidence(NamedTuple):
    """The critical dimension is proved to be at least of order `lower`, and at most of order `upper`."""

    status: str = CONJECTURED
    lower: sp.Expr | None = None
    upper: sp.Expr | None = None
    checks: tuple[TheoremCheck, ...] = ()


def status(facts: Facts, name: str) -> str:
    """Proved if, on each side, a theorem that applies reaches the law. The converse is asked first: it is cheaper."""
    if name not in SIDES or facts.size is None:
        return CONJECTURED
    target = Reach(facts.size)
    sides = (any(_check(x, facts)[1] == target for x in THEOREMS if side in x.sides) for side in SIDES[name][::-1])
    return PROVED if all(sides) else CONJECTURED


def weigh(facts: Facts, name: str) -> Evidence:
    if name not in SIDES:
        return Evidence()
    results = [_check(theorem, facts) for theorem in THEOREMS if theorem.sides[0] in SIDES[name]]
    below, above = ([reach for check, reach in results if reach and side in check.sides] for side in SIDES[name])
    lower = max(below, default=None)
    upper = min(above, default=None, key=lambda reach: (reach.size, not reach.sharp))
    return Evidence(
        status(facts, name),
        lower and growth(lower.size),
        upper and _order(upper, (UNDETECTABLE,)),
        tuple(check for check, _ in results),
    )


def _order(reach: Reach, sides: tuple[str, ...]) -> sp.Expr:
    return growth(reach.size) * (POLYLOG if sides == (UNDETECTABLE,) and not reach.sharp else 1)


def _check(theorem: Theorem, facts: Facts) -> tuple[TheoremCheck, Reach | None]:
    about = (theorem.source, theorem.claim, theorem.sides, tuple(x.statement for x in theorem.hypotheses))
    for hypothesis in theorem.hypotheses:
        try:
            reason = hypothesis.failure(facts)
        except (NoLaw, TooShallow, InputError):
            reason = f"it could not be decided whether {hypothesis.statement}"
        if reason:
            return TheoremCheck(*about, False, hypothesis.statement, reason, None), None
    reach = theorem.reach(facts)
    return TheoremCheck(*about, True, None, None, _order(reach, theorem.sides)), reach
