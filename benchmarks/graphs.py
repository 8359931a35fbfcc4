"""Signed triangles of actual graphs beside numpy, igraph and networkx."""

from __future__ import annotations

import pathlib
import subprocess
import sys
import tempfile

import rggtheory as rgg

from .timing import best, process, row

_WRITE = """
import sys, numpy as np
rng = np.random.default_rng(0)
weights = (np.arange(10**5) + 10.0) ** -float(sys.argv[2])
ends = rng.choice(10**5, (10**6, 2), p=weights / weights.sum())
np.savetxt(sys.argv[1], ends, sys.argv[3])
"""
_NETWORKX = "import sys, networkx as nx; print(sum(nx.triangles(nx.read_edgelist(sys.argv[1])).values()) // 3)"


def dense_graph() -> None:
    import igraph
    import numpy as np

    row("n = 3000", "rggtheory ms", "numpy ms", "ratio", "igraph ms", "ratio")
    for p in (0.5, 0.1):
        adjacency = rgg.sample(n=3000, p=p, seed=1).adjacency_matrix
        graph = igraph.Graph(3000, np.argwhere(np.triu(adjacency)))

        def by_numpy(adjacency=adjacency) -> float:
            centred = adjacency - adjacency.sum() / (3000 * 2999)
            np.fill_diagonal(centred, 0)
            return np.vdot(centred @ centred.T, centred) / 6  # BLAS does half the work for this form

        def by_igraph(graph=graph) -> int:
            degrees = np.array(graph.degree())
            return round(graph.transitivity_undirected() * (degrees * (degrees - 1)).sum() / 6)

        found = rgg.detect(adjacency)
        assert found.triangles == by_igraph() and abs(found.signed_triangles / by_numpy() - 1) < 1e-9
        ours, theirs = best(lambda adjacency=adjacency: rgg.detect(adjacency)), (best(by_numpy), best(by_igraph, 1))
        row(f"p = {p}", ours * 1e3, *[cell for seconds in theirs for cell in (seconds * 1e3, seconds / ours)])
    print()


def sparse_graph() -> None:
    row("10^5 vertices, 10^6 lines, new process", "rggtheory s", "MB", "networkx s", "MB", "ratio")
    with tempfile.TemporaryDirectory() as folder:
        path = str(pathlib.Path(folder) / "graph.edges")
        for name, exponent, form in (("even degrees", 0, "%d"), ("hubs", 0.7, "%d"), ("named vertices", 0, "v%d")):
            subprocess.run([sys.executable, "-c", _WRITE, path, str(exponent), form], check=True)
            ours, theirs = (
                process("-m", "rggtheory", "detect", path, repeats=3),
                process("-c", _NETWORKX, path, repeats=1),
            )
            row(name, *ours, *theirs, theirs[0] / ours[0])
    print()
