"""Constants of the GPU's distance transforms. They change speed, never results."""

BAND_THREADS = 1024
MOST_BAND_COLUMNS = 32

ANCHOR_RADIX = 16
TILE_PIXELS = 4096
LEAST_STRIDED_LINES = 8  # a sector of ints
LINE_THREADS = 256
LINE_BLOCKS = {4: 3, 8: 2}  # of twice those threads on a processor, by the bytes of a cost
# A tile of more bytes than this leaves room for so few blocks that each needs twice the threads.
CROWDED_BYTES = 40 << 10

SWEEP_THREADS = 128
