"""The cube as d grows.

The binomial weights are Stirling's series, and their sum against a smooth function is its integral, to every order. A
jump adds a term that zigzags with d, of the size of one weight, and gives the degrees near d eigenvalues of that size.
Those are kept as orders only. A factor (-1)^j mirrors a whole spectrum, and is expanded like the rest.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

import sympy as sp
from flint import fmpq
from gmpy2 import mpq

from ...asymptotics.drifting import Drift
from ...asymptotics.limit import Limit
from ...asymptotics.limit_spectrum import ExpandedSpectrum, LimitSpectrum
from ...asymptotics.normal_means import Gaussian
from ...asymptotics.regimes import HUGE, Monomial, NoLaw, Regime, Size
from ...asymptotics.series import Series, SeriesRing, TooShallow
from ...formulas.polynomials import degree
from ...formulas.symbols import D, Sigmoid, Switch, T, nodes
from ...subgraphs.covers import Covers
from ...subgraphs.multigraph import Multigraph
from ..sphere.expansion import MeanOnSphere
from .basis import KRAWTCHOUK, binomials
from .forms import coupling
from .lattice import Lattice, by_parity, is_continuous

_DEEPEST_ROUGH = 5  # terms, past which more cannot help if the lattice's are in the way


class _Smoothed(ExpandedSpectrum):
    recurrence, multiplicities = KRAWTCHOUK, staticmethod(binomials)
    exact_coupling = staticmethod(coupling)

    def __init__(self, formula: sp.Expr, space: SeriesRing, gaussian: Gaussian, drift: Drift | None, raw: bool) -> None:
        super().__init__(formula, space, gaussian, drift, raw)
        self.switches = [x for x in nodes(formula, Switch) if x.args[0].has(T)]
        self.formula, self.zigzag = formula, self._zigzag()

    def _zigzag(self) -> Monomial | None:
        """The order of what the lattice adds to a mean. Any thin layer may hold one point, at which K is anything."""
        space, step = self.space, self.space.d(mpq(-1, 2)).lead.monomial
        if space.has_layer:
            return step
        size = space.regime.largest(*[series.size for _, series in self._ranges])
        if len(self._ranges) == 1 or size is None:
            return None
        is_polynomial = all(space.field.degree(x.coefficient) < math.inf for _, y in self._ranges for x in y.terms)
        is_kinked = is_polynomial and bool(self.switches) and all(map(is_continuous, self.switches))
        return size.times(step.power(1 + is_kinked))

    def _log_density(self, t: Series) -> Series:
        def in_squares(coefficient: Callable[[int], fmpq]) -> Series:
            return (t * t).composed([self.space.field(0), *[self.space.field(1) * coefficient(i) for i in powers]])

        powers, d = range(1, self.space.depth + 2), self.space.d
        total = in_squares(lambda i: fmpq(1, 2 * i * (1 - 2 * i))) * d() + in_squares(lambda i: fmpq(1, 2 * i))
        for r in range(1, self.space.depth + 2, 2):
            scale = -fmpq.bernoulli(r + 1) * 2 ** (r + 1) / (r * (r + 1))
            total += in_squares(lambda i, r=r: fmpq(math.comb(r + 2 * i - 1, 2 * i))) * d(-r) * scale  # type: ignore[misc]
        return total + self.space.order(d(-self.space.depth - 2).size)

    def _project(self, k: int, power: int = 1) -> Series:
        return super()._project(k, power) + self.space.order(self.zigzag) * self.space.d(mpq(-k, 2))

    def vanishes(self, k: int) -> bool:
        return super().vanishes(k) and (
            self.zigzag is None or all(map(is_continuous, self.switches)) or k % 2 == 1 and self._is_even
        )

    @cached_property
    def _is_even(self) -> bool:
        """As written, and so at its cuts too."""
        return self.formula == self.formula.xreplace({T: -T})

    def rest(self, degree: int, m: int, spread: int) -> Series:
        mirrored = None if m == 1 and self._is_led_from_below() else self.zigzag
        return super().rest(degree, m, spread) + self.space.order(mirrored) ** m

    def _is_led_from_below(self) -> bool:
        """If K has one jump or one kink, a difference of it has one sign, and no mirrored degree passes that one's."""
        breaks = self.switches + [
            x for x in nodes(self.formula, (Sigmoid, sp.tanh, sp.erf, sp.erfc, sp.atan)) if x.has(T)
        ]
        if len(breaks) > 1 or any(degree(x.args[0]) != 1 for x in breaks) or len(self._ranges) == 1:
            return False
        size = self.space.regime.largest(*[series.size for _, series in self._ranges])
        leads = [x.lead.coefficient for _, x in self._ranges if x.terms and x.size == size]
        is_kink = bool(self.switches) and is_continuous(self.switches[0]) and not self.space.has_layer
        return (bool(breaks) or not self.space.has_layer) and all(self.space.field.degree(x) <= is_kink for x in leads)


class CubeExpansion(_Smoothed):
    """Of f + (-1)^j g, where degree d - k has the eigenvalue that g has at degree k."""

    def __init__(self, formula: sp.Expr, space: SeriesRing, gaussian: Gaussian, drift: Drift | None, raw: bool) -> None:
        even, *odd = by_parity(formula, D, {})
        f, g = (sp.expand_mul((even + side * odd[0]) / 2) for side in (1, -1)) if odd else (even, sp.S.Zero)
        super().__init__(f, space, gaussian, drift, raw)
        self.mirror = None if g == 0 else _Smoothed(g, space, gaussian, drift, True)
        if self.mirror and (self.zigzag or self.mirror.zigzag):
            raise NoLaw("the kernel has both a break and a factor that alternates")

    def trace(self, m: int, count: int = 1) -> Series:
        return super().trace(m) + (self.mirror.trace(m) * self.standardiser**m if self.mirror else 0)

    @property
    def is_odd(self) -> bool:
        return self.mirror is None and super().is_odd

    def unseen_weight(self, block: Multigraph) -> Monomial | None:
        """Mirrored degrees lie on an even subgraph, of 3 edges or more, which then needs no cover."""
        if self.mirror:
            raise NoLaw("for a factor that alternates, only the weights of cycles are expanded")
        if self.zigzag is None:
            return None
        norm, cost = self._energy_from(0), Covers(block, lambda m, k: m > 1 or k > 0).least_cost()
        mirrored = self.space.order(self.zigzag) * self.space.d(mpq(1, 2))
        ends = mirrored**3 * norm ** (block.size - 3) + mirrored**block.size
        return (ends * self.space.d(mpq(-cost - 2, 2))).size

    def variance(self) -> Series:
        return super().variance() + (self.mirror.variance() * self.standardiser**2 if self.mirror else 0)

    def rivals(self) -> list[Series]:
        mirrored = [self.mirror.density, *self.mirror.rivals()] if self.mirror else []
        return super().rivals() + [x * self.standardiser for x in mirrored]


class CubeLimit(Limit):
    expansion, normal_mean = CubeExpansion, MeanOnSphere  # any points serve for a normal mean

    @cached_property
    def names_degrees(self) -> bool:  # type: ignore[override]
        return len(set(by_parity(self.formula, D, {}))) == 1

    @cached_property
    def _lattice(self) -> Lattice:
        return Lattice(self.kernel.typical)

    def top(self, ceiling: int) -> Size:
        return super().top(max(ceiling, 2)) if self.names_degrees else HUGE

    def vanishes(self, k: int) -> bool:
        return self._lattice.vanishes(D, k)

    def cycle_chance(self, tau: sp.Expr, m: int) -> sp.Expr:
        """Tilt each coordinate's signs around the cycle, by atanh x, so that tau = (x + x^(m-1))/(1 + x^m)."""
        if m == 1:
            return (1 + tau) ** (-1 - tau) * (1 - tau) ** (tau - 1)
        u = 1 + 1 / tau if m == 3 else (1 + sp.sqrt(1 + 8 * tau**2)) / (2 * tau)  # x + 1/x
        x = (u - sp.sqrt(u * u - 4)) / 2
        return (1 + x**m) ** 2 * (1 + x) ** (-m * (1 + tau)) * (1 - x) ** (m * (tau - 1))

    def spectrum(self, regime: Regime, depth: int, pin: sp.Symbol | None = None) -> LimitSpectrum:
        is_capped = depth > _DEEPEST_ROUGH and self._zigzags(regime, pin)
        return super().spectrum(regime, _DEEPEST_ROUGH if is_capped else depth, pin)

    def _zigzags(self, regime: Regime, pin: sp.Symbol | None) -> bool:
        with suppress(TooShallow):
            return getattr(super().spectrum(regime, 3, pin), "zigzag", None) is not None
        return False

    def _why_shallow(self, regime: Regime, pin: sp.Symbol | None) -> str:
        lattice = "the lattice may decide it, as degrees near d count, and zigzag with d"
        return lattice if self._zigzags(regime, pin) else super()._why_shallow(regime, pin)

    def _new(self, space: SeriesRing) -> LimitSpectrum:
        if nodes(self.formula, Switch) and self._lattice.has_spike(D):
            raise NoLaw("K has a spike at one point, which the lattice meets for some d only")
        return super()._new(space)
