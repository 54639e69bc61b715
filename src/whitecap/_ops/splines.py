"""B-splines: the coefficients that interpolate samples, and their values anywhere."""

from collections.abc import Callable

from .._backends import load, run
from .._core.arrays import Array, DType, Shape
from .._core.primitive import Operands, Primitive
from .._core.spline_reach import prefilter_tiling, sampling_tiling
from .._core.splines import Prefilter, Sampling
from .._core.tiling import Chunks, Tiling
from .._interop import library_of
from .lazy import is_lazy


def prefilter(x: Array, params: Prefilter, into: Array | None = None) -> Array:
    return run(_PREFILTER, (x,), params, into)


def sample(x: Array, points: Array | None, params: Sampling, into: Array | None = None) -> Array:
    """`points`, in float32 or float64, has one array of `params.shape` for each sampled axis."""
    return run(_SAMPLE, (x, points), params, into)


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

    def reach(self, operands: Operands, chunks: Chunks, params: Prefilter) -> Tiling | None:
        return prefilter_tiling(chunks, params)


class _Sample(Primitive[Sampling]):
    name = "sample"

    def result(self, shape: Shape, params: Sampling) -> tuple[Shape, DType]:
        return (*shape[: params.first_axis], *params.shape, *shape[params.axes.stop :]), params.dtype

    def reach(self, operands: Operands, chunks: Chunks, params: Sampling) -> Tiling | None:
        return sampling_tiling(chunks, params) if operands[1] is None else None

    def unfused(self, operands: Operands, params: Sampling) -> Array | None:
        """No tiling can say which samples points need, so on Dask they go to the samples."""
        return load("dask.points", "at_points")(self, *operands, params) if is_lazy(operands[0]) else None


_PREFILTER, _SAMPLE = _Prefilter(), _Sample()
