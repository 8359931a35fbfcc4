"""What the symmetry of t gives on Gaussian points."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

import sympy as sp

from ...errors import InputError, NotAKernel
from ...formulas.symbols import T, hard, nodes, typical_values
from ...kernels.kernel import Kernel
from ...kernels.line import stretched
from ...kernels.sampled import only_on_sphere


def on_line(kernel: Kernel) -> Kernel:
    if kernel.variables not in ("t", "dist"):
        raise InputError("on Gaussian points a kernel is of t or of dist: not of both, and not of the angle")
    if kernel.is_given:
        raise only_on_sphere()
    if kernel.inner_steps and kernel.known_density is None:
        raise InputError("on Gaussian points a kernel with hard(p) may hold t in no other way")
    return kernel if kernel.on_line else replace(kernel, on_line=True)


def settle(kernel: Kernel) -> tuple[Kernel, dict[str, sp.Expr]]:
    """Symmetry may give the density at 0, as for logistic(t + b) at 1/2; no rounded solution keeps its zeros."""
    kernel = on_line(kernel)
    if kernel.density is not None:
        with suppress(NotAKernel):
            centred = replace(kernel, density=None).at(parameter := kernel.parameters[0], sp.S.Zero)
            if centred.formula.has(T) and symmetric_mean(centred) == kernel.density:
                return centred, {parameter.name: sp.S.Zero}
    return kernel, {}


def symmetric_mean(kernel: Kernel) -> sp.Expr | None:
    """Of a constant plus an odd function of t."""
    if kernel.is_radial or nodes(kernel.formula, hard):
        return None
    return stretched(kernel, typical_values(kernel.symbols)).symmetric_mean
