"""Actual graphs, in numpy and scipy: sampling, signed counts, tests and embedding."""
