"""Measured constants of the FFT primitives on the CPU. They change speed, never results beyond rounding."""

# A batch goes through every step while it is in the cache. Its rows fill the widest register's lanes.
BATCH_BYTES = 512 << 10
MEAN_BATCH_BYTES = 2 << 20  # a mean takes more calls for each batch, which hold the GIL
ROWS_AT_ONCE = 16
# What a point of a transform costs, in the units of `pool.threads_for`.
MULTIPLIES_PER_POINT = 20

# Lanes serve transforms whose tile is at most this large, and finish it in parts that fit the L1 cache.
LEAST_LANE_SIZE = 32
MOST_TILE_BYTES = 4 << 20
INNER_BYTES = 16 << 10

# The columns of a long line's matrix are read this many registers' worth at a time.
MOST_LONG_TILES_ABREAST = 8
LEAST_CHIRP_PRIME = 128

# Overlap-save goes past the usual largest block only if the taps fill more than a quarter of it.
LEAST_BLOCK = 128
USUAL_BLOCK = 2048

# A filter bank joins narrow rows until they use this share of their registers' lanes.
LEAST_LANE_USE = 0.8
