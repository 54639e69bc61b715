"""CuPy, for the code that asks for a GPU before any array has come from one."""

import functools
import numbers
import os
import re
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .._core.arrays import Array, Shape
from . import probe

_USUAL_PURPOSE = "an array in GPU memory"
_DEVICE_NAME = re.compile(r"(cpu|cuda)(?::([0-9]{1,4}))?")
problem = functools.cache(probe.gpu_problem)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=problem.cache_clear)  # a child cannot use its parent's context


def is_usable() -> bool:
    return problem() is None


def cupy(purpose: str = _USUAL_PURPOSE) -> Any:
    """The module, or an error that says why `purpose` has no GPU."""
    if reason := problem():
        raise RuntimeError(f"{purpose} needs a GPU, but {reason}")
    import cupy

    return cupy


def current(purpose: str = _USUAL_PURPOSE) -> int:
    return cupy(purpose).cuda.runtime.getDevice()


def number_of(device: Any) -> int | None:
    """The GPU that "cuda", "cuda:N", a number or a library's device names; None for the host or for None."""
    if device is None:
        return None
    if type(device) is str and device == "cuda":  # parsing would show beside a small kernel
        return current("the device 'cuda'")
    name, number = name_and_number(device)
    if name == "cpu":
        return None
    runtime = cupy(f"the device {device!r}").cuda.runtime
    if number is None:
        return runtime.getDevice()
    if not 0 <= number < runtime.getDeviceCount():
        raise ValueError(f"there is no GPU {number}; this process sees {runtime.getDeviceCount()}")
    return number


def name_and_number(device: Any) -> tuple[str, int | None]:
    package = type(device).__module__.partition(".")[0]
    if package == "cupy" and hasattr(device, "id"):
        return "cuda", device.id
    if package in ("jax", "jaxlib") and getattr(device, "platform", None) in ("cpu", "gpu"):
        return "cpu" if device.platform == "cpu" else "cuda", device.local_hardware_id
    if isinstance(device, numbers.Integral) and not isinstance(device, bool):
        return "cuda", int(device)
    if (isinstance(device, str) or package == "torch") and (name := _DEVICE_NAME.fullmatch(str(device))):
        return name[1], int(name[2]) if name[2] else None
    raise ValueError(f"device is {device!r}, but the choices are 'cpu', 'cuda' and 'cuda:N'")


def holding(address: int) -> int:
    """The GPU whose memory, or whose page-locked host memory, this is."""
    number = cupy().cuda.runtime.pointerGetAttributes(address).device
    if number < 0:
        raise ValueError(
            f"the array claims to be in GPU memory, but CUDA does not know its address {address:#x}"
        )
    return number


def spare_bytes(number: int) -> int:
    """What new CuPy arrays can still take of a GPU, within any limit that its pool has been given."""
    with cupy().cuda.Device(number):
        pool = cupy().get_default_memory_pool()
        spare = cupy().cuda.runtime.memGetInfo()[0] + pool.free_bytes()
        return min(spare, pool.get_limit() - pool.used_bytes()) if pool.get_limit() else spare


def empty(number: int | None, shape: Shape, dtype: DTypeLike) -> Array:
    """A new array on that GPU, or on the host for None."""
    if number is None:
        return np.empty(shape, dtype)
    with cupy().cuda.Device(number):
        return cupy().ndarray(shape, dtype)
