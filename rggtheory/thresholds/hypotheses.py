"""Decide the theorems' hypotheses for a kernel. Each test returns why it fails, or "" if it holds."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import Any, NamedTuple

import sympy as sp
from gmpy2 import mpq

from ..asymptotics.coefficients import Coefficients, plain_symbols, positive_symbols
from ..asymptotics.drifting import growth
from ..asymptotics.limit import Limit
from ..asymptotics.limit_spectrum import LimitSpectrum, NotAProbability
from ..asymptotics.regimes import BOUNDED, HUGE, UNIT, Monomial, NoLaw, Regime, Size, descending
from ..asymptotics.series import TooShallow
from ..errors import InputError
from ..formulas.cuts import CENTRE, compare
from ..formulas.field import Field
from ..formulas.guarded import substitute
from ..formulas.pieces import is_smooth_as_written
from ..formulas.polynomials import degree
from ..formulas.symbols import (
    D,
    N,
    Sigmoid,
    Switch,
    T,
    as_sigmoid,
    elementary,
    hard,
    nodes,
    probit,
    wave_arguments,
    with_cases,
)
from ..kernels.bounds import Verdict
from ..kernels.kernel import Kernel
from .criteria import Criterion

N_CUBED: Size = (mpq(3), mpq(0))
_PAST_N_CUBED: Size = (mpq(25, 8), mpq(0))
_HALF = mpq(1, 2)


class Scaled(NamedTuple):
    """K(t) = base(r t), with base free of n and d."""

    base: Kernel
    r: sp.Expr


@lru_cache(maxsize=16)
def _as_scaled(formula: sp.Expr) -> Scaled | None:
    """Try as r each factor in n and d that multiplies a power of t."""
    formula = positive_symbols(formula, [N, D])
    sizes = [sp.Symbol(name, positive=True) for name in "nd"]
    for node in sorted(formula.atoms(sp.Mul), key=sp.default_sort_key):
        fixed, varying = node.as_independent(T)
        r = fixed.as_independent(*sizes, as_Add=False)[1] ** sp.Rational(1, degree(varying) or 1)
        if varying == 1 or r == 1:
            continue
        if not (base := sp.powsimp(sp.expand_mul(formula.xreplace({T: T / r})))).has(*sizes):
            return Scaled(Kernel("", base), plain_symbols(r))
    return None


def smooth(kernel: Kernel) -> str:
    if nodes(kernel.formula, hard):
        return "K jumps"
    if is_smooth_as_written(kernel.formula) or not kernel.symbols and kernel.typical.is_analytic:
        return ""
    if not kernel.symbols and kernel.typical.jumps:
        return f"K changes formula at t = {kernel.typical.jumps[0].cut}"
    return "K could not be shown to be smooth on all of [-1, 1]"


def bounded_away(kernel: Kernel) -> str:
    if isinstance(kernel.formula, Sigmoid):
        return ""
    if kernel.symbols:
        return "whether K stays away from 0 and 1 depends on its parameters"
    try:
        verdict = kernel.typical.verdict(Verdict.POSITIVE)
    except InputError:
        return "K leaves [0, 1]"
    return ["K could not be shown to stay away from 0 and 1", "K reaches 0 or 1", ""][verdict]


def smooth_near_zero(kernel: Kernel, field: Coefficients) -> str:
    """And strictly between 0 and 1 there."""
    if kernel.symbols or nodes(kernel.formula, hard):
        formula, failure = kernel.formula, smooth(kernel)
    else:
        piece = next((x for x in kernel.typical.pieces if compare(x.low, CENTRE) < 0 < compare(x.high, CENTRE)), None)
        formula, failure = (kernel.formula, "K changes formula at t = 0") if piece is None else (piece.formula, "")
    if failure:
        return failure
    level = positive_symbols(substitute(formula, {T: sp.S.Zero}), kernel.parameters)
    return "" if field.sign(level) > 0 < field.sign(1 - level) else "K(0) is 0 or 1"


class Facts:
    """`size_of` gives the size of each threshold, if that is known, and `size` is that of the one in question."""

    def __init__(
        self,
        traits: frozenset[str],
        limit: Limit,
        size_of: Callable[[Criterion], Size | None],
        criterion: Criterion,
        is_calibrated: bool,
        about: Callable[[Kernel], Facts],
    ) -> None:
        self.limit, self.kernel, self.size, self.is_calibrated = limit, limit.kernel, size_of(criterion), is_calibrated
        self.traits, self.size_of, self.about = traits, size_of, about  # the last gives those of another kernel
        self.memory: dict[object, Any] = {}
        self._failures: dict[Callable[[Facts], str], str] = {}

    def failure(self, statement: str, test: Callable[[Facts], str]) -> str:
        """Why a hypothesis fails, or "". One that cannot be decided is not met."""
        if test not in self._failures:
            try:
                self._failures[test] = test(self)
            except (NoLaw, TooShallow, InputError):
                self._failures[test] = f"it could not be decided whether {statement}"
        return self._failures[test]

    def fixed(self) -> str:
        if self.is_calibrated:
            return "K changes with d, to keep its density"
        held = sorted(x.name for x in self.kernel.symbols & {N, D})
        return f"K depends on {' and '.join(held)}" if held else ""

    def sloped(self, kernel: Kernel) -> str:
        formula = kernel.formula if kernel.symbols else kernel.typical.folds[0].right
        slope = positive_symbols(elementary(formula.diff(T).xreplace({T: sp.S.Zero})), kernel.parameters)
        return "" if self.limit.field.sign(slope) else "K'(0) = 0"

    def order(self, formula: sp.Expr) -> Size:
        """Of a formula in n and d, at the threshold."""
        if formula.has(D) and self.size is None:
            raise NoLaw("the size of d is not known")
        size = self.size or N_CUBED
        return self.limit.leading(formula, Regime(size)).lead.monomial.at(size)

    @cached_property
    def scaled(self) -> Scaled | None:
        if self.is_calibrated or not self.kernel.symbols & {N, D}:
            return None
        return _as_scaled(self.kernel.formula)

    @cached_property
    def near_zero(self) -> Kernel:
        """The base on a short interval. As r tends to 0, a constant factor may move between r and the base."""
        assert self.scaled is not None
        return Kernel("", substitute(self.scaled.base.formula, {T: T / 2**40}))

    @cached_property
    def scale(self) -> Size:
        assert self.scaled is not None
        return self.order(self.scaled.r)

    @cached_property
    def scaled_law(self) -> Size:
        """The order of n^(3/4) r^(3/2) at the threshold."""
        return mpq(3, 4) + self.scale[0] * mpq(3, 2), self.scale[1] * mpq(3, 2)

    def scale_fails(self, is_above: bool, test: Callable[[Size, Size], str]) -> str:
        """The first failure of a test of the orders of d and of r, on one side of the law and up to n^3."""
        assert self.scaled is not None
        top, bottom = (_PAST_N_CUBED, self.scaled_law) if is_above else (self.scaled_law, BOUNDED)
        for size, r in course(self.limit, self.scaled.r, top, bottom, Monomial(n=-_HALF)):
            if reason := test(size, r):
                return f"{reason} where d is of order {growth(size)}" if self.scaled.r.has(D) else reason
        return ""

    def gaussian_mixture(self) -> str:
        """A finite mixture of normal distribution functions meets both conditions; nothing else is decided."""
        assert self.scaled is not None
        base, sign = self.scaled.base, self.limit.field.sign
        level, varying = positive_symbols(base.formula, base.parameters).as_independent(T, as_Add=True)
        ends = [level, level]
        for weight, node in (term.as_independent(T, as_Add=False) for term in sp.Add.make_args(varying)):
            if not isinstance(node, (Sigmoid, sp.tanh, sp.erf, sp.erfc)) or degree(node.args[0]) != 1:
                return "K could not be shown to be a Gaussian-like distribution function"
            low, high, sigmoid = as_sigmoid(node)
            if not isinstance(sigmoid, probit):
                return "the logistic characteristic function falls only exponentially"
            slope = sign(sigmoid.args[0].diff(T))
            if sign(weight * (high - low)) != slope:
                return "K could not be shown to increase"
            ends = [end + weight * value for end, value in zip(ends, (low, high)[::slope], strict=True)]
        return "" if ends == [0, 1] else "K does not run from 0 to 1"

    def linear(self) -> str:
        is_linear = degree(self.kernel.formula) == 1 and not self.kernel.formula.has(D) and not self.is_calibrated
        return "" if is_linear else "K is not of that form"

    @cached_property
    def line(self) -> tuple[sp.Expr, sp.Expr]:
        return self.kernel.formula.xreplace({T: sp.S.Zero}), self.kernel.formula.diff(T)

    def ordered_line(self) -> str:
        p, r = self.line
        if self.limit.parameters:
            return "that depends on the parameters"
        sides = [self.sign(x) for x in (r, sp.S.Half - p, p - r)]
        return "" if sides[0] > 0 and sides[1] > 0 and sides[2] >= 0 else "r or p is outside that range"

    @cached_property
    def line_signal(self) -> Size:
        """The order of n r^2/p."""
        p, r = self.line
        return self.order(N * r**2 / p)

    @cached_property
    def _unfixed_density(self) -> bool:
        for regime in between(HUGE, N_CUBED):
            if self.limit.decide(regime, rarity) != UNIT:
                return True
            is_tied = regime.size is not HUGE and self.limit.ties(regime.size)
            if is_tied and set(self.limit.on_boundary(regime.size, rarity)) != {UNIT}:
                return True
        return False

    def density_is_fixed(self) -> str:
        """For every d above n^3."""
        return "p tends to 0 or 1" if self._unfixed_density else ""

    def bounded_variation(self) -> str:
        """A formula with no wave turns a bounded number of times, whatever n and d are (Khovanskii)."""
        is_steady = all(degree(x) is not None and not x.has(N, D) for x in wave_arguments(self.kernel.formula))
        return "" if is_steady else "K may swing without bound"

    @cached_property
    def noise(self) -> sp.Expr | None:
        """q, if K is (1 - q)/2 + q hard(1/2), with q a function of n."""
        steps, formula, p = nodes(self.kernel.formula, (Switch, hard)), self.kernel.formula, sp.S.Half
        if len(steps) == 1 and self.kernel.inner_steps:
            (low, high), (p,) = (substitute(formula, {steps[0]: x}) for x in (sp.S.Zero, sp.S.One)), steps[0].args
        elif {x.args[0] for x in steps} == {T}:
            low, high = (with_cases(formula, {T: place}) for place in (1, 3))
        else:
            return None
        is_noisy = not (low.has(T) or high.has(T) or p.has(N)) and sp.expand(low + p * (high - low) - p) == 0
        q = sp.expand_mul(high - low)
        return q if is_noisy and not formula.has(D) and not self.is_calibrated and self.sign(q) > 0 else None

    def sign(self, formula: sp.Expr) -> int:
        """Of a formula in n, as n grows."""
        series = self.limit.leading(formula, Regime(N_CUBED))
        return self.limit.field.sign_of(series.lead.coefficient) if series.size else 0

    def gaussian_bump(self) -> str:
        formula, is_fixed = self.limit.formula, self.kernel.is_radial and not self.fixed()
        is_bump = (
            is_fixed
            and not (slope := sp.simplify(formula.diff(T) / formula)).has(T)
            and self.limit.field.sign(slope) > 0
        )
        return (
            ""
            if is_bump and self.limit.field.sign(1 - formula.xreplace({T: sp.S.One})) > 0
            else "K is not of that form"
        )

    @cached_property
    def sigmoid_slope(self) -> sp.Expr | None:
        """r, if K is a sigmoid of r t + b, with r > 0 a function of n, and b a constant."""
        formula = self.kernel.formula
        if (
            not isinstance(formula, Sigmoid)
            or degree(formula.args[0]) != 1
            or self.kernel.is_radial
            or self.is_calibrated
        ):
            return None
        slope, level = formula.args[0].diff(T), formula.args[0].xreplace({T: sp.S.Zero})
        return None if formula.has(D) or level.has(N) or self.sign(slope) <= 0 else slope

    def hard_fixed(self) -> str:
        if self.kernel.hard_density is None and not self._is_hemisphere():
            return "K is not hard(p)"
        return "p depends on n or d" if self.kernel.symbols & {N, D} else ""

    def _is_hemisphere(self) -> bool:
        if self.kernel.symbols or self.kernel.is_radial or not self.kernel.typical.is_indicator:
            return False
        jumps = self.kernel.typical.jumps
        return len(jumps) == 1 and jumps[0].cut.exact == 0 and jumps[0].outer == 1

    @cached_property
    def sparsity(self) -> Size:
        """The order of p, for hard(p) with p a function of n; else bounded."""
        p = self.kernel.hard_density
        return BOUNDED if p is None or p.has(D) or not p.has(N) else self.order(p)

    def polynomial(self) -> str:
        if self.is_calibrated or degree(self.kernel.formula) is None:
            return "K is not a polynomial"
        return ""

    @cached_property
    def _coefficients(self) -> dict[int, sp.Expr]:
        """Those that hold n or d, and the lowest other, which outweighs the later ones in |b_l|^(1/l)."""
        field = Field.around(self.kernel.formula, 1)
        found: dict[int, sp.Expr] = {}
        for power, ratio in enumerate(field.coefficients(field(self.kernel.formula), T)):
            varies = any(x.has(N, D) for part in (ratio.numerator, ratio.denominator) for x in field.atoms_of(part))
            if power and ratio and (varies or sp.S.One not in found.values()):
                found[power] = field.expression(ratio) if varies else sp.S.One
        return found

    def polynomial_scale(self, regime: Regime) -> Monomial:
        """The order of r = max |b_l|^(1/l)."""
        deviation = self.limit.decide(regime, rarity).power(_HALF)
        orders = {power: self.limit.leading(x, regime).size for power, x in self._coefficients.items()}
        return regime.largest(*[x.over(deviation).power(mpq(1, power)) for power, x in orders.items() if x]) or UNIT

    @cached_property
    def polynomial_reach(self) -> tuple[Size, bool]:
        """The size above which d >> n^(3/4) r^(3/2) for r = max |b_l|^(1/l); and whether r << d^(1/3) there."""
        for regime in descending(HUGE):
            if regime.size is not HUGE and self.limit.ties(regime.size):
                return regime.size, False
            r = self.polynomial_scale(regime)
            is_moderate = regime.size is HUGE or r.at(regime.size)[0] < max(regime.size[0] / 3, mpq(1, 10**9))
            if regime.compare(r.power(mpq(3, 2)).times(Monomial(mpq(-1), mpq(3, 4)))) >= 0:
                return regime.size, regime.size is not HUGE and is_moderate
            if not is_moderate or regime.compare(r.over(Monomial(mpq(1, 3)))) >= 0:
                return regime.size, False
        return BOUNDED, True

    def strong_enough(self) -> str:
        """r >= n^(-1/2 + eps) leaves a power of n. For a line, b_1 >= n^(-1/2) log n is enough."""
        size = self.polynomial_reach[0]
        return "" if size[0] > 0 or not self.linear() and size[1] >= mpq(3, 2) else "the coefficients are too small"


def between(top: Size, bottom: Size) -> Iterator[Regime]:
    return takewhile(lambda regime: regime.size > bottom, descending(top))


def course(limit: Limit, formula: sp.Expr, top: Size, bottom: Size, mark: Monomial) -> Iterator[tuple[Size, Size]]:
    """The orders of d and of a formula in n and d, at both ends of each regime. The second is linear in between.

    Regimes also end where the formula passes the mark. Raises `NoLaw` at the end if it may vanish or jump on the way.
    """
    is_steady = True
    for regime in between(top, bottom):
        monomial = limit.leading(formula, regime).size or Monomial(n=-HUGE[0])
        regime.compare(monomial, mark)
        is_steady = is_steady and not limit.ties(regime.size)
        yield from ((size, monomial.at(size)) for size in (regime.size, max(regime.floor, bottom)))
    if not is_steady:
        raise NoLaw("the kernel's terms tie at some scale of d")


def rarity(spectrum: LimitSpectrum) -> Monomial:
    """The order of p(1 - p), which is that of min(p, 1 - p)."""
    if not spectrum.is_chance:
        return UNIT
    p, q = (x.settled().lead for x in (spectrum.density, -spectrum.density + 1))
    if min(spectrum.space.field.sign_of(x.coefficient) for x in (p, q)) < 0:
        raise NotAProbability("the edge density is not between 0 and 1")
    return p.monomial.times(q.monomial)
