"""Measured constants of the CPU's separable filters. They change speed, never results beyond rounding."""

RING_BYTES = 1 << 20  # of a tile's rows. Long rows, which stream well from memory, matter more than L2
MOST_RING_BYTES = 6 << 20  # that is worth it to fuse two filters, or to reach NARROWEST_BYTES
WINDOW_BYTES = 20 << 10  # and the part of them that one batch of outputs reads stays in L1
NARROWEST_BYTES, WIDEST_BYTES = 4 << 10, 16 << 10  # of a tile
LEAST_PLANES_IN_PLACE = 32  # of a volume; fewer would not spread over the threads
COPIED_BYTES = 256 << 10  # of planes that are filtered in place
BATCH = 8  # rows of outputs
HALOS_PER_TILE = 4  # the least width and height of a tile, where there is a choice
LEAST_BYTES_DOWN = 64  # of the lines that interleave; fewer count as the channels of one row
SHORTEST_ROW = 32  # numbers; shorter lines are gathered side by side, and filtered down
MOST_DIRECT_BOX = 7  # terms in a plain sum
BOX_RADIX = 4
ROWS_PER_PART = 64  # of a long box's sum, which would lose too much to rounding if it grew row by row
MOST_GUARDED_ERROR = 1.5e-3  # beyond this, too many sums in single precision would need doubles after all
