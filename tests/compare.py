"""Comparisons that the tests share."""

import sympy as sp

d, n, t = sp.symbols("d n t")


def close(value, truth, digits):
    """Whether they agree to this many significant digits, within one unit."""
    value, truth = (sp.N(sp.sympify(x), digits + 15) for x in (value, truth))
    return bool(abs(value - truth) <= abs(truth) * sp.Float(10) ** (1 - digits))


def same(formula, text):
    """Whether two formulas agree to 30 digits at two points. No decimal may hide in the first."""
    truth = sp.sympify(text, locals={name: sp.Symbol(name) for name in ("beta", "gamma_")})
    symbols = sorted(formula.free_symbols | truth.free_symbols, key=str)
    points = [
        {x: {"d": size, "n": 10**size}.get(x.name, sp.Rational(1, size + i)) for i, x in enumerate(symbols)}
        for size in (5, 12)
    ]
    return not formula.has(sp.Float) and all(close(formula.subs(x), truth.subs(x), 30) for x in points)
