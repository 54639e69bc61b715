"""torch tensors, on the CPU or a GPU."""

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
_NUMPY_DTYPES = {getattr(torch, name): np.dtype(name) for name in _SHARED_DTYPES.split()}
TORCH_DTYPES = {numpy_dtype: torch_dtype for torch_dtype, numpy_dtype in _NUMPY_DTYPES.items()}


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
        if x.dtype not in _NUMPY_DTYPES:  # bfloat16 and its kin
            return x.to(torch.complex64 if x.is_complex() else torch.float32)
        return x

    def dtype(self, x: Array) -> DType:
        return _NUMPY_DTYPES[x.dtype]

    def dtype_named(self, name: Any) -> DType | None:
        return _NUMPY_DTYPES.get(name) if isinstance(name, torch.dtype) else None

    def gpu(self, x: Array) -> int | None:
        return x.get_device() if x.is_cuda else None

    def tracks_gradient(self, x: Array) -> bool:
        backward = x.requires_grad and torch.is_grad_enabled()
        return backward or forward_ad.unpack_dual(x).tangent is not None

    def to_numpy(self, x: Array) -> NDArray[Any]:
        return x.numpy(force=True)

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
