"""NumPy arrays in page-locked memory, which a GPU copies at the full speed of its bus or reads in place."""

import math
import operator
import os
import weakref
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import gpu

_PORTABLE_AND_MAPPED = 1 | 2  # the flags of cudaHostAlloc


class _Allocation:
    """The base of every array in one page-locked block."""

    def __init__(self, size: int) -> None:
        cuda = gpu.cupy().cuda
        runtime = cuda.runtime
        try:
            address = runtime.hostAlloc(max(size, 1), _PORTABLE_AND_MAPPED)
        except runtime.CUDARuntimeError as error:
            raise MemoryError(f"the host cannot lock {size:,} more bytes of its memory ({error})") from None
        self.__array_interface__ = {
            "data": (address, False),
            "shape": (size,),
            "typestr": "|u1",
            "version": 3,
        }
        self.process, self.users = os.getpid(), {runtime.getDevice()}
        weakref.finalize(self, _release, cuda, address, self.process, self.users).atexit = False


def _release(cuda: Any, address: int, process: int, users: set[int]) -> None:
    if process != os.getpid():  # a forked child has no CUDA context
        return
    for number in users:  # a queued kernel or copy may still read the block
        cuda.Device(number).synchronize()
    cuda.runtime.freeHost(address)


def _allocation_of(x: Any) -> _Allocation | None:
    while isinstance(x, np.ndarray):
        x = x.base
    return x if isinstance(x, _Allocation) and x.process == os.getpid() else None


def is_page_locked(x: NDArray[Any]) -> bool:
    return _allocation_of(x) is not None


def is_mapped(x: Any) -> bool:
    return isinstance(x, MappedArray) and is_page_locked(x)


def lend(x: NDArray[Any], number: int) -> None:
    """Note that a GPU may use x from now on, so that freeing x waits for that GPU."""
    if allocation := _allocation_of(x):
        allocation.users.add(number)


class MappedArray(np.ndarray[Any, np.dtype[Any]]):
    """Host memory that counts as a GPU's. Its views do too; its copies and results are plain host data."""

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if not is_page_locked(self):
            raise AttributeError("only views of a mapped array lie in mapped memory")
        lend(self, gpu.current())
        return self.__array_interface__ | {"stream": None}  # the host and every GPU share one address

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        if return_scalar:
            return array[()]
        return array if array is self else np.asarray(array)


def pinned(shape: Any, dtype: DTypeLike = np.float64) -> NDArray[Any]:
    """An uninitialised NumPy array in page-locked memory, which a GPU copies several times faster.

    It is host data: functions run on the CPU and return NumPy arrays. Without a usable GPU it is an
    ordinary array.
    """
    dtype = np.dtype(dtype)
    lengths = tuple(map(operator.index, shape if np.iterable(shape) else (shape,)))
    if dtype.hasobject:
        raise TypeError("page-locked memory cannot hold Python objects")
    if any(length < 0 for length in lengths):
        raise ValueError(f"the shape {lengths} has a negative length")
    if not gpu.is_usable():
        return np.empty(lengths, dtype)
    return np.ndarray(lengths, dtype, np.asarray(_Allocation(math.prod(lengths) * dtype.itemsize)))


def mapped(shape: Any, dtype: DTypeLike = np.float64) -> NDArray[Any]:
    """An uninitialised NumPy array that the GPU reads in place, with no upload.

    It counts as GPU data: functions return CuPy arrays for it, and return before they have read it. Wait for
    a result before refilling the array. Without a usable GPU it is an ordinary array.
    """
    array = pinned(shape, dtype)
    return array.view(MappedArray) if is_page_locked(array) else array
