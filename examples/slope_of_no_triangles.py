"""With mpmath.findroot: the slope at which degrees 1 and 2 cancel in tr kappa^3, so that triangles see nothing."""

import mpmath

import rggtheory as rgg

mpmath.mp.dps = 30
KERNEL, D = "logistic(b*t - t^2)", 10

slope = mpmath.findroot(lambda b: rgg.mp.trace(KERNEL, 3, D, params={"b": b}), (0.2, 0.4), solver="anderson")
print(f"In dimension {D}, tr kappa^3 of {KERNEL} vanishes at b = {slope}")
for k in (1, 2):
    print(f"  lambda_{k} = {rgg.mp.eigenvalue(KERNEL, k, D, params={'b': slope})}")
print(f"4-cycles still see it: tr kappa^4 = {rgg.mp.trace(KERNEL, 4, D, params={'b': slope})}")
