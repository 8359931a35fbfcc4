"""A kernel with a number for every symbol but t, and the facts about its shape, each found once."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple

import sympy as sp
from flint import acb, arb, ctx, fmpq_poly

from ..arithmetic.algebras import COMPLEX, REAL
from ..arithmetic.balls import magnitude
from ..arithmetic.intervals import INTERVALS, Interval
from ..arithmetic.precision import decide_sign
from ..errors import NotAKernel, TooLarge
from ..formulas.cuts import CENTRE, Cut, compare, span
from ..formulas.evaluation import Values, as_function
from ..formulas.guarded import build, substitute
from ..formulas.pieces import Fold, Piece, find_pieces, fold
from ..formulas.polynomials import degree, rational_polynomial
from ..formulas.symbols import Sigmoid, T, as_sigmoid, nodes
from ..formulas.symmetry import part_degrees
from .bounds import Negative, Verdict, lower_verdict


class Jump(NamedTuple):
    """Beyond the cut, on the side away from zero, the formula changes from `inner` to `outer`."""

    cut: Cut
    side: int
    inner: sp.Expr
    outer: sp.Expr


@dataclass(frozen=True, eq=False)
class Profile:
    """The symbols stay in the formula and their values beside it, since 2^d is quick as a float and endless exactly."""

    formula: sp.Expr
    values: Values
    _enclosures: dict[Piece, Interval] = field(default_factory=dict)
    is_blurred = False  # whether some values are intervals, whose width no precision can lessen

    @cached_property
    def pieces(self) -> list[Piece]:
        return find_pieces(self.formula, self.values)

    @cached_property
    def folds(self) -> list[Fold]:
        return fold(self.pieces)

    @cached_property
    def jumps(self) -> list[Jump]:
        """K is `folds[0].left`, changed on one spherical cap for each of these."""
        return [
            Jump(a.high, 1, a.formula, b.formula)
            if compare(a.high, CENTRE) >= 0
            else Jump(a.high, -1, b.formula, a.formula)
            for a, b in pairwise(self.pieces)
            if a.formula != b.formula
        ]

    @cached_property
    def degree(self) -> int | None:
        """The highest degree of the pieces, if all are polynomials."""
        degrees = [degree(piece.formula) for piece in self.pieces]
        return None if None in degrees else max(k or 0 for k in degrees)

    @cached_property
    def polynomial(self) -> fmpq_poly | None:
        """K, if it is one polynomial with rational coefficients."""
        return rational_polynomial(self.pieces[0].formula, self.values) if len(self.pieces) == 1 else None

    @cached_property
    def is_ramp(self) -> bool:
        """Whether K is piecewise linear and continuous."""

        def gap(jump: Jump) -> arb:
            return as_function(jump.outer - jump.inner, REAL, self.values)(jump.cut.ball())

        return self.degree == 1 and all(decide_sign(partial(gap, jump)) == 0 for jump in self.jumps)

    @property
    def is_analytic(self) -> bool:
        """Whether that is proved on all of [-1, 1], ends included."""
        return len(self.pieces) == 1 and not self.has_singular_end

    @cached_property
    def has_singular_end(self) -> bool:
        functions = (as_function(self.pieces[i].formula, COMPLEX, self.values) for i in (0, -1))
        ends = (acb(arb(end, 1e-15), arb(0, 1e-15)) for end in (-1, 1))
        return not all(function(end).is_finite() for function, end in zip(functions, ends, strict=True))

    @cached_property
    def part_degrees(self) -> tuple[float, float]:
        """The degrees of the even and the odd part of K: infinite for a part that is no polynomial."""
        if self.polynomial is not None and not self.values:
            powers = [j for j, x in enumerate(self.polynomial.coeffs()) if x]
            return max((j for j in powers if j % 2 == 0), default=-2), max((j for j in powers if j % 2), default=-1)
        found = part_degrees(tuple((fold.right, fold.left) for fold in self.folds))
        highest = self.degree if self.degree is not None and len(self.pieces) == 1 else math.inf
        even, odd = (highest if k is None else k for k in found)
        return even, odd

    def vanishes(self, k: int) -> bool:
        """Whether symmetry or polynomial form makes E K(T) P_k(T) zero in every dimension.

        Never for k = 0, as the routes project K less a constant.
        """
        return k > max(self.part_degrees[k % 2], 0)

    def live_degrees(self, last: int) -> list[int]:
        """Those up to the last that do not vanish."""
        highest = [max(k, 0) for k in self.part_degrees]
        return [k for k in range(last + 1) if k <= highest[k % 2]]

    @property
    def is_constant(self) -> bool:
        return max(self.part_degrees) < 1

    @property
    def is_indicator(self) -> bool:
        return all(piece.formula in (0, 1) for piece in self.pieces)

    @cached_property
    def symmetric_mean(self) -> sp.Expr | None:
        """E K(T), if K is that constant plus an odd function."""
        if self.part_degrees[0] > 0:
            return None
        try:
            right, left = self.folds[0][2:]
            mean = substitute(right if right == left else (right + left) / 2, {T: sp.S.Zero})
        except TooLarge:
            return None
        return None if mean.has(sp.nan, sp.zoo, sp.AccumBounds) else mean

    @cached_property
    def centred(self) -> tuple[sp.Expr, dict[sp.Expr, sp.Expr]]:
        """A constant c near which K sits where T has its mass, and each formula less c.

        Working with K - c keeps 1 - p and the eigenvalues accurate when they are tiny beside c.
        """
        terms = {piece.formula: sp.Add.make_args(self._by_tails(piece.formula)) for piece in self.pieces}
        fixed = [term for term in terms[self.folds[0].left] if not term.has(T)]
        level = build(sp.Add, *fixed)
        return level, {formula: _difference(parts, fixed) for formula, parts in terms.items()}

    def _by_tails(self, formula: sp.Expr) -> sp.Expr:
        """Write a sigmoid that is all but saturated at t = 0 as its limit and a small tail."""
        tails = {}
        for node in nodes(formula, (Sigmoid, sp.tanh, sp.erf, sp.erfc)):
            start = as_function(node.args[0], REAL, self.values)(arb(0))
            if abs(start) > 4 and node.has(T):
                low, high, sigmoid = as_sigmoid(node)
                mirrored = sigmoid.func(-sigmoid.args[0])
                tails[node] = high - (high - low) * mirrored if start > 0 else low + (high - low) * sigmoid
        return sp.expand_mul(formula.xreplace(tails), deep=False) if tails else formula

    @cached_property
    def spread(self) -> float:
        """log2 of a bound on |K - c| over [-1, 1]."""
        return max(self._spread(Piece(low, high, self.centred[1][formula])) for low, high, formula in self.pieces)

    def spread_within(self, octave: int) -> float:
        """The same for |t| <= 2^-octave, by one enclosure a piece."""
        reach, sizes = arb(2) ** -octave, []
        for low, high, formula in self.pieces:
            whole = span(low, high)
            box = Interval(max(whole.low, -reach), min(whole.high, reach))
            if box.low <= box.high:
                sizes.append(as_function(self.centred[1][formula], INTERVALS, self.values)(box).magnitude())
        return min(self.spread, max(sizes))

    def _enclosure(self, piece: Piece) -> Interval:
        if piece not in self._enclosures:
            self._enclosures[piece] = as_function(piece.formula, INTERVALS, self.values)(span(piece.low, piece.high))
        return self._enclosures[piece]

    def _spread(self, piece: Piece) -> float:
        if (size := self._enclosure(piece).magnitude()) < 16:
            return size
        function = as_function(piece.formula, INTERVALS, self.values)
        boxes, bound = [(span(piece.low, piece.high), 0)], -math.inf
        while boxes:
            box, depth = boxes.pop()
            size, middle = function(box).magnitude(), ((box.low + box.high) / 2).mid()
            if size < 16 or depth > 3 and size < math.inf:
                bound = max(bound, size)
            elif depth < 10:
                boxes += [(Interval(box.low, middle), depth + 1), (Interval(middle, box.high), depth + 1)]
            else:
                bound = max(bound, self._sampled_size(piece, box))
        return bound

    def _sampled_size(self, piece: Piece, box: Interval) -> float:
        """Beside a removable singularity, such as that of sin(t)/t, no enclosure is finite."""
        with ctx.workprec(8192):
            function = as_function(piece.formula, REAL, self.values)
            low, high = piece.low.ball().max(box.low), piece.high.ball().min(box.high)
            sizes = [
                abs(function(end + (other - end) * arb(2) ** -j))
                for end, other in ((low, high), (high, low))
                for j in (1, 250, 1000)
            ]
            if not (sizes[2] < 1.5 * sizes[1] + 1e-9 and sizes[5] < 1.5 * sizes[4] + 1e-9):
                raise NotAKernel(f"the kernel is unbounded near t = {float(box.low):.2f}: it must stay finite")
            return max(map(magnitude, sizes)) + 4

    def verdict(self, wanted: Verdict) -> Verdict:
        """How much can be proved of K and 1 - K. A kernel that leaves [0, 1] is refused."""
        for low, high, formula in self.pieces:
            enclosure = self._enclosure(Piece(low, high, formula))
            if enclosure.low > 0 and enclosure.high < 1:
                continue
            complement = formula.func(-formula.args[0]) if isinstance(formula, Sigmoid) else 1 - formula
            for side, word in ((complement, "above 1"), (formula, "below 0")):
                try:
                    wanted = lower_verdict(Piece(low, high, side), self.values, wanted)
                except Negative as negative:
                    complaint = self._complaint(Piece(low, high, side), negative.place, word)
                    raise NotAKernel(complaint, negative.place.ball()) from None
        return wanted

    def _complaint(self, piece: Piece, place: Cut, word: str) -> str:
        with ctx.workprec(4096):
            excess = -as_function(piece.formula, REAL, self.values)(place.ball())
        amount = f"{excess.str(3, radius=False)} " if excess > 0 else ""
        where = place if len(str(place)) < 12 else f"{float(place.ball()):.15g}"
        return (
            f"the kernel leaves [0, 1]: at t = {where} it is {amount}{word}. "
            "An edge probability must stay in [0, 1] for every t in [-1, 1]: scale or shift it"
        )

    @cached_property
    def validity(self) -> Verdict:
        verdict = self.verdict(Verdict.NONNEGATIVE)
        return verdict if self.spread < math.inf else Verdict.UNPROVED


def _difference(terms: Sequence[sp.Expr], others: Sequence[sp.Expr]) -> sp.Expr:
    return build(sp.Add, *[x for x in terms if x not in others], *[-x for x in others if x not in terms])
