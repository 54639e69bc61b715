"""Circular correlation of each line along the last axis with one template."""

from .._backends import run
from .._core.arrays import Array, DType, Shape
from .._core.primitive import Operands, Primitive
from .._core.radar import Spectral
from .._core.tiling import Chunks, Tiling, whole_lines
from .._interop import library_of
from .transforms import transformed


def circular_correlation(x: Array, template: Array, params: Spectral) -> Array:
    """The template is in the result's precision, and neither it nor the lines exceed the size."""
    return run(_CIRCULAR_CORRELATION, (x, template), params)


class _CircularCorrelation(Primitive[Spectral]):
    name = "circular_correlation"

    def result(self, shape: Shape, params: Spectral) -> tuple[Shape, DType]:
        return (*shape[:-1], params.size), params.dtype

    def gradient(self, index: int, grad: Array, operands: Operands, params: Spectral) -> Array:
        (x, template), library = operands, library_of(grad)
        xp, count = library.xp, template.shape[0]
        if index == 0:
            turned = library_of(template).xp.flip(template.conj(), axis=0)
            return xp.roll(circular_correlation(grad, turned, params), count - 1, axis=-1)[..., : x.shape[-1]]
        spectra, weights = (
            transformed("fft", library.astype(each, params.dtype), n=params.size) for each in (x, grad)
        )
        summed = xp.sum(xp.reshape(spectra * xp.conj(weights), (-1, params.size)), axis=0)
        return transformed("ifft", summed, n=params.size)[:count]

    def reach(self, operands: Operands, chunks: Chunks, params: Spectral) -> Tiling:
        return whole_lines(chunks, [len(chunks) - 1], self.result(operands[0].shape, params)[0], params)


_CIRCULAR_CORRELATION = _CircularCorrelation()
