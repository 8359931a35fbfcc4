"""A kernel on the lattice t = 1 - 2j/d. Unlike on the sphere, its value at a cut counts."""

from __future__ import annotations

from itertools import groupby
from typing import NamedTuple

import sympy as sp
from flint import ctx

from ...arithmetic.balls import floor
from ...errors import NotAKernel
from ...formulas.cuts import LEFT, RIGHT, Cut, compare
from ...formulas.evaluation import Values
from ...formulas.guarded import substitute
from ...formulas.numbers import sign
from ...formulas.polynomials import degree
from ...formulas.symbols import UNDEFINED, D, Switch, T, elementary, nodes
from ...kernels.profile import Profile


class Run(NamedTuple):
    """K is this formula from one j to another. The `end` is the cut that the last one stops at."""

    first: int
    last: int
    formula: sp.Expr
    end: Cut


class Tie(NamedTuple):
    """K at a cut, and its limits from the sides."""

    cut: Cut
    value: sp.Expr
    sides: tuple[sp.Expr, ...]

    @property
    def excess(self) -> sp.Expr:
        return self.value - sp.Add(*self.sides) / len(self.sides)


def value_at(formula: sp.Expr, t: sp.Expr, values: Values) -> sp.Expr:
    """With its cases resolved. NaN where it has none."""

    def at(node: sp.Expr) -> sp.Expr:
        if isinstance(node, Switch):
            return at(node.args[2 + (sign(substitute(at(node.args[0]), {T: t}), values) or 0)])
        return substitute(node, {x: at(x) for x in node.args if nodes(x, Switch)}) if nodes(node, Switch) else node

    return _finite(substitute(at(formula), {T: t}))


def _limit_at(formula: sp.Expr, t: sp.Expr, direction: str) -> sp.Expr:
    found = value_at(formula, t, {})
    return _finite(sp.limit(elementary(formula), T, t, direction)) if found is sp.nan else found


def _finite(x: sp.Expr) -> sp.Expr:
    return sp.nan if x.has(sp.nan, sp.zoo, sp.oo, -sp.oo, sp.AccumBounds, sp.Limit, sp.I, UNDEFINED) else x


def by_parity(formula: sp.Expr, d: sp.Expr, values: Values) -> tuple[sp.Expr, ...]:
    """The formula for even j and that for odd j, if a wave such as cos(pi d t/2) makes them differ; or else itself."""
    even, odd = {}, {}
    for wave in nodes(formula, (sp.sin, sp.cos)):
        if degree(wave.args[0]) == 1:
            turns = sp.cancel(
                (2 * wave.args[0].diff(T) / (sp.pi * d)).xreplace({D: values.get(D, D)} if d != D else {})
            )
            if turns.is_Integer:
                even[wave] = substitute(wave, {T: sp.S.One})
                odd[wave] = even[wave] * (-1) ** (turns % 2)
    return (substitute(formula, even), substitute(formula, odd)) if even else (formula,)


class Lattice:
    """Of one profile, in any dimension."""

    def __init__(self, profile: Profile) -> None:
        self.profile, self._ties = profile, dict[int, Tie]()
        is_plain = not nodes(profile.formula, Switch) and profile.is_analytic
        self.cuts = [] if is_plain else [RIGHT, *[piece.low for piece in reversed(profile.pieces)]]

    def runs(self, d: int) -> list[Run]:
        """From j = 0 up."""
        pieces, found = self.profile.pieces[::-1], list[Run]()
        for i, cut in enumerate(self.cuts):
            j, is_met = _index(cut, d)
            if i and (first := found[-1].last + 1) < j:
                found.append(Run(first, j - 1, pieces[i - 1].formula, cut))
            if is_met:
                tie, beside = self._tie(i, 1 - sp.Rational(2 * j, d)), pieces[max(0, i - 1) : i + 1]
                same = [piece.formula for piece, side in zip(beside, tie.sides, strict=True) if side == tie.value]
                found.append(Run(j, j, same[0] if same and degree(same[0]) is not None else tie.value, cut))
        merged = [list(group) for _, group in groupby(found, key=lambda run: run.formula)]
        return [x[-1]._replace(first=x[0].first) for x in merged] or [Run(0, d, pieces[0].formula, LEFT)]

    def ties(self, d: sp.Expr) -> list[Tie]:
        """At the cuts that the lattice meets; or may meet, if d is the symbol."""
        if d == D:
            return [
                self._tie(i, x.exact)
                for i, x in enumerate(self.cuts)
                if x.exact is not None and not x.exact.is_irrational
            ]
        places = [_index(cut, int(d)) for cut in self.cuts]
        return [self._tie(i, 1 - sp.Integer(2 * j) / d) for i, (j, is_met) in enumerate(places) if is_met]

    def is_fair(self, d: sp.Expr, k: int) -> bool:
        """Whether the ties add nothing to degree k, so that the symmetry of the pieces is that of K."""
        ties = [x for x in self.ties(d) if x.excess != 0]
        opposites = [next((y.excess for y in ties if not compare(x.cut, -y.cut)), 0) for x in ties]
        return not any(
            sign(x.excess + (-1) ** k * y, self.profile.values) for x, y in zip(ties, opposites, strict=True)
        )

    def vanishes(self, d: sp.Expr, k: int) -> bool:
        return self.profile.vanishes(k) and self.is_fair(d, k % 2)

    def has_spike(self, d: sp.Expr) -> bool:
        """Whether K at some cut lies outside the range of its two sides."""
        gaps = ([sign(x.value - side, self.profile.values) for side in x.sides] for x in self.ties(d))
        return any(len(set(x)) == 1 and x[0] for x in gaps)

    def _tie(self, i: int, t: sp.Expr) -> Tie:
        """At a removable singularity, K is its limit."""
        if i not in self._ties:
            cut, pieces = self.cuts[i], self.profile.pieces[::-1]
            t = t if cut.exact is None else cut.exact
            sides = [_limit_at(pieces[j].formula, t, x) for j, x in ((i - 1, "+"), (i, "-")) if 0 <= j < len(pieces)]
            value = value_at(self.profile.formula, t, self.profile.values)
            if sp.nan in (value := sides[0] if value is sp.nan and len(set(sides)) == 1 else value, *sides):
                raise NotAKernel(
                    f"the kernel has no value at t = {t}, which occurs on the cube: give it one with Piecewise"
                )
            self._ties[i] = Tie(cut, value, tuple(sides))
        return self._ties[i]


def _index(cut: Cut, d: int) -> tuple[int, bool]:
    """The first j whose t is at most the cut, and whether it is just that."""
    if cut.exact is not None and cut.exact.is_Rational:
        j, rest = divmod((cut.exact.q - cut.exact.p) * d, 2 * cut.exact.q)
        return j + bool(rest), not rest
    with ctx.workprec(d.bit_length() + 64):
        place = (1 - cut.ball()) * d / 2
        j = floor(place + 0.5)
    side = -1 if place > j else 1 if place < j else compare(cut, Cut(1 - sp.Rational(2 * j, d), {}))
    return j + (side < 0), side == 0


def is_continuous(switch: Switch) -> bool:
    """As abs, min and max are: its cases differ by multiples of its condition."""
    condition, below, at, above = switch.args
    return not sp.cancel((below - above) / condition).has(T) and at in (below, above, (below + above) / 2)
