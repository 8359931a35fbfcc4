"""Text or sympy -> a formula; one walk to evaluate it; its pieces and symmetry."""
