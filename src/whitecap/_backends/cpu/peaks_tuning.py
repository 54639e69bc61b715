"""Measured constants of the CPU's peak kernels. They change speed, never results."""

# Walks no longer than this go sample by sample, which costs less than building the hierarchy.
MOST_PLAIN_REACH = 512
# Longer ones do too, until together they have passed over the signal this many times.
PLAIN_BASE_PASSES = 8
PLAIN_WIDTH_PASSES = 4
# Most walks end within this many samples, which a simple loop passes fastest.
FIRST_BASE_STRETCH = 512
FIRST_WIDTH_STRETCH = 32

# The work of marking a sample and of walking from a peak, as the pool counts it.
MULTIPLIES_PER_SAMPLE = 8
MULTIPLIES_PER_WALK = 1000
