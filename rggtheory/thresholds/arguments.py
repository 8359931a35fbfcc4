"""Theorems of our own, as data. Each is proved in docs/arguments.md, under its number, and in no published paper."""

from __future__ import annotations

from collections.abc import Callable
from itertools import product

from gmpy2 import mpq

from ..asymptotics.regimes import BOUNDED, HUGE, Size
from ..subgraphs.statistics import FOUR_CYCLES, STATISTICS
from .criteria import DOUBLED, FOUR_CYCLE, SCAN, TEST, TESTS, WEDGE, Criterion
from .hypotheses import Facts, smooth_near_zero
from .noise import sources
from .ranges import Detected, by_doubled_edges, by_four_cycles, by_scan, by_variance, divergence_vanishes_from
from .theorems import (
    DETECTABLE,
    FIXED,
    NOT_RECOVERABLE,
    PUBLISHED,
    RECOVERABLE,
    SLOPED,
    UNDETECTABLE,
    Premise,
    ProvedOrder,
    Theorem,
    power_of_n,
    requires,
)

PAGE = "docs/arguments.md"


def _source(number: int) -> str:
    return f"rggtheory Theorem {number}"


def is_unpublished(source: str) -> bool:
    return source.startswith("rggtheory")


def _of_test(
    number: int,
    claim: str,
    criterion: Criterion,
    detected: Callable[[Facts], Detected],
    *others: Premise,
    trait: str = "homogeneous",
) -> Theorem:
    """`others` are the hypotheses that do not depend on d."""
    hypotheses = (
        requires(
            f"{criterion.name} grows with n by a known law", lambda facts: facts.size_of(criterion), "it does not"
        ),
        *others,
        requires(
            "the claim's condition holds at every lower d",
            lambda facts: detected(facts).steady,
            "at low d the graph is too sparse, or the signal could not be bounded",
        ),
    )

    def furthest(facts: Facts, size: Size) -> Size | None:
        if not (facts.size_of(criterion) or BOUNDED) > size or any(facts.failure(*x[:2]) for x in others):
            return None
        return detected(facts).highest

    def reach(facts: Facts) -> ProvedOrder:
        return ProvedOrder(detected(facts).steady or BOUNDED)

    return Theorem(_source(number), claim, (DETECTABLE,), hypotheses, reach, trait, furthest)


def _has_net(facts: Facts) -> str:
    return "" if "finite" in facts.traits else facts.bounded_variation()


def _four_cycles_lead(facts: Facts) -> bool:
    """Else the many terms of their variance are not worth deriving."""
    return (facts.size_of(FOUR_CYCLE) or BOUNDED) > max(facts.size_of(x) or BOUNDED for x in (TEST, WEDGE))


def _has_known_traces(facts: Facts) -> str:
    is_known = not facts.is_calibrated or facts.size_of(FOUR_CYCLE) and facts.size_of(SCAN)
    return "" if is_known else "the solved parameter could not be followed to its limit"


def _inherited(facts: Facts) -> ProvedOrder | None:
    """The best published converse for a kernel of which this one is a noisy copy."""
    if _inherited not in facts.memory:
        others = (facts.about(kernel) for kernel in sources(facts))
        pairs = product(others, [x for x in PUBLISHED if UNDETECTABLE in x.sides and x.trait in facts.traits])
        found = [theorem.reach(other) for other, theorem in pairs if not theorem.failure(UNDETECTABLE, other)]
        facts.memory[_inherited] = min(found, default=None)
    return facts.memory[_inherited]


_NEAR_ZERO = (
    FIXED,
    Premise(
        "K is infinitely differentiable near 0, and 0 < K(0) < 1", lambda f: smooth_near_zero(f.kernel, f.limit.field)
    ),
    SLOPED,
)

OWN = (
    _of_test(
        1, "for p away from 0 and 1, signed 4-cycles detect while n^2 tr kappa^4 -> oo", FOUR_CYCLE, by_four_cycles
    ),
    _of_test(
        2,
        "for p away from 0 and 1, a search over all placings detects while n tr kappa^2 >> d log n; on the cube, >> d",
        SCAN,
        by_scan,
        Premise("K has bounded variation, or the space is finite", _has_net),
    ),
    Theorem(
        _source(3),
        "by MWX (58), nothing detects once n^3 tr kappa^4 -> 0 and d >> n tr kappa^2 log n",
        (UNDETECTABLE,),
        (
            Premise("the orders of tr kappa^2 and tr kappa^4 are known", _has_known_traces),
            requires("both hold at every large d", lambda f: divergence_vanishes_from(f) != HUGE, "that was not shown"),
        ),
        lambda facts: ProvedOrder(divergence_vanishes_from(facts)),
        "homogeneous",
    ),
    Theorem(
        _source(4),
        "only K near 0 counts, so by MWX Theorem 1 nothing detects for d >> n^(3/4)",
        (UNDETECTABLE,),
        _NEAR_ZERO,
        power_of_n(mpq(3, 4)),
    ),
    Theorem(
        _source(4),
        "only K near 0 counts, so by MWX Theorem 5 d_est is of order n^(1/2)",
        (RECOVERABLE, NOT_RECOVERABLE),
        _NEAR_ZERO,
        power_of_n(mpq(1, 2)),
    ),
    Theorem(
        _source(5),
        "a + q K is undetectable wherever K is",
        (UNDETECTABLE,),
        (requires("the kernel is a + q K, with a and a + q in [0, 1] and a converse for K", _inherited, "it is not"),),
        lambda facts: _inherited(facts) or ProvedOrder(HUGE),
        "homogeneous",
    ),
    *[
        _of_test(
            6,
            f"signed {x.words} detect while their squared mean outgrows each term of their variance",
            TESTS[x.name],
            by_variance(x, TESTS[x.name]),
            *[requires("4-cycles reach further than triangles and wedges", _four_cycles_lead, "they do not")]
            * (x == FOUR_CYCLES),
            trait=trait,
        )
        for x, trait in product(STATISTICS, ("gaussian", "channel"))
    ],
    _of_test(
        7,
        "the sum of the squared edges detects while n^2 (tr kappa^2)^2 outgrows its variance",
        DOUBLED,
        by_doubled_edges,
        trait="channel",
    ),
)
