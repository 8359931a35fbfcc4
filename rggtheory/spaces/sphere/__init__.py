"""Uniform points on the unit sphere, where the eigenfunctions are Gegenbauer polynomials."""
