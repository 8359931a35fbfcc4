"""`threshold`: up to which dimension a kernel's geometry can be detected, or recovered."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, cast

import sympy as sp

from ..arithmetic.answers import gather
from ..declaration import command
from ..errors import InputError
from ..formulas.quantities import Quantity, read_digits, read_vertices
from ..formulas.symbols import elementary
from ..grids import traced
from ..isolation import isolated
from ..kernels.kernel import KernelSource, Parameters
from ..latent import channel_of, read_model
from ..report.base import Report, View
from ..report.headlines import of_threshold
from ..report.threshold import thresholds_details, thresholds_report
from ..results import FrozenMap, Result, deferred
from ..thresholds.analysis import Analysis
from ..thresholds.criteria import CRITERIA, SCAN, TESTS, Criterion
from ..thresholds.evidence import TheoremCheck
from ..thresholds.phases import FurthestTest, Phase, ProvedBracket

if TYPE_CHECKING:
    from ..files.formats import ReadAs
    from ..thresholds.regions import Region
    from ..thresholds.variances import NormRatio


@dataclass(frozen=True, eq=False, repr=False)
class Threshold(Result):
    """The largest d at which one criterion holds."""

    criterion: str
    _criterion: Criterion = field(repr=False)
    _analysis: Analysis = field(repr=False)

    @deferred
    def law(self) -> sp.Expr | None:
        """Its leading term as n grows, constant included."""
        return self._analysis.outcome(self._criterion).law

    @deferred
    def value(self) -> sp.Expr | None:
        """The root at the given n."""
        return self._analysis.value(self._criterion).answer.value

    @deferred
    def critical_n(self) -> sp.Expr | None:
        """For given variances, which fix d: the n at which the criterion reaches 1."""
        return self._analysis.at_given_variances(self._criterion)[0].value

    @deferred
    def at_n(self) -> sp.Expr | None:
        """And the criterion's left side at the given n."""
        return self._analysis.at_given_variances(self._criterion)[1].value

    @deferred
    def degree(self) -> int | None:
        """The degree with the largest term: in the limit if that is known, and else at n."""
        return self._analysis.outcome(self._criterion).degree or self.degree_at_n

    @deferred
    def degree_at_n(self) -> int | None:
        root = self._analysis.value(self._criterion).root
        return None if root is None else root.degree

    @deferred
    def status(self) -> str:
        """`proved` if theorems give the law's order of growth on both sides, and `refuted` if another test provably
        detects at a larger order. It never speaks of the constant.
        """
        return self._analysis.evidence(self._criterion).status

    @deferred
    def proved_lower(self) -> sp.Expr | None:
        """The critical dimension is proved to be at least of this order."""
        return self._analysis.bracket(self._criterion, "lower")

    @deferred
    def proved_upper(self) -> sp.Expr | None:
        """And at most of this order. The symbol `polylog` stands for some power of log n."""
        return self._analysis.bracket(self._criterion, "upper")

    @deferred
    def refuted_by(self) -> str | None:
        """The theorem by which another test detects at a larger order."""
        return self._analysis.evidence(self._criterion).refuted_by

    @deferred
    def reason(self) -> str | None:
        """Why there is no law."""
        return self._analysis.outcome(self._criterion).reason

    @deferred
    def local_exponent_estimate(self) -> sp.Expr | None:
        """Where no law was derived: d log d / d log n from the numeric roots, at n or else at 10^6."""
        return self._analysis.local_exponent(self._criterion)

    @deferred
    def phases(self) -> tuple[Phase, ...]:
        """The law piece by piece, for a kernel with a symbolic exponent."""
        return self._analysis.phases(self._criterion) if self._analysis.symbol else ()

    @deferred
    def regions(self) -> tuple[Region, ...]:
        """The same in the plane of two exponents."""
        return () if self._analysis.symbol else cast(Any, self._analysis.phases(self._criterion))

    @deferred
    def brackets(self) -> tuple[ProvedBracket, ...]:
        """And so `proved_lower` and `proved_upper`."""
        return self._analysis.brackets(self._criterion)

    @deferred
    def theorems(self) -> tuple[TheoremCheck, ...]:
        return self._analysis.evidence(self._criterion).checks


@dataclass(frozen=True, eq=False, repr=False)
class FurthestReach(Result):
    """Of triangles, 4-cycles, wedges and the scan. The scan counts only while p stays away from 0 and 1."""

    _analysis: Analysis = field(repr=False)

    @deferred
    def among(self) -> tuple[str, ...]:
        """The tests that count for this kernel. With a symbolic exponent, the scan is named only if it ever leads."""
        return self._analysis.tests()

    @deferred
    def test(self) -> str | None:
        """By the order of its law, and the first of them in a tie. Where an order is not known, by the values at n."""
        return self._analysis.furthest_test

    @deferred
    def law(self) -> sp.Expr | None:
        return self._analysis.furthest_law()

    @deferred
    def value(self) -> sp.Expr | None:
        """That test's root at the given n."""
        return self.test and self._analysis.value(TESTS[self.test]).answer.value

    @deferred
    def phases(self) -> tuple[FurthestTest, ...]:
        """Piece by piece, for a kernel with a symbolic exponent."""
        return self._analysis.furthest_tests if self._analysis.symbol else ()

    @deferred
    def regions(self) -> tuple[Region, ...]:
        """The same in the plane of two exponents."""
        return () if self._analysis.symbol else cast(Any, self._analysis.furthest_tests)


@dataclass(frozen=True, eq=False, repr=False)
class Thresholds(Report):
    """The thresholds of a kernel, and its edge density and eigenvalues at d_test."""

    view = View(thresholds_report, of_threshold, "the regions of n and d", {"regions": "regions"}, thresholds_details)
    kernel: str
    latent: str
    channel: str
    place: str
    read_as: ReadAs | None
    n: sp.Expr | None
    digits: int
    exponent_symbol: sp.Symbol | None
    exponent_symbols: tuple[sp.Symbol, ...]
    d_test: Threshold
    d_est: Threshold
    four_cycle: Threshold
    wedge: Threshold
    scan: Threshold
    doubled_edge: Threshold
    reach: FurthestReach
    _analysis: Analysis = field(repr=False)

    @deferred
    def norm_ratio(self) -> NormRatio | None:
        """For unequal variances, the ratio of their norms that decides d_test."""
        return self._analysis.norm_ratio()

    @deferred
    def four_cycles_reach_further(self) -> bool | None:
        return self._analysis.four_cycles_reach_further()

    @deferred
    def four_cycles_reach_further_at_n(self) -> bool | None:
        return self._analysis.four_cycles_reach_further_at_n()

    @deferred
    def recovers(self) -> str | None:
        """What a spectral method starts to recover at d_est: the leading degree's polynomial of the inner products."""
        k = self.d_est.degree
        return None if k is None else "<x, y>" if k == 1 else f"P_{k}(<x, y>)"

    @deferred
    def is_even(self) -> bool:
        """Whether K(-t) = K(t). The inner products can then be recovered at no d, as their signs are lost."""
        return self._analysis.kernel.is_even

    @deferred
    def p(self) -> sp.Expr | None:
        """The edge density at n and d_test."""
        return self._analysis.at_the_root.p

    @deferred
    def p_limit(self) -> sp.Expr | None:
        """Its leading term as n grows."""
        return self._analysis.limiting_density()

    @deferred
    def solved(self) -> FrozenMap:
        """The parameter that a density fixed: a formula, or else its value at d_test."""
        numbers = dict(self._analysis.at_the_root.solved)
        return FrozenMap(numbers | {name: elementary(x) for name, x in self._analysis.solved.items()})

    @deferred
    def b(self) -> tuple[sp.Expr | None, ...]:
        """The leading term of b_k = d^k lambda_k at d_test, by degree."""
        return self._analysis.scaled_eigenvalues()

    @deferred
    def b_values(self) -> tuple[sp.Expr | None, ...]:
        """b_k at n and d_test."""
        return self._analysis.at_the_root.b

    @deferred
    def simplified(self) -> FrozenMap:
        """The laws that equations (5), (6) and (7) of Mao, Wu and Xu give, as `eq5`, `eq6` and `eq7`."""
        return FrozenMap(self._analysis.simplified())

    @deferred
    def assumptions(self) -> tuple[str, ...]:
        """What the laws assume of free parameters."""
        return self._analysis.assumptions()

    def kind_of(self, key: str, low: sp.Expr, high: sp.Expr) -> str | None:
        """A root is proved if the criterion is bounded on the right side of 1 at both ends, and at every larger d."""
        name, _, last = key.partition(".")
        if last != "value" or name == "norm_ratio":
            return None
        criterion = TESTS[str(self.reach.test)] if name == "reach" else getattr(self, name)._criterion
        return self._analysis.value(criterion).kind(low, high)

    @isolated
    def against_n(self) -> list[tuple[int, dict[str, sp.Expr | None]]]:
        """Each root to 3 digits, on a log scale of n: the curves of the figure. The scan's only where it leads."""
        if self._analysis.free:
            raise InputError("a figure needs numbers: set the kernel's parameters")
        if self._analysis.given_variances is not None:
            raise InputError("given variances fix d, so there is no figure of n against d: give a formula in i")
        low, high = min(100, int(self.n or 100)), min(max(10**8, 100 * int(self.n or 0)), 10**30)
        drawn = [x for x in CRITERIA if x != SCAN or self.reach.test == "scan"]

        def roots(n: int) -> dict[str, sp.Expr | None]:
            values: dict[str, sp.Expr | None] = {}
            with suppress(InputError):
                found = Analysis(self._analysis.space, self._analysis.given, n, 3)
                values.update((x.name, found.value(x).answer.value) for x in drawn)
            return values

        return traced(roots, low, high)

    def notes_on_values(self) -> tuple[str, ...]:
        """Those of the `notes` that need no law."""
        return tuple(gather((criterion.name, self._analysis.value(criterion).answer) for criterion in CRITERIA))

    @deferred
    def notes(self) -> tuple[str, ...]:
        return tuple(self._analysis.notes())


@command('--kernel "logistic(t)" -n 10000')
@isolated
def threshold(
    kernel: KernelSource,
    n: Quantity | None = None,
    *,
    digits: Quantity = 15,
    latent: str | None = None,
    channel: str | None = None,
    alpha: Any = None,
    covariance: Any = None,
    data: Any = None,
    params: Parameters = None,
    density: Quantity | None = None,
    **reading: Any,
) -> Thresholds:
    """Up to which dimension a kernel's geometry can be detected, or recovered.

    d_test is the largest d with n^3 tr(kappa^3)^2 >= 1, and d_est with n max lambda_k^2 >= 1. Other tests reach to
    four_cycle, with n^4 tr(kappa^4)^2 >= 1, and to scan, with n tr(kappa^2) >= d. reach is the furthest of all.

    Parameters
    ----------
    n
        The number of vertices; without it, laws only.

    Returns
    -------
    Thresholds
        Each as a law in n, with what is proved of it; and as a number at this n.

    Examples
    --------
    >>> found = threshold("logistic(t)", n=10_000).d_test
    >>> found.law, found.value, found.status
    (sqrt(2)*n**(3/4)/4, 353.180695723683, 'proved')
    """
    vertices, digits = None if n is None else read_vertices(n), read_digits(digits)
    read, space, _, read_as = read_model(
        kernel, params, density, latent, channel, None, digits, alpha=alpha, covariance=covariance, data=data, **reading
    )
    if params and "n" in map(str, params):
        raise InputError("n is no parameter here: it has an argument of its own")
    analysis = Analysis(space, read, vertices and vertices.p, digits)
    analysis.refuse_early()
    about = (
        read.text,
        space.name,
        channel_of(space),
        space.place,
        read_as,
        vertices,
        digits,
        analysis.symbol,
        tuple(analysis.symbols),
    )
    d_test, d_est, four_cycle, wedge, scan, doubled = (Threshold(x.equation, x, analysis) for x in CRITERIA)
    return Thresholds(*about, d_test, d_est, four_cycle, wedge, scan, doubled, FurthestReach(analysis), analysis)
