"""Measured constants of the CPU's correlation. They change speed, never results beyond rounding."""

# A tile's sums and its samples stay in the L2 cache together.
TILE_BYTES = 128 << 10
WIDEST_TILE_BYTES = 16 << 10
# Taps in one pass over a tile: along an axis of a plane, and along a tile of one row.
LONGEST_PASS = 32
LONGEST_LINE_PASS = 2048
# An output is summed on its own if its row of taps is this many times as long as the row of outputs.
LEAST_TAPS_PER_OUTPUT = 8
# Ordered sums turn a plane whose rows are shorter than this.
SHORTEST_ROW = 16
