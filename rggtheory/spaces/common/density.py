"""Solve for a kernel's parameter in closed form, where the edge density allows it."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

import sympy as sp

from ...errors import InputError, NotAKernel
from ...formulas.guarded import substitute
from ...formulas.normal_form import normal_form
from ...formulas.symbols import D, Switch
from ...kernels.kernel import Kernel
from .closed_forms import ClosedForms, NoClosedForm


def settle_density(kernel: Kernel, forms: type[ClosedForms]) -> tuple[Kernel, dict[str, sp.Expr]]:
    """The kernel with its parameter replaced, and that value; or the same kernel, for the numeric layer to solve."""
    if kernel.density is None:
        return kernel, {}
    (parameter,) = kernel.parameters
    value = _closed_form(replace(kernel, density=None), parameter, kernel.density, forms)
    if value is None:
        return kernel, {}
    formula = normal_form(substitute(kernel.formula, {parameter: value}))
    return replace(kernel, formula=formula, density=None), {parameter.name: value}


def _closed_form(kernel: Kernel, parameter: sp.Symbol, density: sp.Expr, forms: type[ClosedForms]) -> sp.Expr | None:
    breaks_move = any(node.args[0].has(parameter) for node in kernel.formula.atoms(Switch))
    mean = None if breaks_move else _mean(kernel, forms)
    if mean is not None and not mean.has(parameter):
        raise InputError(f"the edge density is {mean} whatever {parameter} is: set {parameter} instead")
    if mean is not None and not (slope := sp.cancel(mean.diff(parameter))).has(parameter):
        return sp.factor((density - mean.subs(parameter, 0)) / slope)
    # Symmetry may give the density at 0, as for logistic(t + b) at 1/2; no rounded solution keeps its zeros.
    with suppress(NotAKernel):
        centred = kernel.at(parameter, sp.S.Zero)
        if not centred.typical.is_constant and _mean(centred, forms) == density:
            return sp.S.Zero
    return None


def _mean(kernel: Kernel, forms: type[ClosedForms]) -> sp.Expr | None:
    """p, where it is an elementary formula."""
    if (mean := forms.symmetric_mean(kernel, D)) is not None or forms.degree_of(kernel, D) is None:
        return mean
    with suppress(NoClosedForm):
        return forms(kernel, D, True, 0).density()
    return None
