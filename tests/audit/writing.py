"""Cases of enclosures and of callables, against mpmath's own integrals."""

import mpmath

import rggtheory as rgg

from .verdicts import Claims


def _draw(rng):
    """A formula, the same in mpmath, and its breaks."""
    a, b, c = rng.randint(1, 12), rng.randint(-4, 4), mpmath.mpf(rng.randint(-12, 12)) / 32
    return rng.choice(
        [
            (f"logistic({a}*t + {b}/4 + 1/8)", lambda t: 1 / (1 + mpmath.exp(-a * t - b / 4 - 0.125)), []),
            (f"(1 + besselj(1, {a}*t + 1))/2", lambda t: (1 + mpmath.besselj(1, a * t + 1)) / 2, []),
            (f"1/4 + (t > {c})*(1 + t)/4", lambda t: 0.25 + (mpmath.mpf(t) > c) * (1 + t) / 4, [c]),
            (f"max(0, t - {c})^2/2", lambda t: max(0, mpmath.mpf(t) - c) ** 2 / mpmath.mpf(2), [c]),
        ]
    )


def _means(function, breaks, d):
    """p and lambda_1."""
    ends = sorted({-1, 1, *breaks, *[mpmath.mpf(j) / 8 for j in range(-7, 8)]})
    mass, p, first = (
        mpmath.quad(lambda t, g=g: g(t) * (1 - t * t) ** ((d - 3) // 2), ends, method="gauss-legendre")
        for g in (lambda t: 1, function, lambda t: function(t) * t)
    )
    return {"p": p / mass, "eigenvalues.1": first / mpmath.sqrt(p * (mass - p))}


def enclosures(rng, digits):
    (text, function, breaks), d, digits = _draw(rng), rng.choice([3, 5, 11, 41, 101]), min(digits, 20)
    claims = {}
    with mpmath.workdps(digits + 15):
        truth = _means(function, breaks, d)
        for kernel, kind in ((text, "proved"), (function, "estimated")):
            found = rgg.spectrum(kernel, d, degree=1, digits=digits, enclose=True).enclosures
            for key, x in truth.items():
                low, high = (mpmath.mpf(str(y)) for y in (found[key].low, found[key].high))
                claims[f"{kind} {key}"] = low <= x <= high and found[key].kind == kind
    return Claims(f"{text} d={d}", claims)
