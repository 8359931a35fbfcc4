"""Solve for the n or the d at which the test by signed triangles has a given power."""

from __future__ import annotations

import math
from dataclasses import replace

import sympy as sp
from flint import arb

from .. import limits
from ..arithmetic.balls import UNKNOWN, ZERO, error, magnitude
from ..arithmetic.jets import Jet, jet, largest, root_of
from ..arithmetic.normal import quantile
from ..arithmetic.search import Curve, Root, Search, Undecided
from ..errors import NotAKernel
from ..formulas.numbers import ball, sign
from ..formulas.symbols import D, N
from ..kernels.kernel import Kernel
from ..spaces.common.closed_forms import two_point_values
from ..spaces.common.family import Family
from ..spaces.common.operator import Operator
from ..spaces.sphere.ranges.curves import SpectralCurve
from ..spaces.sphere.ranges.enclosed import EnclosedSpectrum
from .triangles import Triangles, Weights

_FEW_BITS = 32
_SHARE = 64


def highest_dimension(n: int, deviations: float) -> sp.Integer:
    """Above it the mean cannot move by a 64th of these deviations, as |tr kappa^3| <= 1/sqrt(d)."""
    return sp.Integer(min(math.ceil(math.comb(n, 3) * (_SHARE / deviations) ** 2) + 2, 10**limits.D_EXPONENT))


class TriangleCurve(SpectralCurve):
    """A ratio that depends on the mean and the variance of the signed triangle count."""

    def __init__(self, families: list[Family]) -> None:
        super().__init__(families)
        self._triangles: dict[tuple[Family, sp.Rational | None], Triangles] = {}

    def ratios(self, weights: list[Weights[Jet]], low: sp.Rational, high: sp.Rational) -> list[Jet]:
        raise NotImplementedError

    def branches(self, spectra: list[EnclosedSpectrum], low: sp.Rational, high: sp.Rational) -> list[Jet]:
        return self.ratios(
            [Weights(x.p, x.skew, x.trace(3), x.trace(4), x.diamond(), x.unit) for x in spectra], low, high
        )

    def precisely(self, x: sp.Rational, bits: int) -> arb:
        """A few degrees often settle it, at a fraction of the cost."""
        for last in (7, 15) if bits <= _FEW_BITS else ():
            if error(found := self._point(x, last)[0]) < max(0, magnitude(found)) - bits:
                return found
        return self.of_weights(self.weights_at(x, bits + 4), x)

    def weights_at(self, x: sp.Rational, bits: int) -> list[Weights[Jet]]:
        found = [self._at(family, x).balls(bits) for family in self.families]
        return [Weights(*map(jet, y.unstandardised() if self.raw else y)) for y in found]

    def of_weights(self, weights: list[Weights[Jet]], x: sp.Rational) -> arb:
        return largest(self.ratios(weights, x, x))

    def _at(self, family: Family, x: sp.Rational) -> Triangles:
        key = family, x if family.varies or family.d is None else None
        if key not in self._triangles:
            kernel = replace(family.kernel, values=(*family.kernel.values, *[(family.variable, x)] * family.varies))
            operator = Operator(kernel, family.d or x, False, 1, 1, 0.3 if family.d is None else 1, family.hint)
            self._triangles[key] = Triangles(operator)
        return self._triangles[key]


class PowerCurve(TriangleCurve):
    """It tends to 0 with the geometry. The variable is n unless n is given.

    A count that is all but always 0 may have a variance by which the normal approximation gives any power under 1/2.
    So the mean must move too, by a part of what it would need alone.
    """

    def __init__(self, family: Family, level: sp.Expr, target: sp.Expr, n: int | None = None) -> None:
        super().__init__([family])
        self.level, self.target, self.n = level, target, n
        self._is_ambitious = sign(2 * target - 1, {}) != -1  # so that more variance can only harm

    def deviations(self) -> arb:
        """By which the mean must move if the variance does not."""
        return quantile(ball(self.level, {})) + quantile(ball(1 - self.target, {}))

    def ratios(self, weights: list[Weights[Jet]], low: sp.Rational, high: sp.Rational) -> list[Jet]:
        n, root = (jet(self.n), jet(arb(math.comb(self.n, 3)).sqrt())) if self.n else _vertices(low, high)
        spread = root_of(weights[0].variance_per_triple(n))
        if self._is_ambitious and not spread[0].is_finite():
            spread = jet(0, UNKNOWN)
        mean, allowance = weights[0].triangle * root, (1 - spread) * quantile(ball(1 - self.target, {}))
        found = [(allowance + mean * side) / self.deviations() for side in (1, -1)]
        shift = mean * (_SHARE / self.deviations())
        return (
            found if self._is_ambitious else [_least(x, shift * side) for x, side in zip(found, (1, -1), strict=True)]
        )

    def largest_dimension(self, bits: int) -> Root | None:
        assert self.n is not None
        root = self.largest_root(highest_dimension(self.n, float(self.deviations())), bits, "d")[0]
        if root is not None and not self._is_ambitious:
            mean = self.weights_at(root.point, 8)[0].triangle[0] * arb(math.comb(self.n, 3)).sqrt()
            if not abs(mean) * _SHARE > 1.1 * self.deviations():
                raise Undecided("it would lie where the graph is too sparse or dense for the normal approximation")
        return root


def _least(x: Jet, y: Jet) -> Jet:
    if not x[0].is_finite():
        return jet(y[0].union(ZERO), UNKNOWN) if y[0] < 1 else x
    return x if x[0] < y[0] else y if y[0] < x[0] else jet(x[0].min(y[0]), x[1].union(y[1]))


def _vertices(low: sp.Rational, high: sp.Rational) -> tuple[Jet, Jet]:
    """n, and the root of C(n, 3)."""
    ends = [ball(x, {}) for x in (low, high)]
    n, root = (arb.union(*map(f, ends)) for f in (lambda x: x, lambda x: (x * (x - 1) * (x - 2) / 6).sqrt()))
    rate = arb.union(*[(1 + x / (x - 1) + x / (x - 2)) / 2 for x in ends])
    return jet(n, n), jet(root, root * rate)


class _OnTwoPoints(Curve):
    """The power against n at d = 1, where only K(1) and K(-1) count."""

    name = "n"

    def __init__(self, curve: PowerCurve) -> None:
        self.curve, self.family = curve, curve.family
        top, bottom = two_point_values(self.family.kernel)
        self.formulas = ((top + bottom) / 2, 1 - (top + bottom) / 2, (top - bottom) / 2)
        self.breaks, self.is_void = self.family.breaks, curve.is_void  # type: ignore[method-assign]

    def at(self, x: sp.Rational, bits: int) -> arb:
        return largest(self.over(x, x))

    def over(self, low: sp.Rational, high: sp.Rational) -> list[Jet]:
        p, q, half = (self.family.box(low, high).jet(x, N) for x in self.formulas)
        slope = half * (factor := (p * q).rsqrt())
        cube = slope * slope * slope
        return self.curve.ratios([Weights(p, (q - p) * factor, cube, cube * slope, jet(0), jet(1))], low, high)

    def refusal(self, x: sp.Rational) -> NotAKernel | None:
        try:
            Operator(self.family.kernel.at(N, x), sp.S.One, False, 1, 1).density()
        except NotAKernel as refusal:
            return refusal
        return None


def least_vertices(kernel: Kernel, d: sp.Expr, level: sp.Expr, target: sp.Expr) -> Root | None:
    kernel = kernel.at(D, d)
    if N not in kernel.symbols or d == 1 and (kernel.hard_density or kernel.density):
        Operator(kernel.at(N, sp.Integer(10**6)), d, False, 1, 1).density()  # refuses what is no kernel
    curve = PowerCurve(Family(kernel, N, max(d, sp.Integer(2))), level, target)
    search = Search(_OnTwoPoints(curve) if d == 1 else curve, 112, is_whole=True)
    return search.first_root(sp.Integer(3), sp.Integer(10**limits.N_EXPONENT))
