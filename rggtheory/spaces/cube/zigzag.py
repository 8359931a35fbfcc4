"""How a reading would change if the lattice lay otherwise, as it does in the dimensions nearby.

The sum up to a cut ends up to half a step from it, on either side. That changes each mean by as much of one term. What
is of second order, and a rise too steep for the lattice, which shows in the mirrored degrees, go into the radii.
"""

from __future__ import annotations

from functools import reduce
from itertools import islice, pairwise, zip_longest

from flint import arb, ctx

from ...arithmetic.algebras import REAL
from ...arithmetic.balls import ZERO, widened
from ...formulas.cuts import LEFT, RIGHT
from ...formulas.evaluation import Values, as_function
from ..common.projection import Projection
from ..common.routes import Reading
from .basis import KRAWTCHOUK, CubeBasis
from .lattice import Run
from .routes import CubeNumerics, TieRoute


def shifted(spectrum: CubeNumerics, reading: Reading, bits: int) -> list[list[Reading]]:
    """First the reading itself, blurred. Then for each cut, that with the lattice at both its extremes."""
    basis, route, (values, rest) = spectrum.basis, spectrum.lattice_route(bits), reading.projection
    runs, *others = route.runs(basis.size)
    if others:  # the mirrored degrees are the kernel's own
        return [[reading]]
    count, is_hard = (len(values) + 1) // 2, isinstance(spectrum.route, TieRoute)
    cuts = [
        _Boundary(upper, lower, basis, route.profile.values, count)
        for upper, lower in pairwise(runs)
        if upper.end not in (LEFT, RIGHT)
    ]
    blurred, is_polynomial = [], route.profile.degree is not None
    for k, (low, mirrored) in enumerate(zip_longest(values[::2], values[1::2], fillvalue=ZERO)):
        height, bend = sum((abs(x.terms[k]) / 2 for x in cuts), ZERO), sum((x.bend(k, is_hard) for x in cuts), ZERO)
        steep = ZERO if is_polynomial else 4 * (abs(mirrored) - height - bend).max(ZERO)
        blurred += [widened(low, bend + steep), arb(0, abs(mirrored).max(height) + bend)]
    blurred, rest = blurred[: len(values)], rest.abs_upper() * 2

    def moved(changes: list[arb]) -> Reading:
        found = [x + changes[i // 2] if i % 2 == 0 else x for i, x in enumerate(blurred)]
        drift = ZERO if is_hard else widened(changes[0], blurred[0].rad())
        return Reading(reading.p + drift, reading.q - drift, Projection(found, rest))

    extremes = [
        [moved([x * (cut.offset + end) for x in cut.terms]) for end in (-0.5, 0.5)] for cut in cuts if not is_hard
    ]
    return [[moved([ZERO] * count)], *extremes]


class _Boundary:
    """`terms` is what one more point of the upper run would add. The true cut lies `offset` steps past its end."""

    def __init__(self, upper: Run, lower: Run, basis: CubeBasis, values: Values, count: int) -> None:
        with ctx.extraprec(2 * basis.bits):
            gap, end = as_function(upper.formula - lower.formula, REAL, values), arb(2 * upper.last + 1) / 2
            self.offset = (1 - upper.end.ball()) * basis.size / 2 - end
            self._rows = [
                list(islice(KRAWTCHOUK.polynomials(basis.point(x), basis.d), count)) for x in (end - 1, end, end + 1)
            ]
            self._weights = [basis.chance(x) * gap(basis.point(x)) for x in (end - 1, end, end + 1)]
            if not all(map(arb.is_finite, self._weights)):  # a formula ends at the cut, as a square root does
                above, below = (as_function(x.formula, REAL, values) for x in (upper, lower))
                rise = above(basis.point(upper.last)) - below(basis.point(lower.first))
                self._weights = [basis.chance(end) * rise * x for x in (0, 1, 2)]
        self.terms = [self._weights[1] * x for x in self._rows[1]]

    def bend(self, k: int, keeps_mass: bool) -> arb:
        """The most that the term changes within a step."""
        weights = [self._weights[1]] * 3 if keeps_mass else self._weights
        return reduce(arb.max, [abs(w * row[k] - self.terms[k]) for w, row in zip(weights, self._rows, strict=True)])
