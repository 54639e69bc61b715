"""Measured constants of the spline kernels. They change speed, never results beyond rounding."""

# Smaller inputs are converted, and calls with fewer taps in all share one kernel: less to compile.
LEAST_UNCONVERTED = 1 << 14
LEAST_UNROLLED_TAPS = 1 << 15
MOST_WINDOW = 256  # taps that are unrolled

CHUNK = 128  # positions whose taps are found together
ABREAST = 4  # positions whose rows of taps are transposed together
MOST_SUMS = 2048  # held before they are stored
BAND_ROWS = 32  # of the output, done chunk by chunk so that a slanted map rereads cached lines
ITEM_OUTPUTS = 1 << 15
MOST_SPLAT_PLANES = 32  # that share a chunk's taps, and stay in the cache from one line of them to the next

# The prefilter's tile: segments of lines side by side.
TILE_BYTES = 160 << 10
SEGMENT = 128
MOST_WHOLE_LINE = 8192  # a whole line can be filtered in place
LEAST_WIDTH, MOST_WIDTH = 16, 256
MATRIX_BLOCK = 1 << 13  # elements in one product with a short axis's matrix; BLAS takes no threads for it
LEAST_RUN = 8  # with fewer neighbouring lines, a tile takes them from several places

MULTIPLIES_PER_COEFFICIENT = 30
MULTIPLIES_PER_TAP = 12
