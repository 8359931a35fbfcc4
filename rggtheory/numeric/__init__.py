"""Numbers at any precision, on mpmath. Arb supplies only the bounds behind the error estimates, and Gauss nodes."""
