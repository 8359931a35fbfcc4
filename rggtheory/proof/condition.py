"""Condition (17) of MWX, and the bounds on a_l that follow from it: Lemmas 8 and 9.

(17) asks that |b_j| <= B r^j/sqrt(j!) for j >= 1, and |b_0| <= B r^2/d. So the least B is the largest of some terms
w/r^j. Each bound is a constant times B^k r^e, whose logarithm is convex and piecewise linear in log r. It is least
where two terms cross, or at the largest r that the lemma allows.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import sympy as sp
from flint import arb, ctx

from ..arithmetic.answers import Answer
from ..formulas.numbers import ball, sign
from ..results import Result
from ..spaces.common.polynomial import DEVIATION, Definitions, PolynomialKernel
from ..subgraphs.multigraph import Multigraph

_CONSTANT, _LARGEST, _R, _D, _GIVEN = (sp.Dummy(name) for name in ("constant", "largest", "r", "d", "B"))


@dataclass(frozen=True, eq=False, repr=False)
class Hypothesis(Result):
    """`holds` is None where that depends on a symbol."""

    statement: str
    holds: bool | None


class Lemma(NamedTuple):
    """|a_l| <= sqrt(`square`) B^k r^`power`/d^`decay`, if d >= `room` r^2 and its other hypotheses hold."""

    k: int
    square: sp.Rational
    power: int
    decay: int
    room: int
    hypotheses: tuple[Hypothesis, ...] = ()

    def bound(self, B: sp.Expr, r: sp.Expr) -> sp.Expr:
        """In stand-ins, as the numbers may be too long to multiply out."""
        return sp.sqrt(_CONSTANT) * B**self.k * r**self.power / _D**self.decay


def lemma8(graph: Multigraph) -> Lemma:
    """(3B)^k/prod(l_ij!) times the product over vertices of sqrt(j!) (2r^2/d)^(j/2), or 2r^2/d for an isolated one."""
    degrees = graph.degrees
    decay = graph.size + degrees.count(0)
    top = 9**graph.order * 4**decay * math.prod(map(math.factorial, degrees))
    return Lemma(graph.order, sp.Rational(top, graph.edge_symmetry**2), 2 * decay, decay, 4)


def lemma9(graph: Multigraph, kappa: PolynomialKernel | None) -> Lemma:
    """(5B r^2)^k/d^(k+1), for the empty multigraph."""
    k, hypotheses = graph.order, [Hypothesis("the multigraph is empty", not graph.edges)]
    if kappa is not None:
        least = k * kappa.degree
        hypotheses.append(Hypothesis(f"d >= k L = {least}", _is_nonnegative(kappa.operator.d - least, kappa)))
        if kappa.raw:
            mean = kappa.field.plain(kappa.exact.mean)
            hypotheses.append(Hypothesis("E kappa = 0", _is_nonnegative(-(mean**2), kappa)))
    return Lemma(k, sp.Integer(25**k), 2 * k, k + 1, 8, tuple(hypotheses))


def verdict(hypotheses: tuple[Hypothesis, ...]) -> bool | None:
    found = {x.holds for x in hypotheses}
    return False if False in found else None if None in found else True


def _is_nonnegative(x: sp.Expr, kappa: PolynomialKernel) -> bool | None:
    return sign(x, kappa.values) in (0, 1) if kappa.is_number(x) else None


class Condition:
    """(17) at one r, with the B that was given or else the least."""

    def __init__(self, kappa: PolynomialKernel, r: sp.Expr, B: sp.Expr | None) -> None:
        self.kappa, self.r, self.given, self.d = kappa, r, B, kappa.operator.d

    def least(self) -> Answer:
        return self.kappa.state(_LARGEST / DEVIATION, {_LARGEST: self._largest})

    def hypotheses(self, lemma: Lemma) -> tuple[Hypothesis, ...]:
        is_valid = self.given is None or _is_nonnegative(
            self.given**2 * self.kappa.variance - self._largest**2, self.kappa
        )
        room = _is_nonnegative(self.d - lemma.room * self.r**2, self.kappa)
        return *lemma.hypotheses, Hypothesis("condition (17)", is_valid), Hypothesis(f"d >= {lemma.room} r^2", room)

    def bound(self, lemma: Lemma) -> tuple[sp.Expr, Definitions]:
        B = _LARGEST / DEVIATION if self.given is None else _GIVEN
        size = {_LARGEST: self._largest} if self.given is None else {_GIVEN: self.given}
        return lemma.bound(B, _R), {_CONSTANT: lemma.square, _R: self.r, _D: self.d, **size}

    def tightest(self, lemma: Lemma) -> tuple[Answer, Answer]:
        """The r at which the bound, with its least B, is least; and that bound."""
        if verdict(lemma.hypotheses) is False or self.kappa.operator.is_symbolic:
            return Answer(None), Answer(None)
        corner = self._corner(lemma)
        if corner is None:
            return Answer(None, "the bound tends to 0 with r, so no r is best"), Answer(sp.S.Zero)
        r, (j, weight), definitions = corner
        bound = lemma.bound(weight / (r**j * DEVIATION), r)
        definitions = {_CONSTANT: lemma.square, _D: self.d, **definitions}
        return self.kappa.state(r, definitions), self.kappa.state(bound, definitions)

    @cached_property
    def _terms(self) -> list[tuple[int, sp.Expr]]:
        """(j, w): the least B is the largest w/r^j, over the deviation."""
        kappa = self.kappa
        terms = [(2, kappa.coefficients[0] * kappa.d, 1), *[(j, x, j) for j, x in enumerate(kappa.coefficients) if j]]
        return [(j, _times_root_of_factorial(kappa.absolute(x), i)) for j, x, i in terms if x]

    @cached_property
    def _largest(self) -> sp.Expr:
        is_number = self.kappa.is_number
        formulas = [w / self.r**j for j, w in self._terms if not (is_number(w) and is_number(self.r))]
        if numbers := [(j, w) for j, w in self._terms if is_number(w) and is_number(self.r)]:
            with ctx.workprec(self._precision):
                j, w = max(numbers, key=lambda term: self._log(term[1]) - term[0] * self._log(self.r))
            formulas.append(w / self.r**j)
        return sp.Max(*formulas, evaluate=False) if len(formulas) > 1 else formulas[0]

    @property
    def _precision(self) -> int:
        return self.kappa.operator.bits + 256 + 2 * getattr(self.d, "p", 0).bit_length()

    def _log(self, x: sp.Expr) -> arb:
        return ball(x, self.kappa.values).log().mid()

    def _corner(self, lemma: Lemma) -> tuple[sp.Expr, tuple[int, sp.Expr], Definitions] | None:
        """Lower r from its greatest for as long as the bound falls: while the largest term has j < power/k."""
        upper, lower = sp.Dummy(), sp.Dummy()
        r, definitions = sp.sqrt(_D / lemma.room), {}
        with ctx.workprec(self._precision):
            logs = [(j, self._log(w), w) for j, w in self._terms]
            place = self._log(self.d / lemma.room) / 2
            j, log, w = max(logs, key=lambda term: ((term[1] - term[0] * place).mid(), term[0]))
            while j * lemma.k < lemma.power:
                later = [(((x - log) / (i - j)).mid(), i, x, v) for i, x, v in logs if i > j]
                if not later:
                    return None
                _, i, log, v = max(later, key=lambda term: term[:2])
                r, definitions, j, w = (upper / lower) ** sp.Rational(1, i - j), {lower: w}, i, v
        return r, (j, upper), {**definitions, upper: w}


def _times_root_of_factorial(x: sp.Expr, j: int) -> sp.Expr:
    """sympy would search a long number for squares."""
    is_short = j <= 100
    return sp.Mul(x, sp.Pow(sp.factorial(j), sp.S.Half, evaluate=is_short), evaluate=is_short)
