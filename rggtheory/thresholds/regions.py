"""The phase diagram of a kernel with two symbolic exponents, as polygons in their plane.

One derivation gives a law, and a polygon on which it holds. What is left is cut into convex parts, which are taken
in turn. Then like neighbours are merged.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import reduce
from itertools import chain

import sympy as sp

from ..asymptotics.drifting import EDGE, as_formula
from ..asymptotics.plane import PLANE, PlaneDrift, Polygon, area, centre, clipped, convex_hull, outside, sides
from ..asymptotics.regimes import NoLaw, spend
from ..results import Result
from .phases import Diagram, Question, is_same
from .scaling import Scaling

_CELL_COST = 20_000  # microseconds, for the algebra around the expansions


@dataclass(frozen=True, eq=False, repr=False)
class Region(Result):
    """An open convex part of the plane, with the keys of a `Phase`; or of the test that reaches furthest there.

    Its `corners` are those of its part within 1000 of the axes.
    """

    condition: sp.Basic
    corners: tuple[tuple[sp.Expr, sp.Expr], ...]
    exponent: sp.Expr | None = None
    log_exponent: sp.Expr | None = None
    law: sp.Expr | None = None
    degree: int | None = None
    status: str | None = None
    reason: str | None = None
    test: str | None = None


class PlaneDiagram(Diagram):
    def _rows(self, question: Question) -> tuple:
        keys, groups = [x.name for x in fields(question.row)[4:]], defaultdict[tuple, list[Polygon]](list)
        for polygon, row in self._cells(question):
            groups[next((x for x in groups if all(map(is_same, x, row))), row)].append(polygon)
        return tuple(
            Region(
                self._condition(x),
                tuple((as_formula(a), as_formula(b)) for a, b in x),
                **dict(zip(keys, row, strict=True)),
            )
            for row, polygons in groups.items()
            for x in _merged(polygons)
        )

    def _cells(self, question: Question) -> Iterator[tuple[Polygon, tuple]]:
        pending = [PLANE]
        while pending:
            pending.sort(key=lambda x: -sum(map(abs, centre(x))))  # the nearest first, in case the work runs out
            drift = PlaneDrift(self.symbols, centre(pending[-1]))
            try:
                spend(_CELL_COST)
                row = self._range(question, drift, Scaling(self.space, self.kernel, self.digits, drift, self.field))
            except NoLaw as cause:
                yield pending.pop(), question.blank(f"not derived, as {cause}")
                continue
            inner = (reduce(clipped, sides(drift.polygon), x) for x in pending)
            yield from ((x, row) for x in inner if area(x) > 0)
            pending = [y for x in pending for y in outside(x, drift.polygon)]

    def _condition(self, polygon: Polygon) -> sp.Basic:
        """Each side is solved for the last symbol that it holds."""
        (a, b), found = self.symbols, []
        for c, u, v in (
            map(as_formula, line)
            for line in sides(polygon)
            if abs(line[0]) != EDGE * abs(line[1] + line[2]) or line[1] * line[2]
        ):
            symbol, slope, bound = (b, v, -(c + u * a) / v) if v else (a, u, -c / u)
            found.append((sp.Gt if slope > 0 else sp.Lt)(symbol, bound))
        return sp.And(*found)


def _merged(polygons: list[Polygon]) -> list[Polygon]:
    """All of them, or else two at a time, wherever their union is convex."""
    if area(whole := convex_hull(chain(*polygons))) == sum(map(area, polygons)):
        return [whole]
    done: list[Polygon] = []
    while polygons:
        *polygons, last = polygons
        unions = ((x, convex_hull([*x, *last])) for x in done)
        if found := next(((x, y) for x, y in unions if area(y) == area(x) + area(last)), None):
            done.remove(found[0])
            polygons.append(found[1])
        else:
            done.append(convex_hull(last))
    return done
