"""The report of `threshold`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import sympy as sp

from ..thresholds.analysis import DEFAULT_N
from ..thresholds.arguments import PAGE, is_unpublished
from ..thresholds.criteria import DOUBLED, TESTS
from ..thresholds.evidence import CONJECTURED, REFUTED, TheoremCheck
from ..thresholds.phases import NO_KERNEL, ExponentRange
from ..thresholds.theorems import NOT_CONSISTENT, SIDES
from .files import reading
from .text import Block, brief, formula, notes, number, rough, solved, table, wrapped

if TYPE_CHECKING:
    from ..jobs.threshold import Threshold, Thresholds

_OWN = f"rggtheory's theorems are proved in {PAGE}, and in no published paper."
_OF_ORDERS = (
    "A status or a bracket is of the order of growth as n -> oo, not of the constant. "
    f"It may rest on {PAGE}, which is no published paper."
)
_OF_REGIONS = "Elsewhere K is no kernel. On a line the constant or the status may differ: set one exponent for that."
_MEANINGS = {
    "d_test": "detection",
    "d_est": "recovery",
    "four_cycle": "signed 4-cycles",
    "wedge": "signed wedges",
    "scan": "up to a logarithm",
    "doubled_edge": "squared edges",
}
TEST_NAMES = {
    "triangle": "signed triangles",
    "four_cycle": "signed 4-cycles",
    "wedge": "signed wedges",
    "scan": "the scan of all placings",
    str(DOUBLED.graph): "squared edges",
}


def thresholds_report(result: Thresholds) -> list[Block]:
    if len(result.exponent_symbols) == 2:
        tables = [_region_table(name, getattr(result, name)) for name in SIDES]
        return [_model(result), *tables, wrapped(f"{_OF_ORDERS} {_OF_REGIONS}", later=""), _closing(result)]
    shown = {"d_test", *[TESTS[x].name for x in result.reach.among]}
    parts = {name: getattr(result, name) for name in _MEANINGS if name in shown}
    if result.d_test.critical_n is not None or result.d_test.at_n is not None:
        return [_model(result), _at_given_variances(result, parts), _ratio(result), notes(result.notes)]
    if "each direction" not in str(result.d_est.reason):
        parts = {"d_test": result.d_test, "d_est": result.d_est} | parts
    if (symbol := result.exponent_symbol) is None:
        answer = [_reach(result), _summary(result, parts), _exactly(parts), _recovered(result), _missing(result, parts)]
        detail = [_ratio(result), _proofs(parts)]
    else:
        answer = [_reach_table(result, str(symbol)), *[_phase_table(*x, str(symbol)) for x in parts.items()]]
        answer.append(_bracket_table(result.d_test, str(symbol)))
        detail = [_recovered(result), wrapped(_OF_ORDERS, later="")]
    return [_model(result), *answer, *detail, _closing(result)]


def thresholds_details(result: Thresholds) -> list[Block]:
    if result.exponent_symbols or result.d_test.critical_n is not None or result.d_test.at_n is not None:
        return [["There is no more to show: b_k and each theorem's hypotheses are for one kernel as d grows."]]
    misses = [line for name in SIDES for line in _misses(name, getattr(result, name))]
    return [["Theorems that do not settle it:", *misses] * bool(misses), _scaled_eigenvalues(result)]


def _closing(result: Thresholds) -> Block:
    return (wrapped(f"Assumed: {', '.join(result.assumptions)}.") if result.assumptions else []) + notes(result.notes)


def _region_table(name: str, part: Threshold) -> Block:
    rows = [
        [
            ", ".join(sorted(map(formula, sp.And.make_args(x.condition)))),
            x.status or "-",
            brief(x.law) if x.law else str(x.reason),
        ]
        for x in part.regions
        if x.reason != NO_KERNEL and not str(x.reason).startswith("not derived")
    ]
    rows += [["part of the rest", "-", x] for x in {str(x.reason) for x in part.regions} if x.startswith("not derived")]
    return [f"{name} ({_MEANINGS[name]})", *[f"  {x}" for x in table([["region", "status", "law"], *rows])]] * bool(
        rows
    )


def _at_given_variances(result: Thresholds, parts: dict[str, Threshold]) -> Block:
    names = {x.name: TEST_NAMES[test] for test, x in TESTS.items()}
    rows = [[names[name], x.criterion, formula(x.critical_n), formula(x.at_n)] for name, x in parts.items()]
    rows = [["test", "criterion", "met at n =", f"its left side at n = {result.n}"], *rows]
    first = [f"The geometry shows first in {TEST_NAMES[x]}." for x in [result.reach.test] if x]
    closing = "The variances fix d, so these are thresholds in n. `power` gives the n for a chance of detection."
    return [*first, *table([row[: 3 if result.n is None else 4] for row in rows]), closing]


def _ratio(result: Thresholds) -> Block:
    if (ratio := result.norm_ratio) is None:
        return []
    size = "" if ratio.value is None else f" {'=' if ratio.value.is_number else '~'} {brief(ratio.value)}"
    return wrapped(f"For this kernel, triangles set n^3 against {ratio.name}{size}, times a constant.")


def _reach(result: Thresholds) -> Block:
    test, law, value = result.reach.test, result.reach.law, result.reach.value
    if test is None or law is None and value is None:
        return []
    places = [f"d ~ {brief(law)}"] * (law is not None) + [f"d = {rough(value)} at this n"] * (value is not None)
    text = "in every dimension" if law is sp.oo else f"to {', or '.join(places)}"
    lines = wrapped(f"Furthest reach: {TEST_NAMES[test]}, {text}.")
    if result.d_test.status == REFUTED:
        is_covered = result.latent != "gaussian" and result.channel == "bernoulli"
        what = "MWX CONJECTURE 1" if is_covered else "THE ANALOGUE OF MWX CONJECTURE 1"
        lines += wrapped(f"{what} FAILS HERE: the geometry is provably detectable at a larger order than d_test.")
    elif test != "triangle":
        lines += wrapped("THAT IS FURTHER THAN TRIANGLES, so d_test may understate what can be detected.")
    elif result.four_cycles_reach_further:
        lines += wrapped("Signed 4-cycles reach further by a constant factor.")
    elif result.four_cycles_reach_further_at_n:
        lines += wrapped("AT THIS n, SIGNED 4-CYCLES REACH FURTHER THAN TRIANGLES, though not in the limit.")
    return lines


def _model(result: Thresholds) -> Block:
    vertices = "" if result.n is None else f", n = {result.n} vertices"
    densities = [] if result.p is None else [number(result.p, result.digits) + " at d_test" * bool(result.d_test.value)]
    if result.p_limit is not None:
        limit = f"{brief(result.p_limit)} to leading order"
        is_exact = result.p == result.p_limit
        densities = [number(result.p, result.digits)] if is_exact else [*densities, limit]
    name = "Edge density" if result.channel == "bernoulli" else "Mean edge"
    density = [f"{name} p = {', and '.join(densities)}"] if densities and str(result.p_limit) != "p" else []
    return [
        *wrapped(f"Kernel {result.kernel} on {result.place}{vertices}"),
        *reading(result.read_as),
        *solved(result.solved, result.digits),
        *density,
    ]


def _summary(result: Thresholds, parts: dict[str, Threshold]) -> Block:
    rows = [["", f"at n = {result.n}", "law as n -> oo", "degree", "status"]]
    for name, part in parts.items():
        later = f" ({part.degree_at_n} at this n)" if part.degree_at_n not in (None, part.degree) else ""
        value, law = formula(part.value), brief(part.law)
        status = part.status if name in SIDES and (part.law is not None or part.status != CONJECTURED) else ""
        rows.append([f"{name} ({_MEANINGS[name]})", value, law, f"{part.degree or '-'}{later}", status])
    return table([row if result.n is not None else [row[0], *row[2:]] for row in rows])


def _exactly(parts: dict[str, Threshold]) -> Block:
    return [f"Exactly, {name} ~ {formula(x.law)}" for name, x in parts.items() if brief(x.law) != formula(x.law)]


def _recovered(result: Thresholds) -> Block:
    """Where that is not the inner products themselves."""
    degrees = {phase.degree for phase in result.d_est.phases} or {result.d_est.degree, result.d_est.degree_at_n}
    if not (higher := sorted(k for k in degrees if k is not None and k > 1)):
        return []
    polynomials = " or ".join(f"P_{k}(<x, y>)" for k in higher)
    text = f"Where degree {' or '.join(map(str, higher))} leads, what d_est recovers is {polynomials}, and not <x, y>."
    return wrapped(text + " K is even, so the sign of <x, y> is lost at every d." * result.is_even)


def _missing(result: Thresholds, parts: dict[str, Threshold]) -> Block:
    lines = []
    for name, part in parts.items():
        if part.law is None and name != "scan":
            slope = part.local_exponent_estimate
            estimate = (
                "" if slope is None else f" Estimate, not a law: local exponent {slope} at n = {result.n or DEFAULT_N}."
            )
            lines += wrapped(_no_law(name, part) + estimate)
    return lines


def _no_law(name: str, part: Threshold) -> str:
    return f"No law for {name}: {str(part.reason).replace(f'{name} does not', 'it does not')}."


def _proofs(parts: dict[str, Threshold]) -> Block:
    lines = ["What is proved, of the order of growth as n -> oo (never of the constant, or of one n):"]
    for name, part in ((x, y) for x, y in parts.items() if x in SIDES):
        sides = SIDES[name]
        lines += wrapped(f"{name}: {_claims(part, sides)}.", "  ", "    ")
        if part.refuted_by and not any(x.applies and x.source == part.refuted_by for x in part.theorems):
            lines += wrapped(f"It is also detectable on a range above d_test [{part.refuted_by}].", "    - ", "      ")
    return [*lines, "  MWX is Mao, Wu and Xu, arXiv:2602.14998.", *[f"  {_OWN}"] * any("rggtheory" in x for x in lines)]


def _claims(part: Threshold, sides: tuple[str, str]) -> str:
    by_source: dict[str, list[str]] = {}
    for side, order, sign in zip(sides, (part.proved_lower, part.proved_upper), ("<<", ">>"), strict=True):
        if order is not None:
            source = next(check.source for check in part.theorems if side in check.sides and check.order == order)
            where = f"for d {sign} {formula(order).replace('polylog', 'polylog(n)')}"
            by_source.setdefault(source, []).append(f"{side} {'in every dimension' if order is sp.oo else where}")
    for check in part.theorems:
        if check.applies and check.sides == (NOT_CONSISTENT,):
            claim = f"{NOT_CONSISTENT} for d >~ {formula(check.order)}, which does not rule out beating chance"
            by_source[check.source] = [claim]
    return "; ".join(f"{', '.join(claims)} [{source}]" for source, claims in by_source.items()) or "no theorem applies"


def _misses(name: str, part: Threshold) -> Block:
    """Theorems about this kind of kernel whose later hypotheses fail; or else the main theorem."""
    failed = [x for x in part.theorems if x.failed and not is_unpublished(x.source) and part.status == CONJECTURED]
    near = [x for x in failed if x.failed != x.hypotheses[0]] or [x for x in failed[:1] if x.source.startswith("MWX")]
    return [line for text in dict.fromkeys(map(_miss, near)) for line in wrapped(f"{name}: {text}", "  ", "    ")]


def _miss(check: TheoremCheck) -> str:
    is_partial = check.applies and check.order != 1
    outcome = f"shows only that it is {check.sides[0]}. The rest" if is_partial else "does not apply. It"
    reason = str(check.reason).replace(f"it could not be decided whether {check.failed}", "that could not be decided")
    return f"{check.source} {outcome} needs that {check.failed}, but {reason}."


def _scaled_eigenvalues(result: Thresholds) -> Block:
    b = [f"b_{k} ~ {brief(x)}" if x else f"b_{k} = 0" for k, x in enumerate(result.b) if k and x is not None]
    forms = []
    for key, name in (("eq5", "d_test"), ("eq6", "d_est"), ("eq7", "d_test")):
        if (law := result.simplified.get(key)) is not None:
            outcome = f"{name}'s law" if law == getattr(result, name).law else brief(law)
            forms.append(f"({key[2:]}) gives {outcome}")
    lines = wrapped(f"With b_k = d^k lambda_k: {', '.join(b)}.") if b else []
    return lines + (wrapped(f"MWX's one-degree forms: {'; '.join(forms)}.") if forms else [])


def _phase_table(name: str, part: Threshold, symbol: str) -> Block:
    if not part.phases:
        return wrapped(_no_law(name, part))
    rows = [["range", "exponent", "status", "law"]]
    for phase in part.phases:
        law = formula(phase.law) if phase.law is not None else str(phase.reason)
        rows.append([_range(phase, symbol), formula(phase.exponent), name in SIDES and phase.status or "-", law])
    return [f"{name} ({_MEANINGS[name]})", *[f"  {line}" for line in table(rows)]]


def _reach_table(result: Thresholds, symbol: str) -> Block:
    rows = [[_range(x, symbol), TEST_NAMES[x.test], brief(x.law)] for x in result.reach.phases if x.test and x.law]
    if {x[1] for x in rows} <= {TEST_NAMES["triangle"]}:
        return ["Furthest reach: signed triangles, wherever every test has a law."] * bool(rows)
    return ["Furthest reach", *[f"  {line}" for line in table([["range", "test", "law"], *rows])]]


def _bracket_table(part: Threshold, symbol: str) -> Block:
    rows = [[_range(x, symbol), formula(x.lower), formula(x.upper)] for x in part.brackets if x.lower or x.upper]
    lines = table([["range", "detectable for d <<", "undetectable for d >>"], *rows])
    return ["What is proved", *[f"  {line}" for line in lines]] * bool(rows)


def _range(phase: ExponentRange, symbol: str) -> str:
    if phase.low == phase.high:
        return f"{symbol} = {phase.low}"
    low = f"{phase.low} {'<=' if phase.includes_low else '<'} " if phase.low.is_finite else ""
    high = f" {'<=' if phase.includes_high else '<'} {phase.high}" if phase.high.is_finite else ""
    return f"{low}{symbol}{high}" if low or high else f"all {symbol}"
