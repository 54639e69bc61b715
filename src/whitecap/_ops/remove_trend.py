"""Subtracts each line's least-squares constant or straight line."""

import numpy as np

from .._backends import run
from .._core.arrays import Array, DType, Shape, real_dtype, resized
from .._core.detrending import Detrending
from .._core.primitive import Operands, Primitive
from .._core.tiling import Chunks, Tiling, whole_lines
from .._interop import library_of


def remove_trend(x: Array, params: Detrending) -> Array:
    return run(_REMOVE_TREND, (x,), params)


class _RemoveTrend(Primitive[Detrending]):
    name = "remove_trend"

    def result(self, shape: Shape, params: Detrending) -> tuple[Shape, DType]:
        return shape, params.dtype

    def unfused(self, operands: Operands, params: Detrending) -> Array:
        library, axis = library_of(operands[0]), params.axis
        x = library.astype(operands[0], params.dtype)
        length = x.shape[axis]
        centred = x - library.statistic("mean", x, axis)
        if not params.slope_scale(length):
            return centred
        offsets = (np.arange(length) - (length - 1) / 2) * params.slope_scale(length) ** 0.5
        shaped = offsets.astype(real_dtype(params.dtype)).reshape(resized((1,) * x.ndim, axis, length))
        unit = library.adopt(shaped, x)
        return centred - unit * library.xp.sum(centred * unit, axis=axis, keepdims=True)

    def reach(self, operands: Operands, chunks: Chunks, params: Detrending) -> Tiling | None:
        return whole_lines(chunks, [params.axis], self.result(operands[0].shape, params)[0], params)


_REMOVE_TREND = _RemoveTrend()
