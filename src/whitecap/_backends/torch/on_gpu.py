"""Runs a CUDA launcher on tensors' own memory, in torch's current stream."""

import contextlib
import functools
import math
from collections.abc import Iterator
from typing import Any

import torch

from ..._core.arrays import Array, DType, Shape
from ..._core.primitive import Operands, Params, Primitive
from ..._core.stencil import dense_steps
from ..._interop.probe import install_advice
from ..._interop.torch import NUMPY_DTYPES, TORCH_DTYPES
from ..cuda import launch, runtime

try:
    import cupy
except ImportError as error:
    raise ImportError(f"whitecap needs CuPy to work on CUDA tensors; {install_advice()}") from error


def run(primitive: Primitive[Params], operands: Operands, params: Params) -> Array:
    data = operands[0]
    gpu, targets = data.get_device(), []

    def empty(shape: Shape, dtype: DType) -> Array:
        tensor = data.new_empty(shape, dtype=TORCH_DTYPES[dtype])
        targets.append(_borrowed(tensor.data_ptr(), gpu, shape, None, TORCH_DTYPES[dtype]))
        return tensor

    views = [_brief_view(each) if isinstance(each, torch.Tensor) else each for each in operands]
    out = primitive.allocate(views[0].shape, params, empty)
    filled = tuple(targets) if isinstance(out, tuple) else targets[0]
    device, handle = runtime.device_of(views[0]), current_handle(gpu)
    if device is runtime.ALREADY_THERE and handle == cupy.cuda.get_current_stream(gpu).ptr:
        launch(primitive, filled, views, params)  # even empty contexts show in the cost of a small call
        return out
    with device, stream_for(gpu, handle):
        launch(primitive, filled, views, params)
    return out


@contextlib.contextmanager
def in_stream_of(tensor: Array) -> Iterator[None]:
    """A context in which CuPy works on the tensor's GPU, in torch's current stream."""
    gpu = tensor.get_device()
    with cupy.cuda.Device(gpu), stream_for(gpu, current_handle(gpu)):
        yield


# The public way builds a stream object, which takes as long as a launch.
current_handle = getattr(
    torch._C, "_cuda_getCurrentRawStream", lambda gpu: torch.cuda.current_stream(gpu).cuda_stream
)


def view_of(tensor: Array) -> Array:
    """DLPack would cost more than a small call's kernel, and would synchronise the stream with itself."""
    tensor = tensor.resolve_conj().resolve_neg()
    return _array(tensor.data_ptr(), tensor.get_device(), tensor.shape, tensor.stride(), tensor.dtype, tensor)


def _brief_view(tensor: Array) -> Array:
    """A view for as long as the caller holds the tensor."""
    if tensor.is_conj() or tensor.is_neg():
        return view_of(tensor)
    return _borrowed(tensor.data_ptr(), tensor.get_device(), tensor.shape, tensor.stride(), tensor.dtype)


def _array(
    address: int, gpu: int, shape: Shape, steps: Shape | None, element: Any, owner: Any = None
) -> Array:
    dtype = NUMPY_DTYPES[element]
    is_dense = steps is None or all(
        n == 1 or a == b for n, a, b in zip(shape, steps, dense_steps(shape), strict=True)
    )
    strides = None if steps is None or is_dense or 0 in shape else [step * dtype.itemsize for step in steps]
    memory = cupy.cuda.UnownedMemory(address, math.prod(shape) * dtype.itemsize, owner, gpu)
    return cupy.ndarray(tuple(shape), dtype, cupy.cuda.MemoryPointer(memory, 0), strides)


# In a loop, torch hands out the same few addresses again and again. These views keep no memory alive.
_borrowed = functools.lru_cache(maxsize=256)(_array)


class _StreamHandle:
    def __init__(self, handle: int) -> None:
        self._handle = handle

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self._handle


@functools.lru_cache(maxsize=256)
def stream_for(gpu: int, handle: int) -> "cupy.cuda.Stream":
    return cupy.cuda.Stream.from_external(_StreamHandle(handle)) if handle else cupy.cuda.Stream.null
