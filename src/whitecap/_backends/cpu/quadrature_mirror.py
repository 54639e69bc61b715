"""`quadrature_mirror` on the CPU, where NumPy's strided loops are as quick as a kernel."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import DType


def quadrature_mirror(out: NDArray[Any], taps: NDArray[Any], dtype: DType) -> None:
    out[...] = taps[::-1]
    np.negative(out[1::2], out=out[1::2])
