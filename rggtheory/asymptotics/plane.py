"""Exponents that are linear in two symbols, taken next to a point. Each comparison cuts their polygon."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import count, pairwise
from operator import add

import sympy as sp
from gmpy2 import mpq

from .drifting import EDGE, Drift, Drifting, as_formula
from .regimes import Exponent, NoLaw

Point = tuple[mpq, mpq]
Line = tuple[mpq, mpq, mpq]  # c, u and v, for the half-plane c + u a + v b > 0
Polygon = list[Point]  # convex, and anticlockwise
PLANE: Polygon = [(-EDGE, -EDGE), (EDGE, -EDGE), (EDGE, EDGE), (-EDGE, EDGE)]


def height(line: Line, point: Point) -> mpq:
    return line[0] + line[1] * point[0] + line[2] * point[1]


def sides(polygon: Polygon) -> list[Line]:
    return [(a * y - b * x, b - y, x - a) for (a, b), (x, y) in pairwise([*polygon, *polygon[:1]])]


def area(polygon: Polygon) -> mpq:
    return sum((line[0] for line in sides(polygon)), mpq(0)) / 2


def clipped(polygon: Polygon, line: Line) -> Polygon:
    found = []
    for p, q in pairwise([*polygon, *polygon[:1]]):
        g, h = height(line, p), height(line, q)
        found += [p] * (g >= 0)
        found += [((p[0] * h - q[0] * g) / (h - g), (p[1] * h - q[1] * g) / (h - g))] if g * h < 0 else []
    return found


def outside(polygon: Polygon, hole: Polygon) -> Iterator[Polygon]:
    if any(all(height(line, x) <= 0 for x in b) for a, b in ((polygon, hole), (hole, polygon)) for line in sides(a)):
        yield polygon
        return
    for c, u, v in sides(hole):
        if area(part := clipped(polygon, (-c, -u, -v))) > 0:
            yield part
        polygon = clipped(polygon, (c, u, v))


def convex_hull(points: Iterable[Point]) -> Polygon:
    def half(ordered: list[Point]) -> Polygon:
        found: Polygon = []
        for point in ordered:
            while len(found) > 1 and area([*found[-2:], point]) <= 0:
                found.pop()
            found.append(point)
        return found[:-1]

    ordered = sorted(set(points))
    return half(ordered) + half(ordered[::-1])


def centre(polygon: Polygon) -> Point:
    """Of its part nearest the origin, where the numbers are short."""
    for size in (mpq(2), mpq(8), mpq(64), EDGE):
        part = reduce(clipped, sides([(x * size / EDGE, y * size / EDGE) for x, y in PLANE]), polygon)
        if area(part) > 0:
            break
    x, y = (sum(column, mpq(0)) / len(part) for column in zip(*part, strict=True))
    rounded = ((mpq(round(x * 2**j), 2**j), mpq(round(y * 2**j), 2**j)) for j in count(3))
    return next(point for point in rounded if all(height(line, point) > 0 for line in sides(polygon)))


class PlaneDrift(Drift):
    def __init__(self, symbols: Sequence[sp.Symbol], point: Point) -> None:
        super().__init__(symbols[0], -EDGE, EDGE)
        self.polygon, self.point, (zero, one) = PLANE, point, (mpq(0), mpq(1))
        self.values = {
            x: _Linear(self, y) for x, y in zip(symbols, ((zero, one, zero), (zero, zero, one)), strict=True)
        }
        self._sides: dict[Line, int] = {}

    def side(self, line: Line) -> int:
        """On the line itself, the point moves a little in a, and less in b."""
        if line not in self._sides:
            self._sides[line] = side = 1 if (height(line, self.point), *line[1:]) > (0, 0, 0) else -1
            self.polygon = clipped(self.polygon, (side * line[0], side * line[1], side * line[2]))
        return self._sides[line]

    def inside(self) -> dict[sp.Symbol, sp.Rational]:
        return dict(zip(self.values, map(as_formula, centre(self.polygon)), strict=True))


class _Linear(Drifting):
    def __init__(self, drift: PlaneDrift, line: Line) -> None:
        self.drift, self.line = drift, line

    def _new(self, c: mpq, u: mpq, v: mpq) -> Exponent:
        return _Linear(self.drift, (c, u, v)) if u or v else c

    def __add__(self, other: Exponent) -> Exponent:
        return self._new(*map(add, self.line, other.line if isinstance(other, _Linear) else (other, 0, 0)))

    def __mul__(self, other: Exponent) -> Exponent:
        return self.__rtruediv__(other) if isinstance(other, _Linear) else self._new(*[x * other for x in self.line])

    def __rtruediv__(self, other: Exponent) -> Exponent:
        raise NoLaw("with two symbols the exponents must be linear, and of n alone: set one")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Linear) and self.line == other.line

    def __hash__(self) -> int:
        return hash(self.line)

    def sign(self) -> int:
        return self.drift.side(self.line)

    def formula(self) -> sp.Expr:
        return sp.Add(*[as_formula(x) * y for x, y in zip(self.line, (1, *self.drift.values), strict=True)])

    __radd__, __rmul__ = __add__, __mul__
