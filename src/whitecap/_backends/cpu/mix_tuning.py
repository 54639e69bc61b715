"""Constants of the CPU's mixers and demodulator. They change speed, never results beyond rounding."""

# What a sample costs, in the multiplications of `pool.threads_for`.
MIX_MULTIPLIES = 16
ANGLE_MULTIPLIES = 48

MIX_TILE = 8192  # samples of a line that are handed to a thread at once
# Mixed samples that a thread holds, near the L1 cache's size, unless that is fewer than this many windows.
DECIMATE_TILE = 3072
LEAST_WINDOWS = 6
# If outputs lie this many windows apart, the samples between them are not mixed.
SPARSE_WINDOWS = 4
