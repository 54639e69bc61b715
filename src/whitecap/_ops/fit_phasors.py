"""Fits a sinusoid of each frequency to values at uneven times, with no array of frequencies by times."""

from .._backends import run
from .._core.arrays import Array, DType, Shape
from .._core.phasors import Fit, fitted
from .._core.primitive import Operands, Primitive
from .._core.tiling import Chunks, Tiling, whole_lines
from .._interop import library_of

_FEW_FREQUENCIES = 8  # array code holds a phasor for each of them, at each time in a chunk


def fit_phasors(
    times: Array, frequencies: Array, values: Array | None, weights: Array | None, fit: Fit
) -> Array:
    """All are 1-D float64. Frequencies are angular, weights need not add up to one, and there is a time."""
    return run(_FIT_PHASORS, (times, frequencies, values, weights), fit)


class _FitPhasors(Primitive[Fit]):
    name = "fit_phasors"

    def result(self, shape: Shape, params: Fit) -> tuple[Shape, DType]:
        return (params.frequencies,), params.dtype

    def unfused(self, operands: Operands, params: Fit) -> Array:
        times, library = operands[0], library_of(operands[0])
        xp = library.xp
        frequencies, y, w = (
            xp.ones_like(times) if each is None else library.adopt(each, times) for each in operands[1:]
        )
        angles = frequencies[:, None] * times
        c, s = xp.cos(angles), xp.sin(angles)
        terms = w * c, w * s, w * c * c, w * c * s, w * y * c, w * y * s, w, w * y, w * y * y
        return fitted(xp, [xp.sum(term, axis=-1) for term in terms], times.shape[0], params)

    def reach(self, operands: Operands, chunks: Chunks, params: Fit) -> Tiling | None:
        is_few = params.frequencies <= _FEW_FREQUENCIES
        return whole_lines(chunks, [0], (params.frequencies,), params, prefers_unfused=is_few)


_FIT_PHASORS = _FitPhasors()
