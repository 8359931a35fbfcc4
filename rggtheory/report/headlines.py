"""The few answers of each command that go into a row of a sweep, or into LaTeX."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..subgraphs.statistics import TRIANGLES, read_statistic


class Headline(NamedTuple):
    """`path` leads to it through the keys. `status` is the path of its status, and `caveat` says how far it holds."""

    path: str
    symbol: str
    relation: str = "="
    status: str = ""
    caveat: str = ""


class Asked(NamedTuple):
    """The arguments on which the choice of answers depends."""

    degree: int = 0  # the highest
    raw: bool = False
    statistics: tuple[str, ...] = ("triangle",)


_NORMAL = "normal approximation"


def _reach(path: str, symbol: str, has_status: bool = True) -> list[Headline]:
    law = Headline(f"{path}.law", symbol, r"\sim", f"{path}.status" * has_status)
    return [Headline(f"{path}.value", symbol), law]


def _measured(path: str, symbol: str) -> list[Headline]:
    parts = {
        "observed": rf"\widehat{{{symbol}}}",
        "standard_error": rf"\mathrm{{se}}(\widehat{{{symbol}}})",
        "predicted": symbol,
    }
    caveat = _NORMAL * path.endswith("power")
    return [Headline(f"{path}.{key}", x, caveat=caveat * (key == "predicted")) for key, x in parts.items()]


def of_threshold(asked: Asked) -> list[Headline]:
    return [
        *_reach("d_test", r"d_{\mathrm{test}}"),
        *_reach("d_est", r"d_{\mathrm{est}}"),
        *_reach("four_cycle", r"d_{C_4}", False),
        *_reach("wedge", r"d_{\mathrm{wedge}}", False),
        *_reach("scan", r"d_{\mathrm{scan}}", False),
    ]


def of_patterns(asked: Asked) -> list[Headline]:
    return [
        Headline("advantage", r"\mathrm{advantage}"),
        *_reach("rows.0", r"d_{\mathrm{best}}", False),
        Headline("rows.0.signal", r"\mathrm{signal}"),
        Headline("rows.0.name", r"\mathrm{best}"),
    ]


def of_wick(asked: Asked) -> list[Headline]:
    return [
        Headline("a", r"a_{\ell}"),
        Headline("B", "B"),
        Headline("lemma8.bound", r"|a_{\ell}|", r"\leq", "lemma8.applies", "Lemma 8"),
        Headline("lemma9.bound", r"|a_{\ell}|", r"\leq", "lemma9.applies", "Lemma 9"),
    ]


def of_moment(asked: Asked) -> list[Headline]:
    return [Headline("moment", r"\mathrm{moment}")]


def of_anisotropic(asked: Asked) -> list[Headline]:
    return [
        Headline("dim3", r"\mathrm{dim}_3"),
        Headline("dim4", r"\mathrm{dim}_4"),
        Headline("detectable.law", r"d_3", r"\sim", caveat="detectable below"),
        Headline("undetectable.law", r"d_4", r"\sim", caveat="undetectable above"),
        Headline("cutoff", r"t_{p,\alpha}"),
        Headline("wedge_probability", r"P(\mathrm{wedge})"),
        Headline("triangle_probability", r"P(\mathrm{triangle})"),
        Headline("signed_triangle", r"E\,\bar{A}_{12}\bar{A}_{13}\bar{A}_{23}"),
    ]


def of_distance(asked: Asked) -> list[Headline]:
    return [
        Headline("p", "p"),
        Headline("probability", r"E\prod A_e"),
        Headline("moment", r"E\prod\bar{A}_e"),
        *_reach("wedge", r"d_{\mathrm{wedge}}"),
        *_reach("sphere", r"d_{\mathrm{sphere}}"),
    ]


def of_power(asked: Asked) -> list[Headline]:
    return [
        Headline("power", r"\mathrm{power}", caveat=_NORMAL),
        Headline("n", "n"),
        Headline("d", "d"),
        Headline("mean", r"E\,T"),
        Headline("variance", r"\mathrm{Var}\,T"),
        Headline("tv_lower", r"\mathrm{TV}", r"\geq"),
        Headline("tv_upper", r"\mathrm{TV}", r"\leq"),
        Headline("kl_upper", r"\mathrm{KL}", r"\leq"),
    ]


def of_simulate(asked: Asked) -> list[Headline]:
    counts = dict.fromkeys(map(read_statistic, asked.statistics))
    marks = {x.plural: rf"_{{\text{{{x.words}}}}}" if len(counts) > 1 or x != TRIANGLES else "" for x in counts}
    symbols = {"power": r"\mathrm{power}", "mean": r"E\,T"}
    return [
        *[
            x
            for key, mark in marks.items()
            for name in symbols
            for x in _measured(f"{key}.{name}", symbols[name] + mark)
        ],
        *_measured("recovery.relative_mse", r"\mathrm{MSE}")[:2],
        Headline("trials", r"\mathrm{trials}"),
        Headline("seed", r"\mathrm{seed}"),
    ]


def of_detect(asked: Asked) -> list[Headline]:
    return [
        Headline("z", "z"),
        Headline("p_value", r"p\mathrm{-value}", status="method"),
        Headline("n", "n"),
        Headline("edges", r"|E|"),
        Headline("signed_triangles", "T"),
        Headline("degree_p_value", r"p_{\mathrm{degrees}}", r"\leq"),
        Headline("same_degrees.z", r"z_{\mathrm{same\ degrees}}"),
        Headline("same_degrees.p_value", r"p_{\mathrm{same\ degrees}}"),
        Headline("dimension.value", "d"),
        Headline("dimension.low", "d", r"\geq", caveat="confidence limit"),
        Headline("dimension.high", "d", r"\leq", caveat="confidence limit"),
    ]


def of_expand(asked: Asked) -> list[Headline]:
    return [Headline(f"coefficients.{k}", f"c_{{{k}}}") for k in range(asked.degree + 1)]


def of_spectrum(asked: Asked) -> list[Headline]:
    name = "K" if asked.raw else r"\kappa"
    traces = [Headline(f"traces.{m}", rf"\mathrm{{tr}}\,{name}^{m}") for m in (2, 3, 4)]
    return [
        *[Headline(f"eigenvalues.{k}", rf"\lambda_{{{k}}}") for k in range(1, asked.degree + 1)],
        Headline("p", "p"),
        *traces,
    ]


def follow(value: Any, path: str) -> Any:
    """Through a result, or a row of a sweep. None where the path ends early."""
    for key in path.split("."):
        if isinstance(value, Mapping):
            value = value.get(int(key) if key.isdigit() and key not in value else key)
        elif isinstance(value, Sequence):
            value = value[int(key)] if int(key) < len(value) else None
        else:
            value = getattr(value, key, None)
    return value
