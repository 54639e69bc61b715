"""The one description of an array's memory."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Array, Shape
from ..._core.stencil import dense_steps
from .. import gpu, streams
from . import elements
from .elements import Element


class Buffer(NamedTuple):
    address: int  # of the first element, which is not the lowest if a stride is negative
    shape: Shape
    strides: Shape  # in bytes
    element: Element
    owner: Any  # keeps the memory alive
    is_writable: bool = True
    is_swapped: bool = False  # not in the machine's byte order
    gpu: int | None = None
    stream: int | None = None  # in which the values are ready; None if they are ready now
    is_freed_in_stream: bool = False  # the owner's allocator lets `stream` finish with the memory
    is_freed_safely: bool = False  # the owner lets every stream finish with it
    copied_because: str | None = None  # set if this is not the source's own memory

    @property
    def itemsize(self) -> int:
        return self.element.storage.itemsize

    @property
    def is_empty(self) -> bool:
        return 0 in self.shape

    @property
    def is_aligned(self) -> bool:
        return math.gcd(self.address, *self.strides) % self.itemsize == 0

    @property
    def is_c_ordered(self) -> bool:
        return self.strides == c_strides(self.shape, self.itemsize)

    @property
    def is_dense(self) -> bool:
        """Whether it is in C order after some permutation of its axes."""
        axes = sorted(
            (axis for axis in zip(self.strides, self.shape, strict=True) if axis[1] > 1), reverse=True
        )
        return tuple(stride for stride, _ in axes) == c_strides(tuple(n for _, n in axes), self.itemsize)

    def in_numpy(self) -> NDArray[Any]:
        """A view of host memory, in the element's storage type."""
        dtype = self.element.storage.newbyteorder() if self.is_swapped else self.element.storage
        if self.is_empty:
            return np.empty(self.shape, dtype)
        return np.asarray(_HostMemory(self, dtype.str))

    def in_cupy(self) -> Array:
        """A view of GPU memory, in the element's storage type. It orders no streams."""
        cupy = gpu.cupy()
        if self.is_empty:
            with cupy.cuda.Device(self.gpu):
                return cupy.ndarray(self.shape, self.element.storage)
        reaches = [stride * (length - 1) for stride, length in zip(self.strides, self.shape, strict=True)]
        below, span = -sum(min(reach, 0) for reach in reaches), sum(map(abs, reaches)) + self.itemsize
        memory = cupy.cuda.UnownedMemory(self.address - below, span, self.owner, self.gpu)
        return cupy.ndarray(
            self.shape, self.element.storage, cupy.cuda.MemoryPointer(memory, below), self.strides
        )

    def ready_in(self, stream: int | None) -> "Buffer":
        """Makes a stream wait for the values; with None, the host waits."""
        if self.gpu is not None and self.stream not in (None, stream):
            streams.order(self.gpu, self.stream, stream)
        return self._replace(
            stream=stream, is_freed_in_stream=self.is_freed_in_stream and stream == self.stream
        )

    def lent_to(self, stream: int | None) -> "Buffer":
        """For use in a stream, or in any if None: ready there, and not freed while work there is pending."""
        ready = self.ready_in(stream)
        if ready.gpu is None or ready.is_freed_in_stream or ready.is_freed_safely:
            return ready
        return ready._replace(owner=streams.Loan(ready.gpu, ready.owner), is_freed_safely=True)


class _HostMemory:
    def __init__(self, buffer: Buffer, typestr: str) -> None:
        self._owner = buffer.owner
        self.__array_interface__ = {
            "data": (buffer.address, not buffer.is_writable),
            "shape": buffer.shape,
            "strides": buffer.strides,
            "typestr": typestr,
            "version": 3,
        }


def c_strides(shape: Shape, itemsize: int) -> Shape:
    return tuple(itemsize * step for step in dense_steps(shape))


def described(
    address: int,
    shape: Iterable[int],
    strides: Iterable[int] | None,
    element: Element,
    owner: Any,
    **more: Any,
) -> Buffer:
    """Strides that are missing, or that no step ever takes, become those of C order."""
    shape = tuple(map(int, shape))
    usual = c_strides(shape, element.storage.itemsize)
    if strides is not None and 0 not in shape:
        usual = tuple(int(given) if n > 1 else c for n, given, c in zip(shape, strides, usual, strict=True))
    if not address and 0 not in shape:
        raise ValueError("the array has no memory: it was freed, or is only a placeholder")
    return Buffer(address, shape, usual, element, owner, **more)


def of_numpy(x: NDArray[Any], **more: Any) -> Buffer:
    more = {"is_writable": x.flags.writeable, "is_swapped": not x.dtype.isnative} | more
    return described(x.ctypes.data, x.shape, x.strides, elements.named(x.dtype.name), x, **more)


def of_cupy(x: Array) -> Buffer:
    """Its own strides, since the ones that CuPy exports are wrong if negative."""
    buffer, number = (
        described(x.data.ptr, x.shape, x.strides, elements.named(x.dtype.name), x),
        x.data.device_id,
    )
    is_cupys = not isinstance(x.data.mem, gpu.cupy().cuda.UnownedMemory)
    return buffer._replace(gpu=number, stream=streams.current(number), is_freed_in_stream=is_cupys)
