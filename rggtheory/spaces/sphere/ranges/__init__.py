"""The spectrum enclosed over a whole range of d or n, for the root search."""
