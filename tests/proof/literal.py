"""The paper's formulas as they are written: slow, and with no code of the package."""

from fractions import Fraction
from itertools import product
from math import factorial, prod


def double_factorial(m):
    return prod(range(m, 0, -2))


def rising(d, half):
    return prod(d + 2 * i for i in range(half))


def pairings(items):
    if not items:
        yield []
    for i in range(1, len(items)):
        for rest in pairings(items[1:i] + items[i + 1 :]):
            yield [(items[0], items[i]), *rest]


def partitions(items):
    if not items:
        yield []
        return
    for rest in partitions(items[1:]):
        yield [[items[0]], *rest]
        for i, block in enumerate(rest):
            yield [*rest[:i], [items[0], *block], *rest[i + 1 :]]


def degrees_of(edges, k):
    return [sum(edge.count(i) for edge in edges) for i in range(k)]


def centred(c, d):
    """The coefficients of K - p, and p."""
    p = sum(x * double_factorial(j - 1) / rising(d, j // 2) for j, x in enumerate(c) if j % 2 == 0)
    return [c[0] - p, *c[1:]], p


def coefficient(b, k, edges, d):
    """MWX (32), term by term. `edges` lists each edge as often as it occurs."""
    total = 0 * b[0]
    weights = [
        [(j + 2 * m, x * (factorial(j + 2 * m) // (2**m * factorial(m)))) for m, x in enumerate(b[j::2])]
        for j in degrees_of(edges, k)
    ]
    bottoms = [rising(d, half) for half in range(k * len(b))]
    for choice in product(*weights):
        powers, factors = zip(*choice, strict=True)
        total += prod(factors) / bottoms[sum(powers) // 2]
    return total / prod(factorial(edges.count(edge)) for edge in set(edges))


def expansion(b, k, d):
    """MWX (34): sorted edges -> coefficient, from every pairing."""
    found = {}
    for powers in product(range(len(b)), repeat=k):
        weight = Fraction(prod(b[j] for j in powers), rising(d, sum(powers) // 2))
        for pairing in pairings([i for i, j in enumerate(powers) for _ in range(j)]):
            edges = tuple(sorted(pair for pair in pairing if pair[0] != pair[1]))
            found[edges] = found.get(edges, 0) + weight
    return {edges: x for edges, x in found.items() if x}


def gaussian_moment(edges, d):
    """MWX (41), over every partition of the edges."""
    total = 0
    for partition in partitions(edges):
        term = prod(d - i for i in range(len(partition)))
        for block in partition:
            ends = [i for edge in block for i in edge]
            term *= prod(0 if ends.count(i) % 2 else double_factorial(ends.count(i) - 1) for i in set(ends))
            if not term:
                break
        total += term
    return total
