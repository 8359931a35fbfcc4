"""The constants of a step as a paper writes them: in the normal density phi at a quantile z, and not in erfinv."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import count

import sympy as sp

PHI = sp.Function("phi")


class Quantiles:
    """Those of one report. No name is one that the kernel's text holds."""

    def __init__(self, kernel: str) -> None:
        self._free = (x for i in count() if (x := f"z_{i}" if i else "z") not in re.findall(r"\w+", kernel))
        self._names: dict[sp.Expr, sp.Symbol] = {}

    def put_in(self, value: sp.Expr) -> sp.Expr:
        for node in sorted(value.atoms(sp.erfinv), key=sp.default_sort_key):
            if node not in self._names:
                self._names[node] = sp.Symbol(next(self._free))
            z = self._names[node]
            densities = {
                x: (sp.sqrt(2 * sp.pi) * PHI(z)) ** power
                for x in value.atoms(sp.exp)
                if (power := -x.args[0] / node**2).is_Rational
            }
            value = value.xreplace(densities).xreplace({node: z / sp.sqrt(2)})
        return value

    def levels(self, text: str) -> dict[sp.Symbol, sp.Expr]:
        """Phi(z), for each z that this text shows."""
        shown = re.findall(r"\w+", re.sub(r"_\{(\d+)\}", r"_\1", text))
        return {z: (1 + node.args[0]) / 2 for node, z in self._names.items() if z.name in shown}


_CURRENT: ContextVar[Quantiles | None] = ContextVar("quantiles", default=None)


@contextmanager
def naming_quantiles(kernel: object) -> Iterator[Quantiles]:
    """Whoever opens this owes the reader the `levels`."""
    token = _CURRENT.set(quantiles := Quantiles(str(kernel)))
    try:
        yield quantiles
    finally:
        _CURRENT.reset(token)


def with_quantiles(value: sp.Expr) -> sp.Expr:
    quantiles = _CURRENT.get()
    return value if quantiles is None else quantiles.put_in(value)
