"""Constants of the GPU's Fourier filters. They change speed, never results."""

THREADS = 128
LEAST_COLUMNS = 96  # trailing axes are joined until they make this many
BLOCKS_PER_PROCESSOR = 16  # that a launch aims for
LEAST_BLOCK_ROWS, MOST_BLOCK_ROWS = 4, 32
