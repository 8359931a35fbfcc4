"""The reports of `power`, `simulate` and `detect`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import sympy as sp

from ..subgraphs.statistics import DOUBLED_EDGES, STATISTICS, read_statistic
from .files import reading
from .text import Block, formula, notes, number, place, rough, solved, table, wrapped

if TYPE_CHECKING:
    from ..jobs.detect import Detection, Dimension
    from ..jobs.power import Power
    from ..jobs.simulate import Measured, Simulation


def percent(share: sp.Expr) -> str:
    return f"{100 * float(share):.6g}%"


def power_report(result: Power) -> list[Block]:
    def show(value: sp.Expr | None) -> str:
        return number(value, result.digits)

    n, d, chance = formula(result.n), formula(result.d), show(result.power)
    answer = {
        "power": f"Power = {chance} at n = {n} and d = {d}",
        "n": f"n = {n} is the least that gives the power at d = {d}; it gives {chance}",
        "d": f"d = {d} is the largest that gives the power {chance} at n = {n}",
    }[result.solved_for]
    heading = wrapped(f"Kernel {result.kernel} on {result.place}") + reading(result.read_as)
    heading += solved(result.solved, result.digits)
    if result.n is None or result.d is None:
        return [heading, notes(result.notes)]
    rows = [
        [f"Signed {read_statistic(result.statistic).words}", "mean", "variance"],
        ["with geometry", show(result.mean), show(result.variance)],
        ["in G(n, p)", "0", formula(result.null_variance)],
    ]
    return [
        [*heading, f"Edge density p = {show(result.p)}"],
        [
            *wrapped(answer),
            f"That is by the normal approximation, for the one-sided test at level {percent(result.level)}.",
        ],
        table(rows),
        [
            f"Proved at this n and d: {rough(result.tv_lower)} <= total variation <= {rough(result.tv_upper)}",
            "No test's power passes its level by more than the total variation.",
            f"The lower end is by signed {read_statistic(result.tv_statistic).words}.",
            *[f"The upper end is from MWX (58): KL <= {formula(result.kl_upper)}"] * (result.kl_upper is not None),
        ],
        notes(result.notes),
    ]


def _row(name: str, x: Measured) -> list[str]:
    return [name, rough(x.observed), rough(x.standard_error, 2), rough(x.predicted)]


def simulation_report(result: Simulation) -> list[Block]:
    name, others = ("edge density", []) if result.doubled_edges is None else ("mean edge", [DOUBLED_EDGES])
    rows = [["", "observed", "standard error", "predicted"], _row(name, result.density)]
    for count in sorted(STATISTICS, key=lambda x: x.name != result.statistic) + others:
        found = getattr(result, count.plural)
        rows += [_row(f"{count.words}: {key}", getattr(found, key)) for key in ("power", "mean", "variance")]
    about = (
        f"The counts are signed and standardised. Each test is one-sided at level {percent(result.level)}, and its "
        "critical value and predicted power are by the normal approximation."
    )
    if result.recovery is not None:
        rows.append(_row("recovery: relative MSE", result.recovery.relative_mse))
        some = f", from the first {result.recovery.trials} graphs," * (result.recovery.trials < result.trials)
        about += f" The MSE{some} is near 2 when nothing is recovered."
        if (k := result.recovery.degree) > 1:
            about += f" It is of P_{k}(<x, y>), and not of <x, y>, as degree {k} has the largest eigenvalue."
        if result.recovery.signal is not None:
            about += f" Recovery sets in as n lambda_{k}^2 passes 1; here that is {rough(result.recovery.signal, 3)}."
    stopped = ", and then it was interrupted" if result.interrupted else ""
    where = "" if result.d is None else place(result.d)
    heading = (
        f"{result.trials} graphs on {result.n} vertices from {result.model}{where}, with seed {result.seed}{stopped}"
    )
    return [wrapped(heading) + reading(result.read_as), table(rows), wrapped(about), notes(result.notes)]


_SIDES = {
    "excess": "excess of signed triangles over",
    "deficit": "deficit of signed triangles against",
    "either": "difference in signed triangles from",
}
_COMMUNITIES = " Communities would give triangles too."
_WHY = {
    "deficit": "The test looks for a deficit, as the kernel's mean count is negative.",
    "either": "The test is two-sided, as the sign of the kernel's mean count depends on d.",
}


def _same_degrees(result: Detection) -> Block:
    if (found := result.same_degrees) is None:
        return []
    least = sp.Rational(1, found.draws + 1)
    p_value = f"{'at most ' if found.p_value == least else ''}{rough(found.p_value, 3)}"
    if found.p_value <= result.level:
        finding = "The graph has clustering beyond its degrees. Geometry gives that, and so do communities."
    elif found.p_value == least:
        finding = "There are too few draws to reach this level: give more."
    else:
        finding = "The graph has no significant clustering beyond its degrees."
    return wrapped(
        f"{finding} It has {result.triangles} triangles, and {found.draws} random graphs with the same degrees have "
        f"{rough(found.mean, 4)} on average: z = {rough(found.z, 3)}, p-value {p_value}."
    )


def _verdict(result: Detection, p_value: str) -> Block:
    is_significant = result.p_value is not None and bool(result.p_value <= result.level)
    is_excess = is_significant and result.departure == "excess"
    found = f"{'more' if is_excess else 'fewer'} signed triangles than"
    found = found if is_significant else f"no significant {_SIDES[result.alternative]}"
    lines = wrapped(
        f"The graph has {found} G(n, p): z = {rough(result.z)}, p-value {p_value}. {_WHY.get(result.alternative, '')}"
    )
    if result.departure is not None and not is_significant and result.alternative != "either":
        other = rough(getattr(result, f"{result.departure}_p_value"), 3)
        cause = "a decreasing kernel or a bipartite graph" if result.departure == "deficit" else "an increasing kernel"
        lines += wrapped(f"But it has a significant {result.departure} (p-value {other}), such as {cause} gives.")
    if result.degrees_rule_out:
        lines += wrapped(
            "But its degrees are so unequal that they alone rule out both G(n, p) and the spherical model "
            f"(p-value at most {formula(result.degree_p_value)}). So this says nothing about geometry."
        )
    elif result.departure is not None:
        lines += wrapped("Its degrees do not rule out the spherical model." + is_excess * _COMMUNITIES)
    return lines


def _dimension(found: Dimension) -> Block:
    lines = wrapped(f"With the kernel {found.kernel}:")
    if found.low is not None:
        interval = f"{percent(found.confidence)} interval {formula(found.low)} to {formula(found.high)}"
        lines += [f"  d = {formula(found.value)}, {interval}, by the normal approximation"]
    return [*lines, *(wrapped(f"{found.remark[0].upper()}{found.remark[1:]}.", "  ") if found.remark else [])]


def detection_report(result: Detection) -> list[Block]:
    how = (
        f"from {result.trials} simulated graphs"
        if result.trials
        else f"by the {result.method.replace('p', 'P')} approximation"
    )
    is_floor = (
        result.trials is not None
        and result.p_value is not None
        and result.p_value * (result.trials + 1) == (2 if result.alternative == "either" else 1)
    )
    counts = [("triangles", result.signed_triangles, result.z)]
    counts += [(name, x.signed, x.z) for name, x in (("4-cycles", result.four_cycles), ("wedges", result.wedges))]
    changes = [f"{result.loops_dropped} loop{'s' * (result.loops_dropped > 1)} dropped"] * bool(result.loops_dropped)
    changes += ["weights ignored"] * result.weights_ignored
    return [
        [
            f"{result.n} vertices, {result.edges} edges, density {rough(result.density)}"
            + "".join(f"; {x}" for x in changes),
            *reading(result.read_as),
        ],
        _same_degrees(result),
        _verdict(result, f"{'at most ' * is_floor}{rough(result.p_value, 3)} ({how})"),
        table([["", "signed count", "z"], *[[name, rough(total, 9), rough(z)] for name, total, z in counts]]),
        [] if result.dimension is None else _dimension(result.dimension),
        notes(result.notes),
    ]
