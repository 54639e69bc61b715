"""Thresholds from the mean of the cells around each one, and the cells that exceed theirs."""

import numpy as np

from .._backends import run
from .._core.arrays import Array, Shape
from .._core.primitive import Operands, Primitive, Result
from .._core.radar import Cfar
from .._core.tiling import Chunks, Tiling, around


def cfar(power: Array, params: Cfar) -> tuple[Array, Array]:
    """Kernels only ever add cells: a running sum would lose weak ones for good after a strong one."""
    return run(_CFAR, (power,), params)


class _Cfar(Primitive[Cfar]):
    name = "cfar"

    def result(self, shape: Shape, params: Cfar) -> list[Result]:
        return [(shape, params.real), (shape, np.dtype(bool))]

    def reach(self, operands: Operands, chunks: Chunks, params: Cfar) -> Tiling:
        margins = (*[0] * len(chunks), params.reach_rows, params.reach_columns)[-len(chunks) :]
        return around(chunks, margins, [False] * len(chunks), params)


_CFAR = _Cfar()
