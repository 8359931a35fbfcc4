"""When is the threshold universal? The strongest test, and its reach, on three latent spaces."""

import rggtheory as rgg

SPACES = ("sphere", "cube", "gaussian")
KERNELS = ("logistic(t)", "probit(n^(1/4)*t)", "hard(1/2)", "exp(-t^2)/2", "exp(-dist^2/2)/2", "dist < sqrt(2)")

print(f"{'kernel':20}" + "".join(f"{x:34}" for x in SPACES) + "universal")
for kernel in KERNELS:
    found = [rgg.threshold(kernel, latent=x).reach for x in SPACES]
    cells = [f"{x.test}: {x.law.evalf(3)}" for x in found]
    print(f"{kernel:20}" + "".join(f"{x:34}" for x in cells) + ("yes" if len(set(cells)) == 1 else "no"))
print("\nGaussian points differ in length. Wedges see that, unless K is odd about its mean or its slope leads.")
