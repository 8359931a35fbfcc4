"""Choose the route to a kernel's eigenvalues on the cube."""

from __future__ import annotations

import math
from contextlib import suppress
from itertools import chain
from operator import add, sub
from typing import cast

import sympy as sp
from flint import arb, ctx

from ...arithmetic.balls import EXACT, ZERO, as_fraction
from ...arithmetic.intervals import hull
from ...errors import Exhausted, InputError, NotAKernel
from ...formulas.evaluation import Values
from ...formulas.numbers import sign, tight
from ...formulas.polynomials import degree
from ...formulas.symbols import D, Switch, T, nodes, step
from ...kernels.kernel import Kernel, probability
from ...kernels.profile import Profile
from ...kernels.sampled import SampledProfile, only_on_sphere
from ..common.calibration import CalibratedRoute, Solved
from ..common.numeric import Numerics
from ..common.projection import Projection, Request, by_parseval, trace_terms
from ..common.routes import ProfileRoute, Reading, Route
from .basis import CubeBasis
from .caps import Caps
from .lattice import Lattice, Run, by_parity, is_continuous
from .sums import Summation, Sums

_SHARE = sp.Symbol("[share]")
_LISTED = 64  # the dimension up to which every point is simply listed
_HIGHEST_PIECE = 40


class LatticeRoute(ProfileRoute):
    is_proved = True

    def __init__(self, profile: Profile) -> None:
        if isinstance(profile, SampledProfile):
            raise only_on_sphere()
        super().__init__(profile)
        self.lattice, self._parts = Lattice(profile), dict[sp.Expr, LatticeRoute]()
        self.is_step = self.is_step and not self.lattice.has_spike(D)

    def vanishes(self, k: int) -> bool:
        """The next place is never passed over."""
        return False

    def validate(self, request: Request) -> None:
        super().validate(request)
        for tie in self.lattice.ties(sp.Integer(request.basis.exact.p)):
            if tie.value not in tie.sides and -1 in (sign(x, self.profile.values) for x in (tie.value, 1 - tie.value)):
                raise NotAKernel(f"the kernel leaves [0, 1] at t = {tie.cut}, which occurs on the cube")

    def parts(self, d: sp.Expr) -> list[LatticeRoute]:
        """Itself; or one route for the even j, and one for the odd."""
        formulas = by_parity(self.profile.formula, d, self.profile.values)
        for formula in formulas if len(formulas) > 1 else ():
            if formula not in self._parts:
                self._parts[formula] = LatticeRoute(Profile(formula, self.profile.values))
        return [self._parts[x] for x in formulas] if len(formulas) > 1 else [self]

    def runs(self, d: int) -> list[list[Run]]:
        """Of K less its level, for each part."""
        level, found = self.profile.centred[0], []
        for part in self.parts(sp.Integer(d)):
            own, centred = part.profile.centred
            runs = part.lattice.runs(d)
            found.append([x._replace(formula=centred.get(x.formula, x.formula - own) + (own - level)) for x in runs])
        return found

    def by_series(self, request: Request, d: sp.Expr) -> Projection:
        """By Taylor's series, unless the ties would break its bounds or its symmetry. d may stand for a range."""
        found, request = [], request._replace(degree=(request.degree + 1) // 2, depth=request.depth // 2)
        if 2 * request.degree >= request.basis.approximate:
            raise Exhausted
        for part in self.parts(d):
            symmetries = [k for k in (0, 1) if part.profile.part_degrees[k] < math.inf]
            if part.lattice.has_spike(d) or not all(part.lattice.is_fair(d, k) for k in symmetries):
                raise Exhausted
            is_level = part.profile.spread == EXACT
            values, rest = ([ZERO] * (2 * request.degree + 1), ZERO) if is_level else part.taylor.project(request)
            if part is not self:
                values[0] += tight(part.profile.centred[0] - self.profile.centred[0], self.profile.values)
            found.append(Projection(values, rest))
        if len(found) == 1:
            return found[0]
        both = _interleaved(*[Sums(x.values[:-1:2], x.values[1::2]) for x in found])
        # The degree that has lost its mirror goes into the rest.
        rest = sum((x.rest + trace_terms(x.values, 2, request.basis)[-1] for x in found), ZERO)
        return Projection(list(chain(*zip(*both, strict=True))), arb(0, rest.abs_upper()))

    def _project(self, request: Request, caps: Caps | None = None) -> Projection:
        basis = cast(CubeBasis, request.basis)
        d, last = basis.size, min(request.degree, basis.size) // 2
        if d > _LISTED and (self.profile.degree is None or not self.profile.jumps):
            with suppress(Exhausted):
                return self.by_series(
                    request._replace(degree=request.degree + (len(self.parts(sp.Integer(d))) > 1)), sp.Integer(d)
                )
        bits = request.bits + math.ceil(basis.log_multiplicity(request.degree) / 2) + 8
        with ctx.workprec(bits + 2 * last + 48):
            parts = [self._sums(runs, last, bits, request, caps or Caps(basis, request)) for runs in self.runs(d)]
            plain, mirrored = parts[0] if len(parts) == 1 else _interleaved(*parts)
            values = dict(zip(range(d + 1), chain(*zip(plain[:-1], mirrored[:-1], strict=True)), strict=False))
            if request.degree >= d:
                return Projection([values.get(i, ZERO) for i in range(request.degree + 1)], ZERO)
            return by_parseval(values, plain[-1], request._replace(degree=2 * last + 1))

    def _sums(self, runs: list[Run], last: int, bits: int, request: Request, caps: Caps) -> Sums:
        orders, d = [degree(run.formula) for run in runs], caps.basis.size
        highest = max(math.inf if k is None else k for k in orders)
        if highest <= _HIGHEST_PIECE and d > _LISTED + 2 * (last + 2 * highest):
            return caps.over(runs, self.profile.values, last)
        return Summation(caps.basis, last, bits, request).over(runs, self.profile.values)


def _interleaved(even: Sums, odd: Sums) -> Sums:
    """The sums of one function at even j, and of another at odd j."""
    a, b = list(map(add, *even)), list(map(sub, *odd))
    return Sums([(x + y) / 2 for x, y in zip(a, b, strict=True)], [(x - y) / 2 for x, y in zip(a, b, strict=True)])


class TieRoute(Route):
    """hard(p): a step, with that chance at its cutoff which makes the density p."""

    is_step = True

    def __init__(self, p: sp.Expr, values: Values) -> None:
        self.p, self.values = probability(p, values, "the p of hard(p)"), values
        self._found: dict[int, tuple[int, LatticeRoute, Caps]] = {}  # by dimension, with its precision

    def step(self, request: Request) -> tuple[LatticeRoute, Caps]:
        basis = cast(CubeBasis, request.basis)
        bits = request.bits + math.ceil(basis.log_multiplicity(request.degree) / 2) + request.degree + basis.bits + 56
        if self._found.get(basis.size, (0,))[0] < bits:
            with ctx.workprec(bits + 32):
                p, caps = tight(self.p, self.values), Caps(basis, request)
                side = -1 if p.mid() > 0.5 else 1
                m, share = caps.of_mass(p if side > 0 else tight(1 - self.p, self.values))
                formula = step(T - side * (1 - sp.Rational(2 * m, basis.size)), _SHARE)
                route = LatticeRoute(Profile(formula, {_SHARE: hull(share if side > 0 else 1 - share)}))
            self._found[basis.size] = bits + 32, route, caps
        self.latest = self._found[basis.size][1]
        return self._found[basis.size][1:]

    def cutoff(self, request: Request) -> tuple[sp.Rational, sp.Rational]:
        """And the chance of an edge there."""
        profile = self.step(request)[0].profile
        return T - profile.formula.args[0], as_fraction(profile.values[_SHARE].low)

    def read(self, request: Request) -> Reading:
        route, caps = self.step(request)
        return Reading(tight(self.p, self.values), tight(1 - self.p, self.values), route._project(request, caps))

    def power(self, m: int, mean: sp.Rational) -> Route:
        return self.latest.power(m, mean)


class SolvedOnCube(CalibratedRoute):
    route_of = LatticeRoute

    def __init__(self, kernel: Kernel, values: Values, hint: list[Solved]) -> None:
        if any(x.args[0].has(*kernel.parameters) and not is_continuous(x) for x in nodes(kernel.formula, Switch)):
            raise InputError("on the cube the density jumps as a cutoff moves, so it cannot be solved for: use hard(p)")
        super().__init__(kernel, values, hint)


class CubeNumerics(Numerics):
    basis_at, hard_route, solved_route = CubeBasis, TieRoute, SolvedOnCube
    basis: CubeBasis

    def lattice_route(self, bits: int) -> LatticeRoute:
        """With a number for the cutoff of hard(p), or for a solved parameter."""
        self.reading(bits, 0)
        route = self.route
        if isinstance(route, TieRoute):
            return route.step(self.request(bits))[0]
        return cast(LatticeRoute, route.solved if isinstance(route, SolvedOnCube) else getattr(route, "latest", route))
