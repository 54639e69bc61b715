"""Read stored samples into an array on either device."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .._core.arrays import Array, Shape
from .._interop import gpu, library_of
from .._ops.widen import Widening, widen
from ._stored_samples import StoredSamples

_LEAST_READ_COMPONENTS = 2**18


@dataclass(frozen=True)
class Decoder:
    samples: StoredSamples
    widening: Widening | None  # None gives the stored numbers
    gpu_number: int | None

    def read(self, start: int, count: int) -> Array:
        """A new array, with time on the last axis and a leading one only for several channels."""
        stored_dtype = self.samples.format.native_dtype
        is_plain = self.widening in (None, Widening(0, 1, stored_dtype))
        dtype = self.widening.dtype if self.widening else stored_dtype
        frames = gpu.empty(self.gpu_number, (count, self.samples.columns), dtype)
        library, done = library_of(frames), 0
        for piece in self.samples.pieces(start, start + count):
            target = frames[done : done + len(piece)]
            values = library.adopt(piece, frames)  # so it crosses to a GPU while it is still narrow
            if self.widening and not is_plain:
                values = widen(values, self.widening, into=target)
            if values is not target:
                library.store(target, values)
            done += len(piece)
        with library.working_on(frames):
            spare_bits = 8 * stored_dtype.itemsize - self.samples.format.bits
            if spare_bits and self.widening is None:  # so that the dtype alone tells the full scale
                frames <<= spare_bits
            return self._by_channel(frames)

    def blocks(self, n: int) -> Iterator[Array]:
        """Short blocks are cut from one longer read, since a read costs as much as thousands of samples."""
        frames, channels = self.samples.frames, (slice(None),) * (self.samples.channels > 1)
        step = n * max(1, _LEAST_READ_COMPONENTS // (n * self.samples.columns))
        for start in range(0, frames, step):
            count = min(step, frames - start)
            batch = self.read(start, count)
            for first in range(0, count, n):
                yield batch if count <= n else batch[(*channels, slice(first, first + n))]
            del batch  # or two would be in memory at once

    def _by_channel(self, frames: Array) -> Array:
        shape: Shape = (len(frames), self.samples.channels)
        if self.samples.format.is_complex and frames.dtype.kind == "f":
            frames = frames.view(np.result_type(frames.dtype, np.complex64))
        elif self.samples.format.is_complex:
            shape = (*shape, 2)
        lines = frames.reshape(shape).swapaxes(0, 1)
        return lines[0] if self.samples.channels == 1 else lines
