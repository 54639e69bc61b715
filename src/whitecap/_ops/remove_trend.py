"""Subtracts each line's least-squares constant or straight line."""

from .._backends import run
from .._core.arrays import Array, DType, Shape, real_dtype
from .._core.detrending import Detrending
from .._core.primitive import Operands, Primitive
from .._core.tiling import Chunks, Tiling, whole_lines
from .._interop import library_of
from .frame import places


def remove_trend(x: Array, params: Detrending) -> Array:
    return run(_REMOVE_TREND, (x,), params)


class _RemoveTrend(Primitive[Detrending]):
    name = "remove_trend"

    def result(self, shape: Shape, params: Detrending) -> tuple[Shape, DType]:
        return shape, params.dtype

    def gradient(self, index: int, grad: Array, operands: Operands, params: Detrending) -> Array:
        """An orthogonal projection is its own transpose."""
        return remove_trend(grad, params)

    def unfused(self, operands: Operands, params: Detrending) -> Array | None:
        if library_of(operands[0]).tracks_gradient(operands[0]):
            return None
        library, axis = library_of(operands[0]), params.axis
        x = library.astype(operands[0], params.dtype)
        length = x.shape[axis]
        centred = x - library.statistic("mean", x, axis)
        if not params.slope_scale(length):
            return centred
        offsets = (places(x, axis) - (length - 1) / 2) * params.slope_scale(length) ** 0.5
        unit = library.astype(offsets, real_dtype(params.dtype))[(..., *(None,) * (x.ndim - 1 - axis))]
        return centred - unit * library.xp.sum(centred * unit, axis=axis, keepdims=True)

    def reach(self, operands: Operands, chunks: Chunks, params: Detrending) -> Tiling | None:
        return whole_lines(chunks, [params.axis], operands[0].shape, params, prefers_unfused=True)


_REMOVE_TREND = _RemoveTrend()
