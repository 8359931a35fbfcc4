"""The accuracy audit: python -m tests.audit [COUNT [SEED]]

Each case draws a kernel, a dimension, a degree and a number of digits. It compares p, that eigenvalue and tr kappa^2
with Arb's rigorous integrals; for an exponential kernel, also a higher trace with a sum of Bessel functions.
"""

import random
import sys
from fractions import Fraction

from flint import acb, arb, ctx

import rggtheory as rgg

from .reference import Piecewise, ball, cutoff_of_density, mean, multiplicity, step, wrong_digits

DIMENSIONS = (2, 3, 4, 5, 7, 10, 17, 30, 50, 100, Fraction(1001, 4), 784, 10**4, 10**6, 10**9, 10**12, 10**15, 10**20)
DIGITS = (1, 2, 3, 6, 15, 15, 15, 20, 30, 50, 80)


def smooth(function):
    return Piecewise([function])


def draw_kernel(rng, d):
    """A kernel as text and as balls, and the rate if it is an exponential."""
    a = Fraction(rng.choice([-1, 1]) * rng.randint(1, 40), rng.choice([2, 5, 10]))
    b, c = Fraction(rng.randint(-20, 20), 10), Fraction(rng.randint(1, 9), 10)
    # A cut within a few standard deviations of 0, or else the reference would need thousands of digits.
    tau = Fraction(rng.randint(-15, 15), 10) / (int(float(d) ** 0.5) + 1)
    p, j = rng.choice([Fraction(1, 10**30), Fraction(1, 10**8), Fraction(1, 100), c, 1 - c / 1000]), rng.randint(2, 60)

    def line(t):
        return ball(a) * t + ball(b)

    def cut(below, above):
        return Piecewise([below, above], lambda: [ball(tau)])

    x = f"(({a})*t + ({b}))"
    kernels = {
        f"logistic{x}": smooth(lambda t, _: 1 / (1 + (-line(t)).exp())),
        f"probit{x}": smooth(lambda t, _: (-line(t) / arb(2).sqrt()).erfc() / 2),
        f"(1 + tanh({a}*t))/2": smooth(lambda t, _: (1 + (ball(a) * t).tanh()) / 2),
        f"1/2 + {c}*sin{x}/2": smooth(lambda t, _: (1 + ball(c) * line(t).sin()) / 2),
        f"{c}/(1 + {x}^2)": smooth(lambda t, _: ball(c) / (1 + line(t) ** 2)),
        f"exp(-{x}^2)": smooth(lambda t, _: (-(line(t) ** 2)).exp()),
        f"exp({a}*t - {abs(a)})": smooth(lambda t, _: (ball(a) * t - ball(abs(a))).exp()),
        f"1/2 + atan{x}/pi": smooth(
            lambda t, on: (
                acb("nan")
                if on and not (1 + line(t) ** 2).sqrt(analytic=True).is_finite()
                else line(t).atan() / arb.pi() + 0.5
            )
        ),
        f"log(2 + {c}*t)/2": smooth(lambda t, on: (2 + ball(c) * t).log(analytic=on) / 2),
        f"sqrt((2 + {c}*t + t^2)/4)": smooth(lambda t, on: ((2 + ball(c) * t + t * t) / 4).sqrt(analytic=on)),
        f"1/2 + {c}*t/8 + t^{j}/4": smooth(lambda t, _: ball(c) * t / 8 + t**j / 4 + 0.5),
        f"logistic(sqrt(d)*t + ({b}))": smooth(lambda t, _: 1 / (1 + (-ball(d).sqrt() * t - ball(b)).exp())),
        f"logistic(1000*(t - ({tau})))": smooth(lambda t, _: (1 + (500 * (t - ball(tau))).tanh()) / 2),
        f"t >= {tau}": cut(lambda t, _: 0, lambda t, _: 1),
        f"1/8 + abs(t - ({tau}))/4": cut(
            lambda t, _: (ball(tau) - t) / 4 + 0.125, lambda t, _: (t - ball(tau)) / 4 + 0.125
        ),
        f"(t > {tau})*exp(t - 1)": cut(lambda t, _: 0, lambda t, _: (t - 1).exp()),
        f"hard({p})": lambda: step(cutoff_of_density(p, d)),
    }
    text = rng.choice(list(kernels))
    return text, kernels[text], a if text.startswith(f"exp({a}*t") else None


def bessel_trace(rate, d, m, digits):
    """The sum over k >= 1 of N_k (E exp(rate*(T - sign)) P_k)^m. Its terms end up falling faster than 1/k!."""
    a, half, total, k = ball(rate), ball(d) / 2, arb(0), 0
    while True:
        k += 1
        value = (a / 2) ** k / half.rising(k) * (a * a / 4).hypgeom_0f1(half + k) * (-abs(a)).exp()
        term = multiplicity(k, d) * value**m
        total += term
        if k > 2 * abs(rate) + 4 and abs(term) < abs(total) * arb(10) ** (-digits - 10):
            return total + arb(0, 1) * abs(term)


def audit_case(seed, digit_choices=DIGITS):
    """Returns the case, the keys with a wrong digit, those short of digits, and the number of values compared."""
    rng = random.Random(seed)
    d, k, digits, m = (
        rng.choice(DIMENSIONS),
        rng.choice([1, 1, 2, 3, 4, 5, 6, 9, 15, 24]),
        rng.choice(digit_choices),
        rng.randint(3, 6),
    )
    text, kernel, rate = draw_kernel(rng, d)
    result = rgg.spectrum(text, d, degree=k, digits=digits)
    shown = {"p": result.p, "eigenvalue": result.eigenvalues[k], "trace 2": result.traces[2]}
    shown |= {} if rate is None else {"trace": result.traces[m]}
    case, bits = f"{text} d={d} k={k} digits={digits}", 4 * digits + 100 + (k + 2) * int(d).bit_length() // 2
    bits += 2 * int(d).bit_length() + 300 * text.startswith("hard(1/10000000000")
    short = [key for key, x in shown.items() if x is None or x.is_Float and x._prec < 3.32 * digits]
    while bits < 20_000:
        with ctx.workprec(bits):
            balls = kernel() if callable(kernel) else kernel
            p = mean(balls, d)
            deviation = (p * (1 - p)).sqrt()
            truth = {
                "p": p,
                "eigenvalue": mean(balls, d, k) / deviation,
                "trace 2": (mean(balls, d, 0, 2) - p * p) / deviation**2,
            }
            truth |= {} if rate is None else {"trace": bessel_trace(rate, d, m, digits) / deviation**m}
            verdicts = {key: wrong_digits(x, truth[key]) for key, x in shown.items() if x is not None}
        if None not in verdicts.values():
            return case, [key for key, wrong in verdicts.items() if wrong], short, len(verdicts)
        bits *= 2
    raise AssertionError(f"the reference did not converge for {case}")


def main(count=200, seed=0):
    wrong = short = compared = 0
    for i in range(seed, seed + count):
        case, faults, lacking, values = audit_case(i)
        wrong, short, compared = wrong + len(faults), short + len(lacking), compared + values
        if faults or lacking:
            print(i, case, "wrong:", faults, "short:", lacking, flush=True)
    print(f"{count} cases, {compared} values: {wrong} with a wrong digit, {short} short of the digits asked for")
    return wrong > 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
