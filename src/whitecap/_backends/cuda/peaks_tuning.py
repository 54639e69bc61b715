"""Constants of the GPU's peak kernels. They change speed, never results."""

THREADS = 128
BUILD_THREADS = 256  # a multiple of 64, since a block builds three levels

# Walks no longer than this go sample by sample, which costs less than building the hierarchy.
MOST_DIRECT_BASE_REACH = 256
MOST_DIRECT_WIDTH_REACH = 256

# In the search for a base: the threads on each side of a peak, and the samples that each reads at a time.
DIRECT_READS = 2, 8
DIRECT_READS_IN_A_CROWD = 2, 4  # most walks from so many peaks soon end
MOST_SAMPLES_A_PEAK_IN_A_CROWD = 8
CLIMBING_READS = 1, 16
STRETCH_BEFORE_CLIMBING = 16
