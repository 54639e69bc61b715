"""torch tensors, on the CPU or a GPU."""

import contextlib
import contextvars
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.autograd import forward_ad

from .._core.arrays import Array, DType
from .library import Library

_SHARED_DTYPES = (
    "bool uint8 int8 uint16 int16 uint32 int32 uint64 int64 float16 float32 float64 complex64 complex128"
)
NUMPY_DTYPES = {getattr(torch, name): np.dtype(name) for name in _SHARED_DTYPES.split()}
TORCH_DTYPES = {numpy_dtype: torch_dtype for torch_dtype, numpy_dtype in NUMPY_DTYPES.items()}
ORDINARY = frozenset({torch.Tensor, torch.nn.Parameter})  # a subclass, such as a fake tensor, may lack memory

# torch has no public form of these two questions.
is_autocasting = torch._C._is_any_autocast_enabled
is_transforming = torch._C._are_functorch_transforms_active  # inside torch.func's grad, vmap and their kin

_Reader = Callable[[Array], NDArray[Any]]
_reader: contextvars.ContextVar[_Reader | None] = contextvars.ContextVar("reader", default=None)


@contextlib.contextmanager
def without_values(reader: _Reader) -> Iterator[None]:
    """A context for fake tensors, in which `reader` answers each attempt to copy one to the host."""
    token = _reader.set(reader)
    try:
        yield
    finally:
        _reader.reset(token)


@contextlib.contextmanager
def without_autocast() -> Iterator[None]:
    """Autocast would run our matrix products in half precision, and change the dtypes of results."""
    with contextlib.ExitStack() as stack:
        for device in filter(torch.is_autocast_enabled, ("cpu", "cuda")):
            stack.enter_context(torch.autocast(device, enabled=False))
        yield


def _layers(x: Array) -> Iterator[Array]:
    """x, and then what each transform of `torch.func` has wrapped."""
    yield x
    while (inner := torch.func.debug_unwrap(x, recurse=False)) is not x:
        yield (x := inner)


def check_is_plain(x: Array, name: str) -> None:
    if not (x.is_cpu or x.is_cuda):
        raise ValueError(f"{name} is on the device {x.device}; whitecap runs on cpu and cuda tensors")
    if x.layout is not torch.strided or x.is_nested or x.is_quantized:
        raise TypeError(f"{name} must be an ordinary dense tensor, not a sparse, nested or quantised one")


class _Torch(Library):
    name = "torch"
    backend = "torch"
    namespace_module = "array_api_compat.torch"

    def accept(self, x: Any, name: str) -> Array:
        check_is_plain(x, name)
        if torch._C._is_tracing():  # it would record the result's memory, and not the kernel that fills it
            raise NotImplementedError("torch.jit.trace cannot record whitecap's kernels; use torch.export")
        if x.dtype not in NUMPY_DTYPES:  # bfloat16 and its kin
            return x.to(torch.complex64 if x.is_complex() else torch.float32)
        return x

    def widened(self, x: Array) -> Array:
        return x.float() if x.dtype is torch.float16 else x

    def dtype(self, x: Array) -> DType:
        return NUMPY_DTYPES[x.dtype]

    def dtype_named(self, name: Any) -> DType | None:
        return NUMPY_DTYPES.get(name) if isinstance(name, torch.dtype) else None

    def gpu(self, x: Array) -> int | None:
        return x.get_device() if x.is_cuda else None

    def tracks_gradient(self, x: Array) -> bool:
        requires = any(each.requires_grad for each in _layers(x)) if is_transforming() else x.requires_grad
        if requires and torch.is_grad_enabled():
            return True
        # Unpacking would show in the cost of a small call.
        return forward_ad._current_level >= 0 and forward_ad.unpack_dual(x).tangent is not None

    def makes_lasting_arrays(self, x: Array) -> bool:
        return type(x) in ORDINARY and not is_transforming()

    def to_numpy(self, x: Array) -> NDArray[Any]:
        if reader := _reader.get():
            return reader(x)
        if not is_transforming():
            return x.numpy(force=True)
        *_, inner = _layers(x)
        if inner.ndim != x.ndim:
            raise NotImplementedError("vmap cannot batch this call, which reads a batched tensor on the host")
        with torch._C._DisableFuncTorch():
            return inner.numpy(force=True)

    def adopt(self, small: Array, like: Array) -> Array:
        if isinstance(small, np.ndarray):
            small = torch.from_numpy(small.copy())  # torch takes neither read-only nor reversed arrays
        elif not isinstance(small, torch.Tensor):
            small = torch.from_dlpack(small.copy())
        return small.to(like.device)

    def astype(self, x: Array, dtype: DType) -> Array:
        return x.to(TORCH_DTYPES[dtype])

    def copy(self, x: Array) -> Array:
        return x.clone()

    def statistic(self, name: str, x: Array, axis: int) -> Array:
        dtype = self.dtype(x)
        if dtype.kind in "biu":  # torch averages no integers, and orders no wide unsigned ones
            found = self.statistic(name, x.to(torch.float64), axis)
            return found if name in ("mean", "median") else self.astype(found, np.result_type(dtype, "f4"))
        if name == "median" or (name != "mean" and dtype.kind == "c"):
            return self._statistic_by_sorting(name, x, axis)
        return super().statistic(name, x, axis)


TORCH = _Torch()
