"""Rigorous reference values by Arb's integrator. Nothing here comes from rggtheory."""

import math
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from flint import acb, arb, ctx, fmpq


def ball(x):
    if isinstance(x, arb):
        return x
    x = Fraction(x)
    return arb(fmpq(x.numerator, x.denominator))


class Piecewise(NamedTuple):
    """formulas[i](t, analytic) holds between cuts[i - 1] and cuts[i]. `cuts()` gives balls at the current precision."""

    formulas: list
    cuts: object = list


def gegenbauer(k, d, t):
    previous, current = 1, t
    for j in range(1, k):
        previous, current = current, ((2 * j + d - 2) * t * current - j * previous) / (j + d - 2)
    return current if k else 1


def multiplicity(k, d):
    d = ball(d)
    return (d + 2 * k - 2) * (d - 1).rising(k - 1) / math.factorial(k)


def peak_density(d):
    return ((ball(d) / 2).lgamma() - ((ball(d) - 1) / 2).lgamma()).exp() / arb.pi().sqrt()


def mean(kernel, d, k=0, power=1):
    """E K(T)^power P_k(T) for |K| <= 1, in the angle. What is cut off is added to the radius."""
    dimension, bits = ball(d), ctx.prec - int(d).bit_length() - 24  # the power d - 2 costs these
    tolerance = arb(2) ** -bits
    reach = (arb(2) ** (-bits / (dimension - 2))).acos().mid() if d > 40 else arb.pi() / 2
    angles = [-reach, *[x.asin().max(-reach).min(reach) for x in kernel.cuts()], reach]
    total = arb(0, 1) * 4 * tolerance * (d > 40)
    for formula, (low, high) in zip(kernel.formulas, pairwise(angles), strict=True):

        def integrand(angle, analytic, formula=formula):
            t, cosine = angle.sin_cos()
            if d <= 100 and d == int(d):  # a logarithm's balls would be too wide this near a pole
                weight = cosine ** int(d - 2)
            else:
                weight = ((1 - t * t).log(analytic=analytic) * (dimension / 2 - 1)).exp()
            return acb(formula(t, analytic)) ** power * gegenbauer(k, dimension, t) * weight

        if formula is not nothing:
            total += acb.integral(integrand, low, high, rel_tol=tolerance, abs_tol=tolerance).real
    return total * peak_density(d)


def nothing(t, analytic):
    return 0


def step(cutoff):
    return Piecewise([nothing, lambda t, analytic: 1], lambda: [cutoff])


def cutoff_of_density(p, d):
    """Newton's method on log P(T > tanh u), and then a proof that the root lies in the ball returned."""
    if p > 0.5:
        return -cutoff_of_density(1 - p, d)
    u, final = ((2 * ball(p)) ** (-1 / ball(d - 1))).acosh().mid(), ctx.prec
    rough = 64 + 2 * int(d).bit_length() - 3 * int(math.log2(p))
    for bits in [rough] * 6 + [rough + final // 4] * 2 + [rough + final] * 3:
        with ctx.workprec(bits):
            mass = mean(step(u.tanh()), d)
            change = (mass / ball(p)).log() * mass * u.cosh() ** ball(d - 1) / peak_density(d)
            u = (u + change).mid()
    with ctx.workprec(bits):
        low, high = ((u + side * (8 * change.abs_upper() + arb(2) ** -final)).tanh() for side in (-1, 1))
        return low.union(high) if mean(step(low), d) > ball(p) > mean(step(high), d) else arb(0, 1)


def wrong_digits(shown, truth):
    """Whether a sympy number is off by more than one unit in its last place. None if the ball is too wide to tell."""
    if not shown.is_Float:
        if shown == 0:
            return not truth.contains(0)
        shown = shown.evalf(ctx.dps // 2)
    mantissa, _, exponent = str(shown).lstrip("-").partition("e")
    unit = arb(10) ** (int(exponent or 0) - len(mantissa.partition(".")[2]))
    gap = abs(arb(str(shown)) - truth)
    return False if gap <= unit else True if gap > unit else None
