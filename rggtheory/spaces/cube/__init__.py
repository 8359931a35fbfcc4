"""Uniform points on the cube {-1, 1}^d/sqrt(d), where the eigenfunctions are Krawtchouk polynomials.

Two points that differ in j coordinates have t = 1 - 2j/d, and j is binomial. Degree k has multiplicity C(d, k), and
Q_(d-k) is (-1)^j Q_k. So the degrees near d mirror the lowest, and count as much where K is rough on the lattice.
"""
