"""The best alternatives that a researcher could write in an afternoon, tuned in their own favour."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import mpmath
import sympy as sp
from flint import acb, arb, ctx

Kernel = Callable


class Broken(NamedTuple):
    """A kernel with one break, at 1/`inverse_cut`. None stands for a side on which it is zero."""

    below: Kernel | None
    above: Kernel
    inverse_cut: int


def _reach(d: float, degree: int, bits: int) -> float:
    """The angle from the equator beyond which the weight is negligible, even against P_k."""
    return math.acos(2 ** (-(bits + degree) / (d - 2))) if d > 2 else math.pi / 2


def _gegenbauer(k: int, d, t):
    previous, current = 1, t
    for j in range(1, k):
        previous, current = current, ((2 * j + d - 2) * t * current - j * previous) / (j + d - 2)
    return current if k else 1


def arb_projection(kernel: Kernel, d: arb, k: int, reach: float) -> arb:
    """E K(T) P_k(T), by one `acb.integral` in the angle, cut to where the mass is."""
    power = acb(d - 2)
    whole = d.is_integer() and d < 1000

    def integrand(kernel: Kernel, angle: acb, analytic: bool) -> acb:
        t, cosine = angle.sin_cos()
        weight = cosine ** int(d.unique_fmpz() - 2) if whole else (power * cosine.log(analytic=analytic)).exp()
        return kernel(t) * _gegenbauer(k, d, t) * weight

    end = arb(reach) if reach < 1.57 or not whole else arb.pi() / 2
    scale = ((d / 2).lgamma() - ((d - 1) / 2).lgamma()).exp() / arb.pi().sqrt()
    parts = [(kernel, -end, end)]
    if isinstance(kernel, Broken):
        cut = (1 / arb(kernel.inverse_cut)).asin()
        parts = [(kernel.below, -end, cut), (kernel.above, cut, end)]
    return sum(acb.integral(partial(integrand, f), low, high).real for f, low, high in parts if f) * scale


def arb_eigenvalues(kernel: Kernel, d: int | arb, degrees: list[int], precisions: list[int]) -> list[arb]:
    """Those of kappa, each degree at its own precision; degree 0 comes first."""
    found = []
    for k, bits in zip([0, *degrees], precisions, strict=True):
        with ctx.workprec(bits + 2 * int(float(d)).bit_length() * (k == 0)):
            found.append(arb_projection(kernel, arb(d), k, min(_reach(float(d), k, bits), math.pi / 2)))
    with ctx.workprec(max(precisions)):
        return [x / (found[0] * (1 - found[0])).sqrt() for x in found[1:]]


def least_precisions(kernel: Kernel, d: int | arb, degrees: list[int], truth: list[arb], digits: int) -> list[int]:
    """For each degree, the least precision, in steps of 8 bits, at which the midpoint has that many right digits."""
    start = math.ceil(digits * math.log2(10))
    found = [start + 16]
    for k, value in zip(degrees, truth, strict=True):
        bits = start
        while True:
            (x,) = arb_eigenvalues(kernel, d, [k], [found[0], bits])
            with ctx.workprec(2 * bits):
                if abs(x.mid() / value - 1) < arb(10) ** (1 - digits):
                    break
            bits += 8
        found.append(bits)
    return found


def mpmath_eigenvalues(kernel: Kernel, d: int, degrees: list[int], precisions: list[int]) -> list:
    """The same integrals by `mpmath.quad`, in eight panels."""
    found = []
    for k, bits in zip([0, *degrees], precisions, strict=True):
        with mpmath.workprec(bits + d.bit_length()):
            reach = min(mpmath.mpf(_reach(d, k, bits)), mpmath.pi / 2)

            def integrand(angle, k=k):
                cosine, t = mpmath.cos_sin(angle)
                return kernel(t) * _gegenbauer(k, d, t) * cosine ** (d - 2)

            scale = mpmath.gamma(mpmath.mpf(d) / 2) / mpmath.gamma(mpmath.mpf(d - 1) / 2) / mpmath.sqrt(mpmath.pi)
            found.append(mpmath.quad(integrand, mpmath.linspace(-reach, reach, 9)) * scale)
    with mpmath.workprec(max(precisions)):
        return [x / mpmath.sqrt(found[0] * (1 - found[0])) for x in found[1:]]


def arb_threshold(kernel: Kernel, n: int, degrees: list[int], start: float, bits: int) -> arb:
    """d_test, by a secant search in log d and the logarithm of the criterion."""

    def miss(u: arb) -> arb:
        d = u.exp().mid()
        values = [x.mid() for x in arb_eigenvalues(kernel, d, degrees, [bits] * (len(degrees) + 1))]
        counts = [(d + 2 * k - 2) * (d - 1).rising(k - 1) / math.factorial(k) for k in degrees]
        return (n**3 * sum(count * x**3 for count, x in zip(counts, values, strict=True)) ** 2).log().mid()

    with ctx.workprec(bits):
        a, b = arb(start).log().mid(), arb(start * 1.01).log().mid()
        fa = miss(a)
        while abs(b - a) > 1e-10:  # the next step is then past 15 digits
            fb = miss(b)
            a, b, fa = b, (b - fb * (b - a) / (fb - fa)).mid(), fb
        return b.exp()


def sympy_eigenvalues(polynomial: sp.Expr, degree: int) -> list[sp.Expr]:
    """E K(T) P_k(T) in symbolic d. Monomials on [0, 1] are the form that `sympy.integrate` does fastest."""
    t, d = sp.Symbol("t"), sp.Symbol("d", positive=True)
    x, a = sp.symbols("x a", positive=True)
    moments: dict[int, sp.Expr] = {}

    def moment(j: int) -> sp.Expr:
        if j not in moments:
            integral = sp.integrate(x**j * (1 - x**2) ** (a - 1), (x, 0, 1), meijerg=True)
            moments[j] = sp.hyperexpand(integral).subs(a, (d - 1) / 2)
        return moments[j]

    found = []
    for k in range(degree + 1):
        terms = sp.Poly(polynomial * _gegenbauer(k, d, t), t).terms()
        found.append(sp.factor(sum(c * sp.gammasimp(moment(j) / moment(0)) for (j,), c in terms if j % 2 == 0)))
    return found
