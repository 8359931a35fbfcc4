"""A smooth kernel on Gaussian points, beside a Laguerre-Gegenbauer product rule in numpy."""

from __future__ import annotations

from functools import partial

import numpy as np
from scipy.linalg import eigh_tridiagonal
from scipy.special import expit, ndtr

import rggtheory as rgg

from .timing import import_time, process, row, side_by_side, summary

KERNELS = {"logistic(t - 1)": lambda t: expit(t - 1), "probit(2t - 1)": lambda t: ndtr(2 * t - 1)}


def _gauss(diagonal: np.ndarray, squares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    nodes, vectors = eigh_tridiagonal(diagonal, np.sqrt(squares))
    return nodes, vectors * np.sign(vectors[0])


def by_product_rule(kernel, d: int, order: int) -> np.ndarray:
    """p, the wedge, and the third and fourth traces."""
    k = np.arange(1, order)
    squares, laguerre = _gauss(2 * np.arange(order) + d / 2, k * (k + d / 2 - 1))
    cosines, gegenbauer = _gauss(np.zeros(order), k * (k + d - 3) / ((2 * k + d - 2) * (2 * k + d - 4)))
    radii, roots = np.sqrt(2 * squares / d), laguerre[0]
    values = kernel(np.multiply.outer(cosines, np.outer(radii, radii)))
    p = np.einsum("c,i,j,cij", gegenbauer[0] ** 2, roots**2, roots**2, values)
    counts = np.cumprod([1, *(2 * k + d - 2) * (k + d - 3) / ((2 * k + d - 4) * k)])
    scaled = np.tensordot(gegenbauer * gegenbauer[0] / np.sqrt(counts)[:, None], values - p, 1)
    blocks = scaled * np.outer(roots, roots) / np.sqrt(p * (1 - p))
    eigenvalues = np.linalg.eigvalsh(blocks)
    return np.array([p, ((blocks[0] @ roots) ** 2).sum(), *[counts @ (eigenvalues**m).sum(axis=1) for m in (3, 4)]])


def _ours(kernel: str, d: int) -> np.ndarray:
    found = rgg.spectrum(kernel, d, latent="gaussian")
    wedge = rgg.moment("wedge", d, kernel=kernel, latent="gaussian").moment
    return np.array([found.p, wedge, found.traces[3], found.traces[4]], float)


def gaussian() -> None:
    """The rule has the least order that gives 12 digits, or else its best, which is found beforehand."""
    row("kernel", "d", "rggtheory ms, 15 digits", "order", "numpy ms", "its digits", "ratio")
    ratios = []
    for text, kernel in KERNELS.items():
        for d in (10, 100, 1000):
            truth = _ours(text, d)
            errors = {x: max(1e-12, *abs(by_product_rule(kernel, d, x) / truth - 1)) for x in range(4, 50, 2)}
            order = min(errors, key=errors.__getitem__)
            mine, theirs = side_by_side(partial(_ours, text, d), partial(by_product_rule, kernel, d, order))
            ratios.append(theirs / mine)
            row(f"`{text}`", d, mine * 1e3, order, theirs * 1e3, int(-np.log10(errors[order])), ratios[-1])
        row(f"`{text}`", "10^12", side_by_side(partial(_ours, text, 10**12), int)[0] * 1e3, *["-"] * 4)
    summary("numpy's time, in percent of ours", [100 * x for x in ratios])
    yardstick = import_time()
    row("the whole report at n = 1000", "over `import sympy`")
    for text in ("logistic(t)", "logistic(t - 1)", "exp(-dist^2/2)/2", "hard(1/5)"):
        command = ("-m", "rggtheory", "threshold", "--kernel", text, "--latent", "gaussian", "-n", "1000")
        row(f"`{text}`", process(*command, repeats=2)[0] / yardstick)
