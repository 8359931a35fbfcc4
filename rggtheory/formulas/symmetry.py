"""Find when the even or the odd part of a kernel is a polynomial, so that whole families of eigenvalues vanish.

The logistic function is 1/2 plus an odd function, and relu is t/2 plus an even one. Such identities are tested
modulo a large prime (Gonnet's signatures): each function is replaced by a pseudo-random one with the same
symmetry. An identity then holds only if it follows from algebra and those symmetries, but for a chance
near 2^-200. Rounding plays no part, so no asymmetry is too small to be seen.
"""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import sympy as sp
from gmpy2 import invert, mpz

from .evaluation import as_function
from .symbols import T, nodes

_PRIME = mpz(0xB504F333F9DE6484597D89B3754ABE9F1D6F60BA893BA84CED17AC8583339943)
_HIGHEST_DEGREE = 64


@dataclass(slots=True)
class _Residue:
    value: mpz

    def __add__(self, other: _Residue) -> _Residue:
        return _Residue((self.value + other.value) % _PRIME)

    def __mul__(self, other: _Residue) -> _Residue:
        return _Residue(self.value * other.value % _PRIME)


def _hashed(*key: object) -> mpz:
    return mpz(int.from_bytes(hashlib.blake2s(repr(key).encode()).digest(), "big"))


_POINTS = [_hashed("point", i) % _PRIME for i in range(_HIGHEST_DEGREE // 2 + 2)]


def _over(x: mpz, y: mpz) -> mpz:
    return x % _PRIME if y == 1 else x * invert(y, _PRIME) % _PRIME


def _stand_in(name: str, x: mpz) -> mpz:
    if name in ("exp", "sinh", "cosh", "logistic"):
        half = _stand_in("tanh", _over(x, 2))
        if name == "logistic":
            return _over(1 + half, 2)
        numerator = {"exp": (1 + half) ** 2, "sinh": 2 * half, "cosh": 1 + half**2}[name]
        return _over(numerator, 1 - half**2)
    if name == "probit":
        return _over(1 + _stand_in("centred probit", x), 2)
    if name == "erfc":
        return 1 - _stand_in("erf", x)
    if name == "acos":
        return _over(_hashed("pi"), 2) - _stand_in("asin", x)
    if name in ("log", "acosh"):
        return _hashed(name, x)
    even = _hashed(name, x * x % _PRIME)
    return even if name == "cos" else x * even


class _Signatures:
    def rational(self, p: int, q: int) -> _Residue:
        return _Residue(_over(p, q))

    def pi(self) -> _Residue:
        return _Residue(_hashed("pi") % _PRIME)

    def power(self, x: _Residue, p: int, q: int) -> _Residue:
        whole, part = divmod(p, q)
        return _Residue(pow(x.value, whole, _PRIME) * pow(_hashed("root", q, x.value), part, _PRIME) % _PRIME)

    def apply(self, name: str, x: _Residue) -> _Residue:
        return _Residue(_stand_in(name, x.value) % _PRIME)

    def special(self, function: Any, first: Any, *others: _Residue) -> _Residue:
        """A constant of its other arguments, plus an even or an odd function where it is known to be that."""
        (name,), x = function.args, (others[-1] if others else first).value
        key = (name, id(first) if name == "Given" else first.value if others else 0, *[y.value for y in others[:-1]])
        is_whole = name in ("besseli", "besselj") and first.value < 2**32
        parity = first.parity if name == "Given" else 1 if name == "erfinv" else first.value % 2 if is_whole else None
        if parity is None:
            return _Residue(_hashed(*key, x) % _PRIME)
        level = _hashed(*key) * (name == "Given")
        return _Residue((level + _hashed(*key, x * x % _PRIME) * x**parity) % _PRIME)

    def switch(self, x: _Residue, below: _Residue, at: _Residue, above: _Residue) -> _Residue:
        return _Residue(_over(above.value + below.value + _stand_in("sign", x.value) * (above.value - below.value), 2))


@lru_cache(maxsize=256)
def part_degrees(sides: tuple[tuple[sp.Expr, sp.Expr], ...]) -> tuple[int | None, int | None]:
    """The degrees of the even and the odd part, each None unless it is a polynomial, and negative if it is zero.

    `sides` holds the formulas right and left of zero on each fold.

    >>> part_degrees(((T, sp.S.Zero),))  # relu
    (None, 1)
    """
    formulas = {formula: _balanced(formula) for formula in {x for pair in sides for x in pair}}
    count = min(max(map(_growth, formulas)), _HIGHEST_DEGREE) // 2 + 2
    points = _POINTS[:count]
    values = {x: sp.Integer(int(_hashed(x.name))) for formula in formulas for x in nodes(formula, sp.Symbol) if x != T}
    try:
        functions = {key: as_function(formula, _Signatures(), values) for key, formula in formulas.items()}
        samples = [
            [(functions[right](_Residue(x)).value, functions[left](_Residue(_PRIME - x)).value) for x in points]
            for right, left in sides
        ]
    except (ValueError, ZeroDivisionError):  # a denominator that is zero by algebra
        return None, None
    evens = {tuple((a + b) % _PRIME for a, b in fold) for fold in samples}
    odds = {tuple(_over(a - b, x) for (a, b), x in zip(fold, points, strict=True)) for fold in samples}
    return _degree(evens, points, 0), _degree(odds, points, 1)


def _degree(folds: set[tuple[mpz, ...]], points: list[mpz], parity: int) -> int | None:
    """Divided differences in t^2 end in zeros just when one polynomial serves every fold."""
    if len(folds) > 1:
        return None
    row = list(folds.pop())
    for order in range(len(points)):
        if not any(row):
            return 2 * (order - 1) + parity
        row = [_over(row[i + 1] - row[i], points[i + order + 1] ** 2 - points[i] ** 2) for i in range(len(row) - 1)]
    return None


def _growth(node: sp.Expr) -> int:
    """The highest degree that a polynomial part can plausibly have."""
    if not node.args:
        return int(node == T)
    if node.is_Pow and node.exp.is_Integer:
        return _growth(node.base) * abs(node.exp.p)
    return sum(map(_growth, node.args)) if node.is_Mul else max(map(_growth, node.args))


def _balanced(formula: sp.Expr) -> sp.Expr:
    """Write log(1 + exp(x)) as x/2 plus an even function: signatures know no law of logarithms."""
    softplus = {}
    for node in nodes(formula, sp.log):
        one, growth = node.args[0].as_coeff_Add()
        if one == 1 and isinstance(growth, sp.exp):
            softplus[node] = growth.args[0] / 2 + sp.log(2 * sp.cosh(growth.args[0] / 2))
    return formula.xreplace(softplus) if softplus else formula
