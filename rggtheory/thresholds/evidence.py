"""Check each theorem on a kernel, and combine those that apply into a status and a proved bracket."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import sympy as sp

from ..asymptotics.drifting import growth
from ..asymptotics.regimes import BOUNDED, HUGE
from ..results import Result
from .arguments import OWN
from .hypotheses import Facts
from .ranges import triangles_fail_below
from .theorems import PUBLISHED, SIDES, UNDETECTABLE, ProvedOrder, Theorem

PROVED, CONJECTURED, REFUTED = "proved", "conjectured", "refuted"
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
    refuted_by: str | None = None


def status(facts: Facts, name: str) -> str:
    """Proved if, on each side, a theorem that applies reaches the law. The converse is asked first: it is cheaper."""
    if name not in SIDES:
        return CONJECTURED

    def reaches(theorem: Theorem, side: str) -> bool:
        return side in theorem.sides and not theorem.failure(side, facts) and theorem.reach(facts) == (facts.size, True)

    sides = SIDES[name][:1] if facts.size == HUGE else SIDES[name][::-1]  # nothing lies above every d
    if facts.size and all(any(reaches(theorem, side) for theorem in _about(facts, name)) for side in sides):
        return PROVED
    return REFUTED if _refutation(facts, name) else CONJECTURED


def _refutation(facts: Facts, name: str) -> str | None:
    """The source by which another test detects at the largest order of d, if triangles fail there."""
    size = facts.size or BOUNDED
    found = {x.source: x.furthest(facts, size) or BOUNDED for x in _about(facts, name) if x.furthest}
    passing = [x for x in found if found[x] > size and (facts.size or triangles_fail_below(facts, found[x]))]
    return max(passing, key=found.__getitem__, default=None)


def weigh(facts: Facts, name: str) -> Evidence:
    if name not in SIDES:
        return Evidence()
    results = [_check(theorem, facts) for theorem in _about(facts, name)]
    verdict = status(facts, name)
    refuted_by = _refutation(facts, name) if verdict == REFUTED else None
    return Evidence(verdict, *_ends(results, name), tuple(check for check, _ in results), refuted_by)


def bracket(facts: Facts, name: str) -> tuple[sp.Expr | None, sp.Expr | None]:
    """The two ends alone. A test that cannot pass what is already proved is not looked into."""
    results, proved = [], BOUNDED
    for theorem in _about(facts, name):
        if not theorem.furthest or theorem.furthest(facts, proved):
            results.append(_check(theorem, facts))
            check, reach = results[-1]
            proved = max(proved, reach.size) if reach and reach.sharp and SIDES[name][0] in check.sides else proved
    return _ends(results, name)


def _ends(results: list[tuple[TheoremCheck, ProvedOrder | None]], name: str) -> tuple[sp.Expr | None, sp.Expr | None]:
    below, above = ([reach for check, reach in results if reach and side in check.sides] for side in SIDES[name])
    lower = max((x for x in below if x.size > BOUNDED), default=None)
    upper = min(above, default=None, key=lambda reach: (reach.size[0], not reach.sharp, reach.size[1]))
    return lower and growth(lower.size) / (1 if lower.sharp else POLYLOG), upper and _order(upper, (UNDETECTABLE,))


def _order(reach: ProvedOrder, sides: tuple[str, ...]) -> sp.Expr:
    return growth(max(reach.size, BOUNDED)) * POLYLOG ** (0 if reach.sharp else 1 if sides == (UNDETECTABLE,) else -1)


def _check(theorem: Theorem, facts: Facts) -> tuple[TheoremCheck, ProvedOrder | None]:
    failures = {side: theorem.failure(side, facts) for side in theorem.sides}
    sides, reach = tuple(side for side, failure in failures.items() if failure is None), None
    failed, reason = next(filter(None, reversed(failures.values())), (None, None))
    order = _order(reach := theorem.reach(facts), theorem.sides) if sides else None
    statements = tuple(dict.fromkeys(x.statement for x in theorem.hypotheses))
    check = TheoremCheck(
        theorem.source, theorem.claim, sides or theorem.sides, statements, bool(sides), failed, reason, order
    )
    return check, reach


def _about(facts: Facts, name: str) -> list[Theorem]:
    return [
        x
        for x in (*PUBLISHED, *OWN)
        if x.trait in (facts.traits & {"channel"} or facts.traits)
        and (x.sides[0] in SIDES["d_test"]) == (name == "d_test")
    ]
