"""Refine a bracketed root of a function that is known only with an error."""

from __future__ import annotations

from collections.abc import Callable

from ..isolation import mp
from .estimate import Estimate, mpf, size

Point = tuple[mpf, mpf]


def refine_root(function: Callable[[mpf, int], Estimate], first: Point, second: Point, bits: int) -> Estimate:
    """The root to within 2^-bits, or as nearly as the function allows. The two points have opposite signs.

    function(x, b) aims at an error under 2^-b. Inverse interpolation does the work, and bisection guards it.
    """
    below, above = sorted((first, second), key=lambda point: point[1])
    recent, stalled = sorted((first, second), key=lambda point: -abs(point[1])), 0
    with mp.workprec(bits + 48):
        while size(above[0] - below[0]) > -bits:
            x = _interpolate(recent[-3:]) if stalled < 2 else None
            if x is None or not (x - below[0]) * (above[0] - x) > 0:
                x, stalled = (below[0] + above[0]) / 2, 0
            flatness = max(0, size(recent[-1][0] - recent[-2][0]) - size(recent[-1][1] - recent[-2][1]))
            wanted = bits + 10 + int(min(flatness, bits))
            aim = int(min(wanted, 80 - 3 * min(0, size(recent[-1][1]))))
            y = function(x, aim)
            y = function(x, wanted) if aim < wanted and y.accuracy < 4 else y
            run, rise = x - recent[-1][0], y.value - recent[-1][1]
            error = y.upper + size(run) - size(rise) + 3  # along the secant, with a margin for its bend
            if y.accuracy < 1 or error <= -bits and size(run) < -8:
                return Estimate(x, min(error, size(above[0] - below[0])))
            stalled = stalled + 1 if abs(y.value) > abs(recent[-1][1]) / 4 else 0
            recent.append((x, y.value))
            below, above = (recent[-1], above) if y.value < 0 else (below, recent[-1])
    return Estimate(below[0], -bits)


def _interpolate(points: list[Point]) -> mpf | None:
    """x at y = 0 on the polynomial x(y), by Neville's scheme."""
    xs, ys = [x for x, _ in points], [y for _, y in points]
    if len(set(ys)) < len(ys):
        return None
    for gap in range(1, len(xs)):
        xs = [xs[i + 1] + (xs[i + 1] - xs[i]) * ys[i + gap] / (ys[i] - ys[i + gap]) for i in range(len(xs) - 1)]
    return xs[0]
