"""Read a job's options into the space of its model."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple, cast

from .errors import InputError
from .formulas.quantities import Quantity, read_digits
from .formulas.tokens import tokenize
from .kernels.kernel import Kernel, KernelSource, Parameters, read_kernel
from .kernels.sources import written_form
from .spaces.protocols import LatentSpace
from .spaces.registry import read_space

_CHANNELS = {"bernoulli": False, "binary": False, "gaussian": True, "normal": True}


class KernelOnSpace(NamedTuple):
    """`d` is as it was given, or else the number of the variances. `read_as` says how their file was read."""

    kernel: Kernel
    space: LatentSpace
    d: Any
    read_as: Any = None


def read_model(
    kernel: KernelSource,
    params: Parameters,
    density: Quantity | None,
    latent: str | LatentSpace | None,
    channel: str | None = None,
    d: Quantity | None = None,
    digits: Quantity = 15,
    **variances: Any,
) -> KernelOnSpace:
    """`variances` holds alpha, a covariance or data, and the options for their file."""
    if any(x is not None for x in variances.values()):
        found = _with_variances(kernel, params, density, latent, d, read_digits(digits), variances)
    else:
        found = KernelOnSpace(
            read_kernel(kernel, params, density, read_space(latent).recurrence), read_space(latent), d
        )
    if (is_real := _CHANNELS.get(str(channel or "bernoulli").strip().lower())) is None:
        raise InputError(f"the channel is bernoulli or gaussian, not {str(channel)[:40]}")
    if not is_real:
        return found
    if "unequal" in found.space.traits:
        raise InputError("the Gaussian channel does not go with unequal variances")
    from .spaces.channel import GaussianChannel

    space = cast(LatentSpace, GaussianChannel(found.space))
    return found._replace(kernel=space.settle(found.kernel)[0], space=space)


def channel_of(space: LatentSpace) -> str:
    return "gaussian" if "channel" in space.traits else "bernoulli"


def _with_variances(
    kernel: KernelSource,
    params: Parameters,
    density: Quantity | None,
    latent: str | LatentSpace | None,
    d: Quantity | None,
    digits: int,
    options: dict[str, Any],
) -> KernelOnSpace:
    """A parameter goes to the kernel if that holds it, and else to the formula for the variances."""
    from .files.formats import ReadOptions
    from .gaussian.reading import read_source
    from .gaussian.space import UnequalPoints

    alpha, covariance, data = (options.pop(name, None) for name in ("alpha", "covariance", "data"))
    if alpha is None and covariance is None and data is None:
        raise InputError(f"{min(x for x in options if options[x] is not None)} is for a file of variances or data")
    if latent is not None and read_space(latent).name != "gaussian":
        raise InputError(f"variances are of Gaussian points, and do not go with the {read_space(latent).name}")
    held = {x.name for x in written_form(kernel)[0].free_symbols} if params else set()
    names = {key: tokenize(str(key))[0].text for key in params} if isinstance(params, Mapping) else {}
    others = {key: x for key, x in (params or {}).items() if names[key] not in held} if names else None
    source = read_source(alpha, covariance, data, None, None, others, ReadOptions(**options))
    space = UnequalPoints(source, digits)
    own = {key: x for key, x in (params or {}).items() if names[key] in held} if names else params
    return KernelOnSpace(read_kernel(kernel, own, density), space, space.fixed_d if d is None else d, source.read_as)
