"""Gather the remarks on many values into a few notes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from ..spectra import Answer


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
