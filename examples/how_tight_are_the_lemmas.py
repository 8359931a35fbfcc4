"""How much do Lemmas 8 and 9 of Mao, Wu and Xu give away? Each cell is |a| over the bound, at the best r."""

import rggtheory as rgg

KERNEL = "1/3 + t/5 + t^2/7 - t^3/11"
DIMENSIONS = (10**2, 10**4, 10**6, 10**9, 10**12)

for lemma, graph in (("lemma8", "1-2"), ("lemma8", ""), ("lemma9", "")):
    print(f"\nLemma {lemma[-1]} for {graph or 'the empty multigraph'}, K = {KERNEL}")
    print(" k", *[f"{f'd = {d:.0e}':>11}" for d in DIMENSIONS])
    for k in (2, 3, 4, 6, 8):
        found = [rgg.wick(KERNEL, k, graph, d) for d in DIMENSIONS]
        print(f"{k:2}", *[f"{float(abs(x.a) / getattr(x, lemma).best_bound):11.1e}" for x in found])

print("\nA row that stays level has the true order in d. At l = 0 the true order is d^-(k + ceil(k/2)).")
