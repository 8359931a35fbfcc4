"""Check each theorem on a kernel, and combine those that apply into a status and a proved bracket."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import sympy as sp

from ..asymptotics.drifting import growth
from ..asymptotics.regimes import HUGE
from ..results import Result
from .hypotheses import Facts
from .theorems import SIDES, THEOREMS, UNDETECTABLE, ProvedOrder, Theorem

PROVED, CONJECTURED = "proved", "conjectured"
POLYLOG = sp.Symbol("polylog")


@dataclass(frozen=True)
class TheoremCheck(Result):
    """`order` is what the claim comes to. If it `applies` on one side of that only, `sides` names just that side.

    `failed` is the first hypothesis that is not met, on either side, and `reason` says why.
    """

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
    target = ProvedOrder(facts.size)

    def reaches(theorem: Theorem, side: str) -> bool:
        return side in theorem.sides and not _failure(theorem, side, facts) and theorem.reach(facts) == target

    sides = SIDES[name][:1] if facts.size == HUGE else SIDES[name][::-1]  # nothing lies above every d
    is_proved = all(any(reaches(theorem, side) for theorem in _about(facts, name)) for side in sides)
    return PROVED if is_proved else CONJECTURED


def weigh(facts: Facts, name: str) -> Evidence:
    if name not in SIDES:
        return Evidence()
    results = [_check(theorem, facts) for theorem in _about(facts, name)]
    below, above = ([reach for check, reach in results if reach and side in check.sides] for side in SIDES[name])
    lower = max(below, default=None)
    upper = min(above, default=None, key=lambda reach: (reach.size, not reach.sharp))
    return Evidence(
        status(facts, name),
        lower and growth(lower.size),
        upper and _order(upper, (UNDETECTABLE,)),
        tuple(check for check, _ in results),
    )


def _order(reach: ProvedOrder, sides: tuple[str, ...]) -> sp.Expr:
    return growth(reach.size) * (POLYLOG if sides == (UNDETECTABLE,) and not reach.sharp else 1)


def _failure(theorem: Theorem, side: str, facts: Facts) -> tuple[str, str] | None:
    """The first hypothesis of this side's claim that is not met, and why."""
    for hypothesis in theorem.hypotheses:
        if hypothesis.side in (None, side) and (reason := facts.failure(hypothesis.statement, hypothesis.failure)):
            return hypothesis.statement, reason
    return None


def _check(theorem: Theorem, facts: Facts) -> tuple[TheoremCheck, ProvedOrder | None]:
    failures = {side: _failure(theorem, side, facts) for side in theorem.sides}
    sides, reach = tuple(side for side, failure in failures.items() if failure is None), None
    failed, reason = next(filter(None, reversed(failures.values())), (None, None))
    order = _order(reach := theorem.reach(facts), theorem.sides) if sides else None
    statements = tuple(dict.fromkeys(x.statement for x in theorem.hypotheses))
    check = TheoremCheck(
        theorem.source, theorem.claim, sides or theorem.sides, statements, bool(sides), failed, reason, order
    )
    return check, reach


def _about(facts: Facts, name: str) -> list[Theorem]:
    return [x for x in THEOREMS if x.trait in facts.traits and (x.sides[0] in SIDES["d_test"]) == (name == "d_test")]
