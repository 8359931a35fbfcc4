"""What is proved, as data. MWX is Mao, Wu and Xu, arXiv:2602.14998. As there, d is taken to grow with n."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import sympy as sp
from gmpy2 import mpq

from ..asymptotics.regimes import BOUNDED, HUGE, Size
from ..formulas.symbols import N
from .hypotheses import N_CUBED, Facts, bounded_away, smooth
from .ranges import by_triangles, overlap_vanishes_from

DETECTABLE, UNDETECTABLE = "detectable", "undetectable"
RECOVERABLE, NOT_RECOVERABLE = "recoverable", "not recoverable"
NOT_CONSISTENT = "not consistently recoverable"  # which leaves open whether chance can be beaten
SIDES = {"d_test": (DETECTABLE, UNDETECTABLE), "d_est": (RECOVERABLE, NOT_RECOVERABLE)}


class Premise(NamedTuple):
    statement: str
    failure: Callable[[Facts], str]  # why it fails, or ""
    side: str | None = None  # if only one claim needs it, and at every d that this claim is about


class ProvedOrder(NamedTuple):
    """The order of d up to which, or from which, a claim holds.

    It is not sharp if it holds only up to powers of log n.
    """

    size: Size
    sharp: bool = True


class Theorem(NamedTuple):
    """The first hypothesis says which kernels it is about."""

    source: str
    claim: str
    sides: tuple[str, ...]
    hypotheses: tuple[Premise, ...]
    reach: Callable[[Facts], ProvedOrder]
    trait: str = "spherical"  # of the spaces that it is about
    furthest: Callable[[Facts, Size], Size | None] | None = None  # past a size, just below which its test detects

    def failure(self, side: str, facts: Facts) -> tuple[str, str] | None:
        """The first hypothesis of this side's claim that is not met, and why."""
        for hypothesis in self.hypotheses:
            if hypothesis.side in (None, side) and (reason := facts.failure(hypothesis.statement, hypothesis.failure)):
                return hypothesis.statement, reason
        return None


def requires(statement: str, holds: Callable[[Facts], object], failure: str) -> Premise:
    return Premise(statement, lambda facts: "" if holds(facts) else failure)


def power_of_n(exponent: mpq) -> Callable[[Facts], ProvedOrder]:
    return lambda facts: ProvedOrder((exponent, mpq(0)))


def _scaled_law(facts: Facts) -> ProvedOrder:
    return ProvedOrder(facts.scaled_law)


def _of_scale(statement: str, side: str, holds: Callable[[Size, Size], bool], failure: str) -> Premise:
    """A condition on the orders of d and of r, throughout one side of the law."""

    def test(d: Size, r: Size) -> str:
        return "" if holds(d, r) else failure

    return Premise(statement, lambda facts: facts.scale_fails(side == UNDETECTABLE, test), side)


def _one_crossing(side: str) -> Premise:
    def failure(facts: Facts) -> str:
        def test(d: Size, r: Size) -> str:
            law = (mpq(3, 4) + r[0] * mpq(3, 2), r[1] * mpq(3, 2))
            holds = d == law if d == facts.scaled_law else d > law if side == UNDETECTABLE else d < law
            return "" if holds else "d passes n^(3/4) r^(3/2) again"

        return facts.scale_fails(side == UNDETECTABLE, test)

    return Premise(f"d stays {'above' if side == UNDETECTABLE else 'below'} n^(3/4) r^(3/2)", failure, side)


def _is_small(d: Size, r: Size) -> bool:
    return r < BOUNDED or d == r == BOUNDED


def _is_strong(d: Size, r: Size) -> bool:
    return bool(r[0] > mpq(-1, 2))


def _is_strong_or_lost(d: Size, r: Size) -> bool:
    """By convexity the divergence is at most C(n, 2) tr kappa^2, which is of order n^2 r^2/d."""
    return _is_strong(d, r) or bool(d[0] > 2 + 2 * r[0])


def _is_moderate(d: Size, r: Size) -> bool:
    return bool(12 * r[0] < d[0]) or d == r == BOUNDED


def _sparse_triangles(facts: Facts) -> ProvedOrder:
    n, log = facts.sparsity
    return ProvedOrder((3 + 3 * n, 3 + 3 * log))


def _sparse_converse(facts: Facts) -> ProvedOrder:
    n = facts.sparsity[0]
    return ProvedOrder((mpq(0) if facts.sparsity == (-1, 0) else 3 + 2 * n, mpq(0)), sharp=False)


def _noisy_order(facts: Facts, power: int) -> Size:
    """Of n^3 q^power."""
    return facts.order(N**3 * sp.S(facts.noise) ** power)


def _dim4(facts: Facts) -> Size:
    """Its order in d and log d."""
    return cast(Any, facts.limit).growth.ratios()[1].size


_BOTH = (DETECTABLE, UNDETECTABLE)
_PAST_N_CUBED = Premise(
    "above n^3, where (31) takes over, p stays away from 0 and 1", Facts.density_is_fixed, UNDETECTABLE
)
FIXED = Premise(
    "K is fixed",
    lambda facts: "K is a step that moves with d" if facts.kernel.hard_density is not None else facts.fixed(),
)
SLOPED = Premise("K'(0) is not 0", lambda facts: facts.sloped(facts.kernel))
_NOISY = requires("K is (1 - q) p + q hard(p), with p fixed and q a function of n", lambda f: f.noise, "it is not")
_FIXED_SMOOTH = (
    FIXED,
    Premise("K is infinitely differentiable", lambda facts: smooth(facts.kernel)),
    SLOPED,
    Premise("K stays away from 0 and 1", lambda facts: bounded_away(facts.kernel)),
)
_HARD_FIXED = (Premise("K is hard(p) with p fixed", Facts.hard_fixed),)
_HARD_SPARSE = (
    requires("K is hard(p) with p tending to 0", lambda f: f.sparsity < BOUNDED, "K is not of that form"),
    requires(
        "p is a power of n, at least c/n",
        lambda f: f.sparsity >= (-1, 0) and f.sparsity[0] < 0,
        "p is below 1/n, or above every power n^-eps",
    ),
)
LMSY = "Liu, Mohanty, Schramm and Yang, arXiv:2111.11316"

PUBLISHED = (
    Theorem("MWX Theorem 1", "d* is of order n^(3/4)", _BOTH, _FIXED_SMOOTH, power_of_n(mpq(3, 4))),
    Theorem(
        "MWX Theorem 2",
        "d* is of order n^(3/4) r^(3/2)",
        _BOTH,
        (
            requires("the kernel is K(r t) with r -> 0", lambda f: f.scaled and f.scale < BOUNDED, "it is not"),
            _of_scale("r << 1 at every lower d", DETECTABLE, _is_small, "r is not small"),
            _of_scale("r << 1 at every higher d", UNDETECTABLE, _is_small, "r is not small"),
            _of_scale("r >> n^(-1/2 + eps) at every lower d", DETECTABLE, _is_strong, "r is too small"),
            _of_scale(
                "r >> n^(-1/2 + eps) at every higher d, unless d >> n^2 r^2",
                UNDETECTABLE,
                _is_strong_or_lost,
                "r is too small",
            ),
            *map(_one_crossing, _BOTH),
            _PAST_N_CUBED,
            Premise("K is infinitely differentiable", lambda facts: smooth(facts.near_zero)),
            Premise("K stays away from 0 and 1", lambda facts: bounded_away(facts.near_zero)),
            Premise("K'(0) is not 0", lambda facts: facts.sloped(facts.near_zero)),
        ),
        _scaled_law,
    ),
    Theorem(
        "MWX Theorem 3",
        "d* is of order (n r^2/p)^(3/4)",
        _BOTH,
        (
            Premise("K is p + r t", Facts.linear),
            Premise("0 < r <= p < 1/2", Facts.ordered_line),
            requires("r >~ sqrt(p/n) log n", lambda facts: facts.line_signal >= (0, 2), "r is too small"),
        ),
        lambda facts: ProvedOrder((facts.line_signal[0] * mpq(3, 4), facts.line_signal[1] * mpq(3, 4))),
    ),
    Theorem(
        "MWX Theorem 4",
        "d* is of order n^(3/4) r^(3/2)",
        _BOTH,
        (
            requires("the kernel is K(r t) with r -> oo", lambda f: f.scaled and f.scale > BOUNDED, "it is not"),
            Premise("K is a CDF with Gaussian-like tails and characteristic function", Facts.gaussian_mixture),
            _of_scale("r <= d^(1/12 - eps) at every higher d", UNDETECTABLE, _is_moderate, "r passes d^(1/12)"),
            _of_scale("r <= d^(1/12 - eps) at every lower d", DETECTABLE, _is_moderate, "r passes d^(1/12)"),
            *[
                _of_scale("r stays large", side, lambda d, r: r > BOUNDED or d == r == BOUNDED, "r is not large")
                for side in _BOTH
            ],
            *map(_one_crossing, _BOTH),
            _PAST_N_CUBED,
        ),
        _scaled_law,
    ),
    Theorem(
        "Bubeck, Ding, Eldan and Racz, arXiv:1411.5713", "d* is of order n^3", _BOTH, _HARD_FIXED, power_of_n(mpq(3))
    ),
    Theorem(LMSY, "triangles detect for d << (n p log(1/p))^3", (DETECTABLE,), _HARD_SPARSE, _sparse_triangles),
    Theorem(
        LMSY,
        "nothing detects above n^3 p^2 polylog n, or above polylog n if p = c/n",
        (UNDETECTABLE,),
        _HARD_SPARSE,
        _sparse_converse,
    ),
    Theorem(
        "MWX Theorem 7",
        "by Chebyshev's inequality, signed triangles detect while their squared mean outgrows their variance",
        (DETECTABLE,),
        (
            requires("d_test grows with n by a known law", lambda facts: facts.size, "it does not"),
            requires(
                "the squared mean outgrows the variance at every lower d",
                lambda f: by_triangles(f).steady,
                "at low d the variance is too large, or could not be bounded",
            ),
        ),
        lambda facts: ProvedOrder(by_triangles(facts).steady or BOUNDED),
        "homogeneous",
    ),
    Theorem(
        "MWX Theorem 8",
        "nothing detects for d >> n^(3/4) r^(3/2), where |b_l| <= B r^l/sqrt(l!) with B constant",
        (UNDETECTABLE,),
        (
            Premise("kappa is a polynomial of fixed degree L, so that L <= d^(1/6 - eps)", Facts.polynomial),
            requires("r <= d^(1/3 - eps)", lambda facts: facts.polynomial_reach[1], "the coefficients are too large"),
            Premise("r >= n^(-1/2 + eps), or b_1 >~ n^(-1/2) log n for a line", Facts.strong_enough),
        ),
        lambda facts: ProvedOrder(facts.polynomial_reach[0]),
    ),
    Theorem(
        "MWX (31)",
        "nothing detects for d >> n^3",
        (UNDETECTABLE,),
        (Premise("p stays away from 0 and 1", Facts.density_is_fixed),),
        lambda facts: ProvedOrder(N_CUBED),
    ),
    Theorem(
        "MWX Theorem 6",
        "nothing detects for d >> n^3",
        (UNDETECTABLE,),
        (
            requires("K is a function of t", lambda facts: not facts.kernel.is_radial, "it is one of the distance"),
            Premise("K has bounded variation", Facts.bounded_variation),
            Premise("p stays away from 0 and 1", Facts.density_is_fixed),
        ),
        lambda facts: ProvedOrder(N_CUBED),
        "independent coordinates",
    ),
    Theorem(
        "Liu and Racz, arXiv:2103.15249",
        "triangles detect for d << n^3 q^6",
        (DETECTABLE,),
        (_NOISY, requires("n^3 q^6 grows", lambda facts: _noisy_order(facts, 6) > BOUNDED, "q is too small")),
        lambda facts: ProvedOrder(_noisy_order(facts, 6)),
    ),
    Theorem(
        "Liu and Racz, arXiv:2103.15249",
        "nothing detects for d >> n^3 q^2, or if n q -> 0",
        (UNDETECTABLE,),
        (_NOISY,),
        lambda facts: ProvedOrder(BOUNDED if _noisy_order(facts, 3) < BOUNDED else _noisy_order(facts, 2)),
    ),
    Theorem(
        "MWX Theorem 9",
        "signed wedges detect for d << n^(3/2)",
        (DETECTABLE,),
        (Premise("K is gamma exp(-beta dist^2/2), with gamma < 1", Facts.gaussian_bump),),
        power_of_n(mpq(3, 2)),
        "isotropic gaussian",
    ),
    Theorem(
        "Liu and Racz, arXiv:2110.15886 (MWX Remark 1)",
        "for K(r t), triangles detect for d << n^(3/4) r^(3/2), and nothing does for d >> n r^(4/3)",
        (UNDETECTABLE,),
        (
            requires(
                "K is the logistic or normal distribution function of r t + b", lambda f: f.sigmoid_slope, "it is not"
            ),
            requires(
                "r <= sqrt(d) above n r^(4/3)", lambda f: f.order(f.sigmoid_slope) < (mpq(3, 2), 0), "r is too large"
            ),
        ),
        lambda facts: ProvedOrder(facts.order(N * sp.S(facts.sigmoid_slope) ** sp.Rational(4, 3))),
        "isotropic gaussian",
    ),
    Theorem(
        "Eldan and Mikulincer, Theorem 2",
        "nothing detects for (|alpha|_2/|alpha|_4)^4 >> n^3",
        (UNDETECTABLE,),
        (*_HARD_FIXED, requires("that ratio grows like a power of d", lambda f: _dim4(f)[0] > 0, "it does not")),
        lambda facts: ProvedOrder((3 / _dim4(facts)[0], -_dim4(facts)[1] / _dim4(facts)[0])),
        "unequal",
    ),
    Theorem(
        "MWX Theorem 5",
        "d_est is of order n^(1/2)",
        (RECOVERABLE, NOT_RECOVERABLE),
        _FIXED_SMOOTH,
        power_of_n(mpq(1, 2)),
    ),
    Theorem(
        "MWX Proposition 1",
        "no estimate beats chance for d >> n^(1/2) (r + r^(3/2)) + n^(1/3) r^(4/3) + r^2 log^3 n + log n",
        (NOT_RECOVERABLE,),
        (
            Premise("kappa is a polynomial of fixed degree, with |b_l| <= B r^l/sqrt(l!)", Facts.polynomial),
            requires(
                "the condition holds at every large d", lambda f: overlap_vanishes_from(f) != HUGE, "r grows too fast"
            ),
        ),
        lambda facts: ProvedOrder(overlap_vanishes_from(facts)),
    ),
    Theorem(
        "Mao and Zhang (MWX section 2.3)",
        "no estimate has a vanishing error for d >~ n",
        (NOT_CONSISTENT,),
        _HARD_FIXED,
        power_of_n(mpq(1)),
        "round",
    ),
    Theorem(
        "Li and Schramm (MWX section 2.3)",
        "recovery succeeds for d <= n/polylog n",
        (RECOVERABLE,),
        (
            *_HARD_FIXED,
            requires("the points are Gaussian", lambda f: "gaussian" in f.traits, "the points are spherical"),
        ),
        lambda facts: ProvedOrder((mpq(1), mpq(0)), sharp=False),
        "round",
    ),
)
