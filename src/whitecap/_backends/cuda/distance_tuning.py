"""Constants of the GPU's distance transforms. They change speed, never results."""

BAND_THREADS = 1024
MOST_BAND_COLUMNS = 64

ANCHOR_RADIX = 8
TILE_PIXELS = 4096
LEAST_STRIDED_LINES = 8  # a sector of ints
LINE_THREADS = 256
# A tile of more bytes than this leaves room for so few blocks that each needs twice the threads.
CROWDED_BYTES = 40 << 10

SWEEP_THREADS = 128
