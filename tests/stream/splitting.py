"""Ways to cut a signal, and a block's joined outputs."""

import numpy as np


def splits(length):
    """Whole; with empty and one-sample chunks; and at random."""
    rng = np.random.default_rng(length)
    return [], [0, 0, 1, 2, 2, length // 2, length - 1, length], np.sort(rng.integers(0, length + 1, 7))


def streamed(kind, block, chunks, axis=-1):
    parts = [kind.call(block, chunk) for chunk in chunks]
    return np.concatenate([*parts, kind.unwrap(block.flush())], axis)
