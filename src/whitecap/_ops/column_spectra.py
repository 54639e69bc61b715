"""The windowed transform down each column, which is along the last axis but one."""

from collections.abc import Sequence

from .._backends import run
from .._core.arrays import Array, DType, Shape
from .._core.primitive import Operands, Primitive
from .._core.radar import Spectral
from .._core.tiling import Chunks, Tiling, whole_lines
from .._interop import library_of


def column_spectra(x: Array, window: Array | None, params: Spectral) -> Array:
    """The window is in the result's precision and as long as the columns, which do not exceed the size."""
    return run(_COLUMN_SPECTRA, (x, window), params)


class _ColumnSpectra(Primitive[Spectral]):
    name = "column_spectra"

    def result(self, shape: Shape, params: Spectral) -> tuple[Shape, DType]:
        return (*shape[:-2], params.size, shape[-1]), params.dtype

    def gradients(
        self, wanted: Sequence[bool], grad: Array, operands: Operands, result: Array, params: Spectral
    ) -> Sequence[Array | None]:
        (x, window), library = operands, library_of(grad)
        xp = library.xp
        # The inverse transform is the forward one between two conjugations.
        pulled = xp.conj(column_spectra(xp.conj(grad), None, params)[..., : x.shape[-2], :])
        if window is None:
            return pulled, None
        return (
            pulled * xp.conj(library.adopt(window, grad))[:, None] if wanted[0] else None,
            xp.sum(pulled * xp.conj(x), axis=(*range(x.ndim - 2), -1)) if wanted[1] else None,
        )

    def reach(self, operands: Operands, chunks: Chunks, params: Spectral) -> Tiling:
        return whole_lines(chunks, [len(chunks) - 2], self.result(operands[0].shape, params)[0], params)


_COLUMN_SPECTRA = _ColumnSpectra()
