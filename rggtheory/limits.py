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
PATTERN_VERTICES = 1000  # of a multigraph, and k
PATTERN_EDGES = 10_000  # with their multiplicities
RANKED_VERTICES = 7  # of the graphs that `patterns` ranks
TAYLOR_DEGREE = 100  # to which a kernel that is no polynomial is cut
WICK_SIZE = 20_000  # k times the degree
WICK_WORK = 2 * 10**8  # k^2 times the degree times log2(d), as a_0 cancels some k log2(d)/2 bits
WICK_TERMS = 100_000  # in the product of k polynomials, where it holds symbols
ELIMINATION_WORK = 3 * 10**9  # estimated operations for one moment: some ten seconds
EXPANSION_EDGES = 8
EXPANSION_VERTICES = {
    1: 1000,
    2: 14,
    3: 8,
    4: 6,
    5: 5,
    8: 4,
    16: 3,
    100: 2,
    POLYNOMIAL_DEGREE: 1,
}  # by the highest degree
DEGREE_SEQUENCES = 20_000  # in the bound on g(k); a twentieth of that for a formula
CHAIN_SIZE = 400  # k times the degree, there
FILE_BYTES = 300 * 10**6
MATRIX_ORDER = 20_000  # of a covariance, or the shorter side of a table of data
LISTED_VARIANCES = 200_000  # of a formula that must be summed term by term
TAIL_EXPONENT = 100  # the anisotropic p lies within [1e-100, 1 - 1e-100]
DISTANCE_VERTICES = 100
DISTANCE_BETA = 10**6
SIGNED_EDGES = 16  # of a connected graph whose signed weight is wanted under the distance kernel
GRAPH_VERTICES = 10**8
DENSE_VERTICES = 20_000  # up to which a graph may be held as a full matrix
SAMPLED_VERTICES = 10_000
DRAWN = 10**8  # coordinates of one anisotropic sample
TRIALS = 10**6
SWEEP_POINTS = 100_000
REQUEST_WORK = 1.2e8  # microseconds of modelled work, for one call or one deferred attribute
SEARCH_WORK = 2e7  # the part of that for one root
LAW_WORK = 4e6  # and for one law, phase diagram or expansion
LARGEST_DIVERGENCE = 1000  # bits, of the bound on it
SEARCHED_DEGREE = 48  # of a Taylor polynomial that is to be close enough
