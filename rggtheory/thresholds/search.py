"""The largest root of a criterion at a given n.

The search walks down in u = log2 d from the ceiling that holds for every kernel. Its steps follow the envelope,
the sum of the degrees' absolute terms, which cancellation between degrees cannot hide: a step is only so long
that the envelope could not reach 1 within it at half again the steepest slope seen. Near 1 the steps are short,
and each local maximum is climbed, since a root may lie on a hump that barely passes 1.
"""

from __future__ import annotations

import math
from itertools import pairwise
from typing import NamedTuple

from flint import arb, ctx

from ..errors import Exhausted, NotAKernel
from ..isolation import mp
from ..numeric.enclosures import widened
from ..numeric.roots import root_in_octaves
from .criteria import Criterion
from .gauge import FLOOR, SCAN_BITS, Family, Gauge, Sample, State

_GOLDEN = (math.sqrt(5) - 1) / 2


class Root(NamedTuple):
    d: arb
    degree: int
    hint: tuple  # of the parameter that was solved for there, if any


class Search:
    def __init__(self, family: Family, criterion: Criterion, n: int, bits: int) -> None:
        self.family, self.criterion, self.n, self.bits = family, criterion, n, bits
        self.gauge = Gauge(family, criterion, n, bits)
        self.met_void = False  # by a search that found no root

    def largest_root(self) -> Root | None:
        """Raises `NotAKernel` if the root would lie where K is no kernel, and `Exhausted` if it cannot be found."""
        # The odd offset keeps round numbers, where a root may lie exactly, off the grid.
        samples, slope = [self.gauge.sample(math.ceil(self.criterion.ceiling * math.log2(self.n)) + 0.0137)], 3.0
        if samples[0].state is State.VOID:
            self.family.require_somewhere()
        while (upper := samples[-1]).u > 1:
            if bracket := self._leap(samples[-3:]):
                return self._refine(*bracket)
            step = self._step(upper, slope)
            try:
                lower = self.gauge.sample(upper.u - step if upper.u - step > 1.01 else 1.01 if upper.u > 1.01 else 1)
            except Exhausted:
                if step <= 0.5:
                    raise
                slope *= 4  # the root may yet lie higher, where the spectrum is easier
                continue
            if State.VOID not in (upper.state, lower.state):
                steepness = 1.5 * (lower.envelope - upper.envelope) / step
                if step > 0.5 and lower.envelope > 0:
                    slope = max(2 * slope, steepness)  # the step was too bold: take it again
                    continue
                slope = max(3.0, steepness, slope * 0.75)
            samples.append(lower)
            if bracket := self._crossing(lower, upper) or self._hump(samples[-3:]):
                return self._refine(*bracket)
        self._at_the_end(samples)
        return None

    def _leap(self, samples: list[Sample]) -> tuple[Sample, Sample] | None:
        """Where the samples follow a power law with no cancellation, try just past its root, and check that it held."""
        if len(samples) < 3 or any(
            x.state is not State.BELOW or not FLOOR < x.level > x.envelope - 0.1 for x in samples[1:]
        ):
            return None
        upper, last = samples[1:]
        slope = (last.level - upper.level) / (upper.u - last.u)
        if slope < 0.4 or not 0.25 < (distance := 0.04 - last.level / slope) < min(6, last.u - 1, upper.u - last.u):
            return None
        lower = self.gauge.sample(last.u - distance)
        return (lower, last) if lower.state is State.ABOVE and lower.envelope < 0.08 * slope else None

    def _step(self, upper: Sample, slope: float) -> float:
        if upper.state is State.VOID:
            return 1
        shortest = 0.5 if upper.level > upper.envelope - 0.25 else 0.25
        longest = 1 if upper.is_bound else 3 if self.family.varies else 64
        return min(max(math.floor(-4 * upper.envelope / slope) / 4, shortest), longest)

    def _crossing(self, lower: Sample, upper: Sample) -> tuple[Sample, Sample] | None:
        """A bracket between two neighbours. Beside a void, it is sought by bisection towards the void's edge."""
        if lower.state is upper.state or lower.state is State.BELOW:
            return None
        while State.VOID in (lower.state, upper.state) and upper.u - lower.u > 1e-9:
            middle = self.gauge.sample((lower.u + upper.u) / 2)
            if middle.state is State.ABOVE or middle.state is lower.state:
                lower = middle
            else:
                upper = middle
        if upper.refusal is not None:
            raise self._misplaced(upper.refusal)
        return (lower, upper) if lower.state is State.ABOVE else None

    def _hump(self, samples: list[Sample]) -> tuple[Sample, Sample] | None:
        """Climb a local maximum by golden sections, until it passes 1 or clearly cannot."""
        if len(samples) < 3 or any(sample.state is not State.BELOW for sample in samples):
            return None
        upper, top, lower = samples
        while top.level >= max(upper.level, lower.level) and upper.u - lower.u > 1e-6:
            if top.level + 4 * (top.level - min(upper.level, lower.level)) + 2.0**-SCAN_BITS < 0:
                break
            far = upper if upper.u - top.u > top.u - lower.u else lower
            probe = self.gauge.sample(far.u + _GOLDEN * (top.u - far.u))
            if probe.state is not State.BELOW:
                return self._crossing(probe, upper)
            ordered = sorted((lower, top, probe, upper), key=lambda sample: sample.u)
            lower, top, upper = ordered[:3] if ordered[1].level > ordered[2].level else ordered[1:]
        return None

    def _refine(self, lower: Sample, upper: Sample) -> Root:
        first, second = ((mp.mpf(sample.u), mp.mpf(sample.level)) for sample in (lower, upper))
        if lower.level == 0:  # the sample fell on the root itself
            with ctx.workprec(self.bits + 24):
                d = arb(2) ** widened(arb(lower.u), 16 * self.gauge.miss(first[0], self.bits + 8))
        else:
            d = root_in_octaves(self.gauge.miss, first, second, self.bits)
        try:
            self.family.validate(self.gauge.latest)
        except NotAKernel as refusal:
            raise self._misplaced(refusal) from None
        return Root(d, self.gauge.leading_degree(), tuple(self.family.hint))

    def _at_the_end(self, samples: list[Sample]) -> None:
        """No root was found where K is a kernel. Refuse if the formula crosses 1 where it is none."""
        for upper, lower in pairwise(samples):
            if upper.state is State.BELOW and lower.state is State.VOID and lower.level > 0:
                raise self._misplaced(lower.refusal)
        self.met_void = any(sample.state is State.VOID for sample in samples)

    def _misplaced(self, refusal: NotAKernel | None) -> NotAKernel:
        return NotAKernel(f"{self.criterion.name} would lie where K is no kernel: {refusal}")
