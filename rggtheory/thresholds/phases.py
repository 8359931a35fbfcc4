"""The phase diagram of a kernel with a symbolic exponent a, as in probit(n^a t).

One derivation with a drifting exponent gives the law as a formula in a, and the range on which it holds. The
ranges are walked upwards, the points between them are derived on their own, and like neighbours are merged.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import sympy as sp
from gmpy2 import mpq

from ..asymptotics.coefficients import Coefficients
from ..asymptotics.drifting import Drift, as_exponent, as_formula
from ..asymptotics.limit import Limit
from ..asymptotics.regimes import BOUNDED, HUGE, NoLaw, Regime, Size, descending, spend
from ..errors import NotAKernel
from ..formulas.symbols import D, N, T, typical_values
from ..kernels.checks import check_kernel
from ..kernels.kernel import Kernel
from ..results import Result
from ..spaces.protocols import LatentSpace
from .criteria import Criterion
from .scaling import Outcome, Scaling, check_in_the_limit

_EDGE = mpq(1000)  # stands for infinity
_PHASE_COST = 20_000  # microseconds, for the algebra around the expansions
NO_KERNEL = "K is no kernel"


@dataclass(frozen=True)
class Phase(Result):
    """On this range of the exponent, the threshold is `law`, of order n^exponent (log n)^log_exponent."""

    low: sp.Expr
    high: sp.Expr
    includes_low: bool
    includes_high: bool
    exponent: sp.Expr | None
    log_exponent: sp.Expr | None
    law: sp.Expr | None
    degree: int | None
    status: str | None
    reason: str | None

    def condition(self, symbol: sp.Symbol) -> sp.Basic:
        if self.low == self.high:
            return sp.Eq(symbol, self.low)
        above = (sp.Ge if self.includes_low else sp.Gt)(symbol, self.low) if self.low.is_finite else True
        below = (sp.Le if self.includes_high else sp.Lt)(symbol, self.high) if self.high.is_finite else True
        return sp.And(above, below)


def exponent_symbol(kernel: Kernel) -> sp.Symbol | None:
    """The parameter in an exponent of n or d, if there is just one."""
    powers = [x for x in kernel.formula.atoms(sp.Pow) if x.base.has(N, D) and not x.has(T)]
    symbols = {symbol for x in powers for symbol in x.exp.free_symbols} - {N, D}
    return symbols.pop() if len(symbols) == 1 and kernel.density is None else None


def _end(value: mpq) -> sp.Expr:
    return as_formula(value) if abs(value) < _EDGE else as_formula(value) * sp.oo


def _inside(drift: Drift) -> sp.Rational:
    low, high = _end(drift.start), _end(drift.limit)
    if low.is_finite or high.is_finite:
        return high - 1 if low.is_infinite else low + 1 if high.is_infinite else (low + high) / 2
    return sp.S.Zero


def _is_one(ratio: sp.Expr) -> bool:
    """To 40 digits at typical values: the same constant may come out in two forms."""
    return bool(abs(ratio.xreplace(typical_values(ratio.free_symbols)).evalf(50) - 1) < 1e-40)


class Diagram:
    def __init__(self, space: LatentSpace, kernel: Kernel, symbol: sp.Symbol, digits: int) -> None:
        self.space, self.kernel, self.symbol, self.digits = space, kernel, symbol, digits
        self.field = Coefficients(kernel.formula, symbol, spare=64)  # one for all, as phases share most of their work
        self.assumptions: dict[str, None] = {}

    def phases(self, criterion: Criterion) -> tuple[Phase, ...]:
        merged: list[Phase] = []
        for phase in self._walk(criterion):
            joined = self._joined(merged[-1], phase) if merged else None
            merged[len(merged) - (joined is not None) :] = [joined or phase]
        return tuple(merged)

    def _walk(self, criterion: Criterion) -> Iterator[Phase]:
        start = -_EDGE
        while True:
            drift = Drift(self.symbol, start, _EDGE)
            try:
                phase = self._range(criterion, drift)
                point = None if drift.limit == _EDGE else self._point(criterion, as_formula(drift.limit))
                spend(_PHASE_COST)
            except NoLaw as cause:
                reason = f"not derived, as {cause}: set {self.symbol} to a number"
                yield self._phase(_end(start), sp.oo, Outcome(reason=reason), "", None)
                return
            yield phase
            if point is None:
                return
            yield point
            start = drift.limit

    def _range(self, criterion: Criterion, drift: Drift) -> Phase:
        scaling = Scaling(self.space, self.kernel, self.digits, drift, self.field)
        if not self._is_kernel_somewhere(scaling, criterion, drift):  # its expansions might never end
            return self._phase(_end(drift.start), _end(drift.limit), Outcome(is_void=True), "", None)
        outcome, status = scaling.outcome(criterion), scaling.status(criterion)
        self._rank(scaling, Regime(outcome.size or (mpq(1), mpq(0))))
        if not outcome.is_void and not self._is_kernel(_inside(drift), None if outcome.size == HUGE else outcome.size):
            outcome = Outcome(is_void=True)
        return self._phase(_end(drift.start), _end(drift.limit), outcome, status, scaling)

    def _rank(self, scaling: Scaling, regime: Regime) -> None:
        """Whether K stays in [0, 1] can change only where the ranking of its terms at a fixed t does."""
        if self.kernel.formula.has(T):
            with suppress(NoLaw):
                scaling.limit.leading(self.kernel.formula.xreplace({T: sp.Rational(3, 7)}), regime)

    def _is_kernel_somewhere(self, scaling: Scaling, criterion: Criterion, drift: Drift) -> bool:
        sizes = []
        for regime in descending(Limit.top(scaling.limit, criterion.ceiling)):
            self._rank(scaling, regime)
            sizes.append(((regime.size[0] + regime.floor[0]) / 2, (regime.size[1] + regime.floor[1]) / 2))
        return not self.kernel.formula.has(T) or any(self._is_kernel(_inside(drift), x) for x in sizes)

    def _is_kernel(self, value: sp.Rational, size: Size | None) -> bool:
        there = [as_exponent(as_formula(x).xreplace({self.symbol: value}), None) for x in size or (mpq(1, 10), mpq(0))]
        try:
            check_in_the_limit(self.kernel.at(self.symbol, value), (there[0], there[1]), None)
        except NotAKernel:
            return False
        return True

    def _point(self, criterion: Criterion, value: sp.Rational) -> Phase:
        try:
            scaling = Scaling(self.space, self.kernel.at(self.symbol, value), self.digits, field=self.field)
            if not scaling.kernel.symbols:
                check_kernel(scaling.kernel)
            elif D not in scaling.kernel.symbols:
                check_in_the_limit(scaling.kernel, BOUNDED, None)
        except NotAKernel:
            return self._phase(value, value, Outcome(is_void=True), "", None)
        return self._phase(value, value, scaling.outcome(criterion), scaling.status(criterion), scaling)

    def _phase(self, low: sp.Expr, high: sp.Expr, outcome: Outcome, status: str, scaling: Scaling | None) -> Phase:
        ends = (low, high, low == high, low == high)
        if outcome.size is None or scaling is None:
            zero = sp.S.Zero if outcome.is_bounded else None
            return Phase(*ends, zero, zero, None, None, None, NO_KERNEL if outcome.is_void else outcome.reason)
        self.assumptions.update(dict.fromkeys(scaling.assumptions()))
        exponent, log_exponent = (sp.oo, sp.S.Zero) if outcome.size == HUGE else map(as_formula, outcome.size)
        return Phase(*ends, exponent, log_exponent, outcome.law, outcome.degree, status, outcome.reason)

    def _joined(self, first: Phase, second: Phase) -> Phase | None:
        """One phase for both, if one's formula gives the other's."""
        point, whole = (first, second) if first.low == first.high else (second, first)
        there = {self.symbol: point.low} if point.low == point.high else {}
        law = whole.law and whole.law.xreplace(there)
        if (first.status, first.reason, first.degree) != (second.status, second.reason, second.degree):
            return None
        if law != point.law and (law is None or point.law is None or not _is_one(law / point.law)):
            return None
        return replace(
            whole, low=first.low, includes_low=first.includes_low, high=second.high, includes_high=second.includes_high
        )
