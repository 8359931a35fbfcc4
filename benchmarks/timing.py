"""Time calls and processes, and print the rows of a table."""

from __future__ import annotations

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cache

from sympy.core.cache import clear_cache

# A child's peak memory starts from its parent's, so a small process starts it.
_LAUNCH = """
import os, subprocess, sys, time
start = time.perf_counter()
usage = os.wait4(subprocess.Popen([sys.executable, *sys.argv[1:]], stdout=subprocess.DEVNULL).pid, 0)[2]
print(time.perf_counter() - start, usage.ru_maxrss)
"""


@cache
def _caches(modules_loaded: int) -> list:
    """All but the tables of quadrature nodes, which hold nothing of a kernel. Arb's integrator keeps its own."""
    modules = [module for name, module in sys.modules.items() if name.startswith("rggtheory")]
    found = {member for module in modules for member in vars(module).values() if isinstance(member, type(_caches))}
    return [member for member in found if member.__module__ != "rggtheory.arithmetic.nodes"]


def forget() -> None:
    clear_cache()
    for member in _caches(len(sys.modules)):
        member.cache_clear()


def timed(call: Callable) -> tuple[float, object]:
    forget()
    start = time.perf_counter()
    answer = call()
    return time.perf_counter() - start, answer


def best(call: Callable, repeats: int = 5) -> float:
    return min(timed(call)[0] for _ in range(repeats))


def side_by_side(ours: Callable, theirs: Callable) -> tuple[float, float]:
    """In turns, so that a slow spell of the machine falls on both."""
    rounds = [(best(ours), best(theirs, 1)) for _ in range(4)]
    return min(x for x, _ in rounds), min(y for _, y in rounds)


def row(*cells: object) -> None:
    texts = [(f"{x:.3g}" if x < 100 else f"{x:.0f}") if isinstance(x, float) else str(x) for x in cells]
    print(f"| {' | '.join(texts)} |", flush=True)


def summary(name: str, ratios: list[float]) -> None:
    print(f"\n{name}: geometric mean {statistics.geometric_mean(ratios):.1f}, least {min(ratios):.1f}\n")


def process(*arguments: str, repeats: int = 7) -> tuple[float, float]:
    """The least seconds of several runs, and the peak megabytes."""
    runs = [subprocess.check_output([sys.executable, "-c", _LAUNCH, *arguments]).split() for _ in range(repeats)]
    return min(float(seconds) for seconds, _ in runs), int(runs[-1][1]) / 1024


def import_time() -> float:
    """Of sympy, the yardstick."""
    return process("-c", "import sympy")[0] - process("-c", "pass")[0]
