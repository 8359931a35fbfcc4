"""The explicit links from Wick's formula to g(k): MWX (33), Lemmas 7 and 11, and the moments of eta in (58)."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from itertools import combinations_with_replacement
from operator import mul

import sympy as sp
from flint import arb, fmpz_poly

from .. import limits
from ..arithmetic.answers import Answer, gather, shown
from ..arithmetic.combinatorics import arrangements, pairings
from ..declaration import documented
from ..errors import InputError, TooLarge
from ..formulas.evaluation import Values
from ..formulas.field import Field
from ..formulas.numbers import ball
from ..formulas.quantities import Quantity, read_dimension, read_integer
from ..formulas.symbols import D, T
from ..isolation import isolated
from ..kernels.kernel import KernelSource, Parameters
from ..results import Result
from ..spaces.common.operator import Operator
from ..spaces.common.polynomial import PolynomialKernel
from ..spaces.sphere.exact.elimination import Averaging, Elimination, require_affordable
from ..spaces.sphere.exact.inner_products import inner_product_moment, pairing_bound
from ..subgraphs.multigraph import Multigraph
from ..subgraphs.patterns import Pattern, read_multi_index, read_pattern
from .coefficients import PolynomialCoefficients
from .reading import read_cut_operator


@documented
@isolated
def wick_formula(powers: Sequence[Quantity], d: Quantity | None = None) -> sp.Expr:
    """E_x prod <x, x_i>^powers[i], for x uniform on the sphere, in the inner products t_i_j of unit vectors: MWX (33).

    Parameters
    ----------
    powers
        One for each x_i.

    Returns
    -------
    sympy.Expr

    Examples
    --------
    >>> wick_formula([2, 1, 1])
    (2*t_1_2*t_1_3 + t_2_3)/(d*(d + 2))
    """
    if isinstance(powers, str) or not hasattr(powers, "__iter__"):
        raise InputError("the powers are a list of whole numbers, such as [2, 1, 1]")
    counts = [read_integer(x, "a power", 0, limits.PATTERN_EDGES) for x in powers]
    star = read_pattern({(0, i): count for i, count in enumerate(counts, 1)})
    if star.size % 2 or not star.size:
        return sp.Integer(not star.size)
    field, leaves = Field(2), tuple(j for _, j, _ in star.edges)
    averaging = Averaging(star, field, field(T), field(_dimension(d)), [Elimination(0, leaves)])
    if averaging.terms() > limits.FORMULA_NODES:
        raise TooLarge(f"the formula may have over {limits.FORMULA_NODES} terms: take fewer or lower powers")
    require_affordable(averaging)
    top, bottom, index = averaging.run()
    symbols = {place: sp.Symbol(f"t_{star.names[i]}_{star.names[j]}") for (i, j), place in index.items()}
    terms = [int(c.p) * sp.Mul(*[symbols[i] ** int(m) for i, m in enumerate(x) if m]) for x, c in top.terms()]
    divisor = field.expression(field.polynomial(bottom.project_to_context(field.ring)))
    return sp.Add(*terms) / divisor


@documented
@isolated
def beta(graph: Pattern) -> sp.Expr:
    """The weight of Lemma 7: e^J (J - 1)!! prod(l_ij!)/prod(l_i!), with l_i the degrees and J their sum.

    Returns
    -------
    sympy.Expr

    Examples
    --------
    >>> beta("1-2^2,2-3")
    5*exp(6)/2
    """
    index = _index(graph)
    bottom = math.prod(map(math.factorial, index.degrees))
    return sp.exp(2 * index.size) * sp.Rational(pairings(2 * index.size) * index.edge_symmetry, bottom)


@documented
@isolated
def posterior_moment_bound(graph: Pattern, d: Quantity | None = None, *, jensen: bool = False) -> sp.Expr:
    """Lemma 11: M_l <= d^-|l| prod (2 l_i - 1)!!. With `jensen`, the sharper (40) that it comes from.

    Parameters
    ----------
    jensen
        Give (40).

    Returns
    -------
    sympy.Expr

    Examples
    --------
    >>> posterior_moment_bound("triangle"), posterior_moment_bound("triangle", jensen=True)
    (27/d**3, (d + 8)/(d**2*(d + 2)**2))
    """
    return (inner_product_moment if jensen else pairing_bound)(_index(graph).doubled(), _dimension(d), False)


@documented
@isolated
def eta_moment(
    kernel: KernelSource,
    k: Quantity,
    d: Quantity | None = None,
    *,
    degree: Quantity | None = None,
    digits: Quantity = 15,
    n: Quantity | None = None,
    params: Parameters = None,
) -> sp.Expr | None:
    """E eta^k for eta = kappa o kappa, which bounds g(k) in (58). It is `rgg.moment` of K2,k, which also gives notes.

    Parameters
    ----------
    k
        The power.

    Returns
    -------
    sympy.Expr

    Examples
    --------
    >>> eta_moment("1/2 + t/4", 2)
    1/(16*d**3)
    """
    return _eta_moment(read_cut_operator(kernel, d, n, params, None, False, digits, degree), _order(k)).value


@dataclass(frozen=True, eq=False, repr=False)
class GBound(Result):
    """Two bounds on g(k). The first comes from the second by Cauchy-Schwarz and Lemma 11, so `loss` is at least 1."""

    bound: sp.Expr | None
    eta_moment: sp.Expr | None
    loss: sp.Expr | None
    notes: tuple[str, ...]


@documented
@isolated
def g_bound(
    kernel: KernelSource,
    k: Quantity,
    d: Quantity | None = None,
    *,
    degree: Quantity | None = None,
    digits: Quantity = 15,
    n: Quantity | None = None,
    params: Parameters = None,
) -> GBound:
    """Lemma 7 with the exact a_l and Lemma 11: g(k) <= (e/(e - 1))^k times the sum over l of beta_l a_l^2 M_l.

    Parameters
    ----------
    k
        The number of neighbours.

    Returns
    -------
    GBound

    Examples
    --------
    >>> found = g_bound("1/2 + t/4", 2)
    >>> found.eta_moment, (found.bound / found.eta_moment).evalf(6)
    (1/(16*d**3), 18.4922)
    """
    operator, order = read_cut_operator(kernel, d, n, params, None, False, digits, degree), _order(k)
    if operator.polynomial_degree is None:
        raise InputError("Lemma 7 is about polynomials: give a degree to cut the kernel to")
    chain = _Chain(PolynomialKernel(operator, False), order)
    bound, eta = chain.bound(), _eta_moment(operator, order)
    loss = Answer(None)
    if bound.value and eta.value:
        loss = Answer(bound.value / eta.value) if operator.is_symbolic else chain.over(eta.value)
    return GBound(bound.value, eta.value, loss.value, (*operator.notes, *gather([("bound", bound), ("eta", eta)])))


class _Chain:
    """beta_l a_l^2 M_l is a function of the degrees over prod(l_ij!), and so the sum runs over degree sequences."""

    def __init__(self, kappa: PolynomialKernel, k: int) -> None:
        most = limits.DEGREE_SEQUENCES // (20 if kappa.operator.is_symbolic else 1)
        if math.comb(k + kappa.degree, k) > most or k * kappa.degree > limits.CHAIN_SIZE:
            raise TooLarge(
                f"the bound is too large a sum: the limits are {most} degree sequences, and "
                f"{limits.CHAIN_SIZE} for k times the degree"
            )
        self.kappa, self.k, self.coefficients = kappa, k, PolynomialCoefficients(kappa, k)
        self.terms = [term for term in self._terms() if term[1]]

    def bound(self) -> Answer:
        kappa = self.kappa
        if not self.terms:
            return Answer(sp.S.Zero)
        if not kappa.operator.is_symbolic:
            return shown(kappa.operator.enclose(self._enclose), kappa.operator.digits)
        e = kappa.field(sp.E)
        total = sum(
            self.coefficients.weight(degrees) ** 2 * kappa.field(factor) * (e**2 / kappa.d) ** (sum(degrees) // 2)
            for degrees, factor in self.terms
        )
        return kappa.standardised(total * (e / (e - 1)) ** self.k, 2 * self.k)

    def over(self, eta: sp.Expr) -> Answer:
        """To three digits fewer than a rounded eta has."""
        operator = self.kappa.operator
        digits = max(1, len(str(eta).split("e")[0].lstrip("-0.")) - 3) if eta.is_Float else operator.digits
        exact = sp.Rational(eta) if eta.is_Float else eta
        return shown(operator.enclose(lambda values: self._enclose(values) / ball(exact, values)), digits)

    def _enclose(self, values: Values) -> arb:
        e, d, weight = arb(1).exp(), ball(self.kappa.operator.d, {}), self.coefficients.enclosures(values)
        total = sum(
            (x := weight(degrees)) * x * ball(factor, {}) * (e**2 / d) ** (sum(degrees) // 2)
            for degrees, factor in self.terms
        )
        return total * (e / (e - 1)) ** self.k

    def _terms(self) -> Iterator[tuple[tuple[int, ...], sp.Rational]]:
        live = [j for j in range(self.kappa.degree + 1) if not self.coefficients.vanishes([j, j])]
        loopless = _loopless_pairings()
        for degrees in combinations_with_replacement(live, self.k):
            if sum(degrees) % 2 == 0 and not self.coefficients.vanishes(degrees):
                orders = arrangements(degrees)
                top = orders * loopless(degrees) * pairings(sum(degrees)) * math.prod(pairings(2 * j) for j in degrees)
                yield degrees, sp.Rational(top, math.prod(map(math.factorial, degrees)) ** 2)


def _loopless_pairings() -> Callable[[Sequence[int]], int]:
    """degrees -> prod(l_i!) times the sum of 1/prod(l_ij!). That is E prod He_j(Z), by the diagram formula."""

    @cache
    def hermite(j: int) -> fmpz_poly:
        return fmpz_poly([1]) if j == 0 else hermite(j - 1) * fmpz_poly([0, 1]) - hermite(j - 1).derivative()

    moment = cache(pairings)
    return lambda degrees: sum(
        int(c) * moment(2 * s) for s, c in enumerate(reduce(mul, map(hermite, degrees)).coeffs()[::2])
    )


def _eta_moment(operator: Operator, k: int) -> Answer:
    return operator.signed_weight(Multigraph.of((hub, i, 1) for hub in "yz" for i in range(k)))


def _order(k: Quantity) -> int:
    return read_integer(k, "k", 1, limits.PATTERN_VERTICES - 2)


def _index(graph: Pattern) -> Multigraph:
    pattern = read_pattern(graph)
    return read_multi_index(Multigraph(pattern.order, pattern.edges), max(pattern.order, 1))


def _dimension(d: Quantity | None) -> sp.Expr:
    return D if d is None else read_dimension(d)
