"""Cases of the other commands, from families that have closed forms."""

import math
from fractions import Fraction
from itertools import combinations

import networkx as nx
from flint import arb, ctx

import rggtheory as rgg

from ..reference import ball, mean
from .case import Case
from .spectra import DIMENSIONS, bessel_trace, smooth

WHOLE_DIMENSIONS = [d for d in DIMENSIONS if d == int(d)]


class Exponential:
    """K = exp(a t - |a|). The mean of exp(<v, x>) over the sphere is 0F1(d/2; |v|^2/4)."""

    def __init__(self, rng, digits):
        self.rate, self.digits = Fraction(rng.choice([-1, 1]) * rng.randint(2, 30), 10), digits
        self.text = f"exp({self.rate}*t - {abs(self.rate)})"

    def product(self, d, count, square):
        """E of `count` factors K(<x_i, x>), where the sum of the x_i has this squared norm."""
        a = ball(abs(self.rate))
        return (a * a * square / 4).hypgeom_0f1(ball(d) / 2) * (-count * a).exp()

    def deviation(self, d):
        p = self.product(d, 1, 1)
        return (p * (1 - p)).sqrt()

    def trace(self, d, m):
        return bessel_trace(self.rate, d, m, self.digits + ctx.dps // 4) / self.deviation(d) ** m

    def diamond(self, d):
        p, a = self.product(d, 1, 1), ball(self.rate)
        integrand = smooth(lambda t, _: ((a * t - abs(a)).exp() - p) * (self.product(d, 2, 2 + 2 * t) - p * p) ** 2)
        return mean(integrand, d) / self.deviation(d) ** 5

    def triangles(self, n, d):
        s, cube = (1 - 2 * self.product(d, 1, 1)) / self.deviation(d), self.trace(d, 3)
        apart = self.trace(d, 4) + s * self.diamond(d) - cube * cube
        variance = math.comb(n, 3) * (1 + s**3 * cube - cube * cube) + 12 * math.comb(n, 4) * apart
        return {"mean": math.comb(n, 3) * cube, "variance": variance}


def root_near(function, shown):
    """By secants from the value shown, and then a proved change of sign."""
    a, gap = arb(str(shown)).mid(), arb(2) ** (-ctx.prec * 3 // 4 + 40)
    b = (a * (1 + arb(2) ** -20)).mid()
    for _ in range(40):
        if abs(b - a) < abs(b) * gap:
            break
        fa, fb = function(a).mid(), function(b).mid()
        a, b = b, (b - (fb * (b - a) / (fb - fa)).min(b / 8).max(-b / 8)).mid()  # one digit is a poor start
    low, high = (b * (1 - gap)).mid(), (b * (1 + gap)).mid()
    return low.union(high) if function(low) * function(high) < 0 else arb(0, math.inf)


def threshold(rng, digits):
    kernel, n = Exponential(rng, 4 * digits + 40), 10 ** rng.randint(4, 15) + rng.randint(0, 999)
    found = rgg.threshold(kernel.text, n, digits=digits)
    shown = {3: found.d_test.value, 4: found.four_cycle.value}

    def truth():
        return {m: root_near(lambda d, m=m: (n**m * kernel.trace(d, m) ** 2).log(), x) for m, x in shown.items()}

    return Case(f"threshold {kernel.text} n={n}", digits, shown, truth, 100)


def moment(rng, digits):
    kernel, d, m = Exponential(rng, digits), rng.choice(WHOLE_DIMENSIONS), rng.randint(3, 8)
    shown = {name: rgg.moment(name, d=d, kernel=kernel.text, digits=digits).moment for name in (f"C{m}", "diamond")}
    return Case(
        f"moment {kernel.text} d={d}",
        digits,
        shown,
        lambda: {f"C{m}": kernel.trace(d, m), "diamond": kernel.diamond(d)},
        6 * d.bit_length(),
    )


def power(rng, digits):
    kernel, d, n = Exponential(rng, digits), rng.choice(WHOLE_DIMENSIONS), rng.choice([10, 300, 10**4, 10**7])
    found = rgg.power(kernel.text, n=n, d=d, digits=digits)
    shown = {"mean": found.mean, "variance": found.variance}
    return Case(f"power {kernel.text} n={n} d={d}", digits, shown, lambda: kernel.triangles(n, d), 3 * d.bit_length())


def power_for_d(rng, digits):
    digits = min(digits, 30)
    kernel, n, chance = Exponential(rng, 4 * digits + 40), 10 ** rng.randint(5, 12), Fraction(rng.randint(6, 99), 100)
    found = rgg.power(kernel.text, n=n, power=chance, digits=digits)

    def at(d):
        return kernel.triangles(n, Fraction(str(d.mid().fmpq())))

    def miss(d):
        mean, variance = at(d).values()
        critical = (arb(1) / 10).erfcinv() * arb(2 * math.comb(n, 3)).sqrt()
        return ((critical - abs(mean)) / (2 * variance).sqrt()).erfc() / 2 - ball(chance)

    def truth():
        if not (d := root_near(miss, found.d)).is_finite():
            return dict.fromkeys(shown, d)
        low, high = at(d.lower()), at(d.upper())
        return {"d": d} | {key: low[key].union(high[key]) for key in low}

    shown = {"d": found.d, "mean": found.mean, "variance": found.variance}
    return Case(f"power {kernel.text} n={n} power={chance}", digits, shown, truth, 100)


def wick(rng, digits):
    """The coefficient of <x_1, x_2>^m in 0F1(d/2; a^2 (k + 2 <x_1, x_2>)/4)."""
    a, d = Fraction(rng.randint(1, 30), 10), rng.choice(WHOLE_DIMENSIONS)
    k, m = rng.randint(2, 8), rng.randint(1, 4)
    found = rgg.wick(f"exp({a}*t)", k, ",".join(["1-2"] * m), d=d, raw=True, digits=digits)

    def truth():
        square, half = ball(a * a), ball(d) / 2
        return {"a": (square / 2) ** m / (math.factorial(m) * half.rising(m)) * (k * square / 4).hypgeom_0f1(half + m)}

    return Case(f"wick exp({a}*t) k={k} m={m} d={d}", digits, {"a": found.a}, truth)


def ratios(rng, digits):
    s, d, shift = Fraction(rng.randint(1, 40), 17), 10 ** rng.randint(1, 18) + rng.randint(0, 9), rng.randint(0, 50)
    text = f"(i + {shift})^(-{s})"
    found = rgg.anisotropic(text, d, digits=digits)

    def truth():
        two, three, four = (ball(m * s).zeta(shift + 1) - ball(m * s).zeta(d + shift + 1) for m in (2, 3, 4))
        return {"dim3": two**3 / three**2, "dim4": two**2 / four}

    return Case(f"anisotropic {text} d={d}", digits, {"dim3": found.dim3, "dim4": found.dim4}, truth)


def cutoff(rng, digits):
    """With each variance twice, the inner product is a sum of Laplace variables."""
    b, p = Fraction(rng.randint(1, 9), 10), Fraction(rng.randint(1, 4), 10 ** rng.choice([1, 1, 2, 6, 30]))
    found = rgg.anisotropic(f"1,1,{b},{b}", p=p, digits=digits).cutoff

    def miss(t):
        return (((-t).exp() - ball(b * b) * (-t / ball(b)).exp()) / ball(2 * p * (1 - b * b))).log()

    return Case(f"cutoff b={b} p={p}", digits, {"cutoff": found}, lambda: {"cutoff": root_near(miss, found)}, 60)


def distance(rng, digits):
    gamma, beta = Fraction(rng.randint(1, 10), 10), Fraction(rng.randint(1, 60), 7)
    d = rng.choice(WHOLE_DIMENSIONS)
    wedge, triangle = (rgg.distance(gamma, beta, d=d, graph=name, digits=digits) for name in ("wedge", "triangle"))

    def truth():
        def chance(edges, *laplacian):
            return ball(gamma) ** edges * math.prod(1 + x * ball(beta / d) for x in laplacian) ** (-ball(d) / 2)

        p, two, three = chance(1, 2), chance(2, 1, 3), chance(3, 3, 3)
        deviation = (p * (1 - p)).sqrt()
        return {"p": p, 2: (two - p * p) / deviation**2, 3: (three - 3 * p * two + 2 * p**3) / deviation**3}

    shown = {"p": wedge.p, 2: wedge.moment, 3: triangle.moment}
    return Case(f"distance {gamma} {beta} d={d}", digits, shown, truth, 4 * d.bit_length())


def detect(rng, digits):
    n = rng.randint(12, 30)
    graph = nx.gnm_random_graph(n, rng.randint(n, n * (n - 1) // 3), seed=rng.randrange(10**6))
    p = Fraction(graph.number_of_edges(), math.comb(n, 2))
    total = sum(math.prod(graph.has_edge(*e) - p for e in combinations(x, 2)) for x in combinations(graph, 3))
    found = rgg.detect(graph, digits=digits)
    return Case(
        f"detect n={n} p={p}",
        digits,
        {"count": found.signed_triangles, "z": found.z},
        lambda: {"count": ball(total), "z": ball(total) / ball(math.comb(n, 3) * (p - p * p) ** 3).sqrt()},
    )
