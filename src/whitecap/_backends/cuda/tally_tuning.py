"""Constants of the GPU's labelled statistics. They change speed, never results beyond rounding."""

THREADS = 256
THREADS_PER_PROCESSOR = 2048  # that a pass aims to start
LEAST_BAND_STEPS, MOST_BAND_STEPS = 4, 64

# A thread's steps follow the image's lines if those are at least this long, and there are this many.
LEAST_PITCH, LEAST_LINES = 128, 16

# Smaller images share an instance that reads their types at run time.
LEAST_TYPED_PIXELS = 2**16

CACHE_BYTES = 16 << 10
CACHE_ROWS, CACHE_BINS = 256, 1024

# A median's table of digits may have this many counts, and one more for each few pixels.
FREE_DIGIT_COUNTS, PIXELS_PER_DIGIT_COUNT = 2**19, 2
