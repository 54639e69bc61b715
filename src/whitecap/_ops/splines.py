"""B-splines: the coefficients that interpolate samples, and their values anywhere."""

from collections.abc import Callable

from .._backends import load, run
from .._core.arrays import Array, DType, Shape
from .._core.boundary import Boundary
from .._core.primitive import Operands, Primitive
from .._core.spline_reach import prefilter_tiling, sampling_tiling
from .._core.splines import Prefilter, Sampling, Splatting
from .._core.tiling import Chunks, Tiling
from .._interop import library_of
from .fold import folded
from .lazy import is_lazy


def prefilter(x: Array, params: Prefilter, into: Array | None = None) -> Array:
    return run(_PREFILTER, (x,), params, into)


def sample(x: Array, points: Array | None, params: Sampling, into: Array | None = None) -> Array:
    """`points`, in float32 or float64, has one array of `params.shape` for each sampled axis."""
    return run(_SAMPLE, (x, points), params, into)


def splat(y: Array, points: Array | None, params: Splatting) -> Array:
    """The transpose of `sample`: each value is shared out among the coefficients under its window."""
    return run(_SPLAT, (library_of(y).astype(y, params.sampling.real), points), params)


def sample_slopes(x: Array, points: Array, y: Array, params: Sampling) -> Array:
    """The spline's slope along each axis at each point, times `y` there, summed over the carried axes."""
    library = library_of(x)
    if params.order == 0 or 0 in x.shape:
        return library.xp.zeros_like(points)
    return run(
        _SAMPLE_SLOPES, (library.astype(x, params.real), points, library.astype(y, params.real)), params
    )


def points_for(x: Array, shape: Shape, points_from: Callable[[Shape, Shape], Array]) -> Array:
    """Points of x's kind. `points_from(origin, shape)` gives any block of them, in NumPy."""
    if is_lazy(x):
        return load("dask.points", "tabulated")(x, shape, points_from)
    return library_of(x).adopt(points_from((0,) * len(shape), shape), x)


def complex_from(real: Array, imag: Array, dtype: DType) -> Array:
    """Not by arithmetic, which would spread a NaN from one part to the other."""
    if is_lazy(real):
        return real.map_blocks(complex_from, imag, dtype, meta=real._meta.astype(dtype))
    library = library_of(real)
    with library.working_on(real):
        result = library.astype(real, dtype)
        result.imag[...] = imag
    return result


class _Prefilter(Primitive[Prefilter]):
    name = "prefilter"

    def result(self, shape: Shape, params: Prefilter) -> tuple[Shape, DType]:
        return params.padded(shape, params.axes), params.dtype

    def gradient(self, index: int, grad: Array, operands: Operands, params: Prefilter) -> Array:
        """The filter is symmetric, except that a mirror through the end samples counts them half as often."""
        mirrored = params.axes if params.boundary is Boundary.REFLECT else ()
        ends = [(slice(None),) * axis + (slice(None, None, grad.shape[axis] - 1),) for axis in mirrored]
        grad = library_of(grad).copy(grad) if ends else grad
        for each in ends:
            grad[each].mul_(2)
        total = prefilter(grad, params._replace(margin=0, fill=None))
        for each in ends:
            total[each].mul_(0.5)
        outside = Boundary.EDGE if params.fill is None else Boundary.CONSTANT
        for axis in params.axes if params.margin else ():
            total = folded(total, axis, -params.margin, operands[0].shape[axis], outside)
        return total

    def reach(self, operands: Operands, chunks: Chunks, params: Prefilter) -> Tiling | None:
        return prefilter_tiling(chunks, params)


class _Sample(Primitive[Sampling]):
    name = "sample"

    def result(self, shape: Shape, params: Sampling) -> tuple[Shape, DType]:
        return (*shape[: params.first_axis], *params.shape, *shape[params.axes.stop :]), params.dtype

    def gradient(self, index: int, grad: Array, operands: Operands, params: Sampling) -> Array:
        x, points = operands
        if index == 0:
            return splat(grad, points, Splatting(params, tuple(x.shape)))
        return sample_slopes(x, points, grad, params)

    def reach(self, operands: Operands, chunks: Chunks, params: Sampling) -> Tiling | None:
        return sampling_tiling(chunks, params) if operands[1] is None else None

    def unfused(self, operands: Operands, params: Sampling) -> Array | None:
        """No tiling can say which samples points need, so on Dask they go to the samples."""
        return load("dask.points", "at_points")(self, *operands, params) if is_lazy(operands[0]) else None


class _Splat(Primitive[Splatting]):
    name = "splat"

    def result(self, shape: Shape, params: Splatting) -> tuple[Shape, DType]:
        return params.shape, params.sampling.real

    def gradient(self, index: int, grad: Array, operands: Operands, params: Splatting) -> Array:
        (y, points), linear = operands, params.sampling._replace(cval=0.0, dtype=params.sampling.real)
        return sample(grad, points, linear) if index == 0 else sample_slopes(grad, points, y, linear)


class _SampleSlopes(Primitive[Sampling]):
    name = "sample_slopes"

    def result(self, shape: Shape, params: Sampling) -> tuple[Shape, DType]:
        return (len(params.coordinates), *params.shape), params.real

    def gradient(self, index: int, grad: Array, operands: Operands, params: Sampling) -> Array:
        """It refuses only now, since `torch.func.grad` and `create_graph` record what they may never ask."""
        raise NotImplementedError(
            "an interpolation's gradient for coordinates, a matrix, a shift or an angle "
            "cannot be differentiated again"
        )


_PREFILTER, _SAMPLE, _SPLAT, _SAMPLE_SLOPES = _Prefilter(), _Sample(), _Splat(), _SampleSlopes()
