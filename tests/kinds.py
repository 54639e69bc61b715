"""The kinds of array that tests run on: how NumPy data becomes each, and comes back."""

import importlib.util
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pytest

from tests import emulator
from whitecap._backends.cuda import runtime
from whitecap._interop import gpu

gpu_problem = gpu.problem


class Kind(NamedTuple):
    name: str
    wrap: Callable
    unwrap: Callable

    def call(self, function, x, *args, **kwargs):
        """`function(x, ...)` on this kind, checking that the same kind comes out and that x is unchanged."""
        before, wrapped = np.array(x), self.wrap(x)
        result = function(wrapped, *args, **kwargs)
        assert type(result) is type(wrapped)
        assert getattr(result, "device", None) == getattr(wrapped, "device", None)
        np.testing.assert_array_equal(self.unwrap(wrapped), before)
        return self.unwrap(result)


def _to_cupy(x):
    """Keeps the strides and the alignment, since they are under test."""
    import cupy

    x = np.asarray(x)
    if x.size == 0 or not x.dtype.isnative:
        return cupy.asarray(x.astype(x.dtype.newbyteorder("=")))
    low, high = np.lib.array_utils.byte_bounds(x)
    lowest = x[(*(slice(-1, None) if stride < 0 else slice(1) for stride in x.strides), ...)]
    span = np.lib.stride_tricks.as_strided(lowest.reshape(1).view(np.uint8), (high - low,), (1,))
    memory = cupy.asarray(np.concatenate([np.zeros(low % 16, np.uint8), span]))
    return cupy.ndarray(x.shape, x.dtype, memory.data + (low % 16 + x.ctypes.data - low), x.strides)


def _native(x):
    x = np.asarray(x)
    return x.astype(x.dtype.newbyteorder("="), copy=False)


def _to_torch(x, device):
    import torch

    return torch.from_numpy(_native(x).copy(order="K")).to(device)


def _to_dask(x, wrap=np.asarray):
    import dask.array

    x = np.asarray(x)
    chunks = tuple(max(1, -(-length // 3)) for length in x.shape)
    return dask.array.from_array(wrap(x), chunks=chunks, asarray=False)


_KINDS = {
    "numpy": (np.asarray, np.asarray),
    "emulated": (lambda x: _native(x).view(emulator.EmulatedArray), np.asarray),
    "cupy": (_to_cupy, lambda y: runtime.compact(y).get()),
    "torch": (lambda x: _to_torch(x, "cpu"), lambda y: y.numpy(force=True)),
    "torch_cuda": (lambda x: _to_torch(x, "cuda"), lambda y: y.numpy(force=True)),
    "dask": (_to_dask, lambda y: y.compute(scheduler="sync")),
    "dask_cupy": (lambda x: _to_dask(x, _to_cupy), lambda y: y.compute(scheduler="sync").get()),
}
ALL = tuple(_KINDS)
LEAVES = ("numpy", "emulated", "cupy")
GPUS = ("emulated", "cupy")


def kind_named(name, monkeypatch):
    """The kind, ready for use, or a skip that says what it lacks."""
    if name.endswith(("cupy", "cuda")) and gpu_problem():
        pytest.skip(gpu_problem())
    for package in ("torch", "dask"):
        if name.startswith(package) and not importlib.util.find_spec(package):
            pytest.skip(f"{package} is not installed")
    if name == "torch_cuda" and not importlib.import_module("torch").cuda.is_available():
        pytest.skip("this build of torch has no CUDA")
    if name == "emulated":
        if emulator.COMPILER is None:
            pytest.skip("the emulator needs g++ or clang++")
        emulator.Emulator().install(monkeypatch)
    return Kind(name, *_KINDS[name])


def need_gpu_memory(gibibytes):
    """Skips a test if that much is not free, as when other test processes share the GPU."""
    import cupy

    cupy.get_default_memory_pool().free_all_blocks()
    if cupy.cuda.Device().mem_info[0] < gibibytes << 30:
        pytest.skip(f"needs {gibibytes} GiB of free GPU memory")


def on(*names):
    """Run a test's `kind` fixture on only these kinds."""
    return pytest.mark.parametrize("kind", names, indirect=True)
