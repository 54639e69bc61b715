"""Runs a CUDA launcher on tensors' own memory, in torch's current stream."""

import contextlib
import functools
from collections.abc import Iterator

import torch

from ..._core.arrays import Array, DType, Shape
from ..._core.primitive import Operands, Params, Primitive
from ..._interop.probe import install_advice
from ..._interop.torch import TORCH, TORCH_DTYPES
from ..cuda import launch, runtime

try:
    import cupy
except ImportError as error:
    raise ImportError(f"whitecap needs CuPy to work on CUDA tensors; {install_advice()}") from error


def run(primitive: Primitive[Params], operands: Operands, params: Params) -> Array:
    data = operands[0]
    gpu, targets = data.get_device(), []

    def empty(shape: Shape, dtype: DType) -> Array:
        """What `_view` would have to ask of this tensor is known already."""
        tensor = data.new_empty(shape, dtype=TORCH_DTYPES[dtype])
        targets.append(cupy.ndarray(shape, dtype, _pointer(tensor, gpu)))
        return tensor

    views = [_view(each) if isinstance(each, torch.Tensor) else each for each in operands]
    out = primitive.allocate(views[0].shape, params, empty)
    filled = tuple(targets) if isinstance(out, tuple) else targets[0]
    device, handle = runtime.device_of(views[0]), _current_handle(gpu)
    if device is runtime.ALREADY_THERE and handle == cupy.cuda.get_current_stream(gpu).ptr:
        launch(primitive, filled, views, params)  # even empty contexts show in the cost of a small call
        return out
    with device, _stream(gpu, handle):
        launch(primitive, filled, views, params)
    return out


@contextlib.contextmanager
def in_stream_of(tensor: Array) -> Iterator[None]:
    """A context in which CuPy works on the tensor's GPU, in torch's current stream."""
    gpu = tensor.get_device()
    with cupy.cuda.Device(gpu), _stream(gpu, _current_handle(gpu)):
        yield


# The public way builds a stream object, which takes as long as a launch.
_current_handle = getattr(
    torch._C, "_cuda_getCurrentRawStream", lambda gpu: torch.cuda.current_stream(gpu).cuda_stream
)


def _view(tensor: Array) -> Array:
    """DLPack would cost more than a small call's kernel, and would synchronise the stream with itself."""
    if tensor.is_conj() or tensor.is_neg():
        tensor = tensor.resolve_conj().resolve_neg()
    dtype = TORCH.dtype(tensor)
    strides = None if tensor.is_contiguous() else [stride * dtype.itemsize for stride in tensor.stride()]
    return cupy.ndarray(tuple(tensor.shape), dtype, _pointer(tensor, tensor.get_device()), strides)


def _pointer(tensor: Array, gpu: int) -> "cupy.cuda.MemoryPointer":
    return cupy.cuda.MemoryPointer(cupy.cuda.UnownedMemory(tensor.data_ptr(), tensor.nbytes, tensor, gpu), 0)


class _StreamHandle:
    def __init__(self, handle: int) -> None:
        self._handle = handle

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self._handle


@functools.lru_cache(maxsize=256)
def _stream(gpu: int, handle: int) -> "cupy.cuda.Stream":
    return cupy.cuda.Stream.from_external(_StreamHandle(handle)) if handle else cupy.cuda.Stream.null
