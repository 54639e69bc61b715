"""Host memory that a GPU reaches quickly. Without a GPU, these are ordinary NumPy arrays."""

import operator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ... import memory
from ..._interop.exchange.conversion import convert

__all__ = ["from_pycuda", "get_pinned_array", "get_pinned_mem", "get_shared_array", "get_shared_mem"]


def get_shared_mem(
    shape: Any,
    dtype: DTypeLike = np.float32,
    strides: Any = None,
    order: str = "C",
    stream: Any = 0,
    portable: bool = False,
    wc: bool = True,
) -> NDArray[Any]:
    """`whitecap.memory.mapped`, in the `order` "C" or "F", or with `strides` in bytes.

    The memory serves every stream and GPU and is never write-combined, whatever the last three say.
    """
    if order not in ("C", "F"):
        raise ValueError(f"order is {order!r}, but the choices are 'C' and 'F'")
    lengths = _whole_numbers(shape)
    if strides is None:
        return memory.mapped(lengths, dtype) if order == "C" else memory.mapped(lengths[::-1], dtype).T
    strides, itemsize = _whole_numbers(strides), np.dtype(dtype).itemsize
    if len(strides) != len(lengths) or any(each < 0 or each % itemsize for each in strides):
        raise ValueError(f"strides must be {len(lengths)} multiples of {itemsize} from 0 up, not {strides}")
    reach = sum(max(length - 1, 0) * stride for length, stride in zip(lengths, strides, strict=True))
    block = memory.mapped(reach // itemsize + 1, dtype)
    return type(block)(lengths, dtype, block, 0, strides)


def get_shared_array(
    data: Any, strides: Any = None, order: str = "C", stream: Any = 0, portable: bool = False, wc: bool = True
) -> NDArray[Any]:
    """A copy of an array in memory from `get_shared_mem`."""
    data = convert(data, "numpy")
    array = get_shared_mem(data.shape, data.dtype.newbyteorder("="), strides, order)
    array[...] = data
    return array


def get_pinned_mem(shape: Any, dtype: DTypeLike) -> NDArray[Any]:
    """`whitecap.memory.pinned`."""
    return memory.pinned(shape, dtype)


def get_pinned_array(data: Any) -> NDArray[Any]:
    """A copy of an array in memory from `get_pinned_mem`."""
    data = convert(data, "numpy")
    array = memory.pinned(data.shape, data.dtype)
    array[...] = data
    return array


def from_pycuda(pycuda_arr: Any, device: int = 0) -> Any:
    """A CuPy view of a PyCUDA array, which it keeps alive. Its GPU is found out, so `device` is not used."""
    return convert(pycuda_arr, "cupy", copy=False)


def _whole_numbers(given: Any) -> tuple[int, ...]:
    return tuple(map(operator.index, given if np.iterable(given) else (given,)))
