"""Decide the theorems' hypotheses for a kernel. Each test returns why it fails, or "" if it holds."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

import sympy as sp
from gmpy2 import mpq

from ..asymptotics.coefficients import plain_symbols, positive_symbols
from ..asymptotics.drifting import growth
from ..asymptotics.limit import Limit
from ..asymptotics.limit_spectrum import LimitSpectrum, NotAProbability
from ..asymptotics.regimes import BOUNDED, HUGE, UNIT, Monomial, NoLaw, Regime, Size, descending
from ..asymptotics.series import Series, TooShallow
from ..errors import InputError
from ..formulas.field import Field
from ..formulas.guarded import substitute
from ..formulas.pieces import is_smooth_as_written
from ..formulas.polynomials import degree
from ..formulas.symbols import D, N, Sigmoid, Switch, T, as_sigmoid, elementary, probit, wave_arguments
from ..kernels.bounds import Verdict
from ..kernels.kernel import Kernel

N_CUBED: Size = (mpq(3), mpq(0))
_PAST_N_CUBED: Size = (mpq(25, 8), mpq(0))
_HALF = mpq(1, 2)


class Scaled(NamedTuple):
    """K(t) = base(r t), with base free of n and d."""

    base: Kernel
    r: sp.Expr


def smooth(kernel: Kernel) -> str:
    if kernel.hard_density is not None:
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


class Facts:
    """`size` is that of the threshold, if it is known."""

    def __init__(self, traits: frozenset[str], limit: Limit, size: Size | None, is_calibrated: bool) -> None:
        self.limit, self.kernel, self.size, self.is_calibrated = limit, limit.kernel, size, is_calibrated
        self.traits = traits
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
        formula = kernel.formula if kernel.symbols else kernel.typical.pieces[0].formula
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
        """Try as r each factor in n and d that multiplies a power of t."""
        if self.is_calibrated or not self.kernel.symbols & {N, D}:
            return None
        formula = positive_symbols(self.kernel.formula, [N, D])
        sizes = [sp.Symbol(name, positive=True) for name in "nd"]
        for node in sorted(formula.atoms(sp.Mul), key=sp.default_sort_key):
            fixed, varying = node.as_independent(T)
            r = fixed.as_independent(*sizes, as_Add=False)[1] ** sp.Rational(1, degree(varying) or 1)
            if varying == 1 or r == 1:
                continue
            if not (base := sp.powsimp(sp.expand_mul(formula.xreplace({T: T / r})))).has(*sizes):
                return Scaled(Kernel("", base), plain_symbols(r))
        return None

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
        signs = [self.limit.leading(x, Regime(N_CUBED)) for x in (r, sp.S.Half - p, p - r)]
        sides = [self.limit.field.sign_of(x.lead.coefficient) if x.terms else 0 for x in signs]
        return "" if sides[0] > 0 and sides[1] > 0 and sides[2] >= 0 else "r or p is outside that range"

    @cached_property
    def line_signal(self) -> Size:
        """The order of n r^2/p."""
        p, r = self.line
        return self.order(N * r**2 / p)

    @cached_property
    def _unfixed_density(self) -> bool:
        for regime in between(HUGE, N_CUBED):
            if self.limit.decide(regime, _variance) != UNIT:
                return True
            is_tied = regime.size is not HUGE and self.limit.ties(regime.size)
            if is_tied and set(self.limit.on_boundary(regime.size, _variance)) != {UNIT}:
                return True
        return False

    def density_is_fixed(self) -> str:
        """For every d above n^3."""
        return "p tends to 0 or 1" if self._unfixed_density else ""

    def bounded_variation(self) -> str:
        """A formula with no wave turns a bounded number of times, whatever n and d are (Khovanskii)."""
        is_steady = all(degree(x) is not None and not x.has(N, D) for x in wave_arguments(self.kernel.formula))
        return "" if is_steady else "K may swing without bound"

    def hard_fixed(self) -> str:
        if self.kernel.hard_density is None and not self._is_hemisphere():
            return "K is not hard(p)"
        return "p depends on n or d" if self.kernel.symbols & {N, D} else ""

    def _is_hemisphere(self) -> bool:
        if self.kernel.symbols or not self.kernel.typical.is_indicator:
            return False
        jumps = self.kernel.typical.jumps
        return len(jumps) == 1 and jumps[0].cut.exact == 0 and jumps[0].outer == 1

    @cached_property
    def sparsity(self) -> Size:
        """The order of p, for hard(p) with p a function of n; else bounded."""
        p = self.kernel.hard_density
        return BOUNDED if p is None or p.has(D) or not p.has(N) else self.order(p)

    @cached_property
    def triangle_reach(self) -> Size | None:
        """The size below which, all the way down, mean^2 >> variance for signed triangles."""
        reach, above = self.size, None
        for regime in descending(self.size) if self.size is not None else []:
            try:
                found = self.limit.decide(regime, _triangles)
            except NoLaw:
                found = None
            if found is None:
                reach = regime.floor
            elif above is not None and not self._triangles_cross(above, found, regime.size):
                reach = regime.size
            above = found
        return reach if above is not None else None

    def _triangles_cross(self, above: _Triangles, below: _Triangles, size: Size) -> bool:
        """Whether they detect on the boundary between two regimes too, where terms of tr kappa^3 may cancel."""
        if above.side != below.side or not all(x.at(size) > BOUNDED for x in above.ratios):
            return False
        is_firm = above.third.leads_at(size) or above.rare == below.rare == UNIT and self._is_monotone
        try:
            return is_firm and not self.limit.ties(size) or None not in self.limit.on_boundary(size, _triangles)
        except NoLaw:
            return False

    @cached_property
    def _is_monotone(self) -> bool:
        """Then degree 1 holds a share of the energy that no other can cancel."""
        formula = positive_symbols(self.limit.formula, [N, D]).xreplace({T: (t := sp.Dummy(real=True))})
        slope = formula.diff(t)
        return not formula.has(Switch) and bool(slope.is_positive or slope.is_negative)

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

    @cached_property
    def polynomial_reach(self) -> tuple[Size, bool]:
        """The size above which d >> n^(3/4) r^(3/2) for r = max |b_l|^(1/l); and whether r << d^(1/3) there."""
        for regime in descending(HUGE):
            if regime.size is not HUGE and self.limit.ties(regime.size):
                return regime.size, False
            deviation = self.limit.decide(regime, _variance).power(_HALF)
            orders = {power: self.limit.leading(x, regime).size for power, x in self._coefficients.items()}
            r = regime.largest(*[x.over(deviation).power(mpq(1, power)) for power, x in orders.items() if x]) or UNIT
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


def _variance(spectrum: LimitSpectrum) -> Monomial:
    """The order of p(1 - p), which is that of min(p, 1 - p)."""
    p, q = (x.settled().lead for x in (spectrum.density, -spectrum.density + 1))
    if min(spectrum.space.field.sign_of(x.coefficient) for x in (p, q)) < 0:
        raise NotAProbability("the edge density is not between 0 and 1")
    return p.monomial.times(q.monomial)


class _Triangles(NamedTuple):
    """tr kappa^3 and its sign; the order of min(p, 1 - p); and the squared mean over each term of the variance."""

    third: Series
    side: int
    rare: Monomial
    ratios: tuple[Monomial, ...]


def _triangles(spectrum: LimitSpectrum) -> _Triangles | None:
    """None unless the squared mean of the count outgrows each term of its variance."""
    series, fourth, rare = spectrum.trace(3).settled(), spectrum.trace(4).size, _variance(spectrum)
    if series.size is None:
        return None
    third, coefficient = series.lead
    ratios = (
        third.power(2).times(Monomial(n=mpq(3))),
        third.times(rare.power(mpq(3, 2))).times(Monomial(n=mpq(3))),
        third.power(2).times(rare).over(fourth or UNIT).times(Monomial(n=mpq(2))),
    )
    detects = [spectrum.space.regime.compare(ratio) > 0 for ratio in ratios]
    return _Triangles(series, spectrum.space.field.sign_of(coefficient), rare, ratios) if all(detects) else None
