"""The arguments that the interpolating functions share, and their dtypes."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ..._core.arrays import Array, DType, Shape, real_dtype
from ..._core.splines import HIGHEST_ORDER, Mode
from ..._interop import library_of
from ..._interop.host import on_host
from ..._ops.lazy import is_lazy, known
from ..._ops.splines import complex_from
from .._arguments import boundary_of, widened_image
from .._output import Output, converted

_MODES = {mode.name.lower().replace("_", "-"): mode for mode in Mode} | {"grid-mirror": Mode.REFLECT}
_SINGLE, _DOUBLE = np.dtype(np.float32), np.dtype(np.float64)
_LEAST_SINGLE = 1024  # with fewer elements, double precision costs nothing


def samples(value: Any, least_rank: int = 1, **deciding: Any) -> tuple[Array, DType]:
    """The input. If it is lazy, the arguments `deciding` the plan must not be."""
    x, dtype = widened_image(value, allow_complex=True)
    if is_lazy(x):
        for name, argument in deciding.items():
            known(argument, name)
    if dtype.char == "e":
        raise RuntimeError("input holds float16, which cannot be interpolated; convert it to float32")
    if x.ndim < least_rank:
        raise RuntimeError("input is a single number, but interpolation needs at least one axis")
    return x, dtype


def order_of(order: Any, lowest: int = 0) -> int:
    if not lowest <= order <= HIGHEST_ORDER:
        raise RuntimeError(f"order must be from {lowest} to {HIGHEST_ORDER}, not {order}")
    return operator.index(order)


def mode_of(mode: Any) -> Mode:
    boundary_of(mode)
    return _MODES[mode]


def result_shape(shape: Any) -> Shape:
    try:
        lengths = tuple(map(operator.index, on_host(shape)))
    except TypeError:
        raise TypeError(f"output_shape must be a sequence of integers, not {shape!r}") from None
    if not lengths:
        raise RuntimeError("the output's shape is empty, but it needs at least one axis")
    if min(lengths) < 0:
        raise ValueError(f"the output cannot have a negative length, but its shape would be {lengths}")
    return lengths


def precision(stored: DType, result: DType, size: int) -> DType:
    """Of the arithmetic: single only if neither the samples nor the result hold more."""
    suffices = result == _SINGLE and (stored == _SINGLE or stored.itemsize <= 2)
    return _SINGLE if suffices and size >= _LEAST_SINGLE else _DOUBLE


def copied(x: Array, dtype: DType) -> Array:
    library = library_of(x)
    return library.copy(x) if library.dtype(x) == dtype else converted(x, dtype)


def by_parts(x: Array, out: Output, compute: Callable[[Array, str, DType, Array | None], Array]) -> Array:
    """Delivers `compute(samples, "real" or "imag", dtype, into)`, run on each part of complex input."""
    library = library_of(x)
    is_complex = library.dtype(x).kind == "c"
    if out.dtype.char == "e" or (out.dtype.kind == "c" and not is_complex):
        raise RuntimeError(f"output cannot have the dtype {out.dtype} for input of {library.dtype(x)}")
    if not is_complex:
        return out.deliver(compute(x, "real", out.dtype, out.array))
    xp = library.xp
    with library.working_on(x):
        parts = [
            compute(getattr(xp, part)(x), part, real_dtype(out.dtype), None) for part in ("real", "imag")
        ]
    return out.deliver(complex_from(parts[0], parts[1], out.dtype))
