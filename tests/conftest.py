import os
from pathlib import Path

from hypothesis import settings

os.environ.setdefault("OMP_NUM_THREADS", "1")  # parallel workers would fight over BLAS's threads

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests that tests/slow.txt lists")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--slow"):
        slow = set(Path(__file__).with_name("slow.txt").read_text(encoding="utf-8").splitlines())
        items[:] = [x for x in items if x.nodeid not in slow]
