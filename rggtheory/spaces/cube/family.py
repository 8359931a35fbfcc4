"""A kernel on the cube as d varies, or as n does."""

from __future__ import annotations

import math
from contextlib import suppress
from functools import cached_property
from itertools import pairwise

import sympy as sp

from ... import limits
from ...errors import Exhausted, NotAKernel, TooLarge
from ...formulas.polynomials import degree
from ...formulas.symbols import D, Switch, T, hard, nodes, wave_arguments
from ..common.closed_forms import NoClosedForm
from ..common.family import NumericFamily, only_scales
from .forms import CubeForms, polynomial_parts
from .lattice import by_parity
from .routes import CubeNumerics, LatticeRoute

_HIGHEST_CLOSED = 15  # degree


class LatticeFamily(NumericFamily):
    numerics = CubeNumerics
    least, is_whole = sp.S.One, True

    def route_over(self, low: sp.Rational, high: sp.Rational) -> LatticeRoute:
        """One whose balls hold on the whole range."""
        if isinstance(self.route, LatticeRoute):
            return self.route
        box = self.box(low, high)
        if self.known_density is not None or nodes(box.formula, Switch) or len(self.parts) > 1:
            raise Exhausted
        return LatticeRoute(box.profile(box.formula))

    @cached_property
    def closed_forms(self) -> list[sp.Expr]:
        """The third trace of K - p, 1 - p, and the means of K by place; if it is a polynomial that varies."""
        parts = polynomial_parts(self.kernel, D)
        if not (self.varies and parts and (last := max(degree(x) or 0 for x in parts)) <= _HIGHEST_CLOSED):
            return []
        with suppress(NoClosedForm, TooLarge):
            forms = CubeForms(self.kernel, D, True, 0)
            means = [forms.levels.get(x, forms.field(0)) for k in range(2 * last + 2) for x in (sp.Integer(k), D - k)]
            return [
                forms.field.expression(x).xreplace({D: self.d or D})
                for x in (forms.sum_over_degrees(3), 1 - means[0], *means)
            ]
        return []

    @cached_property
    def is_flat(self) -> bool:
        with suppress(NotAKernel):
            route = LatticeRoute(self.kernel.typical)
            return self.known_density is None and route.is_flat and not route.lattice.has_spike(D)
        return False

    @cached_property
    def parts(self) -> tuple[sp.Expr, ...]:
        return by_parity(self.kernel.formula, self.d or D, {})

    def top(self, bound: int, m: int | None) -> sp.Integer:
        """A stretch on which K is monotone adds about d^(-1/4) at most to a degree near d. A fast wave may add more."""
        stretches, most = 8 * len(self.kernel.typical.pieces), sp.Integer(10**limits.D_EXPONENT)
        top = min(
            sp.Integer(max(bound, math.ceil(stretches**4 * bound ** (2 if m is None else 2 * (m - 2) / m)))), most
        )
        waves = wave_arguments(self.kernel.formula)
        return top if not waves or len(self.parts) == 1 and self._is_slow(top, most) else most

    def _is_slow(self, low: sp.Integer, high: sp.Integer) -> bool:
        ends = [low * 16**j for j in range((high // low).p.bit_length() // 4 + 2)]
        return all(self.is_resolved(*pair) for pair in pairwise(ends))

    def is_resolved(self, low: sp.Rational, high: sp.Rational) -> bool:
        """Whether each wave turns by at most two radians from one lattice point to the next."""
        box = self.box(low, high)
        waves = [x for part in self.parts for x in wave_arguments(part)]
        return all(box.enclose(x.diff(T)).magnitude() < (self.d or low).p.bit_length() for x in waves)

    def is_indicator(self) -> bool:
        return self.kernel.is_indicator

    def zigzag(self, x: sp.Rational) -> float:
        is_rough = bool(nodes(self.kernel.formula, (Switch, hard)))
        return (
            2 / math.sqrt(x)
            if self.variable == D and (is_rough or D in self.kernel.symbols and not self.is_polynomial)
            else 0
        )

    @property
    def is_polynomial(self) -> bool:
        return degree(self.kernel.formula) is not None

    def is_scaled(self, low: sp.Rational, high: sp.Rational) -> bool:
        is_steady = all(only_scales(x, self.variable) for x in (*self.parts, sp.S(self.kernel.density or 0)))
        return is_steady and self.is_resolved(low, high) and (len(self.parts) == 1 or not nodes(self.parts[0], Switch))
