"""Eigenvalues that vanish on the circle, where P_k(cos x) = cos(kx), as those of an arc do for some k."""

from __future__ import annotations

import sympy as sp

from ....formulas.pieces import Piece
from ....formulas.polynomials import degree
from ....formulas.symbols import T

_ANGLE = sp.Dummy()
_HIGHEST_DEGREE = 20


def vanishes_on_circle(pieces: list[Piece], k: int) -> bool:
    """Whether the k-th Fourier coefficient is seen to be 0. That takes pieces that are polynomials in the angle.

    >>> from rggtheory.kernels.kernel import read_kernel
    >>> [k for k in range(1, 20) if vanishes_on_circle(read_kernel("acos(t) < 2*pi/7").typical.pieces, k)]
    [7, 14]
    """
    total = sp.S.Zero
    for low, high, formula in pieces:
        f = formula.xreplace({sp.acos(T): _ANGLE, sp.asin(T): sp.pi / 2 - _ANGLE})
        order = None if f.has(T) else degree(f.xreplace({_ANGLE: T}))
        if order is None or order > _HIGHEST_DEGREE or low.exact is None or high.exact is None:
            return False
        terms = (f.diff(_ANGLE, j) * sp.sin(k * _ANGLE + j * sp.pi / 2) / k ** (j + 1) for j in range(order + 1))
        by_parts = sp.Add(*terms)
        total += by_parts.subs(_ANGLE, sp.acos(low.exact)) - by_parts.subs(_ANGLE, sp.acos(high.exact))
    return sp.expand(total) == 0
