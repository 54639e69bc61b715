"""Measured constants of the spline kernels. They change speed, never results beyond rounding."""

# Smaller inputs are converted, and calls with fewer taps in all go to `sample_any`: fewer kernels to compile.
LEAST_UNCONVERTED = 1 << 14
LEAST_UNROLLED_TAPS = 1 << 15

LINE_THREADS = 128
SEGMENT = 32
PLANE_THREADS = 256
# Blocks that must fit a processor's registers, by the size of a number and the count of poles.
PLANE_BLOCKS = {(4, 1): 4, (4, 2): 3, (8, 1): 2, (8, 2): 1}
# With fewer rows or columns, most of a tile would be idle.
LEAST_PLANE_ROWS = 12
LEAST_PLANE_COLUMNS = 48
LEAST_FOLDED_LINE = 4096  # a line this long fills a tile alone

THREADS = 256
MOST_WINDOW = 256  # taps that are unrolled
MOST_TILED_RANK = 5
# Threads along each axis of a tile but the first, as powers of two, from the last axis backward.
THREAD_BITS = (5, 2, 1, 1)
STEPS = 8
REPEATS = 16
LEAST_CHANNEL_LANES = 8  # with fewer channels, a thread takes them all
BLOCKS_PER_PROCESSOR = 4  # tiles shrink until there are this many

MOST_STAGED_CHANNELS = 4
STAGED_BITS = {2: (6,), 3: (4, 4)}
STAGED_STEPS = 16
STAGED_BYTES = 72 << 10
MOST_BOX_SIDE = 0.75  # as a share of the input's; a larger box would seldom lie inside it

GRADIENT_THREADS = 128
SPLAT_PLANES = 4  # that share a thread's taps
SLOPE_THREADS_PER_PROCESSOR = 1024

LINE_POINTS = 4  # for each thread of `spline_values`


def box_share(window: int) -> float:
    """The most samples that it pays to stage for each output."""
    return max(window / 4, 2.5)


def tile_blocks(window_bytes: int) -> int:
    """Blocks that must fit a processor's registers."""
    return 4 if window_bytes <= 64 else 3 if window_bytes <= 256 else 2
