"""How often detect's 95% interval holds the dimension, on graphs that are drawn here."""

import joblib
import numpy as np
from scipy import special

import rggtheory as rgg

from .verdicts import Claims


def cap(p, d):
    return lambda t: t > 1 - 2 * special.betaincinv((d - 1) / 2, (d - 1) / 2, p)


SETTINGS = [  # the kernel that detect is given, n, d, and the true chances
    ("logistic(b*t - 1/2)", 300, 10, lambda t: special.expit(3 * t - 0.5)),
    ("logistic(3*t + b)", 200, 20, lambda t: special.expit(3 * t - 1)),
    ("logistic(3*t - 1)", 200, 20, lambda t: special.expit(3 * t - 1)),
    ("hard(p)", 200, 1000, cap(0.1, 1000)),
    ("hard(p)", 100, 5, cap(0.3, 5)),
    ("hard(p)", 500, 50, cap(0.01, 50)),
    ("(1 - t)/2", 150, 12, lambda t: (1 - t) / 2),
    ("p + t/4", 200, 4, lambda t: 0.4 + t / 4),
    ("1/4 + b*t^2", 200, 4, lambda t: 0.25 + 0.6 * t * t),
]


def covered(setting, graphs, seed):
    """How many intervals hold d, and how many models pass their checks. One that fails them counts as a miss."""
    (kernel, n, d, chances), rng, count, passed = setting, np.random.default_rng(seed), 0, 0
    for _ in range(graphs):
        points = rng.standard_normal((n, d))
        points /= np.linalg.norm(points, axis=1)[:, None]
        upper = np.triu(rng.random((n, n)) < chances(points @ points.T), 1)
        found = rgg.detect(upper | upper.T, kernel, digits=3).dimension
        count += found.low is not None and bool(found.low <= d <= found.high)
        passed += found.failed is None
    return count, passed


def interval(rng, digits):
    """A 95% interval misses three of four once in 2000 times."""
    setting = rng.choice(SETTINGS)
    return Claims(f"coverage {setting[:3]}", {"covers": covered(setting, 4, rng.randrange(10**9))[0] >= 2})


def table(graphs=200):
    found = joblib.Parallel(-1, return_as="generator")(joblib.delayed(covered)(x, graphs, 0) for x in SETTINGS)
    for setting, counts in zip(SETTINGS, found, strict=True):
        print(*setting[:3], *counts, sep=" | ", flush=True)
