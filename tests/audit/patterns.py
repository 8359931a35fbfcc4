"""Cases of graph weights, against brute force; and the search for a fixed kernel on which triangles are passed."""

import math
import random

import numpy as np
from scipy.special import expit, ndtr

import rggtheory as rgg

from ..patterns import direct
from .verdicts import Claims


def _analytic(rng):
    a, b = rng.randint(-6, 6) / 2 or 1, rng.randint(-4, 4) / 2 + 0.25
    return rng.choice(
        [
            (f"logistic({a}*t + {b})", lambda t: expit(a * t + b)),
            (f"probit({a}*t/2 + {b})", lambda t: ndtr(a * t / 2 + b)),
            (f"(2 + sin({a}*t + {b}))/4", lambda t: (2 + np.sin(a * t + b)) / 4),
        ]
    )


def k4(rng, digits):
    """The reference is in doubles, which leave it 7 digits."""
    (text, kernel), d, digits = _analytic(rng), rng.choice([4, 5, 7.5, 12, 20, 45, 100]), min(digits, 7)
    found, truth = rgg.moment("K4", d, kernel=text, digits=digits).moment, direct.k4_by_gauss(kernel, d, 16)
    return Claims(f"K4 {text} d={d}", {"weight": abs(found / truth - 1) < 10.0 ** (1 - digits)})


def advantage(rng, digits):
    (text, kernel), d, n = _analytic(rng), rng.randint(1, 3), rng.randint(3, 5)
    p, law = direct.cube_law(kernel, d, n)
    null = math.prod(np.ix_(*[[1 - p, p]] * law.ndim))
    found = rgg.patterns(text, n, d, vertices=n, latent="cube").advantage
    return Claims(f"advantage {text} n={n} d={d}", {"chi^2": abs(found / ((law - null) ** 2 / null).sum() - 1) < 1e-7})


def search(count=200):
    """Fixed kernels made of two or three powers, kinks and steps, with either sign."""
    parts = [*[f"t^{j}" for j in range(1, 7)], "abs(t)", "abs(t)^3", "t*abs(t)", "sign(t)", "sqrt(abs(t))", "relu(t)^2"]
    parts += ["sin(3*t)", "cos(2*t)", "tanh(t)^3", "sign(t)*abs(t)^(4/3)"]
    rng, best, unknown = random.Random(0), [], 0
    for _ in range(count):
        terms = [f"{rng.choice('+-')} {x}/{rng.randint(7, 12)}" for x in rng.sample(parts, rng.randint(2, 3))]
        rows = rgg.patterns(kernel := " ".join(["1/2", *terms])).rows
        best.append((rows[0].name, rgg.threshold(kernel).reach.test))
        unknown += sum(x.law is None for x in rows)
        if best[-1] != ("triangle", "triangle"):
            print(kernel, *best[-1])
    print(f"triangles lead for {best.count(('triangle', 'triangle'))} of {count} kernels; {unknown} graphs had no law")
