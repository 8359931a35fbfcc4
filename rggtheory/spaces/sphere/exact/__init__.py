"""Closed forms, as sympy expressions."""
