"""The analytic signal of each line, by a transform there and back."""

from .._backends import run
from .._core.analytic import Analytic
from .._core.arrays import Array, DType, Shape, resized
from .._core.primitive import Operands, Primitive
from .._core.tiling import Chunks, Tiling, whole_lines
from .frame import stretch


def analytic_signal(x: Array, params: Analytic) -> Array:
    return run(_ANALYTIC_SIGNAL, (x,), params)


class _AnalyticSignal(Primitive[Analytic]):
    name = "analytic_signal"

    def result(self, shape: Shape, params: Analytic) -> tuple[Shape, DType]:
        return resized(shape, params.axis, params.length), params.dtype

    def gradient(self, index: int, grad: Array, operands: Operands, params: Analytic) -> Array:
        """The Hilbert transform is the negative of its own transpose."""
        pulled = grad.real - analytic_signal(grad.imag, params).imag
        return stretch(pulled, params.axis, 0, operands[0].shape[params.axis])

    def reach(self, operands: Operands, chunks: Chunks, params: Analytic) -> Tiling | None:
        return whole_lines(chunks, [params.axis], self.result(operands[0].shape, params)[0], params)


_ANALYTIC_SIGNAL = _AnalyticSignal()
