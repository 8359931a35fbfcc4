"""Decide the theorems' hypotheses for a kernel. Each test returns why it fails, or "" if it holds."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import sympy as sp
from gmpy2 import mpq

from ..asymptotics.coefficients import plain_symbols, positive_symbols
from ..asymptotics.limit import Limit
from ..asymptotics.regimes import BOUNDED, UNIT, Exponent, Monomial, NoLaw, Regime, Size, descending
from ..asymptotics.spectrum import LimitSpectrum
from ..errors import InputError
from ..exact.field import Field
from ..kernels.bounds import Verdict
from ..kernels.guarded import substitute
from ..kernels.kernel import Kernel
from ..kernels.pieces import is_smooth_as_written
from ..kernels.polynomials import degree
from ..kernels.symbols import D, N, Sigmoid, T, as_sigmoid, elementary, probit

HUGE: Size = (mpq(10**6), mpq(0))
CUBE: Size = (mpq(3), mpq(0))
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
    """`size` is that of the threshold, if it is known. Tests may raise `NoLaw`, and are then not met."""

    def __init__(self, limit: Limit, size: Size | None, is_calibrated: bool) -> None:
        self.limit, self.kernel, self.size, self.is_calibrated = limit, limit.kernel, size, is_calibrated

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
        size = self.size or CUBE
        return self.limit.leading(formula, Regime(size)).lead.monomial.at(size)

    @cached_property
    def scaled(self) -> Scaled | None:
        """Try as r each factor in n and d that multiplies a power of t."""
        formula = positive_symbols(self.kernel.formula, [N, D])
        sizes = [sp.Symbol(name, positive=True) for name in "nd"]
        for node in sorted(formula.atoms(sp.Mul), key=sp.default_sort_key) if not self.is_calibrated else []:
            fixed, varying = node.as_independent(T)
            r = fixed.as_independent(*sizes, as_Add=False)[1] ** sp.Rational(1, degree(varying) or 1)
            base = sp.powsimp(sp.expand_mul(formula.xreplace({T: T / r})))
            if varying != 1 and r != 1 and not base.has(*sizes):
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

    def scale_in_d(self) -> Exponent:
        """The power of d in r. A condition on r that holds at the threshold must go on holding above it."""
        assert self.scaled is not None
        return self.limit.leading(self.scaled.r, Regime(HUGE)).lead.monomial.d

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
        signs = [self.limit.leading(x, Regime(CUBE)) for x in (r, sp.S.Half - p, p - r)]
        sides = [self.limit.field.sign_of(x.lead.coefficient) if x.terms else 0 for x in signs]
        return "" if sides[0] > 0 and sides[1] > 0 and sides[2] >= 0 else "r or p is outside that range"

    @cached_property
    def line_signal(self) -> Size:
        """The order of n r^2/p."""
        p, r = self.line
        return self.order(N * r**2 / p)

    def density_is_fixed(self) -> str:
        for regime in descending(HUGE):
            if not regime.size > CUBE:
                break
            if self.limit.decide(regime, _variance) != UNIT:
                return "p tends to 0 or 1"
        return ""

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
    def triangle_reach(self) -> tuple[Size, bool] | None:
        """The largest size below which mean^2 >> variance for signed triangles; and whether that holds all the way."""
        reach, side = None, 0
        for regime in descending(self.size) if self.size is not None else []:
            try:
                found = self.limit.decide(regime, _triangle_sign)
            except NoLaw:
                found = 0
            if reach is None and found:
                reach, side = regime.size, found
            elif reach is not None and found != side:
                return reach, False
        return None if reach is None else (reach, True)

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
            deviation = self.limit.decide(regime, _variance).power(_HALF)
            orders = {power: self.limit.leading(x, regime).size for power, x in self._coefficients.items()}
            r = regime.largest(*[x.over(deviation).power(mpq(1, power)) for power, x in orders.items() if x]) or UNIT
            if regime.compare(r.power(mpq(3, 2)).times(Monomial(mpq(-1), mpq(3, 4)))) >= 0:
                return regime.size, regime.size != HUGE and r.at(regime.size)[0] < max(
                    regime.size[0] / 3, mpq(1, 10**9)
                )
            if regime.compare(r.over(Monomial(mpq(1, 3)))) >= 0:
                return regime.size, False
        return BOUNDED, True

    def strong_enough(self) -> str:
        """r >= n^(-1/2 + eps) leaves a power of n. For a line, b_1 >= n^(-1/2) log n is enough."""
        size = self.polynomial_reach[0]
        return "" if size[0] > 0 or not self.linear() and size[1] >= mpq(3, 2) else "the coefficients are too small"


def _variance(spectrum: LimitSpectrum) -> Monomial:
    """The order of p(1 - p), which is that of min(p, 1 - p)."""
    return spectrum.density.settled().lead.monomial.times((-spectrum.density + 1).settled().lead.monomial)


def _triangle_sign(spectrum: LimitSpectrum) -> int:
    """The sign of tr kappa^3 if the squared mean of the count outgrows each term of its variance, and else 0."""
    (third, coefficient), fourth, rare = spectrum.trace(3).settled().lead, spectrum.trace(4).size, _variance(spectrum)
    ratios = (
        third.power(2).times(Monomial(n=mpq(3))),
        third.times(rare.power(mpq(3, 2))).times(Monomial(n=mpq(3))),
        third.power(2).times(rare).over(fourth or UNIT).times(Monomial(n=mpq(2))),
    )
    detects = [spectrum.space.regime.compare(ratio) > 0 for ratio in ratios]
    return spectrum.space.field.sign_of(coefficient) if all(detects) else 0
