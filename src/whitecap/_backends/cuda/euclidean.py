"""Launches `euclidean` on the GPU."""

from ..._core.arrays import Array
from ..._core.distances import Euclidean
from .distance_passes import transform


def euclidean(out: tuple[Array, Array], x: Array, params: Euclidean) -> None:
    transform(*out, x, "EUCLIDEAN", params.spacings)
