"""Everything that `threshold` can say of a kernel, each part worked out once, when it is first asked for."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, wraps
from typing import TYPE_CHECKING, TypeVar

import sympy as sp

from .. import limits, work
from ..arithmetic.answers import Answer, gather
from ..asymptotics.drifting import growth
from ..asymptotics.regimes import HUGE
from ..errors import InputError, NotAKernel
from ..formulas.numbers import decimal_of
from ..formulas.symbols import N, elementary, hard, nodes
from ..kernels.checks import check_kernel
from ..kernels.kernel import Kernel
from ..spaces.protocols import LatentSpace
from .at_root import AtRoot, read_at_root
from .criteria import CRITERIA, ESTIMATION, FOUR_CYCLE, SCAN, TEST, TESTS, Criterion
from .evidence import CONJECTURED, PROVED, REFUTED, Evidence
from .phases import NO_KERNEL, Diagram, FurthestTest, Phase, ProvedBracket, exponent_symbols, piecewise
from .scaling import Outcome, Scaling
from .theorems import LMSY, SIDES
from .values import ThresholdsAtN, Value, far_constant, local_exponent

if TYPE_CHECKING:
    from .variances import AtGivenVariances, NormRatio

R = TypeVar("R")
DEFAULT_N = 10**6  # where a local exponent is estimated if no n is given
_SHOWN_DEGREES, _MOST_SHOWN_DEGREES = 3, 12


def _once(method: Callable[[Analysis, Criterion], R]) -> Callable[[Analysis, Criterion], R]:
    @wraps(method)
    def remembered(self: Analysis, criterion: Criterion) -> R:
        if (method, criterion) not in self.memory:
            self.memory[method, criterion] = method(self, criterion)
        return self.memory[method, criterion]

    return remembered


class Analysis:
    def __init__(self, space: LatentSpace, kernel: Kernel, n: int | None, digits: int) -> None:
        self.space, self.given, self.n, self.digits = space, kernel, n, digits
        self.kernel, self.solved = space.settle(kernel)
        self.free = self.kernel.parameters if self.kernel.density is None else []
        self.symbols = symbols if len(symbols := exponent_symbols(self.kernel)) < 3 else []
        self.symbol = symbols[0] if len(symbols) == 1 else None
        self.memory: dict = {}

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Analysis, (self.space, self.given, self.n, self.digits)

    def refuse_early(self) -> None:
        """Do the part of the work that can end in a refusal."""
        if self.given_variances is not None or self.n is not None and self.free:
            return
        if self.n is not None:
            self.value(TEST)
            return
        check_kernel(self.kernel)
        if self.kernel.symbols and self.outcome(TEST).is_void:
            raise NotAKernel(str(self.outcome(TEST).reason))
        if self.kernel.density is not None and self.outcome(TEST).law is None:
            ThresholdsAtN(self.space, self.kernel, DEFAULT_N, 1).family.require_somewhere()

    @cached_property
    def _values(self) -> ThresholdsAtN | None:
        if self.n is None or self.free or self.given_variances is not None:
            return None
        return ThresholdsAtN(self.space, self.kernel, self.n, self.digits)

    @cached_property
    def given_variances(self) -> AtGivenVariances | None:
        """They fix d, so that there is no root in it."""
        if getattr(self.space, "fixed_d", None) is None:
            return None
        from .variances import AtGivenVariances

        return AtGivenVariances(self.space, self.given, self.n, self.digits)

    @_once
    def at_given_variances(self, criterion: Criterion) -> tuple[Answer, Answer]:
        """The n at which the criterion is 1, and the criterion at the given n."""
        if self.given_variances is None or self.scaling.why_blind(criterion):
            return Answer(None), Answer(None)
        return self.given_variances.critical_n(criterion), self.given_variances.at_n(criterion)

    def norm_ratio(self) -> NormRatio | None:
        if "unequal" not in self.space.traits:
            return None
        from .variances import deciding_ratio

        return deciding_ratio(self.space, self.kernel, self.digits)

    @cached_property
    def scaling(self) -> Scaling:
        return Scaling(self.space, self.kernel, self.digits)

    @cached_property
    def _diagram(self) -> Diagram | None:
        if len(self.symbols) < 2:
            return self.symbol and Diagram(self.space, self.kernel, self.symbols, self.digits)
        from .regions import PlaneDiagram

        return PlaneDiagram(self.space, self.kernel, self.symbols, self.digits)

    @_once
    def value(self, criterion: Criterion) -> Value:
        if self._values is None or self.scaling.why_blind(criterion):
            return Value(Answer(None), has_no_root=self._values is not None)
        found = self._values.value(criterion)
        return (
            found._replace(answer=Answer(sp.oo)) if found.is_endless and self.outcome(criterion).law is sp.oo else found
        )

    @_once
    def phases(self, criterion: Criterion) -> tuple[Phase, ...]:
        if self._diagram is None or self.scaling.why_blind(criterion):
            return ()
        with work.allowance(limits.LAW_WORK * (2 if criterion == TEST else 1) * len(self.symbols) ** 2):
            return self._diagram.phases(criterion)

    @_once
    def brackets(self, criterion: Criterion) -> tuple[ProvedBracket, ...]:
        self.phases(criterion)  # always in this order, as each walk builds on the one before
        with work.allowance(2 * limits.LAW_WORK):
            return (
                ()
                if self._diagram is None or not self.symbol or criterion.name not in SIDES
                else self._diagram.brackets(criterion)
            )

    def bracket(self, criterion: Criterion, side: str) -> sp.Expr | None:
        """Its lower or its upper end."""
        if not self.symbols:
            return getattr(self.evidence(criterion), side)
        return piecewise(self.brackets(criterion), side, self.symbol)

    @cached_property
    def furthest_tests(self) -> tuple[FurthestTest, ...]:
        self.brackets(TEST)
        with work.allowance(2 * limits.LAW_WORK * len(self.symbols) ** 2):
            return () if self._diagram is None else self._diagram.furthest_tests()

    @cached_property
    def furthest_test(self) -> str | None:
        """In the limit if every order is known, and else at n."""
        if self.given_variances is not None:
            sizes = {name: self.at_given_variances(x)[0].value for name, x in self.scaling.tests().items()}
            return None if None in sizes.values() else min(sizes, key=lambda name: float(sizes[name] or 0))
        if self.symbols:
            tests = {x.test for x in self.furthest_tests if x.law is not None}
            return tests.pop() if len(tests) == 1 else None
        if test := self.scaling.furthest_test():
            return test
        values = {name: self.value(x) for name, x in self.scaling.tests().items()}
        if any(x.root is None and not x.has_no_root for x in values.values()):
            return None
        return max(values, key=lambda name: root.d.mid() if (root := values[name].root) else 0)

    def tests(self) -> tuple[str, ...]:
        if not self.symbols:
            return tuple(self.scaling.tests())
        leaders = {x.test for x in self.furthest_tests}
        return tuple(
            name for name, x in TESTS.items() if name in leaders or x != SCAN and not self.scaling.why_blind(x)
        )

    def furthest_law(self) -> sp.Expr | None:
        if self.symbols:
            return piecewise(self.furthest_tests, "law", self.symbol)
        return self.furthest_test and self.outcome(TESTS[self.furthest_test]).law

    @_once
    def outcome(self, criterion: Criterion) -> Outcome:
        if self.symbols and not self.scaling.why_blind(criterion):
            return self._piecewise(criterion)
        outcome = self.scaling.outcome(criterion)
        if outcome.law is None and outcome.size is not None and outcome.size[1] == 0 and not self.kernel.parameters:
            (constant, *_), root, *_ = far_constant(self.space, self.kernel, criterion, outcome.size, self.digits)
            if constant is not None and root is not None:
                return Outcome(constant * growth(outcome.size), outcome.size, root.degree)
        return outcome

    def _piecewise(self, criterion: Criterion) -> Outcome:
        phases = [phase for phase in self.phases(criterion) if phase.reason != NO_KERNEL]
        if (law := piecewise(phases, "law", self.symbol)) is None:
            reason = (
                phases[0].reason
                if phases
                else f"no value of {' and '.join(map(str, self.symbols))} gives a kernel with a law"
            )
            return Outcome(reason=reason)
        degrees = {phase.degree for phase in phases if phase.law is not None}
        return Outcome(law, None, degrees.pop() if len(degrees) == 1 else None)

    @_once
    def evidence(self, criterion: Criterion) -> Evidence:
        if not self.symbols:
            return self.scaling.evidence(criterion)
        statuses = {phase.status for phase in self.phases(criterion) if phase.reason != NO_KERNEL}
        return Evidence(PROVED if statuses == {PROVED} else REFUTED if statuses == {REFUTED} else CONJECTURED)

    @_once
    def local_exponent(self, criterion: Criterion) -> sp.Expr | None:
        outcome = self.outcome(criterion)
        if outcome.law is not None or outcome.is_bounded or self.free or self.given_variances is not None:
            return None
        known = None if self._values is None else self._values.family
        return local_exponent(
            self.space, self.kernel, criterion, self.n or DEFAULT_N, known, self.value(criterion).root
        )

    def assumptions(self) -> tuple[str, ...]:
        if not self.free:
            return ()
        for criterion in self._remarked():
            self.outcome(criterion)
            self.evidence(criterion)
        return self.scaling.assumptions() if self._diagram is None else tuple(self._diagram.assumptions)

    def limiting_density(self) -> sp.Expr | None:
        known = self.kernel.known_density
        size = self.outcome(TEST).size
        return elementary(known) if known is not None else size and self.scaling.limiting_density(size)

    @property
    def _has_no_low_leader(self) -> bool:
        """As where every degree counts, or those near d do."""
        size = self.outcome(TEST).size
        return (
            size is None
            or bool(nodes(self.kernel.formula, hard))
            and size == (0, 3)
            or "channel" in self.space.traits
            or not (self.scaling.limit.names_degrees and self.scaling.limit.is_homogeneous)
        )

    def simplified(self) -> dict[str, sp.Expr | None]:
        return {} if self._has_no_low_leader else self.scaling.simplified()

    def scaled_eigenvalues(self) -> tuple[sp.Expr | None, ...]:
        """The leading terms of b_k = d^k lambda_k at d_test."""
        outcome = self.outcome(TEST)
        if outcome.size is None or self._has_no_low_leader:
            return ()
        degrees = range(1, max(_SHOWN_DEGREES, outcome.degree or 0) + 1)
        return (sp.S.Zero, *[self.scaling.scaled_eigenvalue(k, outcome.size) for k in degrees])

    @cached_property
    def at_the_root(self) -> AtRoot:
        if self.given_variances is not None:
            spectrum = self.given_variances.spectrum
            return AtRoot(spectrum.density().value, (), tuple((name, x.value) for name, x in spectrum.solved.items()))
        root = self.value(TEST).root
        if root is not None and self._values and (root.d.is_exact() or not self._values.family.is_whole):
            degree = max(_SHOWN_DEGREES, k if (k := root.degree or 0) <= _MOST_SHOWN_DEGREES else 0)
            with suppress(InputError):  # the root's error may reach past where K is a kernel
                return read_at_root(self.space, self.given.at(N, sp.Integer(self.n)), root, degree, self.digits)
        return AtRoot()

    def four_cycles_reach_further(self) -> bool | None:
        """In the limit where both laws are known, and else at n."""
        cycles, triangles = self.outcome(FOUR_CYCLE), self.outcome(TEST)
        if cycles.size is None or triangles.size is None:
            return True if cycles.size is not None and triangles.is_bounded else self.four_cycles_reach_further_at_n()
        if cycles.size != triangles.size or cycles.size == HUGE:
            return cycles.size > triangles.size
        ratio = cycles.law and triangles.law and cycles.law / triangles.law
        return bool(decimal_of(ratio, 30) > 1) if ratio is not None and ratio.is_number else None

    def four_cycles_reach_further_at_n(self) -> bool | None:
        cycles, triangles = self.value(FOUR_CYCLE), self.value(TEST)
        if any(x.root is None and not x.has_no_root for x in (cycles, triangles)):
            return None
        return cycles.root is not None and (triangles.root is None or cycles.root.d.mid() > triangles.root.d.mid())

    def _remarked(self) -> list[Criterion]:
        """The scan is spoken of only where it counts. In a plane, each further criterion would take long."""
        if len(self.symbols) == 2:
            return [TEST, ESTIMATION]
        return [x for x in CRITERIA if x != SCAN or "scan" in self.tests()]

    def notes(self) -> list[str]:
        if self.given_variances is not None:
            answers = ((x.name, self.at_given_variances(x)[0]) for x in CRITERIA)
            return [*self.given_variances.spectrum.notes, *gather(answers)]
        notes = check_kernel(self.kernel) if self._values is None else list(self._values.notes)
        if self.n is not None and self.free:
            notes.append(f"values need a number for {', '.join(map(str, self.free))}: set each, or give a density")
        for criterion in CRITERIA:
            notes += gather([(criterion.name, self.value(criterion).answer)])
            notes += self._remarks(criterion) if criterion in self._remarked() else []
        if any(
            (law := self.outcome(criterion).law) is not None and law.has(sp.Float) for criterion in self._remarked()
        ):
            notes.append("a decimal constant in a law has no closed form here, and shows the digits that are known")
        if any(x.applies and x.source == LMSY for x in self.evidence(TEST).checks) or self._has_sparse_phase:
            notes.append("a preprint, arXiv:2610.08517, claims the sharp law for hard(p) with p >= n^(-1 + delta)")
        return notes

    @property
    def _has_sparse_phase(self) -> bool:
        return self.kernel.hard_density is not None and bool(self.symbols) and "spherical" in self.space.traits

    def _remarks(self, criterion: Criterion) -> list[str]:
        value, law, notes = self.value(criterion).answer.value, self.outcome(criterion).law, []
        ratio = None if value in (None, sp.oo) or law in (None, sp.oo) else value / decimal_of(law.subs(N, self.n), 8)
        if ratio is not None and not 0.5 <= ratio <= 2:
            notes.append(f"{criterion.name} is {ratio.evalf(2)} times its law here: the limit has not set in at this n")
        return notes
