"""Fold a formula that was made by composing functions again and again, as the kernels of deep networks are.

Written out, each layer holds several copies of the one before, so ten layers are a tree of a million nodes. And
enclosures of it lose half their digits in each layer, since they miss that the copies are one number. A `Layer`
holds its argument once.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from functools import cache, lru_cache

import sympy as sp

from ..errors import TooLarge
from .symbols import Layer, Switch, T, U, hard, nodes

_LEAST_SIZE, _LARGEST_BODY, _LARGEST_UNFOLDED = 30, 200, 1000  # nodes


def folded(formula: sp.Expr) -> sp.Expr:
    """Unchanged unless one layer lies within another."""
    if written_size(formula) < max(_LEAST_SIZE, 1.5 * len(nodes(formula, sp.Basic))):
        return formula
    found = _Folding().fold(formula)
    return found if any(nodes(x.args[1], Layer) for x in nodes(found, Layer)) else formula


def unfolded(formula: sp.Expr) -> sp.Expr:
    if nodes(formula, Layer) and written_size(formula) > _LARGEST_UNFOLDED:
        raise TooLarge("the kernel has too many layers for exact algebra")
    return formula.replace(Layer, lambda body, x: body.xreplace({U: x}))


@lru_cache(maxsize=4096)
def written_size(node: sp.Expr) -> int:
    """The nodes of its tree, with no layer folded."""
    if isinstance(node, Layer):
        return written_size(node.args[0]) + node.args[0].count(U) * (written_size(node.args[1]) - 1)
    return 1 + sum(map(written_size, node.args))


def described(formula: sp.Expr) -> str:
    """With a name for each body."""
    names = {x: sp.Function(f"f{i}") for i, x in enumerate(dict.fromkeys(x.args[0] for x in nodes(formula, Layer)), 1)}
    definitions = ", ".join(f"{name}(u) = {body.xreplace({U: sp.Symbol('u')})}" for body, name in names.items())
    return f"{formula.replace(Layer, lambda body, x: names[body](x))}, where {definitions}"


class _Folding:
    """Each walk visits a node once, however often it is written."""

    def __init__(self) -> None:
        self.varies: Callable[[sp.Expr], bool] = cache(lambda node: node == T or any(map(self.varies, node.args)))
        self.fold = cache(self._fold)

    def _fold(self, node: sp.Expr) -> sp.Expr:
        if not node.args or not self.varies(node):
            return node
        is_fork = sum(map(self.varies, node.args)) > 1
        for inner in sorted(filter(self.varies, _repeated(node)), key=written_size, reverse=True) if is_fork else ():
            if (body := self._abstracted(node, inner, {})) is not None:
                if _is_layer(body) and not any(map(_is_layer, _repeated(body))):
                    return Layer(body, self.fold(inner))
                break
        return node.func(*map(self.fold, node.args))

    def _abstracted(self, node: sp.Expr, inner: sp.Expr, seen: dict[sp.Expr, sp.Expr | None]) -> sp.Expr | None:
        """As a short formula in u = inner, if t enters in no other way. sympy merges an inner sum with an outer one."""
        if node == inner or not self.varies(node):
            return U if node == inner else node
        if node not in seen and node.args and len(seen) < _LARGEST_BODY:
            seen[node], arguments, parts = None, node.args, []
            if node.is_Add and inner.is_Add and all(x in arguments for x in inner.args if self.varies(x)):
                arguments = (inner, *[x for x in arguments if x not in inner.args or not self.varies(x)])
                arguments += tuple(-x for x in inner.args if not self.varies(x))
            for argument in arguments:
                if (part := self._abstracted(argument, inner, seen)) is None:
                    return None
                parts.append(part)
            if sum(map(written_size, parts)) <= _LARGEST_BODY:
                seen[node] = node.func(*parts)
        return seen.get(node)


def _repeated(formula: sp.Expr) -> list[sp.Expr]:
    uses = Counter(x for parent in nodes(formula, sp.Basic) for x in parent.args)
    return [x for x, count in uses.items() if count > 1]


def _is_layer(body: sp.Expr) -> bool:
    return body.count(U) > 1 and not body.has(Switch, hard) and not body.xreplace({U: T}).is_polynomial(T)
