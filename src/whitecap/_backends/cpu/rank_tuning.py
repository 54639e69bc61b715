"""Measured constants of the CPU's rank kernels. They change speed, never results."""

from ..._core.integers import power_of_two

# Smaller arrays do not repay planning a network, or compiling one.
LEAST_PLANNED_SAMPLES = 2048
LEAST_COMPILED_SAMPLES = 2**18
MOST_COMPILED_STEPS = 1000

# A network pays while it needs fewer comparisons an output than this, divided by the bytes of a sample.
MOST_NETWORK_BYTES = 2000
MOST_NETWORK_SAMPLES = 700  # beyond this, planning alone takes too long
MOST_GROUP = 64
MOST_UNDEALT_SAMPLES = 81
EXCHANGE_BYTES = 128  # compared in one step
LEAST_ROW = 64

LEAST_HISTOGRAM_SAMPLES = 400
HISTOGRAM_TILE = 128, 256  # outputs, unless the window needs more

# A tile's size, margins included, unless the footprint needs more.
NETWORK_TILE_BYTES = 2**17
SORTED_TILE = 2**13
LEAST_TILE_WINDOWS = 4  # along each axis

MULTIPLIES_PER_OUTPUT = 100  # the work of one output, as the pool counts it


def group_for(down: int, across: int, population: int) -> tuple[int, int]:
    """Rows and columns of windows that share a network, given the mean runs of members along both."""
    rows = min(MOST_GROUP, power_of_two(max(2 * down // 3, min(down - 1, 4))))
    if rows > 1 and population <= MOST_UNDEALT_SAMPLES:
        return rows, 1
    return rows, min(MOST_GROUP // rows, power_of_two(2 * across // 3))
