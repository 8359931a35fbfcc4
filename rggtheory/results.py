"""What all results share: frozen keys, and plain data for JSON."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import Any, Generic, TypeVar

import sympy as sp
from gmpy2 import mpz
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.str import StrPrinter

from .formulas.numbers import decimal_of
from .isolation import isolated

R = TypeVar("R")
_LONGEST_SORTED = 500  # nodes


class _Printer(StrPrinter):
    """sympy's str, less Python's limit on the length of an integer."""

    def _print_Integer(self, number: sp.Integer) -> str:
        return str(mpz(number.p))

    def _print_Rational(self, number: sp.Rational) -> str:
        return f"{mpz(number.p)}/{mpz(number.q)}"


class _LongPrinter(_Printer):
    """For thousands of terms, which are fractions times a few monomials. Each of those is printed once."""

    def _print_Add(self, total: sp.Add, order: None = None) -> str:
        return " + ".join(map(self._print, total.args)).replace("+ -", "- ")

    def _print_Mul(self, term: sp.Mul) -> str:
        if not (scale := term.args[0]).is_Rational:
            return super()._print_Mul(term)
        top = {1: "", -1: "-"}.get(scale.p, f"{mpz(scale.p)}*")
        return f"{top}{_monomial(term.args[1:])}" + f"/{mpz(scale.q)}" * (scale.q > 1)


@lru_cache(maxsize=4096)
def _monomial(factors: tuple[sp.Expr, ...]) -> str:
    return _LongPrinter({"order": "none"}).parenthesize(sp.Mul(*factors, evaluate=False), PRECEDENCE["Mul"], True)


def print_order(formula: sp.Basic) -> str | None:
    """To sort a sum, sympy evaluates every constant in every term. Past a length that anyone reads, skip that.

    Skip it too for a logarithm so small that sympy takes it for 0, and may divide by it.
    """
    nodes = list(islice(sp.preorder_traversal(formula), _LONGEST_SORTED + 1))
    logs = (x for x in nodes if isinstance(x, sp.log) and x.is_number)
    return "none" if len(nodes) > _LONGEST_SORTED or not all(x.evalf(15) for x in logs) else None


def text_of(formula: sp.Basic) -> str:
    order = print_order(formula)
    return (_LongPrinter if order else _Printer)({"order": order}).doprint(formula)


class deferred(Generic[R]):
    """An attribute that is worked out when it is first read, so that one number does not cost them all."""

    def __init__(self, compute: Callable[[Any], R]) -> None:
        self.compute, self.name, self.__doc__ = isolated(compute), compute.__name__, compute.__doc__

    def __get__(self, result: object, owner: type | None = None) -> R:
        return self if result is None else vars(result).setdefault(self.name, self.compute(result))  # type: ignore[return-value]


class Result:
    """Frozen. Its public fields, and its `deferred` attributes, are the keys of the command's JSON."""

    def _keys(self) -> list[str]:
        fields = [field.name for field in dataclasses.fields(self) if field.repr]  # type: ignore[arg-type]
        later = [name for name, member in vars(type(self)).items() if isinstance(member, deferred)]
        return fields + later + ["enclosures"] * ("enclosures" in vars(self))

    def kind_of(self, key: str, low: sp.Expr, high: sp.Expr) -> str | None:
        """How a number is known to lie there, unless it is plainly exact, or an estimated decimal."""
        return None

    @isolated
    def to_dict(self, floats: bool = False) -> dict[str, Any]:
        """Numbers and formulas as strings that lose no digit, or numbers as plain floats."""
        return {key: plain(getattr(self, key), floats) for key in self._keys()}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{key}={getattr(self, key)!r}' for key in self._keys())})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self.to_dict() == other.to_dict()

    def __hash__(self) -> int:
        return hash(repr(self.to_dict()))


class EagerResult(Result):
    """Pickles as its keys, all worked out, and the call that a figure repeats. FLINT's objects do not pickle."""

    def __getstate__(self) -> dict[str, object]:
        return {key: getattr(self, key) for key in (*self._keys(), *{"_again"} & vars(self).keys())}


class FrozenMap(Mapping[str, Any]):
    def __init__(self, items: Mapping[str, Any]) -> None:
        self._items = dict(items)

    def __getitem__(self, key: str) -> Any:
        return self._items[key]

    def __getattr__(self, key: str) -> Any:
        if key.startswith("_") or key not in self._items:
            raise AttributeError(key)
        return self._items[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return repr(self._items)


def frozen(value: Any) -> Any:
    """A result as nested maps and tuples, with every key worked out."""
    if isinstance(value, (Result, Mapping)):
        items = {key: getattr(value, key) for key in value._keys()} if isinstance(value, Result) else value
        return FrozenMap({key: frozen(item) for key, item in items.items()})
    return tuple(map(frozen, value)) if isinstance(value, (tuple, list)) else value


def plain(value: object, floats: bool) -> Any:
    if isinstance(value, Result):
        return value.to_dict(floats)
    if isinstance(value, Mapping):
        return {str(key): plain(item, floats) for key, item in value.items()}
    if isinstance(value, (tuple, list)):
        return [plain(item, floats) for item in value]
    if floats and isinstance(value, sp.Expr) and value.is_number:
        return float(decimal_of(value, 20))
    return text_of(value) if isinstance(value, sp.Basic) else value
