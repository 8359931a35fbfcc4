"""Evaluate a formula in mpmath's floating point."""

from __future__ import annotations

from ..isolation import mp
from .estimate import Exhausted, mpf, size

_LARGEST_ARGUMENT = 1000  # bits: mpmath would work for ever on exp(exp(10^6))


class Floats:
    def rational(self, p: int, q: int) -> mpf:
        return mp.mpf(p) / q

    def pi(self) -> mpf:
        return +mp.pi

    def power(self, x: mpf, p: int, q: int) -> mpf:
        return x**p if q == 1 else (mp.sqrt(abs(x)) if q == 2 else mp.root(abs(x), q)) ** p

    def apply(self, name: str, x: mpf) -> mpf:
        if size(x) > _LARGEST_ARGUMENT and name not in ("log", "atan", "asinh", "acosh"):
            if name in ("sin", "cos", "tan", "sinh", "cosh") or name == "exp" and x > 0:
                raise Exhausted
            x = mp.ldexp(mp.sign(x), _LARGEST_ARGUMENT)
        if name == "logistic":
            return 1 / (1 + mp.exp(-x))
        if name == "probit":
            return self.apply("erfc", -x / mp.sqrt(2)) / 2
        if name == "erfc" and x > 2**500:
            return mp.exp(-x * x)  # mpmath's erfc overflows a float here; `right_digits` shows nothing so small
        return getattr(mp, name)(x)


FLOATS = Floats()
