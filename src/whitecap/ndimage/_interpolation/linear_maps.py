"""Interpolation under affine maps."""

import math
from typing import Any

import numpy as np

from ..._core.arrays import Array, Shape
from ..._core.splines import Coordinate, Mode
from ..._core.warning import warn
from ..._interop import library_of
from ..._interop.host import host_array, on_host
from ..._ops.lazy import is_lazy
from .._arguments import per_axis
from .._learned import is_learned
from .._output import Output, output_for
from .arguments import copied, result_shape, samples
from .chunking import wanted_chunks
from .learned_maps import LearnedMap, doubles, for_each_axis, learned_turn, outline
from .resampling import Map, Spline, resampled, spline_of


def affine_transform(
    input: Array,
    matrix: Any,
    offset: Any = 0.0,
    output_shape: Any = None,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> Array:
    """Output `i` is the input at `matrix @ i + offset`.

    The matrix may also be given by its diagonal, or with the offset as a last column.
    """
    x, dtype = samples(input, matrix=matrix, offset=offset, output_shape=output_shape, cval=cval)
    spline = spline_of(order, mode, cval, prefilter, dtype)
    if output_shape is None:
        is_array = hasattr(output, "shape") and not isinstance(output, type | np.dtype)
        output_shape = output.shape if is_array else x.shape
    shape = result_shape(output_shape)
    out = output_for(output, x, dtype, shape)
    if is_learned(matrix) or is_learned(offset):
        return _by_learned_affine(x, doubles(matrix, "matrix", x), offset, shape, spline, out)
    where = Map(_affine(matrix, offset, x.ndim, len(shape)), shape, 0, wanted_chunks(x, shape, out.dtype))
    return resampled(x, where, spline, out)


def shift(
    input: Array,
    shift: Any,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> Array:
    """Moves the contents toward higher indices, by one distance or by one for each axis."""
    x, dtype = samples(input, shift=shift, cval=cval)
    spline, out = spline_of(order, mode, cval, prefilter, dtype), output_for(output, x, dtype)
    if is_learned(shift):
        moved = for_each_axis(shift, "shift", x)
        listed = shift if type(shift) in (list, tuple) else (shift,) * x.ndim
        moves = [type(each) not in (int, float) or each != 0 for each in listed]
        learned = LearnedMap(moved.new_ones(x.ndim).diag(), -moved)
        return resampled(x, Map(outline(np.eye(x.ndim), moves), tuple(x.shape)), spline, out, learned)
    distances = _numbers(shift, x.ndim, "shift")
    coordinates = tuple(
        Coordinate(_along(axis, x.ndim, 1.0), start=-distance) for axis, distance in enumerate(distances)
    )
    return resampled(x, Map(coordinates, tuple(x.shape)), spline, out)


def zoom(
    input: Array,
    zoom: Any,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
    *,
    grid_mode: bool = False,
) -> Array:
    """Scales the shape by one factor, or by one for each axis.

    The centres of the first and last samples stay in place, or with `grid_mode` their outer edges do.
    """
    x, dtype = samples(input, zoom=zoom, cval=cval)
    spline, factors = spline_of(order, mode, cval, prefilter, dtype), per_axis(zoom, x.ndim, "zoom")
    shape = result_shape([round(length * factor) for length, factor in zip(x.shape, factors, strict=True)])
    out = output_for(output, x, dtype, shape)
    if prefilter and all(factor == 1 for factor in factors):
        return out.deliver(copied(x, out.dtype))
    if grid_mode and spline.mode in (Mode.CONSTANT, Mode.WRAP):
        warn(f"with grid_mode, mode='grid-{mode}' is probably meant, not {mode!r}")

    def coordinate(axis: int, old: int, new: int) -> Coordinate:
        if grid_mode:
            return Coordinate(_along(axis, x.ndim, old / new if new else 1.0), start=-0.5, lead=0.5)
        # Without the limit, rounding could carry the last output past the last sample.
        slope = (old - 1) / (new - 1) if new != 1 else 1.0
        return Coordinate(_along(axis, x.ndim, slope), limit=old - 1)

    return resampled(x, Map(tuple(map(coordinate, range(x.ndim), x.shape, shape)), shape), spline, out)


def rotate(
    input: Array,
    angle: float,
    axes: Any = (1, 0),
    reshape: bool = True,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> Array:
    """Turns every plane of two axes about its centre, by degrees. With `reshape`, no corner is cut off."""
    x, dtype = samples(input, 0, angle=angle, axes=axes, cval=cval)
    first, second = _plane(axes, x.ndim)
    spline = spline_of(order, mode, cval, prefilter, dtype)
    plane, learned = (x.shape[first], x.shape[second]), None
    if is_learned(angle):
        turn, learned = _learned_turn(doubles(angle, "angle", x), plane, bool(reshape))
    else:
        turn = _turn(on_host(angle), *plane, bool(reshape))
    turn = turn._replace(first_axis=first)
    shape = list(x.shape)
    shape[first], shape[second] = turn.shape
    out = output_for(output, x, dtype, tuple(shape))
    if chunks := wanted_chunks(x, tuple(shape), out.dtype):
        others = chunks[first + 1 : second] + chunks[second + 1 :]
        turn = turn._replace(chunks=(*chunks[: first + 1], chunks[second], *others))
    if second == first + 1:
        return resampled(x, turn, spline, out, learned)
    library = library_of(x)
    with library.working_on(x):
        turned = resampled(
            library.xp.moveaxis(x, second, first + 1), turn, spline, Output(out.dtype), learned
        )
        turned = library.xp.moveaxis(turned, first + 1, second)
        is_compacted = out.array is None and not is_lazy(turned)
        return out.deliver(turned.reshape(-1).reshape(turned.shape) if is_compacted else turned)


def _along(axis: int, ndim: int, slope: float) -> tuple[float, ...]:
    return (0.0,) * axis + (slope,) + (0.0,) * (ndim - 1 - axis)


def _numbers(values: Any, ndim: int, name: str) -> list[float]:
    listed = per_axis(values, ndim, name)
    if any(getattr(each, "ndim", 0) or isinstance(each, list | tuple) for each in listed):
        raise RuntimeError(f"{name} must be a number, or a flat sequence with one for each axis")
    return list(map(float, listed))


def _parts(matrix: Array, offset: Any, ndim: int, result_ndim: int) -> tuple[Array, Any]:
    """The matrix or its diagonal, and the offset."""
    if matrix.shape == (ndim + 1, ndim + 1):
        if (last := library_of(matrix).to_numpy(matrix[ndim]).tolist()) != [0] * ndim + [1]:
            raise ValueError(f"a homogeneous matrix must end in zeros and a 1, not in {last}")
        matrix = matrix[:ndim]
    if matrix.shape == (ndim, ndim + 1):
        if is_learned(offset):
            raise ValueError("offset requires a gradient, but the last column of matrix takes its place")
        matrix, offset = matrix[:, :ndim], matrix[:, ndim]
    if matrix.shape != (ndim, result_ndim) and not matrix.shape == (ndim,) == (result_ndim,):
        raise RuntimeError(
            f"a matrix of shape {tuple(matrix.shape)} cannot map {result_ndim} output axes "
            f"to {ndim} input axes"
        )
    return matrix, offset


def _by_learned_affine(
    x: Array, matrix: Array, offset: Any, shape: Shape, spline: Spline, out: Output
) -> Array:
    matrix, offset = _parts(matrix, offset, x.ndim, len(shape))
    mixes = np.eye(x.ndim) if matrix.ndim == 1 else np.ones((x.ndim, len(shape)))
    learned = LearnedMap(matrix.diag() if matrix.ndim == 1 else matrix, for_each_axis(offset, "offset", x))
    return resampled(x, Map(outline(mixes, [True] * x.ndim), shape), spline, out, learned)


def _affine(matrix: Any, offset: Any, ndim: int, result_ndim: int) -> tuple[Coordinate, ...]:
    matrix, offset = _parts(host_array(matrix).astype(np.float64, copy=False), offset, ndim, result_ndim)
    pairs = zip(matrix.tolist(), _numbers(offset, ndim, "offset"), strict=True)
    if matrix.ndim == 2:
        return tuple(Coordinate(tuple(row), start) for row, start in pairs)
    # SciPy shifts before it scales, which decides how coordinates are rounded.
    return tuple(
        Coordinate(_along(axis, ndim, slope), *((0.0, start / slope) if slope else (start, 0.0)))
        for axis, (slope, start) in enumerate(pairs)
    )


def _plane(axes: Any, ndim: int) -> Shape:
    if ndim < 2:
        raise ValueError(f"a rotation needs two axes, but input has {ndim}")
    try:
        given = list(on_host(axes))
    except TypeError:
        raise TypeError(f"axes must be a pair of axes, not {axes!r}") from None
    if len(given) != 2 or not all(float(axis).is_integer() and -ndim <= axis < ndim for axis in given):
        raise ValueError(f"axes must name two of the input's {ndim} axes, but it is {axes!r}")
    first, second = sorted(int(axis) % ndim for axis in given)
    if first == second:
        raise ValueError(f"axes={axes!r} names an axis twice")
    return first, second


def _learned_turn(angle: Array, plane: tuple[int, int], reshape: bool) -> tuple[Map, LearnedMap]:
    """The host needs the angle only if that decides the result's shape."""
    if angle.ndim:
        raise TypeError(f"angle must be a single number, but its shape is {tuple(angle.shape)}")
    shape = _turn(on_host(angle.detach()), *plane, reshape).shape if reshape else plane
    return Map(outline(np.ones((2, 2)), [True] * 2), shape), learned_turn(angle, plane, shape)


def _turn(angle: float, height: int, width: int, reshape: bool) -> Map:
    from scipy.special import cosdg, sindg  # exact at right angles

    if not math.isfinite(angle):
        raise ValueError(f"angle must be finite, not {angle}")
    cosine, sine = cosdg(angle), sindg(angle)
    shape = height, width
    if reshape:
        across, along = abs(float(sine)), abs(float(cosine))
        shape = int(along * height + across * width + 0.5), int(across * height + along * width + 0.5)
    matrix = np.array([[cosine, sine], [-sine, cosine]], np.float64)
    # A matrix product, as in SciPy, since it may round otherwise than two products and a sum.
    down, right = (matrix @ [(shape[0] - 1) / 2, (shape[1] - 1) / 2]).tolist()
    starts = (height - 1) / 2 - down, (width - 1) / 2 - right
    return Map(tuple(map(Coordinate, map(tuple, matrix.tolist()), starts)), shape)
