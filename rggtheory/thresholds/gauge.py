"""Read a criterion in any one dimension: roughly for a scan, or finely for a root."""

from __future__ import annotations

import enum
import math
from typing import NamedTuple

from flint import arb, ctx

from ..errors import Exhausted, NotAKernel
from ..isolation import mp
from ..kernels.balls import magnitude
from ..kernels.kernel import Kernel, constant_kernel
from ..kernels.symbols import D
from ..numeric.enclosures import accuracy, log_size, power_of_two, widened
from ..numeric.roots import exp2, mpf
from ..numeric.routes import FormulaRoute
from ..numeric.spectrum import NumericSpectrum, route_for
from ..numeric.sphere import Sphere
from .criteria import Criterion

FLOOR = -48  # log2 of the level below which a criterion is only bounded
SCAN_BITS = 12
_PROBES = (10, 1, 3, 5, 7, 14, 20, 40, 100)  # log2 d


class Family:
    """A kernel's spectra over all dimensions, with n fixed."""

    def __init__(self, kernel: Kernel, bits: int) -> None:
        self.precision = bits + 24
        self.kernel, self.varies = kernel, D in kernel.symbols or kernel.density is not None
        self._route = None if self.varies else route_for(kernel, {})
        self._spectra: dict[mpf, NumericSpectrum] = {}
        self.hint: list = []

    def at(self, u: mpf) -> NumericSpectrum:
        """In dimension 2^u."""
        if u not in self._spectra:
            d = exp2(u, self.precision)
            route = self._route or route_for(self.kernel, {D: d}, self.hint)
            if self.varies and isinstance(route, FormulaRoute) and route.profile.is_constant:
                raise constant_kernel()
            self._spectra[u] = NumericSpectrum(route, Sphere(d), patience=0.3)
        return self._spectra[u]

    def validate(self, u: mpf) -> None:
        if (refusal := self._refusal(u)) is not None:
            raise NotAKernel(f"at d = {2 ** float(u):.6g}, {refusal}")

    def require_somewhere(self) -> None:
        """Refuse a density that none of a spread of dimensions can give."""
        if self.kernel.density is None:
            return
        first, *others = _PROBES
        if (refusal := self._refusal(mp.mpf(first))) and all(self._refusal(mp.mpf(u)) for u in others):
            raise NotAKernel(f"at d = {2**first}, and wherever else it was tried, {refusal}")

    def _refusal(self, u: mpf) -> NotAKernel | None:
        try:
            spectrum = self.at(u)
            spectrum.route.validate(spectrum.request(SCAN_BITS))
        except NotAKernel as refusal:
            return refusal
        return None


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


class Gauge:
    def __init__(self, family: Family, criterion: Criterion, n: int, bits: int) -> None:
        self.family, self.criterion, self.n, self.bits = family, criterion, n, bits
        self.log_weight = float(criterion.power) * math.log2(n)
        self.latest = mp.one  # the u that was read last
        self._degree, self._leader = 0, 1

    def sample(self, u: float) -> Sample:
        sample = Sample(u, State.VOID)
        try:
            sample = self._formal_sample(u)
            if sample.state is State.ABOVE:  # only then does it matter whether K is a kernel
                self.family.validate(mp.mpf(u))
        except NotAKernel as refusal:
            return sample._replace(state=State.VOID, refusal=refusal)
        return sample

    def _formal_sample(self, u: float) -> Sample:
        spectrum = self.family.at(mp.mpf(u))
        ceiling = max(FLOOR, spectrum.route.ceiling(spectrum.sphere) + self.log_weight)
        bound = Sample(u, State.BELOW, ceiling, ceiling, is_bound=True)
        if ceiling == FLOOR:
            return bound
        quantity = self._quantity(mp.mpf(u), SCAN_BITS, math.floor(FLOOR - self.log_weight))
        is_known = accuracy(quantity) > 3
        level = envelope = self.log_weight + (log_size(quantity) if is_known else magnitude(quantity))
        if not is_known and level > -1:
            if ceiling < 0:
                return bound
            raise Exhausted
        if self.criterion.trace == 3:
            envelope = max(level, _log_sum(spectrum.shares(3)) + self.log_weight)
        if is_known and abs(level) < 2.0 ** (2 - min(accuracy(quantity), 30)):
            miss = self.miss(mp.mpf(u), self.bits + 8)
            level = float(miss) if accuracy(miss) > 0 else 0
        # A kernel that changes with d may fall off a cliff, and then its depth says nothing of its slope.
        floor = 8 * FLOOR if is_known and not self.family.varies else FLOOR
        return Sample(u, State.ABOVE if level >= 0 else State.BELOW, max(level, floor), max(envelope, floor))

    def miss(self, u: mpf, bits: int) -> arb:
        """log2 of n^power times the quantity."""
        quantity = self._quantity(u, bits, -math.inf)
        if accuracy(quantity) < 2:
            raise Exhausted
        with ctx.workprec(bits + 24):
            product = abs(quantity) * arb(self.n) ** float(self.criterion.power)
            return widened(product.log() / arb.const_log2(), power_of_two(-bits - 10))

    def leading_degree(self) -> int:
        """At the latest reading. The lowest, in a tie."""
        if self.criterion.trace is None:
            return self._leader
        shares = self.family.at(self.latest).shares(self.criterion.trace)
        return next(k for k, share in enumerate(shares) if share > max(shares) - 1e-9)

    def _quantity(self, u: mpf, bits: int, enough: float) -> arb:
        spectrum, self.latest = self.family.at(u), u
        if self.criterion.trace is None:
            quantity, self._leader = spectrum.peak(bits, enough, 2)
        elif bits == SCAN_BITS:
            quantity = spectrum.trace(self.criterion.trace, bits, enough, 2)
        else:
            # Each degree of a smooth kernel gains a factor d^2 at best, and one more costs less than a second reading.
            degree = max(self._degree, min(15, 3 + bits // spectrum.sphere.bits))
            quantity = spectrum.trace(self.criterion.trace, bits, enough, degree)
            self._degree = min(spectrum.degree, 100) if spectrum.route.is_step else spectrum.degree
        return quantity


def _log_sum(logs: list[float]) -> float:
    top = max(logs)
    return top if top == -math.inf else top + math.log2(sum(2.0 ** (x - top) for x in logs))
