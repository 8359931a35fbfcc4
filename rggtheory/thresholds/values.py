"""A kernel's thresholds at one n, as users get them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple, cast

import sympy as sp
from flint import arb, ctx

from .. import limits, work
from ..arithmetic.answers import Answer, shown
from ..arithmetic.balls import UNKNOWN, ZERO, accuracy, floor, log_size, rational, widened
from ..arithmetic.digits import as_float, bits_for
from ..arithmetic.jets import Jet, jet
from ..arithmetic.roots import ROUGH
from ..arithmetic.search import Curve, Undecided
from ..asymptotics.regimes import Size
from ..errors import Exhausted, NotAKernel
from ..formulas.guarded import substitute
from ..formulas.numbers import tight
from ..formulas.symbols import N, Switch, T, nodes
from ..kernels.checks import check_kernel
from ..kernels.kernel import Kernel
from ..spaces.protocols import Balls, Enclosure, Family, LatentSpace
from ..spaces.roots import largest_root, shown_root, spectrum_at
from ..spaces.sampled import SampledCurve
from .criteria import TEST, Criterion

SAMPLED = "where the density has no solution, that was only tried at each doubling of d"
_WEIGHT_WORK = 0.015  # of the usual budget, for each value of a graph's weight in a search
_MOST_COVERS = 1000  # the factor by which their number may carry a root past n^3


class FoundRoot(NamedTuple):
    d: arb
    degree: int | None
    hint: tuple  # of the parameter that was solved for there, if any


class Value(NamedTuple):
    answer: Answer
    root: FoundRoot | None = None
    has_no_root: bool = False  # as against one that could not be found
    is_endless: bool = False
    kind: Callable[[sp.Expr, sp.Expr], str] = lambda low, high: "estimated"  # of an enclosure of the root


class CriterionInD:
    """The `SpectralRatio` of a criterion at one n."""

    raw = is_costly = False

    def __init__(self, family: Family, criterion: Criterion, n: int, noise: sp.Expr = sp.S.One) -> None:
        """`noise` is a factor on kappa."""
        self.families: Sequence[Family] = [family]
        self.m, self.power, self.n = criterion.trace, float(criterion.power), arb(n)
        self.edges, self.noise = criterion.graph.size if criterion.graph else criterion.trace or 1, noise

    @property
    def weight(self) -> arb:
        return self.n**self.power * abs(tight(self.noise, {})) ** self.edges

    def branches(self, spectra: Sequence[Enclosure], low: sp.Rational, high: sp.Rational) -> list[Jet]:
        found = spectra[0].rivals() if self.m is None else [trace := spectra[0].trace(self.m), -trace]
        return [x * jet(self.weight) for x in found]

    def precisely(self, x: sp.Rational, bits: int) -> arb:
        weight = self.weight
        return self.families[0].size(self.m, x, bits, -bits - 2 - log_size(weight)) * weight

    def curve(self) -> Curve:
        return self.families[0].curve(self)


class ScanInD(CriterionInD):
    def branches(self, spectra: Sequence[Enclosure], low: sp.Rational, high: sp.Rational) -> list[Jet]:
        weight, energy = (self.weight / rational(low)).union(self.weight / rational(high)), spectra[0].trace(2)
        return [(energy if energy[0] < 2 else jet(arb(0.5, 0.5), UNKNOWN)) * jet(weight, -weight)]

    def precisely(self, x: sp.Rational, bits: int) -> arb:
        weight = self.weight / rational(x)
        return self.families[0].size(2, x, bits, -bits - 2 - log_size(weight)) * weight

    def curve(self) -> Curve:
        """After a jump the energy falls too slowly with the degree to be enclosed, but Parseval gives each value."""
        family = self.families[0]
        is_rough = any(x.args[0].has(T) for x in nodes(family.kernel.formula, Switch)) and not family.is_whole
        return SampledCurve(self) if is_rough and family.is_scaled(family.least, sp.Integer(2)) else super().curve()


class WeightInD(CriterionInD):
    """Of a block that is no cycle."""

    def __init__(self, space: LatentSpace, family: Family, criterion: Criterion, n: int, noise: sp.Expr) -> None:
        super().__init__(family, criterion, n, noise)
        assert criterion.graph is not None
        self.block, self._spectrum = criterion.graph, cache(lambda x: spectrum_at(space, family, x, _WEIGHT_WORK))

    def precisely(self, x: sp.Rational, bits: int) -> arb:
        weight = self.weight
        if bits <= ROUGH and (bound := self.families[0].at(x).ceiling(self.block) * weight) < 2.0**-6:
            return bound.union(ZERO)
        return abs(self._spectrum(x).block_weight(self.block, bits, -bits - 2 - log_size(weight))) * weight

    def curve(self) -> Curve:
        return SampledCurve(self)


class ThresholdsAtN:
    def __init__(self, space: LatentSpace, kernel: Kernel, n: int, digits: int, known: Family | None = None) -> None:
        """Spectra that are `known` from another n serve, if they are of the same kernel."""
        kernel = kernel.at(N, sp.Integer(n))
        self.space, self.notes, self.n, self.digits = space, check_kernel(kernel), n, digits
        kernel, self.noise = _without_noise(kernel)
        self.family = known if known is not None and known.kernel == kernel else space.family(kernel)

    def value(self, criterion: Criterion, near: FoundRoot | None = None) -> Value:
        """Only d_test is refused for lying where K is no kernel; the others then have no value.

        With the root at a `near` n, the search follows that one, and does not look far above it.
        """
        try:
            return self._value(criterion, near)
        except Undecided as reason:
            return Value(Answer(None, str(reason)))
        except NotAKernel as refusal:
            if criterion == TEST:
                raise
            return Value(Answer(None, str(refusal)))

    def _value(self, criterion: Criterion, near: FoundRoot | None) -> Value:
        family, m = self.family, criterion.trace
        if (
            criterion.is_scan
            and self.noise == 1
            and family.is_indicator()
            and not family.refusal(n := sp.Integer(self.n))
        ):
            return Value(Answer(n), FoundRoot(arb(self.n), None, ()), kind=lambda low, high: "exact")
        if criterion.graph is not None:
            ratio: CriterionInD = WeightInD(self.space, family, criterion, self.n, self.noise)
            top = family.top(self.n**criterion.ceiling * _MOST_COVERS, 3)
        else:
            ratio = (ScanInD if criterion.is_scan else CriterionInD)(family, criterion, self.n, self.noise)
            top = (
                sp.Integer(self.n + 1) if criterion.is_scan else family.top(self.n**criterion.ceiling * 65 // 64 + 1, m)
            )
        top = top if near is None else min(top, sp.Integer(floor(near.d * 1.3) + 2))
        with work.allowance(limits.SEARCH_WORK / (8 if criterion.is_scan else 1)):  # its root is only an aside
            root, met_void = largest_root(family, curve := ratio.curve(), top, bits_for(self.digits), criterion.name)
        remarks = [SAMPLED] * family.is_sampled
        if root is None:
            where = "wherever K is a kernel, which is not for every d" if met_void else f"for every d >= {family.least}"
            remark = f"there is no root: {criterion.equation.removesuffix(' = 1')} stays below 1 {where}"
            return Value(Answer(None, "; ".join([remark, *remarks])), has_no_root=True)
        degree = _leading_degree(family.at(root.point), m) if criterion.has_degree else None
        if root.point == top:
            return Value(
                Answer(None, f"the criterion still holds at d = {float(top):g}, the largest that is searched"),
                is_endless=True,
            )
        value, remark, _ = shown_root(root, family, self.digits)
        is_bounded = not (curve.is_sampled or criterion.is_scan or root.is_edge and not family.is_whole)
        found = Value(
            Answer(value, "; ".join(filter(None, [remark, *remarks]))), FoundRoot(root.x, degree, tuple(family.hint))
        )
        return found._replace(kind=partial(self._kind, criterion, top)) if is_bounded else found

    def _kind(self, criterion: Criterion, top: sp.Integer, low: sp.Expr, high: sp.Expr) -> str:
        """The search is made again with no estimate, and then the criterion is bounded at both ends."""
        family, bits = self.space.family(self.family.kernel), bits_for(self.digits) + 24
        ratio = CriterionInD(family, criterion, self.n, self.noise)
        (curve := ratio.curve()).may_estimate = False
        places = (sp.Rational(low), sp.Rational(high) + int(low == high))
        with suppress(Undecided, Exhausted, NotAKernel), work.allowance(limits.SEARCH_WORK / 8):
            root, _ = largest_root(family, curve, top, bits, criterion.name)
            for x in places:
                cast(Any, family.at(x)).may_estimate = False
            with ctx.workprec(bits + 64):
                above, below = (ratio.precisely(x, bits + x.p.bit_length() * (low == high)) for x in places)
            is_largest = root is not None and places[0] <= root.point <= places[1] and not family.is_sampled
            if is_largest and above >= 1 > below and all(cast(Any, family.at(x)).is_proved for x in places):
                return "exact" if low == high else "proved"
        return "estimated"


def _without_noise(kernel: Kernel) -> tuple[Kernel, sp.Expr]:
    """a + b hard(p) has the kappa of hard(p), times a number. The step's own bounds over d are the tighter."""
    if (
        not kernel.inner_steps
        or kernel.symbols
        or kernel.values
        or not kernel.is_chance
        or (mean := kernel.known_density) is None
    ):
        return kernel, sp.S.One
    step = kernel.inner_steps[0].node
    (p,), slope = (
        step.args,
        substitute(kernel.formula, {step: sp.S.One}) - substitute(kernel.formula, {step: sp.S.Zero}),
    )
    return replace(kernel, formula=step), slope * sp.Pow(p * (1 - p) / (mean * (1 - mean)), sp.S.Half, evaluate=False)


def _leading_degree(spectrum: Balls, m: int | None) -> int | None:
    return spectrum.peak(ROUGH).degree if m is None else spectrum.leading_degree(m)


def local_exponent(
    space: LatentSpace, kernel: Kernel, criterion: Criterion, n: int, known: Family | None, near: FoundRoot | None
) -> sp.Expr | None:
    """d log d / d log n, by a central difference over about 3% of n. `near` is the root at n, if that is known."""
    sizes, roots = (max(3, n - 1 - n // 64), n + 1 + n // 64), list[FoundRoot]()
    with suppress(NotAKernel), work.allowance(limits.SEARCH_WORK / 16):  # it is only an aside
        for size in sizes:
            at_size = ThresholdsAtN(space, kernel, size, 4, known)
            if (near := at_size.value(criterion, near).root) is None:
                return None
            roots, known = [*roots, near], at_size.family
    if len(roots) < 2 or any(accuracy(x.d) < 16 or x.d.is_integer() and x.d < 10**4 for x in roots):
        return None
    return as_float((roots[1].d / roots[0].d).log() / (arb(sizes[1]) / sizes[0]).log(), 2)


def far_constant(space: LatentSpace, kernel: Kernel, criterion: Criterion, order: Size, digits: int) -> Value:
    """The constant of a law whose order n^x is derived: the digits on which root/n^x agrees at two huge n."""
    top = min(30, int(90 / order[0]))
    sizes, digits = (10 ** (top * 2 // 3), 10**top), min(digits, 30)
    roots = []
    with suppress(NotAKernel), work.allowance(limits.SEARCH_WORK / 4):
        roots = [root for n in sizes if (root := ThresholdsAtN(space, kernel, n, digits + 2).value(criterion).root)]
    if len(roots) < 2:
        return Value(Answer(None))
    with ctx.workprec(bits_for(digits + 5)):
        exponent = arb(int(order[0].numerator)) / int(order[0].denominator)
        near, far = (root.d / arb(n) ** exponent for root, n in zip(roots, sizes, strict=True))
        # The factor covers what is left of a term that falls as slowly as n^(-1/300).
        return Value(shown(widened(far, 16 * (far - near)), digits), roots[1])
