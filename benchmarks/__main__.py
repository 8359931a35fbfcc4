"""Time rggtheory beside its alternatives: python -m benchmarks [PART ...] [--quick]

Each row checks that both sides give the same digits. Every cache of rggtheory's and of sympy's is emptied before each
timed call, and the best of several calls counts on both sides. `--quick` leaves out mpmath.quad.
"""

import sys

from .callables import callables
from .cube import cube
from .everyday import everyday
from .gaussian import anisotropic
from .gaussian_points import gaussian
from .graphs import dense_graph, sparse_graph
from .patterns import k4, patterns
from .proof import moments, wick
from .spectra import command, eigenvalues, exact, laws, rough, sweep, thresholds

# The process comes first: a child's peak memory starts from its parent's.
PARTS = {
    part.__name__: part
    for part in (
        command,
        sparse_graph,
        eigenvalues,
        rough,
        callables,
        cube,
        thresholds,
        exact,
        laws,
        sweep,
        wick,
        moments,
        k4,
        patterns,
        gaussian,
        anisotropic,
        dense_graph,
        everyday,
    )
}

asked = set(sys.argv[1:]) - {"--quick"}
if asked - PARTS.keys():
    sys.exit(f"the parts are {', '.join(PARTS)}")
for name, part in PARTS.items():
    if name in asked or not asked:
        part()
