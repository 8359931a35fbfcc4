"""Numbers with errors, on Arb: balls, intervals, the one precision loop and the one root search."""
