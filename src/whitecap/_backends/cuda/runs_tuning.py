"""Constants of the GPU's labelling kernels. They change speed, never results."""

LINK_THREADS = 128
LINK_BLOCKS = 12  # on a processor: linking waits on memory, so warps count for more than registers
RANK_THREADS = 128
TOTAL_THREADS = 1024
