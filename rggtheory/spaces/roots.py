"""Where a function of a family's spectra reaches 1."""

from __future__ import annotations

from dataclasses import replace

import sympy as sp

from .. import limits, work
from ..arithmetic.answers import Answer, shown
from ..arithmetic.balls import ends
from ..arithmetic.search import Curve, Root, Search
from ..errors import NotAKernel
from .protocols import Family, LatentSpace, Spectrum

_JUMP = "the kernel changes formula there, and the criterion jumps past its bound without meeting it"
_ZIGZAG = (
    "the criterion zigzags across its bound too often to list, so these are the digits on which all crossings agree"
)
_WHOLE_BITS = 56  # so that a whole d is found exactly up to 10^16


def largest_root(family: Family, curve: Curve, top: sp.Rational, bits: int, name: str) -> tuple[Root | None, bool]:
    """And whether the search met a d at which K is no kernel. A root there is refused."""
    with work.allowance(limits.SEARCH_WORK):
        family.require_somewhere()
        search = Search(curve, max(bits, _WHOLE_BITS) if family.is_whole else bits, family.is_whole)
        root = search.first_root(top, family.least)
    if refusal := search.misplaced if root is None else root.beyond:
        raise NotAKernel(f"{name} would lie where K is no kernel: {refusal}")
    return root, search.met_void


def spectrum_at(space: LatentSpace, family: Family, x: sp.Rational, work_factor: float) -> Spectrum:
    """For its balls."""
    kernel = family.kernel
    if family.varies:
        kernel = replace(kernel, values=(*kernel.values, (family.variable, x)))
    return space.spectrum(kernel, family.d or x, False, 1, 1, work_factor, family.hint, family.route)


def shown_root(root: Root, family: Family, digits: int) -> Answer:
    if family.is_whole and root.x.is_exact():
        return Answer(root.point)
    value, remark, _ = shown(root.x, digits)
    if family.is_whole:
        low, high = (f"{float(x):.6g}" for x in ends(root.x))
        if not family.zigzag(root.point):
            return Answer(
                value, remark and f"it lies from {low} to {high}: too few digits could be reached to settle it"
            )
        return Answer(
            value,
            remark
            and (_ZIGZAG if value else f"it lies from {low} to {high}, where there are too many dimensions to try"),
        )
    return Answer(value, "; ".join(filter(None, [remark, _JUMP * root.is_edge])))
