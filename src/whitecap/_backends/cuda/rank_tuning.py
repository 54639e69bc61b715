"""Constants of the GPU's rank kernels. They change speed, never results."""

THREADS = 128

# A selection network must fit in registers, and takes longer to compile as it grows.
MOST_NETWORK_SAMPLES = {4: 165, 8: 125}  # by the bytes of a key
MOST_GROUP = {4: 32, 8: 16}
MOST_STENCIL_GROUP = 8
# Shorter lines than this share of a tile leave too much of it idle.
LEAST_TILE_FILL = 0.5

# A wavelet tile holds this many windows if it can, and at least this many samples.
WAVELET_WINDOWS = 4
LEAST_WAVELET_SAMPLES = 2048
WAVELET_SAMPLES_PER_THREAD = 8
# Tiles in global memory may take as much as the output, or this much if that is more.
WAVELET_SCRATCH_BYTES = 128 << 20


def group_for(span: int, most: int) -> int:
    """Windows that share a network: a power of two, since the group is halved, and about half the span."""
    return min(most, 1 << (max(2 * span // 3, 1).bit_length() - 1))
