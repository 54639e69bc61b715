"""B-splines: the coefficients that interpolate samples, and their values anywhere."""

from .._backends import run
from .._core.arrays import Array, DType, Shape
from .._core.primitive import Operands, Primitive
from .._core.spline_reach import prefilter_tiling, sampling_tiling
from .._core.splines import Prefilter, Sampling
from .._core.tiling import Chunks, Tiling


def prefilter(x: Array, params: Prefilter, into: Array | None = None) -> Array:
    return run(_PREFILTER, (x,), params, into)


def sample(x: Array, points: Array | None, params: Sampling, into: Array | None = None) -> Array:
    """`points`, in float32 or float64, has one array of `params.shape` for each sampled axis."""
    return run(_SAMPLE, (x, points), params, into)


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


_PREFILTER, _SAMPLE = _Prefilter(), _Sample()
