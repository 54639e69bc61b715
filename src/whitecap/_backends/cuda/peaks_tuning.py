"""Constants of the GPU's peak kernels. They change speed, never results."""

THREADS = 128
BUILD_THREADS = 256  # a multiple of 64, since a block builds three levels

# Walks no longer than this go sample by sample, which costs less than building the hierarchy.
MOST_PLAIN_REACH = 128
