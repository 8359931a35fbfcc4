"""Does simulated power cross 50% at the predicted dimension? For a smooth kernel and a hard one."""

import rggtheory as rgg

N = 100

for kernel in ("logistic(4t)", "hard(1/4)"):
    half = rgg.power(kernel, n=N, power=0.5, digits=6).d
    print(f"\n{kernel} at n = {N}: the power should be 1/2 at d = {half}")
    print(f"{'d':>7}  {'predicted':>9}  simulated")
    for factor in (0.25, 0.5, 1, 2, 4):
        found = rgg.simulate(kernel, N, round(factor * float(half)), trials=300, seed=0, recovery=False)
        power = found.triangles.power
        print(f"{int(found.d):7}  {power.predicted:9.3f}  {power.observed:.3f} +- {power.standard_error:.3f}")
