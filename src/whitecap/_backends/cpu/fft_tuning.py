"""Measured constants of the FFT primitives on the CPU. They change speed, never results beyond rounding."""

# A batch goes through every step while it is in the L2 cache.
BATCH_BYTES = 256 << 10
# What a point of a transform costs, in the units of `pool.threads_for`.
MULTIPLIES_PER_POINT = 60
# Transforms of at least this many rows run in vector lanes.
LEAST_ROWS = 8

# Overlap-save goes past the usual largest block only if the taps fill more than a quarter of it.
LEAST_BLOCK = 64
USUAL_BLOCK_BYTES = 32 << 10
