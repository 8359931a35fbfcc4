"""A formula while some of its symbols, such as d, range over intervals.

Each part that is free of t becomes one constant with an error, so that a route to the eigenvalues, which works on
balls anyway, answers for the whole box at once. The cuts stay where they are at one point of the box, its anchor. The
stretches of t that they may sweep over are given apart.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import sympy as sp
from flint import arb, arb_series

from ..arithmetic.balls import ZERO, as_fraction
from ..arithmetic.intervals import EVERYTHING, INTERVALS, ONE, POSITIVE, UNIT, Interval, hull
from ..errors import Exhausted
from ..formulas.evaluation import Values, as_function
from ..formulas.guarded import substitute
from ..formulas.pieces import Piece, find_pieces
from ..formulas.symbols import UNDEFINED, D, Switch, T, nodes, with_cases
from ..formulas.symmetry import part_degrees
from .profile import Profile

_MOST_SPLITS = 4000


@dataclass(frozen=True, eq=False)
class BlurredProfile(Profile):
    """Its values are intervals, and its pieces are given."""

    given: tuple[Piece, ...] = ()
    is_blurred = True

    @cached_property
    def pieces(self) -> list[Piece]:
        return list(self.given)


class SweptZone(NamedTuple):
    """A stretch of t in which a condition may change sign as the symbols move."""

    condition: sp.Expr
    zone: Interval


class Box:
    def __init__(self, formula: sp.Expr, anchor: Values, ranges: Mapping[sp.Symbol, Interval]) -> None:
        """`anchor` gives every symbol a number, which lies in its range if it has one."""
        self.anchor, self.ranges = dict(anchor), dict(ranges)
        self.open_conditions: list[sp.Expr] = []  # free of t, and of more than one sign in the box
        self.formula = self.resolved(formula)

    def resolved(self, node: sp.Expr) -> sp.Expr:
        """Without the cases that depend on the symbols alone. An open one is mixed from its possible formulas."""
        if not nodes(node, Switch):
            return node
        if not isinstance(node, Switch) or node.args[0].has(T):
            return substitute(node, {x: self.resolved(x) for x in node.args})
        condition = self.resolved(node.args[0])
        first, *others = dict.fromkeys(map(self.resolved, self.enclose(condition).cases(*node.args[1:])))
        self.open_conditions += [condition] * bool(others)
        return first + sum(self._share() * (other - first) for other in others)

    def with_range(self, symbol: sp.Symbol, low: arb, high: arb) -> Box:
        wider = copy(self)
        wider.anchor, wider.ranges = {**self.anchor, symbol: as_fraction(low)}, {**self.ranges, symbol: hull(low, high)}
        return wider

    def _share(self) -> sp.Symbol:
        share = sp.Symbol(f"[share {len(self.ranges)}]")
        self.anchor[share], self.ranges[share] = sp.S.Zero, Interval(ZERO, ONE)
        return share

    @property
    def _values(self) -> Values:
        return {**self.anchor, **self.ranges, UNDEFINED: EVERYTHING}

    def enclose(self, formula: sp.Expr, t: Interval = UNIT) -> Interval:
        return as_function(formula, INTERVALS, self._values)(t)

    def jet(self, formula: sp.Expr, symbol: sp.Symbol) -> arb_series:
        """A formula that is free of t, and its slope in the logarithm of the symbol."""
        formula = self.resolved(formula)
        slope = arb.nan() if self.open_conditions else self.enclose(derivative(formula, symbol, symbol)).ball()
        return arb_series([self.enclose(formula).ball(), slope], prec=2)

    def vanishes(self, k: int) -> bool:
        """Whether symmetry or polynomial form makes degree k zero throughout the box."""
        highest = part_degrees(((self.formula, self.formula),))[k % 2]
        return highest is not None and k > max(highest, 0)

    def profile(self, formula: sp.Expr) -> BlurredProfile:
        """It is the formula, for every point of the box, outside the zones of the `sweeps`."""
        pieces, values, moving = [], dict(self.anchor), frozenset(self.ranges)
        for low, high, part in find_pieces(formula, self.anchor):
            template, constants = with_constants(part, moving)
            values |= {name: self.enclose(x) for name, x in constants.items()}
            pieces.append(Piece(low, high, template))
        if not all(end.is_finite() for x in values.values() if isinstance(x, Interval) for end in x):
            raise Exhausted
        return BlurredProfile(formula, values, given=tuple(pieces))

    def sweeps(self, resolution: arb) -> list[SweptZone]:
        conditions = dict.fromkeys(node.args[0] for node in nodes(self.formula, Switch))
        moving = [x for x in conditions if x.free_symbols & self.ranges.keys()]
        return [SweptZone(x, zone) for x in moving for zone in self._zones(x, resolution)]

    def _zones(self, condition: sp.Expr, resolution: arb) -> list[Interval]:
        """By bisection, down to the resolution at their ends."""
        function, pending = as_function(condition, INTERVALS, self._values), [UNIT]
        zones: list[Interval] = []
        for _ in range(_MOST_SPLITS):
            if not pending:
                return zones
            if function(part := pending.pop()).excludes_zero():
                continue
            low, high = part
            middle = ((low + high) / 2).mid()
            if high - low > resolution and any(function(Interval(x, x)).excludes_zero() for x in (middle, low, high)):
                pending += [Interval(middle, high), Interval(low, middle)]
            else:
                zones.append(Interval(zones.pop().low if zones and zones[-1].high == low else low, high))
        raise Exhausted

    def flux(self, sweep: SweptZone, symbol: sp.Symbol, factor: sp.Expr) -> arb:
        """The jump at the moving cut, times its speed as the symbol grows at the rate `factor`."""
        condition, zone = sweep
        below, above = (with_cases(self.formula, {condition: place}) for place in (1, 3))
        rise, slope = (self.enclose(derivative(condition, *x), zone).ball() for x in ((symbol, factor), (T,)))
        found = self.enclose(above - below, zone).ball() * rise / abs(slope)
        first, last = (self.enclose(condition, Interval(end, end)) for end in zone)
        return found if (first * last).high < 0 else found.union(ZERO)

    def leaves_unit_interval(self, formula: sp.Expr, t: Interval) -> bool:
        """Whether it is outside [0, 1], or no real number, throughout the box and this range of t."""
        found = self.enclose(formula, t)
        return found.high < 0 or found.low > 1 or any(self._is_undefined(x, t) for x in self._reached(formula, t))

    def _reached(self, node: sp.Expr, t: Interval) -> Iterator[sp.Expr]:
        """The parts that are surely evaluated."""
        yield node
        parts = node.args
        if isinstance(node, Switch):
            cases = self.enclose(parts[0], t).cases(*parts[1:])
            parts = (parts[0], *cases[: len(cases) == 1])
        for part in parts:
            yield from self._reached(part, t)

    def _is_undefined(self, node: sp.Expr, t: Interval) -> bool:
        is_root = node.is_Pow and node.exp.is_Rational and not node.exp.is_Integer
        if (domain := POSITIVE if is_root else INTERVALS.DOMAINS.get(type(node).__name__)) is None:
            return node is UNDEFINED
        found = self.enclose(node.args[0], t)
        return found.high < domain.low or found.low > domain.high


@lru_cache(maxsize=256)
def derivative(formula: sp.Expr, symbol: sp.Symbol, factor: sp.Expr = sp.S.One) -> sp.Expr:
    """Piece by piece, times the factor."""
    return sp.Add(*[factor * term for term in sp.Add.make_args(formula.diff(symbol))])


@lru_cache(maxsize=256)
def with_constants(formula: sp.Expr, moving: frozenset[sp.Symbol]) -> tuple[sp.Expr, dict[sp.Symbol, sp.Expr]]:
    """The formula with a new symbol for each largest part that moves and is free of t; and those parts."""
    names, pending = {}, [formula]
    for node in pending:
        if node.has(T):
            pending += node.args
        elif node.free_symbols & moving:
            names[node] = sp.Symbol(f"[{node}]")
    return substitute(formula, names), {name: node for node, name in names.items()}


@lru_cache(maxsize=64)
def similarity(formula: sp.Expr, parameter: sp.Symbol | None) -> sp.Rational | None:
    """The power e, if there is one, such that the formula depends only on sqrt(d) t and on the parameter over d^e."""
    d, half = sp.Dummy(positive=True), sp.S.Half
    for power in (sp.S.Zero, half, -half) if parameter else (sp.S.Zero,):
        scaled = formula.xreplace({T: T / sp.sqrt(d), D: d, parameter: (parameter or 1) * d**power})
        if _weight(scaled, d) == 0:
            return power
    return None


def is_tilted(formula: sp.Expr) -> bool:
    """Whether it is h(t) exp(d^a g(t)), as the von Mises kernel is, or ((1 + t)/2)^d."""
    base, exponent = formula.as_independent(D, as_Add=False)[1].as_base_exp()
    scale = sp.factor_terms(exponent).as_independent(D, as_Add=False)[1].as_base_exp()
    return not base.has(D) and scale[0] == D and scale[1].is_Rational


def _weight(node: sp.Expr, d: sp.Symbol) -> sp.Expr | None:
    """The e for which it is d^e times something free of d; None if it is not of that form, as written."""
    if not node.has(d) or node == d:
        return sp.Integer(node == d)
    weights = [_weight(x, d) for x in node.args]
    if None in weights:
        return None
    if node.is_Mul or node.is_Pow and node.exp.is_Rational:
        return sp.Add(*weights) if node.is_Mul else weights[0] * node.exp
    if isinstance(node, Switch):
        weights = [e for case, e in zip(node.args[1:], weights[1:], strict=True) if case != 0] or [sp.S.Zero]
    elif not node.is_Add:
        weights.append(sp.S.Zero)
    return weights[0] if len(set(weights)) == 1 else None
