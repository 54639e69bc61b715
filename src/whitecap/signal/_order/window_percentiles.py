"""Percentiles of many long stretches of one line, in time that does not depend on their lengths."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Array
from ..._interop import library_of


def percentiles(line: Array, begins: NDArray[Any], ends: NDArray[Any], percent: float) -> NDArray[Any]:
    """Of each `line[begin:end]`, none of them empty, interpolating linearly. The results come to the host."""
    library = library_of(line)
    places = percent / 100 * (ends - begins - 1)
    below = places.astype(np.int64)
    queries = np.tile(begins, 2), np.tile(ends, 2), np.concatenate([below, np.ceil(places).astype(np.int64)])
    found = _order_statistics(line, *(library.adopt(each, line) for each in queries))
    low, high = np.split(library.to_numpy(found), 2)
    return np.where(places == below, low, low * (below + 1 - places) + high * (places - below))


def _order_statistics(line: Array, begins: Array, ends: Array, ranks: Array) -> Array:
    """Follows every query through the levels of a wavelet matrix, as kernels/rank_wavelet.cu explains."""
    library = library_of(line)
    xp = library.xp
    if library.dtype(line).kind == "c":
        order = xp.argsort(xp.imag(line), stable=True)
        order = order[xp.argsort(xp.real(line)[order], stable=True)]
    else:
        order = xp.argsort(line)
    indices = xp.arange(line.shape[0], device=line.device)
    keys = xp.empty_like(order)
    keys[order] = indices
    for bit in reversed(range((line.shape[0] - 1).bit_length())):
        has_bit = (keys >> bit) & 1
        ones = xp.concat([xp.zeros_like(indices[:1]), xp.cumsum(has_bit, 0)])
        zeros = line.shape[0] - ones[-1]
        low, high = ones[begins], ones[ends]
        without = ends - begins - (high - low)
        is_set = ranks >= without
        begins, ends = (
            xp.where(is_set, zeros + low, begins - low),
            xp.where(is_set, zeros + high, ends - high),
        )
        ranks = xp.where(is_set, ranks - without, ranks)
        moved = xp.empty_like(keys)
        moved[xp.where(has_bit == 1, zeros + ones[:-1], indices - ones[:-1])] = keys
        keys = moved
    return line[order[keys[begins]]]
