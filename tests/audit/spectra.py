"""Cases of `spectrum`: p, one eigenvalue and tr kappa^2 by Arb's integrals, and an exponential kernel's traces."""

from fractions import Fraction

from flint import acb, arb

import rggtheory as rgg

from ..reference import Piecewise, ball, cutoff_of_density, mean, multiplicity, step
from .case import Case

DIMENSIONS = (2, 3, 4, 5, 7, 10, 17, 30, 50, 100, Fraction(1001, 4), 784, 10**4, 10**6, 10**9, 10**12, 10**15, 10**20)


def smooth(function):
    return Piecewise([function])


def draw_kernel(rng, d):
    """A kernel as text and as balls, and the rate if it is an exponential."""
    a = Fraction(rng.choice([-1, 1]) * rng.randint(1, 40), rng.choice([2, 5, 10]))
    b, c = Fraction(rng.randint(-20, 20), 10), Fraction(rng.randint(1, 9), 10)
    # A cut within a few standard deviations of 0, or else the reference would need thousands of digits.
    tau = Fraction(rng.randint(-15, 15), 10) / (int(float(d) ** 0.5) + 1)
    p, j = rng.choice([Fraction(1, 10**30), Fraction(1, 10**8), Fraction(1, 100), c, 1 - c / 1000]), rng.randint(2, 60)
    j = j if d < 10**5 else 2 + j % 7  # t^j is d^(-j/2), which the reference must resolve beside 1/2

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


def draw_corner(rng):
    """The same for hard corners, in dimensions where all of [-1, 1] counts."""
    c, e = Fraction(rng.randint(-99, 99), 100), rng.randint(3, 6)
    width, tiny = Fraction(1, 10 ** rng.randint(2, 4)), Fraction(1, 10**30)

    def band(outside, inside):
        return Piecewise([outside, inside, outside], lambda: [ball(c - width), ball(c + width)])

    kernels = {
        f"exp(-(1000*(t - ({c})))^2)": smooth(lambda t, _: (-((1000 * (t - ball(c))) ** 2)).exp()),
        f"1/2 + 1/(4 + (2000*(t - ({c})))^2)": smooth(lambda t, _: 1 / (4 + (2000 * (t - ball(c))) ** 2) + 0.5),
        f"logistic(10^{e}*(t - ({c})))": smooth(lambda t, _: (1 + (10**e // 2 * (t - ball(c))).tanh()) / 2),
        f"abs(t - ({c})) < {width}": band(lambda t, _: 0, lambda t, _: 1),
        f"1/3 + (abs(t - ({c})) < {width})*(1 + t)/4": band(lambda t, _: arb(1) / 3, lambda t, _: t / 4 + arb(7) / 12),
        f"{tiny}*logistic(3*t + ({c}))": smooth(lambda t, _: ball(tiny) / (1 + (-3 * t - ball(c)).exp())),
        f"1 - {tiny}*logistic(3*t + ({c}))": smooth(lambda t, _: 1 - ball(tiny) / (1 + (-3 * t - ball(c)).exp())),
    }
    text = rng.choice(list(kernels))
    return text, kernels[text], None


def spectrum(rng, digits):
    d = rng.choice(DIMENSIONS)
    return _case(rng, digits, d, *draw_kernel(rng, d))


def corner(rng, digits):
    return _case(rng, min(digits, 30), rng.choice(DIMENSIONS[:8]), *draw_corner(rng))


def _case(rng, digits, d, text, kernel, rate):
    k, m = rng.choice([1, 1, 2, 3, 4, 5, 6, 9, 15, 24]), rng.randint(3, 6)
    result = rgg.spectrum(text, d, degree=k, digits=digits)
    shown = {"p": result.p, "eigenvalue": result.eigenvalues[k], "trace 2": result.traces[2]}
    shown |= {} if rate is None else {"trace": result.traces[m]}

    def truth():
        balls = kernel() if callable(kernel) else kernel
        p = mean(balls, d)
        deviation = (p * (1 - p)).sqrt()
        return {
            "p": p,
            "eigenvalue": mean(balls, d, k) / deviation,
            "trace 2": (mean(balls, d, 0, 2) - p * p) / deviation**2,
        } | ({} if rate is None else {"trace": bessel_trace(rate, d, m, digits) / deviation**m})

    bits = (k + 6) * int(d).bit_length() // 2 + 300 * (str(10**30) in text)
    return Case(f"{text} d={d} k={k}", digits, shown, truth, bits)


def singular_end(rng, digits):
    """Ratios of gammas: by Rodrigues' formula for a power of 1 - t, and since 2 asin(t)/pi is sign o sign."""
    d, k, s = rng.choice(DIMENSIONS), rng.choice([1, 3, 5, 15]), Fraction(rng.randint(1, 20), 7) + Fraction(1, 14)
    is_power = rng.random() < 0.5
    text = f"((1 - t)/2)^({s})" if is_power else "acos(t)/pi"
    result = rgg.spectrum(text, d, degree=k, digits=digits)

    def truth():
        x, a = ball(d), ball(s)
        if is_power:
            p = ((x / 2 - 0.5 + a).lgamma() + (x - 1).lgamma() - (x / 2 - 0.5).lgamma() - (x - 1 + a).lgamma()).exp()
            value = p * (-a).rising(k) / (x - 1 + a).rising(k)
        else:
            logs = (x / 2).lgamma() + (arb(k) / 2).lgamma() - ((x + k) / 2).lgamma()
            p, value = arb(0.5), -(2 * logs).exp() / (2 * arb.pi() ** 2)
        return {"p": p, "eigenvalue": value / (p * (1 - p)).sqrt()}

    shown = {"p": result.p, "eigenvalue": result.eigenvalues[k]}
    return Case(f"{text} d={d} k={k}", digits, shown, truth, 2 * int(d).bit_length())
