"""Memory and launches on the current GPU and stream: all that launchers know of CuPy."""

import contextlib
import ctypes
import functools
import math
import operator
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Array, DType, Shape
from ..._core.memo import ArrayMemo, contents, made_once
from ..._interop import library_of
from ..._interop.probe import OLDEST_ARCHITECTURE
from . import compiler
from .compiler import Instance

if TYPE_CHECKING:
    import cupy

ALREADY_THERE = contextlib.nullcontext()
WARP = 32  # threads
_MOST_JOB_BYTES = 32 << 10
_uploads = ArrayMemo()
_this_thread = threading.local()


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
    is_current = _has_one_gpu() or x.data.device_id == _cupy().cuda.runtime.getDevice()
    return ALREADY_THERE if is_current else x.device


@functools.cache
def _has_one_gpu() -> bool:
    return _cupy().cuda.runtime.getDeviceCount() == 1


def limits() -> Limits:
    return _limits(_cupy().cuda.runtime.getDevice())


@functools.cache
def _limits(gpu: int) -> Limits:
    attributes = _cupy().cuda.Device(gpu).attributes
    return Limits(attributes["MultiProcessorCount"], attributes["MaxSharedMemoryPerBlockOptin"])


def empty(shape: Shape, dtype: DType) -> Array:
    return _cupy().ndarray(shape, dtype)


address: Callable[[Array], int] = operator.attrgetter("data.ptr")


def compact(x: Array) -> Array:
    """x on the GPU, aligned and in C order. Small host arrays are uploaded once for each stream."""
    if isinstance(x, np.ndarray):
        cupy = _cupy()
        stream = cupy.cuda.get_current_stream().ptr
        if stream == cupy.cuda.runtime.streamPerThread:  # one handle, but a stream for each thread
            stream = stream, threading.get_ident()
        return _uploads.get((cupy.cuda.runtime.getDevice(), stream, contents(x)), lambda: _upload(x))
    if x.flags.c_contiguous and x.data.ptr % x.itemsize == 0:
        return x
    return x.copy() if is_aligned(x) else library_of(x).accept(x, "x")


def _upload(host: NDArray[Any]) -> Array:
    return _cupy().asarray(np.ascontiguousarray(host))


def is_aligned(x: Array) -> bool:
    return math.gcd(address(x), *x.strides) % x.itemsize == 0


def launch(plan: Launch, job: bytes) -> None:
    """Start a kernel whose one parameter is the struct in `job`."""
    try:
        start = _this_thread.start
    except AttributeError:
        start = _this_thread.start = _starter()
    start(plan, job)


def _starter() -> Callable[[Launch, bytes], None]:
    """Calls the driver itself, since CuPy's packing of arguments takes longer than a small kernel."""
    cuda = _cupy().cuda
    current_gpu, current_stream, launch = (
        cuda.runtime.getDevice,
        cuda.get_current_stream,
        cuda.driver.launchKernel,
    )
    cuda.runtime.setDevice(current_gpu())  # gives this thread a context
    memory = ctypes.create_string_buffer(_MOST_JOB_BYTES)
    parameter, parameters = memoryview(memory).cast("B"), ctypes.c_void_p(ctypes.addressof(memory))

    def start(plan: Launch, job: bytes) -> None:
        instance, blocks, threads, shared_bytes = plan
        gpu = current_gpu()
        function, stream = _function(gpu, instance).ptr, current_stream(gpu).ptr
        parameter[: len(job)] = job
        launch(function, blocks, 1, 1, threads, 1, 1, shared_bytes, stream, ctypes.addressof(parameters), 0)

    return start


@made_once  # a module must stay loaded while any stream may still run it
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
