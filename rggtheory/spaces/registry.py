"""The latent spaces by name, and the reading of a request into a spectrum."""

from __future__ import annotations

import importlib
from typing import Any, cast

import sympy as sp

from .. import limits
from ..errors import InputError
from ..formulas.quantities import Quantity, read_digits, read_integer, read_vertices
from ..formulas.symbols import D, N
from ..kernels.kernel import Kernel, KernelSource, Parameters, read_kernel
from .protocols import LatentSpace, Spectrum

_FOLDERS = {  # each holds a module `space` with a `SPACE`, which is loaded on first use
    "sphere": "sphere",
    "spherical": "sphere",
    "cube": "cube",
    "gaussian": "gaussian",
    "normal": "gaussian",
}


def read_space(latent: str | LatentSpace | None = None, d: sp.Expr | None = None) -> LatentSpace:
    """In one dimension the sphere is two points, and so is the cube."""
    if hasattr(latent, "spectrum") and latent is not read_space():
        return cast(LatentSpace, latent)
    latent = "sphere" if latent is None else getattr(latent, "name", latent)
    if (folder := _FOLDERS.get(str(latent).strip().lower())) is None:
        raise InputError(f"the latent points here are {', '.join(dict.fromkeys(_FOLDERS.values()))}, not {latent}")
    return importlib.import_module(f"{__package__}.{'cube' if d == 1 and folder == 'sphere' else folder}.space").SPACE


def spectrum_on(latent: str | LatentSpace, kernel: Kernel, d: sp.Expr, *options: Any) -> Spectrum:
    return read_space(latent, d).spectrum(kernel, d, *options)


def read_spectrum(
    kernel: KernelSource,
    d: Quantity | None,
    n: Quantity | None,
    params: Parameters,
    density: Quantity | None,
    raw: bool,
    digits: Quantity,
    degree: Quantity,
    latent: str | LatentSpace = "sphere",
) -> Spectrum:
    dimension, digits = D if d is None else read_space(latent).dimension(d), read_digits(digits)
    degree = read_integer(degree, "the degree", 0, limits.SYMBOLIC_DEGREE if d is None else limits.DEGREE)
    read = read_kernel(kernel, params, density, read_space(latent).recurrence)
    if n is not None and N not in read.symbols:
        raise InputError("n is only for a kernel that holds n, and this one does not: leave it out")
    return spectrum_on(latent, read if n is None else read.at(N, read_vertices(n)), dimension, raw, digits, degree)
