"""MWX Conjecture 1 says that triangles decide detection. For kernels that depend on d it fails in two ways."""

import rggtheory as rgg

CANCELLING = "1/2 + 2*((4*(d - 1)/(d*(d + 2)^2))^(1/3)*t - t^2 + 1/d)/5"  # tr kappa^3 is 0 at every d
DEGREE_4 = "1/2 + (t^4 - 6*t^2/(d + 4) + 3/((d + 2)*(d + 4)))/4"

for why, kernel in (("Two degrees cancel in the triangles", CANCELLING), ("One high degree alone", DEGREE_4)):
    found = rgg.threshold(kernel)
    print(f"{why}: {kernel}")
    print(f"  triangles reach {found.d_test.law or 'nowhere'}, and the {found.reach.test} test {found.reach.law}")
    print(f"  {found.d_test.status}: the threshold is from {found.d_test.proved_lower} to {found.d_test.proved_upper}")

drawn = rgg.simulate(CANCELLING, n=250, d=4, trials=200, seed=1, statistic="four_cycle", recovery=False, digits=2)
print("\nThe share of 200 graphs, with n = 250 and d = 4, that each test detects at the 5% level:")
print(f"  triangles {drawn.triangles.power.observed}, 4-cycles {drawn.four_cycles.power.observed}")

print("\nFixed kernels, with the graph on up to 5 vertices and the test that reach furthest:")
for kernel in ("logistic(2t - 1)", "3/4 + t/20 - t^2/2", "t^4", "1/2 + t^5/2", "1/2 + t^3/4 - abs(t)/4", "hard(1/4)"):
    best = rgg.patterns(kernel, digits=3).rows[0]
    print(f"  {kernel:24}{best.name:10}{rgg.threshold(kernel).reach.test}")
