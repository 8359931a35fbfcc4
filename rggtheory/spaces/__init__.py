"""Latent spaces. Code outside this folder knows `protocols` and `registry`."""
