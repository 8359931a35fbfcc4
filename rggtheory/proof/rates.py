"""The rates of MWX Proposition 1, Corollary 1 and Lemmas 12 to 15 and 17.

The paper leaves their constants unspecified. Each stays a symbol here, so that no rate can pass for a number.
Every function takes values or formulas for its other symbols as keywords: `lemma13(k=4, r=1, d="n^(3/4)")`.
"""

from __future__ import annotations

from dataclasses import dataclass

import sympy as sp

from ..declaration import documented
from ..errors import InputError
from ..formulas.guarded import substitute
from ..formulas.numbers import sign
from ..formulas.quantities import Quantity
from ..isolation import isolated
from ..results import Result
from ..subgraphs.patterns import Pattern, read_pattern
from .reading import read_positive

n, d, k, r, B, L, b1, ell, v = sp.symbols("n d k r B L b1 ell v")
C, C0, C1 = _CONSTANTS = sp.symbols("C C0 C1")
_HALF, _THIRD, _LOG = sp.S.Half, sp.Rational(1, 3), sp.log(n)
_SEVENTEEN = "kappa is a polynomial of degree L that meets (17)"
_LINEAR = "kappa = b1 t"


@dataclass(frozen=True, eq=False, repr=False)
class Rate(Result):
    """`quantity` <= `bound` for d >= `least_d`, for some values of the `constants`, under the `assumptions`.

    `applies` says whether d >= `least_d`. It is None while either side holds a symbol. If False, there is no bound.
    """

    source: str
    quantity: str
    bound: sp.Expr | None
    least_d: sp.Expr
    applies: bool | None
    constants: tuple[sp.Symbol, ...]
    assumptions: tuple[str, ...]


@documented
@isolated
def proposition1(*, linear: bool = False, **values: Quantity) -> Rate:
    """The overlap of the inner products with a draw from their posterior. Symbols: n, d, and B, r or b1.

    Returns
    -------
    Rate

    Examples
    --------
    >>> proposition1(linear=True, b1=1).bound
    C*n**2*Max(1/d, sqrt(log(n))/n)/d
    """
    chance = "with probability at least 1 - n^-D, where C depends on D alone"
    bound = C * _larger(_signal(linear) / d, sp.sqrt(_LOG) / n) * n**2 / d
    least = C * _overlap_room(linear) if linear else _overlap_room(linear) + (C - 1) * B**2 * r**2
    return _rate("MWX Proposition 1", "<X~, X>", bound, sp.expand_mul(least, deep=False), values, _kind(linear), chance)


@documented
@isolated
def corollary1(*, linear: bool = False, **values: Quantity) -> Rate:
    """The moments of that overlap. Symbols: ell, n, d, and B, r or b1.

    Returns
    -------
    Rate

    Examples
    --------
    >>> corollary1(linear=True, b1=1, ell=2).bound
    C*Max(n**2/d**2, n*sqrt(log(n))/d)**2
    """
    bound, least = C * _overlap(linear) ** ell, C0 * _overlap_room(linear)
    return _rate("MWX Corollary 1", "E <X~, X>^ell", bound, least, values, _kind(linear), "ell is bounded")


@documented
@isolated
def lemma12(graph: Pattern = None, *, linear: bool = False, **values: Quantity) -> Rate:
    """M_l for a multigraph with ell edges on v vertices that are not isolated. Symbols: n, d, and B, r or b1.

    Returns
    -------
    Rate

    Examples
    --------
    >>> lemma12("1-2", B=1, r=1).bound
    C*Max(2*n**2/d**2, n*sqrt(log(n))/d)/n**2
    """
    if graph is not None:
        pattern = read_pattern(graph)
        values = {**values, "ell": pattern.size, "v": sum(map(bool, pattern.degrees))}
    bound, least = C * _overlap(linear) ** ell / n**v, C0 * _overlap_room(linear)
    return _rate("MWX Lemma 12", "M_l", bound, least, values, _kind(linear), "ell is bounded")


@documented
@isolated
def lemma13(**values: Quantity) -> Rate:
    """g(k) for large k. Symbols: k, n, d, B, r, L.

    Returns
    -------
    Rate

    Examples
    --------
    >>> lemma13(k=4, n=100, d=10, B=1, r=1, L=3).applies
    False
    """
    bound = (C * B**2 * r**2 * L * k / d ** (3 * _HALF) + C * B**2 * r**4 / d**2) ** k
    least = (8 * sp.E * r**2 * L * n) ** (2 * _THIRD)
    return _rate("MWX Lemma 13", "g(k)", bound, least, values, _SEVENTEEN, "k <= n")


@documented
@isolated
def lemma14(**values: Quantity) -> Rate:
    """g(k) for bounded k. Symbols: k, n, d, B, r, L.

    Returns
    -------
    Rate

    Examples
    --------
    >>> lemma14(k=2, B=1, r=1, L=1).bound.subs({"n": 1, "d": 1})
    6*C
    """
    bound = C * (
        B ** (2 * k) * r ** (4 * k) / d ** (2 * k + 2)
        + B ** (2 * k + 1) * (B + 1) * r ** (4 * k - 2) / d ** (2 * k)
        + B ** (2 * k) * r ** (4 * k - 4) * _LOG / (d ** (2 * k - 1) * n)
        + (B ** (5 * _HALF) * sp.sqrt(B + 1) * r**3 / d**2) ** k
        + (B**2 * r**2 * _LOG ** (_HALF / 2) / (d ** (3 * _HALF) * sp.sqrt(n))) ** k
        + (B**2 * r**4 * L**2 / d**3) ** k
    )
    least = C * (
        L**2
        + sp.sqrt(n) * (r**2 + (B * (B + 1)) ** (_HALF / 2) * r ** (3 * _HALF))
        + r ** (4 * _THIRD) * (n**_THIRD * _LOG ** (_THIRD / 2) + L ** (2 * _THIRD))
        + _overlap_room(False)
    )
    return _rate("MWX Lemma 14", "g(k)", bound, least, values, _SEVENTEEN, "k <= k0, on which C depends")


@documented
@isolated
def lemma15(*, bounded_k: bool = False, **values: Quantity) -> Rate:
    """g(k) for a linear kernel: explicit for every k, or sharper for bounded k. Symbols: k, d, b1, and then n.

    Parameters
    ----------
    bounded_k
        The sharper form.

    Returns
    -------
    Rate

    Examples
    --------
    >>> lemma15(k=2, d=100, b1="1/2").bound
    1/4000000
    """
    if not bounded_k:
        return _rate("MWX Lemma 15", "g(k)", (b1**2 * k / d ** (3 * _HALF)) ** k, sp.S.One, values, _LINEAR)
    bound = C * _larger(b1**3 / d**2, b1**2 * _LOG ** (_HALF / 2) / (sp.sqrt(n) * d ** (3 * _HALF))) ** k
    return _rate(
        "MWX Lemma 15", "g(k)", bound, C0 * _overlap_room(True), values, _LINEAR, "k <= k0, on which C depends"
    )


@documented
@isolated
def lemma17(**values: Quantity) -> Rate:
    """The error of the Taylor polynomial of degree L = ceil(C1 r^2), for the K(rt) of Theorem 4. Symbols: r, d.

    Returns
    -------
    Rate

    Examples
    --------
    >>> lemma17(r=2).bound
    (4*C0/d)**ceiling(4*C1)
    """
    bound, kind = (C0 * r**2 / d) ** sp.ceiling(C1 * r**2), "K meets the hypotheses of Theorem 4"
    return _rate("MWX Lemma 17", "E (K(rT) - K~(rT))^2", bound, sp.S.One, values, kind, "K~ has degree ceil(C1 r^2)")


def _larger(*terms: sp.Expr) -> sp.Expr:
    return sp.Max(*terms, evaluate=False)


def _kind(linear: bool) -> str:
    return _LINEAR if linear else _SEVENTEEN


def _signal(linear: bool) -> sp.Expr:
    return b1**2 if linear else B * (B + 1) * r**2


def _overlap(linear: bool) -> sp.Expr:
    return _larger(_signal(linear) * n**2 / d**2, n * sp.sqrt(_LOG) / d)


def _overlap_room(linear: bool) -> sp.Expr:
    """The order of the least d for Proposition 1."""
    if linear:
        return sp.sqrt(n) * b1 + n**_THIRD * b1 ** (4 * _THIRD) + _LOG
    return (
        B**2 * r**2
        + sp.sqrt(n) * (B * r ** (3 * _HALF) + (B + sp.sqrt(B)) * r)
        + n**_THIRD * (B ** (4 * _THIRD) + B ** (2 * _THIRD)) * r ** (4 * _THIRD)
        + _LOG
        + r**2 * _LOG**3
    )


def _rate(source: str, name: str, bound: sp.Expr, least: sp.Expr, values: dict[str, Quantity], *assumed: str) -> Rate:
    symbols = bound.free_symbols | least.free_symbols
    names = sorted(x.name for x in symbols - set(_CONSTANTS))
    if unknown := sorted(set(values) - set(names)):
        raise InputError(f"{source} has no symbol {unknown[0]} that can be set: it takes {', '.join(names)}")
    known: dict[sp.Symbol, sp.Expr] = {}
    for key in sorted(values, key=lambda x: (x != "n", x != "d")):  # d may be a formula in n, and the rest in both
        known[sp.Symbol(key)] = (
            sp.S.Zero if key in ("ell", "v") and values[key] == 0 else read_positive(values[key], key, known)
        )
    gap = substitute(d - least, known)
    applies = True if least == 1 else None if gap.free_symbols else sign(gap, {}) != -1
    constants = tuple(x for x in _CONSTANTS if x in symbols)
    return Rate(
        source,
        name,
        None if applies is False else substitute(bound, known),
        substitute(least, known),
        applies,
        constants,
        assumed,
    )
