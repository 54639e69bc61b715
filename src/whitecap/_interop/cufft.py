"""Transforms along the last axes, straight from cuFFT's plans.

CuPy's own functions spend longer in Python than a million samples take on the GPU.
"""

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import cupy
import numpy as np
from cupy.cuda import cufft

from .._core.arrays import Array, DType, Shape, real_dtype

_MOST_AXES, _MOST_ELEMENTS = 3, 2**31 - 1


class Transform(NamedTuple):
    in_shape: Shape
    out_shape: Shape
    out_dtype: DType
    sizes: Shape
    kind: int
    direction: int

    @property
    def spoils_input(self) -> bool:
        return self.out_dtype.kind == "f"


@functools.lru_cache(maxsize=512)
def _described(
    name: str, shape: Shape, dtype: DType, sizes: Shape | None, axes: Shape, norm: str
) -> Transform | None:
    is_inverse, is_real, rank = name.startswith("i"), "r" in name, len(axes)
    is_unscaled = norm == ("forward" if is_inverse else "backward")
    is_last = [axis % len(shape) for axis in axes] == list(range(len(shape) - rank, len(shape)))
    takes = "fd" if is_real and not is_inverse else "FD"
    if not (is_unscaled and is_last and 1 <= rank <= _MOST_AXES and dtype.char in takes):
        return None
    if sizes is None and is_real and is_inverse:
        return None
    lines, sizes = shape[:-rank], sizes or shape[-rank:]
    whole, half = (*lines, *sizes), (*lines, *sizes[:-1], sizes[-1] // 2 + 1)
    if min(sizes) < 2 or not 0 < math.prod(whole) <= _MOST_ELEMENTS:
        return None
    is_single = dtype.char in "fF"
    direction = cufft.CUFFT_INVERSE if is_inverse else cufft.CUFFT_FORWARD
    if not is_real:
        return Transform(
            whole, whole, dtype, sizes, cufft.CUFFT_C2C if is_single else cufft.CUFFT_Z2Z, direction
        )
    if is_inverse:
        kind = cufft.CUFFT_C2R if is_single else cufft.CUFFT_Z2D
        return Transform(half, whole, real_dtype(dtype), sizes, kind, direction)
    kind = cufft.CUFFT_R2C if is_single else cufft.CUFFT_D2Z
    return Transform(whole, half, np.promote_types(dtype, np.complex64), sizes, kind, direction)


def described(
    name: str, x: Array, *, n: int | None = None, axis: int = -1, s: Sequence[int] | None = None,
    axes: Sequence[int] | None = None, norm: str = "backward",
) -> Transform | None:  # fmt: skip
    """For the arguments of `Library.fft`; None if the transform is scaled, or no one plan does it."""
    if not name.endswith("n"):
        s, axes = None if n is None else (n,), (axis,)
    chosen = tuple(range(x.ndim) if axes is None else axes)
    return _described(name, x.shape, x.dtype, None if s is None else tuple(s), chosen, norm)


def execute(transform: Transform, x: Array, spare: bool) -> Array:
    """On the current GPU. x is aligned like a complex number."""
    if x.shape != transform.in_shape:
        given, x = x, cupy.zeros(transform.in_shape, x.dtype)
        common = tuple(map(slice, map(min, given.shape, x.shape)))
        x[common], spare = given[common], True
    elif not x.flags.c_contiguous or (transform.spoils_input and not spare):
        x, spare = x.copy(), True
    out = (
        x
        if spare and x.dtype == transform.out_dtype
        else cupy.ndarray(transform.out_shape, transform.out_dtype)
    )
    _plan(transform).fft(x, out, transform.direction)
    return out


def _plan(transform: Transform) -> Any:
    """Kept in CuPy's cache, which bounds the plans' memory. Each stream needs a work area of its own."""
    in_shape, out_shape, _, sizes, kind, _ = transform
    rank = len(sizes)
    cache, batch = cupy.fft.config.get_plan_cache(), math.prod(in_shape[:-rank])
    key = __name__, sizes, kind, batch, cupy.cuda.get_current_stream().ptr
    plan = cache.get(key)
    if plan is None:
        if rank == 1:
            plan = cufft.Plan1d(sizes[0], kind, batch)
        else:
            taken, given = in_shape[-rank:], out_shape[-rank:]
            layout = taken, 1, math.prod(taken), given, 1, math.prod(given)
            plan = cufft.PlanNd(sizes, *layout, kind, batch, "C", rank - 1, given[-1])
        cache[key] = plan
    return plan
