"""From which dimension on can two terms in 1/d stand in for tr kappa^3?"""

import rggtheory as rgg

KERNEL = "logistic(4*t)"

series = rgg.spectrum(KERNEL, series=2).traces[3]
print(f"tr kappa^3 of {KERNEL} is about {series}")
print(f"{'d':>6}  {'value':<12}relative error of the series")
for d in (10, 100, 1000, 10_000):
    value = rgg.spectrum(KERNEL, d).traces[3]
    print(f"{d:>6}  {float(value):<12.4e}{float(series.subs('d', d) / value - 1):+.1e}")
