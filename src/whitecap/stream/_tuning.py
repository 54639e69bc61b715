"""Measured constants of the blocks. They change speed, never results beyond rounding."""

# A smaller chunk is joined to its history, since copying it costs less than a second call does.
LEAST_IN_PLACE_BYTES = 2 << 20
LEAST_IN_PLACE_GPU_BYTES = 64 << 20
# So is one that is not this many times as long as a filter or a segment, which the second call does again.
LEAST_IN_PLACE_REACHES = 16

# The CPU copies this many samples in the time in which `upfirdn` reads one from a history.
COPIES_PER_HISTORY_READ = 32
