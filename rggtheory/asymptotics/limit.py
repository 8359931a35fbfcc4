"""A kernel in the limit: its spectrum in any regime, to any depth."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import product
from typing import TypeVar

import sympy as sp
from gmpy2 import mpq

from ..errors import TooLarge
from ..formulas.guarded import substitute
from ..formulas.polynomials import degree
from ..formulas.symbols import D, N, Switch, T, hard, nodes, with_cases
from ..kernels.kernel import Kernel, step_mean
from .coefficients import EVERY_C, Coefficients, positive_symbols
from .drifting import Drift
from .expansion import Expander
from .limit_spectrum import ExpandedSpectrum, LimitSpectrum, NotAProbability
from .normal_means import Gaussian, NormalMean
from .regimes import HUGE, NoLaw, Regime, Size
from .series import Series, SeriesRing, Term, TooShallow
from .sparse import SparseSpectrum

R = TypeVar("R")
_MOST_TIES = 4
_DEPTHS = (2, 3, 5, 8, 13, 21)
_gaussian = lru_cache(maxsize=4)(Gaussian)  # the phases of a diagram share a field, and so its integrals


class Limit:
    """On its own it expands formulas in n and d. A space adds what its spectrum needs."""

    expansion: type[ExpandedSpectrum]
    sparse: type[SparseSpectrum] = SparseSpectrum
    normal_mean = NormalMean
    is_homogeneous = True  # whether all points are alike
    digits: int | None = None  # that its constants have, unless they are exact
    names_degrees = True  # whether a degree that leads stays bounded as d grows

    def __init__(
        self, kernel: Kernel, drift: Drift | None = None, raw: bool = False, field: Coefficients | None = None
    ) -> None:
        if kernel.values:
            raise NoLaw("a number in the kernel is too large for exact algebra")
        if kernel.is_given:
            raise NoLaw("only the kernel's values are known: type it as a formula for a law")
        self.kernel, self.drift, self.raw = kernel, drift, raw
        self.parameters = [x for x in kernel.parameters if drift is None or x not in drift.values]
        self.formula = self.with_signs(kernel.formula)
        self.field = field or Coefficients(self.formula, [*drift.values] if drift else [])
        self.gaussian = _gaussian(self.field, self.normal_mean)
        self._spectra: dict[tuple[object, ...], LimitSpectrum] = {}

    @cached_property
    def _depths(self) -> list[int]:
        """A drifting exponent may need ever more terms as it nears a value, each for a shorter range: so stop early."""
        powers = [degree(x) or 0 for x in nodes(self.formula, (sp.Pow, sp.Mul))]
        most = {0: math.inf, 1: 8, 2: 3}[len(self.field.barred)] + 2 * max(powers, default=0)
        return [x for x in _DEPTHS if x <= most]

    def top(self, ceiling: int) -> Size:
        """Above which no root lies, for a criterion whose low degrees give none past n^ceiling."""
        return (ceiling + mpq(1, 8), mpq(0)) if self.kernel.is_chance else HUGE

    def regime_at(self, size: Size) -> Regime:
        return Regime(size)

    def require_constant(self, lead: Term) -> None:
        """Refuse a term that is free of d only in appearance."""

    def vanishes(self, k: int) -> bool:
        """In every large dimension."""
        return self.kernel.typical.vanishes(k)

    def cycle_chance(self, tau: sp.Expr, m: int) -> sp.Expr:
        """R, where all the inner products around a cycle of m edges pass tau with a chance of about R^(d/2)."""
        raise NotImplementedError

    def with_signs(self, formula: sp.Expr) -> sp.Expr:
        return positive_symbols(formula, self.parameters)

    def spectrum(self, regime: Regime, depth: int, pin: sp.Symbol | None = None) -> LimitSpectrum:
        """Its series rank their terms in a regime of their own, whose floor the caller must take over."""
        key = (self.formula, self.kernel.is_chance, depth, pin, regime.size)
        if known := self.drift.recall(key) if self.drift else self._spectra.get(key):
            return known
        space = SeriesRing(self.field, self.regime_at(regime.size), depth, pin)
        try:
            self._spectra[key] = spectrum = self._new(space)
            spectrum.is_chance = self.kernel.is_chance
            if self.drift:
                self.drift.keep(key, space.regime, spectrum)
        finally:
            regime.floor = max(regime.floor, space.regime.floor)
        return spectrum

    def decide(self, regime: Regime, question: Callable[[LimitSpectrum], R], pin: sp.Symbol | None = None) -> R:
        """Keep more terms until the question no longer raises `TooShallow`."""
        for depth in self._depths:
            spectrum = None
            try:
                spectrum = self.spectrum(regime, depth, pin)
                return question(spectrum)
            except TooShallow:
                continue
            except TooLarge as error:
                raise NoLaw("the expansion is too large") from error
            finally:
                if spectrum is not None:
                    regime.floor = max(regime.floor, spectrum.space.regime.floor)
        raise NoLaw(self._why_shallow(regime, pin))

    def _why_shallow(self, regime: Regime, pin: sp.Symbol | None) -> str:
        return "no leading term was found: the kernel may be flat where T has its mass, or need more terms"

    def leading(self, formula: sp.Expr, regime: Regime, count: int = 1, may_vanish: bool = False) -> Series:
        """A formula in n and d, with `count` terms unless it has fewer. With `may_vanish`, it may be under n^-8."""
        series = None
        for depth in _DEPTHS:
            with suppress(TooShallow, TooLarge):
                space = SeriesRing(self.field, regime, depth + count - 1)
                series = Expander(space, self.drift).expand(self.with_signs(formula)).settled()
                if len(series.terms) >= count or series.error is None:
                    return series
        if may_vanish and series is not None and series.error is not None and series.error.n <= -8:
            return series
        raise NoLaw(f"no leading term of {formula} was found")

    @cached_property
    def _differences(self) -> list[sp.Expr]:
        """The sums in n and d, and free of t, that may change sign or vanish."""
        if not (sums := [x for x in nodes(self.formula, sp.Add) if x.has(N) and x.has(D) and not x.has(T)]):
            return []  # sympy's first sum loads its tensors, which takes longer than a whole report
        sizes = {N: 1 + sp.Dummy(positive=True), D: sp.Dummy(positive=True)}
        return [x for x in sums if not ((y := x.xreplace(sizes)).is_positive or y.is_negative)]

    def ties(self, size: Size) -> list[sp.Expr]:
        """Those whose terms tie where d has just this size. K may do anything there, unseen from either side."""
        series = ((x, self.leading(x, Regime(size))) for x in self._differences)
        return [x for x, found in series if found.terms and not found.leads_at(size)]

    def on_boundary(self, size: Size, question: Callable[[LimitSpectrum], R]) -> list[R]:
        """Its answer for d = C times this size and every C; once for each choice of the cases that change there."""
        switches = [x for x in nodes(self.kernel.formula, Switch) if self.with_signs(x.args[0]) in self.ties(size)]
        conditions = list(dict.fromkeys(x.args[0] for x in switches))
        if len(conditions) > _MOST_TIES:
            raise NoLaw("the kernel has too many cases at one scale of d")
        limits = [self] * (not conditions)
        for places in product((1, 3), repeat=len(conditions)) if conditions else ():
            formula = with_cases(self.kernel.formula, dict(zip(conditions, places, strict=True)))
            limits.append(self._of(replace(self.kernel, formula=formula)))
        return [limit.decide(Regime(size), question, EVERY_C) for limit in limits]

    def _of(self, kernel: Kernel) -> Limit:
        return type(self)(kernel, self.drift, self.raw, self.field)

    def _new(self, space: SeriesRing) -> LimitSpectrum:
        for node in nodes(self.formula, hard):
            p = Expander(space, self.drift).expand(node.args[0]).settled()
            for side, rare in ((1, p), (-1, (-p + 1).settled())):
                if rare.size is None or self.field.sign_of(rare.lead.coefficient) < 0:
                    raise NotAProbability("the edge density is not between 0 and 1")
                if space.regime.compare(rare.lead.monomial) < 0:
                    found = self.sparse(p, rare.lead, side, self.expansion.multiplicities(space.d()))
                    return found if node == self.formula and self.kernel.is_chance else self._with_noise(found, node)
        return self.expansion(self.formula, space, self.gaussian, self.drift, self.raw)

    def _with_noise(self, sparse: SparseSpectrum, node: hard) -> SparseSpectrum:
        if (mean := step_mean(self.formula)) is None:
            raise NoLaw("so sparse a step has no expansion beside another function of t")
        low, high = (substitute(self.formula, {node: x}) for x in (sp.S.Zero, sp.S.One))
        expander, p = Expander(sparse.space, self.drift), sparse.density
        sparse.noise = expander.expand(sp.expand_mul(high - low)) * expander.power(p * (-p + 1), 1, 2)
        sparse.mean = expander.expand(mean).settled()
        if self.kernel.is_chance:
            sparse.noise *= sparse.over_deviation(sparse.mean, expander)
        return sparse
