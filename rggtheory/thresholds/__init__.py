"""Critical dimensions: their values at a given n, their laws as n grows, and what is proved of them."""
