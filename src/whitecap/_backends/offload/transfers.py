"""Plain uploads, and the uploads and downloads of a lane, which has a stream and page-locked buffers."""

import itertools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Array, DType, Shape
from ..._core.tiling import Span, slices
from ..._interop import gpu, library_of, page_locked
from ..._interop.exchange.conversion import convert
from . import tuning


def uploaded(operand: Any, number: int) -> Any:
    is_host_data = isinstance(operand, np.ndarray | np.generic)
    return convert(np.asarray(operand), "cupy", number, copy=True) if is_host_data else operand


class Lane:
    """One thread's way to the GPU and back. Its stream orders each upload, kernel and download."""

    def __init__(self) -> None:
        self.stream = gpu.cupy().cuda.Stream(non_blocking=True)
        self._buffers: dict[Any, NDArray[np.uint8]] = {}

    def upload(self, slot: Any, host: Array, spans: tuple[Span, ...]) -> Array:
        """Returns at once. The slot's buffer is in use until the stream has been waited for."""
        axes = [list(span.runs(length)) for span, length in zip(spans, host.shape, strict=True)]
        parts = [host[(*itertools.starmap(slice, runs), ...)] for runs in itertools.product(*axes)]
        staged = parts[0]
        if not (
            len(parts) == 1
            and staged.flags.c_contiguous
            and staged.dtype.isnative
            and page_locked.is_page_locked(host)
        ):
            lengths = [[stop - first for first, stop in runs] for runs in axes]
            staged = self._staging(slot, tuple(map(sum, lengths)), host.dtype.newbyteorder("="))
            places = itertools.product(*map(slices, lengths))
            for place, part in zip(places, parts, strict=True):
                staged[place] = part
        there = gpu.cupy().ndarray(staged.shape, staged.dtype)
        if there.size:
            there.set(staged)
        return there

    def download(self, result: Array) -> NDArray[Any]:
        """Waits for the stream. The array is good until the next download."""
        staged = self._staging("download", result.shape, result.dtype)
        (result if result.flags.c_contiguous else library_of(result).copy(result)).get(out=staged)
        return staged

    def _staging(self, slot: Any, shape: Shape, dtype: DType) -> NDArray[Any]:
        size = math.prod(shape) * dtype.itemsize
        if size > tuning.MOST_STAGED_BYTES:
            return np.empty(shape, dtype)
        if slot not in self._buffers or len(self._buffers[slot]) < size:  # locking is slow, so it is rare
            self._buffers[slot] = page_locked.pinned(1 << max(size - 1, 1).bit_length(), np.uint8)
        return np.ndarray(shape, dtype, self._buffers[slot])
