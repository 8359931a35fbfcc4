"""Cases of roots, laws and statuses, for kernels that vary with d and n.

All are K = (1 + a t + b (t^2 - 1/d))/2, whose two eigenvalues have closed forms. The functions a and b are drawn as
text, which Python evaluates over numpy or mpmath for the reference.
"""

import math
from types import SimpleNamespace
from typing import NamedTuple

import mpmath
import numpy as np
import sympy as sp

import rggtheory as rgg

mp = mpmath.MPContext()
mp.dps = 120
NUMPY = SimpleNamespace(sin=np.sin, cos=np.cos, log=np.log, exp=np.exp, sqrt=np.sqrt, mpf=float)
CRITERIA = {"d_test": 3, "d_est": None, "four_cycle": 4}


class Claims(NamedTuple):
    """Each verdict that was shown, and whether the reference bears it out."""

    text: str
    shown: dict
    digits: int = 0

    def short(self):
        return []

    def wrong(self):
        return [key for key, holds in self.shown.items() if not holds]


class Quadratic(NamedTuple):
    a: str
    b: str

    @property
    def text(self):
        return f"(1 + ({self.a})*t + ({self.b})*(t^2 - 1/d))/2"

    def spectrum(self, n, d, lib):
        """Pairs of a multiplicity and an eigenvalue."""
        names = {name: getattr(lib, name) for name in ("sin", "cos", "log", "exp", "sqrt")} | {"n": lib.mpf(n), "d": d}
        a, b = (eval(x.replace("^", "**"), names) for x in self)
        return [(d, a / d), ((d - 1) * (d + 2) / 2, 2 * b / (d * (d + 2)))]

    def trace(self, m, n, d, lib=mp):
        return sum(count * x**m for count, x in self.spectrum(n, d, lib))

    def criterion(self, m, n, d, lib=mp):
        if m is None:
            return lib.mpf(n) * np.maximum(*[x * x for _, x in self.spectrum(n, d, lib)])
        return lib.mpf(n) ** m * self.trace(m, n, d, lib) ** 2


def _bisected(holds, low, high):
    for _ in range(70):
        middle = mp.sqrt(low * high)
        low, high = (middle, high) if holds(middle) else (low, middle)
    return low


def root(rng, digits):
    """The last of 400 000 dimensions at which the criterion holds lies next to the root."""
    low = rng.randint(5, 3000)
    waves = [f"sin({rng.randint(1, 6)}*log(d))", f"cos(sqrt(d)/{rng.randint(1, 9)})", f"exp(-(log(d/{low})*8)^2)"]
    waves += [f"(d > {low})*(d < {low + rng.randint(low // 20 + 1, low)})", f"(d - {low})/(d + {low})", "1", "0"]
    kernel = Quadratic(f"{rng.choice(waves[:5])}/2", f"{rng.choice([-1, 1])}*{rng.choice(waves)}/2")
    n = int(10 ** rng.uniform(2, 7))
    found, grid, shown = rgg.threshold(kernel.text, n, digits=12), np.geomspace(2, n, 400_000), {}
    for name, m in CRITERIA.items():
        value, above = getattr(found, name).value, np.flatnonzero(kernel.criterion(m, n, grid, NUMPY) >= 1)
        if value is None or not len(above):
            shown[name] = value is None and not len(above)
        else:
            ends = map(mp.mpf, grid[above[-1] : above[-1] + 2])
            shown[name] = abs(_bisected(lambda d, m=m: kernel.criterion(m, n, d) >= 1, *ends) / value - 1) < 1e-10
    return Claims(f"root {kernel.text} n={n}", shown)


def _scales(rng):
    """A kernel whose strength rises, falls or vanishes at powers of n; and those powers."""
    x, y = (rng.randint(1, 12) / 8 for _ in range(2))
    factors = ["1", "1", f"n^-{rng.randint(1, 4) / 8}", f"d^-{rng.randint(1, 4) / 4}", f"d/(d + n^{x})"]
    factors += [f"(n^{y}/(d + n^{y}))^2", f"(d - n^{x})/(d + n^{x})", f"(n^-0.25 + (d > n^{x})*(d < n^{y}))/2"]
    factors += [f"(1 - (d > n^{x})*(d < 2*n^{x}))", f"(d/(d + n^{y}))^4"]
    a, b = (f"{rng.choice(factors)}*{rng.choice(factors[:5])}/2" for _ in range(2))
    return Quadratic(a, rng.choice([b, f"-{b}", "0", "0"])), (x, y)


def _exponents(marks):
    return sorted({*[j / 64 for j in range(1, 210)], *marks, *[x + 1e-4 for x in marks]})


def law(rng, digits):
    """At n = 10^1000 the criterion holds just below the law, and nowhere above it."""
    (kernel, marks), n, shown = _scales(rng), 10**1000, {}
    found, grid = rgg.threshold(kernel.text), [mp.mpf(n) ** x for x in _exponents(marks)]
    for name, m in CRITERIA.items():
        part = getattr(found, name)
        if part.law is not None:
            d = mp.mpf(part.law.subs("n", sp.Float(10, 30) ** 1000).evalf(30))
            later = [d * 1.01, *[x for x in grid if x > d * 1.01]]
            shown[name] = kernel.criterion(m, n, d * 0.99) > 1 > max(kernel.criterion(m, n, x) for x in later)
        elif "does not grow" in part.reason:
            shown[name] = max(kernel.criterion(m, n, x) for x in grid) < 1
    return Claims(f"law {kernel.text}", shown or {"a reason": bool(found.d_test.reason)})


def status(rng, digits):
    """Where detection is proved the total variation is not tiny, and where the converse is, it is not near 1."""
    (kernel, marks), n, shown = _scales(rng), mp.mpf(10) ** 1000, {}
    found = rgg.threshold(kernel.text).d_test
    lower, upper = (
        default if x is None else float(sp.log(x.subs("n", sp.Float(10) ** 1000)).evalf()) / (1000 * math.log(10))
        for x, default in ((found.proved_lower, 0), (found.proved_upper, 9))
    )
    for x in _exponents(marks):
        two, three, four = (kernel.trace(m, n, n**x) for m in (2, 3, 4))
        if x < lower - 0.01:  # MWX (58), with eta at most tr kappa^2
            shown[f"detectable at n^{x}"] = n * two > 1 or n**3 * four > 1e-3
        if x > upper + 0.01:  # Chebyshev's inequality for triangles and for 4-cycles
            by_squares = n**4 * four**2 > 1e6 * (1 + n * two + n * n * four + n**3 * kernel.trace(6, n, n**x))
            shown[f"undetectable at n^{x}"] = n**3 * three**2 < 1e6 * (1 + n * four) and not by_squares
    return Claims(f"status {kernel.text}", shown or {"nothing proved": found.status == "conjectured"})


def bracket(rng, digits):
    """The package's own bounds on the total variation, at n = 10^24, on both sides of the proved bracket."""
    noise, part = (f"n^(-{rng.randint(0, 3)}/16)" for _ in range(2))
    kernel = rng.choice(
        [
            f"1/2 + {noise}*sign(t)/2",
            f"1/3 + {noise}*logistic({rng.randint(1, 3)}*t - 1)/2",
            f"exp({rng.randint(1, 3)}*(t - 1))",
            f"1 - (1 + {noise}*t)*{part}/4",
            f"1/2 + {noise}*(4^(1/3)*t/d^(2/3) - t^2 + 1/d)/4",
            f"1/2 + {noise}*(t^3 - 3*t/(d + 2))/4 + t/d^{rng.randint(1, 3)}/8",
            f"1/4 + {noise}*abs(t)/2",
        ]
    )
    found, n, shown = rgg.threshold(kernel).d_test, 10**24, {}
    for side, factor, key, limit in (("lower", 1e-3, "tv_upper", 0.5), ("upper", 1e3, "tv_lower", 0.01)):
        order = getattr(found, f"proved_{side}")
        if order is not None and (d := int(order.subs("n", n) * factor)) > 2:
            bound = getattr(rgg.power(kernel, n, d, digits=3), key)
            shown[f"{key} beyond the {side} end"] = bound > limit if side == "lower" else bound < limit
    return Claims(f"bracket {kernel}", shown)
