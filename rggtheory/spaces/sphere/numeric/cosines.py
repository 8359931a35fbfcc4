"""Weighted sums against every P_k at once, by way of the Chebyshev polynomials T_j(cos x) = cos(jx).

With a = (d - 2)/2, P_k is a mean of the T_(k-2m), with weights in proportion to (a)_m (a)_(k-m) / (m! (k-m)!).
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import accumulate, chain
from operator import add, mul, sub
from typing import NamedTuple

from flint import arb, arb_mat, ctx
from gmpy2 import mpz

from ....arithmetic.balls import magnitude
from ...common.basis import Basis


class Samples(NamedTuple):
    """Points t >= 0, and the weighted sums and differences of f(t) and f(-t) there."""

    points: list[arb]
    even: list[arb]
    odd: list[arb]


def lost_bits(degree: int) -> int:
    """What the balls of `chebyshev_sums` widen by."""
    return 3 * math.isqrt(degree) + 8


def chebyshev_sums(samples: Samples, degree: int) -> list[arb]:
    """The sum of weight * f * T_j for each j <= degree.

    As 2 T_i T_j = T_(i+j) + T_(i-j), some sqrt(degree) short steps and as many long ones serve, in one matrix product.
    """
    points, even, odd = samples
    if degree < 2 or not points:
        return [sum(even, arb(0)), sum(map(mul, odd, points), arb(0)), *[arb(0)] * degree][: degree + 1]
    stride = 2 * math.isqrt(degree // 2)
    double = [4 * t * t - 2 for t in points]  # 2 T_2
    odd = list(map(mul, odd, points))
    evens = _rows(even, [x * y / 2 for x, y in zip(even, double, strict=True)], double, stride // 2)
    odds = _rows(odd, [x * (y - 1) for x, y in zip(odd, double, strict=True)], double, stride // 2)
    far = [t.chebyshev_t(stride) for t in points]
    long = _rows([arb(1)] * len(points), far, list(map(add, far, far)), degree // stride + 1)
    products = (arb_mat(long) * arb_mat(list(chain(*zip(evens, odds, strict=True)))).transpose()).entries()
    sums = products[:stride]
    for j in range(stride, degree + 1):
        sums.append(2 * products[j] - sums[j - 2 * (j % stride)] if j % stride else products[j])
    return sums


def _rows(first: list[arb], second: list[arb], factor: list[arb], count: int) -> list[list[arb]]:
    rows = [first, second]
    while len(rows) < count:
        rows.append(list(map(sub, map(mul, factor, rows[-1]), rows[-2])))
    return rows[:count]


def gegenbauer_sums(sums: list[arb], degrees: Iterable[int], sphere: Basis) -> list[arb]:
    """The same against P_k, for each of the degrees. The weights are symmetric, so half of them serve."""
    if sphere.exact == 2:
        return [sums[k] for k in degrees]
    a, steps = arb(sphere.exact / 2 - 1), range(len(sums) - 1)
    weights = list(accumulate(((a + m) / (m + 1) for m in steps), mul, initial=arb(1)))
    totals = list(accumulate(((2 * a + m) / (m + 1) for m in steps), mul, initial=arb(0.5)))
    halved = [sums[0] / 2, *sums[1:]]
    return [sum(map(mul, map(mul, halved[k::-2], weights), weights[k::-1])) / totals[k] for k in degrees]


def by_recurrence(samples: Samples, degrees: list[int], sphere: Basis) -> list[arb]:
    """The sums against P_k directly: quicker, where a narrow bump needs few points but many degrees.

    It runs in fixed point on R_k = weight * P_k / scale_k, for which R_(k+1) = 2t R_k - c_k R_(k-1).
    """
    bits, d = ctx.prec, sphere.d
    if any(k % 2 for k in degrees):
        pairs = [pair for t, x, y in zip(*samples, strict=True) for pair in ((t, (x + y) / 2), (-t, (x - y) / 2))]
    else:  # an even P_k is the same at -t
        pairs = list(zip(samples.points, samples.even, strict=True))
    mass = sum((abs(weight) for _, weight in pairs), arb(0))
    one, unit = arb(2) ** -bits, arb(2) ** (magnitude(mass) - bits)
    live = [(_fixed(2 * t / one), x) for t, weight in pairs if abs(x := _fixed(weight / unit)) > 1]
    doubles, previous = [x for x, _ in live], [x for _, x in live]
    current = [t * x >> bits for t, x in live]
    # Each step adds a few units of error, which grow at most linearly; and |P_k'| <= k^2.
    blur = mass * (max(t.rad() for t in samples.points) + 8 * one) + 4 * len(pairs) * unit + mass.rad()
    found, scale = [arb(int(sum(previous))) * unit + arb(0, blur)], arb(0.5)
    for k in range(1, max(degrees) + 1):
        found.append(arb(int(sum(current))) * scale * unit + arb(0, blur * (k + 1) ** 2))
        c = _fixed((4 / d if k == 1 else 4 * k * (d + (k - 3)) / ((d + (2 * k - 2)) * (d + (2 * k - 4)))) / one)
        previous, current = current, [t * x - c * y >> bits for t, x, y in zip(doubles, current, previous, strict=True)]
        scale *= (d + (2 * k - 2)) / (2 * (d + (k - 2)))
    return [found[k] for k in degrees]


def _fixed(x: arb) -> mpz:
    mantissa, exponent = map(int, x.mid().man_exp())
    return mpz(mantissa << exponent if exponent > 0 else mantissa >> min(-exponent, 1 << 30))
