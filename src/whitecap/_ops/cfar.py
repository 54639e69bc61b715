"""Thresholds from the mean of the cells around each one, and the cells that exceed theirs."""

import numpy as np

from .._backends import run
from .._core.arrays import Array, Shape
from .._core.primitive import Primitive, Result
from .._core.radar import Cfar


def cfar(power: Array, params: Cfar) -> tuple[Array, Array]:
    """Kernels only ever add cells: a running sum would lose weak ones for good after a strong one."""
    return run(_CFAR, (power,), params)


class _Cfar(Primitive[Cfar]):
    name = "cfar"

    def result(self, shape: Shape, params: Cfar) -> list[Result]:
        return [(shape, params.real), (shape, np.dtype(bool))]


_CFAR = _Cfar()
