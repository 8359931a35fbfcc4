"""Every threshold of Mao, Wu and Xu (MWX) and of Eldan and Mikulincer (EM), beside the order that the paper gives."""

import rggtheory as rgg

ON_THE_SPHERE = [
    ("MWX Theorem 1", "logistic(t)", "d_test", "n^(3/4)"),
    ("MWX Theorem 2", "logistic(n^(-1/4)*t)", "d_test", "n^(3/4) r^(3/2)"),
    ("MWX Theorem 3", "(1 + t)/sqrt(n)", "d_test", "(n r^2/p)^(3/4)"),
    ("MWX Theorem 4", "probit(n^(1/20)*t)", "d_test", "n^(3/4) r^(3/2)"),
    ("MWX Theorem 5", "logistic(t)", "d_est", "n^(1/2)"),
    ("MWX Theorem 8", "1/2 + t/4 + t^2/8", "d_test", "n^(3/4)"),
    ("MWX section 2.2", "probit(n^2*t)", "d_test", "n^3"),
    ("MWX section 2.3", "hard(1/2)", "d_est", "about n"),
    ("MWX (5)", "hard(n^(-1/2))", "d_test", "(n p log(1/p))^3"),
    ("MWX (7)", "(t^2 - 1/d)/2 + 1/2", "d_test", "n^(3/8)"),
    ("EM Theorem 1", "hard(1/2)", "d_test", "n^3"),
]

rows = [("source", "model", "what", "paper", "status", "law")]
for source, kernel, name, order in ON_THE_SPHERE:
    found = getattr(rgg.threshold(kernel), name)
    rows.append((source, kernel, name, order, found.status, found.law))

wedge, power_law = rgg.distance("1/2", 1).wedge, rgg.anisotropic("i^(-1/3)")
rows += [
    ("MWX Theorem 9", "distance, Gaussian", "wedges", "n^(3/2)", "one side", wedge.law),
    ("EM Theorem 2(a)", "alpha_i = i^(-1/3)", "dim3", "d/log(d)^2 = n^3", "one side", power_law.detectable.law),
    ("EM Theorem 2(b)", "alpha_i = i^(-1/3)", "dim4", "d^(2/3) = n^3", "one side", power_law.undetectable.law),
]
for row in rows:
    print(*[f"{cell!s:{width}}" for cell, width in zip(row, (16, 21, 7, 17, 12, 1), strict=True)])
