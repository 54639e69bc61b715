"""Constants of the GPU's rank kernels. They change speed, never results."""

from ..._core.integers import power_of_two

THREADS = 128
# A smaller array does not repay compiling a kernel for its window.
LEAST_SPECIALISED_SAMPLES = 2048

# A selection network must fit in registers, and takes longer to compile as it grows. By the bytes of a key:
MOST_LINE_SAMPLES = {4: 165, 8: 125}
MOST_BOX_SAMPLES = {4: 100, 8: 49}
MOST_SCATTERED_SAMPLES = {4: 48, 8: 24}
MOST_LINE_GROUP = {4: 32, 8: 16}
MOST_GROUP = 16
# Shorter lines than this share of a tile leave too much of it idle.
LEAST_LINE_FILL = 0.5
LEAST_NETWORK_FILL = 0.1
NETWORK_TILE_BYTES = 36 << 10  # fewer rows are taken, if they can be, until a tile is this small

# A window's set of bits must fit in registers twice.
MOST_PLANE_WORDS = 90
PLANE_OUTPUTS = 1024
PLANE_TILE_BYTES = 40 << 10
# Making the planes of one sample costs as much as searching this many words of a window, by its bytes.
PLANE_SAMPLE_COST = {1: 1.3, 2: 0.8, 4: 0.7, 8: 0.9}

# A thread should slide its histogram for some windows' lengths, since it counts its first window in full.
LEAST_HISTOGRAM_THREADS = 32
HISTOGRAM_WINDOWS, LEAST_HISTOGRAM_WINDOWS = 4, 0.75
LEAST_HISTOGRAM_STEPS = 64

# A sorted tile holds this many windows' samples if it can, and at least this many samples.
SORTED_WINDOWS = 9
LEAST_SORTED_SAMPLES = 4096
LEAST_SORTED_SIDE = 1  # in windows: a tile too large for shared memory even so goes to global memory
SORTED_SAMPLES_PER_THREAD = 8

# A wavelet tile holds this many windows if it can, and at least this many samples.
WAVELET_WINDOWS = 4
LEAST_WAVELET_SAMPLES = 2048
WAVELET_SAMPLES_PER_THREAD = 8

# Tiles in global memory may take as much as the output, or this much if that is more.
SCRATCH_BYTES = 128 << 20


def most_plane_cost(spanned_axes: int) -> int:
    """In words searched for an output. Sorted tiles have wider margins, which tell more on more axes."""
    return 110 if spanned_axes <= 2 else 200


def histogram_pays(members: int, runs: int, shared_bytes: int) -> bool:
    """Beside bit planes. A step costs by the runs of members, and little shared memory allows few threads."""
    return members >= 1300 or (members >= max(20 * runs, 400) and shared_bytes >= 160 << 10)


def least_row(extent: int) -> int:
    """A shorter last axis, such as that of colours, does not lie along a network's lanes."""
    return 32 if extent == 1 else 8


def network_rows(rows: int, processors: int) -> int:
    """Of a tile, for an array that has this many rows of tiles' width."""
    return 64 if rows >= 64 * 16 * processors else 32


def line_group(span: int, most: int) -> int:
    """Windows that share a network: a power of two, since the group is halved, and about half the span."""
    return min(most, power_of_two(2 * span // 3))


def box_group(height: int, width: int, key_bytes: int) -> tuple[int, int]:
    """The same in rows and columns. A thread reads its columns with one load."""
    columns = min(16 // key_bytes, power_of_two(width - 1))
    return line_group(height, MOST_GROUP // columns), columns
