"""The analytic signal of each line, by a transform there and back."""

import numpy as np

from .._backends import run
from .._core.analytic import Analytic
from .._core.arrays import Array, DType, Shape, real_dtype, resized
from .._core.primitive import Operands, Primitive
from .._core.tiling import Chunks, Tiling, whole_lines
from .._interop import library_of
from .whole_lines import transformed


def analytic_signal(x: Array, params: Analytic) -> Array:
    return run(_ANALYTIC_SIGNAL, (x,), params)


class _AnalyticSignal(Primitive[Analytic]):
    name = "analytic_signal"

    def result(self, shape: Shape, params: Analytic) -> tuple[Shape, DType]:
        return resized(shape, params.axis, params.length), params.dtype

    def unfused(self, operands: Operands, params: Analytic) -> Array:
        (x,), (axis, length, dtype) = operands, params
        library = library_of(x)
        weights = np.ones(length // 2 + 1, real_dtype(dtype))
        weights[1 : (length + 1) // 2] = 2
        spectrum = transformed("rfft", library.astype(x, weights.dtype), axis, length)
        spectrum = spectrum * library.adopt(weights.reshape(resized((1,) * x.ndim, axis, -1)), x)
        return library.astype(transformed("ifft", spectrum, axis, length), dtype)

    def reach(self, operands: Operands, chunks: Chunks, params: Analytic) -> Tiling | None:
        return whole_lines(chunks, [params.axis], self.result(operands[0].shape, params)[0], params)


_ANALYTIC_SIGNAL = _AnalyticSignal()
