"""The anisotropic graph at edge density p: its cutoff, and the chances of a wedge and a triangle."""

from __future__ import annotations

from functools import cached_property

import sympy as sp
from flint import arb, ctx

from .. import limits
from ..arithmetic.answers import Answer, shown
from ..arithmetic.balls import ZERO, accuracy, magnitude, power_of_two, widened
from ..arithmetic.digits import bits_for
from ..errors import InputError
from ..formulas.numbers import sign, tight
from ..formulas.quantities import Quantity, read_probability
from ..kernels.kernel import read_kernel
from ..spaces.protocols import Spectrum
from ..spaces.registry import spectrum_on
from .cutoff import cutoff
from .ratios import Ratios

_DIGITS = 8  # that the inversion in doubles aims at


def read_density(value: Quantity) -> sp.Expr:
    p = read_probability(value, "p")
    if sign(p * (1 - p) * 10**limits.TAIL_EXPONENT * 2 - 1, {}) == -1:
        raise InputError(f"p must lie at least 1e-{limits.TAIL_EXPONENT} from 0 and 1")
    return p


class Edges:
    """For p over 1/2 all is computed for the complement, whose edges have -<X, Y> beyond -t."""

    def __init__(self, ratios: Ratios, p: sp.Expr) -> None:
        self.ratios, self.variances, self.p, self.digits = ratios, ratios.variances, p, ratios.digits
        self.is_half = sign(2 * p - 1, {}) == 0
        self.side = -1 if sign(2 * p - 1, {}) == 1 else 1
        self.rare = p if self.side > 0 else 1 - p

    def cutoff(self) -> Answer:
        return self.ratios.shown(self._cutoff if self.side > 0 else self._cutoff.neg(exact=True))

    def cutoff_ball(self) -> arb:
        return self.side * self._cutoff

    @cached_property
    def probabilities(self) -> tuple[Answer, Answer, Answer]:
        """Of a wedge and a triangle, and the standardised signed triangle."""
        with ctx.workprec(self._bits + 64):
            p = tight(self.p, {})
            (covariance, triple), signed = self._excesses, self._signed
            triangle = p**3 + 3 * p * covariance + signed if self.side < 0 else p**3 + triple
            found = [self._shown(x) for x in (p * p + covariance, triangle, self.standardised[1])]
        return Answer(sp.Rational(1, 4)) if self.is_half else found[0], found[1], found[2]

    @property
    def standardised(self) -> tuple[arb, arb]:
        """The mean products of standardised edges over a wedge and a triangle."""
        variance = tight(self.p * (1 - self.p), {})
        return self._excesses[0] / variance, self._signed / variance**1.5

    @property
    def _signed(self) -> arb:
        return self.side * (self._excesses[1] - 3 * tight(self.rare, {}) * self._excesses[0])

    @cached_property
    def _bits(self) -> int:
        """No more than the input supports."""
        return int(min(bits_for(max(self.digits, 13)), 8 - self.variances.uncertainty))

    @cached_property
    def _cutoff(self) -> arb:
        if self.is_half:
            return ZERO
        found = cutoff(self.variances, self.rare, self._bits + 4)
        with ctx.workprec(self._bits + 24):
            return widened(found, found * power_of_two(self.variances.uncertainty + 2))

    @cached_property
    def _sphere(self) -> Spectrum | None:
        """Only the signs of the inner products count at p = 1/2, so equal variances give hard(1/2) on the sphere."""
        d = self.variances.isotropic_dimension() if self.is_half else None
        return None if d is None else spectrum_on("sphere", read_kernel("hard(1/2)"), sp.Integer(d), False, self.digits)

    @cached_property
    def _excesses(self) -> tuple[arb, arb]:
        """Of the rarer kind of edge."""
        if self._sphere is not None:
            return arb(0), self._sphere.numeric.trace(3, self._bits + 6) / 8
        if accuracy(self._cutoff) < 4:
            return arb.nan(), arb.nan()
        from .orthants import excess
        from .transform import Transform

        with ctx.workprec(80):
            transform, t = Transform(self.variances, self.side), self._cutoff
            bits = int(min(bits_for(min(self.digits, _DIGITS)) + 1, self._bits))
            rare, dim3 = tight(self.rare, {}), self.ratios.balls()[0].mid()
            # The signed triangle is at least about p^3/sqrt(dim3).
            least = rare**2 / (8 * dim3.sqrt())
            pair = ZERO if self.is_half else excess(transform, 2, t.mid(), bits, least, dim3)
            triple = excess(transform, 3, t.mid(), bits, pair.mid() * rare, dim3)
            # A relative change in the variances or the cutoff is magnified by about z^2.
            blur = power_of_two(max(self.variances.uncertainty + 2, -accuracy(self._cutoff)))
            blur *= 8 - 4 * magnitude(rare)
        return widened(pair, pair * blur), widened(triple, triple * blur)

    def _shown(self, x: arb) -> Answer:
        if self._sphere is not None:
            return shown(x, self.digits)
        answer = shown(x, min(self.digits, _DIGITS))
        if answer.remark or self.digits <= _DIGITS:
            return answer
        return answer._replace(remark=f"the inversion is carried to {_DIGITS} digits")
