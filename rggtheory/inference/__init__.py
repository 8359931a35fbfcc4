"""One n: the moments of signed counts, the power of their test, and the dimension that a graph implies."""
