"""`wick`: the coefficients a_l of MWX (32), with condition (17) and the bounds of Lemmas 8 and 9."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import sympy as sp

from ..arithmetic.answers import gather
from ..declaration import command
from ..errors import InputError
from ..formulas.quantities import Quantity, read_constant, read_vertices
from ..formulas.symbols import D, N
from ..isolation import isolated
from ..kernels.kernel import KernelSource, Parameters, read_kernel
from ..proof.condition import lemma8, lemma9
from ..proof.lemmas import Bound, Lemmas, Remarks, WickTerm, edges_to_list, listed_terms, wick_coefficients
from ..proof.reading import read_cut_operator, read_positive
from ..report.base import Report, View
from ..report.headlines import of_wick
from ..report.proof import wick_report
from ..results import EagerResult, FrozenMap, deferred
from ..subgraphs.patterns import Pattern, read_multi_index


@dataclass(frozen=True, eq=False, repr=False)
class Wick(EagerResult, Report):
    """The coefficient `a`, with condition (17) and each lemma's `Bound`."""

    view = View(wick_report, of_wick, "a and the lemmas' bounds against d", {"lemmas": "lemmas"})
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
    _bounds: Lemmas = field(repr=False)
    _again: Callable[..., Wick] = field(repr=False)

    def against_d(self) -> Iterator[tuple[int, tuple[sp.Expr | None, ...]]]:
        """a and the two bounds, at powers of 4: the curves of the figure."""
        sizes = [4**j for j in range(1, max(11, 2 + int(math.log(self.d, 4)) if self.d.is_number else 0))]
        for d in sizes[:: len(sizes) // 16 + 1]:
            with suppress(InputError):
                found = self._again(d=d, digits=4)
                yield d, (found.a, found.lemma8.bound, found.lemma9.bound)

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


@command('--kernel "1/2 + t/4 + t^2/8" -k 3 --graph 1-2 -d 100')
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
    """A Wick coefficient of Mao, Wu and Xu's proof, beside the bounds of their Lemmas 8 and 9.

    a_l is the coefficient of prod <x_i, x_j>^l_ij in E_x prod kappa(<x_i, x>), for the multigraph l on k vertices.

    Parameters
    ----------
    k
        The number of vertices of the multigraph.
    r
        The r of condition (17) (default 1).
    B
        Its B (default: the least that is valid).
    expansion
        List every a_l that is not zero, or those with up to so many edges.
    raw
        Take the formula for kappa itself.

    Returns
    -------
    Wick

    Examples
    --------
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
    kappa, coefficients = wick_coefficients(operator, bool(raw), index.order)
    if kappa is None and (given is not None or scale != 1):
        raise InputError("r and B belong to (17), which is about polynomials: give a degree to cut the kernel to")
    edges = edges_to_list(expansion, index.order, kappa)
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
        expansion=None if edges is None else listed_terms(coefficients, index.order, kappa, edges, remarks),
        _bounds=Lemmas(kappa, coefficients, index, a.value, scale, given, remarks),
        _again=partial(wick, read, index.order, index, degree=degree, r=r, B=B, raw=raw, n=n),
    )
