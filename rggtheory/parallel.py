"""Run tasks through joblib, in order, with progress on a terminal."""

from __future__ import annotations

import sys
import threading
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from itertools import count, islice, takewhile
from typing import Any, TypeVar

from .errors import InputError
from .formulas.quantities import Quantity, read_integer

R = TypeVar("R")
_MOST_JOBS = 1024
_ROUND = 8  # tasks for each process


def read_jobs(jobs: Quantity | None) -> int | None:
    """None leaves it to `joblib.parallel_config`, and so to a Dask cluster if one is set. -1 means every core."""
    if (processes := None if jobs is None else read_integer(jobs, "jobs", -1, _MOST_JOBS)) == 0:
        raise InputError("jobs must be a number of processes, or -1 for every core")
    return processes


def in_order(
    task: Callable[..., R],
    arguments: Sequence[tuple[Any, ...]],
    jobs: int | None,
    unit: str,
    sizes: Sequence[int] = (),
    is_quiet: bool = False,
) -> Iterator[R]:
    """`sizes` says how many units each task is, if not one."""
    results = _results(task, arguments, jobs)
    try:
        with _bar(sum(sizes) or len(arguments), unit, is_quiet) as bar:
            for i, result in enumerate(results):
                yield result
                bar.update(sizes[i] if sizes else 1)
    finally:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # joblib warns of the tasks that an interrupt leaves undone
            results.close()


def with_progress(items: Sequence[R], unit: str) -> Iterator[R]:
    """For work in this process. Off a terminal, the bar is not even loaded."""
    if not sys.stderr.isatty():
        yield from items
        return
    with _bar(len(items), unit, False) as bar:
        for item in items:
            yield item
            bar.update()


@contextmanager
def showing_time() -> Iterator[None]:
    """On a terminal, for work that has no steps to count: the time so far, once it passes two seconds."""
    done = threading.Event()

    def show() -> None:
        if sys.stderr.isatty() and not done.wait(2):
            from tqdm import tqdm

            with tqdm(bar_format="working {desc}", leave=False) as bar:
                for seconds in takewhile(lambda _: not done.is_set(), count(2)):
                    bar.set_description_str(f"({seconds} s)")
                    done.wait(1)

    (thread := threading.Thread(target=show, daemon=True)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def _bar(total: int, unit: str, is_quiet: bool) -> Any:
    from tqdm import tqdm

    return tqdm(total=total, unit=unit, disable=is_quiet or None, leave=False, delay=0.5)


def _results(
    task: Callable[..., R], arguments: Sequence[tuple[Any, ...]], jobs: int | None
) -> Generator[R, None, None]:
    if jobs is None and "joblib" not in sys.modules:  # then nobody has configured it, and it is slow to load
        return (task(*each) for each in arguments)
    from joblib import Parallel, delayed, effective_n_jobs

    calls = (delayed(task)(*each) for each in arguments)
    try:
        parallel = Parallel(n_jobs=jobs, return_as="generator")
    except ValueError:  # some back ends, such as multiprocessing, return only whole lists
        return _in_rounds(Parallel(n_jobs=jobs), calls, _ROUND * effective_n_jobs(jobs))
    return parallel(calls)


def _in_rounds(parallel: Any, calls: Iterator[Any], length: int) -> Generator[Any, None, None]:
    with parallel:
        while some := list(islice(calls, length)):
            yield from parallel(some)
