"""Structuring elements."""

import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray


def generate_binary_structure(rank: Any, connectivity: Any) -> NDArray[np.bool_]:
    """The neighbours of a 3 x ... x 3 block's centre that differ from it on at most `connectivity` axes.

    The result is a NumPy array, which every function accepts beside an image of any kind.
    """
    if rank < 1:
        return np.array(True)
    steps = np.zeros((), np.uint8)
    for _ in range(operator.index(rank)):
        steps = np.add.outer(steps, np.array([1, 0, 1], np.uint8))
    return steps <= max(connectivity, 1)
