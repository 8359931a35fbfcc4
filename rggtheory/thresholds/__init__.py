"""Critical dimensions: their values at a given n, their laws as n grows, and what is proved of them."""

from ..lazy import loader

__all__ = ["dim3", "dim4"]
__getattr__, __dir__ = loader(__name__, dict.fromkeys(__all__, "norm_ratios"))
