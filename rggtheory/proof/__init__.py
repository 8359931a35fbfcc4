"""The quantities of the proof in MWX sections 5 and 6. `rgg.wick` and `rgg.moment` give the rest."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..lazy import loader

if TYPE_CHECKING:
    from .approximation import taylor_approximation as taylor_approximation
    from .chain import beta as beta
    from .chain import eta_moment as eta_moment
    from .chain import g_bound as g_bound
    from .chain import posterior_moment_bound as posterior_moment_bound
    from .chain import wick_formula as wick_formula
    from .rates import corollary1 as corollary1
    from .rates import lemma12 as lemma12
    from .rates import lemma13 as lemma13
    from .rates import lemma14 as lemma14
    from .rates import lemma15 as lemma15
    from .rates import lemma17 as lemma17
    from .rates import proposition1 as proposition1

_HOMES = {
    "taylor_approximation": "approximation",
    **dict.fromkeys(("beta", "eta_moment", "g_bound", "posterior_moment_bound", "wick_formula"), "chain"),
    **dict.fromkeys(("corollary1", "lemma12", "lemma13", "lemma14", "lemma15", "lemma17", "proposition1"), "rates"),
}
__all__ = sorted(_HOMES)
__getattr__, __dir__ = loader(__name__, _HOMES)
