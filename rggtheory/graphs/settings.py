"""Read the model that `simulate` and `sample` are given, with what theory predicts of it."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import sympy as sp
from flint import arb, ctx

from .. import limits
from ..errors import Exhausted, InputError
from ..files.formats import ReadAs, ReadOptions
from ..formulas.numbers import decimal_of
from ..formulas.quantities import Quantity, read_probability
from ..formulas.symbols import D, N, T
from ..gaussian.distance import BETA, DENSITY, GAMMA
from ..gaussian.distance_values import FormulaWriter, moment_of, read_parameters
from ..gaussian.edges import Edges, read_density
from ..gaussian.ratios import Ratios
from ..gaussian.reading import read_source
from ..gaussian.variances import Variances, norm
from ..inference.moments import CountMoments, Weights, doubled_edges, work_share
from ..kernels.kernel import KernelSource, require_numbers
from ..latent import read_model
from ..spaces.protocols import LatentSpace, Sketch, Spectrum
from ..spaces.registry import read_space, spectrum_on
from ..subgraphs.multigraph import Multigraph
from ..subgraphs.statistics import DOUBLED_EDGES, FOUR_CYCLES, STATISTICS, TRIANGLES, WEDGES, SubgraphCount
from . import models

_DIGITS, _BITS = 12, 44


@dataclass
class Theory:
    """The means and variances of the standardised counts, as far as they are known."""

    means: dict[SubgraphCount, arb] = field(default_factory=dict)
    variances: dict[SubgraphCount, arb] = field(default_factory=dict)
    recovery_signal: arb | None = None
    recovery_degree: int = 1


@dataclass(frozen=True)
class Setting:
    text: str
    model: models.Model
    d: sp.Expr | None
    theory: Callable[[SubgraphCount], Theory]  # given the statistic that is worth the most work
    notes: tuple[str, ...] = ()
    read_as: ReadAs | None = None


def read_setting(
    n: int, kernel: KernelSource | None, d: Quantity | None, reading: ReadOptions, **given: Any
) -> Setting:
    """The arguments that were given tell which model is meant."""
    arguments = {"kernel": kernel, "d": d, **reading._asdict(), **given, "params": given["params"] or None}
    named = {name for name, value in arguments.items() if value is not None}
    sources, of_kernel = {"alpha", "covariance", "data"}, {"d", "params", "density", "latent", "channel"}
    kinds = [  # what shows each model, what else it takes, and its reader
        ({"kernel"}, {*of_kernel, *sources, *reading._fields}, lambda: _of_kernel(n, kernel, d, given, reading)),
        (sources, {"d", "p", "params", *reading._fields}, lambda: _anisotropic(n, d, given, reading)),
        ({"gamma", "beta"}, {"d"}, lambda: _distance(n, d, given["gamma"], given["beta"])),
        ({"p"}, set(), lambda: _independent(n, given["p"])),
    ]
    cure = "a kernel and d; alpha, a covariance or data, and p; gamma, beta and d; or p alone, for G(n, p)"
    for marks, others, read in kinds:
        if named & marks and (unused := named - marks - others):
            raise InputError(f"{min(unused)} does not go with {min(named & marks)}. Give one model: {cure}")
        if named & marks:
            return read()
    raise InputError(f"give one model: {cure}")


def _require_dimension(latent: str | LatentSpace, d: Quantity | None, n: int) -> sp.Expr:
    if d is None:
        raise InputError("this model needs d, the dimension")
    read_space(latent).require_drawable(n, dimension := read_space(latent).dimension(d))
    return dimension


def _usable(density: sp.Expr | None) -> float:
    if density is None:
        raise InputError("the edge density of this model could not be computed")
    if not 1e-15 < (p := float(density)) < 1 - 1e-15:
        raise InputError("the edge density is within 1e-15 of 0 or 1, so every graph would be the same")
    return p


def _independent(n: int, given: Quantity) -> Setting:
    p = read_probability(given, "p")
    theory = Theory(dict.fromkeys(STATISTICS, arb(0)), {x: arb(x.copies(n)) for x in STATISTICS})
    return Setting(f"G(n, p) with p = {p}", models.Model(_usable(p), None), None, lambda _: theory)


def _of_kernel(
    n: int, kernel: KernelSource, d: Quantity | None, given: dict[str, Any], reading: ReadOptions
) -> Setting:
    sources = {name: given[name] for name in ("alpha", "covariance", "data")} | reading._asdict()
    options = (given[name] for name in ("params", "density", "latent", "channel"))
    read, points, d, read_as = read_model(kernel, *options, d, 15, **sources)  # type: ignore[call-arg]
    dimension, is_alike = _require_dimension(points, d, n), "homogeneous" in points.traits
    spectrum = spectrum_on(
        points, read.at(N, sp.Integer(n)), dimension, False, *(17, 1, 1) if is_alike else (11, 1, 0.2)
    )
    require_numbers(spectrum.kernel)

    def theory(tested: SubgraphCount) -> Theory:
        share = work_share(FOUR_CYCLES) / (1 if tested == FOUR_CYCLES else 10)
        brief = spectrum_on(points, spectrum.kernel, dimension, False, 17, 1, share)
        found = {x: CountMoments(brief if x == FOUR_CYCLES else spectrum, x, n).balls(_BITS) for x in STATISTICS}
        means, (size, k) = {key: x.mean(n) for key, x in found.items()}, spectrum.numeric.peak(_BITS)
        means[FOUR_CYCLES] = FOUR_CYCLES.copies(n) * spectrum.numeric.trace(4, _BITS)
        variances = {key: x.variance(n) for key, x in found.items()}
        if "channel" in points.traits:
            means[DOUBLED_EDGES], variances[DOUBLED_EDGES] = doubled_edges(spectrum, n, _BITS)
        return Theory(means, variances, n * size * size, k)

    place = f"the {points.name}" if is_alike and "channel" not in points.traits else points.place
    model = _kernel_model(read_space(points, dimension), spectrum, n)
    return Setting(
        f"the kernel {spectrum.kernel.text} on {place}", model, dimension, theory, tuple(spectrum.notes), read_as
    )


def _kernel_model(space: Any, spectrum: Spectrum, n: int) -> models.Model:
    if "channel" in space.traits:
        return models.NoisyModel(float(spectrum.numeric.density(56)), float(spectrum.d), space, spectrum.sketch())
    p = _usable(spectrum.density().value)
    if "unequal" not in space.traits:
        return models.KernelModel(p, float(spectrum.d), space, spectrum.sketch())
    variances = space.variances(spectrum.d)
    return models.UnequalModel(
        p, None, read_space("gaussian"), spectrum.sketch(), _listed(variances, variances.total(), n)
    )


def _listed(variances: Variances, unit: arb, n: int) -> tuple[tuple[float, int], ...]:
    groups = [group for group in variances.groups() if not group.is_negligible]
    if sum(group.listed for group in groups) * n <= limits.DRAWN:
        with suppress(Exhausted):
            listed = tuple((float(x / unit), count) for group in groups for x, count in group.atoms())
            if sum(min(count, n) for _, count in listed) * n <= limits.DRAWN:
                return listed
    raise InputError(
        f"there are too many distinct variances to draw: n times their number is limited to {limits.DRAWN}"
    )


def _anisotropic(n: int, d: Quantity | None, given: dict[str, Any], reading: ReadOptions) -> Setting:
    text, variances, *_, read_as = read_source(
        given["alpha"], given["covariance"], given["data"], d, sp.Integer(n), given["params"], reading
    )
    if variances is None or given["p"] is None:
        raise InputError("the anisotropic model needs p, and for a formula also d")
    edges = Edges(Ratios(variances, _DIGITS), read_density(given["p"]))
    p, unit = _usable(edges.p), norm(variances.groups())
    listed = _listed(variances, unit, n)

    def theory(tested: SubgraphCount) -> Theory:
        return Theory(
            {x: x.copies(n) * weight for x, weight in zip((WEDGES, TRIANGLES), edges.standardised, strict=True)}
        )

    step = Sketch((float(edges.cutoff_ball() / unit),), (sp.S.Zero, sp.S.One), {})
    model = models.UnequalModel(p, None, read_space("gaussian"), step, listed, float(unit.sqrt()))
    return Setting(
        f"Gaussian points with {text}, and p = {edges.p}",
        model,
        sp.Integer(variances.d),
        theory,
        variances.notes,
        read_as,
    )


def _distance(n: int, d: Quantity | None, gamma: Quantity | None, beta: Quantity | None) -> Setting:
    dimension = _require_dimension("sphere", d, n)
    values = () if gamma is None or beta is None else tuple(read_parameters(gamma, beta).values())
    if not values or not all(x.is_number for x in values):
        raise InputError("the distance kernel needs numbers for both gamma and beta")
    write = FormulaWriter({GAMMA: values[0], BETA: values[1], D: dimension}, None, 30)

    def weight(graph: Multigraph) -> arb:
        return arb(str(decimal_of(moment_of(graph, write).value, 30)))

    def theory(tested: SubgraphCount) -> Theory:
        with ctx.workprec(120):
            p = arb(str(decimal_of(write.write(DENSITY).value, 30)))
            edge, weights = (p, (1 - 2 * p) / (p * (1 - p)).sqrt(), arb(1)), cache(weight)
            found = {x: Weights.of(x, x.overlaps(False), edge, weights) for x in dict.fromkeys((TRIANGLES, tested))}
            means = {x: x.copies(n) * weights(x.canonical) for x in STATISTICS}
            return Theory(means, {key: x.variance(n) for key, x in found.items()})

    sketch = Sketch((), (values[0] * sp.exp(values[1] * (T - 1)),), {}, "dist")
    model = models.KernelModel(_usable(write.write(DENSITY).value), float(dimension), read_space("gaussian"), sketch)
    return Setting(f"the distance kernel with gamma = {values[0]} and beta = {values[1]}", model, dimension, theory)
