"""Cases on the cube, against sums over every point of the lattice in mpmath and whole numbers."""

import math
from itertools import product

import mpmath
import numpy as np

import rggtheory as rgg

from .verdicts import Claims

mp = mpmath.MPContext()
mp.dps = 200


def logistic(x):
    return 1 / (1 + mp.exp(-x))


def hard(p):
    def values(d):
        below, found = 0, []
        for j in range(d + 1):
            found.append(min(1, max(0, (mp.mpf(p[0]) * 2**d / p[1] - below) / math.comb(d, j))))
            below += math.comb(d, j)
        return found

    return values


def pointwise(f):
    """f takes the whole number s = d t, and d."""
    return lambda d: [mp.mpf(f(mp.mpf(d - 2 * j), d)) for j in range(d + 1)]


def draw_kernel(rng):
    a, b, c = rng.randint(1, 6), rng.randint(-3, 3), rng.randint(2, 9)
    return rng.choice(
        [
            (f"logistic({a}*t + {b}/2)", pointwise(lambda s, d: logistic(a * s / d + mp.mpf(b) / 2))),
            (f"logistic({a}*sqrt(d)*t + {b}/2)", pointwise(lambda s, d: logistic(a * s / mp.sqrt(d) + mp.mpf(b) / 2))),
            (f"logistic({100 * a}*t - {b})", pointwise(lambda s, d: logistic(100 * a * s / d - b))),
            (f"1/2 + t/{c + 2} - t^2/4", pointwise(lambda s, d: 0.5 + s / d / (c + 2) - (s / d) ** 2 / 4)),
            (f"hard(1/{c})", hard((1, c))),
            (f"hard({c}/{c + 1})", hard((c, c + 1))),
            (f"t > {b}/{5 * c}", pointwise(lambda s, d: 5 * c * s > b * d)),
            (f"t >= {b}/{5 * c}", pointwise(lambda s, d: 5 * c * s >= b * d)),
            (f"t > {a}/4/sqrt(d)", pointwise(lambda s, d: s > 0 and 16 * s * s > a * a * d)),
            (f"1/9 + (abs(t) <= {a}/3/sqrt(d))/2", pointwise(lambda s, d: mp.one / 9 + (9 * s * s <= a * a * d) / 2)),
            (f"abs(t - {b}/40)/2", pointwise(lambda s, d: abs(s / d - mp.mpf(b) / 40) / 2)),
            (f"1/4 + sqrt(abs(t))/{c}", pointwise(lambda s, d: 0.25 + mp.sqrt(abs(s) / d) / c)),
            ("1 - acos(t)/pi", pointwise(lambda s, d: 1 - mp.acos(s / d) / mp.pi)),
            (f"1/9 + (t >= 0)*exp(t)/{c + 2}", pointwise(lambda s, d: mp.one / 9 + (s >= 0) * mp.exp(s / d) / (c + 2))),
            (f"1/2 + sin({10 * a}*t + 1)/3", pointwise(lambda s, d: 0.5 + mp.sin(10 * a * s / d + 1) / 3)),
            (f"1/2 + t*sin({a}*log(d))/2", pointwise(lambda s, d: 0.5 + s / d * mp.sin(a * mp.log(d)) / 2)),
            (
                f"1/2 + sin(t)/4 + cos(pi*d*(1 - t)/2)/{c + 2}/sqrt(d)",
                pointwise(lambda s, d: 0.5 + mp.sin(s / d) / 4 + (-1) ** ((d - s) / 2) / (c + 2) / mp.sqrt(d)),
            ),
        ]
    )


def transform(values):
    """p, and every eigenvalue of kappa. The sum of C(d, j) K_j (1 - z)^j (1 + z)^(d - j) has N_k E K Q_k at z^k."""
    d, unit = len(values) - 1, 2**500
    total, power = np.zeros(d + 1, object), np.zeros(d + 1, object)
    power[0] = 1
    for j, x in enumerate(values):
        total[1:] = total[1:] + total[:-1]
        total += power * (int(x * unit) * math.comb(d, j))
        power[1:] = power[1:] - power[:-1]
    means = [mp.mpf(x) / (unit * 2**d * math.comb(d, k)) for k, x in enumerate(total)]
    if not 0 < (p := means[0]) < 1:
        return p, None
    return p, [0, *[x / mp.sqrt(p * (1 - p)) for x in means[1:]]]


def trace(eigenvalues, m):
    return sum(math.comb(len(eigenvalues) - 1, k) * x**m for k, x in enumerate(eigenvalues))


def agrees(found, truth, digits):
    if found is None:
        return abs(truth) < 1e-100
    return abs(mp.mpf(found.evalf(digits + 9)) - truth) <= abs(truth) * mp.mpf(10) ** (1 - digits) + 1e-140


def spectrum(rng, digits):
    (text, values), d = draw_kernel(rng), rng.choice([1, 2, 3, 8, 13, 40, 65, 90, 151, 400, 901])
    (p, eigenvalues), k, m = transform(values(d)), rng.randint(1, 9), rng.randint(2, 5)
    if eigenvalues is None or len(set(values(d))) == 1:
        return spectrum(rng, digits)
    found = rgg.spectrum(text, d, latent="cube", digits=digits, degree=9)
    pairs = {"p": (found.p, p), k: (found.eigenvalues[k], [*eigenvalues, *[0] * 9][k])}
    pairs[f"tr {m}"] = found.traces[m], trace(eigenvalues, m)
    return Claims(f"cube spectrum {text} d={d}", {key: agrees(*pair, digits) for key, pair in pairs.items()})


def over_all_points(values, edges):
    """E prod kappa, with the first point held still."""
    d, (p, _) = len(values) - 1, transform(values)
    kappa, total, order = [(x - p) / mp.sqrt(p * (1 - p)) for x in values], 0, 1 + max(map(max, edges))
    for x in product([0], *[range(2**d)] * (order - 1)):
        total += mp.fprod(kappa[(x[i] ^ x[j]).bit_count()] for i, j in edges)
    return total / 2 ** (d * (order - 1))


def moment(rng, digits):
    (text, values), d = draw_kernel(rng), rng.randint(2, 4)
    edges = rng.choice([[(0, 1), (1, 2), (2, 0), (0, 3), (3, 1)], [(0, 1), (0, 1), (1, 2), (2, 0)], [(0, 1)] * 3])
    if len(set(values(d))) == 1:
        return moment(rng, digits)
    found = rgg.moment(edges, d, kernel=text, latent="cube", digits=digits).moment
    return Claims(f"cube moment {text} d={d} {edges}", {"": agrees(found, over_all_points(values(d), edges), digits)})


def criteria(values, n):
    """In doubles, from the degrees within 12 of either end; or exactly, at low d."""
    d = len(values) - 1
    if d <= 60:
        eigenvalues = transform(values)[1] or [0]
        return n**1.5 * abs(trace(eigenvalues, 3)), n**0.5 * max(map(abs, eigenvalues)), n**2 * trace(eigenvalues, 4)
    j, kernel = np.arange(d + 1), np.array(values, float)
    weights = np.array([math.comb(d, i) / 2**d for i in range(d + 1)])
    p, rows = weights @ kernel, [np.ones(d + 1), 1 - 2 * j / d]
    for k in range(1, 12):
        rows.append(((d - 2 * j) * rows[k] - k * rows[k - 1]) / (d - k))
    centred = weights * (kernel - p) / math.sqrt(p * (1 - p))
    found = np.array([np.array(rows) @ x for x in (centred, centred * (-1) ** j)])
    counts = np.array([float(math.comb(d, k)) for k in range(13)])
    return n**1.5 * abs((counts * found**3).sum()), n**0.5 * abs(found).max(), n**2 * (counts * found**4).sum()


def root(rng, digits, top=200):
    """Every d up to the top is tried."""
    (text, values), n = draw_kernel(rng), rng.choice([5, 8, 12, 30, 100, 1000])
    found = rgg.threshold(text, n, latent="cube")
    shown = [x.value for x in (found.d_test, found.d_est, found.four_cycle)]
    table = {d: criteria(values(d), n) for d in range(1, top + 1)}
    claims = {}
    for i, value in enumerate(shown):
        largest = max((d for d, x in table.items() if x[i] >= 1 - 1e-12), default=None)
        claims[f"{i}: {value} for {largest}"] = value == largest or value is not None and bool(value > top)
    return Claims(f"cube root {text} n={n}", claims)


def law(rng, digits):
    """Each power law that is given is near the root at a large n."""
    text, n, claims = draw_kernel(rng)[0], 10**24, {}
    found = rgg.threshold(text, n, latent="cube", digits=3)
    for name in ("d_test", "d_est", "four_cycle"):
        part = getattr(found, name)
        if part.law is not None and part.value is not None:
            ratio = float(part.value / part.law.subs("n", n).evalf(20))
            claims[f"{name}: {ratio}"] = abs(ratio - 1) < (0.3 if "log(n)" in str(part.law) else 0.02)
    return Claims(f"cube law {text}", claims) if claims else law(rng, digits)
