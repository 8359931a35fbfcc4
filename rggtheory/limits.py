"""Every limit on input. docs/accuracy.md lists them for users."""

FORMULA_LENGTH = 100_000  # characters
FORMULA_NODES = 20_000  # operations, once abs, min and max are written out as cases
NESTING = 50
NUMBER_DIGITS = 10_000  # of an exact number in a formula
PIECES = 500
POLYNOMIAL_DEGREE = 2000
DEGREE = 2000  # of the eigenvalues asked for
SYMBOLIC_DEGREE = 300  # the same, for formulas in d
TRACE_POWER = 1000
SERIES_TERMS = 30
DIGITS = 1000
N_EXPONENT = 30  # n <= 10^30
D_EXPONENT = 100  # d <= 10^100
