"""`wick`: the coefficients a_l of MWX (32), with condition (17) and the bounds of Lemmas 8 and 9."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial

import sympy as sp
from flint import ctx

from .. import limits
from ..arithmetic.answers import Answer, gather, shown
from ..errors import InputError, TooLarge
from ..formulas.field import absolute
from ..formulas.quantities import Quantity, read_constant, read_integer, read_vertices
from ..formulas.symbols import D, N
from ..isolation import isolated
from ..kernels.kernel import KernelSource, Parameters, read_kernel
from ..proof.coefficients import PolynomialCoefficients, WickCoefficients
from ..proof.condition import Condition, Hypothesis, Lemma, lemma8, lemma9, verdict
from ..proof.reading import read_cut_operator, read_positive
from ..proof.taylor_limit import TaylorLimit
from ..results import EagerResult, FrozenMap, Report, Result, deferred
from ..spaces.common.polynomial import PolynomialKernel
from ..subgraphs.isomorphism import classes
from ..subgraphs.multigraph import Multigraph
from ..subgraphs.patterns import Pattern, read_multi_index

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


@dataclass(frozen=True, eq=False, repr=False)
class Wick(EagerResult, Report):
    kernel: str
    k: int
    graph: str
    d: sp.Expr
    degree: int | None
    digits: int
    solved: FrozenMap
    a: sp.Expr | None
    r: sp.Expr
    expansion: tuple[WickTerm, ...] | None
    _bounds: _Bounds = field(repr=False)
    _again: Callable[..., Wick] = field(repr=False)

    @deferred
    def B(self) -> sp.Expr | None:
        """As it was given, or else the least."""
        return self.least_B if self._bounds.given is None else self._bounds.given

    @deferred
    def least_B(self) -> sp.Expr | None:
        """That meets (17) at this r."""
        return self._bounds.least()

    @deferred
    def lemma8(self) -> Bound:
        return self._bounds.of("Lemma 8", lemma8(self._bounds.index))

    @deferred
    def lemma9(self) -> Bound:
        return self._bounds.of("Lemma 9", lemma9(self._bounds.index, self._bounds.kappa))

    @deferred
    def notes(self) -> tuple[str, ...]:
        _ = self.least_B, self.lemma8, self.lemma9
        remarks = sorted(dict.fromkeys(self._bounds.remarks), key=lambda pair: pair[0].swapcase())
        return *self._bounds.source.operator.notes, *gather(remarks)


@isolated
def wick(
    kernel: KernelSource,
    k: Quantity | None = None,
    graph: Pattern = None,
    d: Quantity | None = None,
    *,
    degree: Quantity | None = None,
    r: Quantity = 1,
    B: Quantity | None = None,
    expansion: bool | Quantity = False,
    raw: bool = False,
    digits: Quantity = 15,
    n: Quantity | None = None,
    params: Parameters = None,
    density: Quantity | None = None,
) -> Wick:
    """a_l: the coefficient of prod <x_i, x_j>^l_ij in E_x prod kappa(<x_i, x>), for the multigraph l on k vertices.

    `degree` cuts K to a Taylor polynomial, and `raw` takes the formula for kappa itself. B is by default the least that
    meets (17) at this r. `expansion` lists every a_l that is not zero, or those with up to that many edges.

    >>> wick("1/2 + t/4", 4, "1-2,3-4").a
    1/(16*d*(d + 2))
    >>> found = wick("logistic(t - 1)", 3, "1-2", d=50, degree=5, digits=6)
    >>> found.lemma8.ratio, found.lemma9.failed
    (8.07048e-5, ('the multigraph is empty',))
    """
    index = read_multi_index(graph, k)
    read = read_kernel(kernel, params, density)
    is_for_bounds = N not in read.symbols and any(read_constant(x, "r or B").has(N) for x in (r, B) if x is not None)
    operator = read_cut_operator(read, d, None if is_for_bounds else n, None, None, bool(raw), digits, degree)
    known = {D: operator.d, N: N if n is None else read_vertices(n)}
    scale, given = read_positive(r, "r", known), None if B is None else read_positive(B, "B", known)
    kappa = None if operator.polynomial_degree is None else PolynomialKernel(operator, bool(raw))
    if kappa is None and (given is not None or scale != 1):
        raise InputError("r and B belong to (17), which is about polynomials: give a degree to cut the kernel to")
    coefficients = TaylorLimit(operator, bool(raw)) if kappa is None else PolynomialCoefficients(kappa, index.order)
    edges = _edges_to_list(expansion, index.order, kappa)
    a = coefficients.value(index)
    remarks: Remarks = [*operator.solved.items(), ("a", a)]
    return Wick(
        kernel=operator.kernel.text,
        k=index.order,
        graph=str(index),
        d=operator.d,
        degree=kappa and kappa.degree,  # type: ignore[arg-type]
        digits=operator.digits,
        solved=FrozenMap({name: answer.value for name, answer in operator.solved.items()}),
        a=a.value,
        r=scale,
        expansion=None if edges is None else _expansion(coefficients, index.order, kappa, edges, remarks),
        _bounds=_Bounds(kappa, coefficients, index, a.value, scale, given, remarks),
        _again=partial(wick, read, index.order, index, degree=degree, r=r, B=B, raw=raw, n=n),
    )


@dataclass
class _Bounds:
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


def _edges_to_list(expansion: bool | Quantity, k: int, kappa: PolynomialKernel | None) -> int | None:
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


def _expansion(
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
