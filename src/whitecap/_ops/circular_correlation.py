"""Circular correlation of each line along the last axis with one template."""

from .._backends import run
from .._core.arrays import Array, DType, Shape
from .._core.primitive import Operands, Primitive
from .._core.radar import Spectral
from .._core.tiling import Chunks, Tiling, whole_lines
from .._interop import library_of
from .whole_lines import transformed


def circular_correlation(x: Array, template: Array, params: Spectral) -> Array:
    """The template is in the result's precision, and neither it nor the lines exceed the size."""
    return run(_CIRCULAR_CORRELATION, (x, template), params)


class _CircularCorrelation(Primitive[Spectral]):
    name = "circular_correlation"

    def result(self, shape: Shape, params: Spectral) -> tuple[Shape, DType]:
        return (*shape[:-1], params.size), params.dtype

    def unfused(self, operands: Operands, params: Spectral) -> Array:
        library, (size, dtype) = library_of(operands[0]), params
        spectra, gains = (
            transformed("fft", library.astype(library.adopt(each, operands[0]), dtype), -1, size)
            for each in operands
        )
        return library.astype(transformed("ifft", spectra * library.xp.conj(gains), -1, size), dtype)

    def reach(self, operands: Operands, chunks: Chunks, params: Spectral) -> Tiling:
        return whole_lines(chunks, [len(chunks) - 1], self.result(operands[0].shape, params)[0], params)


_CIRCULAR_CORRELATION = _CircularCorrelation()
