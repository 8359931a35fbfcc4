"""What does a kernel do that no paper has looked at? Here points join more often the less orthogonal they are."""

import rggtheory as rgg

KERNEL = "1/4 + abs(t)/2"

print(rgg.threshold(KERNEL, n=10**6, digits=6))
print("\nIt is even, so degree 2 leads. For large d:")
spectrum = rgg.spectrum(KERNEL, series=1, degree=4)
for k in (2, 4):
    print(f"  lambda_{k} ~ {spectrum.eigenvalues[k]}")
