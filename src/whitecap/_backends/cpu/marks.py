"""What the CPU's peak kernels share: their view of an array, and rows of marks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.peaks import WORD_BITS
from .bit_counts import lowest_one
from .compiler import kernel


def plain(x: NDArray[Any]) -> NDArray[Any]:
    """x as the one array type for which kernels are compiled: native, aligned, in C order and read-only."""
    if not (x.flags.c_contiguous and x.flags.aligned and x.dtype.isnative):
        x = np.array(x, x.dtype.newbyteorder("="), order="C")
    x = x.view()
    x.flags.writeable = False
    return x


def count_marks(marks: NDArray[Any], tallies: NDArray[Any]) -> None:
    np.bitwise_count(marks.view(np.uint32)).sum(axis=1, dtype=tallies.dtype, out=tallies)


def set_marks(out: tuple[NDArray[Any], NDArray[Any]], mask: NDArray[Any]) -> None:
    packed, target = np.packbits(mask, bitorder="little"), out[0].reshape(-1).view(np.uint8)
    target[: packed.size], target[packed.size :] = packed, 0
    count_marks(*out)


def list_marks(marks: NDArray[Any], indices: NDArray[Any]) -> NDArray[Any]:
    _list(marks.reshape(-1).view(np.uint32), indices)
    return indices


@kernel
def _list(words: Any, indices: Any) -> None:
    row = 0
    for word in range(len(words)):
        bits = np.int64(words[word])
        while bits:
            indices[np.uint64(row)] = word * WORD_BITS + lowest_one(bits)
            bits &= bits - 1
            row += 1
