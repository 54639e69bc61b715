"""What `distance_pass` does alike on both devices, before its kernel works in place."""

import numpy as np

from .._core.arrays import Array, resized
from .._core.distances import DistancePass
from .._interop import library_of


def start_costs(costs: Array, x: Array) -> None:
    if x.dtype.kind == "b":
        costs[...] = 0
        library_of(x).xp.copyto(costs, np.inf, where=x)
    else:
        costs[...] = x


def start_sources(target: Array, sources: Array | None, p: DistancePass) -> None:
    """Adds each pixel's own place along the axis, which the kernel then hands to those that it wins."""
    length = target.shape[p.axis]
    places = (
        np.arange(length, dtype=target.dtype).reshape(resized((1,) * target.ndim, p.axis, length)) * p.stride
    )
    target[...] = library_of(target).adopt(places, target)
    if sources is not None:
        target += sources
