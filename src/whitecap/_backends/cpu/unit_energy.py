"""`unit_energy` on the CPU, where a pulse is too short to need a kernel."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import DType
from ..._core.precision import DOUBLE


def unit_energy(out: NDArray[Any], pulse: NDArray[Any], dtype: DType) -> None:
    wide = pulse.astype(np.promote_types(pulse.dtype, DOUBLE), copy=False)
    out[...] = wide / np.linalg.norm(wide)
