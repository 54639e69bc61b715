"""The windowed transform down each column, which is along the last axis but one."""

from .._backends import run
from .._core.arrays import Array, DType, Shape
from .._core.primitive import Operands, Primitive
from .._core.radar import Spectral
from .._core.tiling import Chunks, Tiling, whole_lines
from .._interop import library_of
from .whole_lines import transformed


def column_spectra(x: Array, window: Array | None, params: Spectral) -> Array:
    """The window is in the result's precision and as long as the columns, which do not exceed the size."""
    return run(_COLUMN_SPECTRA, (x, window), params)


class _ColumnSpectra(Primitive[Spectral]):
    name = "column_spectra"

    def result(self, shape: Shape, params: Spectral) -> tuple[Shape, DType]:
        return (*shape[:-2], params.size, shape[-1]), params.dtype

    def unfused(self, operands: Operands, params: Spectral) -> Array:
        (x, window), (size, dtype) = operands, params
        library = library_of(x)
        x = library.astype(x, dtype)
        if window is not None:
            x = x * library.adopt(window, x)[:, None]
        return library.astype(transformed("fft", x, x.ndim - 2, size), dtype)

    def reach(self, operands: Operands, chunks: Chunks, params: Spectral) -> Tiling:
        return whole_lines(chunks, [len(chunks) - 2], self.result(operands[0].shape, params)[0], params)


_COLUMN_SPECTRA = _ColumnSpectra()
