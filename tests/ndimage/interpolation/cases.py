"""What the tests of interpolation share."""

import numpy as np

from tests import kinds

MODES = ["constant", "grid-constant", "nearest", "mirror", "reflect", "grid-mirror", "wrap", "grid-wrap"]
on_leaves = kinds.on(*kinds.LEAVES)
on_arrays = kinds.on(*kinds.LEAVES, "torch", "torch_cuda")


def turn(shape, radians=0.3):
    """The matrix and offset of a rotation about the centre."""
    matrix = np.array([[np.cos(radians), -np.sin(radians)], [np.sin(radians), np.cos(radians)]])
    centre = (np.array(shape) - 1) / 2
    return matrix, centre - matrix @ centre
