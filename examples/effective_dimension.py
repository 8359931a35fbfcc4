"""What is the effective dimension of a data set? Pass a CSV or .npy file, or let this make up some embeddings."""

import sys

import numpy as np

import rggtheory as rgg

if len(sys.argv) > 1:
    data = sys.argv[1]
else:
    variances = np.arange(1, 301) ** -0.5
    data = np.random.default_rng(0).standard_normal((5000, 300)) * np.sqrt(variances)
    print(f"The variances i^(-1/2) of these made-up data have dim3 = {rgg.dim3('i^(-1/2)', 300, digits=6)}\n")

print(rgg.anisotropic(data=data, n=100, digits=6))
