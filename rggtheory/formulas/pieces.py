"""Cut [-1, 1] at a kernel's jumps, kinks and singular points, so that one analytic formula holds on each piece."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cmp_to_key
from itertools import islice, pairwise
from typing import NamedTuple

import sympy as sp

from .. import limits
from ..arithmetic.algebras import REAL
from ..arithmetic.precision import decide_sign
from ..errors import InputError, NotAKernel
from .cuts import CENTRE, LEFT, RIGHT, Cut, compare, in_order, inner_point, zeros
from .evaluation import Values, as_function
from .guarded import substitute
from .polynomials import degree
from .special import SPECIAL
from .symbols import UNDEFINED, Given, Layer, Switch, T, U, hard, nodes

_NOT_REAL = tuple(map(type, (sp.I, sp.zoo, sp.nan)))


class Piece(NamedTuple):
    low: Cut
    high: Cut
    formula: sp.Expr


class Fold(NamedTuple):
    """A stretch of [0, 1] on which K(t) is right(t), and K(-t) is left(-t)."""

    low: Cut
    high: Cut
    right: sp.Expr
    left: sp.Expr


def find_pieces(formula: sp.Expr, values: Values) -> list[Piece]:
    found = list(islice(_split(Piece(LEFT, RIGHT, formula), values), limits.PIECES + 1))
    if len(found) > limits.PIECES:
        raise _too_many()
    return found


def fold(pieces: list[Piece]) -> list[Fold]:
    """Lay the pieces left of 0 over those right of it."""
    if len(pieces) == 1:
        return [Fold(CENTRE, RIGHT, pieces[0].formula, pieces[0].formula)]
    rights = [(piece.high, piece.formula) for piece in pieces if compare(piece.high, CENTRE) > 0]
    lefts = [(-piece.low, piece.formula) for piece in pieces[::-1] if compare(piece.low, CENTRE) < 0]
    folds, low = [], CENTRE
    while rights:
        order = compare(rights[0][0], lefts[0][0])
        high = rights[0][0] if order <= 0 else lefts[0][0]
        folds.append(Fold(low, high, rights[0][1], lefts[0][1]))
        low, rights, lefts = high, rights[order <= 0 :], lefts[order >= 0 :]
    return folds


def _split(piece: Piece, values: Values) -> Iterator[Piece]:
    """Depth first, without recursion: a sum of many steps would run out of stack."""
    pending: list[tuple[Piece, frozenset[sp.Expr]]] = [(piece, frozenset())]
    while pending:
        (low, high, formula), settled = pending.pop()
        node = _first_hazard(formula, settled)
        if node is None:
            _require_defined(Piece(low, high, formula), formula, values)
            yield Piece(low, high, formula)
            continue
        if isinstance(node, Switch):
            switches = [node] if degree(node.args[0]) is None else _plain_switches(formula)
            parts = _resolve(Piece(low, high, formula), switches, values)
        else:
            cuts = in_order([cut for critical in _critical(node) for cut in zeros(critical, low, high, values)])
            parts, settled = [Piece(a, b, formula) for a, b in pairwise([low, *cuts, high])], settled | {node}
            for part in parts:
                _require_defined(part, node, values)
        pending += [(part, settled) for part in reversed(parts)]


def _plain_switches(node: sp.Expr) -> list[Switch]:
    """Those with a polynomial condition that no other guards. They are resolved together, in one sweep."""
    if isinstance(node, Switch):
        return [node] if degree(node.args[0]) is not None else _plain_switches(node.args[0])
    return list(dict.fromkeys(switch for argument in node.args for switch in _plain_switches(argument)))


def _resolve(piece: Piece, switches: list[Switch], values: Values) -> list[Piece]:
    """Cut where a condition changes sign, and put each switch's case in its place."""
    changes = []
    for switch in switches:
        cuts = zeros(switch.args[0], piece.low, piece.high, values)
        for a, b in pairwise([piece.low, *cuts, piece.high]):
            side = _require_defined(Piece(a, b, piece.formula), switch.args[0], values)
            changes.append((a, switch, switch.args[side + 2]))
    if len(changes) - len(switches) >= limits.PIECES:
        raise _too_many()
    rank = cmp_to_key(compare)
    changes.sort(key=lambda change: rank(change[0]))
    cases, parts = {}, []
    for (low, switch, case), high in zip(changes, [*[change[0] for change in changes[1:]], piece.high], strict=True):
        cases[switch] = case
        if compare(low, high):
            parts.append(Piece(low, high, substitute(piece.formula, cases)))
    return parts


def _too_many() -> InputError:
    return InputError(f"the kernel has too many jumps and kinks: the limit is {limits.PIECES}")


def is_smooth_as_written(formula: sp.Expr) -> bool:
    """Whether it is analytic on the whole real line, whatever its other symbols are."""
    return not nodes(formula, (hard, Given)) and _first_hazard(formula, frozenset()) is None


def _critical(node: sp.Expr) -> list[sp.Expr]:
    """Formulas whose zeros are the places where this node is not analytic."""
    name = type(node).__name__
    if isinstance(node, Layer):
        body, x = node.args
        return [Layer(part, x) for inner in nodes(body, sp.Expr) for part in _critical(inner) if part.has(U)]
    if name in SPECIAL:
        return SPECIAL[name].critical(*node.args)
    if name in ("Switch", "log") or node.is_Pow and not (node.exp.is_Integer and node.exp.p > 0):
        return [node.args[0]]
    if name in ("asin", "acos", "atanh", "acosh"):
        return [node.args[0] - 1, node.args[0] + 1]
    return [sp.cos(node.args[0])] if name == "tan" else []


def _first_hazard(node: sp.Expr, settled: frozenset[sp.Expr]) -> sp.Expr | None:
    """An innermost node that may not be analytic. Cases come before the formulas that they guard."""
    arguments = node.args[:1] if isinstance(node, Switch) else node.args
    for argument in sorted(arguments, key=lambda part: not isinstance(part, Switch)):
        if (hazard := _first_hazard(argument, settled)) is not None:
            return hazard
    if isinstance(node, Switch) or node.args and node not in settled and any(x.has(T) for x in _critical(node)):
        return node
    return None


def _require_defined(piece: Piece, formula: sp.Expr, values: Values) -> int:
    """The sign of the formula inside the piece."""
    point = inner_point(piece.low, piece.high)
    if UNDEFINED in nodes(formula, sp.Dummy):
        raise NotAKernel(f"the kernel is not defined at t = {float(point):.3g}: end Piecewise with (value, True)")
    is_real = not nodes(formula, _NOT_REAL)
    side = decide_sign(lambda: as_function(formula, REAL, values)(point)) if is_real else None
    if side is None:
        raise NotAKernel(f"the kernel is not a real number at t = {float(point):.3g}: it must be defined on [-1, 1]")
    return side
