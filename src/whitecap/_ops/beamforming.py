"""The two steps of a minimum-variance beamformer, both in double precision."""

from .._backends import run
from .._core.arrays import Array, DType, Shape
from .._core.primitive import Operands, Primitive
from .._core.tiling import Chunks, Tiling, whole_lines
from .._interop import library_of


def covariance(x: Array, dtype: DType) -> Array:
    """The sample covariance of the rows of each matrix along the last two axes."""
    return run(_COVARIANCE, (x,), dtype)


def distortionless(matrices: Array, steering: Array, dtype: DType) -> Array:
    """`w / vdot(s, w)`, where `R @ w = s`, for each matrix R and vector s. They have one dtype and batch."""
    return run(_DISTORTIONLESS, (matrices, steering), dtype)


class _Covariance(Primitive[DType]):
    name = "covariance"

    def result(self, shape: Shape, params: DType) -> tuple[Shape, DType]:
        return (*shape[:-1], shape[-2]), params

    def unfused(self, operands: Operands, params: DType) -> Array:
        library = library_of(operands[0])
        xp, x = library.xp, library.astype(operands[0], params)
        x = x - xp.mean(x, axis=-1, keepdims=True)
        return x @ xp.conj(xp.matrix_transpose(x)) / (x.shape[-1] - 1)

    def reach(self, operands: Operands, chunks: Chunks, params: DType) -> Tiling | None:
        shape, whole = self.result(operands[0].shape, params)[0], (len(chunks) - 2, len(chunks) - 1)
        return whole_lines(chunks, whole, shape, params, prefers_unfused=len(chunks[-1]) > 1)


class _Distortionless(Primitive[DType]):
    name = "distortionless"

    def result(self, shape: Shape, params: DType) -> tuple[Shape, DType]:
        return shape[:-1], params

    def unfused(self, operands: Operands, params: DType) -> Array:
        matrices, steering = operands
        xp = library_of(matrices).xp
        solved = xp.linalg.solve(matrices, steering[..., None])[..., 0]
        return solved / xp.sum(xp.conj(steering) * solved, axis=-1, keepdims=True)

    def reach(self, operands: Operands, chunks: Chunks, params: DType) -> Tiling | None:
        *batch, rows, columns = range(len(chunks))
        return whole_lines(chunks, (rows, columns), operands[0].shape, params, follows={1: (*batch, None)})


_COVARIANCE, _DISTORTIONLESS = _Covariance(), _Distortionless()
