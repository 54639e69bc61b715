"""Measured constants of the CPU's rank kernels. They change speed, never results."""

# A network pays while it needs fewer comparisons an output than this, divided by the bytes of a sample.
MOST_NETWORK_BYTES = 1000
MOST_NETWORK_SAMPLES = 700  # beyond this, planning alone takes too long
MOST_GROUP = 64
EXCHANGE_BYTES = 128  # compared in one step

# Samples in a tile, margins included, unless the footprint needs more.
NETWORK_TILE = 2**17
SORTED_TILE = 2**13
LEAST_TILE_FOOTPRINTS = 4  # along each axis

MULTIPLIES_PER_OUTPUT = 100  # the work of one output, as the pool counts it
