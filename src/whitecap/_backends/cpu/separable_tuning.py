"""Measured constants of the CPU's separable filters. They change speed, never results beyond rounding."""

RING_BYTES = 256 << 10  # a tile's rows stay in the L2 cache
WINDOW_BYTES = 20 << 10  # and the part of them that one batch of outputs reads stays in L1
NARROWEST_BYTES, WIDEST_BYTES = 512, 16 << 10  # of a tile
BATCH = 8  # rows of outputs
HALOS_PER_TILE = 4  # the least width and height of a tile, where there is a choice
LEAST_BYTES_DOWN = 64  # of the lines that interleave; fewer count as the channels of one row
MOST_DIRECT_BOX = 7  # terms in a plain sum
BOX_RADIX = 4
MOST_SINGLE_BOX = 128  # rows that may be added one after another in single precision
