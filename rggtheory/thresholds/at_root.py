"""The edge density, scaled eigenvalues and solved parameter at a root, to the digits that its own error leaves."""

from __future__ import annotations

from typing import NamedTuple

import sympy as sp

from ..arithmetic.balls import ends
from ..kernels.kernel import Kernel
from ..spaces.common.operator import Operator
from .values import FoundRoot


class AtRoot(NamedTuple):
    p: sp.Expr | None = None
    b: tuple[sp.Expr | None, ...] = ()
    solved: tuple[tuple[str, sp.Expr | None], ...] = ()


def read_at_root(kernel: Kernel, root: FoundRoot, degree: int, digits: int) -> AtRoot:
    """Each value is computed at both ends of the root's error."""
    hint = list(root.hint)
    low, high = (_read(kernel, max(end, sp.Integer(2)), degree, digits + 2, hint) for end in ends(root.d))
    return AtRoot(
        _shared_digits(low.p, high.p, digits),
        tuple(_shared_digits(x, y, digits) for x, y in zip(low.b, high.b, strict=True)),
        tuple((name, _shared_digits(x, y, digits)) for (name, x), (_, y) in zip(low.solved, high.solved, strict=True)),
    )


def _read(kernel: Kernel, d: sp.Rational, degree: int, digits: int, hint: list) -> AtRoot:
    operator = Operator(kernel, d, False, digits, degree, work_factor=0.1, hint=hint)
    b = operator.eigenvalues([d**k for k in range(degree + 1)])
    solved = tuple((name, x.value) for name, x in operator.solved.items())
    return AtRoot(operator.density().value, tuple(x.value for x in b), solved)


def _shared_digits(low: sp.Expr | None, high: sp.Expr | None, digits: int) -> sp.Expr | None:
    if low is None or high is None or low == high and not low.is_Float:
        return low and high
    known = min([digits + 2, *[int(x._prec * 0.30103) - 1 for x in (low, high) if x.is_Float]])
    low, high = (x.evalf(digits + 4) for x in (low, high))
    change = abs(high / low - 1) + sp.Float(10) ** -known if low else sp.S.One
    right = min(digits, int(-sp.log(4 * change, 10).evalf(4)))
    return sp.Float(low, right) if right > 0 else None
