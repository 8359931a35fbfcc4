"""Whether a formula lies in [0, 1] for every real t, or for every distance."""

from __future__ import annotations

from typing import Any

import sympy as sp
from flint import arb

from ..arithmetic.intervals import INFINITY, INTERVALS, hull
from ..errors import NotAKernel
from ..formulas.evaluation import Values, as_function
from ..formulas.guarded import substitute
from ..formulas.pieces import is_smooth_as_written
from ..formulas.symbols import T
from .kernel import Kernel
from .profile import Profile

NEAR = 64  # up to this |t| the kernel is cut into pieces, and proved to be defined
_HIGHEST_POWER = 200
_FAR = [2**j for j in (7, 8, 10, 14, 22, 38, 70, 134, 1030, 4102)]


def stretch(kernel: Kernel, t: Any) -> Any:
    """From [-1, 1] onto all the t that are near."""
    return 1 - NEAR * (1 - t) if kernel.is_radial else NEAR * t


def stretched(kernel: Kernel, values: Values) -> Profile:
    plain = kernel.profile(values)
    return Profile(substitute(plain.formula, {T: stretch(kernel, T)}), plain.values)


def pieces_on_line(kernel: Kernel, values: Values) -> tuple[list[arb], list[sp.Expr]]:
    """The cuts that are near, and the formulas between them."""
    if is_smooth_as_written(kernel.formula):
        return [], [kernel.formula]
    pieces, back = stretched(kernel, values).pieces, {T: (T - stretch(kernel, 0)) / NEAR}
    return [stretch(kernel, x.high.ball()) for x in pieces[:-1]], [substitute(x.formula, back) for x in pieces]


def is_proved_on_line(kernel: Kernel, values: Values) -> bool:
    """Refuses a kernel that is seen to leave [0, 1]. Far out, it is enclosed; or failing that, sampled."""
    near = stretched(kernel, values)
    try:
        is_proved = bool(near.validity)
    except NotAKernel as refusal:
        if refusal.place is None:
            raise NotAKernel(f"the kernel is not a finite real number for every {_words(kernel)}") from None
        raise _leaves(kernel, stretch(kernel, refusal.place)) from None
    enclose = as_function(kernel.with_cutoffs, INTERVALS, near.values)
    for side in (-1,) if kernel.is_radial else (-1, 1):
        whole = enclose(hull(arb(side * NEAR), side * INFINITY))
        if not (whole.low >= 0 and whole.high <= 1):
            is_proved = False
            for t in (arb(side * x) for x in _FAR):
                if (found := enclose(hull(t))).high < 0 or found.low > 1:
                    raise _leaves(kernel, t)
    return is_proved


def require_moments(kernel: Kernel) -> None:
    enclose, far = as_function(kernel.with_cutoffs, INTERVALS, kernel.profile().values), arb(2**22)
    for side in (-1,) if kernel.is_radial else (-1, 1):
        if not all(abs(x) < far**_HIGHEST_POWER for x in enclose(hull(side * far))):
            raise NotAKernel("on Gaussian points the mean of an edge may grow no faster than a power of t")


def _words(kernel: Kernel) -> str:
    return "distance" if kernel.is_radial else "real t"


def _leaves(kernel: Kernel, t: arb) -> NotAKernel:
    name, place = ("dist", (2 - 2 * t).nonnegative_part().sqrt()) if kernel.is_radial else ("t", t)
    return NotAKernel(
        f"the kernel leaves [0, 1] at {name} = {place.mid().str(3, radius=False)}. On Gaussian points it must stay in "
        f"[0, 1] for every {_words(kernel)}: use a sigmoid, or clip it with min and max"
    )
