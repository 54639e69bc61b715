"""Memory and launches on the current GPU and stream: all that launchers know of CuPy."""

import contextlib
import functools
import threading
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Array, DType, Shape
from ..._core.memo import ArrayMemo, contents
from . import compiler
from .compiler import Instance
from .probe import OLDEST_ARCHITECTURE

if TYPE_CHECKING:
    import cupy

_ALREADY_THERE = contextlib.nullcontext()
_uploads = ArrayMemo()


class Launch(NamedTuple):
    instance: Instance
    blocks: int
    threads: int
    shared_bytes: int = 0


class Limits(NamedTuple):
    processors: int
    shared_bytes: int  # of one block


@functools.cache
def _cupy() -> "cupy":
    import cupy

    return cupy


def device_of(x: Array) -> contextlib.AbstractContextManager[Any]:
    """A context in which x's GPU is the current one."""
    return _ALREADY_THERE if x.data.device_id == _cupy().cuda.runtime.getDevice() else x.device


def limits() -> Limits:
    return _limits(_cupy().cuda.runtime.getDevice())


@functools.cache
def _limits(gpu: int) -> Limits:
    attributes = _cupy().cuda.Device(gpu).attributes
    return Limits(attributes["MultiProcessorCount"], attributes["MaxSharedMemoryPerBlockOptin"])


def empty(shape: Shape, dtype: DType) -> Array:
    return _cupy().ndarray(shape, dtype)


def address(x: Array) -> int:
    return x.data.ptr


def compact(x: Array) -> Array:
    """x on the GPU, aligned and in C order. Small host arrays are uploaded once for each stream."""
    cupy = _cupy()
    if isinstance(x, np.ndarray):
        stream = cupy.cuda.get_current_stream().ptr
        if stream == cupy.cuda.runtime.streamPerThread:  # one handle, but a stream for each thread
            stream = stream, threading.get_ident()
        return _uploads.get((cupy.cuda.runtime.getDevice(), stream, contents(x)), lambda: _upload(x))
    if is_aligned(x):
        return x if x.flags.c_contiguous else x.copy()
    # CuPy's own kernels would fault on it, so it is copied as bytes.
    as_bytes = cupy.ndarray((*x.shape, x.itemsize), np.uint8, x.data, (*x.strides, 1))
    return as_bytes.copy().view(x.dtype).reshape(x.shape)


def _upload(host: NDArray[Any]) -> Array:
    return _cupy().asarray(np.ascontiguousarray(host))


def is_aligned(x: Array) -> bool:
    bits = address(x)
    for stride in x.strides:
        bits |= stride
    return bits % x.itemsize == 0


def launch(plan: Launch, job: bytes) -> None:
    """Start a kernel whose one parameter is the struct in `job`."""
    function = _function(_cupy().cuda.runtime.getDevice(), plan.instance)
    function(
        (plan.blocks,), (plan.threads,), (np.frombuffer(job, _struct_dtype(len(job))),), plan.shared_bytes
    )


@functools.cache
def _struct_dtype(size: int) -> DType:
    return np.dtype((np.void, size))


@functools.cache  # a module must stay loaded while any stream may still run it
def _function(gpu: int, instance: Instance) -> Any:
    cuda = _cupy().cuda
    architecture = int(cuda.Device(gpu).compute_capability)
    if architecture < OLDEST_ARCHITECTURE:
        raise RuntimeError(
            f"GPU {gpu} is sm_{architecture}, and whitecap needs sm_{OLDEST_ARCHITECTURE} or newer"
        )
    built = compiler.binary(instance, architecture)
    module = cuda.Module()
    module.load(built.image)
    function = module.get_function(built.symbol)
    most = cuda.driver.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
    cuda.driver.funcSetAttribute(function.ptr, most, _limits(gpu).shared_bytes)
    return function
