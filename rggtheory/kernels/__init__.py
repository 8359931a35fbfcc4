"""A kernel: its parameters, its shape, and the check that it is an edge probability."""
