"""The one door to the exact and the numeric layer: each value by the best route that there is."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, reduce

import sympy as sp
from flint import arb, ctx

from ... import limits
from ...arithmetic.answers import Answer, shown
from ...arithmetic.balls import ends
from ...arithmetic.digits import bits_for
from ...arithmetic.precision import refine
from ...errors import InputError, NotAKernel, TooLarge
from ...formulas.evaluation import Values
from ...formulas.numbers import sign, tight
from ...formulas.quantities import Quantity, read_digits, read_dimension, read_integer, read_vertices
from ...formulas.symbols import D, N, Switch, elementary
from ...kernels.checks import check_kernel
from ...kernels.kernel import Kernel, KernelSource, Parameters, read_kernel
from ...kernels.profile import Profile
from ..sphere.exact.circle import vanishes_on_circle
from ..sphere.exact.projections import NoClosedForm
from ..sphere.numeric.sphere import Sphere
from .calibration import CalibratedRoute
from .closed_forms import CUTOFF, ExactSpectrum, exact_multiplicities, two_point_values
from .density import settle_density
from .numeric import NumericSpectrum, route_for

_MOST_EXACT_TERMS = 50_000


class Operator:
    """A kernel as an operator on the sphere of dimension d, which may be the symbol. `raw` leaves it unstandardised."""

    def __init__(
        self,
        kernel: Kernel,
        d: sp.Expr,
        raw: bool,
        digits: int,
        degree: int,
        work_factor: float = 1,
        hint: list | None = None,
    ) -> None:
        """A `hint` carries a solved parameter from one dimension to the next."""
        self._hint = hint
        kernel, solved = settle_density(kernel)
        self.kernel = kernel if d == D else kernel.at(D, d)
        self.d, self.raw, self.digits, self.degree, self.work_factor = d, raw, digits, degree, work_factor
        self.bits = bits_for(digits)
        self.solved = {name: Answer(elementary(value.xreplace({D: d}))) for name, value in solved.items()}
        self.notes = check_kernel(self.kernel, raw)
        open_symbols = self.kernel.symbols - set(self.kernel.parameters if self.kernel.density is not None else [])
        self.is_symbolic = d == D or bool(open_symbols)
        if self.is_symbolic:
            self.notes += self._conventions()
        elif self.kernel.density is not None and d != 1:
            self.solved[self.kernel.parameters[0].name] = shown(self._solution(self.bits), digits)

    def __getstate__(self) -> dict[str, object]:
        return {key: value for key, value in vars(self).items() if not hasattr(Operator, key)}  # not the caches

    @cached_property
    def profile(self) -> Profile | None:
        """None for hard(p), whose cutoff is found by the numeric layer."""
        return None if self.kernel.hard_density is not None else self.kernel.typical

    @property
    def polynomial_degree(self) -> int | None:
        return None if self.profile is None or self.profile.jumps else self.profile.degree

    def multiplicities(self) -> list[sp.Expr]:
        return exact_multiplicities(self.d, self.degree)

    @property
    def is_indicator(self) -> bool:
        return self.profile is None or self.profile.is_indicator

    def known_density(self) -> sp.Expr | None:
        """p, where it was asked for or follows from symmetry."""
        known = self.kernel.hard_density if self.profile is None else self.kernel.density or self.profile.symmetric_mean
        return None if known is None or self.kernel.values or known.has(Switch) else elementary(known)

    def density(self) -> Answer:
        if self.d == 1:
            return Answer(self._two_points[0])
        if (known := self.known_density()) is not None:
            return Answer(known)
        return self._exactly(lambda exact: exact.density()) or self._shown(self.numeric.density(self.bits))

    def eigenvalues(self, factors: list[sp.Expr] | None = None) -> list[Answer]:
        """For each degree; times the factors, if any, before rounding."""
        factors = factors or [sp.S.One] * (self.degree + 1)
        closed = {k: self.closed_eigenvalue(k) for k in range(self.degree + 1)}
        answers = {k: x._replace(value=x.value and x.value * factors[k]) for k, x in closed.items() if x is not None}
        if pending := [k for k in closed if k not in answers]:
            found = self.numeric.eigenvalues(pending, self.bits + 4)
            with ctx.workprec(self.bits + 16):
                for k, estimate in zip(pending, found, strict=True):
                    answers[k] = self._shown(estimate if factors[k] is sp.S.One else estimate * tight(factors[k], {}))
        return [answers[k] for k in closed]

    def trace(self, m: int) -> Answer:
        if self.d == 1:
            return Answer(self._two_points[1] ** m + (self._two_points[0] ** m if self.raw else 0))
        if m == 2 and self.is_indicator:
            return self.density() if self.raw else Answer(sp.S.One)
        return self._exactly(lambda exact: exact.trace(m)) or self._shown(self.numeric.trace(m, self.bits))

    def closed_eigenvalue(self, k: int) -> Answer | None:
        if k == 0:
            return self.density() if self.raw else Answer(sp.S.Zero)
        if self.d is sp.S.One:
            return Answer(self._two_points[1] if k == 1 else sp.S.Zero)
        if self.profile is not None and self.profile.vanishes(k) or self._vanishes_here(k):
            return Answer(sp.S.Zero)
        return self._exactly(lambda exact: exact.eigenvalue(k))

    def _vanishes_here(self, k: int) -> bool:
        """Zeros that come from a cutoff meeting a root of a Gegenbauer polynomial, in this dimension only."""
        if self.is_symbolic or self.kernel.values:
            return False
        if self.profile is None:
            return self.d == 2 and (k * self.kernel.formula.args[0]).is_Integer  # lambda_k is sin(k pi p)/(k pi)
        has_caps = bool(self.profile.jumps) and self.profile.degree is not None
        on_circle = self.d == 2 and self.kernel.density is None and not self.profile.is_analytic
        if not (has_caps or on_circle) or self.numeric.is_clear(k, self.degree, self.bits):
            return False
        with suppress(NoClosedForm, TooLarge):
            return on_circle and vanishes_on_circle(self.profile.pieces, k) or has_caps and self._exact.vanishes(k)
        return False

    def _exactly(self, compute: Callable[[ExactSpectrum], sp.Expr]) -> Answer | None:
        """A closed form, or why there is none if a formula is wanted. None leaves the value to the numeric layer."""
        if not self.is_symbolic and not self._is_small_polynomial:
            return None
        try:
            value = compute(self._exact)
        except (NoClosedForm, TooLarge) as reason:
            missing = ["d"] * (self.d == D) + sorted(symbol.name for symbol in self.kernel.symbols - {D})
            cure = f"give {' and '.join(missing[:1] if self.kernel.density else missing)} for a number"
            return Answer(None, f"{reason}: {cure}") if self.is_symbolic else None
        return Answer(value)

    @cached_property
    def _is_small_polynomial(self) -> bool:
        highest = self.polynomial_degree
        return highest is not None and highest * min(highest, self.degree + 1) <= _MOST_EXACT_TERMS

    @cached_property
    def _exact(self) -> ExactSpectrum:
        return ExactSpectrum(self.kernel, self.d, self.raw, self.degree)

    @cached_property
    def numeric(self) -> NumericSpectrum:
        return NumericSpectrum(route_for(self.kernel, {}, self._hint), Sphere(self.d), self.raw, self.work_factor)

    def _shown(self, estimate: arb) -> Answer:
        return shown(estimate, self.digits)

    def settings(self, bits: int) -> list[Values]:
        """The values of the symbols that are left in the formula: two sets, if they bracket a solved parameter."""
        values = dict(self.kernel.values)
        if self.kernel.density is None:
            return [values]
        return [{**values, self.kernel.parameters[0]: end} for end in ends(self._solution(bits))]

    def enclose(self, compute: Callable[[Values], arb]) -> arb:
        """A quantity in ball arithmetic, with a few bits to spare."""
        return refine(lambda: reduce(arb.union, map(compute, self.settings(ctx.prec))), self.bits + 8)

    def _solution(self, bits: int) -> arb:
        assert isinstance(self.numeric.route, CalibratedRoute)
        return self.numeric.route.parameter(self.numeric.request(bits))

    @cached_property
    def _two_points(self) -> tuple[sp.Expr, sp.Expr]:
        """p and lambda_1 at d = 1."""
        if self.profile is None or self.kernel.density is not None or self.kernel.values:
            raise InputError("at d = 1 the inner product is 1 or -1, so this density cannot be set: take d >= 2")
        top, bottom = map(elementary, two_point_values(self.kernel))
        p, first = (top + bottom) / 2, (top - bottom) / 2
        p = elementary(self.profile.symmetric_mean) if p.atoms(sp.Function) and self.profile.symmetric_mean else p
        if p.has(sp.nan, sp.zoo) or not (self.raw or p.free_symbols or sign(p * (1 - p), {}) == 1):
            raise NotAKernel("at d = 1 only K(1) and K(-1) count, and they give no edge density between 0 and 1")
        return p, first if self.raw else first / sp.sqrt(p * (1 - p))

    def _conventions(self) -> list[str]:
        """What a reader of the formulas must know."""
        if self.profile is None:
            return [f"{CUTOFF} is the cutoff at which P(T >= {CUTOFF}) = {self.kernel.hard_density}"]
        if not any(node.args[0].free_symbols & self.kernel.symbols for node in self.kernel.formula.atoms(Switch)):
            return []
        pieces = ", ".join(f"{formula} on ({low}, {high})" for low, high, formula in self.profile.pieces)
        return [f"formulas hold while K is {pieces}, as it is for large d and small positive parameters"]


def read_operator(
    kernel: KernelSource,
    d: Quantity | None,
    n: Quantity | None,
    params: Parameters,
    density: Quantity | None,
    raw: bool,
    digits: Quantity,
    degree: Quantity,
) -> Operator:
    dimension, digits = D if d is None else read_dimension(d), read_digits(digits)
    degree = read_integer(degree, "the degree", 0, limits.SYMBOLIC_DEGREE if d is None else limits.DEGREE)
    read = read_kernel(kernel, params, density)
    if n is not None and N not in read.symbols:
        raise InputError("n is only for a kernel that holds n, and this one does not: leave it out")
    return Operator(read if n is None else read.at(N, read_vertices(n)), dimension, raw, digits, degree)
