"""Weights on Gaussian points from determinants, for kernels that are sums of a few exponentials."""

from collections import Counter
from itertools import product

import mpmath
import numpy as np

GRAPHS = {
    "wedge": [(0, 1), (0, 2)],
    "triangle": [(0, 1), (0, 2), (1, 2)],
    "square": [(0, 1), (1, 2), (2, 3), (0, 3)],
    "paw": [(0, 1), (0, 2), (1, 2), (2, 3)],
    "claw": [(0, 1), (0, 2), (0, 3)],
}


def _mean(edges, rates, variances, is_radial):
    """E exp(sum of rate * t), or of rate * dist^2/2. `variances` counts each one, and they add up to 1."""
    form = mpmath.zeros(1 + max(map(max, edges)))
    for (i, j), rate in zip(edges, rates, strict=True):
        form[i, j] = form[j, i] = -rate if is_radial else rate
        form[i, i] += rate * is_radial
        form[j, j] += rate * is_radial
    values = mpmath.eig(form, right=False)
    return mpmath.exp(-sum(count * mpmath.log(1 - x * value) for x, count in variances.items() for value in values) / 2)


def weight(graph, terms, variances, is_radial=False):
    """Of the kernel that is the sum of coefficient * exp(rate * ...), for the `terms` rate: coefficient. With p."""
    total = sum(x * count for x, count in variances.items())
    variances, edges = {mpmath.mpf(x) / total: count for x, count in variances.items()}, GRAPHS[graph]
    p = sum(c * _mean([(0, 1)], [rate], variances, is_radial) for rate, c in terms.items()).real
    centred = {**terms, 0: terms.get(0, 0) - p}
    found = sum(
        mpmath.fprod(map(centred.get, rates)) * _mean(edges, rates, variances, is_radial)
        for rates in product(centred, repeat=len(edges))
    )
    return found.real / (p * (1 - p)) ** (mpmath.mpf(len(edges)) / 2), p


def wave(a, b):
    """(1 + cos(a t + b))/2"""
    return {0: mpmath.mpf(0.5), mpmath.mpc(0, a): mpmath.expj(b) / 4, mpmath.mpc(0, -a): mpmath.expj(-b) / 4}


def simulated(graph, kernel, alpha, p, count=400_000):
    """The mean of the standardised product, and its standard error."""
    edges, alpha = GRAPHS[graph], np.array(list(Counter(alpha).elements()), float)
    points = np.random.default_rng(1).normal(size=(4, count, len(alpha))) * np.sqrt(alpha / alpha.sum())
    found = np.prod([(kernel(points[i], points[j]) - p) / np.sqrt(p * (1 - p)) for i, j in edges], axis=0)
    return found.mean(), found.std() / np.sqrt(count)
