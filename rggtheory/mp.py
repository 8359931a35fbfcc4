"""The mpmath layer: `mpf` in, and an `mpf` out that is right to the caller's `mpmath.mp.dps`.

So `findroot`, `diff`, `quad` and `nsum` can call these. A value that cannot get there raises `InputError`. Further
keywords, such as `params` and `latent`, go to the job of the same subject.

>>> import mpmath, rggtheory as rgg
>>> with mpmath.workdps(30):
...     print(rgg.mp.eigenvalue("logistic(b*t)", 1, 100, params={"b": mpmath.mpf(1)}))
0.004987803625415937199...
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import mpmath
import sympy as sp

from . import limits
from .arithmetic.answers import Answer
from .errors import InputError
from .formulas.numbers import decimal_of
from .formulas.quantities import exactly, read_integer
from .isolation import isolated
from .jobs.wick import wick
from .kernels.sources import WithBreaks
from .spaces.protocols import Spectrum
from .spaces.registry import read_spectrum

__all__ = ["density", "eigenvalue", "lemma8_bound", "lemma9_bound", "trace", "wick_coefficient"]
_GUARD = 3  # digits


def density(kernel: Any, d: Any, **options: Any) -> mpmath.mpf:
    """The edge density p."""
    return _of_spectrum(lambda x: x.density(), kernel, d, 1, options)


def eigenvalue(kernel: Any, k: Any, d: Any, **options: Any) -> mpmath.mpf:
    """lambda_k."""

    def read(spectrum: Spectrum) -> Answer:
        if "homogeneous" not in spectrum.traits:
            raise InputError("on Gaussian points a degree has no one eigenvalue")
        return spectrum.eigenvalues()[-1]

    return _of_spectrum(read, kernel, d, k, options)


def trace(kernel: Any, m: Any, d: Any, **options: Any) -> mpmath.mpf:
    """tr kappa^m."""
    return _of_spectrum(lambda x: x.trace(read_integer(exactly(m), "m", 2, limits.TRACE_POWER)), kernel, d, 1, options)


def wick_coefficient(kernel: Any, k: Any, graph: Any, d: Any, **options: Any) -> mpmath.mpf:
    """a_l, for the multigraph l on k vertices."""
    found = _wick(kernel, k, graph, d, options)
    return _as_mpf(found.a, lambda: found.notes)


def lemma8_bound(kernel: Any, k: Any, graph: Any, d: Any, **options: Any) -> mpmath.mpf:
    """MWX Lemma 8 on |a_l|. It is about polynomials: give `degree` for any other kernel."""
    bound = _wick(kernel, k, graph, d, options).lemma8
    return _as_mpf(bound.bound, lambda: [f"it does not hold that {x}" for x in bound.failed])


def lemma9_bound(kernel: Any, k: Any, d: Any, **options: Any) -> mpmath.mpf:
    """MWX Lemma 9 on |a_0|."""
    bound = _wick(kernel, k, "empty", d, options).lemma9
    return _as_mpf(bound.bound, lambda: [f"it does not hold that {x}" for x in bound.failed])


def _wick(kernel: Any, k: Any, graph: Any, d: Any, options: dict[str, Any]) -> Any:
    return wick(kernel, exactly(k), graph, exactly(d), digits=mpmath.mp.dps + _GUARD, **_exact(options))


def _of_spectrum(
    read: Callable[[Spectrum], Answer], kernel: Any, d: Any, k: Any, options: dict[str, Any]
) -> mpmath.mpf:
    @isolated
    def answer(
        n: Any = None,
        params: Any = None,
        density: Any = None,
        raw: bool = False,
        latent: str = "sphere",
        breaks: Any = None,
    ) -> Answer:
        source = kernel if breaks is None else WithBreaks(kernel, breaks)
        return read(read_spectrum(source, exactly(d), n, params, density, raw, digits, exactly(k), latent))

    digits = mpmath.mp.dps + _GUARD
    found = answer(**_exact(options))
    return _as_mpf(found.value, lambda: [found.remark])


def _exact(options: Mapping[str, Any]) -> dict[str, Any]:
    return {key: _exact(x) if isinstance(x, Mapping) else exactly(x) for key, x in options.items()}


def _as_mpf(value: sp.Expr | None, reasons: Callable[[], Iterable[str]]) -> mpmath.mpf:
    if value is not None and value.free_symbols:
        raise InputError(f"give a number for {', '.join(sorted(map(str, value.free_symbols)))}")
    if value is None or value.is_Float and value._prec < mpmath.mp.prec:
        raise InputError(f"there is no value to {mpmath.mp.dps} digits: {'; '.join(reasons())}")
    return mpmath.mpf(isolated(decimal_of)(value, mpmath.mp.dps + _GUARD)._mpf_) if value else mpmath.mpf(0)
