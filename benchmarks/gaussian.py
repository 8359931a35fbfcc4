"""The anisotropic model beside numpy and mpmath."""

from __future__ import annotations

from functools import partial

import mpmath
import numpy as np

import rggtheory as rgg

from .timing import best, row, timed


def _by_norms(alpha: np.ndarray) -> float:
    two, three, _ = (np.linalg.norm(alpha, q) for q in (2, 3, 4))
    return (two / three) ** 6


def _by_quadrature(alpha: np.ndarray, p: float, in_doubles: bool) -> mpmath.mpf:
    """Gil-Pelaez's formula under a secant search from the normal guess."""
    squares, norm = alpha**2, np.linalg.norm(alpha)
    exact = [mpmath.mpf(x) for x in squares]

    def transform(y: mpmath.mpf) -> mpmath.mpf:
        if in_doubles:
            return np.exp(-np.log1p(squares * float(y) ** 2).sum() / 2)
        return mpmath.fprod(1 + x * y * y for x in exact) ** -0.5

    def miss(t: mpmath.mpf) -> mpmath.mpf:
        integral = mpmath.quad(lambda y: transform(y) * mpmath.sin(t * y) / y, [0, 12 / norm], method="gauss-legendre")
        return 0.5 - integral / mpmath.pi - p

    guess = norm * mpmath.sqrt(2) * mpmath.erfinv(1 - 2 * p)
    return mpmath.findroot(miss, (guess, guess * 1.001), tol=1e-28, verify=False)


def anisotropic() -> None:
    rng = np.random.default_rng(0)
    alpha, covariance = rng.pareto(3, 10**7), np.cov(rng.standard_normal((2000, 3000)) * rng.random((2000, 1)))
    row("dim3 and dim4", "rggtheory ms", "alternative", "its ms", "ratio")
    for name, ours, label, theirs in (
        ("10^7 values", partial(rgg.anisotropic, alpha), "three `norm` calls", partial(_by_norms, alpha)),
        (
            "2000 × 2000 covariance",
            partial(rgg.anisotropic, covariance=covariance),
            "`eigvalsh`",
            lambda: _by_norms(np.linalg.eigvalsh(covariance)),
        ),
    ):
        assert abs(ours().dim3 / theirs() - 1) < 1e-10
        times = best(ours), best(theirs)
        row(name, times[0] * 1e3, label, times[1] * 1e3, times[1] / times[0])
    print()
    row("cutoff at d = 1000, 15 digits", "p", "rggtheory ms", "quad ms", "ratio", "quad over numpy ms", "ratio")
    index = np.arange(1, 1001.0)
    for formula, values in (
        ("i^(-1/3)", index ** (-1 / 3)),
        ("1/log(i + 1)", 1 / np.log(index + 1)),
        ("1 - i/(2d)", 1 - index / 2000),
    ):
        for p in (0.2, 0.01):
            found = rgg.anisotropic(formula, 1000, p=p).cutoff
            ours, cells = best(partial(rgg.anisotropic, formula, 1000, p=p)), []
            for in_doubles in (False, True):
                seconds, truth = timed(partial(_by_quadrature, values, p, in_doubles))
                assert abs(found / truth - 1) < 1e-13
                cells += [seconds * 1e3, seconds / ours]
            row(f"`{formula}`", p, ours * 1e3, *cells)
    print()
