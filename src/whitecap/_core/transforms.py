"""What `Library.fft` returns, for those who must know before it runs."""

from typing import Any

import numpy as np

from .arrays import DType, Shape, real_dtype

# From this length on, the CPU's own transforms repay their compiling.
LEAST_LONG_LINE = 2**19


def transformed_axes(ndim: int, options: dict[str, Any]) -> list[int]:
    return [axis % ndim for axis in options.get("axes", [options.get("axis", -1)])]


def transform_result(name: str, shape: Shape, dtype: DType, options: dict[str, Any]) -> tuple[Shape, DType]:
    axes, lengths = transformed_axes(len(shape), options), list(shape)
    for axis, size in zip(axes, options.get("s") or [options.get("n")] * len(axes), strict=True):
        lengths[axis] = size or (2 * (shape[axis] - 1) if name == "irfft" else shape[axis])
    if name.startswith("rfft"):
        lengths[axes[-1]] = lengths[axes[-1]] // 2 + 1
    dtype = np.result_type(dtype, np.complex64 if dtype.kind in "fc" else np.complex128)
    return tuple(lengths), real_dtype(dtype) if name.startswith("irfft") else dtype
