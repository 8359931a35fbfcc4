"""A value as the user gets it: only its right digits, and what must be said of it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import sympy as sp
from flint import arb

from .balls import magnitude
from .digits import as_float, right_digits


class Answer(NamedTuple):
    """A value, or None; and what the user must know about it."""

    value: sp.Expr | None
    remark: str = ""
    is_proved: bool = False  # whether every error on the way to a decimal was bounded

    @property
    def kind(self) -> str | None:
        """`exact`; or whether its error is `proved` or `estimated`."""
        if self.value is None:
            return None
        return "exact" if not self.value.has(sp.Float) else "proved" if self.is_proved else "estimated"


def shown(x: arb, digits: int, is_proved: bool = False) -> Answer:
    """Only the digits that are right."""
    right = right_digits(x, digits)
    if right == digits:
        return Answer(as_float(x, digits), "", is_proved)
    if right:
        return Answer(as_float(x, right), f"only {right} of the {digits} digits could be reached", is_proved)
    if abs(magnitude(x)) < 2**60:
        size = int(magnitude(x) * 0.30103) + 2
        return Answer(None, f"no digit could be reached; the size is under 1e{size}")
    return Answer(None, "no digit could be reached")


def gather(answers: Iterable[tuple[str, Answer]]) -> list[str]:
    """One note for each distinct remark, naming the values that it is about."""
    names = defaultdict(list)
    for name, answer in answers:
        if answer.remark:
            names[answer.remark].append(name)
    return [
        f"{', '.join(group if len(group) < 8 else [*group[:3], '...', *group[-3:]])}: {remark}"
        for remark, group in names.items()
    ]
