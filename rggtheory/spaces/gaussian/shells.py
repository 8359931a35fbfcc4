"""A kernel on Gaussian points, at the radii of one rule.

Between two radii it is a kernel on the sphere, with an eigenvalue for each degree. So each degree has a matrix in the
radii. Edges in series multiply these matrices. Edges in parallel multiply at the nodes of a rule in the angle. That
gives the weight of every graph with no K4 minor.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache, cached_property, lru_cache, partial, reduce
from itertools import islice, pairwise, product, repeat, starmap
from operator import add, itemgetter, mul
from typing import Any, cast

import sympy as sp
from flint import acb, arb, arb_mat, ctx

from ...arithmetic.algebras import COMPLEX, REAL
from ...arithmetic.balls import ZERO, as_fraction, power_of_two, rational
from ...arithmetic.nodes import Nodes, gauss_rule
from ...arithmetic.recurrences import GEGENBAUER
from ...formulas.cuts import LEFT, RIGHT, Cut
from ...formulas.evaluation import Values, as_function
from ...formulas.guarded import substitute
from ...formulas.pieces import Piece, is_smooth_as_written
from ...formulas.symbols import T
from ...kernels.kernel import Kernel
from ...kernels.line import pieces_on_line
from ...kernels.profile import Profile
from ...subgraphs.multigraph import Multigraph
from ...subgraphs.networks import reduced
from ..common.projection import Projection, Request, trace_terms
from ..common.routes import Reading
from ..registry import read_space
from ..sphere.numeric.sectors import monic_betas
from .radii import Radii

_SCALE, _SHIFT = sp.Dummy("scale"), sp.Dummy("shift")
_TAME = 2**10  # times the spread of K
Table = list[arb_mat]  # for each degree


class Shells:
    """Of K - p, with degrees up to `last`. It computes at the precision at which it was made."""

    def __init__(self, kernel: Kernel, values: Values, d: sp.Rational, radii: Radii, last: int, budget: float) -> None:
        self.kernel, self.values, self.d, self.radii, self.budget = kernel, values, d, radii, budget
        self.last, self.size, self.bits = min(last, 1) if d == 1 else last, len(radii.lengths), ctx.prec
        self._sphere = cast(Any, read_space("sphere", d).spectrum).numerics
        self.basis = self._sphere.basis_at(d)
        self.counts = self.basis.multiplicities(self.last + 1)[: self.last + 1]
        self.blur = ZERO  # how far the rule in the angle is off, relative to the kernel's spread
        self._readings, self.edge = cache(self._read), cache(self._edge)
        self.p, self.q = (self._mean(self._matrix(1, itemgetter(side))) for side in (0, 1))

    def _read(self, power: int) -> dict[tuple[int, int], Reading]:
        """Of K^power on each pair of radii.

        One rule in the angle serves all pairs, if on the likeliest and the last K is tame, or the sphere agrees.
        """
        formula, middle = self.kernel.formula**power, max(range(self.size), key=self.radii.chances.__getitem__)
        pairs = list(dict.fromkeys(self._pairs))
        if is_smooth_as_written(formula):
            found = self._by_rule(formula, pairs)
            chances = {self.radii.pair(i, i): self.radii.chances[i] ** 2 for i in (middle, self.size - 1)}
            doubted = [pair for pair in chances if not self._is_tame(formula, pair, found[pair])]
            gaps = [_gap(found[pair], self._by_routes(formula, pair, 2)) * chances[pair] for pair in doubted]
            if (blur := sum(gaps, ZERO)) < power_of_two(-self.last // 2):
                self.blur = self.blur.max(blur)
                return found
        self.afford(len(pairs) * (12000 + 300 * self.last))
        return {pair: self._by_routes(formula, pair, self.last) for pair in pairs}

    def _is_tame(self, formula: sp.Expr, pair: tuple[int, int], found: Reading) -> bool:
        """Whether K is analytic and small in a complex box as wide as the cosine's mass, so that rules converge."""
        (scale, shift), width = map(rational, self._line(pair)), min(1.5, math.sqrt(2 * self.bits / float(self.d)))
        box = acb(arb(0, width), arb(0, width)) * scale + shift
        values, rest = found.projection
        energy = sum([x * x * n for x, n in zip(values[1:], self.counts[1:], strict=True)], rest)
        return bool(abs(acb(as_function(formula, COMPLEX, self.values)(box)) - found.p) < _TAME * energy.sqrt())

    def _line(self, pair: tuple[int, int]) -> tuple[sp.Rational, sp.Rational]:
        """The kernel's variable is scale * cosine + shift."""
        r, s = (self.radii.lengths[i] for i in pair)
        return r * s, 1 - (r * r + s * s) / 2 if self.kernel.is_radial else sp.S.Zero

    def _by_routes(self, formula: sp.Expr, pair: tuple[int, int], last: int) -> Reading:
        (scale, shift), is_radial = self._line(pair), self.kernel.is_radial
        profile = Profile(_on_shells(formula, is_radial), {**self.values, _SCALE: scale, _SHIFT: shift})
        places, formulas = _pieces(formula, is_radial, tuple(self.values.items()), ctx.prec)
        places = [(x - rational(shift)) / rational(scale) for x in places]
        first, stop = sum(not x > -1 for x in places), sum(bool(x < 1) for x in places)
        cuts = [LEFT, *[Cut(as_fraction(x), {}) for x in places[first:stop]], RIGHT]
        parts = zip(pairwise(cuts), formulas[first:], strict=False)
        vars(profile)["pieces"] = [Piece(*ends, _on_shells(x, is_radial)) for ends, x in parts]
        numbers = self._sphere(self._sphere.solved_route.route_of(profile), self.basis, True, 0.3)
        return numbers.reading(self.bits - 32, min(last, self.last))

    def _by_rule(self, formula: sp.Expr, pairs: list[tuple[int, int]]) -> dict[tuple[int, int], Reading]:
        function, (rule, _, to_degrees) = as_function(formula, REAL, self.values), self._angles
        self.afford(len(pairs) * len(rule) * 60)
        radii = list(map(rational, self.radii.lengths))
        lines = [
            (radii[i] * radii[j], (1 - (radii[i] ** 2 + radii[j] ** 2) / 2) * self.kernel.is_radial) for i, j in pairs
        ]
        samples = [[function(scale * t + shift) for t, _ in rule] for scale, shift in lines]
        projections, found = (arb_mat(samples) * to_degrees.transpose()).tolist(), {}
        for pair, row, values in zip(pairs, samples, projections, strict=True):
            square = sum([x * x * chance for x, (_, chance) in zip(row, rule, strict=True)], ZERO)
            rest = square - sum([x * x * n for x, n in zip(values, self.counts, strict=True)], ZERO)
            found[pair] = Reading(values[0], 1 - values[0], Projection(values, rest))
        return found

    def afford(self, operations: float) -> None:
        Request(self.basis, self.bits, 0, 0, self.budget).afford(operations, self.bits)

    def _matrix(self, power: int, entry: Callable[[Reading], arb]) -> arb_mat:
        known = {pair: entry(x) for pair, x in self._readings(power).items()}
        return arb_mat(self.size, self.size, [known[pair] for pair in self._pairs])

    @cached_property
    def _pairs(self) -> list[tuple[int, int]]:
        return list(starmap(self.radii.pair, product(range(self.size), repeat=2)))

    def _mean(self, matrix: arb_mat, factors: list[arb] | None = None) -> arb:
        column = arb_mat(self.size, 1, list(map(mul, self.radii.chances, factors or repeat(1))))
        return (column.transpose() * matrix * column)[0, 0]

    def _edge(self, m: int) -> Table:
        """(K - p)^m, by the binomial theorem. An indicator is its own power."""
        table = [
            arb_mat(self.size, self.size, [(-self.p) ** m * (k == 0)] * self.size**2) for k in range(self.last + 1)
        ]
        for j in range(1, m + 1):
            power, factor = 1 if self.kernel.is_indicator else j, math.comb(m, j) * (-self.p) ** (m - j)
            for k in range(self.last + 1):
                table[k] += self._matrix(power, partial(_eigenvalue, k)) * factor
        return table

    def energy(self) -> arb:
        """E (K - p)^2, by Parseval's identity between each two radii."""

        def entry(x: Reading) -> arb:
            values, rest = x.projection
            return sum(trace_terms([x.p - self.p, *values[1:]], 2, self.basis), rest)

        return self._mean(self._matrix(1, entry))

    def harmonic(self, k: int) -> arb:
        """The Rayleigh quotient of a harmonic polynomial of degree k."""
        powers = [rational(r) ** k for r in self.radii.lengths]
        return self._mean(self.edge(1)[k], powers) / sum(
            (w * x * x for w, x in zip(self.radii.chances, powers, strict=True)), ZERO
        )

    def weight(self, graph: Multigraph) -> arb:
        """Of a connected graph. Vertices with one or two neighbours are averaged out, one after another."""
        around = {i: {j: self.edge(m) for j, m in row.items()} for i, row in graph.rows().items()}
        masses = dict.fromkeys(around, self.radii.chances)
        while len(around) > 1:
            vertex = min(around, key=lambda i: len(around[i]))
            (i, first), *others = around.pop(vertex).items()
            del around[i][vertex]
            if not others:
                message = first[0].transpose() * arb_mat(self.size, 1, masses[vertex])
                masses[i] = list(map(mul, masses[i], message.entries()))
                continue
            ((j, second),) = others
            del around[j][vertex]
            table = self._in_series(first, masses[vertex], second)
            if j in around[i]:
                table = self._in_parallel(table, around[i][j], is_last=len(around[i]) == 1 or len(around[j]) == 1)
            around[i][j], around[j][i] = table, [x.transpose() for x in table]
        return sum(masses[next(iter(around))], ZERO)

    def _in_series(self, first: Table, masses: list[arb], second: Table) -> Table:
        """Both start at the vertex between them."""
        self.afford(self.size**2 * (self.size / 4 + 4) * (self.last + 1))
        weights = [x for x in masses for _ in range(self.size)]
        return [
            a.transpose() * arb_mat(self.size, self.size, list(map(mul, b.entries(), weights)))
            for a, b in zip(first, second, strict=True)
        ]

    def _in_parallel(self, first: Table, second: Table, is_last: bool) -> Table:
        """If one end is left with no other edge, only degree 0 is needed."""
        if is_last:
            terms = (
                [x * y * n for x, y in zip(a.entries(), b.entries(), strict=True)]
                for a, b, n in zip(first, second, self.counts, strict=True)
            )
            return [reduce(add, (arb_mat(self.size, self.size, x) for x in terms))]
        self.afford(self.size**2 * (self.last + 12) * (self.last + 1))
        _, to_nodes, to_degrees = self._angles
        f, g = (to_nodes * arb_mat([x.entries() for x in table]) for table in (first, second))
        found = to_degrees * arb_mat(f.nrows(), f.ncols(), list(map(mul, f.entries(), g.entries())))
        return [arb_mat(self.size, self.size, row) for row in found.tolist()]

    @cached_property
    def _angles(self) -> tuple[Nodes, arb_mat, arb_mat]:
        """A rule in the cosine; from eigenvalues to values at the nodes, and back."""
        rule = gauss_rule(monic_betas(self.basis.exact, 1 if self.d == 1 else 3 * self.last // 2 + 2))
        rows = [list(islice(GEGENBAUER.polynomials(t, self.basis.d), self.last + 1)) for t, _ in rule]
        to_degrees = arb_mat([[x * chance for x in row] for row, (_, chance) in zip(rows, rule, strict=True)])
        return rule, arb_mat([list(map(mul, row, self.counts)) for row in rows]), to_degrees.transpose()


@lru_cache(maxsize=64)
def _pieces(formula: sp.Expr, is_radial: bool, values: tuple, bits: int) -> tuple[list[arb], list[sp.Expr]]:
    """They are found once, and only moved for each pair of radii."""
    return pieces_on_line(Kernel("", formula, variables="dist" if is_radial else "t", on_line=True), dict(values))


@lru_cache(maxsize=64)
def _on_shells(formula: sp.Expr, is_radial: bool) -> sp.Expr:
    return substitute(formula, {T: _SCALE * T + (_SHIFT if is_radial else 0)})


def _eigenvalue(k: int, reading: Reading) -> arb:
    return reading.projection.values[k] if k else reading.p


def _gap(found: Reading, truth: Reading) -> arb:
    pairs = list(zip((found.p, *found.projection.values[1:]), (truth.p, *truth.projection.values[1:]), strict=False))
    spread = sum((abs(y) for _, y in pairs[1:]), truth.projection.rest.abs_upper().sqrt())
    return (sum((abs(x - y) for x, y in pairs), ZERO) / spread).abs_upper()


def is_reducible(graph: Multigraph) -> bool:
    """Whether it has no K4 minor."""
    return all(reduced(block) is not None for block in graph.blocks())
