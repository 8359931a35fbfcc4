"""Critical dimensions: their values at a given n, their laws as n grows, and what is proved of them."""

from ..lazy import loader

# The norm ratios are thresholds too, and users look for them here.
__all__ = ["dim3", "dim4"]
__getattr__, __dir__ = loader(__name__, dict.fromkeys(__all__, ".jobs.anisotropic"))
