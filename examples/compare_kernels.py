"""How much does the shape of a kernel matter? Five kernels of edge density 1/2, at 10 000 vertices."""

import rggtheory as rgg

KERNELS = ["hard(1/2)", "probit(n^(1/4)*t)", "logistic(t)", "(t^2 - 1/d)/2 + 1/2", "1/2 + t^3/2"]

print(f"{'kernel':22}{'d_test':>12}{'d_est':>10}  {'status':13}law of d_test")
for kernel in KERNELS:
    found = rgg.threshold(kernel, n=10_000, digits=4)
    test = found.d_test
    print(f"{kernel:22}{test.value!s:>12}{found.d_est.value!s:>10}  {test.status:13}{test.law}")
