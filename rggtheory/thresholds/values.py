"""A kernel's thresholds at one n, as users get them."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

import sympy as sp
from flint import arb, ctx

from .. import limits, work
from ..arithmetic.answers import Answer, shown
from ..arithmetic.balls import accuracy, widened
from ..arithmetic.digits import as_float, bits_for
from ..arithmetic.search import Undecided
from ..asymptotics.regimes import Size
from ..errors import NotAKernel
from ..formulas.symbols import N
from ..kernels.checks import check_kernel
from ..kernels.kernel import Kernel
from ..spaces.common.family import Family
from .criteria import TEST, Criterion
from .in_dimension import CriterionInD

SAMPLED = "where the density has no solution, that was only tried at each doubling of d"
JUMP = "the kernel changes formula there, and the criterion jumps past its bound without meeting it"


class FoundRoot(NamedTuple):
    d: arb
    degree: int
    hint: tuple  # of the parameter that was solved for there, if any


class Value(NamedTuple):
    answer: Answer
    root: FoundRoot | None = None
    has_no_root: bool = False  # as against one that could not be found


class ThresholdsAtN:
    def __init__(self, kernel: Kernel, n: int, digits: int, known: Family | None = None) -> None:
        """Spectra that are `known` from another n serve, if they are of the same kernel."""
        kernel = kernel.at(N, sp.Integer(n))
        self.notes, self.n, self.digits = check_kernel(kernel), n, digits
        self.family = known if known is not None and known.kernel == kernel else Family(kernel)

    def value(self, criterion: Criterion) -> Value:
        """Only d_test is refused for lying where K is no kernel; the others then have no value."""
        try:
            return self._value(criterion)
        except Undecided as reason:
            return Value(Answer(None, str(reason)))
        except NotAKernel as refusal:
            if criterion == TEST:
                raise
            return Value(Answer(None, str(refusal)))

    def _value(self, criterion: Criterion) -> Value:
        curve, top = CriterionInD(self.family, criterion, self.n), self.n**criterion.ceiling * 65 // 64 + 1
        root, met_void = curve.largest_root(sp.Integer(top), bits_for(self.digits), criterion.name)
        remarks = [SAMPLED] * self.family.is_sampled
        if root is None:
            where = "wherever K is a kernel, which is not for every d" if met_void else "for every d >= 2"
            remark = f"there is no root: {criterion.equation.removesuffix(' = 1')} stays below 1 {where}"
            return Value(Answer(None, "; ".join([remark, *remarks])), has_no_root=True)
        value, remark = shown(root.x, self.digits)
        answer = Answer(value, "; ".join(filter(None, [remark, *[JUMP] * root.is_edge, *remarks])))
        return Value(answer, FoundRoot(root.x, curve.leading_degree(root.point), tuple(self.family.hint)))


def _roots(
    kernel: Kernel, criterion: Criterion, sizes: tuple[int, int], digits: int, known: Family | None = None
) -> list[FoundRoot]:
    """At both sizes, or none."""
    with suppress(NotAKernel), work.allowance(limits.SEARCH_WORK / 4):  # they are only asides
        roots = [ThresholdsAtN(kernel, n, digits, known).value(criterion).root for n in sizes]
        return [root for root in roots if root is not None and None not in roots]
    return []


def local_exponent(kernel: Kernel, criterion: Criterion, n: int, known: Family | None) -> sp.Expr | None:
    """d log d / d log n, by a central difference over about 3% of n."""
    sizes = (max(3, n - 1 - n // 64), n + 1 + n // 64)
    roots = _roots(kernel, criterion, sizes, 6, known)
    if not roots or min(accuracy(root.d) for root in roots) < 20:
        return None
    return as_float((roots[1].d / roots[0].d).log() / (arb(sizes[1]) / sizes[0]).log(), 2)


def far_constant(kernel: Kernel, criterion: Criterion, order: Size, digits: int) -> Value:
    """The constant of a law whose order n^x is derived: the digits on which root/n^x agrees at two huge n."""
    top = min(30, int(90 / order[0]))
    sizes, digits = (10 ** (top * 2 // 3), 10**top), min(digits, 30)
    roots = _roots(kernel, criterion, sizes, digits + 2)
    if not roots:
        return Value(Answer(None))
    with ctx.workprec(bits_for(digits + 5)):
        exponent = arb(int(order[0].numerator)) / int(order[0].denominator)
        near, far = (root.d / arb(n) ** exponent for root, n in zip(roots, sizes, strict=True))
        # The factor covers what is left of a term that falls as slowly as n^(-1/300).
        return Value(shown(widened(far, 16 * (far - near)), digits), roots[1])
