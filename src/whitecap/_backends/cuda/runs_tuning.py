"""Constants of the GPU's labelling kernels. They change speed, never results."""

LINK_THREADS = 128
RANK_THREADS = 128
TOTAL_THREADS = 1024
