"""A graph's weight under unequal variances, from a sum of a few waves that stands for the kernel.

K - p is fitted by cos(jhz) and sin(jhz), for j below some size, in the mean square of the law of Z. What the fit leaves
is orthogonal to the smooth function of an edge that the rest of the graph averages to, so it counts only in the second
order. For a rough kernel the coefficients would grow, and cancel; the root of the density then takes its place. For the
fit, the weight is a sum of values of the joint characteristic function.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

import numpy as np
from flint import arb

from ..subgraphs.multigraph import Multigraph
from .samples import KernelOnRule
from .transform import Array

_ROUGH_SIZE = 10  # from which coefficients may grow
_ROUNDING = 1e-15  # of the sum of the terms' sizes
_CHUNK = 30_000  # points


class Waves(NamedTuple):
    frequencies: Array
    cosines: Array
    sines: Array
    growth: float  # how far the terms pass the kernel's spread, and so cancel


def fitted(samples: KernelOnRule, size: int) -> Waves:
    """A short period misses the tails of Z, and a long one the high frequencies. The best balance is taken."""
    periods = math.sqrt(math.pi * size) * np.array([1, 1.2, 1.5, 2, 2.7])
    found = (_fit(samples, size, x, power) for x in periods for power in (1, 0.5)[: 1 + (size >= _ROUGH_SIZE)])
    return min(found, key=lambda x: x[0])[1]


def _fit(samples: KernelOnRule, size: int, half_period: float, power: float) -> tuple[float, Waves]:
    """With this power of the density for the weight; and a rough figure for the error that it will give."""
    w, is_inside = np.arange(size) * math.pi / half_period, samples.z < half_period
    roots = np.sqrt(samples.chances**power * samples.lengths ** (1 - power)) * (is_inside | (power == 1))
    (cosines, left), (sines, more) = (
        _least_squares(wave(np.outer(samples.z, w)) * roots[:, None], part * roots)
        for wave, part in ((np.cos, samples.even), (np.sin, samples.odd))
    )
    means, tail = samples.law.characteristic(w), samples.share_beyond(half_period)
    cosines[0] -= cosines @ means
    doubt = (left + more) * (means[-1] + math.sqrt(tail)) if power == 1 else (left + more) * means[-1] + 50 * tail
    growth = max(1, float((abs(cosines) + abs(sines)) @ means) / samples.spread)
    return doubt + _ROUNDING * (2 * growth) ** 4, Waves(w, cosines, sines, growth)


def _least_squares(basis: Array, values: Array) -> tuple[Array, float]:
    """With the share that is left."""
    found = np.linalg.lstsq(basis, values, 1e-9)[0]
    return found, float(np.linalg.norm(basis @ found - values) / (np.linalg.norm(values) or 1))


def cost(graph: Multigraph, size: int) -> float:
    """In microseconds."""
    points = size ** len(graph.edges) * 2 ** len(graph.cycle_basis())
    return points / len(_symmetries(graph)) * (graph.order**2 / 4 + 1) + points / 20


def weight_of(graph: Multigraph, waves: Waves, samples: KernelOnRule) -> arb:
    """Of a connected simple graph, in the samples' unit. Its radius is only that of rounding."""
    total = float(waves.cosines @ np.exp(-(waves.frequencies**2) / 2)) ** graph.size
    mass, is_bipartite = abs(total), all(x.bit_count() % 2 == 0 for x in graph.cycle_basis())
    for places, copies in _orbits(graph, len(waves.frequencies)):
        w, cosines, sines = (x[places] for x in waves[:3])
        normal = -(w * w).sum(axis=0) / 2
        products = {
            mask: np.where(_members(mask, graph.size)[:, None], sines, cosines).prod(axis=0) * copies
            for mask in graph.even_subgraphs()
        }
        for signs in _sign_classes(graph):
            matrices = np.zeros((len(copies), graph.order, graph.order))
            for (i, j, _), row, is_turned in zip(graph.edges, w, _members(signs, graph.size), strict=True):
                matrices[:, j, i] = -row if is_turned else row
            excess = samples.law.excess(np.linalg.eigvalsh(matrices), is_bipartite)
            joint = -np.exp(normal + excess) * np.expm1(-excess) / len(products)
            for mask, factor in products.items():
                terms = (joint * (-1j) ** mask.bit_count()).real * factor * (-1) ** (mask & signs).bit_count()
                total, mass = total + terms.sum(), mass + np.abs(terms).sum()
    blur = samples.blur * graph.size * max(abs(total), mass / min(waves.growth, 8) ** graph.size)
    return arb(float(total), float(mass * _ROUNDING + blur))


def _members(mask: int, size: int) -> Array:
    return np.array([bool(mask >> k & 1) for k in range(size)])


@lru_cache(maxsize=64)
def _sign_classes(graph: Multigraph) -> list[int]:
    """Turning a point about changes the signs of its edges, and nothing else. So only those of cycles count."""
    cycles = graph.cycle_basis()
    classes = {tuple((x & cycle).bit_count() % 2 for cycle in cycles): x for x in range(2**graph.size)}
    return list(classes.values())


@lru_cache(maxsize=64)
def _symmetries(graph: Multigraph) -> list[list[int]]:
    """As permutations of the edges."""
    places = {frozenset(edge[:2]): k for k, edge in enumerate(graph.edges)}
    images = ([frozenset((x[i], x[j])) for i, j, _ in graph.edges] for x in permutations(range(graph.order)))
    return [[places[edge] for edge in image] for image in images if set(image) == places.keys()]


def _orbits(graph: Multigraph, size: int) -> Iterator[tuple[Array, Array]]:
    """One choice of a wave for each edge from each orbit, and the orbit's length."""
    symmetries, powers = _symmetries(graph), size ** np.arange(graph.size)
    for start in range(0, size**graph.size, stride := _CHUNK * len(symmetries)):
        codes = np.arange(start, min(start + stride, size**graph.size))
        places, fixed = codes // powers[:, None] % size, np.zeros(len(codes))
        for symmetry in symmetries:
            images = powers[symmetry] @ places
            is_least = images >= codes
            codes, places, fixed = codes[is_least], places[:, is_least], (fixed + (images == codes))[is_least]
        if len(codes):
            yield places, len(symmetries) / fixed
