"""Gaussian latent points: the anisotropic model, and the distance kernel."""
