"""Constants of the CPU's labelled statistics. They change speed, never results beyond rounding."""

BLOCK_PIXELS = 2**16  # whose runs are listed at a time
MULTIPLIES_PER_PIXEL = 15
MULTIPLIES_PER_PLAIN_PIXEL = 4  # with no labels, or only one to look for
MULTIPLIES_PER_SELECTED = 150  # for each pixel of a median

# Smaller images are widened, so that they share a few compiled kernels.
LEAST_TYPED_PIXELS = 2**15

# Labels are looked up in a table if it needs no more entries than this, plus one for each pixel.
FREE_LOOKUP_ENTRIES = 2**16

# From this many pixels, NumPy's vectorised selection finds a label's median sooner.
LEAST_PARTITIONED = 1024
