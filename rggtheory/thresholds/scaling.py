"""A kernel's laws as users get them: checked in the limit, with their assumptions and what is proved of them."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import sympy as sp
from flint import arb
from gmpy2 import mpq

from .. import limits, work
from ..arithmetic.balls import as_fraction
from ..asymptotics.coefficients import Coefficients, plain_symbols
from ..asymptotics.drifting import Drift, as_formula, growth
from ..asymptotics.layered import TaylorCoefficient
from ..asymptotics.limit import Limit
from ..asymptotics.limit_spectrum import LimitSpectrum, NotAProbability
from ..asymptotics.normal_means import MOST_DIGITS, NormalMean
from ..asymptotics.regimes import BOUNDED, HUGE, UNIT, Monomial, NoLaw, Regime, Size
from ..asymptotics.series import Series, TooShallow
from ..asymptotics.sparse import GROWTH
from ..errors import NotAKernel
from ..formulas.numbers import decimal_of, digits_of
from ..formulas.symbols import D, N, elementary, hard, nodes
from ..kernels.checks import is_in_range
from ..kernels.kernel import Kernel, probability
from ..spaces.protocols import LatentSpace, Spectrum
from .calibrated import limiting_kernel
from .criteria import DOUBLED, ESTIMATION, SCAN, TEST, TESTS, Criterion
from .evidence import CONJECTURED, REFUTED, Evidence, bracket, status, weigh
from .hypotheses import Facts, rarity
from .laws import Bounded, LargestRoot, Law, balance, derive
from .logarithmic import logarithmic_law

_FAR = 10**300  # the n that stands for the limit when 0 <= K <= 1 is checked


class Outcome(NamedTuple):
    """A law, or why there is none. `size` may be known even so."""

    law: sp.Expr | None = None
    size: Size | None = None
    degree: int | None = None
    reason: str | None = None
    is_bounded: bool = False
    is_void: bool = False  # K is no kernel in the limit


class Scaling:
    def __init__(
        self,
        space: LatentSpace,
        kernel: Kernel,
        digits: int,
        drift: Drift | None = None,
        field: Coefficients | None = None,
    ) -> None:
        self.space, self.kernel, self.digits, self.drift, self.field = space, kernel, digits, drift, field
        self._outcomes: dict[Criterion, Outcome] = {}

    @cached_property
    def _limiting(self) -> tuple[Kernel, int | None]:
        """The kernel whose laws are derived; and to how many digits it is known, unless exactly."""
        return (
            (self.kernel, None)
            if self.kernel.density is None
            else limiting_kernel(self.space, self.kernel, self.digits)
        )

    @cached_property
    def limit(self) -> Limit:
        return self.space.limit(self._limiting[0], self.drift, field=self.field)

    @work.allowance(limits.LAW_WORK)
    def outcome(self, criterion: Criterion) -> Outcome:
        if criterion not in self._outcomes:
            try:
                self._outcomes[criterion] = self._finish(self._derive(criterion))
            except (NoLaw, NotAKernel) as reason:
                is_void = isinstance(reason, (NotAProbability, NotAKernel))
                self._outcomes[criterion] = Outcome(None, None, None, str(reason), isinstance(reason, Bounded), is_void)
        return self._outcomes[criterion]

    @work.allowance(2 * limits.LAW_WORK)
    def evidence(self, criterion: Criterion) -> Evidence:
        facts = self._facts(criterion)
        return Evidence() if facts is None else weigh(facts, criterion.name)

    @work.allowance(2 * limits.LAW_WORK)
    def status(self, criterion: Criterion) -> str:
        """That of `evidence`, without the theorems that cannot change it."""
        facts = self._facts(criterion)
        return CONJECTURED if facts is None else status(facts, criterion.name)

    @work.allowance(2 * limits.LAW_WORK)
    def bracket(self, criterion: Criterion) -> tuple[sp.Expr | None, sp.Expr | None]:
        facts = self._facts(criterion)
        return (None, None) if facts is None else bracket(facts, criterion.name)

    def _facts(self, criterion: Criterion) -> Facts | None:
        with suppress(NoLaw):
            return None if self.outcome(criterion).is_void else self._new_facts(criterion)
        return None

    def _new_facts(self, criterion: Criterion) -> Facts:
        def about(kernel: Kernel) -> Facts:
            return Scaling(self.space, kernel, self.digits, self.drift, self.field)._new_facts(criterion)

        is_calibrated = self.kernel.density is not None
        return Facts(self.space.traits, self.limit, lambda x: self.outcome(x).size, criterion, is_calibrated, about)

    @work.allowance(limits.LAW_WORK)
    def may_scan(self) -> bool:
        """Its criterion measures its reach only while p stays away from 0 and 1."""
        with suppress(NoLaw, NotAKernel):
            return self.limit.decide(Regime(self.outcome(SCAN).size or (mpq(0), mpq(1))), rarity) == UNIT
        return False

    def why_blind(self, criterion: Criterion) -> str:
        """Why it sees nothing in this model, or "". Where all points are alike, a leaf makes a weight 0."""
        traits, graph = self.space.traits, criterion.graph
        if criterion in (DOUBLED, SCAN) and (criterion == SCAN) == ("channel" in traits):
            return "doubled edges always reach further" if criterion == SCAN else "it is a test for real-valued edges"
        if criterion in (ESTIMATION, SCAN) and "unequal" in traits:
            return "with unequal variances each direction has a threshold of its own"
        if graph is None or not (
            1 in graph.degrees if "homogeneous" in traits else self._symbolic.weight_vanishes(graph)
        ):
            return ""
        return f"the weight of a {criterion.name} is 0, by symmetry"

    @cached_property
    def _symbolic(self) -> Spectrum:
        return self.space.spectrum(self.kernel, D)

    def tests(self) -> dict[str, Criterion]:
        """Those that may see something here."""
        live = {name: x for name, x in TESTS.items() if not self.why_blind(x)}
        return {name: x for name, x in live.items() if x != SCAN or self.may_scan()}

    def furthest_test(self) -> str | None:
        """By the order of its law; None if some order that might lead is not known."""
        outcomes = {name: self.outcome(x) for name, x in self.tests().items()}
        unknown = {name for name, x in outcomes.items() if x.size is None and not x.is_bounded}
        if (
            unknown
            and HUGE not in (x.size for x in outcomes.values())
            and not (unknown == {"triangle"} and self.status(TEST) == REFUTED)
        ):
            return None
        return max(outcomes, key=lambda name: outcomes[name].size or BOUNDED)

    def assumptions(self) -> tuple[str, ...]:
        """The signs that the derivations so far rest on."""
        with suppress(NoLaw, NotAKernel):
            positive = [*self.limit.parameters, *sorted(self.limit.field.assumed, key=sp.default_sort_key)]
            return tuple(dict.fromkeys(f"{elementary(plain_symbols(x))} > 0" for x in positive))
        return ()

    def limiting_density(self, size: Size) -> sp.Expr | None:
        return self._leading(lambda spectrum: spectrum.density, size)

    def scaled_eigenvalue(self, k: int, size: Size) -> sp.Expr | None:
        """The leading term of b_k = d^k lambda_k."""
        if self.vanishes(k):
            return sp.S.Zero
        return self._leading(lambda spectrum: spectrum.eigenvalue(k) * spectrum.space.d(k), size)

    @work.allowance(limits.LAW_WORK)
    def _leading(self, quantity: Callable[[LimitSpectrum], Series], size: Size) -> sp.Expr | None:
        def term(spectrum: LimitSpectrum) -> Series:
            series = quantity(spectrum).settled()
            if not series.terms and series.error is not None and spectrum.space.depth < 5:
                raise TooShallow
            return series

        with suppress(NoLaw):
            series = self.limit.decide(Regime(size), term)
            if series.size is None:
                return sp.S.Zero
            if series.leads_at(size):
                coefficient = self.limit.field.expression(series.lead.coefficient).xreplace(self.limit.field.stand_ins)
                return self._number(coefficient.xreplace({GROWTH: as_formula(size[0])})) * _formula(
                    series.lead.monomial
                )
        return None

    @work.allowance(limits.LAW_WORK)
    def simplified(self) -> dict[str, sp.Expr | None]:
        """MWX (5), (6) and (7), each solved for d: they keep one degree, with d^k for its multiplicity."""
        k = self.outcome(TEST).degree or 1
        forms = {
            "eq5": (TEST, lambda spectrum: [spectrum.eigenvalue(1) ** 3 * spectrum.space.d()]),
            "eq6": (ESTIMATION, lambda spectrum: [spectrum.eigenvalue(1)]),
            "eq7": (TEST, lambda spectrum: [spectrum.eigenvalue(k) ** 3 * spectrum.space.d(k)]),
        }
        found: dict[str, sp.Expr | None] = dict.fromkeys(forms)
        for name, (criterion, rivals) in forms.items():
            with suppress(NoLaw):
                size = self.outcome(criterion).size
                if size is not None and (name == "eq7" or self.scaled_eigenvalue(1, size)):
                    law = balance(self.limit, criterion, rivals)
                    found[name] = law.constant and self._number(law.constant) * growth(law.size)
        return found

    def vanishes(self, k: int) -> bool:
        with suppress(NotAKernel):
            return self.limit.vanishes(k)
        return False

    def _derive(self, criterion: Criterion) -> Law:
        if reason := self.why_blind(criterion):
            raise Bounded(reason)
        law = logarithmic_law(self.limit, criterion) or derive(self.limit, criterion)
        if (
            self.kernel.density is not None
            and law.size != derive(self.space.limit(replace(self.kernel, density=None)), criterion).size
        ):
            raise NoLaw("the leading term vanishes at the limit of the solved parameter")
        return law

    def _finish(self, law: Law) -> Outcome:
        if self.drift is None and law.size != HUGE:
            check_in_the_limit(self.limit.kernel, law.size, law.constant)
        if law.constant is None:
            reason = f"it is of order {growth(law.size)}, but the equation for its constant has no closed solution"
            return Outcome(None, law.size, law.degree, reason)
        return Outcome(self._number(law.constant) * growth(law.size), law.size, law.degree)

    def _number(self, constant: sp.Expr) -> sp.Expr:
        """Exact, unless it holds an integral or a root that has no closed form."""
        constant = elementary(plain_symbols(constant))
        if constant.free_symbols and constant.is_rational_function() and (short := sp.cancel(constant)).is_number:
            return short  # a quantile's chance has been written out, as in (2 - 2p)/(1 - p)
        if constant.has(sp.I):  # sympy has misjudged the sign of a sum that all but cancels
            raise NoLaw("its constant cannot be written out: type the kernel's numbers so that less cancels in them")
        if constant.has(NormalMean) and constant.free_symbols:
            raise NoLaw("its constant is an integral with no closed form: set the parameters")
        limits_on_digits = [
            x for x in (self._limiting[1], self.limit.digits, constant.has(NormalMean) * MOST_DIGITS) if x
        ]
        if limits_on_digits or constant.has(LargestRoot, TaylorCoefficient):
            return constant.evalf(digits_of(constant, min([self.digits, *limits_on_digits])))
        return constant


def _formula(monomial: Monomial) -> sp.Expr:
    return D ** as_formula(monomial.d) * growth(monomial[1:])


def check_in_the_limit(kernel: Kernel, size: Size, constant: sp.Expr | None) -> None:
    """Refuse a kernel that leaves [0, 1] along the law, far out."""
    if kernel.parameters or not kernel.symbols:
        return
    scale = arb(1 if constant is None else decimal_of(elementary(constant), 8))
    d = scale * arb(_FAR) ** float(size[0]) * arb(_FAR).log() ** float(size[1])
    values = {N: sp.Integer(_FAR), D: as_fraction(d.max(arb(2)))}
    try:
        for node in nodes(kernel.formula, hard):
            probability(node.args[0], values, "the p of hard(p)")
        if kernel.hard_density is None:
            is_in_range(kernel, values)
    except NotAKernel as refusal:
        raise NotAKernel(f"as n grows, with d at the threshold, {refusal}") from None
