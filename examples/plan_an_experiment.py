"""How many vertices does an experiment need, to detect geometry four times in five? And does a simulation agree?"""

import rggtheory as rgg

KERNEL = "logistic(6t - 1)"

print(f"{KERNEL}, 80% power at the 5% level")
for d in (16, 64, 256, 1024):
    print(f"  d = {d:4}: n = {rgg.power(KERNEL, d=d, power=0.8).n}")

n = rgg.power(KERNEL, d=64, power=0.8).n
power = rgg.simulate(KERNEL, n, 64, trials=400, seed=0, recovery=False).triangles.power
print(f"Simulated at d = 64 and n = {n}: {power.observed:.3f} +- {power.standard_error:.3f}")
