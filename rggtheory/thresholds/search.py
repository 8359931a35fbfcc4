"""The largest root of a criterion at a given n.

The search walks down in u = log2 d from the ceiling that holds for every kernel. Its steps follow the envelope,
the sum of the degrees' absolute terms, which cancellation between degrees cannot hide: a step is only so long
that the envelope could not reach 1 within it at half again the steepest slope seen. Near 1 the steps are short,
and each local maximum is climbed, since a root may lie on a hump that barely passes 1.
"""

from __future__ import annotations

import enum
import math
from itertools import pairwise
from typing import NamedTuple

from ..errors import NotAKernel
from ..isolation import mp
from ..kernels.kernel import Kernel, constant_kernel
from ..kernels.symbols import D
from ..numeric.estimate import Estimate, Exhausted, as_rational, log_size, mpf, size
from ..numeric.roots import refine_root
from ..numeric.routes import FormulaRoute
from ..numeric.spectrum import NumericSpectrum, route_for
from ..numeric.sphere import Sphere
from .criteria import Criterion

_FLOOR = -48  # log2 of the level below which a criterion is only bounded
_SCAN_BITS = 12
_GOLDEN = (math.sqrt(5) - 1) / 2


class Family:
    """A kernel's spectra over all dimensions, with n fixed."""

    def __init__(self, kernel: Kernel, bits: int) -> None:
        self.precision = bits + 24
        self.kernel, self.varies = kernel, D in kernel.symbols or kernel.density is not None
        self._route = None if self.varies else route_for(kernel, {})
        self._spectra: dict[mpf, NumericSpectrum] = {}
        self._hint: list = []

    def at(self, u: mpf) -> NumericSpectrum:
        """In dimension 2^u."""
        if u not in self._spectra:
            with mp.workprec(self.precision):
                d = as_rational(mp.power(2, u))
            route = self._route or route_for(self.kernel, {D: d}, self._hint)
            if self.varies and isinstance(route, FormulaRoute) and route.profile.is_constant:
                raise constant_kernel()
            self._spectra[u] = NumericSpectrum(route, Sphere(d), patience=0.3)
        return self._spectra[u]

    def validate(self, u: mpf) -> None:
        try:
            spectrum = self.at(u)
            spectrum.route.validate(spectrum.request(_SCAN_BITS))
        except NotAKernel as refusal:
            raise NotAKernel(f"at d = {2 ** float(u):.6g}, {refusal}") from None


class Root(NamedTuple):
    d: Estimate
    degree: int
    spectrum: NumericSpectrum


class State(enum.Enum):
    BELOW = enum.auto()
    ABOVE = enum.auto()
    VOID = enum.auto()  # K is no kernel here


class Sample(NamedTuple):
    u: float
    state: State
    level: float = 0  # log2 of n^power times the quantity
    envelope: float = 0
    refusal: NotAKernel | None = None
    is_bound: bool = False  # only a quick bound was had, which says nothing of the slope


class Search:
    def __init__(self, family: Family, criterion: Criterion, n: int, bits: int) -> None:
        self.family, self.criterion, self.n, self.bits = family, criterion, n, bits
        self.log_weight = float(criterion.power) * math.log2(n)
        self.degree, self.leader, self.latest = 7, 1, mp.one
        self.blur = 0.0  # the error of a sample that fell on the root itself

    def largest_root(self) -> Root | None:
        """Raises `NotAKernel` if the root would lie where K is no kernel, and `Exhausted` if it cannot be found."""
        # The odd offset keeps round numbers, where a root may lie exactly, off the grid.
        samples, slope = [self._sample(math.ceil(self.criterion.ceiling * math.log2(self.n)) + 0.0137)], 3.0
        while (upper := samples[-1]).u > 1:
            if bracket := self._leap(samples[-3:]):
                return self._refine(*bracket)
            step = self._step(upper, slope)
            try:
                lower = self._sample(upper.u - step if upper.u - step > 1.01 else 1.01 if upper.u > 1.01 else 1)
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
            x.state is not State.BELOW or not _FLOOR < x.level > x.envelope - 0.1 for x in samples[1:]
        ):
            return None
        upper, last = samples[1:]
        slope = (last.level - upper.level) / (upper.u - last.u)
        if slope < 0.4 or not 0.25 < (distance := 0.04 - last.level / slope) < min(6, last.u - 1, upper.u - last.u):
            return None
        lower = self._sample(last.u - distance)
        return (lower, last) if lower.state is State.ABOVE and lower.envelope < 0.08 * slope else None

    def _step(self, upper: Sample, slope: float) -> float:
        if upper.state is State.VOID:
            return 1
        shortest = 0.5 if upper.level > upper.envelope - 0.25 else 0.25
        longest = 1 if upper.is_bound else 3 if self.family.varies else 64
        return min(max(math.floor(-4 * upper.envelope / slope) / 4, shortest), longest)

    def _quantity(self, u: mpf, bits: int, enough: float) -> Estimate:
        spectrum, self.latest = self.family.at(u), u
        if self.criterion.trace is None:
            quantity, self.leader = spectrum.peak(bits, enough, 2)
        elif bits == _SCAN_BITS:
            quantity = spectrum.trace(self.criterion.trace, bits, enough, 2)
        else:
            quantity = spectrum.trace(self.criterion.trace, bits, enough, self.degree)
            self.degree = min(spectrum.degree, 100) if spectrum.route.is_step else spectrum.degree
        return quantity

    def _sample(self, u: float) -> Sample:
        level = 0.0
        try:
            spectrum = self.family.at(mp.mpf(u))
            if (ceiling := spectrum.route.ceiling(spectrum.sphere) + self.log_weight) < _FLOOR:
                return Sample(u, State.BELOW, _FLOOR, _FLOOR, is_bound=True)
            quantity = self._quantity(mp.mpf(u), _SCAN_BITS, math.floor(_FLOOR - self.log_weight))
            if quantity.accuracy < 4 and quantity.upper + self.log_weight > -1:
                if ceiling < 0:
                    return Sample(u, State.BELOW, ceiling, ceiling, is_bound=True)
                raise Exhausted
            level = envelope = self.log_weight + (log_size(quantity.value) if quantity.accuracy > 3 else quantity.upper)
            if self.criterion.trace == 3:
                envelope = max(level, _log_sum(spectrum.shares(3)) + self.log_weight)
            if quantity.accuracy > 3 and abs(level) < 2.0 ** (2 - min(quantity.accuracy, 30)):
                miss = self._miss(mp.mpf(u), self.bits + 8)
                level, self.blur = (float(miss.value), self.blur) if miss.accuracy > 0 else (0, miss.error + 4)
            if level >= 0:
                self.family.validate(mp.mpf(u))
        except NotAKernel as refusal:
            return Sample(u, State.VOID, level, refusal=refusal)
        # A kernel that changes with d may fall off a cliff, and then its depth says nothing of its slope.
        floor = _FLOOR if self.family.varies or quantity.accuracy <= 3 else 8 * _FLOOR
        level, envelope = max(level, floor), max(envelope, floor)
        return Sample(u, State.ABOVE if level >= 0 else State.BELOW, level, envelope)

    def _crossing(self, lower: Sample, upper: Sample) -> tuple[Sample, Sample] | None:
        """A bracket between two neighbours. Beside a void, it is sought by bisection towards the void's edge."""
        if lower.state is upper.state or lower.state is State.BELOW:
            return None
        while State.VOID in (lower.state, upper.state) and upper.u - lower.u > 1e-9:
            middle = self._sample((lower.u + upper.u) / 2)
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
            if top.level + 4 * (top.level - min(upper.level, lower.level)) + 2.0**-_SCAN_BITS < 0:
                break
            far = upper if upper.u - top.u > top.u - lower.u else lower
            probe = self._sample(far.u + _GOLDEN * (top.u - far.u))
            if probe.state is not State.BELOW:
                return self._crossing(probe, upper)
            ordered = sorted((lower, top, probe, upper), key=lambda sample: sample.u)
            lower, top, upper = ordered[:3] if ordered[1].level > ordered[2].level else ordered[1:]
        return None

    def _miss(self, u: mpf, bits: int) -> Estimate:
        """log2 of n^power times the quantity."""
        quantity = self._quantity(u, bits, -math.inf)
        if quantity.accuracy < 2:
            raise Exhausted
        with mp.workprec(bits + 24):
            product = quantity.value**2 * self.n ** int(2 * self.criterion.power)
            return Estimate(mp.log(product) / (2 * mp.ln2), 2 - min(quantity.accuracy, bits + 12))

    def _refine(self, lower: Sample, upper: Sample) -> Root:
        ends = [(mp.mpf(sample.u), mp.mpf(sample.level)) for sample in (lower, upper)]
        if lower.level == 0:
            u = Estimate(ends[0][0], self.blur)
            self._miss(u.value, _SCAN_BITS)
        else:
            u = refine_root(self._miss, ends[0], ends[1], self.bits + 2)
        try:
            self.family.validate(self.latest)
        except NotAKernel as refusal:
            raise self._misplaced(refusal) from None
        spectrum = self.family.at(self.latest)
        if self.criterion.trace is not None:
            shares = spectrum.shares(self.criterion.trace)
            self.leader = next(k for k, share in enumerate(shares) if share > max(shares) - 1e-9)
        with mp.workprec(self.bits + 16):
            d = mp.power(2, u.value)
        return Root(Estimate(d, size(d) + max(u.error, -self.bits - 8)), self.leader, spectrum)

    def _at_the_end(self, samples: list[Sample]) -> None:
        """No root was found where K is a kernel. Refuse if the formula crosses 1 where it is none."""
        for upper, lower in pairwise(samples):
            if upper.state is State.BELOW and lower.state is State.VOID and lower.level > 0:
                raise self._misplaced(lower.refusal)

    def _misplaced(self, refusal: NotAKernel | None) -> NotAKernel:
        return NotAKernel(f"{self.criterion.name} would lie where K is no kernel: {refusal}")


def _log_sum(logs: list[float]) -> float:
    top = max(logs)
    return top if top == -math.inf else top + math.log2(sum(2.0 ** (x - top) for x in logs))
