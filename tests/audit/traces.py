"""Higher traces of rough kernels at low d, where the eigenvalues have closed forms."""

from collections import defaultdict
from fractions import Fraction

import mpmath
from flint import acb, arb, ctx

import rggtheory as rgg

from ..reference import ball
from .case import Case


def _case(text, d, m, digits, truth):
    digits = min(digits, 20)
    shown = {"trace": rgg.spectrum(text, d, degree=1, digits=digits).traces[m]}
    return Case(f"{text} d={d} m={m}", digits, shown, lambda: {"trace": truth()})


def circle(rng, digits):
    """Steps, and perhaps the angle itself. lambda_k is a sum of waves over powers of k, so a trace is of polylogs."""
    turns, m, slope = rng.sample(range(1, 12), rng.randint(1, 3)), rng.randint(3, 6), rng.choice([0, 1])
    text = " + ".join(f"(t > cos({j}*pi/12))/{4 + i}" for i, j in enumerate(turns)) + " + acos(t)/(4*pi)" * slope

    def truth():
        waves = [
            ((side * j, 1), acb(0, -side) / (2 * arb.pi() * (4 + i))) for i, j in enumerate(turns) for side in (1, -1)
        ]
        waves += [((12, 2), 1 / (4 * arb.pi() ** 2)), ((0, 2), -1 / (4 * arb.pi() ** 2))] * slope
        product = {(0, 0): acb(1)}
        for _ in range(m):
            product, factors = defaultdict(acb), product
            for (i, a), x in factors.items():
                for (j, b), y in waves:
                    product[(i + j) % 24, a + b] += x * y
        roots = [(acb(j) / 12).exp_pi_i() for j in range(24)]
        zetas = {a: [arb(a).zeta(arb(k) / 24) / 24**a for k in range(1, 25)] for _, a in product}
        total = sum(x * roots[j * k % 24] * y for (j, a), x in product.items() for k, y in enumerate(zetas[a], 1))
        p = sum(arb(j) / (12 * (4 + i)) for i, j in enumerate(turns)) + arb(slope) / 8
        return 2 * total.real / (p * (1 - p)).sqrt() ** m

    return _case(text, 2, m, digits, truth)


def narrow(rng, digits):
    """A Gaussian bump or a steep probit in the angle, on the circle. Its Fourier coefficients are Gaussians."""
    beta, angle, m, is_bump = (
        rng.choice([30, 100, 300]),
        Fraction(rng.randint(8, 23), 10),
        rng.randint(3, 4),
        rng.random() < 0.5,
    )
    x = f"{beta}*({angle} - acos(t))"

    def truth():
        def value(k):
            sine, cosine = (k * ball(angle)).sin_cos()
            wave = cosine * (2 / arb.pi()).sqrt() / beta if is_bump else (sine / k if k else ball(angle)) / arb.pi()
            return wave * (-(arb(k) ** 2) / (2 * beta**2)).exp()

        total = sum(value(k) ** m for k in range(1, 12 * beta)) + arb(0, 1e-80)
        return 2 * total / (value(0) * (1 - value(0))).sqrt() ** m

    return _case(f"exp(-({x})^2/2)" if is_bump else f"probit({x})", 2, m, digits, truth)


def end_power(rng, digits):
    """Ratios of gammas, summed by mpmath's Abel-Plana formula: the one reference whose error is not bounded."""
    d, m, s = rng.choice([2, 3, 4, 5, 10]), rng.randint(3, 5), Fraction(rng.choice(["1/2", "3/2", "1/3", "1/4", "5/3"]))

    def truth():
        with mpmath.workprec(ctx.prec - 60):
            a = mpmath.mpf(s.numerator) / s.denominator
            p = mpmath.gammaprod([(d - 1) / 2 + a, d - 1], [(d - 1) / 2, d - 1 + a])

            def term(k):
                count = (d + 2 * k - 2) * mpmath.rf(k + 1, d - 3) / mpmath.factorial(d - 2)
                return count * (p * mpmath.gammaprod([k - a, d - 1 + a], [-a, k + d - 1 + a])) ** m

            total = mpmath.fsum(map(term, range(1, 8))) + mpmath.sumap(term, [8, mpmath.inf]).real
            return arb(total / (p * (1 - p)) ** (m / 2)) * arb(1, arb(2) ** (80 - ctx.prec))

    return _case(f"((1 - t)/2)^({s})", d, m, digits, truth)
