"""Numbers at any precision, as Arb's balls."""
