"""Load each public name, and the libraries behind it, on first use."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Callable, Mapping
from typing import Any


def loader(package: str, homes: Mapping[str, str]) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """A package's `__getattr__` and `__dir__`. `homes` names the module of each name; a name may be its own module."""

    def load(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        home = importlib.import_module(f".{homes[name]}", package)
        return vars(sys.modules[package]).setdefault(name, home if homes[name] == name else getattr(home, name))

    return load, lambda: list(sys.modules[package].__all__)
