"""Measured constants of the sliding minimum and maximum on the CPU. They change speed, never results."""

RING_BYTES = 256 << 10  # the rows that a thread keeps, which should stay in the L2 cache
LEAST_STRIP_BYTES, MOST_STRIP_BYTES = 512, 8 << 10
MOST_TAPS = 6  # in one step along a row
MOST_DIRECT_ROWS = 6  # taller boxes take running extremes
LEVEL_COST = 3.0  # of a table of chords, in look-ups
BYTE_COST, LOOKUPS_PER_MULTIPLY = 2, 8  # the work on a byte, in multiplications
SETTLING_COST = 8  # of a sample, likewise
RUNS_PER_THREAD = 2  # each starts by filling the ring
