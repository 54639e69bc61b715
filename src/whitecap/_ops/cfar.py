"""Thresholds from the mean of the cells around each one, and the cells that exceed theirs."""

import numpy as np

from .._backends import run
from .._core.arrays import Array, Shape
from .._core.primitive import Operands, Primitive, Result
from .._core.radar import Cfar
from .._core.tiling import Chunks, Tiling, around
from .._interop import library_of
from .frame import places


def cfar(power: Array, params: Cfar) -> tuple[Array, Array]:
    """Kernels only ever add cells: a running sum would lose weak ones for good after a strong one."""
    return run(_CFAR, (power,), params)


class _Cfar(Primitive[Cfar]):
    name = "cfar"

    def result(self, shape: Shape, params: Cfar) -> list[Result]:
        return [(shape, params.real), (shape, np.dtype(bool))]

    def gradient(self, index: int, grad: Array, operands: Operands, params: Cfar) -> Array:
        """Cells train each other mutually, so the same sums serve, with each cell's factor before them."""
        library, weights = library_of(grad[0]), grad[0]
        counts = _training_cells(weights, params)
        factors, undone = (
            library.astype(library.xp.expm1(rarity / counts), params.real) for rarity in (params.rarity, 1)
        )
        return cfar(weights * factors, params._replace(rarity=1.0))[0] / undone

    def reach(self, operands: Operands, chunks: Chunks, params: Cfar) -> Tiling:
        margins = (*[0] * len(chunks), params.reach_rows, params.reach_columns)[-len(chunks) :]
        return around(chunks, margins, [False] * len(chunks), params)


def _training_cells(x: Array, params: Cfar) -> Array:
    """How many each cell has, in float64."""

    def within(axis: int, reach: int) -> Array:
        before = places(x, axis)
        return before.clip(max=reach) + 1 + (x.shape[axis] - 1 - before).clip(max=reach)

    def in_box(rows: int, columns: int) -> Array:
        return within(-2, rows)[:, None] * within(-1, columns) if params.reach_rows else within(-1, columns)

    return in_box(params.reach_rows, params.reach_columns) - in_box(params.guard_rows, params.guard_columns)


_CFAR = _Cfar()
