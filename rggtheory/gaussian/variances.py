"""The variances alpha of the anisotropic model, however many there are.

All that is computed from them needs a few of the largest one by one, and the rest only through their power sums. So
they come in groups of like size, and a group lists its members only when it is asked to.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from operator import mul

import sympy as sp
from flint import arb, ctx
from gmpy2 import mpq

from ..arithmetic.balls import EXACT, ZERO, magnitude
from ..errors import InputError
from ..formulas.numbers import sign, tight

Atom = tuple[arb, int]  # a value, and how often it occurs
_MOST_IRRATIONALS = 12


class Group:
    """The sum of its q-th powers is at most `count` * `reach`^q, errors and all. Each takes `effort` microseconds."""

    is_negligible = False

    def __init__(self, count: int, reach: arb, effort: float) -> None:
        self.count, self.reach, self.effort = count, reach, effort
        self.listed = count  # the most that `atoms` would give
        self._sums: dict[int, tuple[list[arb], Iterator[arb]]] = {}

    def sums(self, step: int, length: int) -> list[arb]:
        """Of the powers step, 2 step, ..., length * step."""
        known, later = self._sums.setdefault(step, ([], self._power_sums(step)))
        known += islice(later, max(0, length - len(known)))
        return known[:length]

    def _power_sums(self, step: int) -> Iterator[arb]:
        raise NotImplementedError

    def atoms(self) -> list[Atom]:
        raise NotImplementedError


class Variances:
    """`uncertainty` is log2 of the relative error that floating point leaves in each of the first power sums."""

    d: int
    uncertainty: float = EXACT
    notes: tuple[str, ...] = ()

    def groups(self) -> list[Group]:
        """At Arb's current precision."""
        raise NotImplementedError

    def power_sums(self) -> list[arb]:
        """Of the squares, cubes and fourth powers."""
        return [sum(column, arb(0)) for column in zip(*[group.sums(1, 4)[1:] for group in self.groups()], strict=True)]

    def total(self) -> arb:
        return sum((group.sums(1, 1)[0] for group in self.groups()), ZERO)

    def exact_sums(self) -> list[sp.Expr] | None:
        return None

    def isotropic_dimension(self) -> int | None:
        """How many are not zero, if those are all the same."""
        return None


class Atoms(Group):
    def __init__(self, atoms: list[Atom]) -> None:
        effort = len(atoms) * (0.4 + (ctx.prec / 1500) ** 1.6)
        super().__init__(sum(count for _, count in atoms), max(value.abs_upper() for value, _ in atoms), effort)
        self._atoms, self.listed = atoms, len(atoms)

    def _power_sums(self, step: int) -> Iterator[arb]:
        bases, terms = [x**step for x, _ in self._atoms], [arb(count) for _, count in self._atoms]
        while True:
            terms = list(map(mul, terms, bases))
            yield sum(terms, ZERO)

    def atoms(self) -> list[Atom]:
        return self._atoms


def norm(groups: list[Group]) -> arb:
    """|alpha|_2"""
    return sum((group.sums(2, 1)[0] for group in groups), arb(0)).sqrt().mid()


def by_octave(atoms: Iterable[Atom]) -> list[Group]:
    octaves = defaultdict(list)
    for atom in atoms:
        octaves[magnitude(atom[0])].append(atom)
    return [Atoms(members) for octave, members in octaves.items() if octave > EXACT]


class Listed(Variances):
    """Exact numbers, each with how often it occurs."""

    def __init__(self, counts: Mapping[sp.Expr, int]) -> None:
        signs = {value: sign(value, {}) for value in counts}
        for value, side in signs.items():
            if side not in (0, 1):
                raise InputError(f"the alpha are variances, and {value} is {'negative' if side else 'no real number'}")
        self.d, self.counts = sum(counts.values()), Counter({x: counts[x] for x in counts if signs[x]})
        if not self.counts:
            raise all_zero()

    def groups(self) -> list[Group]:
        return by_octave((tight(value, {}), count) for value, count in self.counts.items())

    def exact_sums(self) -> list[sp.Expr] | None:
        others = [(x, count) for x, count in self.counts.items() if not x.is_Rational]
        fractions = [(mpq(x.p, x.q), count) for x, count in self.counts.items() if x.is_Rational]
        length = sum(x.denominator.bit_length() for x, _ in fractions)
        if len(others) > _MOST_IRRATIONALS or length * len({x.denominator for x, _ in fractions}) > 10**8:
            return None
        sums = {q: sum((count * x**q for x, count in fractions), mpq(0)) for q in (2, 3, 4)}
        exact = {q: sp.Rational.from_coprime_ints(int(x.numerator), int(x.denominator)) for q, x in sums.items()}
        return [sp.Add(exact[q], *[count * x**q for x, count in others]) for q in sums]

    def isotropic_dimension(self) -> int | None:
        return self.counts.total() if len(self.counts) == 1 else None


def all_zero() -> InputError:
    return InputError("every variance is zero, so the points have no spread")
