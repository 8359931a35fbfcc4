import os

from hypothesis import settings

os.environ.setdefault("OMP_NUM_THREADS", "1")  # parallel workers would fight over BLAS's threads

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")
