"""Does a real network show geometry? Pass a graph file, or use the characters of Les Miserables (Knuth's data)."""

import sys

import networkx as nx

import rggtheory as rgg

found = rgg.detect(sys.argv[1] if len(sys.argv) > 1 else nx.les_miserables_graph())
print(found)

print("\nFor comparison, a geometric graph of the same size and density in dimension 8:\n")
print(rgg.detect(rgg.sample(f"hard({found.density})", found.n, 8, seed=0), "hard(p)", digits=3))
