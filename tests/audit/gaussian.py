"""Cases on Gaussian points, against determinants and simulation."""

from collections import Counter

import mpmath
from flint import arb, ctx

import rggtheory as rgg

from ..gaussian import closed
from ..reference import wrong_digits
from .verdicts import Claims


def _checked(text, shown, truth, least):
    """Each value is right, and has at least so many digits."""
    claims = {
        key: x is not None and wrong_digits(x, arb(mpmath.nstr(y, 100))) is False
        for (key, x), y in zip(shown.items(), truth, strict=True)
    }
    return Claims(
        text, claims | {f"digits of {key}": x is not None and x._prec > 3.3 * least for key, x in shown.items()}
    )


@mpmath.workdps(200)
def isotropic(rng, digits):
    a, b, d = rng.randint(1, 6) / 2, rng.randint(1, 5) / 4, rng.choice([12, 30, 101, 10**4, 10**9, 10**15])
    is_radial, graph, digits = rng.random() < 0.5, rng.choice(list(closed.GRAPHS)), min(digits, 15 if d < 100 else 50)
    text, terms = f"(1 + cos({a}*t + {b}))/2", closed.wave(a, b)
    if is_radial:
        text, terms = f"exp(-{a}*dist^2/2)/2 + exp(-{b}*dist^2/2)/4", Counter({-a: 0.5}) + Counter({-b: 0.25})
    shown = {
        graph: rgg.moment(graph, d, kernel=text, latent="gaussian", digits=digits).moment,
        "p": rgg.spectrum(text, d, latent="gaussian", digits=digits).p,
    }
    with ctx.workprec(400):
        return _checked(f"{text} d={d}", shown, closed.weight(graph, terms, {1: d}, is_radial), digits)


@mpmath.workdps(60)
def unequal(rng, digits):
    sizes = [rng.choice([1, 2, 5, 20, 300, 10**6]) for _ in range(3)]
    variances = dict(zip(rng.sample(range(1, 12), 3), sizes, strict=True))
    alpha = " + ".join(f"{x}*({sum(sizes[:k])} < i <= {sum(sizes[: k + 1])})" for k, x in enumerate(variances))
    a, b, graph = rng.randint(1, 12) / 2, rng.randint(1, 5) / 4, rng.choice(["wedge", "triangle", "square"])
    text = f"(1 + cos({a}*t + {b}))/2"
    shown = {graph: rgg.moment(graph, sum(sizes), kernel=text, alpha=alpha, digits=8).moment}
    least = 7 if rgg.dim3(alpha, sum(sizes)) >= 10 else 1
    with ctx.workprec(200):
        return _checked(f"{text} {alpha}", shown, closed.weight(graph, closed.wave(a, b), variances)[:1], least)


def step(rng, digits):
    graph, cutoff = rng.choice(["wedge", "triangle", "square"]), rng.randint(1, 6) / 20
    alpha = {2: rng.randint(1, 4), 1: rng.randint(8, 12)} if rng.random() < 0.5 else {1: rng.randint(10, 16)}
    options = {"alpha": list(Counter(alpha).elements()), "digits": 3}
    p = float(rgg.threshold(text := f"t > {cutoff}", **options).p)
    mean, error = closed.simulated(graph, lambda x, y: (x * y).sum(axis=1) > cutoff, alpha, p)
    found = rgg.moment(graph, kernel=text, **options).moment
    return Claims(f"{graph} {text} {alpha}", {"weight": abs(found - mean) < 4.5 * error})
