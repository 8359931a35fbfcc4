"""The spectrum of a two-layer ReLU network's tangent kernel, for inputs of 784 pixels on the sphere."""

import rggtheory as rgg

# The sum of the two layers' parts. It is no probability, so the spectrum is the raw one.
NTK = "t*(pi - acos(t))/pi + (t*(pi - acos(t)) + sqrt(1 - t^2))/pi"

found = rgg.spectrum(NTK, d=784, degree=8, raw=True, digits=10)
print("degree  eigenvalue        multiplicity  share of the trace, which is K(1) = 2")
for k, (value, count) in enumerate(zip(found.eigenvalues, found.multiplicities, strict=True)):
    print(f"{k:6}  {value!s:16}  {float(count):12.4g}  {float(value * count) / 2:.5f}")
