"""A kernel as d varies, or as n does in one dimension: its spectra, and where it is no kernel or changes formula."""

from __future__ import annotations

from collections import Counter
from functools import cached_property, lru_cache
from typing import ClassVar

import sympy as sp
from flint import arb, ctx

from ...arithmetic.balls import EXACT, ZERO, accuracy, as_fraction, magnitude
from ...arithmetic.intervals import EVERYTHING, hull
from ...arithmetic.precision import raise_precision
from ...arithmetic.search import Curve
from ...errors import NotAKernel
from ...formulas.cuts import simple_number
from ...formulas.numbers import ball, sign
from ...formulas.symbols import D, Switch, T, hard, nodes, wave_arguments
from ...kernels.boxes import Box, is_tilted, similarity
from ...kernels.kernel import Kernel
from ..protocols import SpectralRatio
from .basis import Basis
from .numeric import Numerics
from .routes import Reading, Route

BITS = 16  # of a reading that an enclosure starts from
MOST_BITS = 20_000  # that may cancel in p or 1 - p
_GUARD = 64
_PROBES = (10, 1, 3, 5, 7, 14, 20, 40, 100)  # log2 d


class NumericFamily:
    numerics: ClassVar[type[Numerics]]
    least, is_whole = sp.Integer(2), False  # of the dimensions

    def __init__(self, kernel: Kernel, variable: sp.Symbol = D, d: sp.Rational | None = None) -> None:
        """The kernel holds no other symbol than the variable and a solved parameter. Give d if the variable is n."""
        self.kernel, self.variable, self.d, self.known_density = kernel, variable, d, kernel.known_density
        self.varies = variable in kernel.symbols or kernel.density is not None
        self.hint: list = []
        self._reached: Counter[int] = Counter()  # the degree that each trace last needed
        self.is_sampled = False  # whether a range was passed over because the density has no solution at its ends
        self._bases: dict[sp.Rational, Basis] = {}
        self._spectra: dict[sp.Rational, Numerics] = {}
        self._refusals: dict[sp.Rational, NotAKernel | None] = {}

    @cached_property
    def route(self) -> Route | None:
        return None if self.varies else self.numerics.route_for(self.kernel, {})

    def curve(self, ratio: SpectralRatio) -> Curve:
        raise NotImplementedError

    def top(self, bound: int, m: int | None) -> sp.Integer:
        return sp.Integer(bound)

    def size(self, m: int | None, x: sp.Rational, bits: int, enough: float) -> arb:
        spectrum = self.at(x)
        if self.kernel.is_given and enough > EXACT and m != 2:  # no lambda passes twice the root of min(p, 1 - p)
            p, q, _ = spectrum.reading(int(16 - 2 * enough), 0)
            if magnitude(bound := 4 * min(p.abs_upper(), q.abs_upper()).sqrt()) < enough:
                return bound.union(ZERO)
        if m is None:
            return abs(spectrum.peak(bits, enough, 2).value)
        # Each degree of a smooth kernel gains a factor d^2 at best, and one more costs less than a second reading.
        degree = spectrum.basis.place(min(15, 3 + bits // spectrum.basis.bits))
        found = spectrum.trace(m, bits, enough, max(self._reached[m], degree))
        self._reached[m] = min(spectrum.degree, 100) if spectrum.route.is_step else spectrum.degree
        return abs(found)

    @cached_property
    def is_similar(self) -> bool:
        """Whether K is one function of sqrt(d) t, and of a solved parameter that scales with d."""
        if self.variable != D or nodes(self.kernel.formula, hard) or not self.varies:
            return False
        return similarity(self.kernel.formula, next(iter(self.kernel.parameters), None)) is not None

    @cached_property
    def is_tame(self) -> bool:
        """Whether the variable is d, and the formula holds it only as sqrt(d) t or exp(d^a g(t)) does, if at all."""
        is_scaled = (self.is_similar or is_tilted(self.kernel.formula)) and not sp.S(self.kernel.density or 0).has(D)
        return self.variable == D and (D not in self.kernel.symbols or is_scaled)

    def is_scaled(self, low: sp.Rational, high: sp.Rational) -> bool:
        """Whether the variable enters K only by powers that scale something."""
        parts = (self.kernel.formula, sp.S(self.kernel.density or 0))
        is_calm = not any(x.has(self.variable) for x in wave_arguments(self.kernel.formula))
        return self.is_tame or is_calm and all(only_scales(x, self.variable) for x in parts)

    def is_indicator(self) -> bool:
        return self.kernel.hard_density is not None or self.kernel.is_indicator

    def zigzag(self, x: sp.Rational) -> float:
        return 0

    def basis_at(self, x: sp.Rational) -> Basis:
        d = self.d or x
        return self._bases.get(d) or self._bases.setdefault(d, self.numerics.basis_at(d))

    def at(self, x: sp.Rational) -> Numerics:
        if x not in self._spectra:
            route = self.route or self.numerics.route_for(self.kernel, {self.variable: x}, self.hint)
            self._spectra[x] = self.numerics(route, self.basis_at(x), work_factor=0.3)
        return self._spectra[x]

    def reading(self, x: sp.Rational, last: int) -> Reading:
        """A rough one, but with the bits that cancel in p or 1 - p."""
        return raise_precision(
            lambda bits: self.at(x).reading(bits - _GUARD, last),
            lambda found: 0 if accuracy(found.standardiser(False)) >= BITS else 3 * (ctx.prec - _GUARD),
            BITS + last + _GUARD,
            MOST_BITS,
        )

    def box(self, low: sp.Rational, high: sp.Rational) -> Box:
        """In it a solved parameter may be anything."""
        if not self.varies:
            return Box(sp.S.Zero, dict(self.kernel.values), {})
        with ctx.extraprec(max(x.p.bit_length() for x in (low, high))):
            ranges = {self.variable: hull(ball(low, {}), ball(high, {}))}
            ranges |= dict.fromkeys(self.kernel.parameters, EVERYTHING)
            return Box(self.kernel.formula, {**dict(self.kernel.values), self.variable: low}, ranges)

    def refusal(self, x: sp.Rational) -> NotAKernel | None:
        """Why K is no kernel there, if it is none."""
        if self.varies and x not in self._refusals:
            try:
                self._validate(x)
                self._refusals[x] = None
            except NotAKernel as refusal:
                self._refusals[x] = NotAKernel(f"at {self.variable} = {float(x):.6g}, {refusal}", refusal.place)
        return self._refusals.get(x)

    def _validate(self, x: sp.Rational) -> None:
        self.at(x).route.validate(self.at(x).request(BITS))
        self.at(x).reading(BITS, 0).standardiser(False)

    def require_somewhere(self) -> None:
        """Refuse a density that none of a spread of dimensions can give."""
        if self.kernel.density is not None and all(self.refusal(sp.Integer(2**u)) for u in _PROBES):
            first = str(self.refusal(sp.Integer(2 ** _PROBES[0])))
            raise NotAKernel(first.replace(", ", ", and wherever else it was tried, ", 1))

    def is_void(self, low: sp.Rational, high: sp.Rational) -> bool:
        """Whether K is no kernel anywhere on the range. A density is only tried at the ends of each octave."""
        refusals = [self.refusal(x) for x in (low, high)]
        if None in refusals or not self.kernel.is_plain:
            return None not in refusals and bool(high <= 2 * low)
        box, p = self.box(low, high), self.known_density
        if p is None:
            places = [arb(t) for t in (1, -1, 0)] + [x.place for x in refusals if x and x.place is not None]
            return box.formula in (0, 1) or any(box.leaves_unit_interval(box.formula, hull(t)) for t in places)
        if min(box.enclose(x).high for x in (p, 1 - p)) <= 0 or box.leaves_unit_interval(p, EVERYTHING):
            return True
        is_unsolved = self.kernel.density is not None and bool(high <= 2 * low)
        self.is_sampled |= is_unsolved
        return is_unsolved

    def breaks(self, low: sp.Rational, high: sp.Rational, bits: int) -> list[sp.Rational]:
        """Two points within these bits of a place where K changes formula; and between them the place, if simple."""
        if not self.kernel.is_plain:
            return []
        box, known = self.box(low, high), {self.variable, *dict(self.kernel.values)}
        box.resolved(self.kernel.density or sp.S.Zero)
        changes = (self._sign_change(x, low, high, bits) for x in box.open_conditions if x.free_symbols <= known)
        return next(filter(None, changes), [])

    def _sign_change(self, condition: sp.Expr, low: sp.Rational, high: sp.Rational, bits: int) -> list[sp.Rational]:
        def side(x: sp.Rational) -> int | None:
            return sign(condition, {**dict(self.kernel.values), self.variable: x})

        if (first := side(low)) == side(high):
            return []
        while (high - low) * 2**bits > low:
            middle = as_fraction((ball(low, {}) * ball(high, {})).sqrt()) if high > 4 * low else (low + high) / 2
            low, high = (middle, high) if side(middle) == first else (low, middle)
        guess = simple_number(ball(low, {}))
        return [low, guess, high] if low < guess < high and side(guess) == 0 else [low, high]


class FamilyCurve(Curve):
    """A ratio of the spectra of one family, or of a few."""

    def __init__(self, ratio: SpectralRatio, family: NumericFamily) -> None:
        self.ratio, self.name, self._family = ratio, family.variable.name, family

    def breaks(self, low: sp.Rational, high: sp.Rational, bits: int) -> list[sp.Rational]:
        return self._family.breaks(low, high, bits)

    def refusal(self, x: sp.Rational) -> NotAKernel | None:
        return next(filter(None, (family.refusal(x) for family in self.ratio.families)), None)

    def is_void(self, low: sp.Rational, high: sp.Rational) -> bool:
        return any(family.is_void(low, high) for family in self.ratio.families)


@lru_cache(maxsize=64)
def only_scales(node: sp.Expr, x: sp.Symbol, may_add: bool = True) -> bool:
    """A power of x may be a factor anywhere. It may be a term only at the top, or of a condition on t."""
    if not node.has(x):
        return True
    if not node.has(T, hard) or isinstance(node, hard):
        terms = sp.Add.make_args(node.args[0] if isinstance(node, hard) else node)
        parts = [y.as_independent(x, as_Add=False)[1] for y in terms]
        is_power = all(
            z.as_base_exp()[0] in (1, x, sp.log(x)) and not z.as_base_exp()[1].has(x)
            for y in parts
            for z in sp.Mul.make_args(y)
        )
        return is_power and (may_add or len(terms) == 1)
    if node.is_Add:
        return all(only_scales(y, x, may_add) and (may_add or y.has(T, hard) or not y.has(x)) for y in node.args)
    is_linear = node.is_Mul or isinstance(node, Switch)
    return all(only_scales(y, x, may_add and is_linear) for y in node.args) and not (
        isinstance(node, Switch) and not node.args[0].has(T)
    )
