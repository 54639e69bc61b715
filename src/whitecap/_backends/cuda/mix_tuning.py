"""Tiles of the GPU's mixer and demodulator. Any choice here gives the same answer, to rounding."""

MIX_ITEMS = 8  # samples a thread
STEP_ITEMS = 4
RETIME_TEAM = 8  # threads an output: their packs of taps fill a cache line


def mix_along(length: int) -> int:
    """Threads that share a tile: few enough that a line's last tile wastes little."""
    return 256 if length >= 2048 * MIX_ITEMS else 32 if length >= 16 * MIX_ITEMS else 4
