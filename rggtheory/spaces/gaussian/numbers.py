"""Numbers on Gaussian points: from ever finer rules in the radius, with ever more degrees, until they agree."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, partial
from itertools import pairwise

import sympy as sp
from flint import arb, ctx

from ...arithmetic.balls import (
    EXACT,
    UNKNOWN,
    ZERO,
    accuracy,
    as_fraction,
    error,
    rational,
    tighter,
    widened,
)
from ...arithmetic.precision import raise_precision, shortfall
from ...arithmetic.roots import ROUGH
from ...errors import Exhausted
from ...formulas.evaluation import Values
from ...formulas.numbers import tight
from ...formulas.pieces import is_smooth_as_written
from ...kernels.kernel import Kernel
from ...subgraphs.multigraph import Multigraph, cycle
from ..ceiling import weight_ceiling
from ..protocols import Peak, Sketch
from .radii import Radii, by_gauss, by_steps
from .shells import Shells, is_reducible
from .solving import cutoff_of_step, sketch_of, solution_on_sphere, solve_for_odds, with_unknown

_SIZES = (2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 25, 31, 39, 49, 61, 76, 95)
_BUDGET = 4e6  # microseconds, for one step of one rule


class GaussianNumbers:
    """The `Balls` of a kernel with a number for every symbol. All errors are estimated."""

    notes = tuple[str, ...]()

    def __init__(self, kernel: Kernel, d: sp.Rational, work_factor: float, is_limit: bool = False) -> None:
        """If it `is_limit`, d is so large that only degree 0 and the product of two radii count."""
        self.is_limit, self._aim = is_limit, 0  # the bits to which a density is being solved for
        self.given, self.d, self.budget, self.log_d = kernel, d, _BUDGET * work_factor, int(d).bit_length()
        self.p, self.log_d = kernel.known_density, self.log_d // 4 if is_limit else self.log_d
        self.kernel, self._unknown = with_unknown(kernel)
        self.is_rough = not is_smooth_as_written(self.kernel.formula)
        self._shells: dict[int, Shells] = {}
        self._cutoff = cache(partial(cutoff_of_step, kernel, d))

    def density(self, bits: int) -> arb:
        return self.densities(bits)[0]

    def densities(self, bits: int) -> list[arb]:
        if self.p is not None:
            with ctx.workprec(bits + 16):
                return [tight(x, dict(self.kernel.values)) for x in (self.p, 1 - self.p)]
        return [self._converged(lambda x: x.p, 0, bits), self._converged(lambda x: x.q, 0, bits)]

    def parameter(self, bits: int) -> arb:
        return self._converged(lambda x: rational(x.values[self._unknown]), 0, bits)

    def trace(self, m: int, bits: int, enough: float = EXACT) -> arb:
        if m == 2:
            return arb(1) if self.kernel.is_indicator else self._standardised(Shells.energy, 2, bits, enough)
        return self.weight(cycle(m), bits, enough)

    def weight(self, graph: Multigraph, bits: int, enough: float = EXACT, raw: bool = False) -> arb:
        """Of a connected graph."""
        if graph.is_cycle and graph.order == 2 and not raw:
            return self.trace(2, bits, enough)
        if not is_reducible(graph):
            return UNKNOWN if raw else arb(0, self.ceiling(graph))
        if raw:
            return self._converged(lambda x: x.weight(graph), graph.size, bits, enough)
        return self._standardised(lambda x: x.weight(graph), graph.size, bits, enough)

    def peak(self, bits: int) -> Peak:
        found = [1]

        def largest(shells: Shells) -> arb:
            sizes = [abs(shells.harmonic(k)) for k in range(1, shells.last + 1)]
            found[0] = 1 + max(range(len(sizes)), key=lambda k: sizes[k].mid())
            return sizes[found[0] - 1]

        return Peak(self._standardised(largest, 1, bits), found[0])

    def sketch(self) -> Sketch:
        return sketch_of(self.given, self.parameter)

    def leading_degree(self, m: int) -> None:
        return None

    def ceiling(self, block: Multigraph) -> arb:
        """Lengths that vary cost a kernel of the distance nothing."""
        return weight_ceiling(block, self, ZERO if self.kernel.is_radial else rational(self.d))

    def _standardised(self, quantity: Callable[[Shells], arb], size: int, bits: int, enough: float = EXACT) -> arb:
        return self._converged(lambda x: quantity(x) * (x.p * x.q).rsqrt() ** size, size, bits, enough)

    def _converged(self, quantity: Callable[[Shells], arb], size: int, bits: int, enough: float = EXACT) -> arb:
        """`size` counts the factors of kappa in it, which tells how much may cancel."""

        def missing(value: arb) -> float:
            return 0 if error(value) < enough - 4 or value.is_zero() else shortfall(value, bits + 4)

        best, found, start = UNKNOWN, list[arb](), (bits + max(size, 4) * self.log_d // 2 + 56) // 16 * 16
        if self.p is not None and self._aim < bits + 10:
            self._aim, self._shells = bits + 16, {}
        with suppress(Exhausted):
            for rule in _SIZES:
                found.append(raise_precision(partial(self._on_rule, quantity, rule), missing, start, 4 * start))
                start = max(start, self._shells[rule].bits) if self._shells[rule].bits < 2 * start else start
                with ctx.workprec(start):
                    best = tighter(best, widened(found[-1], self._doubt(found, self._shells[rule], bits)))
                if accuracy(best) >= bits or error(best) <= enough:
                    break
        return best

    def _doubt(self, found: list[arb], shells: Shells, bits: int) -> arb:
        """After a jump, errors fall like a power of the size, and two rules may agree by chance."""
        changes = [abs(x - y) for x, y in pairwise(found[-3:])]
        if not changes or self.is_rough and len(changes) < 2 and (bits > ROUGH or self.d < 1000):
            return UNKNOWN
        if found[-1].is_zero():  # all that K does lies beyond the outermost radius
            return shells.radii.chances[-1].sqrt()
        if self.is_rough and len(changes) > 1:
            return 8 * changes[-1] + changes[0]
        return (8 if len(changes) > 1 else 32) * changes[-1] + 16 * shells.blur * abs(found[-1])

    def _on_rule(self, quantity: Callable[[Shells], arb], size: int, bits: int) -> arb:
        if size not in self._shells or self._shells[size].bits < bits:
            is_low = (
                self.is_limit
                or not self.kernel.is_radial
                and (self.d < 6 or self.is_rough and self.d < 1000 and size >= 8)
            )
            radii = by_steps(self.d, 2.5 * size + 2) if is_low else by_gauss(self.d, size)
            last = size + 1 if self.is_rough or size < 9 else 2 * size // 3 + 4
            last = 1 if self.is_limit and self.is_rough else last  # a smooth kernel's rule in the angle grows with it
            self._shells[size] = Shells(self.kernel, self._values(radii, last), self.d, radii, last, self.budget)
        with ctx.workprec(self._shells[size].bits):
            return quantity(self._shells[size])

    def _values(self, radii: Radii, last: int) -> Values:
        """With the parameter that gives the density on this rule: by secants on the log odds, from the last rule's."""
        values = dict(self.kernel.values)
        if self.p is None:
            return values
        if self.given.hard_density is not None:
            return {**values, self._unknown: self._cutoff(self._aim)}
        odds = tight(self.p, values) / tight(1 - self.p, values)

        def miss(x: arb) -> arb:
            shells = Shells(
                self.kernel,
                {**values, self._unknown: as_fraction(x)},
                self.d,
                radii,
                0 if self.is_rough else last,
                self.budget,
            )
            return (shells.p / shells.q / odds).log()

        self._start = solve_for_odds(miss, self._start, self._aim)
        return {**values, self._unknown: as_fraction(self._start[0])}

    @cached_property
    def _start(self) -> tuple[arb, arb]:
        return solution_on_sphere(self.given, self.d)
