"""Correlation and convolution with the caller's weights."""

import functools
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..._core.arrays import Array, DType, Shape, checked_axis, operand_dtype, real_dtype, resized
from ..._core.boundary import Boundary
from ..._core.precision import DOUBLE, EXACT_UP_TO, SINGLE, float_precision, largest, sum_span
from ..._core.separable import LineFilter, Separable
from ..._core.stencil import NEGLIGIBLE, Stencil
from ..._interop import NUMPY, accepted, beside, library_of
from ..._interop.host import host_array
from ..._ops.correlate import correlate as correlate_primitive
from ..._ops.lazy import is_lazy, known
from ..._ops.separable import separable
from .._arguments import boundary_of, centre_of, chosen_axes, widened_image, window_extents, window_origins
from .._learned import fixed, joined
from .._output import Output, output_for
from .chains import COPY, fill_of, filtered, remembered, summed_dtype

# Converting so few samples costs less than compiling a kernel for their dtypes.
_FEW_SAMPLES = 2**14
_MOST_INSPECTED_WEIGHTS = 2**12


def correlate(
    input: Any,
    weights: Any,
    output: Any = None,
    mode: str = "reflect",
    cval: Any = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Array:
    """Weighted sums of each sample's neighbours, along `axes`.

    Complex weights are conjugated, and weights of zero spread no NaN. An integer result loses its fraction.
    """
    return _in_any_rank(*_operands(input, weights, output, cval), mode, cval, origin, axes, convolves=False)


def convolve(
    input: Any,
    weights: Any,
    output: Any = None,
    mode: str = "reflect",
    cval: Any = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Array:
    """`correlate` with the weights reversed, and not conjugated."""
    return _in_any_rank(*_operands(input, weights, output, cval), mode, cval, origin, axes, convolves=True)


def correlate1d(
    input: Any,
    weights: Any,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: Any = 0.0,
    origin: int = 0,
) -> Array:
    """Weighted sums of each sample's neighbours along one axis. Complex weights are conjugated."""
    return _along(*_operands(input, weights, output, cval), axis, mode, cval, origin, convolves=False)


def convolve1d(
    input: Any,
    weights: Any,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: Any = 0.0,
    origin: int = 0,
) -> Array:
    """`correlate1d` with the weights reversed, and not conjugated."""
    return _along(*_operands(input, weights, output, cval), axis, mode, cval, origin, convolves=True)


def _operands(input: Any, weights: Any, output: Any, cval: Any) -> tuple[Array, DType, Array, Output]:
    """Weights that are on a GPU, carry a gradient or are lazy stay as they are. Others become NumPy's."""
    x, dtype = widened_image(input, allow_complex=True)
    weights, weight_dtype = accepted(joined(weights, "weights", x), "weights")
    library = library_of(weights)
    if library is not NUMPY and library.gpu(weights) is None and not library.tracks_gradient(weights):
        weights = weights if is_lazy(weights) and is_lazy(x) else host_array(known(weights, "weights"))
    if weight_dtype.kind == "c" and dtype.kind != "c" and np.iscomplexobj(cval):
        raise ValueError(f"cval is the complex {cval!r}, but the input is real")
    default = np.promote_types(dtype, np.complex64) if weight_dtype.kind == "c" else dtype
    return x, dtype, weights, output_for(output, x, default)


def _start(size: int, origin: Any, convolves: bool) -> int:
    """Where a window starts, counted from its output."""
    centre = centre_of(size, origin)
    return centre + 1 - size if convolves else -centre


def _along(
    x: Array,
    dtype: DType,
    weights: Array,
    out: Output,
    axis: int,
    mode: str,
    cval: Any,
    origin: int,
    convolves: bool,
) -> Array:
    axis, extents, starts, boundary = _line_window(x.ndim, axis, mode, origin, convolves, *weights.shape)
    library = library_of(weights)
    if (library is not NUMPY and out.dtype.kind in "fc") or library.dtype(weights).kind == "c":
        return _by_stencil(x, dtype, weights.reshape(extents), out, starts, boundary, cval, convolves, False)
    doubles = host_array(fixed(weights, "weights")).astype(DOUBLE)[:: -1 if convolves else 1].tobytes()
    return filtered(x, dtype, out, (LineFilter(axis, extents[axis], -starts[axis], boundary, doubles),), cval)


@remembered
def _line_window(
    ndim: int, axis: int, mode: str, origin: int, convolves: bool, *shape: int
) -> tuple[int, Shape, Shape, Boundary]:
    if len(shape) != 1 or not shape[0]:
        raise RuntimeError(f"weights must be 1-D and not empty, but their shape is {shape}")
    axis = checked_axis(axis, ndim)
    starts = resized((0,) * ndim, axis, _start(shape[0], origin, convolves))
    return axis, resized((1,) * ndim, axis, shape[0]), starts, boundary_of(mode)


def _in_any_rank(
    x: Array,
    dtype: DType,
    weights: Array,
    out: Output,
    mode: str,
    cval: Any,
    origin: Any,
    axes: Any,
    convolves: bool,
) -> Array:
    extents, starts, boundary = _window(x.ndim, axes, mode, origin, convolves, *weights.shape)
    if x.ndim == 0:
        line = _along(x.reshape(1), dtype, weights.reshape(1), Output(out.dtype), 0, mode, cval, 0, convolves)
        return out.deliver(line.reshape(()))
    weights = weights if weights.ndim == x.ndim else weights.reshape(extents)
    return _by_stencil(x, dtype, weights, out, starts, boundary, cval, convolves, True)


@remembered
def _window(
    ndim: int, axes: Any, mode: str, origin: Any, convolves: bool, *shape: int
) -> tuple[Shape, Shape, Boundary]:
    axes = chosen_axes(axes, ndim)
    extents, origins = window_extents(shape, axes, ndim, "weights"), window_origins(origin, axes, ndim)
    starts = tuple(_start(size, shift, convolves) for size, shift in zip(extents, origins, strict=True))
    if not isinstance(mode, str) and isinstance(mode, Iterable):
        raise RuntimeError("mode must be the same for every axis here; use correlate1d for each instead")
    return extents, starts, boundary_of(mode)


def _by_stencil(
    x: Array,
    dtype: DType,
    weights: Array,
    out: Output,
    origin: Shape,
    boundary: Boundary,
    cval: Any,
    convolves: bool,
    skips_zeros: bool,
) -> Array:
    library, theirs, shape = library_of(x), library_of(weights), tuple(x.shape)
    weight_dtype, stored, fill = theirs.dtype(weights), summed_dtype(dtype, out), fill_of(cval, dtype)
    if 0 in shape:
        return out.deliver(library.adopt(np.empty(shape, out.dtype), x))
    is_known = theirs is NUMPY and weight_dtype.kind != "c" and weights.size <= _MOST_INSPECTED_WEIGHTS
    inspected = weights.astype(DOUBLE).tobytes() if is_known else None
    wanted = origin, shape, stored, convolves, boundary, fill, skips_zeros
    sample_dtype, tap_dtype, stencil = _planned(wanted, dtype, weight_dtype, inspected)
    is_ready = theirs is library and weight_dtype == tap_dtype and library.gpu(weights) == library.gpu(x)
    taps = weights if is_ready else beside(weights, x, tap_dtype)
    if weight_dtype.kind == "c" and not convolves:
        with library_of(taps).working_on(taps):
            taps = library_of(taps).xp.conj(taps)
    sums = correlate_primitive(
        x if sample_dtype == dtype else library.astype(x, sample_dtype), taps, stencil, out.array
    )
    if stencil.dtype == out.dtype and out.array is None:
        return sums
    is_uncut = stored.kind in "iu" and stencil.dtype != stored
    return out.deliver(separable(sums, Separable((COPY,), stored)) if is_uncut else sums)


@functools.lru_cache(maxsize=256)
def _planned(
    fields: tuple[Any, ...], dtype: DType, weight_dtype: DType, inspected: bytes | None
) -> tuple[DType, DType, Stencil]:
    """The dtypes of the samples and the taps, and the cheapest equal of `Stencil(*fields)`."""
    wanted = Stencil(*fields)
    is_small, is_whole = math.prod(wanted.outputs) <= _FEW_SAMPLES, wanted.dtype.kind in "iu"
    weights = None if inspected is None or is_small else np.frombuffer(inspected)
    fill = wanted.fill if wanted.boundary is Boundary.CONSTANT else 0.0
    if not is_whole:
        real = float_precision(real_dtype(dtype), real_dtype(wanted.dtype))
    elif weights is not None and sum_span(largest(dtype), fill.real, weights.tolist()) <= EXACT_UP_TO[SINGLE]:
        real = SINGLE
    else:
        real = DOUBLE
    summed = np.promote_types(real, np.complex64) if "c" in (dtype.kind, weight_dtype.kind) else real
    stencil = wanted._replace(
        dtype=wanted.dtype if is_whole and not is_small else summed,
        fill=fill,
        # Whole samples hold no NaN, and exact sums have no negligible weights but zeros.
        skips_zeros=wanted.skips_zeros
        and not (is_whole and real == SINGLE)
        and (weights is None or not (abs(weights) > NEGLIGIBLE).all()),
        ordered=is_whole and real == DOUBLE,
    )
    return operand_dtype(dtype, summed) if is_small else dtype, operand_dtype(weight_dtype, summed), stencil
