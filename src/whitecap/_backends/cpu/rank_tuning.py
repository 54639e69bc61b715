"""Measured constants of the CPU's rank kernels. They change speed, never results."""

from ..._core.integers import power_of_two

# Smaller arrays do not repay planning a network, or compiling one.
LEAST_PLANNED_SAMPLES = 2048
LEAST_COMPILED_SAMPLES = 2**18
MOST_COMPILED_SAMPLES = 170
MOST_COMPILED_STEPS = 2000
# Compiled networks share nothing along a row, which tells once a window is this long for each row of a group.
MOST_UNSHARED_BYTES = 96

# A network pays while it needs fewer comparisons an output than this, divided by the bytes of a sample.
MOST_NETWORK_BYTES = 2000
MOST_NETWORK_SAMPLES = 700  # beyond this, planning alone takes too long
MOST_GROUP = 64
DEALT_AT_ONCE = 128
EXCHANGE_BYTES = 128  # compared in one step
# A shorter last axis does not lie along the lanes, if the footprint does not span it, and if it does.
LEAST_ROW, LEAST_SPANNED_ROW = 64, 16
STREAMING_EXTENT = 256

LEAST_HISTOGRAM_SAMPLES = 120
HISTOGRAM_BAND = 64  # levels, up to 64
HISTOGRAM_TILE = 256, 512  # outputs, unless the window needs more

# A tile's size, margins included, unless the footprint needs more.
NETWORK_TILE_BYTES = 2**17
SORTED_TILE = 2**13
LEAST_TILE_WINDOWS = 4  # along each axis


def multiplies_per_output(window_bytes: int) -> int:
    """The work of one output, as the pool counts it."""
    return min(window_bytes, 100)


def dealt_group(down: int, across: int) -> tuple[int, int]:
    """Rows and columns of windows that share a network, given the mean runs of members along both."""
    rows = min(MOST_GROUP, power_of_two(2 * down // 3))
    return rows, min(MOST_GROUP // rows, power_of_two(2 * across // 3))


def compiled_rows(down: int, population: int) -> int:
    """Rows share the sorting of their lines even where the group is higher than the window."""
    return 1 if down == 1 else 8 if down >= 7 and population <= 100 else 4
