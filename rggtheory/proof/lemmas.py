"""Lemmas 8 and 9 beside one Wick coefficient, and the list of all coefficients."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import sympy as sp
from flint import ctx

from .. import limits
from ..arithmetic.answers import Answer, shown
from ..errors import InputError, TooLarge
from ..formulas.field import absolute
from ..formulas.quantities import Quantity, read_integer
from ..results import Result
from ..spaces.common.operator import Operator
from ..spaces.common.polynomial import PolynomialKernel
from ..subgraphs.isomorphism import classes
from ..subgraphs.multigraph import Multigraph
from .by_values import FitLimit
from .coefficients import PolynomialCoefficients, WickCoefficients
from .condition import Condition, Hypothesis, Lemma, verdict
from .taylor_limit import TaylorLimit

Remarks = list[tuple[str, Answer]]

_NO_POLYNOMIAL = Hypothesis("kappa is a polynomial", False)


@dataclass(frozen=True, eq=False, repr=False)
class Bound(Result):
    """One lemma. `applies` is None where a hypothesis depends on a symbol. If one fails, there is no `bound`."""

    applies: bool | None
    hypotheses: tuple[Hypothesis, ...]
    failed: tuple[str, ...]
    bound: sp.Expr | None = None
    ratio: sp.Expr | None = None  # |a|/bound
    best_r: sp.Expr | None = None
    best_bound: sp.Expr | None = None


@dataclass(frozen=True, eq=False, repr=False)
class WickTerm(Result):
    """`count` multigraphs on the k vertices are isomorphic to `graph`, and each has the coefficient `a`."""

    graph: str
    count: sp.Integer
    a: sp.Expr | None


@dataclass
class Lemmas:
    """What the lemmas need. They cost more than a does, so they wait until they are read."""

    kappa: PolynomialKernel | None
    source: WickCoefficients
    index: Multigraph
    a: sp.Expr | None
    r: sp.Expr
    given: sp.Expr | None
    remarks: Remarks

    @cached_property
    def condition(self) -> Condition | None:
        return None if self.kappa is None else Condition(self.kappa, self.r, self.given)

    def least(self) -> sp.Expr | None:
        missing = Answer(None, "(17) is about polynomials: give a degree to cut the kernel to")
        answer = self.condition.least() if self.condition else missing
        self.remarks.append(("B", answer))
        return answer.value

    def of(self, name: str, lemma: Lemma) -> Bound:
        condition = self.condition
        hypotheses = condition.hypotheses(lemma) if condition else (*lemma.hypotheses, _NO_POLYNOMIAL)
        applies, failed = verdict(hypotheses), tuple(x.statement for x in hypotheses if x.holds is False)
        if condition is None:
            return Bound(applies, hypotheses, failed)
        bound = Answer(None) if failed else condition.kappa.state(*condition.bound(lemma))
        answers = [bound, self._ratio(condition, lemma, bound.value), *condition.tightest(lemma)]
        self.remarks += [(name, answer) for answer in answers]
        return Bound(applies, hypotheses, failed, *[answer.value for answer in answers])

    def _ratio(self, condition: Condition, lemma: Lemma, bound: sp.Expr | None) -> Answer:
        if bound is None or self.a is None or self.a == 0:
            return Answer(None if bound is None else self.a)
        if bound.free_symbols or condition.kappa.operator.is_symbolic:
            return Answer(None if self.a.is_Float else absolute(self.a) / bound)
        formula, definitions = condition.bound(lemma)
        with ctx.workprec(condition.kappa.operator.bits + 16):
            ratio = self.source.estimate(self.index) * condition.kappa.estimate(1 / formula, definitions)
            return shown(abs(ratio), condition.kappa.operator.digits)


def edges_to_list(expansion: bool | Quantity, k: int, kappa: PolynomialKernel | None) -> int | None:
    if expansion is False or expansion is None:
        return None
    asked = limits.PATTERN_EDGES if expansion is True else read_integer(expansion, "the edges", 0, limits.PATTERN_EDGES)
    cure = f"list only the terms with up to {limits.EXPANSION_EDGES} edges, or fewer"
    if kappa is None and asked > limits.EXPANSION_EDGES:
        raise InputError(f"the expansion of a kernel that is no polynomial has no end: give a degree, or {cure}")
    if kappa is not None and min(asked, k * kappa.degree // 2) > limits.EXPANSION_EDGES:
        most = max(order for degree, order in limits.EXPANSION_VERTICES.items() if degree >= kappa.degree)
        if k > most:
            raise TooLarge(f"the expansion is too large: at degree {kappa.degree} the limit is k = {most}; {cure}")
    return asked


def listed_terms(
    source: WickCoefficients, k: int, kappa: PolynomialKernel | None, edges: int, remarks: Remarks
) -> tuple[WickTerm, ...]:
    terms, known = [], {}
    for graph, copies in classes(k, edges if kappa is None else kappa.degree, edges):
        if (key := (*sorted(graph.degrees), graph.edge_symmetry)) not in known:
            known[key] = source.value(graph)
        if known[key].value != 0:
            terms.append(WickTerm(str(graph), sp.Integer(copies), known[key].value))
    remarks += [("the expansion", answer) for answer in {x.remark: x for x in known.values()}.values()]
    return tuple(terms)


def wick_coefficients(operator: Operator, raw: bool, k: int) -> tuple[PolynomialKernel | None, WickCoefficients]:
    """With kappa, if it is a polynomial."""
    if operator.polynomial_degree is None:
        return None, (FitLimit if operator.kernel.is_given else TaylorLimit)(operator, raw)
    kappa = PolynomialKernel(operator, raw)
    return kappa, PolynomialCoefficients(kappa, k)
