"""The phase diagram of a kernel with a symbolic exponent a, as in probit(n^a t).

One derivation with a drifting exponent gives the law as a formula in a, and the range on which it holds. The
ranges are walked upwards, the points between them are derived on their own, and like neighbours are merged.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache, reduce
from typing import Any, NamedTuple

import sympy as sp
from gmpy2 import mpq

from ..asymptotics.coefficients import Coefficients
from ..asymptotics.drifting import EDGE, Drift, as_exponent, as_formula
from ..asymptotics.regimes import BOUNDED, HUGE, UNIT, NoLaw, Regime, Size, descending, spend
from ..errors import NotAKernel
from ..formulas.symbols import D, N, T, hard, nodes, typical_values
from ..kernels.checks import check_kernel
from ..kernels.kernel import Kernel
from ..results import Result
from ..spaces.protocols import LatentSpace
from .criteria import TEST, TESTS, Criterion
from .evidence import REFUTED
from .scaling import Scaling, check_in_the_limit

_PHASE_COST = 20_000  # microseconds, for the algebra around the expansions
NO_KERNEL = "K is no kernel"


@dataclass(frozen=True)
class ExponentRange(Result):
    low: sp.Expr
    high: sp.Expr
    includes_low: bool
    includes_high: bool

    def condition(self, symbol: sp.Symbol) -> sp.Basic:
        if self.low == self.high:
            return sp.Eq(symbol, self.low)
        above = (sp.Ge if self.includes_low else sp.Gt)(symbol, self.low) if self.low.is_finite else True
        below = (sp.Le if self.includes_high else sp.Lt)(symbol, self.high) if self.high.is_finite else True
        return sp.And(above, below)


@dataclass(frozen=True)
class Phase(ExponentRange):
    """On this range of the exponent, the threshold is `law`, of order n^exponent (log n)^log_exponent."""

    exponent: sp.Expr | None
    log_exponent: sp.Expr | None
    law: sp.Expr | None
    degree: int | None
    status: str | None
    reason: str | None


@dataclass(frozen=True)
class ProvedBracket(ExponentRange):
    """On this range of the exponent, the critical dimension is proved to be of an order from `lower` to `upper`."""

    lower: sp.Expr | None
    upper: sp.Expr | None


@dataclass(frozen=True)
class FurthestTest(ExponentRange):
    """On this range of the exponent, `test` reaches furthest, by the `law`."""

    test: str | None
    law: sp.Expr | None


class Question(NamedTuple):
    """`answer` gives a row's fields after its range: from a kernel's laws, or from why there are none."""

    row: type
    criterion: Criterion
    answer: Callable[[Scaling], tuple]
    blank: Callable[[str], tuple]


def piecewise(rows: Sequence[Any], key: str, symbol: sp.Symbol | None) -> sp.Expr | None:
    cases = [
        (getattr(row, key), row.condition(symbol) if symbol else row.condition)
        for row in rows
        if getattr(row, key) is not None
    ]
    return sp.Piecewise(*cases, evaluate=False) if cases else None


def exponent_symbols(kernel: Kernel) -> list[sp.Symbol]:
    """The parameters in the exponents of n or d."""
    powers = [x for x in kernel.formula.atoms(sp.Pow) if x.base.has(N, D) and not x.has(T)]
    symbols = {symbol for x in powers for symbol in x.exp.free_symbols} - {N, D}
    return sorted(symbols, key=str) if kernel.density is None else []


def _end(value: mpq) -> sp.Expr:
    return as_formula(value) if abs(value) < EDGE else as_formula(value) * sp.oo


def is_same(x: object, y: object) -> bool:
    """Formulas are compared to 40 digits at typical values: the same constant may come out in two forms."""
    if x == y or not (isinstance(x, sp.Expr) and isinstance(y, sp.Expr)) or {x, y} & {0, sp.oo}:
        return x == y
    return bool(abs((x / y).xreplace(typical_values((x / y).free_symbols)).evalf(50) - 1) < 1e-40)


@lru_cache(maxsize=256)
def _is_kernel_at(kernel: Kernel, size: Size) -> bool:
    try:
        check_in_the_limit(kernel, size, None)
    except NotAKernel:
        return False
    return True


class Diagram:
    def __init__(self, space: LatentSpace, kernel: Kernel, symbols: list[sp.Symbol], digits: int) -> None:
        self.space, self.kernel, self.symbols, self.symbol, self.digits = space, kernel, symbols, symbols[0], digits
        self.field = Coefficients(kernel.formula, symbols, spare=64)  # one for all, as phases share most of their work
        self.assumptions: dict[str, None] = {}
        self._drifts = cache(lambda criterion: Drift(self.symbol, -EDGE, EDGE))
        self._ranges: dict[tuple[mpq, Criterion], tuple[mpq, Scaling]] = {}  # each one's upper end, and its work
        self._points: dict[sp.Rational, Scaling] = {}

    def phases(self, criterion: Criterion) -> tuple[Phase, ...]:
        def blank(reason: str) -> tuple:
            return None, None, None, None, None, reason

        return self._rows(Question(Phase, criterion, lambda scaling: self._phase(scaling, criterion), blank))

    def brackets(self, criterion: Criterion) -> tuple[ProvedBracket, ...]:
        return self._rows(Question(ProvedBracket, criterion, lambda x: x.bracket(criterion), lambda _: (None, None)))

    def furthest_tests(self) -> tuple[FurthestTest, ...]:
        def answer(scaling: Scaling) -> tuple:
            return (test := scaling.furthest_test()), test and scaling.outcome(TESTS[test]).law

        return self._rows(Question(FurthestTest, TEST, answer, lambda _: (None, None)))

    def _rows(self, question: Question) -> tuple:
        merged: list[ExponentRange] = []
        for row in self._walk(question):
            joined = self._joined(merged[-1], row) if merged else None
            merged[len(merged) - (joined is not None) :] = [joined or row]
        return tuple(merged)

    def _walk(self, question: Question) -> Iterator[ExponentRange]:
        start = -EDGE
        while True:
            drift, scaling = self._above(start, question.criterion)
            try:
                fields = self._range(question, drift, scaling)
                self._ranges[start, question.criterion], end = (drift.limit, scaling), as_formula(drift.limit)
                point = None if drift.limit == EDGE else self._point(question, end)
                spend(_PHASE_COST)
            except NoLaw as cause:
                reason = f"not derived, as {cause}: set {self.symbol} to a number"
                yield question.row(_end(start), sp.oo, False, False, *question.blank(reason))
                return
            yield question.row(_end(start), _end(drift.limit), False, False, *fields)
            if point is None:
                return
            yield question.row(end, end, True, True, *point)
            start = drift.limit

    def _above(self, start: mpq, criterion: Criterion) -> tuple[Drift, Scaling]:
        """What a question has derived still holds for the next, whose range can only be shorter."""
        drift = self._drifts(criterion)
        new = EDGE, Scaling(self.space, self.kernel, self.digits, drift, self.field)
        drift.start, (drift.limit, scaling) = start, self._ranges.get((start, criterion), new)
        return drift, scaling

    def _range(self, question: Question, drift: Drift, scaling: Scaling) -> tuple:
        criterion = question.criterion
        if not self._is_kernel_somewhere(scaling, drift):  # its expansions might never end
            return question.blank(NO_KERNEL)
        outcome, fields = scaling.outcome(criterion), question.answer(scaling)
        self._rank(scaling, Regime(outcome.size or (mpq(1), mpq(0))))
        if outcome.is_void or not self._is_kernel(drift.inside(), None if outcome.size == HUGE else outcome.size):
            return question.blank(NO_KERNEL)
        return self._assuming(scaling, criterion, fields)

    def _rank(self, scaling: Scaling, regime: Regime) -> None:
        """Whether K stays in [0, 1] can change only where the ranking of 1 and its terms at a fixed t does."""
        formula, steps = self.kernel.formula.xreplace({T: sp.Rational(3, 7)}), nodes(self.kernel.formula, hard)
        for value in (sp.S.Zero, sp.S.One)[: 1 + bool(steps)]:
            with suppress(NoLaw):
                regime.compare(
                    scaling.limit.leading(formula.xreplace(dict.fromkeys(steps, value)), regime).size or UNIT
                )

    def _is_kernel_somewhere(self, scaling: Scaling, drift: Drift) -> bool:
        sizes = []
        for regime in descending(HUGE):
            self._rank(scaling, regime)
            top = (regime.floor[0] + 1, regime.floor[1]) if regime.size is HUGE else regime.size
            sizes.append(((top[0] + regime.floor[0]) / 2, (top[1] + regime.floor[1]) / 2))
        return not self.kernel.formula.has(T) or any(self._is_kernel(drift.inside(), x) for x in sizes)

    def _is_kernel(self, point: dict[sp.Symbol, sp.Rational], size: Size | None) -> bool:
        there = [as_exponent(as_formula(x).xreplace(point), None) for x in size or (mpq(1, 10), mpq(0))]
        kernel = reduce(lambda x, y: x.at(*y), point.items(), self.kernel)
        return _is_kernel_at(kernel, (there[0], there[1]) if D in kernel.symbols else BOUNDED)

    def _point(self, question: Question, value: sp.Rational) -> tuple:
        try:
            if value not in self._points:
                scaling = Scaling(self.space, self.kernel.at(self.symbol, value), self.digits, field=self.field)
                if not scaling.kernel.symbols:
                    check_kernel(scaling.kernel)
                elif D not in scaling.kernel.symbols:
                    check_in_the_limit(scaling.kernel, BOUNDED, None)
                self._points[value] = scaling
        except NotAKernel:
            return question.blank(NO_KERNEL)
        if (scaling := self._points[value]).outcome(question.criterion).is_void:
            return question.blank(NO_KERNEL)
        return self._assuming(scaling, question.criterion, question.answer(scaling))

    def _assuming(self, scaling: Scaling, criterion: Criterion, fields: tuple) -> tuple:
        if scaling.outcome(criterion).size is not None:
            self.assumptions.update(dict.fromkeys(scaling.assumptions()))
        return fields

    def _phase(self, scaling: Scaling, criterion: Criterion) -> tuple:
        outcome, status = scaling.outcome(criterion), scaling.status(criterion)
        if outcome.size is None:
            zero = sp.S.Zero if outcome.is_bounded else None
            return zero, zero, None, None, status if status == REFUTED else None, outcome.reason
        exponent, log_exponent = (sp.oo, sp.S.Zero) if outcome.size == HUGE else map(as_formula, outcome.size)
        return exponent, log_exponent, outcome.law, outcome.degree, status, outcome.reason

    def _joined(self, first: ExponentRange, second: ExponentRange) -> ExponentRange | None:
        """One row for both, if one's formulas give the other's."""
        point, whole = (first, second) if first.low == first.high else (second, first)
        there = {self.symbol: point.low} if point.low == point.high else {}
        for key in [x.name for x in dataclasses.fields(first)[4:] if not x.name.endswith("exponent")]:
            x, y = getattr(whole, key), getattr(point, key)
            if x != y and not is_same(x.xreplace(there) if isinstance(x, sp.Expr) else x, y):
                return None
        return replace(
            whole, low=first.low, includes_low=first.includes_low, high=second.high, includes_high=second.includes_high
        )
