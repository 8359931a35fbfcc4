"""The edge density, scaled eigenvalues and solved parameter at a root, to the digits that its own error leaves."""

from __future__ import annotations

from typing import NamedTuple

import sympy as sp

from ..arithmetic.balls import ends
from ..kernels.kernel import Kernel
from ..spaces.protocols import LatentSpace
from .values import FoundRoot


class AtRoot(NamedTuple):
    p: sp.Expr | None = None
    b: tuple[sp.Expr | None, ...] = ()
    solved: tuple[tuple[str, sp.Expr | None], ...] = ()


def read_at_root(space: LatentSpace, kernel: Kernel, root: FoundRoot, degree: int, digits: int) -> AtRoot:
    """Each value is computed at both ends of the root's error."""
    hint, places = (
        list(root.hint),
        dict.fromkeys(end if root.d.is_exact() else max(end, sp.Integer(2)) for end in ends(root.d)),
    )
    found = [_read(space, kernel, d, degree, digits + 2, hint) for d in places]
    low, high = found[0], found[-1]
    return AtRoot(
        _shared_digits(low.p, high.p, digits),
        tuple(_shared_digits(x, y, digits) for x, y in zip(low.b, high.b, strict=True)),
        tuple((name, _shared_digits(x, y, digits)) for (name, x), (_, y) in zip(low.solved, high.solved, strict=True)),
    )


def _read(space: LatentSpace, kernel: Kernel, d: sp.Rational, degree: int, digits: int, hint: list) -> AtRoot:
    operator = space.spectrum(kernel, d, False, digits, degree, 0.1, hint)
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
