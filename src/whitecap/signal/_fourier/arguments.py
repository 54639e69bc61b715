"""What the transforms ask of their arguments."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._interop import accepted
from ..._interop.host import host_array

FLOAT64, COMPLEX128 = np.dtype(np.float64), np.dtype(np.complex128)


def host_numbers(value: Any, name: str) -> NDArray[Any]:
    """A small array that takes part in design work."""
    return accepted(host_array(value, name), name)[0]
