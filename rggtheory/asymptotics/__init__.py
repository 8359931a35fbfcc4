"""The spectrum as n and d grow together: series in monomials d^a n^b (log n)^c, with exact coefficients."""
