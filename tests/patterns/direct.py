"""Weights and laws of small graphs by brute force. It shares no code with the package."""

import math
from itertools import combinations, product

import numpy as np
from scipy.special import roots_jacobi


def k4_by_gauss(kernel, d, order):
    """Three inner products and three partial correlations are independent, in dimensions d, d - 1 and d - 2."""

    def rule(dimension, count=order):
        x, w = roots_jacobi(count, (dimension - 3) / 2, (dimension - 3) / 2)
        return x, w / w.sum()

    x, w = rule(d, 4 * order)
    p = w @ kernel(x)

    def kappa(t):
        return (kernel(t) - p) / math.sqrt(p * (1 - p))

    def joined(u, v, rho):
        return u * v + np.sqrt((1 - u * u) * (1 - v * v)) * rho

    (t, first), (rho, second), (last, third) = map(rule, (d, d - 1, d - 2))
    t2, t3, t4, r23, r24, r34 = np.ix_(t, t, t, rho, rho, last)
    star = first * kappa(t)
    at_3, at_4 = (kappa(joined(t2, x, y)).reshape(order, order, order) * second for x, y in ((t3, r23), (t4, r24)))
    opposite = (kappa(joined(t3, t4, joined(r23, r24, r34))) @ third)[0]
    return np.einsum("a,b,c,abx,acy,bcxy->", star, star, star, at_3, at_4, opposite, optimize=True)


def cube_chances(kernel, d, n):
    """For each placing of n points, the first one fixed: the chance of each edge."""
    corners = np.array(list(product((1, -1), repeat=d)))
    gram, places = corners @ corners.T / d, np.indices((1, *[2**d] * (n - 1))).reshape(n, -1)
    return {pair: kernel(gram[places[pair[0]], places[pair[1]]]) for pair in combinations(range(n), 2)}


def cube_weight(kernel, d, edges):
    chances = cube_chances(kernel, d, max(map(max, edges)) + 1)
    p = chances[0, 1].mean()
    return math.prod((chances[edge] - p) / math.sqrt(p * (1 - p)) for edge in edges).mean()


def cube_law(kernel, d, n):
    """p; and the chance of every graph, with one axis for each pair."""
    chances = cube_chances(kernel, d, n)
    law = np.ones((len(chances[0, 1]), 1))
    for x in chances.values():
        law = (law[:, :, None] * np.stack([1 - x, x], axis=1)[:, None, :]).reshape(len(x), -1)
    return chances[0, 1].mean(), law.mean(axis=0).reshape([2] * len(chances))
