"""Measured constants of the sliding minimum and maximum on the CPU. They change speed, never results."""

RING_BYTES = 1 << 20  # of the rows that a thread keeps; narrow strips cost more than leaving the L2 cache
LEAST_STRIP_BYTES, MOST_STRIP_BYTES = 512, 32 << 10
MOST_TAPS = 5  # in one step along a row
MOST_DIRECT_ROWS = 6  # taller boxes take running extremes
LEVEL_COST = 3.0  # of a table of chords, in look-ups
BYTE_COST, LOOKUPS_PER_MULTIPLY = 2, 8  # the work on a byte, in multiplications
SETTLING_COST = 8  # of a sample, likewise
RUNS_PER_THREAD = 2  # each starts by filling the ring
