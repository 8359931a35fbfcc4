"""`spectrum`: the edge density, eigenvalues, multiplicities and traces of a kernel."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import sympy as sp

from .. import limits
from ..arithmetic.answers import Answer, gather
from ..declaration import command
from ..errors import InputError
from ..formulas.quantities import Quantity, read_integer, read_series
from ..isolation import isolated
from ..kernels.kernel import KernelSource, Parameters
from ..report.base import Report, View
from ..report.headlines import Asked, Headline, of_spectrum
from ..report.spectrum import spectrum_report
from ..results import FrozenMap, deferred
from ..spaces.protocols import Formulas, Sketch, Spectrum
from ..spaces.registry import read_space, read_spectrum


class Traces(Mapping[int, sp.Expr | None]):
    """m -> tr kappa^m for any m >= 2, each computed when it is first read. It lists 2, 3 and 4."""

    def __init__(self, operator: Formulas) -> None:
        self._operator = operator
        self._answers: dict[int, Answer] = {}

    @isolated
    def __getitem__(self, m: int) -> sp.Expr | None:
        m = read_integer(m, "the power of a trace", 2, limits.TRACE_POWER)
        if m not in self._answers:
            self._answers[m] = self._operator.trace(m)
        return self._answers[m].value

    def __contains__(self, m: object) -> bool:
        return m in range(2, limits.TRACE_POWER + 1)

    def __iter__(self) -> Iterator[int]:
        return iter((2, 3, 4))

    def __len__(self) -> int:
        return 3

    def __repr__(self) -> str:
        return repr(dict(self))

    @isolated
    def notes(self) -> list[tuple[str, Answer]]:
        return [(f"tr kappa^{m}", self._answers[m]) for m in sorted({*dict(self), *self._answers})]


@dataclass(frozen=True, eq=False, repr=False)
class KernelSpectrum(Report):
    """A value is exact where that is known, a Float of its right digits otherwise, or None with a note."""

    view = View(
        spectrum_report,
        of_spectrum,
        "the kernel, its eigenvalues, and their shares of tr kappa^3",
        {kind: kind for kind in ("kernel", "eigenvalues", "shares")},
    )
    kernel: str
    latent: str
    d: sp.Expr
    raw: bool
    series: int | None
    digits: int
    solved: FrozenMap
    p: sp.Expr | None
    eigenvalues: tuple[sp.Expr | None, ...]
    traces: Traces
    _spectrum: Spectrum = field(repr=False)
    _notes: tuple[tuple[str, ...], tuple[tuple[str, Answer], ...]] = field(repr=False)

    def _keys(self) -> list[str]:
        return [*super()._keys(), "kinds", "notes"]

    def kind_of(self, key: str, low: sp.Expr, high: sp.Expr) -> str | None:
        kind = self.kinds.get(key.replace("eigenvalues.", "lambda_").replace("traces.", "tr kappa^"))
        is_open = kind == "estimated" and key.startswith("traces.") and self.series is None
        return "proved" if is_open and self._spectrum.proves_trace(int(key[7:]), low, high) else kind

    def headlines(self) -> list[Headline]:
        return of_spectrum(Asked(len(self.eigenvalues) - 1, self.raw))

    @property
    def is_asymptotic(self) -> bool:
        return self.series is not None

    @isolated
    def sketch(self) -> Sketch:
        """The kernel in doubles, for the figure."""
        if self._spectrum.is_symbolic:
            raise InputError("a figure of a spectrum needs d, and a value for every parameter")
        return self._spectrum.sketch()

    @property
    def kinds(self) -> FrozenMap:
        """For each value: `exact`, or whether its error is `proved` or `estimated`."""
        return FrozenMap({name: answer.kind for name, answer in (*self._notes[1], *self.traces.notes())})

    @deferred
    def multiplicities(self) -> tuple[sp.Expr, ...]:
        return tuple(self._spectrum.multiplicities())

    @property
    def notes(self) -> tuple[str, ...]:
        """They cover every trace that has been read."""
        general, answers = self._notes
        return (*general, *gather([*answers, *self.traces.notes()]))


@command('--kernel "probit(2t)" -d 1e6 --digits 30')
@isolated
def spectrum(
    kernel: KernelSource,
    d: Quantity | None = None,
    *,
    degree: Quantity = 6,
    digits: Quantity = 15,
    raw: bool = False,
    series: Quantity | None = None,
    n: Quantity | None = None,
    latent: str = "sphere",
    params: Parameters = None,
    density: Quantity | None = None,
) -> KernelSpectrum:
    """The edge density, eigenvalues and traces of a kernel.

    With kappa = (K - p)/sqrt(p(1 - p)), lambda_k = E kappa(T) P_k(T) has multiplicity N_k, and tr kappa^m is the sum of
    N_k lambda_k^m.

    Parameters
    ----------
    degree
        The highest degree (default 6).
    raw
        Of K itself, degree 0 included. It need not lie in [0, 1].

    Returns
    -------
    KernelSpectrum

    Examples
    --------
    >>> spectrum("1/2 + t/4").traces[3]
    1/(8*d**2)
    >>> spectrum("logistic(t)", d=100, digits=20).eigenvalues[1:4]
    (0.0049878036254159371994, 0, -2.3346951253140563093e-7)
    """
    count = read_series(series, d)
    closed = read_spectrum(kernel, d, n, params, density, bool(raw), digits, degree, latent)
    if "homogeneous" not in closed.traits and str(degree) != "6":
        raise InputError(
            "on Gaussian points a degree has no one eigenvalue, and there are only p and traces: leave it out"
        )
    operator: Formulas = closed if count is None else closed.in_series(count)
    eigenvalues, p = operator.eigenvalues(), operator.density()
    answers = [*operator.solved.items(), ("p", p), *[(f"lambda_{k}", x) for k, x in enumerate(eigenvalues)]]
    return KernelSpectrum(
        kernel=operator.kernel.text,
        latent=read_space(latent).name,
        d=operator.d,
        raw=operator.raw,
        series=count,
        digits=operator.digits,
        solved=FrozenMap({name: answer.value for name, answer in operator.solved.items()}),
        p=p.value,
        eigenvalues=tuple(answer.value for answer in eigenvalues),
        traces=Traces(operator),
        _spectrum=closed,
        _notes=(tuple(operator.notes), tuple(answers)),
    )
