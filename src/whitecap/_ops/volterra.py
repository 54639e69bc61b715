"""A term of a Volterra series, wherever all its lags lie within the signal."""

from .._backends import run
from .._core.arrays import Array, DType, Shape
from .._core.boundary import Boundary
from .._core.primitive import Operands, Primitive
from .._core.tiling import Chunks, Tiling, under_taps
from .._core.volterra import Volterra
from .._interop import library_of
from .frame import frames


def volterra(x: Array, kernel: Array, params: Volterra) -> Array:
    """x is 1-D, and every side of the kernel has `params.lags`. Both have the precision of the sums."""
    return run(_VOLTERRA, (x, kernel), params)


class _Volterra(Primitive[Volterra]):
    name = "volterra"

    def result(self, shape: Shape, params: Volterra) -> tuple[Shape, DType]:
        return (shape[0] - params.lags + 1,), params.dtype

    def unfused(self, operands: Operands, params: Volterra) -> Array:
        x, kernel = operands
        library = library_of(x)
        xp, kernel = library.xp, library.astype(library.adopt(kernel, x), params.dtype)
        recent = xp.flip(frames(library.astype(x, params.dtype), 0, params.lags, 1), axis=1)

        def quadratic_form(matrix: Array) -> Array:
            return xp.sum((recent @ matrix) * recent, axis=1)

        if params.order == 2:
            return quadratic_form(kernel)
        return sum(recent[:, lag] * quadratic_form(kernel[lag]) for lag in range(params.lags))

    def reach(self, operands: Operands, chunks: Chunks, params: Volterra) -> Tiling | None:
        outputs = sum(chunks[0]) - params.lags + 1
        return Tiling(
            (under_taps(chunks[0], 0, params.lags, outputs, Boundary.CONSTANT),), lambda tile: params
        )


_VOLTERRA = _Volterra()
